//! Logged and imported trials in one form.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::condition::RowFilter;
use super::faces::Catalogue;
use super::imported::damaged;
use super::{Face, Recorded, Selection};
use crate::analysis::panel::{self, Panel};
use crate::log::{COLUMNS, Phase, Run, Status, TrialRow};
use crate::study::{Origin, Study, limits};
use crate::table::column_key;
use crate::{Error, Result};

/// An answered trial that was shown as planned.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trial {
    /// Positions in [`Trials::faces`].
    pub faces: [u32; 2],
    /// Positions in [`Trials::identities`].
    pub identities: [u32; 2],
    /// The run or the imported file.
    pub source: u32,
    pub phase: Phase,
    /// Whether an earlier showing of the same pair should be compared with it.
    pub may_repeat: bool,
    pub value: f64,
    pub rt_ms: Option<f64>,
    pub correct: Option<bool>,
    /// Whether `--keep` and `--drop` let it through.
    pub kept: bool,
}

impl Trial {
    pub fn is_same_person(&self) -> bool {
        self.identities[0] == self.identities[1]
    }
}

#[derive(Debug, Default)]
pub(super) struct Trials {
    /// In natural order.
    pub participants: Vec<String>,
    /// Each participant's trials without practice, in the order given.
    pub by_participant: Vec<Vec<Trial>>,
    /// Each under the name that the trials use.
    pub faces: Vec<(String, Face)>,
    /// In the order of `stimuli.csv`, then in natural order.
    pub identities: Vec<String>,
    /// Logged images that are no longer in the study as they were shown.
    pub changed_images: Vec<String>,
}

impl Trials {
    pub fn gather(study: &Study, recorded: &Recorded, selection: &Selection) -> Result<Self> {
        let catalogue = Catalogue::load(study)?;
        check_columns(recorded, selection)?;
        let mut trials = Self::default();
        if let Some(run) = recorded.runs.first() {
            trials.add_logged_faces(run, catalogue.as_ref());
        }
        let logged_faces = trials.faces.len();
        for import in recorded.imports.iter().rev() {
            trials.faces.extend(import.record.faces.iter().map(|(name, face)| {
                let updated =
                    catalogue.as_ref().and_then(|c| c.update(name, face, import.record.reading.pattern.is_some()));
                (name.clone(), updated.unwrap_or_else(|| face.clone()))
            }));
        }
        let identity_of = trials.order_identities(catalogue.as_ref());
        // Of two entries for one name, the first is the latest import's.
        let index = |range: std::ops::Range<usize>| {
            range.rev().map(|face| (trials.faces[face].0.as_str(), face as u32)).collect()
        };
        let [logged, imported]: [HashMap<&str, u32>; 2] =
            [0..logged_faces, logged_faces..trials.faces.len()].map(index);
        let pair = |known: &HashMap<&str, u32>, [a, b]: [&str; 2]| {
            let faces = [*known.get(a)?, *known.get(b)?];
            Some((faces, faces.map(|face| identity_of[face as usize])))
        };

        let mut by_participant: HashMap<&str, Vec<Trial>> = HashMap::new();
        let filter = RowFilter::new(&selection.keep, &selection.drop, logged_column);
        let filtered = !selection.keep.is_empty() || !selection.drop.is_empty();
        for (source, run) in (0..).zip(&recorded.runs) {
            let answered = run.rows.iter().filter(|row| row.status == Status::Ok && row.phase != Phase::Practice);
            by_participant.entry(&run.sidecar.participant).or_default().extend(answered.filter_map(|row| {
                let (faces, identities) = pair(&logged, [&row.image_a, &row.image_b])?;
                let cells = if filtered { logged_cells(row) } else { Vec::new() };
                let kept = filter.rejects(|column| &cells[column]).is_none();
                let (phase, rt_ms, correct) = (row.phase, row.rt_ms, row.correct.map(|correct| correct == 1));
                let may_repeat = phase == Phase::Repeat;
                Some(Trial { faces, identities, source, phase, may_repeat, value: row.value()?, rt_ms, correct, kept })
            }));
        }
        let mut first_source = recorded.runs.len();
        for import in &recorded.imports {
            let filter = RowFilter::new(&selection.keep, &selection.drop, |name| import.table.column(name));
            for stored in import.trials() {
                let stored = stored?;
                let unknown = || {
                    damaged(
                        &study.trials_dir(Origin::Real, &recorded.task),
                        format!("{} names an unknown face", stored.row.locate(1)),
                    )
                };
                let (faces, identities) = pair(&imported, stored.faces).ok_or_else(unknown)?;
                by_participant.entry(stored.participant).or_default().push(Trial {
                    faces,
                    identities,
                    source: (first_source + stored.source) as u32,
                    phase: Phase::Test,
                    may_repeat: true,
                    value: stored.value,
                    rt_ms: stored.rt_ms,
                    correct: None,
                    kept: filter.rejects(|column| stored.row.text(column)).is_none(),
                });
            }
            first_source += import.record.sources.len();
        }
        let sorted = by_participant.into_iter().sorted_by(|a, b| natural(a.0, b.0));
        (trials.participants, trials.by_participant) = sorted.map(|(id, own)| (id.to_owned(), own)).unzip();
        limits::IDENTITIES.check(trials.identities.len() as u64, format!("the task {}", recorded.task))?;
        Ok(trials)
    }

    fn add_logged_faces(&mut self, run: &Run, catalogue: Option<&Catalogue>) {
        for (name, shown) in run.sidecar.design.images.iter().filter(|(_, image)| image.tested) {
            let current = catalogue.and_then(|catalogue| {
                let face = catalogue.find(name).ok()??;
                let bytes = std::fs::read(&catalogue.set.stimuli()[face.image?].path).ok();
                let unchanged = bytes.is_none_or(|bytes| blake3::hash(&bytes).to_hex().as_str() == shown.hash);
                (unchanged && face.identity == shown.identity).then_some(face)
            });
            self.changed_images.extend(current.is_none().then(|| name.clone()));
            let attributes = [("expression".to_owned(), shown.expression.clone())].into();
            let face = current.unwrap_or_else(|| Face { identity: shown.identity.clone(), attributes, image: None });
            self.faces.push((name.clone(), face));
        }
    }

    /// Lists the identities, and returns each face's position among them.
    fn order_identities(&mut self, catalogue: Option<&Catalogue>) -> Vec<u32> {
        let listed: HashMap<&String, usize> = catalogue.iter().flat_map(|c| c.set.identities()).zip(0..).collect();
        let rank = |identity: &String| listed.get(identity).copied().unwrap_or(usize::MAX);
        let identities = self.faces.iter().map(|(_, face)| &face.identity).unique();
        self.identities =
            identities.sorted_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| natural(a, b))).cloned().collect();
        let position: HashMap<&String, u32> = self.identities.iter().zip(0..).collect();
        self.faces.iter().map(|(_, face)| position[&face.identity]).collect()
    }

    /// The different-person test trials of the participants who are `included`. The others keep their places.
    pub fn panel(&self, included: impl Fn(usize) -> bool) -> Panel {
        let own = |participant: usize| {
            let counted =
                self.by_participant[participant].iter().filter(|t| t.phase == Phase::Test && !t.is_same_person());
            counted.map(move |&Trial { identities: [a, b], value, .. }| panel::Judgement {
                participant,
                a: a as usize,
                b: b as usize,
                value,
            })
        };
        let judgements = (0..self.participants.len()).filter(|&participant| included(participant)).flat_map(own);
        Panel::new(self.identities.clone(), self.participants.clone(), judgements)
    }
}

/// p2 before p10.
pub(super) fn natural(a: &str, b: &str) -> std::cmp::Ordering {
    natord::compare(a, b).then_with(|| a.cmp(b))
}

fn logged_column(name: &str) -> Option<usize> {
    COLUMNS.iter().position(|column| column_key(column.name) == column_key(name))
}

/// A log's row as text, in the order of [`COLUMNS`].
pub fn logged_cells(row: &TrialRow) -> Vec<String> {
    let Ok(Value::Object(fields)) = serde_json::to_value(row) else { unreachable!("a row is a struct") };
    let text = |value| match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    };
    fields.into_values().map(text).collect()
}

/// A mistyped filter would otherwise keep nothing, or drop nothing, without a word.
fn check_columns(recorded: &Recorded, selection: &Selection) -> Result<()> {
    for condition in selection.keep.iter().chain(&selection.drop) {
        let logged = logged_column(&condition.column).into_iter().cartesian_product(&recorded.runs);
        let logged =
            logged.flat_map(|(column, run)| run.rows.iter().map(move |row| logged_cells(row).swap_remove(column)));
        let imported = recorded.imports.iter().filter_map(|i| Some((i.table.column(&condition.column)?, &i.table)));
        let imported = imported.flat_map(|(column, table)| table.rows().map(move |row| row.text(column).to_owned()));
        let mut cells = logged.chain(imported);
        let values = cells.clone();
        if cells.any(|cell| condition.holds_for(&cell)) {
            continue;
        }
        let advice = if values.clone().next().is_some() {
            format!("The values there are: {}.", values.unique().take(20).join(", "))
        } else {
            let logged = COLUMNS.iter().map(|column| column.name).filter(|_| !recorded.runs.is_empty());
            let imported = recorded.imports.iter().flat_map(|import| import.table.headers()).map(String::as_str);
            format!("Its columns are: {}.", logged.chain(imported).unique().join(", "))
        };
        return Err(Error::new(format!("no trial of {} has {condition}", recorded.task), advice));
    }
    Ok(())
}
