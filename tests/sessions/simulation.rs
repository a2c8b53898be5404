use approx::assert_abs_diff_eq;
use facespace::analysis::random::stream;
use facespace::analysis::stats::{mean, pearson};
use facespace::log::read_runs;
use facespace::protocol::Design;
use facespace::session::Observer;
use facespace::study::Origin;
use facespace::workflow::simulate;
use itertools::Itertools;
use nalgebra::DMatrix;
use rand::RngExt;

use crate::booth::*;
use crate::common::{Lab, assert_says};

/// City-block distances in a space where a person's two photos lie near each other.
fn distances(design: &Design) -> DMatrix<f64> {
    let set = design.set();
    let point = |image: usize| {
        let (mut person, mut photo) =
            (stream(1, "person", set.identity_of(image) as u64), stream(1, "photo", image as u64));
        (0..20).map(|_| person.random::<f64>() + 0.3 * photo.random::<f64>()).collect_vec()
    };
    let points = (0..set.stimuli().len()).map(point).collect_vec();
    DMatrix::from_fn(points.len(), points.len(), |a, b| {
        points[a].iter().zip(&points[b]).map(|(a, b)| (a - b).abs()).sum()
    })
}

fn simulated(lab: &Lab, name: &str, participants: u16, consistency: f64) -> (Design, simulate::Outcome) {
    let design = Design::load(&study(lab), &task(name)).unwrap();
    let options =
        simulate::Options { task: task(name), observer: "made-up".into(), participants, consistency, seed: None };
    let outcome = simulate::write(&study(lab), &design, &distances(&design), &options).unwrap();
    (design, outcome)
}

#[test]
fn observers_reach_the_asked_consistency_in_both_tasks_on_any_set() {
    let sets = [(60, &["neutral", "happy"][..]), (24, &["neutral", "happy"]), (60, &[""])];
    for ((identities, expressions), name) in sets.into_iter().cartesian_product(["similarity", "same-different"]) {
        let design = Design::load(&study(&lab_with(identities, expressions, "")), &task(name)).unwrap();
        let distances = distances(&design);
        for (participants, asked) in [(22, 0.5), (22, 0.3), (6, 0.6)] {
            let plans = (1..=participants).map(|slot| design.plan(slot).unwrap()).collect_vec();
            let panel = Observer::new(&design, &distances, asked, plans.len()).unwrap().panel(&design, &plans, 1);
            assert_abs_diff_eq!(mean(panel.consistency().into_iter().flatten()).unwrap(), asked, epsilon = 0.045);
            let far = |&(a, b): &(usize, usize)| distances[(a * expressions.len(), b * expressions.len())];
            assert!(pearson(panel.pairs().iter().map(far).zip(panel.means())).unwrap() > 0.4);
        }
    }
}

#[test]
fn the_state_machine_logs_the_answers_that_are_given_in_memory_and_they_are_mostly_correct() {
    let lab = lab_with(60, &["neutral", "happy"], "");
    let (design, _) = simulated(&lab, "same-different", 4, 0.4);
    let distances = distances(&design);
    let observer = Observer::new(&design, &distances, 0.4, 4).unwrap();
    let runs = read_runs(&study(&lab), Origin::Simulated, &task("same-different")).unwrap();
    assert_eq!(runs.len(), 8);
    for (slot, sessions) in (1..).zip(runs.chunks(2)) {
        let rows = sessions.iter().flat_map(|run| &run.rows).collect_vec();
        let answers =
            observer.answers(&design.plan(slot).unwrap(), 1).into_iter().map(|answer| ["same", "different"][answer]);
        assert!(rows.iter().filter_map(|row| row.response.as_deref()).eq(answers));
        for same in [true, false] {
            let marks = rows.iter().filter(|row| row.counts() && (row.identity_a == row.identity_b) == same);
            assert!(mean(marks.map(|row| f64::from(row.correct.unwrap()))).unwrap() > 0.8);
        }
    }
}

#[test]
fn what_no_observer_can_do_is_said() {
    let lab = lab(SIMILARITY);
    let (design, outcome) = simulated(&lab, "t", 8, 1.0);
    assert!(outcome.expected_consistency < 0.99);
    assert_says(&message(Observer::new(&design, &distances(&design), 50.0, 8)), &["0.05 to 1"]);
    assert_says(&message(Observer::new(&design, &DMatrix::repeat(24, 24, 3.0), 0.5, 8)), &["equally far apart"]);
}

#[test]
fn simulate_replaces_its_folder_with_the_same_bytes_on_any_number_of_threads() {
    let lab = Lab::with_faces(12);
    let simulate = |threads: &str, more: &[&str]| {
        let mut command = lab.command(&[&["simulate", "similarity-short", "--observer", "pca-lab"], more].concat());
        assert_says(&crate::common::finish(command.env("RAYON_NUM_THREADS", threads)).1, &["Simulated", "Next:"]);
        logs_in(&lab, "simulated/similarity-short").iter().map(|log| lab.read(log)).collect_vec()
    };
    let usual = simulate("1", &[]);
    assert_eq!((usual.len(), &usual), (22, &simulate("4", &[])));
    let other = simulate("2", &["--participants", "3", "--seed", "9"]);
    assert!(other.len() == 3 && other[0] != usual[0] && !lab.path("data").exists());
}
