//! Prints the state of a study.

use itertools::Itertools;

use super::{count, decimals, summary, thousands};
use crate::Result;
use crate::behaviour::{Attendance, Quality, Summary, Timing};
use crate::cli::Console;
use crate::stimuli::StimulusSet;
use crate::study::Study;
use crate::workflow::status::{self, Options};

pub(super) fn run(study: &Study, options: &Options, console: &Console) -> Result<()> {
    let outcome = status::run(study, options)?;
    let (mut faults, has_trials) = (Vec::new(), !outcome.tasks.is_empty());
    for (index, task) in outcome.tasks.into_iter().enumerate() {
        if index > 0 {
            console.say("");
        }
        match task.summary {
            Ok(summary) => print_task(console, &summary, &task.attendance),
            Err(fault) => {
                console.say(format!("{}: can't be analysed, for the reason below", task.task));
                let rows = task.attendance.iter().map(|a| vec![a.participant.clone(), sessions(a)]).collect_vec();
                if !rows.is_empty() {
                    console.table(&["participant", "sessions"], rows);
                }
                faults.push(fault);
            }
        }
        if task.hides_simulated {
            console.say("  Its simulated participants are kept apart; --simulated shows them.");
        }
    }
    if !has_trials {
        console.say("No trials to analyse yet.");
    }
    for (task, ids) in &outcome.pilots {
        console.say(format!("Pilots of {task}, never analysed: {}", ids.join(", ")));
    }
    let last = faults.pop();
    faults.iter().for_each(|fault| console.error(fault));
    last.map_or(Ok(()), Err)?;
    console.next(match (has_trials, StimulusSet::exists(study)) {
        (true, _) => "matrix",
        (false, true) => "run similarity --participant ID",
        (false, false) => "prepare PHOTOS    (or `import FILE`, for data collected elsewhere)",
    });
    Ok(())
}

fn sessions(attendance: &Attendance) -> String {
    let begun =
        attendance.unfinished.iter().map(|(session, done, planned)| format!(", session {session} at {done}/{planned}"));
    format!("{} of {}{}", attendance.sessions_done, attendance.sessions, begun.format(""))
}

fn print_task(console: &Console, summary: &Summary, attendance: &[Attendance]) {
    let percent = |share: Option<f64>| share.map_or("-".to_owned(), |share| format!("{:.0}%", 100.0 * share));
    let row = |q: &Quality| {
        let own = attendance.iter().find(|attendance| attendance.participant == q.participant);
        [
            ("participant", q.participant.clone()),
            ("slot", own.map_or("-".into(), |own| own.slots.iter().join("+"))),
            ("sessions", own.map_or("-".into(), sessions)),
            ("trials", q.trials.to_string()),
            ("consistency", decimals(q.consistency, 2)),
            ("repeat r", decimals(q.repeat_reliability, 2)),
            ("catch", percent(q.catch_accuracy)),
            ("too fast", percent(q.too_fast_share)),
            ("key run", q.longest_same_key_run.to_string()),
            ("dropped frames", decimals(q.dropped_frames, 0)),
            ("hits", percent(q.detection.map(|d| d.hits))),
            ("false alarms", percent(q.detection.map(|d| d.false_alarms))),
            ("d'", decimals(q.detection.map(|d| d.d_prime), 2)),
            ("criterion", decimals(q.detection.map(|d| d.criterion), 2)),
            ("excluded", if q.excluded.is_some() { "yes" } else { "-" }.to_owned()),
        ]
    };
    let rows = summary.participants.iter().map(row).collect_vec();
    let Some(first) = rows.first() else { return };
    let filled = (0..first.len()).filter(|&column| rows.iter().any(|row| row[column].1 != "-")).collect_vec();
    summary::print_overview(console, summary);
    let header = filled.iter().map(|&column| first[column].0).collect_vec();
    console.table(&header, rows.iter().map(|row| filled.iter().map(|&column| row[column].1.clone()).collect()));
    if let Some(timing) = &summary.timing {
        print_timing(console, timing);
    }
    summary::print_cautions(console, summary);
}

fn print_timing(console: &Console, timing: &Timing) {
    if let (Some(planned), Some(mean), Some([least, most])) =
        (timing.planned_face_ms, timing.mean_face_ms, timing.face_range_ms)
    {
        console.say(format!("  Faces planned for {planned} ms were shown for {mean:.1} ms ({least:.1} to {most:.1})"));
    }
    let shown = count(timing.shown, "test trial");
    if timing.trials_with_dropped_frames > 0 {
        console.say(format!("  Frames were dropped in {} of {shown}", thousands(timing.trials_with_dropped_frames)));
    }
    if timing.timed_by_clock > 0 {
        console.say(format!(
            "  {} of {shown} were timed by the clock, not by the screen's refresh",
            thousands(timing.timed_by_clock)
        ));
    }
    if !timing.not_counted.is_empty() {
        console.say(format!(
            "  Not counted: {}",
            timing.not_counted.iter().map(|(status, n)| format!("{n} {status}")).join(", ")
        ));
    }
}
