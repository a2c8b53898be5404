//! Writes CSV in which text stays text, even in a spreadsheet.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::study::write_atomic;
use crate::{IoContext, Result};

const IN_MEMORY: &str = "writing to memory can't fail";

/// One value in a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// A label or a word.
    Text(String),
    /// Written in full. One that is missing or not finite leaves the cell empty.
    Number(Option<f64>),
}

macro_rules! cell_from {
    ($($source:ty => $convert:expr),* $(,)?) => {
        $(impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                $convert(value)
            }
        })*
    };
}

cell_from! {
    String => Cell::Text,
    &str => |text: &str| Cell::Text(text.to_owned()),
    &String => |text: &String| Cell::Text(text.clone()),
    Option<f64> => Cell::Number,
    f64 => |value| Cell::Number(Some(value)),
    usize => |count| Cell::Number(Some(count as f64)),
    Option<usize> => |count: Option<usize>| Cell::Number(count.map(|count| count as f64)),
}

/// A table built in memory and saved in one step.
#[derive(Debug)]
pub struct Writer {
    csv: csv::Writer<Vec<u8>>,
    digits: String,
}

impl Writer {
    /// A table with these columns.
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut writer = Self::headless();
        header.into_iter().for_each(|name| writer.text(name.as_ref()));
        writer.end_row();
        writer
    }

    /// Rows to append to a table's bytes, so that a large one can be written in parallel.
    pub fn headless() -> Self {
        Self { csv: csv::WriterBuilder::new().flexible(true).from_writer(Vec::new()), digits: String::new() }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        for cell in cells {
            match cell {
                Cell::Text(text) => self.text(&text),
                Cell::Number(value) => self.number(value),
            }
        }
        self.end_row();
    }

    /// Adds a cell of text to the row being written.
    pub fn text(&mut self, text: &str) {
        self.csv.write_field(&*escape(text)).expect(IN_MEMORY);
    }

    /// Adds a number to the row being written.
    pub fn number(&mut self, value: Option<f64>) {
        self.digits.clear();
        match value.filter(|value| value.is_finite()) {
            None => Ok(()),
            Some(value) if f64::from(value as i32) == value => write!(self.digits, "{}", value as i32),
            Some(value) if (1e-5..1e16).contains(&value.abs()) => write!(self.digits, "{value}"),
            Some(value) => write!(self.digits, "{value:e}"),
        }
        .expect(IN_MEMORY);
        self.csv.write_field(&self.digits).expect(IN_MEMORY);
    }

    /// Ends the row being written.
    pub fn end_row(&mut self) {
        self.csv.write_record(None::<&[u8]>).expect(IN_MEMORY);
    }

    /// The file's contents.
    pub fn into_bytes(self) -> Vec<u8> {
        self.csv.into_inner().expect(IN_MEMORY)
    }

    /// Replaces `path` with the table.
    pub fn save(self, path: &Path) -> Result<()> {
        write_atomic(path, &self.into_bytes())
    }
}

/// Saves structs as a table, with a column for each field.
pub fn write_rows(path: &Path, rows: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
    let mut writer = None;
    for row in rows {
        let fields = serde_json::to_value(row).and_then(serde_json::from_value::<serde_json::Map<String, Value>>);
        let fields = fields.cannot("write", path)?;
        writer.get_or_insert_with(|| Writer::new(fields.keys())).row(fields.into_iter().map(
            |(_, value)| match value {
                Value::String(text) => Cell::Text(text),
                Value::Null => Cell::Number(None),
                Value::Number(number) if number.is_f64() => Cell::Number(number.as_f64()),
                other => Cell::Text(other.to_string()),
            },
        ));
    }
    writer.unwrap_or_else(Writer::headless).save(path)
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn escape(text: &str) -> Cow<'_, str> {
    if looks_like_formula(text) { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

/// Undoes [`escape`].
pub fn unescape(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(text)
}

/// Text that already starts with apostrophes gets one more, so that every text reads back as itself.
#[inline]
fn looks_like_formula(text: &str) -> bool {
    let first = text.bytes().find(|&byte| byte != b'\'');
    matches!(first, Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r')) && !text.parse::<f64>().is_ok_and(f64::is_finite)
}
