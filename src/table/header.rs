//! Finds the header among titles and notes.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::grid::Grid;

/// How many rows are looked at to find the separator and the header.
pub(super) const SAMPLE: usize = 60;

pub(super) struct Header {
    pub row: usize,
    pub names_found: usize,
}

/// A column's name without case and spacing: `Left X`, `left-x` and `left_x` are one name.
pub fn column_key(name: &str) -> String {
    name.nfc().filter(|&c| !c.is_whitespace() && c != '_' && c != '-').flat_map(char::to_lowercase).collect()
}

/// The first row with the most `expected` keys; with none, the first that is as wide as the table.
pub(super) fn find(grid: &Grid, expected: &[String]) -> Header {
    let rows = 0..grid.len().min(SAMPLE);
    let names_found = |row| match expected {
        [] => 0,
        _ => grid.cells(row).map(column_key).filter(|key| expected.contains(key)).unique().count(),
    };
    let extents = rows.clone().map(|row| grid.extent(row)).sorted().collect_vec();
    let typical = extents.get(extents.len() * 3 / 4).copied().unwrap_or(0);
    let is_wide = |row: usize| {
        // The corner above a column of labels is often empty.
        let filled = 1 + grid.cells(row).skip(1).filter(|cell| !cell.is_empty()).count();
        filled * 2 > typical && (filled > 2 || grid.extent(row) >= typical)
    };
    let first_wide = rows.clone().find(|&row| is_wide(row)).unwrap_or(0);
    // One name alone, in a note above the table or a value inside it, doesn't make a header.
    let candidates = rows.rev().map(|row| Header { row, names_found: names_found(row) });
    let named = candidates.filter(|header| header.names_found > 1 || (header.names_found == 1 && is_wide(header.row)));
    named.max_by_key(|header| header.names_found).unwrap_or(Header { row: first_wide, names_found: 0 })
}
