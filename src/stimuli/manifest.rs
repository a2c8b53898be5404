//! The list of pictures, with who they show. `manifest.csv` lists photos; `stimuli.csv` lists what was made of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::folder::{Locator, check_count};
use super::geometry::Eyes;
use super::naming;
use super::record::Record;
use crate::table::{Row, Table, Writer, column_key};
use crate::{Error, Result};

/// The table of a set, in its folder.
pub(super) const TABLE: &str = "stimuli.csv";
/// The completed manifest, in a set's folder.
pub const MANIFEST: &str = "manifest.csv";
const LABELS: [&str; 3] = ["image", "identity", "expression"];
const PUPILS: [&str; 4] = ["left_x", "left_y", "right_x", "right_y"];
const CHECK: &str = "check";

/// One picture.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub image: String,
    pub path: PathBuf,
    pub identity: String,
    pub expression: String,
    /// In the order of [`Manifest::attribute_names`].
    pub attributes: Vec<String>,
    pub eyes: Option<Eyes>,
    /// Why to look again.
    pub checks: Vec<String>,
    /// Where a table names it, for messages.
    pub place: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Manifest {
    pub entries: Vec<Entry>,
    /// The first is always `group`.
    pub attribute_names: Vec<String>,
}

/// Whether two names are one column's, whatever their case and spacing.
pub(super) fn same_column(a: &str, b: &str) -> bool {
    a == b || column_key(a) == column_key(b)
}

/// Whether a column has a meaning of its own, and so can't be an attribute.
pub(super) fn is_reserved(name: &str) -> bool {
    name.is_empty() || LABELS.iter().chain(&PUPILS).chain(&[CHECK]).any(|reserved| same_column(name, reserved))
}

impl Manifest {
    /// Entries with no attributes yet.
    pub fn new(entries: Vec<Entry>) -> Self {
        let mut manifest = Self { entries, attribute_names: Vec::new() };
        manifest.attribute("group");
        manifest
    }

    /// The position of an attribute, which is added if it is new.
    pub fn attribute(&mut self, name: &str) -> usize {
        self.attribute_names.iter().position(|known| same_column(known, name)).unwrap_or_else(|| {
            self.attribute_names.push(name.to_owned());
            self.entries.iter_mut().for_each(|entry| entry.attributes.push(String::new()));
            self.attribute_names.len() - 1
        })
    }

    /// Every entry's value in a column, if there is such a column.
    pub fn column(&self, name: &str) -> Option<Vec<&str>> {
        let at = self.attribute_names.iter().position(|known| same_column(known, name));
        let values = self.entries.iter().map(|entry| match at {
            Some(at) => Some(entry.attributes[at].as_str()),
            None if same_column(name, "identity") => Some(entry.identity.as_str()),
            None => same_column(name, "expression").then_some(entry.expression.as_str()),
        });
        values.collect()
    }

    /// Labels pictures by their names, and says what was understood.
    pub fn from_names(folder: &Path, names: Vec<String>, pattern: Option<&str>) -> Result<(Self, String)> {
        let naming = naming::understand(&names, pattern)?;
        let entries = names.into_iter().zip(&naming.labels).map(|(image, label)| Entry {
            path: folder.join(&image),
            image,
            identity: label.identity.clone(),
            expression: label.expression.clone(),
            ..Entry::default()
        });
        let mut manifest = Self::new(entries.collect());
        for (row, label) in naming.labels.into_iter().enumerate() {
            for (name, value) in label.attributes.into_iter().filter(|(name, _)| !is_reserved(name)) {
                let at = manifest.attribute(&name);
                manifest.entries[row].attributes[at] = value;
            }
        }
        Ok((manifest, naming.summary))
    }

    /// A set's table. A missing image is no fault until its pixels are needed.
    pub fn read_stimuli(folder: &Path, record: &Record) -> Result<Self> {
        Self::read(&folder.join(TABLE), folder, record, |_, _, _, _| Vec::new())
    }

    /// A manifest of the photos in `folder`.
    pub fn read_photos(path: &Path, folder: &Path, record: &Record) -> Result<Self> {
        Self::read(path, folder, record, |table, row, entry, missing| {
            let check = table.column(CHECK).map_or("", |column| row.text(column));
            entry.checks = check.split("; ").filter(|check| !check.is_empty()).map(str::to_owned).collect();
            let eyes = read_eyes(table, row).map(|eyes| entry.eyes = eyes);
            missing.into_iter().chain(eyes.err()).collect()
        })
    }

    /// `finish` completes an entry, given why its file wasn't found, and returns the row's problems.
    fn read(
        path: &Path,
        folder: &Path,
        record: &Record,
        finish: impl Fn(&Table, Row, &mut Entry, Option<String>) -> Vec<String>,
    ) -> Result<Self> {
        let table = Table::read(path, &LABELS)?;
        let (image, identity) = (table.require("image")?, table.require("identity")?);
        check_count(table.len(), path)?;
        if table.is_empty() {
            return Err(Error::new(format!("{} lists no images", path.display()), "Add a row for each image."));
        }
        for name in table.headers().iter().filter(|name| !name.is_empty()) {
            table.require(name)?;
        }
        let (locator, expression) = (Locator::new(folder), table.column("expression"));
        let (mut entries, mut problems, mut first_row) = (Vec::new(), Vec::new(), HashMap::new());
        for row in table.rows() {
            let (written, place) = (row.text(image), row.locate(image));
            let found = locator.find(written);
            let missing = found.as_ref().err().map(|reason| format!("{place}: {reason}"));
            let (name, path) = found.unwrap_or_else(|_| (written.to_owned(), folder.join(written)));
            let empty = [image, identity].into_iter().filter(|&column| row.text(column).is_empty());
            problems.extend(empty.map(|column| format!("{}: the cell is empty", row.locate(column))));
            if let Some(earlier) = first_row.insert(path.clone(), row.line()).filter(|_| !written.is_empty()) {
                problems.push(format!("{place}: {name} is already listed in row {earlier}"));
            }
            let mut entry = Entry {
                image: name,
                path,
                identity: record.restore(row.text(identity)).nfc().collect(),
                expression: expression.map_or("", |column| row.text(column)).nfc().collect(),
                place: Some(place),
                ..Entry::default()
            };
            problems.extend(finish(&table, row, &mut entry, missing.filter(|_| !written.is_empty())));
            entries.push(entry);
        }
        let heading = format!("{} can't be used", path.display());
        Error::unless_empty(&heading, &problems, "Correct these rows and try again. Nothing was changed.")?;
        let mut manifest = Self::new(entries);
        for (column, name) in table.headers().iter().enumerate().filter(|(_, name)| !is_reserved(name)) {
            let at = manifest.attribute(name);
            for (entry, row) in manifest.entries.iter_mut().zip(table.rows()) {
                entry.attributes[at] = row.text(column).nfc().collect();
            }
        }
        manifest.unify_spellings();
        Ok(manifest)
    }

    /// `Happy` and `happy` are one expression, and likewise for groups. The first spelling is kept.
    pub fn unify_spellings(&mut self) {
        let (mut expressions, mut groups) = (HashMap::new(), HashMap::new());
        for entry in &mut self.entries {
            for (seen, value) in [(&mut expressions, &mut entry.expression), (&mut groups, &mut entry.attributes[0])] {
                *value = seen.entry(value.to_lowercase()).or_insert_with(|| value.clone()).clone();
            }
        }
    }

    /// As `stimuli.csv`.
    pub fn stimuli_csv(&self) -> Vec<u8> {
        self.csv(&[], |_, _| {})
    }

    /// As `manifest.csv`.
    pub fn manifest_csv(&self) -> Vec<u8> {
        self.csv(&[&PUPILS[..], &[CHECK]].concat(), |writer, entry| {
            for axis in 0..4 {
                // Through its shortest spelling, so that 565.2 doesn't become 565.2000122.
                writer.number(entry.eyes.and_then(|eyes| eyes.coordinates()[axis].to_string().parse().ok()));
            }
            writer.text(&entry.checks.join("; "));
        })
    }

    fn csv(&self, more: &[&str], write_more: impl Fn(&mut Writer, &Entry)) -> Vec<u8> {
        let attributes = self.attribute_names.iter().map(String::as_str);
        let mut writer = Writer::new(LABELS.into_iter().chain(attributes).chain(more.iter().copied()));
        for entry in &self.entries {
            let labels = [&entry.image, &entry.identity, &entry.expression];
            labels.into_iter().chain(&entry.attributes).for_each(|cell| writer.text(cell));
            write_more(&mut writer, entry);
            writer.end_row();
        }
        writer.into_bytes()
    }
}

fn read_eyes(table: &Table, row: Row) -> std::result::Result<Option<Eyes>, String> {
    let columns = PUPILS.map(|name| table.column(name));
    let read = |column: &Option<usize>| column.map_or(Ok(None), |column| row.number(column));
    let (values, problems): (Vec<_>, Vec<_>) = columns.iter().map(read).partition_result();
    if !problems.is_empty() {
        return Err(problems.join("; "));
    }
    let Some(first) = values.iter().position(Option::is_some).and_then(|axis| columns[axis]) else { return Ok(None) };
    let Some(values) = values.iter().flatten().map(|&value| value as f32).collect_array() else {
        return Err(format!("{}: give all of {}, or none", row.locate(first), PUPILS.join(", ")));
    };
    let eyes = Eyes::new(values);
    let across = eyes.right - eyes.left;
    let problem = if eyes.distance() < 2.0 {
        "the pupils are less than 2 pixels apart; give their positions in pixels"
    } else if -across.re > across.im.abs() {
        "left_x is right of right_x, which would turn the face upside down; left means left in the picture"
    } else {
        return Ok(Some(eyes));
    };
    Err(format!("{}: {problem}", row.locate(first)))
}
