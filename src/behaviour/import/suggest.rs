//! Looks through a table for the columns that an import needs, for the user to confirm.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::rows::Events;
use super::{Reading, cells};
use crate::table::{Row, Table, column_key, has_image_extension, is_missing};

/// Enough rows to reach every block of one participant's file.
const SAMPLE: usize = 3_000;

/// The likely columns of a table.
#[derive(Clone, Debug, Default)]
pub struct Suggestion {
    /// The user's own options, with the likeliest column for each that they left out.
    pub reading: Reading,
    /// For each option: the columns that could serve, each with a few of its values.
    pub candidates: Vec<(&'static str, Vec<(String, String)>)>,
    /// The different responses, if there are at most two.
    pub two_answers: Vec<String>,
}

struct Profile<'a> {
    column: usize,
    key: String,
    values: Vec<&'a str>,
}

impl Profile<'_> {
    fn named(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.key.contains(word))
    }

    fn distinct(&self) -> BTreeSet<&str> {
        self.values.iter().copied().collect()
    }

    fn share(&self, holds: impl Fn(&str) -> bool) -> f64 {
        self.values.iter().filter(|value| holds(value)).count() as f64 / self.values.len().max(1) as f64
    }

    fn is_time(&self) -> bool {
        let named = self.key == "rt"
            || self.key.ends_with(".rt")
            || self.named(&["reactiontime", "responsetime", "rtms", "latency"]);
        named && !self.named(&["average", "avg", "total"]) && self.share(is_number) > 0.9
    }
}

fn is_number(value: &str) -> bool {
    value.replace(',', ".").parse::<f64>().is_ok()
}

fn profiles<'a>(table: &Table, rows: &[Row<'a>]) -> Vec<Profile<'a>> {
    let profile = |(column, name): (usize, &String)| {
        let values = rows.iter().map(|row| cells::unwrap(row.text(column))).filter(|value| !is_missing(value));
        Profile { column, key: column_key(name), values: values.collect() }
    };
    table.headers().iter().enumerate().map(profile).filter(|profile| !profile.values.is_empty()).collect()
}

/// The column that most tools keep participants' ids in.
pub(super) fn participant_column(table: &Table) -> Option<usize> {
    let names = "participant participant_private_id participant_id subject_nr subject_id subject subj sub_id \
                 prolific_pid worker_id pid sid observer rater";
    names.split(' ').find_map(|name| table.column(name))
}

/// Suggests columns for the options that `given` leaves out.
pub fn suggest(table: &Table, given: &Reading) -> Suggestion {
    let events = Events::find(table);
    let mut rows =
        table.rows().filter(|&row| events.as_ref().is_none_or(|e| e.is_response(row))).take(SAMPLE).collect_vec();
    let name = |column: usize| table.headers()[column].clone();
    let listed = |profiles: &[&Profile]| {
        let examples =
            |p: &Profile| p.values.iter().unique().take(3).map(|v| v.chars().take(40).collect::<String>()).join(", ");
        profiles.iter().take(8).map(|profile| (name(profile.column), examples(profile))).collect_vec()
    };
    let everywhere = profiles(table, &rows);
    let (face_columns, pair) = faces(&everywhere, &rows);
    let mut candidates = vec![("--a, --b", listed(&face_columns))];
    if let Some([a, b]) = pair {
        rows.retain(|row| cells::faces(row.text(a)).count() > usize::from(a == b));
    }

    let on_trials = profiles(table, &rows);
    let unused =
        |p: &&Profile| pair.is_none_or(|pair| !pair.contains(&p.column)) && Some(p.column) != participant_column(table);
    let ranked = |words: &[&str]| {
        let clock = [".started", ".stopped", "duration", "time", "type", "count", "total", "allowed"];
        let usable = on_trials.iter().filter(unused).filter(|p| !p.is_time() && !p.named(&clock));
        let ranked = usable.filter_map(|p| Some((words.iter().position(|word| p.key.contains(word))?, p)));
        ranked
            .sorted_by_key(|(rank, p)| (p.distinct().len() == 1, *rank, p.key.len()))
            .map(|(_, profile)| profile)
            .collect_vec()
    };
    let mut answers =
        ranked(&[".keys", "response", "rating", "simil", "dist", "judg", "resp", "key", "choice", "answer"]);
    answers.retain(|profile| !profile.named(&["corr"]));
    let accuracy = ranked(&["correct", "corr", "acc"]).into_iter().filter(|p| p.distinct().len() == 2).collect_vec();
    if answers.is_empty() && accuracy.is_empty() {
        answers.extend(on_trials.iter().filter(unused).filter(|p| !p.is_time() && p.share(is_number) > 0.9).rev());
    }
    let times = on_trials.iter().filter(|profile| profile.is_time()).sorted_by_key(|p| p.key.len()).collect_vec();
    let ids = everywhere.iter().filter(|p| Some(p.column) == participant_column(table)).collect_vec();
    candidates.extend(
        [("--response", &answers), ("--accuracy", &accuracy), ("--rt", &times), ("--participant", &ids)]
            .map(|(o, p)| (o, listed(p))),
    );
    candidates.retain(|(_, columns)| !columns.is_empty());

    let mut reading = given.clone();
    reading.a = reading.a.or(pair.map(|[a, _]| name(a)));
    reading.b = reading.b.or(pair.map(|[_, b]| name(b)));
    reading.participant = reading.participant.or(ids.first().map(|profile| name(profile.column)));
    let names = |profiles: &[&Profile]| spread(profiles, &rows).into_iter().map(name).collect_vec();
    match reading.answers() {
        [] if answers.is_empty() => reading.accuracy = names(&accuracy),
        [] => reading.response = names(&answers),
        _ => {}
    }
    if reading.rt.is_empty() {
        reading.rt = names(&times);
    }
    let chosen = on_trials.iter().filter(|p| reading.response.iter().any(|name| column_key(name) == p.key));
    let common = chosen.flat_map(|profile| &profile.values).counts().into_iter().filter(|(_, n)| n * 50 > rows.len());
    let two_answers = common.map(|(&value, _)| value.to_owned()).sorted().collect_vec();
    Suggestion { reading, candidates, two_answers: if two_answers.len() == 2 { two_answers } else { Vec::new() } }
}

/// The best column, and those that are filled only where it and the others are not: one for each block.
fn spread(ranked: &[&Profile], rows: &[Row]) -> Vec<usize> {
    let filled = |row: &Row, column| !is_missing(cells::unwrap(row.text(column)));
    let mut columns: Vec<usize> = Vec::new();
    for &&Profile { column, .. } in ranked {
        if !rows.iter().any(|row| filled(row, column) && columns.iter().any(|&other| filled(row, other))) {
            columns.push(column);
        }
    }
    columns.into_iter().sorted().collect()
}

/// The columns that could name faces, and the likeliest two.
fn faces<'p>(profiles: &'p [Profile<'p>], rows: &[Row]) -> (Vec<&'p Profile<'p>>, Option<[usize; 2]>) {
    let pictures = |cell: &str| cells::faces(cell).filter(|name| has_image_extension(name)).count();
    let shows =
        |profile: &Profile, count| rows.iter().filter(|row| pictures(row.text(profile.column)) == count).count();
    let varied = || profiles.iter().filter(|profile| profile.distinct().len() > 1);
    let mut single = varied().filter(|profile| shows(profile, 1) * 2 > profile.values.len()).collect_vec();
    if let Some(both) = varied().find(|profile| shows(profile, 2) > 1).filter(|_| single.len() < 2) {
        return (vec![both], Some([both.column; 2]));
    }
    let overlap = |a: &Profile, b: &Profile| {
        let [a, b]: [HashSet<&str>; 2] = [a, b].map(|profile| profile.values.iter().copied().collect());
        a.intersection(&b).count() * 100 / a.union(&b).count()
    };
    if single.len() < 2 {
        let words = ["face", "stim", "image", "item", "ident", "left", "right", "first", "second", "id1", "id2"];
        single = varied().filter(|p| p.named(&words) || ["a", "b", "i", "j"].contains(&p.key.as_str())).collect();
    }
    // The two faces of a trial are at times the same one, which other columns of names never are.
    let closeness = |&(a, b): &(&Profile, &Profile)| {
        let equal =
            rows.iter().filter(|row| row.text(a.column) == row.text(b.column) && !row.text(a.column).is_empty());
        std::cmp::Reverse((equal.count() * 20 > a.values.len(), overlap(a, b) > 30))
    };
    let pair = single.iter().copied().take(12).tuple_combinations().min_by_key(closeness);
    (single, pair.map(|(a, b)| [a.column, b.column]))
}
