//! Lays the trials of several sources out as one table.

use itertools::Itertools;
use rayon::prelude::*;

use super::source::Source;
use crate::behaviour::{IMPORT_COLUMNS, Measure};
use crate::table::{Writer, column_key};

/// Rows that one thread writes at a time.
const CHUNK: usize = 1 << 15;

/// The stored table's bytes.
pub(super) fn table(sources: Vec<Source>, measure: Measure) -> Vec<u8> {
    let kept = sources.iter().map(kept_columns).collect_vec();
    let names = kept.iter().flatten().map(|(name, _)| name.as_str()).unique_by(|name| column_key(name)).collect_vec();
    let mut parts = vec![Writer::new(IMPORT_COLUMNS.iter().map(|c| c.name).chain(names.iter().copied())).into_bytes()];
    for ((number, source), kept) in (1_u32..).zip(sources).zip(&kept) {
        let own =
            |name: &&str| kept.iter().find(|(own, _)| column_key(own) == column_key(name)).map(|(_, column)| *column);
        let columns = names.iter().map(own).collect_vec();
        parts.par_extend(source.trials.par_chunks(CHUNK).map(|trials| {
            let mut writer = Writer::headless();
            for trial in trials {
                let row = source.table.as_ref().map(|table| table.row(trial.row as usize));
                writer.text(&source.participants.texts[trial.participant as usize]);
                trial.faces.iter().for_each(|&name| writer.text(&source.names.texts[name as usize]));
                match (measure, trial.value) {
                    (Measure::SameDifferent, 1.0) => writer.text("same"),
                    (Measure::SameDifferent, 0.0) => writer.text("different"),
                    (_, value) => writer.number(Some(value)),
                }
                for value in [trial.rt_ms, Some(f64::from(number)), row.map(|row| row.line() as f64)] {
                    writer.number(value);
                }
                columns.iter().for_each(|&column| writer.text(row.zip(column).map_or("", |(row, c)| row.text(c))));
                writer.end_row();
            }
            writer.into_bytes()
        }));
    }
    // Each part is freed once it is copied, so a large import is never in memory twice.
    let mut bytes = Vec::with_capacity(parts.iter().map(Vec::len).sum());
    parts.into_iter().for_each(|part| bytes.extend(part));
    bytes
}

/// The names that a source's other columns are stored under. One that the table uses itself gets `original_`.
fn kept_columns(source: &Source) -> Vec<(String, usize)> {
    let mut taken = IMPORT_COLUMNS.iter().map(|column| column_key(column.name)).collect_vec();
    let mut name = |written: &str| {
        let mut name = written.to_owned();
        while taken.contains(&column_key(&name)) {
            name.insert_str(0, "original_");
        }
        taken.push(column_key(&name));
        name
    };
    let headers = source.table.as_ref().map_or(&[][..], |table| table.headers());
    source.kept.iter().map(|&column| (name(&headers[column]), column)).collect()
}
