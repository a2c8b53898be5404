//! Works out how a matrix is laid out in a table: where its labels are, and which triangle is filled.

use itertools::Itertools;

use super::grid::Grid;
use super::number::{self, DecimalMark};
use super::{Names, Square};
use crate::study::limits;
use crate::{Error, Result};

const ADVICE: &str = "A matrix has a row and a column for each face. Put the faces' names in the first row and the \
                      first column, with a word such as \"face\" in the corner.";

pub(super) fn read(grid: &Grid) -> Result<Square> {
    let refuse = |problem: &str| Error::new(format!("{} {problem}", grid.source()), ADVICE);
    let (header, labelled_rows) = find_labels(grid).ok_or_else(|| refuse("starts with numbers that may be names"))?;
    let (body, skip) = (header.map_or(0, |row| row + 1)..grid.len(), usize::from(labelled_rows));
    limits::IMAGES.check(body.len() as u64, grid.source()).or_else(|past| match grid.extent(0) {
        1 => Ok(()),
        _ => Err(past),
    })?;
    let row_labels = labelled_rows.then(|| body.clone().map(|row| grid.cell(row, 0).to_owned()).collect_vec());
    let mut column_labels = header.map(|row| {
        // R leaves out the corner cell.
        let has_corner = labelled_rows && (grid.extent(row) != body.len() || !is_label_of(grid, row, 0));
        grid.cells(row).take(grid.extent(row)).skip(usize::from(has_corner)).map(str::to_owned).collect_vec()
    });
    let indent = column_labels.as_mut().zip(row_labels.as_ref()).map_or(0, |(columns, rows)| complete(columns, rows));
    let widest = body.clone().map(|row| grid.extent(row).saturating_sub(skip)).max().unwrap_or(0);
    let size = column_labels.as_ref().or(row_labels.as_ref()).map_or(body.len().max(widest), Vec::len);
    let is_vector = header.is_none() && !labelled_rows && (body.len() == 1 || widest == 1);
    if !is_vector && (size < 2 || widest + indent > size || body.len() > size || body.len() + 1 < size) {
        return Err(refuse(&format!("is not a square matrix: it has {} rows of up to {widest} values", body.len())));
    }
    let rows = numbers(grid, body, skip)?;
    if is_vector {
        let values = rows.concat().into_iter().map(|value| value.unwrap_or(f64::NAN)).collect_vec();
        let square = Square::from_array(&grid.source(), &[values.len()], &values)?.pop();
        return square.ok_or_else(|| refuse(&format!("holds {} values, which no triangle of pairs has", values.len())));
    }
    let mut labels = column_labels.or(row_labels.clone());
    if let Some(twice) = labels.iter().flatten().duplicates().next() {
        return Err(refuse(&format!("has the name \"{twice}\" twice")));
    }
    let places = match (&row_labels, &labels) {
        (Some(rows), Some(columns)) => place_rows(grid, rows, columns)?,
        // The first row of a lower triangle without its diagonal is empty, so it wasn't read.
        _ if rows.len() < size && rows[0].len() == 1 => (1..size).collect(),
        _ => (0..rows.len()).collect(),
    };
    let is_lower = rows.iter().enumerate().all(|(row, values)| values.len() == row + 1);
    if labels.is_none() && is_lower && !rows.iter().map(|values| values.last()).all_equal() {
        return Err(refuse("is a triangle without names, which may or may not include the diagonal"));
    }
    // An upper triangle may be pushed to the left, each row one shorter than the last.
    let shrinks = rows.len() > 1 && rows.windows(2).all(|pair| pair[0].len() == pair[1].len() + 1);
    if labels.is_none() && shrinks && !rows.iter().map(|values| values.first()).all_equal() {
        return Err(refuse("is a triangle without names, which may or may not include the diagonal"));
    }
    if rows.len() < size && row_labels.is_none() && !shrinks && !is_lower && !is_upper(&rows) {
        return Err(refuse(&format!("is not a square matrix: it has {} rows of {size} values", rows.len())));
    }
    let mut cells = vec![None; size * size];
    for (values, place) in rows.iter().zip(&places) {
        let start = place * size + if shrinks { size - values.len() } else { indent };
        cells[start..start + values.len()].copy_from_slice(values);
    }
    // Headers are often capitalised, so where only the case differs, the rows have the true names.
    for (name, &place) in row_labels.iter().flatten().zip(&places) {
        let label = labels.as_mut().map(|labels| &mut labels[place]);
        label
            .into_iter()
            .filter(|label| label.to_lowercase() == name.to_lowercase())
            .for_each(|label| label.clone_from(name));
    }
    let mut square = Square::new(grid.sheet().unwrap_or_default(), size, cells);
    square.labels = labels;
    Ok(square)
}

/// A triangle without its diagonal has no column for its first or last face. Adds that name, and
/// returns how many columns the values then move to the right.
fn complete(columns: &mut Vec<String>, rows: &[String]) -> usize {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return 0 };
    if rows.len() == columns.len() && !columns.contains(first) && columns.starts_with(&rows[1..]) {
        columns.insert(0, first.clone());
        return 1;
    }
    if rows.len() == columns.len() && !columns.contains(last) && rows.starts_with(&columns[1..]) {
        columns.push(last.clone());
    }
    0
}

fn is_upper(rows: &[Vec<Option<f64>>]) -> bool {
    rows.iter().enumerate().all(|(row, values)| values.iter().take(row + 1).all(Option::is_none))
}

fn is_word(cell: &str) -> bool {
    cell != "-" && number::parse(cell, || DecimalMark::Point).is_err()
}

/// Whether a header cell is also the first cell of a later row.
fn is_label_of(grid: &Grid, header: usize, column: usize) -> bool {
    (header + 1..grid.len()).any(|row| grid.cell(row, 0) == grid.cell(header, column))
}

/// The row of names if there is one, and whether the first column holds names. `None` if it can't be told.
fn find_labels(grid: &Grid) -> Option<(Option<usize>, bool)> {
    let widest = (0..grid.len()).map(|row| grid.extent(row)).max()?;
    let top = (0..grid.len()).find(|&row| grid.extent(row) + 1 >= widest && grid.extent(row) > 1).unwrap_or(0);
    let across = grid.cells(top).take(grid.extent(top)).skip(1).collect_vec();
    let down = (top + 1..grid.len()).map(|row| grid.cell(row, 0)).collect_vec();
    let corner = grid.cell(top, 0);
    let are_ids = |cells: &[&str]| {
        let is_id = |cell: &&str| !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
        cells.len() > 1 && cells.iter().all(is_id) && cells.iter().all_unique()
    };
    let words_down = down.iter().filter(|cell| is_word(cell)).count() * 2 > down.len();
    if across.iter().filter(|cell| is_word(cell)).count() * 2 > across.len() {
        let has_corner = corner.is_empty() || across.len() == down.len();
        return Some((Some(top), words_down || (has_corner && are_ids(&down)) || widest > across.len() + 1));
    }
    let names = Names::new(&across);
    let mirrored = across.len() == down.len() && down.iter().all(|name| names.find(name).is_ok());
    if mirrored && is_word(corner) {
        return Some((Some(top), true));
    }
    if mirrored && corner.is_empty() && (words_down || across.iter().any(|cell| is_word(cell)) || are_ids(&across)) {
        // With an empty diagonal, a symmetric matrix of whole numbers looks just the same.
        let has_diagonal = (1..=down.len()).any(|row| !grid.cell(top + row, row).is_empty());
        let ascends = across.len() > 3 && across.is_sorted_by_key(|id| id.parse::<u64>().ok());
        let are_names = across.iter().any(|id| is_word(id) || (id.len() > 1 && id.starts_with('0')));
        let one_triangle = grid.cell(top + 1, 2).is_empty() != grid.cell(top + 2, 1).is_empty();
        return (has_diagonal || ascends || are_names || one_triangle).then_some((Some(top), true));
    }
    let first_column = (0..grid.len()).map(|row| grid.cell(row, 0)).collect_vec();
    let first_row = grid.cells(0).take(grid.extent(0)).collect_vec();
    if first_column.iter().filter(|cell| is_word(cell)).count() * 2 > grid.len() {
        return Some((None, true));
    }
    let numbered_columns = grid.len() == widest + 1 && first_row.len() == widest && are_ids(&first_row);
    Some((numbered_columns.then_some(0), widest == grid.len() + 1 && are_ids(&first_column)))
}

fn numbers(grid: &Grid, body: std::ops::Range<usize>, skip: usize) -> Result<Vec<Vec<Option<f64>>>> {
    let mut problems = Vec::new();
    let mut value = |row: usize, column: usize| match grid.cell(row, column) {
        "-" => None,
        text => number::parse(text, || grid.decimal_mark(None)).unwrap_or_else(|why| {
            problems.push(format!("row {}, column {}: \"{text}\" {why}", grid.line(row), column + 1));
            None
        }),
    };
    let rows = body.map(|row| (skip..grid.extent(row)).map(|column| value(row, column)).collect()).collect();
    Error::unless_empty(&format!("{} can't be read as a matrix", grid.source()), &problems, ADVICE).map(|()| rows)
}

/// Each row's position among the columns, whose order may differ.
fn place_rows(grid: &Grid, rows: &[String], columns: &[String]) -> Result<Vec<usize>> {
    let names = Names::new(columns);
    let (places, mut problems): (Vec<usize>, Vec<String>) = rows.iter().map(|row| names.find(row)).partition_result();
    problems.extend(places.iter().duplicates().map(|&place| format!("\"{}\" has two rows", columns[place])));
    let heading = format!("in {}, the rows' names are not the columns' names", grid.source());
    Error::unless_empty(&heading, &problems, ADVICE).map(|()| places)
}
