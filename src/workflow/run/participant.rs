//! Participants' ids, and which slot and session an id is due for.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::Options;
use crate::log::{Run, Tally};
use crate::{Error, Result};

/// An id is text, and part of a file's name on any system.
pub(super) fn checked_id(id: &str) -> Result<String> {
    let id: String = id.trim().nfc().collect();
    let is_allowed = |character: char| character.is_alphanumeric() || "-_.".contains(character);
    if id.starts_with(char::is_alphanumeric) && id.len() <= 64 && id.chars().all(is_allowed) {
        return Ok(id);
    }
    Err(Error::new(
        format!("\"{id}\" can't be a participant's id"),
        "Use up to 64 letters, digits, dots, - and _, starting with a letter or digit, such as P07.",
    ))
}

fn split_number(id: &str) -> (&str, Option<u64>) {
    let prefix = id.trim_end_matches(|character: char| character.is_ascii_digit());
    (prefix, id[prefix.len()..].parse().ok())
}

/// Whether two ids differ only as one person's would in two people's typing: 007, 7, P07 and p-7.
pub(super) fn look_alike(a: &str, b: &str) -> bool {
    let [(a_prefix, a_number), (b_prefix, b_number)] = [a, b].map(split_number);
    let [a_letters, b_letters] = [a_prefix, b_prefix]
        .map(|prefix| prefix.to_lowercase().replace(|character: char| !character.is_alphanumeric(), ""));
    let only_a_number = a_number.is_some() && (a_letters.is_empty() || b_letters.is_empty());
    a != b && a_number == b_number && (a_letters == b_letters || only_a_number)
}

/// The slot that the participant already has, else the one asked for, their id's number, or the lowest unused.
pub(super) fn slot(id: &str, options: &Options, runs: &[Run]) -> Result<u64> {
    let own = runs.iter().find(|run| run.sidecar.participant == id).map(|run| run.sidecar.slot);
    match (own, options.slot.or(split_number(id).1)) {
        (Some(own), _) if options.slot.is_some_and(|asked| asked != own) => Err(Error::new(
            format!("participant {id} began in slot {own}, and another slot would give them another plan"),
            "Leave out --slot.",
        )),
        (Some(slot), _) | (None, Some(slot)) => Ok(slot),
        (None, None) if options.session.is_some_and(|session| session > 1) => Err(Error::new(
            format!("this computer has no earlier session of participant {id}, so their slot is not known"),
            "Copy their files here, or give --slot with the slot that was announced at their first session.",
        )),
        (None, None) => Ok((1..).find(|&slot| runs.iter().all(|run| run.sidecar.slot != slot)).unwrap_or(1)),
    }
}

/// The session asked for, else the first that was begun and not finished, else the one after the last.
pub(super) fn session(id: &str, options: &Options, runs: &[Run], sessions: usize) -> Result<usize> {
    let own = runs.iter().map(|run| &run.sidecar).filter(|sidecar| sidecar.participant == id);
    let begun = own.unique_by(|sidecar| sidecar.session);
    let begun =
        begun.map(|own| (own.session, Tally::of(runs, id, own.session).done() >= own.planned_trials)).collect_vec();
    let after_the_last = begun.last().map_or(1, |(session, _)| session + 1);
    // After a later session was begun, a part-done earlier one is likelier a stale copy from another booth.
    let unfinished = begun.last().filter(|(_, is_finished)| !is_finished).map(|&(session, _)| session);
    let (task, undone) = (&options.task, (1..=sessions).find(|&session| !begun.contains(&(session, true))));
    let advice = match undone {
        Some(session) => {
            format!("Their session {session} is not complete on this computer; --session {session} runs it.")
        }
        None => "Their data are unchanged. If this is someone else, give them an id of their own.".to_owned(),
    };
    match options.session {
        Some(asked) if !(1..=sessions).contains(&asked) => {
            Err(Error::new(format!("{task} has no session {asked}"), format!("Give a session from 1 to {sessions}.")))
        }
        Some(asked) if begun.contains(&(asked, true)) => {
            Err(Error::new(format!("participant {id} has already finished session {asked} of {task}"), advice))
        }
        Some(asked) => Ok(asked),
        None if unfinished.is_none() && after_the_last > sessions => {
            Err(Error::new(format!("participant {id} has already finished the last session of {task}"), advice))
        }
        None => Ok(unfinished.unwrap_or(after_the_last)),
    }
}
