//! Which files an import reads, and whose each one is.

use std::fs::File;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::source::Source;
use super::{Reading, Suggestion, identities, rows, suggest};
use crate::behaviour::Measure;
use crate::behaviour::faces::Catalogue;
use crate::study::{limits, list_folder};
use crate::table::{Names, Table, read_squares};
use crate::{Error, IoContext, Result};

const ARRAYS: [&str; 2] = ["mat", "npy"];
const TABLES: [&str; 9] = ["csv", "tsv", "txt", "dat", "xlsx", "xls", "ods", "json", "jsonl"];

/// A file, and the id that its name gives.
pub(super) struct Input {
    pub path: PathBuf,
    id: String,
}

fn is_one_of(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// The files that were named, and the tables in the folders that were.
pub(super) fn list(named: &[PathBuf]) -> Result<Vec<Input>> {
    let mut paths = Vec::new();
    for path in named {
        if !path.is_dir() {
            paths.push(path.clone());
            continue;
        }
        // Excel keeps a ~$ file beside each workbook that is open.
        let is_data = |path: &PathBuf| {
            let is_lock = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$"));
            !is_lock && (is_one_of(path, &TABLES) || is_one_of(path, &ARRAYS))
        };
        let inside = list_folder(path)?.into_iter().filter(is_data).collect_vec();
        if inside.is_empty() {
            return Err(Error::new(format!("{} holds no tables", path.display()), "Name the data files themselves."));
        }
        paths.extend(inside);
    }
    let text =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().trim().nfc().collect::<String>();
    let places = paths.iter().map(|path| (text(path.file_stem()), path.parent())).unique().counts_by(|(stem, _)| stem);
    let input = |path: &PathBuf| {
        let (stem, folder) = (text(path.file_stem()), text(path.parent().and_then(Path::file_name)));
        // p01/data.csv and p02/data.csv are two people.
        Input { path: path.clone(), id: if places[&stem] > 1 { format!("{folder}-{stem}") } else { stem } }
    };
    Ok(paths.iter().unique().map(input).collect())
}

impl Input {
    pub fn name(&self) -> String {
        self.path.extension().map_or(self.id.clone(), |extension| format!("{}.{}", self.id, extension.display()))
    }

    pub fn hash(&self) -> Result<String> {
        let file = File::open(&self.path).cannot("read", &self.path)?;
        limits::TABLE_BYTES.check(file.metadata().cannot("read", &self.path)?.len(), self.path.display())?;
        Ok(blake3::Hasher::new().update_reader(file).cannot("read", &self.path)?.finalize().to_hex().to_string())
    }

    /// A source for each sheet. `among_others` keeps two files' first sheets from being one participant.
    pub fn read(
        &self,
        reading: &Reading,
        measure: Measure,
        among_others: bool,
        catalogue: Option<&Catalogue>,
    ) -> Result<Vec<Source>> {
        if !reading.names_columns() {
            let labels = |square: &_| identities::default_labels(square, catalogue);
            let source =
                Source::from_squares(&self.path, &read_squares(&self.path)?, &self.id, among_others, measure, labels)?;
            return Ok(vec![Source { name: self.name(), ..source }]);
        }
        if is_one_of(&self.path, &ARRAYS) {
            let advice = "Leave out --a, --b and --response for a matrix. Save a list of trials as CSV.";
            return Err(Error::new(format!("{} has no named columns", self.path.display()), advice));
        }
        let tables = Table::read_sheets(&self.path, &reading.columns())?;
        let several = tables.len() > 1;
        let read = |table: Table| {
            let (id, name) = match table.sheet().filter(|_| several) {
                Some(sheet) if among_others => (format!("{}-{sheet}", self.id), format!("{} ({sheet})", self.name())),
                Some(sheet) => (sheet.to_owned(), format!("{} ({sheet})", self.name())),
                None => (self.id.clone(), self.name()),
            };
            Ok(Source { name, ..rows::read(table, reading, measure, &id)? })
        };
        tables.into_iter().map(read).collect()
    }
}

/// If the first file is a table of trials, its likely columns. `None` if it is a matrix, or meant as one.
pub fn inspect(files: &[PathBuf], reading: &Reading) -> Result<Option<Suggestion>> {
    let Some(Input { path, .. }) = list(files)?.into_iter().next() else { return Ok(None) };
    if !reading.names_columns() && (is_one_of(&path, &ARRAYS) || read_squares(&path).is_ok()) {
        return Ok(None);
    }
    let table = Table::read_sheets(&path, &reading.columns())?.swap_remove(0);
    let headers = Names::new(table.headers());
    let mirrored = table.rows().take(100).filter(|row| headers.find(row.text(0)).is_ok()).count();
    let numbers = table.headers().iter().filter(|name| name.parse::<f64>().is_ok()).count();
    let is_matrix = mirrored * 2 > table.len().min(100) || numbers * 2 > table.headers().len();
    Ok((reading.names_columns() || !is_matrix).then(|| suggest::suggest(&table, reading)))
}
