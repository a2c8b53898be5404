use std::collections::BTreeMap;

use approx::assert_abs_diff_eq;
use itertools::Itertools;

use crate::common::{Lab, assert_says, number};
use crate::desktop::*;

#[test]
#[ignore = "needs Xvfb and the London photos"]
fn both_short_protocols_run_on_the_london_photos_and_the_matrix_shows_the_keys() {
    let (lab, desktop) = (Lab::with_london("colour"), Desktop::new("800x600"));
    let ratings = DIGITS.into_iter().zip(["1", "2", "3", "4", "5"]).zip([1.0, 2.0, 3.0, 4.0, 5.0]).collect_vec();
    let answers = vec![((S, "same"), 1.0), ((D, "different"), 0.0), ((D, "different"), 0.0)];
    for (task, script, trials) in [("similarity-short", ratings, 34), ("same-different-short", answers, 40)] {
        let mut process = desktop.open(lab.command(&["run", task, "--participant", "P01"]).args(GEOMETRY));
        let pressed = script.iter().cycle().take_while(|((key, _), _)| desktop.answer(&mut process, &lab, task, *key));
        let pressed = pressed.collect_vec();
        assert_says(&process.end().1, &[&format!("finished: {trials} trials")]);
        let rows = logged(&lab, task);
        assert!(rows.iter().map(|row| row["response"].as_str()).eq(pressed.iter().map(|((_, response), _)| *response)));

        let mut expected: BTreeMap<Vec<String>, Vec<f64>> = BTreeMap::new();
        let pair = |row: &crate::common::Row| {
            ["identity_a", "identity_b"].iter().map(|&side| row[side].clone()).sorted().collect()
        };
        for (row, (_, value)) in
            rows.iter().zip(pressed).filter(|(row, _)| row["phase"] == "test" && row["status"] == "ok")
        {
            expected.entry(pair(row)).or_default().push(*value);
        }
        lab.ok(&["matrix", task]);
        let shown = lab.rows(format!("results/{task}/pairs.csv"));
        assert!(shown.len() >= 24 && shown.len() == expected.len(), "{} pairs of {}", shown.len(), expected.len());
        for row in &shown {
            let values = &expected[&pair(row)];
            assert_abs_diff_eq!(number(row, "mean"), values.iter().sum::<f64>() / values.len() as f64, epsilon = 1e-6);
        }
    }
}
