//! The files that `matrix` writes in a task's results folder. Other files there are left alone.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Detection, GroupScore, PairCell, Quality, Summary, TaskData};
use crate::study::{self, Origin, StagedFolder};
use crate::table::{Cell, Writer};
use crate::{IoContext, Result};

/// Past this many cells in all, participants' matrices are only in `participant_pairs.csv`.
pub const MOST_PARTICIPANT_CELLS: usize = 20_000_000;

const DETECTION: [&str; 4] = ["hits", "false_alarms", "d_prime", "criterion"];

const MATRICES: &str = "matrices";

/// What the tables are made from.
struct Material<'a> {
    data: &'a TaskData,
    cells: &'a [PairCell],
    summary: &'a Summary,
    own_cells: Vec<Vec<(usize, usize, f64)>>,
    scores: Vec<GroupScore>,
}

/// Makes a table, if there is data for it.
type Build = fn(&Material) -> Option<Writer>;

const TABLES: [(&str, Build); 9] = [
    ("participant_pairs.csv", |m| Some(participant_pairs(m.data, &m.own_cells))),
    ("pairs.csv", |m| Some(pairs(m.data, m.cells))),
    ("matrix.csv", |m| Some(square(m.data, &m.summary.matrix, None))),
    ("counts.csv", |m| {
        let counts = m.data.square(m.cells.iter().map(|cell| (cell.a, cell.b, cell.n as f64)));
        Some(square(m.data, &counts, Some(0.0)))
    }),
    ("rt.csv", |m| {
        let times = m.cells.iter().filter_map(|cell| Some((cell.a, cell.b, cell.rt_ms?)));
        times.clone().next().map(|_| square(m.data, &m.data.square(times), None))
    }),
    ("participants.csv", |m| Some(participants(m.summary))),
    ("reliability.csv", |m| Some(reliability(m.summary))),
    ("groups.csv", |m| m.scores.first().map(|_| groups(m.summary))),
    ("participant_groups.csv", |m| m.scores.first().map(|_| participant_groups(m.data, &m.scores))),
];

/// Writes every table, and deletes those that an earlier run wrote and this one has no data for.
pub fn write(folder: &Path, data: &TaskData, cells: &[PairCell], summary: &Summary) -> Result<()> {
    let (own_cells, scores) = rayon::join(|| data.participant_cells(), || data.group_scores());
    let material = Material { data, cells, summary, own_cells, scores };
    let save = |(name, build): &(&str, Build)| match build(&material) {
        Some(table) => table.save(&folder.join(name)),
        None => study::remove(&folder.join(name)),
    };
    let (saved, matrices) = rayon::join(
        || TABLES.par_iter().try_for_each(save),
        || participant_matrices(&folder.join(MATRICES), data, &material.own_cells),
    );
    saved.and(matrices)
}

/// Deletes all that [`write()`] wrote.
pub fn remove(folder: &Path) -> Result<()> {
    TABLES.iter().map(|(name, _)| *name).chain([MATRICES]).try_for_each(|name| study::remove(&folder.join(name)))
}

/// A column that keeps simulated numbers from passing for people's.
fn origin(origin: Origin) -> &'static str {
    if origin == Origin::Simulated { "simulated" } else { "real" }
}

fn square(data: &TaskData, values: &[Vec<Option<f64>>], unjudged: Option<f64>) -> Writer {
    let mut writer = Writer::new(["identity"].into_iter().chain(data.identities.iter().map(String::as_str)));
    for (identity, row) in data.identities.iter().zip(values) {
        writer.text(identity);
        row.iter().for_each(|value| writer.number(value.or(unjudged)));
        writer.end_row();
    }
    writer
}

fn pairs(data: &TaskData, cells: &[PairCell]) -> Writer {
    let mut writer = Writer::new(["identity_a", "identity_b", "n", "mean", "dissimilarity", "rt_ms", "origin"]);
    for cell in cells {
        [cell.a, cell.b].into_iter().for_each(|identity| writer.text(&data.identities[identity]));
        [Some(cell.n as f64), Some(cell.mean), Some(cell.dissimilarity), cell.rt_ms]
            .into_iter()
            .for_each(|value| writer.number(value));
        writer.row([origin(data.origin).into()]);
    }
    writer
}

fn participant_pairs(data: &TaskData, cells: &[Vec<(usize, usize, f64)>]) -> Writer {
    let mut writer = Writer::new(["participant", "identity_a", "identity_b", "mean", "dissimilarity", "origin"]);
    for (participant, own) in data.participants.iter().zip(cells) {
        for &(a, b, mean) in own {
            [participant, &data.identities[a], &data.identities[b]].into_iter().for_each(|label| writer.text(label));
            writer.number(Some(mean));
            writer.number(Some(data.measure.dissimilarity(mean, data.scale)));
            writer.text(origin(data.origin));
            writer.end_row();
        }
    }
    writer
}

fn participant_matrices(folder: &Path, data: &TaskData, cells: &[Vec<(usize, usize, f64)>]) -> Result<()> {
    if data.participants.len() * data.identities.len().pow(2) > MOST_PARTICIPANT_CELLS {
        return study::remove(folder);
    }
    // Imported ids can hold anything, and some systems take P1 and p1 for one file.
    let mut taken = HashSet::new();
    let file_name = |id: &String| {
        let safe: String = id.chars().take(50).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect();
        let mut names = [safe.clone()].into_iter().chain((2..).map(|number| format!("{safe}~{number}")));
        format!("sub-{}.csv", names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default())
    };
    let (staged, names) = (StagedFolder::new(folder)?, data.participants.iter().map(file_name).collect_vec());
    names.par_iter().zip(cells).try_for_each(|(name, own)| {
        let bytes = square(data, &data.square(own.iter().copied()), None).into_bytes();
        std::fs::write(staged.path().join(name), bytes).cannot("write", &folder.join(name))
    })?;
    staged.commit()
}

fn detection(detection: Option<Detection>) -> [Cell; 4] {
    let values = detection.map(|d| [d.hits, d.false_alarms, d.d_prime, d.criterion]);
    [0, 1, 2, 3].map(|at| values.map(|values| values[at]).into())
}

fn participants(summary: &Summary) -> Writer {
    type Score = fn(&Quality) -> Cell;
    let columns: [(&str, Score); 12] = [
        ("participant", |q| (&q.participant).into()),
        ("trials", |q| q.trials.into()),
        ("consistency", |q| q.consistency.into()),
        ("excluded", |q| q.excluded.as_deref().unwrap_or_default().into()),
        ("repeats", |q| q.repeats.into()),
        ("repeat_reliability", |q| q.repeat_reliability.into()),
        ("repeat_agreement", |q| q.repeat_agreement.into()),
        ("catch_accuracy", |q| q.catch_accuracy.into()),
        ("median_rt_ms", |q| q.median_rt_ms.into()),
        ("too_fast_share", |q| q.too_fast_share.into()),
        ("longest_same_key_run", |q| q.longest_same_key_run.into()),
        ("dropped_frames", |q| q.dropped_frames.into()),
    ];
    let mut writer = Writer::new(columns.iter().map(|column| column.0).chain(DETECTION).chain(["origin"]));
    for quality in &summary.participants {
        let scores = columns.iter().map(|(_, score)| score(quality)).chain(detection(quality.detection));
        writer.row(scores.chain([origin(summary.origin).into()]));
    }
    writer
}

fn reliability(summary: &Summary) -> Writer {
    let columns: [(&str, Cell); 9] = [
        ("participants", summary.participants_counted.into()),
        ("identities", summary.identities.len().into()),
        ("judgements", summary.judgements.into()),
        ("pairs_judged", summary.pairs_judged.into()),
        ("pairs_possible", summary.pairs_possible.into()),
        ("consistency", summary.consistency.into()),
        ("split_half_reliability", summary.split_half_reliability.into()),
        ("selection", summary.selection.as_deref().unwrap_or_default().into()),
        ("origin", origin(summary.origin).into()),
    ];
    let mut writer = Writer::new(columns.iter().map(|column| column.0));
    writer.row(columns.map(|column| column.1));
    writer
}

fn groups(summary: &Summary) -> Writer {
    let mut writer = Writer::new([
        "participant_group",
        "face_group",
        "participants",
        "mean",
        "d_prime",
        "criterion",
        "ci_low",
        "ci_high",
        "origin",
    ]);
    for cell in &summary.groups {
        let [low, high] = [0, 1].map(|end| cell.interval.map(|interval| interval[end]));
        let labels = [(&cell.participant_group).into(), (&cell.face_group).into(), cell.participants.into()];
        let values = [cell.mean, cell.d_prime, cell.criterion, low, high].map(Cell::from);
        writer.row(labels.into_iter().chain(values).chain([origin(summary.origin).into()]));
    }
    writer
}

fn participant_groups(data: &TaskData, scores: &[GroupScore]) -> Writer {
    let columns = ["participant", "participant_group", "face_group", "trials", "mean"];
    let mut writer = Writer::new(columns.into_iter().chain(DETECTION).chain(["origin"]));
    for score in scores {
        let labels = [&score.participant, &score.participant_group, &score.face_group].map(Cell::from);
        let values = [score.trials.into(), score.mean.into()].into_iter().chain(detection(score.detection));
        writer.row(labels.into_iter().chain(values).chain([origin(data.origin).into()]));
    }
    writer
}
