//! `withdraw`: erases a participant who takes back their consent. No other command deletes people's data.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::behaviour::{Import, ParticipantTable, Withdrawn};
use crate::export::Key;
use crate::protocol::Exclusion;
use crate::study::{Access, Origin, Study, Task, list_folder, read_text, remove};
use crate::table::Names;
use crate::{Error, IoContext, Result};

/// Whom to erase.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The participant's id, exactly as `status` shows it
    #[arg(value_name = "ID")]
    pub participant: String,
    /// Don't ask for confirmation
    #[arg(long, short)]
    pub yes: bool,
}

/// Where a participant appears in the study.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Their logs and sidecars, from real sessions and pilots.
    pub files: Vec<PathBuf>,
    /// The imports that hold trials of theirs, and how many.
    pub imports: Vec<(PathBuf, usize)>,
    /// Their positions among the rows of `participants.csv`.
    pub listed: Vec<usize>,
    /// Their number in exports whose ids were recoded.
    pub exported_as: Option<String>,
    /// Protocols that exclude them by name. These are the user's to edit.
    pub named_in: Vec<Task>,
}

/// What [`run`] would erase. Refuses an id that the study doesn't know.
pub fn preview(study: &Study, participant: &str) -> Result<Outcome> {
    let (mut found, mut everyone) = (Outcome::default(), Vec::new());
    for origin in [Origin::Real, Origin::Pilot] {
        for file in files_under(&study.origin_dir(origin))? {
            let Some(owner) = owner(&file) else { continue };
            found.files.extend((owner == participant).then_some(file));
            everyone.push(owner);
        }
    }
    for path in files_under(&study.origin_dir(Origin::Real))?.into_iter().filter(|path| Import::is_table(path)) {
        let trials = Import::read(&path)?.participants().map(str::to_owned).dedup_with_count().collect_vec();
        let own: usize = trials.iter().filter(|(_, id)| id == participant).map(|(count, _)| count).sum();
        found.imports.extend((own > 0).then_some((path, own)));
        everyone.extend(trials.into_iter().map(|(_, id)| id).unique());
    }
    found.exported_as = Key::load(study)?.number(participant).map(str::to_owned);
    for task in study.tasks(&[Origin::Real])? {
        let excluded = Exclusion::load(study, &task).map(|rules| rules.participants).unwrap_or_default();
        found.named_in.extend(excluded.iter().any(|id| id == participant).then_some(task));
    }
    let has_trials = !found.files.is_empty() || !found.imports.is_empty();
    let alike = everyone.iter().unique().filter(|id| Names::key(id) == Names::key(participant)).collect_vec();
    if let Some(table) = ParticipantTable::load(study)?.filter(|_| has_trials || alike.is_empty()) {
        found.listed = table.rows_of(participant, &everyone);
        // Without trials to vouch for it, only the very id will do.
        found.listed.retain(|&row| has_trials || table.id(row) == participant);
    }
    if has_trials || !found.listed.is_empty() {
        return Ok(found);
    }
    let advice = match &alike[..] {
        [] => "`facespace status` lists the ids. Nothing was erased.".to_owned(),
        alike => format!("Did you mean {}? Nothing was erased.", alike.iter().join(" or ")),
    };
    Err(Error::new(format!("this study has no participant \"{participant}\""), advice))
}

/// Erases the participant's trials, their row in `participants.csv`, and all results. It doesn't ask.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    let _lock = study.lock(Access::Whole)?;
    let found = preview(study, &options.participant)?;
    // The trials go last: as long as any is left, an interrupted command can be given again.
    Withdrawn::load(study)?.record(&options.participant)?;
    remove(&study.results_dir())?;
    Key::load(study)?.erase(&options.participant)?;
    for origin in [Origin::Real, Origin::Pilot] {
        // An interrupted write leaves a hidden copy of the file that it was writing.
        let is_leftover =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp"));
        files_under(&study.origin_dir(origin))?.into_iter().filter(is_leftover).try_for_each(|path| remove(&path))?;
    }
    if let Some(table) = ParticipantTable::load(study)?.filter(|_| !found.listed.is_empty()) {
        table.erase(study, &found.listed)?;
    }
    found.imports.iter().try_for_each(|(path, _)| Import::read(path)?.erase(&options.participant))?;
    found.files.iter().try_for_each(|path| remove(path))?;
    for folder in
        found.files.iter().chain(found.imports.iter().map(|(path, _)| path)).filter_map(|path| path.parent()).unique()
    {
        if list_folder(folder)?.is_empty() {
            fs::remove_dir_all(folder).cannot("delete", folder)?;
        }
    }
    Ok(found)
}

/// Every file, in spare folders too, with each log before its sidecar.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let files = entries.filter_ok(|entry| entry.file_type().is_file()).map_ok(walkdir::DirEntry::into_path);
    files.collect::<std::result::Result<_, _>>().cannot("read", folder)
}

/// Whose log or sidecar a file is: by the sidecar, or by its name where that is missing or damaged.
fn owner(file: &Path) -> Option<String> {
    let (_, name) = file.file_name()?.to_str()?.split_once("sub-")?;
    let recorded = || {
        let sidecar: serde_json::Value = serde_json::from_str(&read_text(&file.with_extension("json")).ok()?).ok()?;
        Some(sidecar["participant"].as_str()?.to_owned())
    };
    recorded().or_else(|| Some(name.rsplit_once("_ses-")?.0.to_owned()))
}
