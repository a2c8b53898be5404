//! Progress, quality, exclusion and merged booths.

use approx::assert_abs_diff_eq;
use facespace::behaviour::{Detection, Selection, TaskData};
use facespace::log::{Phase, Status};
use facespace::study::Study;
use itertools::Itertools;

use crate::common::{Lab, assert_says, number};
use crate::fixtures::{IMPORT, Shell, files, pairs, people, rated_by, ratings, save, sessions};

fn detection(hits: usize, same: usize, false_alarms: usize, different: usize) -> Option<Detection> {
    let trials = |kind, said_same, count| (0..count).map(move |trial| (kind, f64::from(trial < said_same)));
    Detection::of(trials(true, hits, same).chain(trials(false, false_alarms, different)))
}

#[test]
fn d_prime_and_criterion_follow_the_normal_quantiles() {
    // z(0.8) = 0.841621, z(0.1) = -1.281552, z(0.95) = 1.644854
    let found = detection(8, 10, 10, 100).unwrap();
    assert_abs_diff_eq!(found.d_prime, 2.123173, epsilon = 1e-5);
    assert_abs_diff_eq!(found.criterion, 0.219965, epsilon = 1e-5);
    assert_abs_diff_eq!(detection(10, 10, 10, 100).unwrap().d_prime, 2.926405, epsilon = 1e-5);
    assert_eq!(detection(0, 0, 10, 100), None);
}

#[test]
fn always_giving_one_answer_has_no_sensitivity_however_many_are_right() {
    for (hits, false_alarms) in [(0, 0), (230, 1770), (0, 1)] {
        assert_eq!(detection(hits, 230, false_alarms, 1770).unwrap().d_prime, 0.0);
    }
}

#[test]
fn each_sign_of_a_careless_participant_is_measured() {
    let (lab, mut runs) =
        sessions("same-different", "trials = 40\nsame_share = 0.3\ncatch = 4\nrepeats = 6", &["keen", "lazy"]);
    for (index, row) in runs[1].rows.iter_mut().enumerate() {
        (row.response, row.rt_ms) = (Some("different".into()), Some(900.0));
        (row.correct, row.dropped_frames) =
            (Some(u8::from(row.identity_a != row.identity_b)), Some(usize::from(index < 3)));
    }
    runs[1].rows.iter_mut().filter(|row| row.phase == Phase::Test).take(10).for_each(|row| row.rt_ms = Some(150.0));
    for row in &mut runs[0].rows {
        let says_same =
            row.identity_a == row.identity_b || (&row.identity_a).max(&row.identity_b).ends_with(['1', '3', '5', '7']);
        (row.response, row.correct) = (Some(if says_same { "same" } else { "different" }.into()), Some(1));
    }
    save(&lab, &runs);
    let people = people(&lab, "own");
    let lazy = [
        ("trials", 40.0),
        ("too_fast_share", 0.25),
        ("longest_same_key_run", 50.0),
        ("catch_accuracy", 0.0),
        ("dropped_frames", 3.0),
        ("hits", 0.0),
        ("d_prime", 0.0),
    ];
    for (column, value) in lazy {
        assert_eq!(number(&people["lazy"], column), value, "{column}");
    }
    for column in ["catch_accuracy", "hits", "repeat_agreement"] {
        assert_eq!(number(&people["keen"], column), 1.0, "{column}");
    }
    assert_says(
        &lab.run("status"),
        &["1 of 1", "false alarms", "criterion", "25%", "Pairs judged: 28 of 28", "Frames were dropped"],
    );

    let rules = [
        ("min_catch_accuracy = 0.5", "catch accuracy 0"),
        ("max_too_fast_share = 0.2", "share 0.25 is above"),
        ("max_same_key_run = 45", "run 50"),
        ("min_d_prime = 0.1", "d' 0"),
        ("min_consistency = -1", "one answer only"),
    ];
    let (protocol, before) = (lab.read("protocols/own.toml"), files(&lab, "data"));
    for (rule, reason) in rules {
        lab.write("protocols/own.toml", format!("{protocol}[exclusion]\n{rule}\n"));
        assert_says(&lab.run("matrix own"), &["1 participant,", "Excluded lazy", reason]);
    }
    assert_eq!(files(&lab, "data"), before);
}

#[test]
fn repeat_reliability_correlates_first_and_second_answers() {
    let lab = Lab::new();
    lab.write(
        "ratings.csv",
        "who,a,b,rating\np,x,y,1\np,x,z,2\np,y,z,3\np,y,x,1\np,x,z,3\np,z,y,2\np,x,x,5\np,x,x,5\n",
    );
    lab.run(IMPORT);
    let own = &people(&lab, "t")["p"];
    assert_eq!((number(own, "repeats"), number(own, "repeat_reliability")), (3.0, 0.5));
}

#[test]
fn an_excluded_participant_is_reported_and_changes_no_cell() {
    let lab = Lab::new();
    let contrary = ratings(&["007"])
        .lines()
        .skip(1)
        .zip([1, 2, 3, 5, 1, 2, 4, 1, 3, 1])
        .map(|(line, r)| format!("{},{r},500,1\n", &line[..9]))
        .join("");
    lab.write("ratings.csv", ratings(&["p1", "p2", "p3"]) + &contrary);
    lab.run(IMPORT);
    let without = rated_by(&["p1", "p2", "p3"]);
    assert_ne!(pairs(&lab, "t"), pairs(&without, "t"));
    for (rule, reason) in
        [("participants = [7]", "named in the protocol"), ("min_consistency = 0.0", "below min_consistency")]
    {
        lab.write("protocols/t.toml", format!("[exclusion]\n{rule}\n"));
        assert_eq!(pairs(&lab, "t"), pairs(&without, "t"));
        assert_says(&people(&lab, "t")["007"]["excluded"], &[reason]);
        assert_eq!(people(&lab, "t")["p1"]["consistency"], people(&without, "t")["p1"]["consistency"]);
    }
}

#[test]
fn a_rule_that_can_do_nothing_is_reported() {
    let lab = rated_by(&["p1", "p2"]);
    lab.write("protocols/t.toml", "[exclusion]\nparticipants = [\"p9\"]\nmin_catch_accuracy = 0.8\n");
    assert_says(&lab.run("status"), &["\"p9\" matches nothing", "min_catch_accuracy can't be applied"]);
    lab.write("protocols/t.toml", "[exclusion]\nmin_consistency = 1.0\n");
    assert_says(&lab.refuse("matrix"), &["every participant is excluded"]);
}

#[test]
fn two_runs_of_one_session_are_reported_and_neither_is_lost_or_counted_twice() {
    let (lab, mut runs) = sessions("similarity", "trials = 28\nsame_share = 0.0", &["p1", "p1", "p2"]);
    for (run, rating) in runs.iter_mut().zip(["1", "3", "5"]) {
        run.rows.iter_mut().for_each(|row| row.response = Some(rating.into()));
    }
    runs[1].sidecar.run = "booth2".into();
    save(&lab, &runs);
    for (path, bytes) in files(&lab, "data") {
        lab.write(&path.to_string_lossy().replace('.', " - Copy."), bytes);
    }
    assert!(pairs(&lab, "own").values().all(|&cell| cell == (3.0, 3.5)));
    for command in ["status", "matrix"] {
        assert_says(&lab.run(command), &["p1 has more than one run of session 1", "run-booth2", "p1 was run in slots"]);
    }
}

#[test]
fn a_slot_that_two_booths_gave_out_is_reported() {
    let (lab, mut runs) = sessions("similarity", "", &["p1", "p2"]);
    save(&lab, &runs);
    assert!(!lab.run("status").contains("Warning"));
    runs[1].sidecar.slot = runs[0].sidecar.slot;
    runs[1].rows.last_mut().unwrap().status = Status::BadTiming;
    save(&lab, &runs);
    assert_says(&lab.run("status"), &["p1 and p2 share slot", "0 of 1, session 1 at", "1 bad_timing"]);
}

#[test]
fn runs_of_different_designs_are_never_pooled() {
    let (lab, runs) = sessions("same-different", "", &["p1"]);
    save(&lab, &runs);
    save(&lab, &sessions("same-different", "[timing]\nface_ms = 200", &["p2"]).1);
    assert_says(&lab.refuse("matrix"), &["different designs", "timing.face_ms"]);
    assert_says(&lab.refuse("status"), &["p1", "p2", "timing.face_ms"]);
}

#[test]
fn an_image_that_changed_after_it_was_shown_is_not_given_to_models() {
    let (lab, runs) = sessions("similarity", "", &["p1"]);
    let load =
        || TaskData::load(&Study::open(lab.path("")).unwrap(), &"own".parse().unwrap(), &Selection::default()).unwrap();
    let before = load();
    assert!(before.require_current_stimuli().is_ok() && before.judgements().iter().all(|j| j.image_a.is_some()));
    let image = &runs[0].rows[0].image_a;
    lab.write(&format!("stimuli/{image}"), "another picture");
    assert_says(&load().require_current_stimuli().unwrap_err().to_string(), &[image]);
}

#[test]
fn slots_that_are_all_odd_are_reported() {
    let (lab, mut runs) = sessions("similarity", "", &["p1", "p3", "p5", "p7"]);
    runs.iter_mut().for_each(|run| run.sidecar.slot = 2 * run.sidecar.slot - 1);
    save(&lab, &runs);
    assert_says(&lab.run("status"), &["all odd or all even"]);
}
