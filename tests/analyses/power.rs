use std::fs;

use crate::common::{Lab, assert_says, number};
use crate::rated;

const POWER: [&str; 10] =
    ["power", "rating", "--observer", "lda-l", "--models", "pca-l", "--components", "20", "--studies", "12"];

#[test]
fn more_data_find_the_true_model_more_often_and_each_model_is_recovered() {
    let lab = rated("pca-l");
    let printed = lab.ok(&[&POWER[..], &["--participants", "2,40", "--trials", "10,50,400"]].concat());
    assert_says(
        &printed,
        &["Simulated data", "If people judge by lda-l", "2 participants with 10 trials are left out"],
    );
    let rows = lab.rows("results/rating/power.csv");
    let (least, most) = (&rows[0], rows.last().unwrap());
    assert!(number(least, "wins") < number(most, "wins") && number(most, "wins") > 0.9, "{rows:?}");
    assert_eq!(number(least, "wins_clearly"), 0.0, "two participants give no verdict");
    for row in lab.rows("results/rating/recovery.csv") {
        assert_eq!(number(&row, "share") > 0.5, row["observer"] == row["winner"], "{row:?}");
    }
    assert!(lab.path("results/figures/rating-power-wins.svg").exists());
    assert_says(&lab.refused(&["power", "rating", "--observer", "pca-l", "--models", "pca-l"]), &["one to beat"]);
}

#[test]
fn the_verdict_names_the_true_architecture_sooner_than_one_model_beats_all() {
    let lab = rated("pca-l");
    let designs = ["--models", "pca-l,pca-lab,lda-lab", "--participants", "2,40", "--trials", "400"];
    assert_says(&lab.ok(&[&POWER[..4], &POWER[6..], &designs].concat()), &["the verdict names its architecture"]);
    let rows = lab.rows("results/rating/power.csv");
    assert_eq!(number(&rows[0], "architecture_wins"), 0.0, "two participants give no verdict");
    assert!(number(&rows[1], "architecture_wins") > number(&rows[1], "wins_clearly") + 0.25, "{rows:?}");
}

/// The observers' consistency, when the pilots are four simulated people who agree this much.
fn from_pilots(lab: &Lab, consistency: &str) -> f64 {
    lab.ok(&["simulate", "rating", "--observer", "pca-l", "--participants", "4", "--consistency", consistency]);
    for file in fs::read_dir(lab.path("simulated/rating")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let text =
            lab.read(format!("simulated/rating/{name}")).replace("\"origin\": \"simulated\"", "\"origin\": \"pilot\"");
        lab.write(&format!("pilot/rating/{name}"), text);
    }
    lab.ok(&[&POWER[..], &["--participants", "8", "--from-pilot"]].concat());
    let record: serde_json::Value = serde_json::from_str(&lab.read("results/rating/power.json")).unwrap();
    record["record"]["consistency"].as_f64().unwrap()
}

#[test]
fn observers_take_their_noise_from_the_pilots() {
    let lab = rated("pca-l");
    assert_says(&lab.refused(&[&POWER[..], &["--from-pilot"]].concat()), &["--pilot"]);
    approx::assert_abs_diff_eq!(from_pilots(&lab, "0.35"), 0.35, epsilon = 0.1);
    approx::assert_abs_diff_eq!(from_pilots(&lab, "0.7"), 0.7, epsilon = 0.1);
}
