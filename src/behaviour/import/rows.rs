//! Turns a long table's rows into trials, and accounts for each row that isn't one.

use std::borrow::Cow;

use itertools::Itertools;

use super::reading::TimeUnit;
use super::source::{Source, Taken};
use super::{Reading, cells, suggest};
use crate::analysis::stats::quantile;
use crate::behaviour::Measure;
use crate::behaviour::condition::{RowFilter, same_value};
use crate::study::limits;
use crate::table::{Row, Table, is_missing};
use crate::{Error, Result};

/// Why a row gives no trial.
enum Skip {
    /// It isn't one, for this reason.
    LeftOut(Cow<'static, str>),
    /// It should be one, and the user must look at it.
    Bad(String),
}

fn left_out<T>(reason: impl Into<Cow<'static, str>>) -> std::result::Result<T, Skip> {
    Err(Skip::LeftOut(reason.into()))
}

struct Layout<'a> {
    reading: &'a Reading,
    measure: Measure,
    faces: [usize; 2],
    answers: Vec<usize>,
    times: Vec<usize>,
    participant: Option<usize>,
    filter: RowFilter<'a>,
    events: Option<Events>,
}

/// Reads a table. Without a column of participants, `own_id` is the participant.
pub(super) fn read(table: Table, reading: &Reading, measure: Measure, own_id: &str) -> Result<Source> {
    let layout = Layout::find(&table, reading, measure)?;
    let (mut source, mut problems) = (Source { rows: table.len(), ..Source::default() }, Vec::new());
    // An id that was typed into a form is often in that row alone.
    let ids = |column| table.rows().map(move |row| cells::unwrap(row.text(column))).filter(|id| !id.is_empty());
    let only_id = layout.participant.map_or(Some(own_id), |column| ids(column).all_equal_value().ok());
    for (position, row) in (0..).zip(table.rows()) {
        match layout.trial(row, only_id, &mut source) {
            Ok(trial) => source.trials.push(Taken { row: position, ..trial }),
            Err(Skip::LeftOut(reason)) => source.leave_out(&reason, 1),
            Err(Skip::Bad(problem)) => problems.push(problem),
        }
        if source.names.texts.len() as u64 > limits::IMAGES.most {
            limits::IMAGES.check(source.names.texts.len() as u64, table.source())?;
        }
    }
    let advice = match measure {
        Measure::SameDifferent if reading.same.is_empty() && reading.accuracy.is_empty() => {
            "Say which response is which, such as --same z --different m."
        }
        _ => "Correct them, or leave such rows out with --drop COLUMN=VALUE.",
    };
    Error::unless_empty("some rows can't be read", &problems, advice)?;
    convert_times(&mut source, &table, &layout)?;

    let used = layout.faces.iter().chain(&layout.participant).chain(layout.times.iter().exactly_one().ok());
    let used = used.chain(layout.answers.iter().exactly_one().ok()).copied().collect_vec();
    let is_filled = |column| source.trials.iter().any(|trial| !table.row(trial.row as usize).text(column).is_empty());
    let is_kept = |&column: &usize| !used.contains(&column) && !table.headers()[column].is_empty() && is_filled(column);
    source.kept = (0..table.headers().len()).filter(is_kept).collect();
    if let (None, Some(column)) = (layout.participant, suggest::participant_column(&table)) {
        let ids = source.trials.iter().map(|trial| table.row(trial.row as usize).text(column)).unique().count();
        source.warnings.extend((ids > 1).then(|| {
            let (file, name) = (table.source(), &table.headers()[column]);
            format!("{file} was taken as one participant, but its column {name} has {ids} values. If those are people, import it again with --replace and --participant")
        }));
    }
    Ok(Source { table: Some(table), ..source })
}

impl<'a> Layout<'a> {
    fn find(table: &Table, reading: &'a Reading, measure: Measure) -> Result<Self> {
        // Someone who stopped early has no columns for the later blocks.
        let any_of = |names: &[String]| -> Result<Vec<usize>> {
            let present = names.iter().filter(|name| table.column(name).is_some()).collect_vec();
            let wanted = if present.is_empty() { names.iter().take(1).collect() } else { present };
            wanted.into_iter().map(|name| table.require(name)).collect()
        };
        let face = |name: &Option<String>| table.require(name.as_deref().unwrap_or_default());
        let conditions = || reading.keep.iter().chain(&reading.drop);
        let filtered: Vec<usize> = conditions().map(|condition| table.require(&condition.column)).try_collect()?;
        Ok(Self {
            reading,
            measure,
            faces: [face(&reading.a)?, face(&reading.b)?],
            answers: any_of(reading.answers())?,
            times: any_of(&reading.rt)?,
            participant: reading.participant.as_deref().map(|name| table.require(name)).transpose()?,
            filter: RowFilter::new(&reading.keep, &reading.drop, |name| table.column(name)),
            events: Events::find(table).filter(|events| !filtered.contains(&events.column)),
        })
    }

    fn trial(&self, row: Row, only_id: Option<&str>, source: &mut Source) -> std::result::Result<Taken, Skip> {
        if let Some((option, condition)) = self.filter.rejects(|column| row.text(column)) {
            return left_out(format!("{option} {condition}"));
        }
        if self.events.as_ref().is_some_and(|events| !events.is_response(row)) {
            return left_out("an event other than a response");
        }
        let [a, b] = self.faces(row)?;
        let Some((column, answer)) = only_value(row, &self.answers)? else { return left_out("no response") };
        let value = self.value(row, column, answer)?;
        let rt_ms = match only_value(row, &self.times)? {
            // A list has a time for each key that was pressed.
            Some((column, time)) if cells::is_list(time) => {
                row.number_in(column, time[1..].split(',').next().unwrap_or(time))
            }
            Some((column, time)) => row.number_in(column, time),
            None => Ok(None),
        };
        let rt_ms = rt_ms.map_err(Skip::Bad)?;
        // Programs score a missed deadline as an error, which is not an answer.
        if !self.reading.accuracy.is_empty() && !self.times.is_empty() && rt_ms.is_none() && value == 0.0 {
            return left_out("no response");
        }
        let column = self.participant.unwrap_or_default();
        let id = only_id.unwrap_or_else(|| cells::unwrap(row.text(column)));
        if id.is_empty() {
            return Err(Skip::Bad(format!("{} is empty", row.locate(column))));
        }
        let faces = [source.names.number(&a), source.names.number(&b)];
        Ok(Taken { row: 0, participant: source.participants.number(id), faces, value, rt_ms })
    }

    fn faces<'r>(&self, row: Row<'r>) -> std::result::Result<[Cow<'r, str>; 2], Skip> {
        let [first, second] = self.faces;
        if first == second {
            return cells::faces(row.text(first))
                .collect_array()
                .map_or_else(|| left_out("names no pair of faces"), Ok);
        }
        let one = |column| {
            let several = |_| Skip::Bad(format!("{} names several faces", row.locate(column)));
            cells::faces(row.text(column)).at_most_one().map_err(several)
        };
        match (one(first)?, one(second)?) {
            (Some(a), Some(b)) => Ok([a, b]),
            (None, None) => left_out("names no faces"),
            _ => left_out("names only one face"),
        }
    }

    /// The rating; 1 for "same" and 0 for "different"; or, for accuracy, 1 for right and 0 for wrong.
    fn value(&self, row: Row, column: usize, answer: &str) -> std::result::Result<f64, Skip> {
        let among = |words: &[&str]| words.iter().any(|word| same_value(answer, word));
        let declared = |values: &[String]| values.iter().any(|value| same_value(answer, value));
        let bad = |why: &str| Err(Skip::Bad(format!("{}: \"{answer}\" {why}", row.locate(column))));
        match self.measure {
            _ if cells::is_list(answer) => left_out("several different keys"),
            Measure::Similarity | Measure::Dissimilarity => row
                .number_in(column, cells::digit_key(answer))
                .map_err(Skip::Bad)?
                .map_or_else(|| left_out("no response"), Ok),
            _ if !self.reading.accuracy.is_empty() => match () {
                () if among(&["1", "true", "correct", "yes"]) => Ok(1.0),
                () if among(&["0", "false", "incorrect", "wrong", "no"]) => Ok(0.0),
                () => bad("is neither 1 nor 0, nor true or false"),
            },
            _ if declared(&self.reading.same) => Ok(1.0),
            _ if declared(&self.reading.different) => Ok(0.0),
            _ if !self.reading.same.is_empty() => {
                left_out(format!("the response \"{answer}\" is neither --same nor --different"))
            }
            _ if among(&["same"]) => Ok(1.0),
            _ if among(&["different", "diff"]) => Ok(0.0),
            _ => bad("could mean same or different"),
        }
    }
}

/// The value in whichever of these columns is filled.
fn only_value<'r>(row: Row<'r>, columns: &[usize]) -> std::result::Result<Option<(usize, &'r str)>, Skip> {
    let values = columns.iter().map(|&column| (column, cells::unwrap(row.text(column))));
    let mut filled = values.filter(|(_, value)| !is_missing(value));
    let Some((column, value)) = filled.next() else { return Ok(None) };
    match filled.find(|(_, other)| *other != value) {
        Some((_, other)) => {
            Err(Skip::Bad(format!("{}: \"{value}\", but another of the columns has \"{other}\"", row.locate(column))))
        }
        None => Ok(Some((column, value))),
    }
}

/// Gorilla saves a row for every event of a trial, each with the trial's faces.
pub(super) struct Events {
    column: usize,
    has_slider: bool,
}

impl Events {
    const SLIDER_END: &str = "response_slider_endValue";

    pub fn find(table: &Table) -> Option<Self> {
        table.column("Event Index")?;
        let column = table.column("Zone Type").or(table.column("Response Type"))?;
        Some(Self { column, has_slider: table.rows().any(|row| row.text(column) == Self::SLIDER_END) })
    }

    pub fn is_response(&self, row: Row) -> bool {
        let kind = row.text(self.column);
        let is_moving = self.has_slider && kind.starts_with("response_slider") && kind != Self::SLIDER_END;
        kind.starts_with("response") && !is_moving
    }
}

/// Brings the times to milliseconds. Nobody answers in 50 ms, and few take 30 s, so most files tell their unit.
fn convert_times(source: &mut Source, table: &Table, layout: &Layout) -> Result<()> {
    let times = source.trials.iter().filter_map(|trial| trial.rt_ms).collect_vec();
    let Some(median) = quantile(&times, 0.5) else { return Ok(()) };
    let unit = match layout.reading.rt_unit {
        Some(unit) => unit,
        None if median < 30.0 => TimeUnit::S,
        None if median > 100.0 => TimeUnit::Ms,
        None => {
            let problem =
                format!("the median response time in {} is {median}: seconds or milliseconds?", table.source());
            return Err(Error::new(problem, "Say which, with --rt-unit s or --rt-unit ms."));
        }
    };
    let (factor, name) = if unit == TimeUnit::S { (1000.0, "seconds") } else { (1.0, "milliseconds") };
    source.notes.push(format!("Response times were read as {name}."));
    if times.iter().any(|&time| time < 0.0) {
        source.notes.push("Negative response times were taken as missing.".into());
    }
    for trial in &mut source.trials {
        trial.rt_ms = trial.rt_ms.filter(|&time| time >= 0.0).map(|time| (time * factor * 1000.0).round() / 1000.0);
    }
    Ok(())
}
