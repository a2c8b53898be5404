//! Spreadsheets: .xlsx, .xls and .ods.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetType, SheetVisible};

use super::grid::Grid;
use crate::{Error, IoContext, Result};

/// A grid for each visible sheet.
pub(super) fn read(path: &Path) -> Result<Vec<Grid>> {
    let unreadable = |error: calamine::Error| {
        Error::new(
            format!("{} can't be read as a spreadsheet: {error}", path.display()),
            "Open it, remove any password, and save it as .xlsx or CSV.",
        )
    };
    let bytes = std::fs::read(path).cannot("read", path)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(unreadable)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let read_sheet = |sheet: calamine::Sheet| {
        let range = workbook.worksheet_range(&sheet.name).map_err(unreadable)?;
        let mut grid = Grid::new(path, Some(sheet.name), None);
        for (line, cells) in (range.start().map_or(0, |(row, _)| row as usize) + 1..).zip(range.rows()) {
            grid.push(line, cells.iter().map(text));
        }
        Ok(grid)
    };
    sheets.into_iter().map(read_sheet).collect()
}

fn text(cell: &Data) -> String {
    match cell {
        // Excel stores a date as a count of days, which must not pass for a rating or a name.
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        other => other.to_string(),
    }
}
