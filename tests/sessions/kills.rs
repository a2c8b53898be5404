//! A session in a process of its own, killed at random moments.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use facespace::analysis::random::stream;
use facespace::log::Status;
use facespace::study::Study;
use rand::RngExt;

use crate::booth::*;

const STUDY: &str = "FACESPACE_TEST_STUDY_TO_KILL";
const TRIALS: usize = 2400;

/// The process that is killed. It says which trials it has been told are safe, and stalls after ten.
fn sit(folder: &str) {
    println!("\nready");
    let mut seat = Seat::with(&Study::open(folder).unwrap(), &options("1"), Some(60.0));
    for _ in 0..10 {
        seat.answer(1);
        println!("saved {}", seat.session.rows().last().unwrap().trial);
    }
    std::thread::sleep(Duration::from_secs(60));
}

#[test]
fn two_hundred_kills_lose_and_double_nothing() {
    if let Ok(folder) = std::env::var(STUDY) {
        return sit(&folder);
    }
    let lab = lab(&format!("task = 'same-different'\n[design]\ntrials = {TRIALS}\nblocks = 60"));
    let (mut rng, mut before, mut mid_session) = (stream(1, "kills", 0), Vec::new(), 0);
    for kill in 0..200 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "kills::two_hundred_kills_lose_and_double_nothing", "--nocapture"]);
        let mut child = command.env(STUDY, lab.path("")).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line == "ready"));
        // A third of the kills fall while the log is being opened, and the rest among the trials.
        let (trials, microseconds) = if kill % 3 == 0 { (0, 15_000) } else { (rng.random_range(1..6), 1500) };
        let mut said: Vec<String> = lines.by_ref().take(trials).collect();
        assert_eq!(said.len(), trials);
        std::thread::sleep(Duration::from_micros(rng.random_range(0..microseconds)));
        child.kill().unwrap();
        child.wait().unwrap();
        said.extend(lines);
        let rows = saved_rows(&lab);
        let promised = said.iter().filter_map(|line| line.strip_prefix("saved ")?.parse().ok()).max();
        assert!(rows.starts_with(&before) && rows.len() >= promised.unwrap_or(0), "kill {kill} lost a trial");
        assert!(rows.iter().map(|row| row.trial).eq(1..=rows.len()), "kill {kill} doubled or skipped a trial");
        mid_session += usize::from((1..10).contains(&(rows.len() - before.len())));
        before = rows;
    }
    assert!(mid_session >= 20, "only {mid_session} kills fell among the trials");
    let seat = Seat::take(&lab, "1");
    let script = seat.session.script().clone();
    seat.finish();
    let rows = saved_rows(&lab);
    assert_eq!(rows.len(), TRIALS);
    for (row, trial) in rows.iter().zip(script.trials()) {
        let planned = trial.images.map(|image| &script.design.set().stimuli()[image].image);
        assert_eq!((row.trial, [&row.image_a, &row.image_b], row.status), (trial.number, planned, Status::Ok));
    }
}
