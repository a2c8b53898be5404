//! A lab's own list of test trials.

use std::path::Path;

use super::Protocol;
use crate::stimuli::StimulusSet;
use crate::table::{Names, Row, Table};
use crate::{Error, Result};

/// One row of the list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Listed {
    pub images: [usize; 2],
    /// From 0, counted through all sessions.
    pub block: usize,
}

/// The rows, by block and otherwise in the file's order. Without a `block` column they are divided evenly.
pub(super) fn read(path: &Path, protocol: &Protocol, set: &StimulusSet) -> Result<Vec<Listed>> {
    let table = Table::read(path, &["image_a", "image_b"])?;
    protocol.check_trial_limit(table.len())?;
    let columns = [table.require("image_a")?, table.require("image_b")?];
    let (sessions, blocks) = (protocol.design.sessions, protocol.design.blocks);
    let names = Names::new(set.stimuli().iter().map(|stimulus| &stimulus.image));
    let [session_column, block_column] = ["session", "block"].map(|name| table.column(name));
    if sessions > 1 && session_column.is_none() && block_column.is_some()
        || blocks > 1 && session_column.is_some() && block_column.is_none()
    {
        return Err(Error::new(
            format!("{} has only one of the columns session and block", path.display()),
            "Give both, or neither to have its trials divided evenly.",
        ));
    }
    let (mut listed, mut problems) = (Vec::new(), Vec::new());
    for (index, row) in table.rows().enumerate() {
        let image =
            |column| names.find(row.text(column)).map_err(|problem| format!("{}: {problem}", row.locate(column)));
        let place = [(session_column, sessions, "design.sessions"), (block_column, blocks, "design.blocks")]
            .map(|(column, most, setting)| column.map_or(Ok(0), |column| position(&row, column, most, setting)));
        match (columns.map(image), place) {
            ([Ok(a), Ok(b)], [Ok(session), Ok(block)]) => {
                let even = index * sessions * blocks / table.len();
                let block = session_column.or(block_column).map_or(even, |_| session * blocks + block);
                listed.push(Listed { images: [a, b], block });
            }
            (images, place) => problems.extend(images.into_iter().chain(place).filter_map(|cell| cell.err())),
        }
    }
    if problems.is_empty() {
        listed.sort_by_key(|trial| trial.block);
        let empty =
            (0..sessions * blocks).filter(|block| listed.binary_search_by_key(block, |trial| trial.block).is_err());
        problems.extend(
            empty.map(|block| format!("session {}, block {} has no trial", block / blocks + 1, block % blocks + 1)),
        );
    }
    let heading = format!("the trial list {} can't be used", path.display());
    Error::unless_empty(&heading, &problems, "Name images as in stimuli.csv, and number sessions and blocks from 1.")?;
    Ok(listed)
}

fn position(row: &Row<'_>, column: usize, most: usize, setting: &str) -> std::result::Result<usize, String> {
    let number = row.number(column)?.filter(|number| number.fract() == 0.0 && (1.0..=most as f64).contains(number));
    let problem = || format!("{}: \"{}\" is not from 1 to {most} ({setting})", row.locate(column), row.text(column));
    number.map(|number| number as usize - 1).ok_or_else(problem)
}
