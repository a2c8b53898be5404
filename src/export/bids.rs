//! A BIDS behavioural data set: every trial of every participant, the excluded among them.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::ids::{Ids, label, task_labels};
use super::{Contents, Extra, Part, Written, codebook, people};
use crate::behaviour::{IMPORT_COLUMNS, TaskData, logged_cells};
use crate::log::Run;
use crate::stimuli::StimulusSet;
use crate::study::{Origin, StagedFolder, Study, list_folder, read_text};
use crate::table::{Row, column_key, escape};
use crate::{Error, IoContext, Result};

const BIDS_VERSION: &str = "1.10.0";
const DESCRIPTION: &str = "dataset_description.json";

/// Tab-separated text by BIDS's rules: no quoting, and `n/a` for nothing.
pub(super) struct Tsv(String);

impl Tsv {
    pub fn new<'a>(header: impl IntoIterator<Item = &'a str>) -> Self {
        let mut table = Self(String::new());
        table.row(header);
        table
    }

    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>) {
        for cell in cells {
            let cell = escape(if cell.is_empty() { "n/a" } else { cell });
            self.0.extend(cell.chars().map(|c| if c.is_control() { ' ' } else { c }));
            self.0.push('\t');
        }
        self.0.pop();
        self.0.push('\n');
    }
}

struct Folder(PathBuf);

impl Folder {
    fn put(&self, relative: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let path = self.0.join(relative);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, bytes)).cannot("write", &path)
    }

    fn put_json(&self, relative: &str, value: &Value) -> Result<()> {
        self.put(relative, format!("{value:#}\n"))
    }
}

pub(super) fn write(
    study: &Study,
    parts: &[Part],
    contents: &Contents,
    ids: &Ids,
    out: &Path,
    replace: bool,
) -> Result<Written> {
    check_target(out, replace)?;
    let staged = StagedFolder::new(out)?;
    let (folder, labels) = (Folder(staged.path()), task_labels(parts.iter().map(|(_, data)| data.task.as_str())));
    let mut withheld = Vec::new();
    let (table, people_codebook) = people::table(study, parts, &labels, contents, ids, &mut withheld)?;
    folder.put("participants.tsv", table.0)?;
    folder.put_json("participants.json", &people_codebook)?;
    let mut available =
        people_codebook.as_object().into_iter().flat_map(|c| c.keys()).map(|name| column_key(name)).collect_vec();

    // BIDS wants sessions for everyone or for no one.
    let sessions = parts.iter().flat_map(|(recorded, _)| &recorded.runs).any(|run| run.sidecar.sessions > 1);
    for (part, task) in parts.iter().zip(&labels) {
        let others = part.0.imports.iter().flat_map(|import| &import.table.headers()[IMPORT_COLUMNS.len()..]);
        let others = others.map(String::as_str).filter(|name| !codebook::IMPORTED.contains(name));
        let (kept, left): (Vec<&str>, Vec<&str>) =
            others.unique_by(|name| column_key(name)).partition(|name| contents.wants(name));
        withheld.extend(left.into_iter().map(str::to_owned));
        available.extend(kept.iter().map(|name| column_key(name)));
        let sidecar = codebook::task(&part.1, !part.0.imports.is_empty(), &kept, contents);
        folder.put_json(&format!("task-{task}_beh.json"), &sidecar)?;
        write_trials(&folder, part, task, sessions, &kept, contents, ids)?;
    }
    if let Some(unknown) = contents.columns.iter().find(|name| !available.contains(&column_key(name))) {
        let advice = format!("The columns that can be added are: {}.", withheld.iter().unique().join(", "));
        return Err(Error::new(format!("there is no column \"{unknown}\" to export"), advice));
    }
    write_faces(&folder, study, parts, contents)?;
    write_description(&folder, parts)?;
    staged.commit()?;
    Ok(Written {
        participants: ids.originals().len(),
        withheld: withheld.into_iter().unique().collect(),
        ..Written::default()
    })
}

/// A folder is replaced whole, so it must be empty, or an export that the user says may go.
fn check_target(out: &Path, replace: bool) -> Result<()> {
    if !out.exists() || (out.is_dir() && fs::read_dir(out).cannot("read", out)?.next().is_none()) {
        return Ok(());
    }
    let is_export = out.is_dir() && read_text(&out.join(DESCRIPTION)).is_ok_and(|text| text.contains("\"facespace\""));
    // A repository's history, or a study kept in the same folder, is not ours to delete.
    let holds_more = || {
        Ok::<_, Error>(out.join(".git").exists() || list_folder(out)?.iter().any(|path| path.ends_with("study.toml")))
    };
    match (is_export && !holds_more()?, replace) {
        (true, true) => Ok(()),
        (true, false) => Err(Error::new(
            format!("{} holds an earlier export", out.display()),
            "Add --replace to delete it, with any changes that you made there, or choose another --out.",
        )),
        (false, _) => Err(Error::new(
            format!("{} exists, and is not just an earlier export", out.display()),
            "Choose a new folder for --out.",
        )),
    }
}

/// Imported names without the folders, which can hold a user's name, as far as they stay distinct.
fn public_names(data: &TaskData) -> HashMap<&str, (String, &str)> {
    let tail = |name: &str, parts| name.rsplit(['/', '\\']).take(parts).collect_vec().into_iter().rev().join("/");
    let is_enough = |&parts: &usize| {
        let faces = data.faces.iter().map(|(name, face)| (tail(name, parts), &face.identity, &face.attributes));
        faces.unique().map(|(name, ..)| name).all_unique()
    };
    let parts = (1..3).find(is_enough).unwrap_or(3);
    data.faces.iter().rev().map(|(name, face)| (name.as_str(), (tail(name, parts), face.identity.as_str()))).collect()
}

fn write_trials(
    folder: &Folder,
    (recorded, data): &Part,
    task: &str,
    sessions: bool,
    kept: &[&str],
    contents: &Contents,
    ids: &Ids,
) -> Result<()> {
    enum Trials<'a> {
        Logged(&'a Run),
        Imported(Vec<(Row<'a>, &'a [Option<usize>])>),
    }
    let columns =
        recorded.imports.iter().map(|i| kept.iter().map(|name| i.table.column(name)).collect_vec()).collect_vec();
    let imported =
        recorded.imports.iter().zip(&columns).flat_map(|(i, columns)| i.table.rows().map(|row| (row, &columns[..])));
    let mut files: BTreeMap<(&str, usize), Vec<Trials>> = BTreeMap::new();
    for run in &recorded.runs {
        files.entry((&run.sidecar.participant, run.sidecar.session)).or_default().push(Trials::Logged(run));
    }
    for (participant, rows) in imported.into_group_map_by(|(row, _)| row.text(0)) {
        files.entry((participant, 1)).or_default().push(Trials::Imported(rows));
    }
    files.retain(|(participant, _), _| data.quality.iter().any(|quality| quality.participant == *participant));
    let names = public_names(data);
    files.par_iter().try_for_each(|(&(participant, session), runs)| {
        let subject = format!("sub-{}", label(ids.of(participant).unwrap_or_default()));
        let place = [subject].into_iter().chain(sessions.then(|| format!("ses-{session}"))).collect_vec();
        runs.iter().zip(1..).try_for_each(|(trials, number)| {
            let run = if runs.len() > 1 { format!("_run-{number}") } else { String::new() };
            let stem = format!("{}/beh/{}_task-{task}{run}_beh", place.join("/"), place.join("_"));
            let table = match trials {
                Trials::Logged(run) => {
                    folder.put_json(&format!("{stem}.json"), &describe_run(run, contents))?;
                    logged_table(run)
                }
                Trials::Imported(rows) => imported_table(rows, kept, &names),
            };
            folder.put(&format!("{stem}.tsv"), table.0)
        })
    })
}

fn logged_table(run: &Run) -> Tsv {
    let mut table = Tsv::new(codebook::logged_columns().map(|(_, column)| column.name));
    for cells in run.rows.iter().map(logged_cells) {
        table.row(codebook::logged_columns().map(|(position, _)| cells[position].as_str()));
    }
    table
}

fn imported_table(rows: &[(Row, &[Option<usize>])], kept: &[&str], names: &HashMap<&str, (String, &str)>) -> Tsv {
    let mut table = Tsv::new(codebook::IMPORTED.iter().chain(kept).copied());
    for ((row, columns), trial) in rows.iter().zip(1_usize..) {
        let ([a, b], trial) = ([1, 2].map(|column| &names[row.text(column)]), trial.to_string());
        let own = [trial.as_str(), &a.0, &b.0, a.1, b.1, row.text(3), row.text(4), row.text(6)];
        table.row(own.into_iter().chain(columns.iter().map(|column| column.map_or("", |column| row.text(column)))));
    }
    table
}

fn describe_run(Run { sidecar, .. }: &Run, contents: &Contents) -> Value {
    let sitting = |sitting: &crate::log::Sitting| {
        let mut described = json!({ "SoftwareVersion": sitting.program_version, "Display": sitting.display });
        if let (Some(display), false) = (described["Display"].as_object_mut(), contents.has(Extra::Computers)) {
            display.retain(|field, _| field != "monitor" && field != "graphics");
        }
        if contents.has(Extra::Dates) {
            described["Started"] = json!(sitting.started);
        }
        described
    };
    let sittings = sidecar.sittings.iter().map(sitting).collect_vec();
    let mut described = json!({ "Slot": sidecar.slot, "KeysReversed": sidecar.keys_reversed, "Sittings": sittings });
    if contents.has(Extra::Computers) {
        described["StationName"] = json!(sidecar.computer);
    }
    described
}

/// A table of the faces and, if asked for, the images. They go under `sourcedata/`, which BIDS leaves free.
fn write_faces(folder: &Folder, study: &Study, parts: &[Part], contents: &Contents) -> Result<()> {
    let faces = || parts.iter().flat_map(|(_, data)| &data.faces);
    let names =
        faces().flat_map(|(_, face)| face.attributes.keys()).map(String::as_str).filter(|&name| name != "image");
    let columns =
        names.unique().filter(|name| ["expression", "group"].contains(name) || contents.has(Extra::Text)).collect_vec();
    let mut table = Tsv::new(["image", "identity"].into_iter().chain(columns.iter().copied()));
    let public = parts.iter().flat_map(|(_, data)| {
        let names = public_names(data);
        data.faces.iter().map(move |(name, face)| {
            (if data.design.is_some() { name.clone() } else { names[name.as_str()].0.clone() }, face)
        })
    });
    for (name, face) in public.unique_by(|(name, _)| name.clone()) {
        table.row(
            [name.as_str(), &face.identity].into_iter().chain(columns.iter().map(|c| face.attribute(c).unwrap_or(""))),
        );
    }
    folder.put("sourcedata/faces.tsv", table.0)?;
    if !contents.has(Extra::Photos) {
        return Ok(());
    }
    let set = StimulusSet::load(study)?;
    let judged = set
        .stimuli()
        .iter()
        .filter(|stimulus| parts.iter().any(|(_, data)| data.identities.contains(&stimulus.identity)));
    judged.into_iter().try_for_each(|stimulus| {
        let inside = stimulus.image.split(['/', '\\']).filter(|part| *part != "..").join("/").replace(':', "");
        folder.put(&format!("sourcedata/stimuli/{inside}"), fs::read(&stimulus.path).cannot("read", &stimulus.path)?)
    })
}

fn write_description(folder: &Folder, parts: &[Part]) -> Result<()> {
    let simulated = parts.iter().any(|(_, data)| data.origin == Origin::Simulated);
    let name = if simulated { "SIMULATED judgements of pairs of faces" } else { "Judgements of pairs of faces" };
    let generated_by = json!([{ "Name": "facespace", "Version": crate::VERSION }]);
    let description =
        json!({ "Name": name, "BIDSVersion": BIDS_VERSION, "DatasetType": "raw", "GeneratedBy": generated_by });
    folder.put_json(DESCRIPTION, &description)?;
    let tasks = parts
        .iter()
        .map(|(_, data)| format!("- {} ({}): {} participants\n", data.task, data.measure, data.quality.len()));
    let readme = format!(
        "{name}\n\n{}\nEach row of a *_beh.tsv file is one showing of two faces, and task-*_beh.json says what its columns\n\
         mean. Where a table has the columns phase and status, analyses use the rows with phase test and status ok.\n\
         participants.tsv says who was left out of analyses, and why. sourcedata/faces.tsv describes the faces.\n",
        tasks.format("")
    );
    folder.put("README", readme)
}
