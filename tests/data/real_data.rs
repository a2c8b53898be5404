//! Files as labs saved them, with values that were worked out without facespace.

use approx::assert_abs_diff_eq;
use itertools::Itertools;

use crate::common::{Lab, assert_says, number, real_data};
use crate::fixtures::{Shell, pairs};

/// Judgements, and "same" answers, as the matrix of one participant has them.
fn totals(lab: &Lab, task: &str) -> (f64, f64) {
    let pairs = pairs(lab, task);
    (pairs.values().map(|cell| cell.0).sum(), pairs.values().map(|(n, mean)| n * mean).sum::<f64>().round())
}

fn path(relative: &str) -> String {
    real_data(relative).replace(' ', "~")
}

#[test]
#[ignore = "needs FACESPACE_DATA"]
fn psychopy_files_give_their_trials_with_and_without_the_opening_loop() {
    let blocks = "resp_1.keys,resp_2.keys,resp_3.keys,resp_4.keys";
    for (file, same, same_later) in [("1", 144.0, 135.0), ("2", 142.0, 134.0)] {
        let (lab, file) = (Lab::new(), path(&format!("exports/psychopy-{file}.csv")));
        let columns = format!(
            "--a face_images_1 --b face_images_2 --response trial_resp.keys,{blocks} --participant participant"
        );
        assert_says(&lab.refuse(&format!("import {file}")), &[&columns, "--rt trial_resp.rt,resp_1.rt", "m and z"]);
        let import = format!("import {file} --measure same-different {columns} --same z --different m");
        assert_says(&lab.run(&format!("{import} --task all")), &["276 rows", "270 taken", "4 identities"]);
        lab.run(&format!("{} --task later", import.replace("trial_resp.keys,", "")));
        assert_eq!(totals(&lab, "all"), (270.0, same));
        assert_eq!(totals(&lab, "later"), (240.0, same_later));
        assert_eq!(totals(&lab, "all --keep trial_resp.keys="), (240.0, same_later));
    }
}

#[test]
#[ignore = "needs FACESPACE_DATA"]
fn psychtoolbox_files_give_their_trials() {
    let lab = Lab::new();
    let columns = "--a StudyUpper --b TargetUpper --response thisResponse --participant Participant --rt reactionTime";
    let import = |file: &str| {
        let path = path(&format!("exports/psychtoolbox.{file}"));
        assert_says(&lab.refuse(&format!("import {path}")), &[columns]);
        lab.run(&format!("import {path} --task {file} --measure same-different {columns} --same S --different D"))
    };
    assert_says(&import("csv"), &["12,800 taken", "20 participants", "6,627 \"same\""]);
    assert_says(&import("xlsx"), &["640 rows", "425 \"same\", 214 \"different\"", "1 left out"]);
    assert_eq!(totals(&lab, "csv").0, 12_800.0);
    assert_eq!(totals(&lab, "xlsx"), (639.0, 425.0));
}

#[test]
#[ignore = "needs FACESPACE_DATA"]
fn mur92_gives_the_same_matrices_from_its_table_and_its_mat_file() {
    let lab = Lab::new();
    let columns = "--a a --b b --response dissimilarity --participant participant";
    lab.run(&format!("import {} --task table --measure dissimilarity {columns}", path("mur92/dissimilarity.csv")));
    lab.run(&format!("import {} --task mat --measure dissimilarity", path("mur92/92_behavRDMs.mat")));
    lab.run("matrix");
    for task in ["table", "mat"] {
        assert_eq!(lab.rows(format!("results/{task}/pairs.csv")).len(), 4186);
        assert_abs_diff_eq!(
            number(&lab.rows(format!("results/{task}/reliability.csv"))[0], "consistency"),
            0.5716,
            epsilon = 5e-5
        );
    }
    for file in ["pairs", "participant_pairs"] {
        let [table, mat] = ["table", "mat"].map(|task| lab.rows(format!("results/{task}/{file}.csv")));
        for (one, other) in table.iter().zip_eq(&mat) {
            assert_eq!((&one["identity_a"], &one["identity_b"]), (&other["identity_a"], &other["identity_b"]));
            assert_abs_diff_eq!(number(one, "mean"), number(other, "mean"), epsilon = 1e-8);
        }
    }
}
