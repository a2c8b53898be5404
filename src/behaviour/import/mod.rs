//! Other tools' files to stored trials. Every row is accounted for, and nothing is stored unless all files can be read.

pub(super) mod cells;
mod files;
mod identities;
mod overlap;
mod reading;
mod rows;
mod source;
mod store;
mod suggest;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;

pub use files::inspect;
pub use reading::{Reading, TimeUnit};
pub use suggest::Suggestion;

use super::faces::Catalogue;
use super::imported::{FORMAT_VERSION, Record, SourceRecord};
use super::{Face, Import, Measure, Withdrawn};
use crate::study::{Origin, Study, Task, limits};
use crate::{Error, Result, log};
use source::Source;

/// What to import, and how.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Files, or folders of them.
    pub files: &'a [PathBuf],
    /// The task that the trials join.
    pub task: &'a Task,
    /// What a response means.
    pub measure: Measure,
    /// Which columns hold what.
    pub reading: &'a Reading,
    /// Whether these take the place of all of the task's earlier imports.
    pub replace: bool,
    /// Whether they may join sessions that facespace ran.
    pub pool: bool,
}

/// What became of the files.
#[derive(Clone, Debug, Default)]
pub struct Account {
    /// Files or sheets that were read.
    pub files: usize,
    /// Their rows, or the pairs of their matrices.
    pub rows: usize,
    /// Rows that became trials.
    pub taken: usize,
    /// The other rows, by reason.
    pub left_out: BTreeMap<String, usize>,
    /// Files that were not read, because the study has the same bytes already.
    pub repeated_files: Vec<String>,
    /// Files of earlier imports that no longer count.
    pub replaced_files: Vec<String>,
    /// Participants with new trials.
    pub participants: usize,
    /// Different names of faces in the new trials.
    pub images: usize,
    /// The people that those show.
    pub identities: usize,
    /// New trials that show one person twice.
    pub same_person_trials: usize,
    /// The lowest and the highest response.
    pub range: Option<[f64; 2]>,
    /// New trials answered "same", for same/different answers.
    pub answered_same: usize,
    /// How names and times were read.
    pub notes: Vec<String>,
    /// What the user should look at.
    pub warnings: Vec<String>,
    /// Where the trials are stored, if any were new.
    pub path: Option<PathBuf>,
}

/// Reads the files and stores their trials. The caller holds the lock.
pub fn import(study: &Study, request: Request) -> Result<Account> {
    let Request { task, measure, .. } = request;
    request.reading.check(measure)?;
    let stored = Import::files(study, task)?;
    let earlier = if request.replace { Vec::new() } else { Import::read_all(study, task)? };
    check_company(study, request, &earlier)?;
    let mut reading = request.reading.clone();
    reading.pattern = reading.pattern.or_else(|| earlier.last()?.record.reading.pattern.clone());

    let catalogue = Catalogue::load(study)?;
    let mut account = Account::default();
    let mut sources =
        read_new_files(Request { reading: &reading, ..request }, &earlier, catalogue.as_ref(), &mut account)?;
    let old_names = earlier.iter().map(|import| import.record.faces.keys().map(String::as_str).collect_vec());
    let new_names = sources.iter().map(|source| source.names.texts.iter().map(String::as_str).collect_vec());
    let names = new_names.chain(old_names).collect_vec();
    let understood =
        identities::understand(&names, reading.pattern.as_deref(), !reading.names_columns(), catalogue.as_ref())?;
    let identities = understood.faces.values().map(|face| &face.identity).unique().count();
    limits::IDENTITIES.check(identities as u64, format!("the task {task}"))?;
    if !reading.accuracy.is_empty() {
        sources.iter_mut().try_for_each(|source| answers_from_accuracy(source, &understood.faces))?;
    }
    let any_trials = sources.is_empty() || sources.iter().any(|source| !source.trials.is_empty());
    let withdrawn = Withdrawn::load(study)?;
    for source in &mut sources {
        source.warnings.extend(source.trials.is_empty().then(|| format!("{} holds no trials", source.name)));
        source.leave_out_withdrawn(&withdrawn);
    }
    overlap::remove(&earlier, &mut sources, &understood.faces)?;
    (account.notes, account.warnings) = (understood.notes, understood.warnings);
    account.add_up(&sources, &understood.faces);
    if !any_trials {
        let reasons = account.left_out.iter().map(|(reason, rows)| format!("{rows} rows: {reason}")).collect_vec();
        let advice = "Check the columns and values that the options name.";
        Error::unless_empty("no row is a trial", &reasons, advice)?;
        return Err(Error::new("the files have no rows under their headers", "Export them again."));
    }
    if account.taken == 0 {
        return Ok(account);
    }

    let replaced = if request.replace { stored } else { Vec::new() };
    // A damaged import can be replaced too, so its record may be out of reach.
    let records = replaced.iter().filter_map(|path| Import::read_record(path).ok()).collect_vec();
    let sequence =
        1 + earlier.iter().map(|import| &import.record).chain(&records).map(|r| r.sequence).max().unwrap_or(0);
    let files = sources.iter().map(|s| SourceRecord { name: s.name.clone(), hash: s.hash.clone() }).collect_vec();
    let id = blake3::hash(serde_json::json!([sequence, measure, reading, files]).to_string().as_bytes());
    let is_gone = |old: &&SourceRecord| !old.name.is_empty() && files.iter().all(|new| new.name != old.name);
    account.replaced_files = records.iter().flat_map(|r| &r.sources).filter(is_gone).map(|s| s.name.clone()).collect();
    let record = Record {
        format_version: FORMAT_VERSION,
        program_version: crate::VERSION.to_owned(),
        id: id.to_hex()[..12].to_owned(),
        sequence,
        measure,
        reading,
        pooled: request.pool,
        replaces: records.into_iter().flat_map(|record| record.replaces.into_iter().chain([record.id])).collect(),
        sources: files,
        faces: understood.faces,
    };
    let table = store::table(sources, measure);
    limits::TABLE_BYTES.check(table.len() as u64, "these files together")?;
    let path = Import::write(&study.trials_dir(Origin::Real, task), &record, &table)?;
    replaced.iter().filter(|old| **old != path).try_for_each(|old| Import::delete(old))?;
    Ok(Account { path: Some(path), ..account })
}

/// Refuses to put trials beside others that were collected in another way.
fn check_company(study: &Study, Request { task, measure, pool, .. }: Request, earlier: &[Import]) -> Result<()> {
    let logged = log::read_sidecars(study, Origin::Real, task)?.first().map(|sidecar| Measure::from(sidecar.kind));
    if let Some(other) = earlier.iter().map(Import::measure).chain(logged).find(|&other| other != measure) {
        return Err(Error::new(
            format!("{task} holds {other} responses, and these are {measure}"),
            "Choose another --task or, if the earlier import was wrong, add --replace.",
        ));
    }
    if logged.is_some() && !pool {
        return Err(Error::new(
            format!("{task} has sessions that facespace ran, and these trials may differ from them in design"),
            "Choose another --task or, if the design and the scale were the same, add --pool.",
        ));
    }
    Ok(())
}

fn read_new_files(
    request: Request,
    earlier: &[Import],
    catalogue: Option<&Catalogue>,
    account: &mut Account,
) -> Result<Vec<Source>> {
    let inputs = files::list(request.files)?;
    let read = |input: &files::Input| {
        let (hash, sources) =
            rayon::join(|| input.hash(), || input.read(request.reading, request.measure, inputs.len() > 1, catalogue));
        Ok((input.name(), hash?, sources?))
    };
    let results: Vec<Result<_>> = inputs.par_iter().map(read).collect();
    let (files, mut errors): (Vec<_>, Vec<Error>) = results.into_iter().partition_result();
    if errors.len() == 1 {
        return Err(errors.remove(0));
    }
    let advice = errors.iter().filter_map(Error::advice).unique().take(3).join("\n");
    let problems = errors.iter().map(|error| error.to_string().lines().take(4).join("\n  ")).collect_vec();
    Error::unless_empty("several files can't be imported", &problems, &advice)?;

    let (mut seen, mut fresh) = (HashSet::new(), Vec::new());
    for (name, hash, sources) in files {
        let before = earlier.iter().find(|import| import.record.sources.iter().any(|source| source.hash == hash));
        if before.is_some_and(|import| import.record.reading != *request.reading) {
            return Err(Error::new(
                format!("{name} was imported into {} before, with other options", request.task),
                "Add --replace, naming all of the task's files, or choose another --task.",
            ));
        }
        if before.is_some() || !seen.insert(hash.clone()) {
            account.repeated_files.push(name);
        } else {
            fresh.extend(sources.into_iter().map(|source| Source { hash: hash.clone(), ..source }));
        }
    }
    Ok(fresh)
}

fn identities_of<'a>(source: &Source, faces: &'a BTreeMap<String, Face>) -> Vec<&'a str> {
    source.names.texts.iter().map(|name| faces[name].identity.as_str()).collect()
}

/// A right answer to one person is "same", and so is a wrong answer to two.
fn answers_from_accuracy(source: &mut Source, faces: &BTreeMap<String, Face>) -> Result<()> {
    let identities = identities_of(source, faces);
    let one_person = |[a, b]: [u32; 2]| identities[a as usize] == identities[b as usize];
    if source.trials.len() >= 20 && !source.trials.iter().any(|trial| one_person(trial.faces)) {
        return Err(Error::new(
            format!(
                "no trial in {} seems to show one person twice, so accuracy can't be turned into answers",
                source.name
            ),
            "Say how names give identities with --pattern, such as \"{identity}_{expression}\".",
        ));
    }
    source.trials.iter_mut().for_each(|trial| trial.value = f64::from((trial.value == 1.0) == one_person(trial.faces)));
    Ok(())
}

impl Account {
    fn add_up(&mut self, sources: &[Source], faces: &BTreeMap<String, Face>) {
        let (mut participants, mut images) = (HashSet::new(), HashSet::new());
        for source in sources {
            let identities = identities_of(source, faces);
            let (mut present, mut shown) =
                (vec![false; source.participants.texts.len()], vec![false; identities.len()]);
            for trial in &source.trials {
                let [a, b] = trial.faces.map(|name| name as usize);
                (present[trial.participant as usize], shown[a], shown[b]) = (true, true, true);
                self.same_person_trials += usize::from(identities[a] == identities[b]);
                self.answered_same += usize::from(trial.value == 1.0);
            }
            participants.extend(source.participants.texts.iter().zip(present).filter(|(_, is)| *is).map(|(id, _)| id));
            images.extend(source.names.texts.iter().zip(shown).filter(|(_, is)| *is).map(|(name, _)| name));
            source.left_out.iter().for_each(|(reason, rows)| *self.left_out.entry(reason.clone()).or_default() += rows);
            (self.rows, self.taken) = (self.rows + source.rows, self.taken + source.trials.len());
            self.warnings.extend(source.warnings.iter().cloned());
        }
        let values = sources.iter().flat_map(|source| &source.trials).map(|trial| trial.value);
        self.range = values.minmax().into_option().map(<[f64; 2]>::from);
        self.notes.extend(sources.iter().flat_map(|source| &source.notes).unique().cloned());
        (self.files, self.participants, self.images) = (sources.len(), participants.len(), images.len());
        self.identities = images.iter().map(|&name| &faces[name].identity).unique().count();
    }
}
