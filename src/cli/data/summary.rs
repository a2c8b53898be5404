//! Prints what a task's judgements show.

use itertools::Itertools;

use super::{count, decimals, thousands};
use crate::behaviour::{GroupCell, Measure, Summary};
use crate::cli::Console;

/// The size and reliability of the matrix, exclusions, groups and warnings.
pub(in crate::cli) fn print_summary(console: &Console, summary: &Summary) {
    print_overview(console, summary);
    print_groups(console, summary);
    print_cautions(console, summary);
}

pub(super) fn print_overview(console: &Console, summary: &Summary) {
    let participants = count(summary.participants_counted, "participant");
    let who = match &summary.observer {
        Some(model) => format!("SIMULATED data, {participants} judging by {model}"),
        None => participants,
    };
    let (identities, judgements) =
        (count(summary.identities.len(), "identity"), count(summary.judgements, "judgement"));
    console.say(format!("{}: {who}, {identities}, {judgements}", summary.task));
    if let Some(filters) = &summary.selection {
        console.say(format!("  Limited to {filters}"));
    }
    let times = summary.judgements_per_pair.iter().dedup().join(" to ");
    let each = if summary.pairs_judged == 0 { String::new() } else { format!(" (n = {times} each)") };
    console.say(format!(
        "  Pairs judged: {} of {}{each}",
        thousands(summary.pairs_judged),
        thousands(summary.pairs_possible)
    ));
    match summary.consistency {
        Some(r) => console.say(format!(
            "  Consistency with the rest: r = {r:.4}; split-half reliability of the matrix: {}",
            decimals(summary.split_half_reliability, 4)
        )),
        None if summary.participants_counted < 2 => {
            console.say("  Consistency and reliability need at least two participants")
        }
        None => {
            console.say("  Consistency and reliability need participants who share three pairs, and answers that vary")
        }
    }
}

pub(super) fn print_groups(console: &Console, summary: &Summary) {
    if summary.groups.len() < 2 {
        return;
    }
    let has_d_prime =
        summary.measure == Measure::SameDifferent && summary.groups.iter().any(|cell| cell.d_prime.is_some());
    let places = GroupCell::decimals(&summary.groups);
    let rows = summary.groups.iter().map(|cell| {
        let value = if has_d_prime { cell.d_prime } else { cell.mean };
        let interval = cell
            .interval
            .filter(|_| value.is_some())
            .map_or("-".into(), |[low, high]| format!("{low:.places$} to {high:.places$}"));
        vec![
            cell.participant_group.clone(),
            cell.face_group.clone(),
            cell.participants.to_string(),
            decimals(value, places),
            interval,
        ]
    });
    console.table(&["participants", "faces", "n", if has_d_prime { "d'" } else { "mean" }, "95% interval"], rows);
}

pub(super) fn print_cautions(console: &Console, summary: &Summary) {
    for quality in &summary.participants {
        if let Some(reason) = &quality.excluded {
            console.say(format!("  Excluded {}: {reason}", quality.participant));
        }
    }
    summary.warnings.iter().for_each(|warning| console.warn(format!("{}: {warning}.", summary.task)));
}
