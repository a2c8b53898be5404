use itertools::Itertools;

use crate::common::{Lab, assert_says, number};

const GROUPS: [&str; 7] = ["narrowing", "--own", "A", "--other", "b", "--iterations", "20"];

#[test]
fn the_main_design_controls_and_sweeps_are_written_and_large_exposures_left_out() {
    let lab = Lab::with_faces(50);
    let printed = lab.ok(&[&GROUPS[..], &["--sweep"]].concat());
    assert_says(
        &printed,
        &["Simulated data", "exposure 32 needs 33 own-group", "the 3 of his claims that could be tested"],
    );
    let rows = lab.rows("results/narrowing/accuracy.csv");
    let cells = rows
        .iter()
        .map(|row| ["rule", "exposure", "categories", "group"].map(|column| &*row[column]).join(" "))
        .collect_vec();
    assert_eq!((cells.len(), &*cells[0], &*cells[11]), (12, "balas 16 absent own", "pixels 16 present other"));
    for row in &rows {
        assert!(["ci_low", "accuracy", "ci_high"].map(|column| number(row, column)).is_sorted(), "{row:?}");
    }
    assert_eq!(
        (lab.rows("results/narrowing/claims.csv").len(), lab.rows("results/narrowing/no-exposure.csv").len()),
        (12, 6)
    );
    assert_eq!(lab.rows("results/narrowing/sweep.csv").iter().map(|row| &row["swept"]).dedup().count(), 3);
    for figure in ["accuracy", "sweeps", "differences", "axes", "no-exposure", "same-expression"] {
        assert!(lab.path(format!("results/figures/narrowing-{figure}.svg")).exists(), "{figure}");
    }
    assert!(lab.read("results/report.html").contains("squared Mahalanobis distance"), "a failing rule is explained");
}

#[test]
fn one_photo_a_person_needs_jitter_and_more_jitter_makes_the_task_harder() {
    let lab = Lab::with_faces(44);
    let neutral = [&GROUPS[..], &["--expression", "neutral", "--exposure", "16"]].concat();
    assert_says(&lab.refused(&neutral), &["--jitter 1"]);
    let pixels = |jitter| {
        lab.ok(&[&neutral[..], &["--jitter", jitter]].concat());
        number(&lab.rows("results/narrowing/accuracy.csv")[8], "accuracy")
    };
    let (slight, strong) = (pixels("0.2"), pixels("6"));
    assert!(slight > 0.99 && strong < 0.9, "{slight}, {strong}");
}

#[test]
fn any_column_can_hold_the_groups_and_a_wrong_name_lists_the_right_ones() {
    let lab = Lab::with_faces(44);
    lab.write("stimuli/stimuli.csv", lab.read("stimuli/stimuli.csv").replacen("group", "species", 1));
    assert_says(&lab.refused(&GROUPS), &["--column", "species"]);
    let by_species =
        |own, other| ["narrowing", "--column", "species", "--own", own, "--other", other, "--iterations", "5"];
    assert_says(&lab.ok(&by_species("b", "a")), &["own group (b)"]);
    assert_says(&lab.refused(&by_species("b", "c")), &["The values are: a, b"]);
    assert_says(&lab.refused(&by_species("b", "B")), &["two different groups"]);
    assert_says(
        &lab.refused(&["narrowing", "--column", "expression", "--own", "happy", "--other", "neutral"]),
        &["both groups"],
    );
}

#[test]
fn same_different_data_are_set_beside_the_model() {
    let lab = Lab::with_faces(60);
    lab.write("protocols/match.toml", "task = \"same-different\"\n[faces]\ncount = 20\n[design]\nsame_share = 0.3\n");
    lab.ok(&["simulate", "match", "--observer", "lda-l", "--participants", "6"]);
    lab.ok(&GROUPS);
    let rows = lab.rows("results/match/model-sensitivity.csv");
    let names = rows.iter().map(|row| format!("{} {}", row["faces"], row["observer"])).collect_vec();
    assert_eq!((names.len(), &*names[0], &*names[6]), (8, "own (a) participants", "other (b) moghaddam"));
    assert!([0, 2, 4, 6].iter().all(|&row| number(&rows[row], "d_prime") > 0.5), "{rows:?}");
    assert!(lab.path("results/figures/match-sensitivity.svg").exists());
}
