//! One file or sheet, read into trials.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use itertools::Itertools;

use super::cells;
use crate::behaviour::{Measure, Withdrawn};
use crate::study::limits;
use crate::table::{Square, Table};
use crate::{Error, Result};

/// A row that became a trial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Taken {
    /// Position in the source's table.
    pub row: u32,
    /// Position in [`Source::participants`].
    pub participant: u32,
    /// Positions in [`Source::names`].
    pub faces: [u32; 2],
    pub value: f64,
    pub rt_ms: Option<f64>,
}

/// Numbers texts in the order that they first appear.
#[derive(Debug, Default)]
pub(super) struct Numbering {
    pub texts: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Numbering {
    pub fn number(&mut self, text: &str) -> u32 {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            self.numbers.insert(text.to_owned(), self.texts.len() as u32);
            self.texts.push(text.to_owned());
            self.texts.len() as u32 - 1
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Source {
    /// The file's name, without its folders.
    pub name: String,
    pub hash: String,
    /// `None` for matrices.
    pub table: Option<Table>,
    /// The table's columns that are stored beside the trials.
    pub kept: Vec<usize>,
    pub participants: Numbering,
    pub names: Numbering,
    pub trials: Vec<Taken>,
    /// Rows, or a matrix's pairs.
    pub rows: usize,
    /// How many rows gave no trial, by reason.
    pub left_out: BTreeMap<String, usize>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Source {
    pub fn leave_out(&mut self, reason: &str, rows: usize) {
        match self.left_out.get_mut(reason) {
            Some(count) => *count += rows,
            None if rows > 0 => drop(self.left_out.insert(reason.to_owned(), rows)),
            None => {}
        }
    }

    pub fn leave_out_withdrawn(&mut self, withdrawn: &Withdrawn) {
        let times = self.participants.texts.iter().map(|id| withdrawn.when(id)).collect_vec();
        let before = self.trials.len();
        self.trials.retain(|trial| times[trial.participant as usize].is_none());
        self.leave_out("the participant has withdrawn", before - self.trials.len());
        self.warnings.extend(self.participants.texts.iter().zip(times).filter_map(|(id, time)| {
            let day = time?.strftime("%Y-%m-%d");
            Some(format!(
                "participant {id} withdrew on {day}, and is left out. If this is someone else, give them another id"
            ))
        }));
    }

    /// Each matrix is a participant. `own_id` is the id that the file's name gives, and `labels` serve a
    /// matrix that has none.
    pub fn from_squares(
        path: &Path,
        squares: &[Square],
        own_id: &str,
        among_others: bool,
        measure: Measure,
        labels: impl Fn(&Square) -> Result<(Vec<String>, String)>,
    ) -> Result<Self> {
        let mut source = Self::default();
        for square in squares {
            limits::TRIALS
                .check(pairs(square).filter(|&(i, j)| square.get(i, j).is_some()).count() as u64, path.display())?;
            let participant = source.participants.number(&match squares {
                [_] => own_id.to_owned(),
                _ if among_others && !square.name.starts_with(own_id) => format!("{own_id}-{}", square.name),
                _ => square.name.clone(),
            });
            let names = match &square.labels {
                Some(labels) => labels.clone(),
                None => labels(square).map(|(labels, how)| (source.notes.push(how), labels).1)?,
            };
            let number = |name: &String| source.names.number(&cells::faces(name).next().unwrap_or(name.into()));
            let names = names.iter().map(number).collect_vec();
            // A diagonal that is the same throughout was filled in, not judged.
            let diagonal = (0..square.size).filter_map(|i| square.get(i, i)).minmax().into_option();
            let varies = diagonal.is_some_and(|(low, high)| high - low > 1e-6 * high.abs().max(1.0));
            let judged = (0..square.size).map(|i| (i, i)).filter(|_| varies);
            for (i, j) in pairs(square).chain(judged) {
                source.rows += 1;
                match square.get(i, j) {
                    Some(value) if measure == Measure::SameDifferent && !(0.0..=1.0).contains(&value) => {
                        let problem =
                            format!("{} holds {value}, which is no share of \"same\" answers", path.display());
                        return Err(Error::new(
                            problem,
                            "Give shares from 0 to 1, or use --measure similarity or dissimilarity.",
                        ));
                    }
                    Some(value) => source.trials.push(Taken {
                        row: 0,
                        participant,
                        faces: [names[i], names[j]],
                        value,
                        rt_ms: None,
                    }),
                    None => source.leave_out("empty cell", 1),
                }
            }
            if square.is_asymmetric() {
                source.notes.push("Where a pair's two orders differ, their mean was taken.".into());
            }
        }
        Ok(source)
    }
}

fn pairs(square: &Square) -> impl Iterator<Item = (usize, usize)> + use<> {
    (0..square.size).tuple_combinations()
}
