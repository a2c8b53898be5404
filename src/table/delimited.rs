//! Text with commas, semicolons, tabs or bars between its values.

use std::borrow::Cow;
use std::path::Path;

use itertools::Itertools;

use super::grid::Grid;
use super::{aligned, header};
use crate::{Error, Result};

/// Later ones win a tie: commas also turn up inside values, as decimal marks.
const SEPARATORS: [u8; 4] = *b"|,;\t";

pub(super) fn read(path: &Path, text: &str, expected: &[String]) -> Result<Grid> {
    let text = &*standard_quotes(text);
    let fit = |grid: &Grid| {
        let widths = (0..grid.len()).map(|row| grid.width(row)).filter(|&width| width > 1).counts();
        let (split, alike) = (widths.values().sum::<usize>(), widths.into_values().max().unwrap_or(0));
        (header::find(grid, expected).names_found, split + alike)
    };
    let sample = |separator| (fit(&split(path, text, separator, header::SAMPLE).0), separator);
    let ((names_found, rows_split), separator) =
        SEPARATORS.map(sample).into_iter().max_by_key(|s| s.0).unwrap_or_default();
    let spaced = aligned::words(path, text, header::SAMPLE);
    let (spaced_names, spaced_rows) = fit(&spaced);
    if spaced_names > names_found || (names_found == 0 && rows_split <= spaced.len() && spaced_rows > rows_split) {
        return Ok(aligned::read(path, text, expected));
    }
    match split(path, text, if rows_split == 0 { b',' } else { separator }, usize::MAX) {
        (grid, None) => Ok(grid),
        (_, Some(line)) => Err(Error::new(
            format!("{}, row {line}: a quotation mark is never closed", path.display()),
            "Close it or remove it. If the file was cut short, export it again.",
        )),
    }
}

/// OpenSesame quotes every value and writes a quote inside one as `\"`, which standard CSV never leaves bare.
fn standard_quotes(text: &str) -> Cow<'_, str> {
    let is_bare = |(at, _): (usize, &str)| text[at + 2..].starts_with(|c| !"\",;\t|\r\n".contains(c));
    let uses_backslash = text.starts_with('"') && text.match_indices("\\\"").any(is_bare);
    if uses_backslash { Cow::Owned(text.replace("\\\"", "\"\"")) } else { Cow::Borrowed(text) }
}

/// The first `most` rows, and the row whose open quote swallowed the rest of the file, if one did.
fn split(path: &Path, text: &str, separator: u8, most: usize) -> (Grid, Option<usize>) {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut grid, mut record) = (Grid::new(path, None, Some(separator)), csv::StringRecord::new());
    let (mut line, mut start, mut ends_in_break) = (1, 0, false);
    // Reading valid text with rows of any length can't fail.
    while grid.len() < most && reader.read_record(&mut record).unwrap_or(false) {
        start = record.position().map_or(0, |position| position.byte() as usize);
        line += breaks_at(&text.as_bytes()[start.saturating_sub(1)..]);
        ends_in_break = reader.position().byte() as usize == text.len() && record.as_slice().contains(['\n', '\r']);
        // Excel's `sep=;` line.
        if start > 0 || !text.starts_with("sep=") {
            grid.push_record(line, &record);
        }
    }
    let is_open = ends_in_break && text.as_bytes()[start..].iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
    (grid, is_open.then_some(line))
}

/// The line ends that `bytes` starts with. The CSV reader skips empty lines, but a spreadsheet numbers them.
fn breaks_at(bytes: &[u8]) -> usize {
    let run = bytes.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
    run - bytes[..run].windows(2).filter(|pair| pair == b"\r\n").count()
}
