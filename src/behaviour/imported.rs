//! How an import is stored: a table of trials, and a record of where they came from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::import::Reading;
use super::{Face, Measure};
use crate::log::Column;
use crate::study::{Origin, Study, Task, check_format_version, list_folder, read_text, remove, write_atomic};
use crate::table::{Row, Table, Writer};
use crate::{Error, IoContext, Result};

pub(super) const FORMAT_VERSION: u32 = 1;

const fn column(name: &'static str, description: &'static str) -> Column {
    Column { name, description, unit: None }
}

/// The first columns of a stored import. The source files' other columns follow.
pub const IMPORT_COLUMNS: [Column; 7] = [
    column("participant", "The participant's id"),
    column("image_a", "One face, as the source file names it"),
    column("image_b", "The other face, as the source file names it"),
    column("response", "The rating, or same or different"),
    Column { name: "rt_ms", description: "The response time", unit: Some("ms") },
    column("source", "Which of the imported files the trial came from, counting from 1"),
    column("source_row", "Its row in that file"),
];

/// The JSON file beside the trials.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub format_version: u32,
    pub program_version: String,
    pub id: String,
    /// Counts the task's imports, so that the latest understanding of the names holds for all.
    pub sequence: usize,
    pub measure: Measure,
    pub reading: Reading,
    /// Whether the user asked to pool it with the task's own sessions.
    pub pooled: bool,
    /// Earlier imports that no longer count, even if the command was stopped before it deleted them.
    pub replaces: Vec<String>,
    pub sources: Vec<SourceRecord>,
    pub faces: BTreeMap<String, Face>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SourceRecord {
    pub name: String,
    pub hash: String,
}

/// The trials that one `import` command brought in.
#[derive(Debug)]
pub struct Import {
    pub(super) record: Record,
    /// [`IMPORT_COLUMNS`], then the kept ones.
    pub table: Table,
    path: PathBuf,
}

/// One row of an [`Import`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Stored<'a> {
    pub row: Row<'a>,
    pub participant: &'a str,
    pub faces: [&'a str; 2],
    pub value: f64,
    pub rt_ms: Option<f64>,
    pub source: usize,
}

impl Import {
    /// A task's imports that count, oldest first.
    pub fn read_all(study: &Study, task: &Task) -> Result<Vec<Self>> {
        let mut imports: Vec<Self> = Self::files(study, task)?.iter().map(|path| Self::read(path)).try_collect()?;
        let replaced = imports.iter().flat_map(|import| import.record.replaces.clone()).collect_vec();
        imports.retain(|import| !replaced.contains(&import.record.id));
        imports.sort_by_key(|import| (import.record.sequence, import.record.id.clone(), import.table.len()));
        imports.dedup_by(|a, b| a.record.id == b.record.id);
        Ok(imports)
    }

    /// A task's stored tables, spare copies and replaced ones among them.
    pub fn files(study: &Study, task: &Task) -> Result<Vec<PathBuf>> {
        let mut paths = list_folder(&study.trials_dir(Origin::Real, task))?;
        paths.retain(|path| Self::is_table(path));
        Ok(paths)
    }

    /// Whether a file is named as a stored table is.
    pub fn is_table(path: &Path) -> bool {
        path.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.starts_with("import-") && name.ends_with(".csv"))
    }

    /// One stored table, with its record.
    pub fn read(path: &Path) -> Result<Self> {
        let record = Self::read_record(path)?;
        let names = IMPORT_COLUMNS.map(|column| column.name);
        let table = Table::read(path, &names)?;
        if !table.headers().iter().take(names.len()).eq(names) {
            return Err(damaged(path, format!("its first columns are not {}", names.join(", "))));
        }
        Ok(Self { record, table, path: path.to_owned() })
    }

    pub(super) fn read_record(path: &Path) -> Result<Record> {
        let record_path = path.with_extension("json");
        let parsed = serde_json::from_str::<serde_json::Value>(&read_text(&record_path)?);
        let record = parsed.map_err(|error| damaged(&record_path, error))?;
        check_format_version(&record_path, record["format_version"].as_u64().unwrap_or(0) as u32, FORMAT_VERSION)?;
        serde_json::from_value(record).map_err(|error| damaged(&record_path, error))
    }

    /// Stores the record and then the trials, whose arrival makes the import count.
    pub(super) fn write(folder: &Path, record: &Record, trials: &[u8]) -> Result<PathBuf> {
        let path = folder.join(format!("import-{}.csv", record.id));
        write_record(&path, record)?;
        write_atomic(&path, trials).map(|()| path)
    }

    /// Deletes a stored table and its record.
    pub(super) fn delete(path: &Path) -> Result<()> {
        remove(path).and_then(|()| remove(&path.with_extension("json")))
    }

    /// What its responses mean.
    pub fn measure(&self) -> Measure {
        self.record.measure
    }

    /// The participant of each row.
    pub fn participants(&self) -> impl Iterator<Item = &str> {
        self.table.rows().map(|row| row.text(0))
    }

    pub(super) fn trials(&self) -> impl Iterator<Item = Result<Stored<'_>>> {
        self.table.rows().map(|row| {
            let number = |column| row.number(column).map_err(|problem| damaged(&self.path, problem));
            let value = match row.text(3) {
                "same" => 1.0,
                "different" => 0.0,
                _ => number(3)?.ok_or_else(|| damaged(&self.path, format!("{} is empty", row.locate(3))))?,
            };
            let (faces, source) = ([row.text(1), row.text(2)], row.text(5).parse().unwrap_or(0));
            Ok(Stored { row, participant: row.text(0), faces, value, rt_ms: number(4)?, source })
        })
    }

    /// Rewrites it without one participant's rows, and without the names of files that held only theirs.
    pub fn erase(mut self, participant: &str) -> Result<()> {
        let (own, others): (Vec<Row>, Vec<Row>) = self.table.rows().partition(|row| row.text(0) == participant);
        if others.is_empty() {
            return Self::delete(&self.path);
        }
        let sources =
            |rows: &[Row]| rows.iter().filter_map(|row| row.text(5).parse::<usize>().ok()).unique().collect_vec();
        let (own_sources, shared) = (sources(&own), sources(&others));
        for (number, source) in (1..).zip(&mut self.record.sources) {
            if own_sources.contains(&number) && !shared.contains(&number) {
                source.name.clear();
            }
        }
        let mut writer = Writer::new(self.table.headers());
        for row in others {
            (0..self.table.headers().len()).for_each(|column| writer.text(row.text(column)));
            writer.end_row();
        }
        write_record(&self.path, &self.record)?;
        writer.save(&self.path)
    }
}

fn write_record(table: &Path, record: &Record) -> Result<()> {
    let path = table.with_extension("json");
    write_atomic(&path, &serde_json::to_vec_pretty(record).cannot("write", &path)?)
}

pub(super) fn damaged(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::new(
        format!("{} is damaged: {problem}", path.display()),
        "Restore it from a copy of the study, or import the original files again with --replace.",
    )
}
