//! Limiting an analysis to some participants, faces or trials.

use std::fmt::Write;

use approx::assert_abs_diff_eq;
use itertools::Itertools;

use crate::common::{Lab, assert_says, number};
use crate::fixtures::{IMPORT, Shell, pairs, people, rated_by, ratings, save, sessions};

/// Everyone is right on 9 trials in 10 with faces of their own group, and on 6 with the other.
fn other_race_study() -> Lab {
    let (lab, mut table) = (Lab::new(), String::from("who,a,b,answer\n"));
    for ((who, own), faces) in
        [("01", "east"), ("02", "east"), ("03", "west"), ("04", "west")].into_iter().cartesian_product(["east", "west"])
    {
        for (trial, other) in (0..10).cartesian_product([0, 1]) {
            let right = trial < if own == faces { 9 } else { 6 };
            let answer = if right == (other == 0) { "same" } else { "different" };
            writeln!(table, "{who},{faces}/{faces}{trial}_n.png,{faces}/{faces}{}_h.png,{answer}", trial + other)
                .unwrap();
        }
        writeln!(table, "{who},east/east0_n.png,west/west0_h.png,same").unwrap();
    }
    lab.write("trials.csv", table);
    lab.write("participants.csv", "Participant;Group;hand\n1;east;left\n2;East;right\n3;west;right\n4;west;\n");
    lab.run("import trials.csv --task t --measure same-different --a a --b b --response answer --participant who --pattern {group}/{identity}_{expression}");
    lab
}

#[test]
fn an_other_race_study_gets_d_prime_by_participant_group_and_face_group() {
    let lab = other_race_study();
    assert_says(&lab.run("matrix"), &["d'", "2.56", "0.51"]);
    let cells = lab.rows("results/t/groups.csv");
    assert_eq!(cells.len(), 4);
    for cell in cells {
        // 2 z(0.9) and 2 z(0.6)
        let expected = if cell["participant_group"] == cell["face_group"] { 2.563103 } else { 0.506694 };
        assert_abs_diff_eq!(number(&cell, "d_prime"), expected, epsilon = 1e-5);
        assert_eq!(cell["participants"], "2");
    }
    assert_eq!(lab.rows("results/t/participant_groups.csv").len(), 8);
    lab.run("matrix --participants-by hand");
    let mixed = lab.rows("results/t/groups.csv").into_iter().find(|cell| cell["participant_group"] == "right").unwrap();
    // The mean of the two d' above, plus t(0.975, 1) = 12.7062 standard errors.
    assert_abs_diff_eq!(number(&mixed, "ci_high"), 1.534899 + 12.7062 * 1.028204, epsilon = 1e-3);
}

#[test]
fn filters_limit_the_matrix_and_each_participants_scores() {
    let lab = other_race_study();
    let options = "t --participants-where group=east --faces-where group=west";
    assert!(pairs(&lab, options).iter().all(|(pair, (n, _))| !pair.contains("east") && *n == 2.0));
    let chosen = people(&lab, options);
    assert_eq!(chosen.keys().collect_vec(), ["01", "02"]);
    assert_eq!((number(&chosen["01"], "trials"), number(&chosen["01"], "hits")), (20.0, 0.6));
    assert_eq!(people(&lab, "t --participants-where group=east,west --participants-where hand=right").len(), 2);
    assert_says(&lab.read("results/t/reliability.csv"), &["participants with group=east,west, hand=right"]);
}

#[test]
fn a_filter_never_changes_who_is_excluded() {
    let lab = other_race_study();
    lab.write("protocols/t.toml", "[exclusion]\nmin_d_prime = 1.0\n");
    assert!(people(&lab, "t --faces-where group=west").values().all(|row| row["excluded"].is_empty()));
}

#[test]
fn kept_columns_filter_at_import_or_later_with_one_result() {
    let (later, at_import) = (rated_by(&["p1", "p2"]), Lab::new());
    at_import.write("ratings.csv", ratings(&["p1", "p2"]));
    assert_says(&at_import.run(&format!("{IMPORT} --keep Block=1.0")), &["10 left out: --keep Block=1.0"]);
    assert_eq!(pairs(&at_import, "t").len(), 5);
    assert_eq!(pairs(&later, "t --keep block=1"), pairs(&at_import, "t"));
    assert_eq!(pairs(&later, "t --drop block=2"), pairs(&at_import, "t"));
}

#[test]
fn logs_are_filtered_by_their_columns_answers_and_stimuli() {
    let (lab, mut runs) = sessions("similarity", "trials = 40\nblocks = 2", &["p1", "p2"]);
    runs[0].sidecar.answers.insert("glasses".into(), "yes".into());
    save(&lab, &runs);
    let chosen = people(&lab, "own --keep block=2 --participants-where glasses=yes");
    assert_eq!((chosen.len(), number(&chosen["p1"], "trials")), (1, 20.0));
    let stimuli = lab.rows("stimuli/stimuli.csv");
    let group_of = |identity: &str| &stimuli.iter().find(|row| row["identity"] == identity).unwrap()["group"];
    let group = group_of(&runs[0].rows[0].identity_a);
    lab.run(&format!("matrix own --faces-where group={group}"));
    assert!(lab.rows("results/own/matrix.csv").iter().all(|row| group_of(&row["identity"]) == group));
}

#[test]
fn a_filter_that_fits_nothing_is_refused_with_what_there_is() {
    let lab = other_race_study();
    let cases = [
        ("--participants-where group=north", "east, East, west"),
        ("--participants-where age=20", "participants.csv"),
        ("--faces-where group=north", "east, west"),
        ("--faces-by sex", "stimuli.csv"),
        ("--drop phase=practice", "Its columns are"),
        ("--keep response=maybe", "same, different"),
        ("--keep response", "COLUMN=VALUE"),
    ];
    for (filter, help) in cases {
        assert_says(&lab.refuse(&format!("matrix {filter}")), &[help]);
    }
    lab.write("participants.csv", "participant,group\n01,east\n01,west\n");
    assert_says(&lab.refuse("matrix"), &["row 2", "row 3", "disagree"]);
}
