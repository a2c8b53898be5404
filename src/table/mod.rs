//! The one reader and writer of tables.
//!
//! [`Table`] reads a file as people save it: text with any common separator and encoding, a
//! spreadsheet or JSON, with or without a title above the header. [`Writer`] writes plain CSV.

mod aligned;
mod delimited;
mod grid;
mod header;
mod json;
pub mod mat;
mod names;
pub mod npy;
mod number;
mod square;
mod square_mat;
mod square_text;
mod workbook;
mod writer;

use std::path::Path;

use itertools::Itertools;

use grid::Grid;
pub use header::column_key;
pub use names::{Names, has_image_extension};
pub use number::is_missing;
pub use square::{Square, read_squares};
pub use writer::{Cell, Writer, escape, unescape, write_rows};

use crate::{Error, Result};

/// Rows of text under named columns.
#[derive(Debug)]
pub struct Table {
    grid: Grid,
    headers: Vec<String>,
    /// The grid's rows that hold data.
    body: Vec<u32>,
}

/// One row of a [`Table`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    table: &'a Table,
    index: usize,
}

impl Table {
    /// Whether the first column only counts the rows, as R and pandas write it.
    pub fn has_row_numbers(&self) -> bool {
        let unnamed = self.headers.first().is_some_and(|name| ["", "X", "...1", "Unnamed: 0"].contains(&name.as_str()));
        unnamed
            && self.headers.len() > 1
            && self.rows().all(|row| row.text(0).parse::<u32>().is_ok_and(|n| n.to_string() == row.text(0)))
    }

    /// Reads a table. `expected` holds column names that help to find the header row, and may be empty.
    pub fn read(path: &Path, expected: &[&str]) -> Result<Self> {
        let mut tables = Self::read_sheets(path, expected)?;
        if tables.len() > 1 && !expected.is_empty() {
            let sheets = tables.iter().filter_map(Self::sheet).join(", ");
            return Err(Error::new(
                format!("{} has several sheets that could be the table: {sheets}", path.display()),
                "Save the right sheet as a file of its own.",
            ));
        }
        Ok(tables.swap_remove(0))
    }

    /// Like [`Self::read`], with a table for each sheet that has the expected columns. Never empty.
    pub fn read_sheets(path: &Path, expected: &[&str]) -> Result<Vec<Self>> {
        let expected = expected.iter().map(|name| column_key(name)).collect_vec();
        let found = Grid::read(path, &expected)?.into_iter().map(|grid| (header::find(&grid, &expected), grid));
        let mut best = found.max_set_by_key(|(header, _)| header.names_found);
        if best[0].0.names_found == 0 {
            best.truncate(1);
        }
        best.into_iter().map(|(header, grid)| Self::new(grid, header.row)).collect()
    }

    fn new(grid: Grid, header: usize) -> Result<Self> {
        let mut headers = grid.cells(header).map(str::to_owned).collect_vec();
        // Files joined end to end repeat their header.
        let is_data = |&row: &usize| !headers.iter().enumerate().all(|(column, name)| grid.cell(row, column) == name);
        let body = (header + 1..grid.len()).filter(is_data).collect_vec();
        let misfit = |&&row: &&usize| match grid.width(row).cmp(&headers.len()) {
            std::cmp::Ordering::Greater => grid.extent(row) > headers.len(),
            std::cmp::Ordering::Less => grid.is_spaced(),
            std::cmp::Ordering::Equal => false,
        };
        let describe = |&row: &usize| format!("row {} has {} values", grid.line(row), grid.extent(row));
        Error::unless_empty(
            &format!("{} names {} columns in row {}, but", grid.source(), headers.len(), grid.line(header)),
            &body.iter().filter(misfit).map(describe).collect_vec(),
            "Give every column a name, and put quotes around any value that contains the separator.",
        )?;
        let is_unused = |column| body.iter().all(|&row| grid.cell(row, column).is_empty());
        while headers.last().is_some_and(String::is_empty) && is_unused(headers.len() - 1) {
            headers.pop();
        }
        Ok(Self { body: body.into_iter().map(|row| row as u32).collect(), grid, headers })
    }

    /// The file, and the sheet if it has several, for messages.
    pub fn source(&self) -> String {
        self.grid.source()
    }

    /// The sheet's name, if the file has several.
    pub fn sheet(&self) -> Option<&str> {
        self.grid.sheet()
    }

    /// The columns' names as they were written.
    pub fn headers(&self) -> &[String] {
        &self.headers
    }

    /// The column of that name, whatever its case and spacing.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns(name).first().copied()
    }

    fn columns(&self, name: &str) -> Vec<usize> {
        let exact = self.headers.iter().positions(|header| header == name).collect_vec();
        if !exact.is_empty() {
            return exact;
        }
        let key = column_key(name);
        self.headers.iter().positions(|header| column_key(header) == key).collect()
    }

    /// Like [`Self::column`], for a column that must be there, once.
    pub fn require(&self, name: &str) -> Result<usize> {
        const SHOWN: usize = 15;
        match self.columns(name)[..] {
            [column] => Ok(column),
            [] => {
                let mut names = self.headers.iter().filter(|header| !header.is_empty()).collect_vec();
                let listed = if names.len() > SHOWN { "The closest are" } else { "Its columns are" };
                if names.len() > SHOWN {
                    names.sort_by_cached_key(|header| strsim::levenshtein(&column_key(header), &column_key(name)));
                }
                Err(Error::new(
                    format!("{} has no column \"{name}\"", self.source()),
                    format!("{listed}: {}.", names.iter().take(SHOWN).join(", ")),
                ))
            }
            _ => Err(Error::new(
                format!("{} has several columns called \"{name}\"", self.source()),
                "Rename all but one.",
            )),
        }
    }

    /// The number of rows, without the header and empty ones.
    pub fn len(&self) -> usize {
        self.body.len()
    }

    /// Whether there is nothing under the header.
    pub fn is_empty(&self) -> bool {
        self.body.is_empty()
    }

    /// The row at a position below [`Self::len`].
    pub fn row(&self, position: usize) -> Row<'_> {
        Row { table: self, index: self.body[position] as usize }
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|position| self.row(position))
    }
}

impl<'a> Row<'a> {
    /// A cell, without the spaces around it.
    pub fn text(&self, column: usize) -> &'a str {
        self.table.grid.cell(self.index, column)
    }

    /// A cell as a finite number, or `None` if it is empty or marked as missing.
    pub fn number(&self, column: usize) -> std::result::Result<Option<f64>, String> {
        self.number_in(column, self.text(column))
    }

    /// Like [`Self::number`], for a part of the cell.
    pub fn number_in(&self, column: usize, text: &str) -> std::result::Result<Option<f64>, String> {
        number::parse(text, || self.table.grid.decimal_mark(Some(column)))
            .map_err(|why| format!("{}: \"{text}\" {why}", self.locate(column)))
    }

    /// The row's number as a spreadsheet shows it.
    pub fn line(&self) -> usize {
        self.table.grid.line(self.index)
    }

    /// The file, row and column, for messages.
    pub fn locate(&self, column: usize) -> String {
        let name = self.table.headers.get(column).filter(|name| !name.is_empty());
        let name = name.cloned().unwrap_or_else(|| (column + 1).to_string());
        format!("{}, row {}, column {name}", self.table.source(), self.line())
    }
}
