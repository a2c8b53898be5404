//! Reading runs back, whatever state a crash or a merge left them in.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::{COLUMNS, Sidecar, Status, TrialRow};
use crate::study::{Origin, Study, Task, limits, list_folder};
use crate::table::unescape;
use crate::{Error, IoContext, Result};

/// A trial whose timing was off is shown this many times in all.
const MOST_BADLY_TIMED: usize = 3;

/// One trial log with its sidecar.
#[derive(Clone, Debug)]
pub struct Run {
    /// The CSV file. The sidecar has the same name, with `.json`.
    pub path: PathBuf,
    /// What the run was.
    pub sidecar: Sidecar,
    /// Every whole row.
    pub rows: Vec<TrialRow>,
}

/// A task's runs, by participant, session and time. Of several copies of one run, the longest is kept.
pub fn read_runs(study: &Study, origin: Origin, task: &Task) -> Result<Vec<Run>> {
    let runs: Vec<Result<Run>> = log_files(study, origin, task)?.par_iter().map(|path| read_run(path)).collect();
    let mut runs: Vec<Run> = runs.into_iter().try_collect()?;
    if let Some(stray) = runs.iter().find(|run| run.sidecar.origin != origin) {
        return Err(Error::new(
            format!("{} doesn't belong there: real, pilot and simulated trials are never pooled", stray.path.display()),
            format!("Move it and its .json back to {}.", study.trials_dir(stray.sidecar.origin, task).display()),
        ));
    }
    runs.sort_by_cached_key(|Run { sidecar, rows, path }| {
        let started = sidecar.sittings.first().map(|sitting| sitting.started);
        let order = (std::cmp::Reverse(rows.len()), path.as_os_str().len());
        (sidecar.participant.clone(), sidecar.session, started, sidecar.run.clone(), order)
    });
    runs.dedup_by_key(|run| run.sidecar.file_stem());
    Ok(runs)
}

/// A task's sidecars alone, which is quicker than [`read_runs`].
pub fn read_sidecars(study: &Study, origin: Origin, task: &Task) -> Result<Vec<Sidecar>> {
    log_files(study, origin, task)?.iter().map(|path| read_sidecar(path)).collect()
}

/// A task's trial logs, spare copies among them.
pub fn log_files(study: &Study, origin: Origin, task: &Task) -> Result<Vec<PathBuf>> {
    let is_log = |name: &str| name.starts_with("sub-") && name.ends_with(".csv");
    let mut paths = list_folder(&study.trials_dir(origin, task))?;
    paths.retain(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_log));
    Ok(paths)
}

fn read_sidecar(log: &Path) -> Result<Sidecar> {
    let path = log.with_extension("json");
    if !path.exists() {
        return Err(Error::new(
            format!("{} has no .json file of the same name beside it", log.display()),
            "Copy that too from the computer that ran the session. If this log is a spare copy, move it out of the folder.",
        ));
    }
    Sidecar::read(&path)
}

fn read_run(path: &Path) -> Result<Run> {
    let sidecar = read_sidecar(path)?;
    limits::TABLE_BYTES.check(fs::metadata(path).cannot("read", path)?.len(), path.display())?;
    let (rows, _) = parse(&fs::read(path).cannot("read", path)?, &sidecar).map_err(|problem| {
        Error::new(
            format!("{} is damaged: {problem}", path.display()),
            "Restore it from a copy of the study. Trial logs should not be edited, or saved from a spreadsheet.",
        )
    })?;
    Ok(Run { path: path.to_owned(), sidecar, rows })
}

/// The whole rows, and how many bytes they take. Only a last line without its line end may be incomplete.
pub(super) fn parse(bytes: &[u8], sidecar: &Sidecar) -> std::result::Result<(Vec<TrialRow>, usize), String> {
    let ended = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |position| position + 1);
    match parse_whole(bytes, sidecar) {
        Ok(rows) => Ok((rows, bytes.len())),
        Err(problem) if ended == 0 || ended == bytes.len() => Err(problem),
        Err(_) => Ok((parse_whole(&bytes[..ended], sidecar)?, ended)),
    }
}

fn parse_whole(bytes: &[u8], sidecar: &Sidecar) -> std::result::Result<Vec<TrialRow>, String> {
    let mut reader = csv::Reader::from_reader(bytes);
    let header = reader.headers().map_err(|error| error.to_string())?.clone();
    if let Some(missing) = COLUMNS.iter().find(|column| !header.iter().any(|name| name == column.name)) {
        return Err(format!("its first line has no column \"{}\" between commas", missing.name));
    }
    // Matching names in every row would double the time, and is needed only if the columns were moved.
    let names = Some(&header).filter(|header| !header.iter().eq(COLUMNS.iter().map(|column| column.name)));
    let choices = sidecar.design.protocol.response.keys.len();
    let responses = (0..choices).map(|answer| sidecar.kind.response(answer)).collect_vec();
    let (mut rows, mut record) = (Vec::new(), csv::StringRecord::new());
    while reader.read_record(&mut record).map_err(|error| error.to_string())? {
        let line = record.position().map_or(0, csv::Position::line);
        let mut row: TrialRow = record.deserialize(names).map_err(|error| error.to_string())?;
        for text in row.texts().filter(|text| unescape(text).len() != text.len()) {
            *text = unescape(text).to_owned();
        }
        // A spreadsheet turns 007 into 7, so names come from the sidecar.
        row.participant.clone_from(&sidecar.participant);
        for (image, identity) in [(&row.image_a, &mut row.identity_a), (&row.image_b, &mut row.identity_b)] {
            let known = sidecar.identity_of(image);
            known
                .ok_or_else(|| format!("line {line} shows {image}, which is not in this design"))?
                .clone_into(identity);
        }
        if !row.response.as_ref().map_or(row.status != Status::Ok, |response| responses.contains(response)) {
            return Err(format!("the response in line {line} is not one of {}", responses.join(", ")));
        }
        rows.push(row);
    }
    Ok(rows)
}

/// What has become of each trial of one session.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    trials: BTreeMap<usize, Showings>,
    done: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Showings {
    all: usize,
    badly_timed: usize,
    settled: bool,
}

impl Tally {
    /// The tally over all runs of one participant's session.
    pub fn of(runs: &[Run], participant: &str, session: usize) -> Self {
        let own = runs.iter().filter(|run| run.sidecar.participant == participant && run.sidecar.session == session);
        let mut tally = Self::default();
        own.flat_map(|run| &run.rows).for_each(|row| tally.add(row));
        tally
    }

    /// Counts one more row.
    pub fn add(&mut self, row: &TrialRow) {
        let showings = self.trials.entry(row.trial).or_default();
        showings.all += 1;
        showings.badly_timed += usize::from(row.status == Status::BadTiming);
        let settles = matches!(row.status, Status::Ok | Status::Timeout) || showings.badly_timed >= MOST_BADLY_TIMED;
        self.done += usize::from(settles && !showings.settled);
        showings.settled |= settles;
    }

    /// How many rows a trial has.
    pub fn attempts(&self, trial: usize) -> usize {
        self.trials.get(&trial).map_or(0, |showings| showings.all)
    }

    /// Whether a trial will not be shown again.
    pub fn is_done(&self, trial: usize) -> bool {
        self.trials.get(&trial).is_some_and(|showings| showings.settled)
    }

    /// How many trials will not be shown again. The session is over when this reaches its planned trials.
    pub fn done(&self) -> usize {
        self.done
    }
}

/// Each participant and session in which more than one run answered the same trial.
/// A session that was merely finished on another computer has two runs, but is not one of these.
pub fn doubled_sessions(runs: &[Run]) -> Vec<(String, usize)> {
    let sessions = runs.iter().into_group_map_by(|run| (run.sidecar.participant.clone(), run.sidecar.session));
    let answered = |run: &Run| -> BTreeSet<usize> {
        run.rows.iter().filter(|row| row.status == Status::Ok).map(|row| row.trial).collect()
    };
    let overlaps = |runs: &[&Run]| runs.len() > 1 && !runs.iter().flat_map(|run| answered(run)).all_unique();
    sessions.into_iter().filter(|(_, runs)| overlaps(runs)).map(|(session, _)| session).sorted().collect()
}

/// Refuses runs that were not all collected under one design, naming what differs.
pub fn require_one_design(runs: &[Run]) -> Result<()> {
    let designs = runs.iter().filter(|run| !run.rows.is_empty()).unique_by(|run| &run.sidecar.design.fingerprint);
    designs.tuple_windows().try_for_each(|(first, other)| {
        Error::unless_empty(
            &format!(
                "{} and {} have different designs, and can't be pooled",
                first.path.display(),
                other.path.display()
            ),
            &first.sidecar.design.changes(&other.sidecar.design),
            "Move the runs of one design, with their .json files, to a folder with another task name.",
        )
    })
}
