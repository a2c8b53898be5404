//! The tables that `matrix` writes.

use approx::assert_abs_diff_eq;
use facespace::log::{Phase, Status};
use itertools::Itertools;

use crate::common::{Lab, assert_says, number};
use crate::fixtures::{IMPORT, Shell, files, pairs, people, rated_by, save, sessions};

fn imported(table: &str) -> Lab {
    let lab = Lab::new();
    lab.write("ratings.csv", table);
    lab.run(&format!("{IMPORT} --rt rt"));
    lab
}

#[test]
fn a_cell_is_the_mean_of_participants_means_in_either_order() {
    let lab =
        imported("who,a,b,rating,rt\np,x,y,1,400\np,y,x,3,600\nq,x,y,5,900\np,x,x,5,300\np,x,z,1,500\nq,z,x,2,700\n");
    lab.run("matrix");
    let table = |name: &str| lab.read(format!("results/t/{name}.csv"));
    assert_eq!(table("matrix"), "identity,x,y,z\nx,5,3.5,1.5\ny,3.5,,\nz,1.5,,\n");
    assert_eq!(table("counts"), "identity,x,y,z\nx,1,3,2\ny,3,0,0\nz,2,0,0\n");
    assert_eq!(table("rt"), "identity,x,y,z\nx,300,700,600\ny,700,,\nz,600,,\n");
    assert_eq!(table("matrices/sub-p"), "identity,x,y,z\nx,5,2,1\ny,2,,\nz,1,,\n");
    assert!(table("pairs").ends_with("\nx,x,1,5,1,300,real\nx,y,3,3.5,2.5,700,real\nx,z,2,1.5,4.5,600,real\n"));
    assert!(table("participant_pairs").contains("\nq,x,y,5,1,real\n"));
}

#[test]
fn a_generous_rater_does_not_raise_the_pairs_that_only_they_saw() {
    let lab = imported("who,a,b,rating,rt\np,x,y,1,500\np,x,z,2,500\nq,x,y,3,500\nq,y,z,4,500\n");
    let pairs = pairs(&lab, "t");
    assert_abs_diff_eq!(pairs["x-z"].1, 3.0, epsilon = 1e-9);
    assert_abs_diff_eq!(pairs["y-z"].1, 3.0, epsilon = 1e-9);
}

#[test]
fn same_person_trials_stay_out_of_consistency() {
    let different = "who,a,b,rating,rt\np,x,y,1,500\np,x,z,2,500\np,y,z,3,500\nq,x,y,3,500\nq,x,z,2,500\nq,y,z,1,500\n";
    let lab = imported(&format!("{different}p,x,x,9,500\nq,x,x,9,500\np,y,y,9,500\nq,y,y,9,500\n"));
    assert_abs_diff_eq!(number(&people(&lab, "t")["p"], "consistency"), -1.0, epsilon = 1e-9);
}

#[test]
fn split_half_reliability_of_two_people_is_spearman_brown_of_their_correlation() {
    let lab = rated_by(&["p1", "p2"]);
    let r = number(&people(&lab, "t")["p1"], "consistency");
    let reliability = number(&lab.rows("results/t/reliability.csv")[0], "split_half_reliability");
    assert!(r > 0.5 && r < 0.99);
    assert_abs_diff_eq!(reliability, 2.0 * r / (1.0 + r), epsilon = 1e-9);
}

#[test]
fn one_participant_or_one_key_gives_no_nan_and_says_what_is_missing() {
    let one_key =
        ["p", "q"].iter().cartesian_product(["x,y", "x,z", "y,z"]).map(|(who, pair)| format!("{who},{pair},3,500\n"));
    let cases = [
        (rated_by(&["p1"]), "at least two participants"),
        (imported(&format!("who,a,b,rating,rt\n{}", one_key.collect::<String>())), "the same answer on every trial"),
    ];
    for (lab, missing) in cases {
        let printed = lab.run("matrix") + &lab.run("status");
        assert_says(&printed, &[missing]);
        assert!(!printed.contains("NaN") && crate::fixtures::mentions(&lab, "results", "NaN").is_empty());
    }
}

#[test]
fn only_test_trials_with_status_ok_count() {
    let (lab, mut runs) = sessions("same-different", "practice = 2\ncatch = 2\nrepeats = 4", &["p1"]);
    runs[0].rows.iter_mut().find(|row| row.phase == Phase::Test).unwrap().status = Status::FocusLost;
    save(&lab, &runs);
    let counted = runs[0].rows.iter().filter(|row| row.phase == Phase::Test).skip(1);
    let expected = counted.into_group_map_by(|row| [&row.identity_a, &row.identity_b].into_iter().sorted().join("-"));
    let pairs = pairs(&lab, "own");
    assert_eq!(pairs.len(), expected.len());
    for (pair, rows) in expected {
        let same = rows.iter().filter(|row| row.response.as_deref() == Some("same")).count();
        assert_abs_diff_eq!(pairs[&pair].1, same as f64 / rows.len() as f64, epsilon = 1e-9);
        assert_eq!(pairs[&pair].0, rows.len() as f64);
    }
    assert!(
        lab.rows("results/own/pairs.csv").iter().all(|row| number(row, "dissimilarity") == 1.0 - number(row, "mean"))
    );
}

#[test]
fn simulated_and_real_participants_are_never_pooled() {
    let (lab, runs) = sessions("similarity", "", &["p1", "p2", "p3"]);
    assert_says(&lab.run("matrix"), &["SIMULATED data, 3 participants"]);
    assert_eq!(lab.rows("results/own/pairs.csv")[0]["origin"], "simulated");
    save(&lab, &runs[..1]);
    assert_eq!(people(&lab, "own").into_keys().collect_vec(), ["p1"]);
    assert_eq!(files(&lab, "results/own/matrices").len(), 1);
    assert_eq!(people(&lab, "own --simulated").len(), 3);
    assert_says(&lab.run("status"), &["kept apart"]);
}

#[test]
fn matrix_replaces_its_own_files_and_no_others() {
    let lab = rated_by(&["p1"]);
    lab.write("results/t/notes.txt", "kept");
    lab.run("matrix");
    lab.run(&format!("{IMPORT} --replace"));
    lab.run("matrix");
    assert!(!lab.path("results/t/rt.csv").exists());
    assert_eq!(lab.read("results/t/notes.txt"), "kept");
    facespace::behaviour::tables::remove(&lab.path("results/t")).unwrap();
    assert!(files(&lab, "results/t").keys().all(|path| path.extension().is_some_and(|extension| extension != "csv")));
}

#[test]
fn any_imported_id_gets_a_file_of_its_own_inside_the_folder() {
    let lab = rated_by(&["../up", "P1", "p1", "a/b", "a_b"]);
    assert_says(&lab.run("matrix"), &["P1 and p1 look alike"]);
    assert_eq!(
        files(&lab, "results/t/matrices").keys().map(|path| path.to_string_lossy().to_lowercase()).unique().count(),
        5
    );
}

#[test]
fn tables_are_the_same_on_one_thread_and_on_four() {
    let lab = rated_by(&["p1", "p2", "p3", "p4", "p5"]);
    let on = |threads| {
        assert!(
            lab.command(&["matrix", "--drop", "response=3"])
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .status
                .success()
        );
        files(&lab, "results/t")
            .into_iter()
            .filter(|(path, _)| path.extension().is_some_and(|e| e == "csv"))
            .collect_vec()
    };
    assert_eq!(on("1"), on("4"));
}

#[test]
fn a_task_without_trials_says_what_to_do() {
    assert_says(&Lab::new().refuse("matrix"), &["no trials", "facespace import"]);
    assert_says(&Lab::new().run("status"), &["No trials"]);
    assert_says(&rated_by(&["p1"]).refuse("matrix typo"), &["The tasks that have some are: t."]);
    let (lab, mut runs) = sessions("similarity", "practice = 2", &["p1"]);
    runs[0].rows.truncate(2);
    save(&lab, &runs);
    assert_says(&lab.refuse("matrix"), &["nobody has answered a test trial yet"]);
    assert_says(&lab.run("status"), &["p1", "session 1 at 2/"]);
}
