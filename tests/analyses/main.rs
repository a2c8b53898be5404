//! `compare`, `power`, `narrowing`, `report` and `demo`, driven as users drive them.

#[path = "../common/mod.rs"]
mod common;

mod compare;
mod narrowing;
mod power;
mod real_data;
mod report;
mod supplied;

use common::{Lab, Row, number};

/// Quick settings for a small study.
const QUICK: [&str; 6] = ["--components", "20", "--splits", "6", "--resamples", "200"];

/// 30 synthetic identities, and ten simulated observers who rate every pair of 20 of them.
fn rated(observer: &str) -> Lab {
    let lab = Lab::with_faces(30);
    lab.write("protocols/rating.toml", "task = \"similarity\"\n[faces]\ncount = 20\n");
    lab.ok(&["simulate", "rating", "--observer", observer, "--participants", "10", "--consistency", "0.8"]);
    lab
}

#[track_caller]
fn compare(lab: &Lab, arguments: &[&str]) -> String {
    lab.ok(&[&["compare"], arguments, &QUICK].concat())
}

/// Imports dissimilarities between the named faces as the task `judged`.
fn import(lab: &Lab, faces: &[String], participants: usize, value: impl Fn(usize, usize, usize) -> f64) {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["who", "a", "b", "value"]).unwrap();
    for (participant, a, b) in
        itertools::iproduct!(0..participants, 0..faces.len(), 0..faces.len()).filter(|(_, a, b)| a < b)
    {
        table
            .write_record([
                &format!("person{participant}"),
                &faces[a],
                &faces[b],
                &value(participant, a, b).to_string(),
            ])
            .unwrap();
    }
    lab.write("judged.csv", table.into_inner().unwrap());
    let columns = ["--participant", "who", "--a", "a", "--b", "b", "--response", "value"];
    lab.ok(&[&["import", "judged.csv", "--task", "judged", "--measure", "dissimilarity", "--replace"][..], &columns]
        .concat());
}

/// Repeatable noise from -0.5 to 0.5.
fn noise(numbers: [usize; 3]) -> f64 {
    f64::from(blake3::hash(format!("{numbers:?}").as_bytes()).as_bytes()[0]) / 255.0 - 0.5
}

fn identities(lab: &Lab) -> Vec<String> {
    itertools::Itertools::unique(lab.rows("stimuli/stimuli.csv").into_iter().map(|row| row["identity"].clone()))
        .collect()
}

/// One model's line of a task's summary.
#[track_caller]
fn summary(lab: &Lab, task: &str, model: &str) -> Row {
    lab.rows(format!("results/{task}/summary.csv")).into_iter().find(|row| row["model"] == model).unwrap()
}

/// The model with the highest held-out fit.
fn best(lab: &Lab, task: &str) -> String {
    let rows = lab.rows(format!("results/{task}/summary.csv"));
    rows.iter().max_by(|a, b| number(a, "r_test").total_cmp(&number(b, "r_test"))).unwrap()["model"].clone()
}
