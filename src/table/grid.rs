//! A file's cells, before any row is taken for the header.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::number::{self, DecimalMark};
use super::{delimited, json, unescape, workbook};
use crate::study::{limits, read_text};
use crate::{Error, IoContext, Result};

/// The rows that aren't empty. All cells share one string, so a million rows cost few allocations.
#[derive(Debug, Default)]
pub(super) struct Grid {
    path: PathBuf,
    sheet: Option<String>,
    /// `b' '` for columns lined up with spaces, and `None` where the file isn't delimited text.
    separator: Option<u8>,
    text: String,
    /// Where each cell starts in `text`, and where the last one ends.
    bounds: Vec<u32>,
    /// Where each row starts in `bounds`, and where the last one ends.
    starts: Vec<u32>,
    lines: Vec<u32>,
    marks: OnceLock<Vec<DecimalMark>>,
}

impl Grid {
    /// A grid for each sheet that holds something, and at least one. `expected` holds column keys.
    pub fn read(path: &Path, expected: &[String]) -> Result<Vec<Self>> {
        let file = File::open(path).cannot("read", path)?;
        limits::TABLE_BYTES.check(file.metadata().cannot("read", path)?.len(), path.display())?;
        let mut start = Vec::new();
        file.take(6).read_to_end(&mut start).cannot("read", path)?;
        // By content, since scripts often save plain text as .xls.
        let mut grids = if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0") {
            workbook::read(path)?
        } else {
            let text = read_text(path)?;
            if text.chars().take(200).filter(|&c| c == '\0').count() > 3 {
                let problem = format!("{} is not a text table or a spreadsheet", path.display());
                return Err(Error::new(problem, "Save it as CSV (UTF-8) or .xlsx."));
            }
            vec![if json::is_json(&text) { json::read(path, &text)? } else { delimited::read(path, &text, expected)? }]
        };
        grids.retain(|grid| grid.len() > 0);
        match &mut grids[..] {
            [] => return Err(Error::new(format!("{} is empty", path.display()), "Save or export it again.")),
            [only] => only.sheet = None,
            _ => {}
        }
        Ok(grids)
    }

    pub fn new(path: &Path, sheet: Option<String>, separator: Option<u8>) -> Self {
        Self { path: path.to_owned(), sheet, separator, bounds: vec![0], starts: vec![0], ..Self::default() }
    }

    /// Adds a row, unless it is empty.
    pub fn push(&mut self, line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.push_record(line, &cells.into_iter().collect());
    }

    /// Like [`Self::push`], with one copy for the whole row.
    pub fn push_record(&mut self, line: usize, record: &csv::StringRecord) {
        if record.as_slice().chars().all(is_padding) {
            return;
        }
        let mut end = self.text.len();
        self.text.push_str(record.as_slice());
        self.bounds.extend(record.as_byte_record().iter().map(|cell| {
            end += cell.len();
            end as u32
        }));
        self.starts.push(self.bounds.len() as u32 - 1);
        self.lines.push(line as u32);
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    pub fn sheet(&self) -> Option<&str> {
        self.sheet.as_deref()
    }

    pub fn is_spaced(&self) -> bool {
        self.separator == Some(b' ')
    }

    pub fn source(&self) -> String {
        match &self.sheet {
            Some(sheet) => format!("{} (sheet {sheet})", self.path.display()),
            None => self.path.display().to_string(),
        }
    }

    /// The row's cells, empty ones included.
    pub fn width(&self, row: usize) -> usize {
        (self.starts[row + 1] - self.starts[row]) as usize
    }

    /// The row's cells up to the last that holds something.
    pub fn extent(&self, row: usize) -> usize {
        (0..self.width(row)).rfind(|&column| !self.cell(row, column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell's text. Past the end of its row it is empty.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        if column >= self.width(row) {
            return "";
        }
        let index = self.starts[row] as usize + column;
        let raw = &self.text[self.bounds[index] as usize..self.bounds[index + 1] as usize];
        let is_plain = |byte: Option<u8>| byte.is_none_or(|byte| byte > b'\'' && byte < 0x7f);
        if is_plain(raw.bytes().next()) && is_plain(raw.bytes().next_back()) { raw } else { tidy(raw) }
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    /// What the other numbers in a column, or failing that in the file, use for decimals.
    pub fn decimal_mark(&self, column: Option<usize>) -> DecimalMark {
        let marks = self.marks.get_or_init(|| {
            let mut marks = vec![DecimalMark::Unknown; (0..self.len()).map(|row| self.width(row)).max().unwrap_or(0)];
            for row in 0..self.len() {
                marks
                    .iter_mut()
                    .zip(self.cells(row))
                    .for_each(|(mark, cell)| *mark = mark.and(number::mark_shown(cell)));
            }
            marks
        });
        let own = column.and_then(|column| marks.get(column).copied()).filter(|&mark| mark != DecimalMark::Unknown);
        match own.unwrap_or_else(|| marks.iter().fold(DecimalMark::Unknown, |all, &mark| all.and(mark))) {
            DecimalMark::Unknown if self.separator == Some(b';') => DecimalMark::LikelyComma,
            mark => mark,
        }
    }
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}' | '\u{200b}')
}

fn tidy(raw: &str) -> &str {
    let text = raw.trim_matches(is_padding);
    // After `, ` the CSV reader takes quotes for text.
    let quoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| raw.starts_with(' '));
    unescape(quoted.unwrap_or(text))
}
