//! JSON records, as jsPsych and OSWeb save them: one list, or a list or record on each line.

use std::borrow::Cow;
use std::path::Path;

use itertools::Itertools;
use serde_json::{Map, Value};

use super::grid::Grid;
use crate::{Error, Result};

/// A key for each column past this would make a table that is nearly all holes.
const MOST_COLUMNS: usize = 5_000;

pub(super) fn is_json(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    rest.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

/// A row for each record, numbered from 1. Nested values stay JSON, as they do in jsPsych's own CSV.
pub(super) fn read(path: &Path, text: &str) -> Result<Grid> {
    let refuse = |problem: String| Error::new(format!("{}: {problem}", path.display()), "Export it again, or as CSV.");
    let mut records = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        collect(value.map_err(|error| refuse(format!("the JSON is damaged: {error}")))?, &mut records);
    }
    let names = records.iter().flat_map(Map::keys).unique().collect_vec();
    if names.len() > MOST_COLUMNS {
        return Err(refuse(format!("the records have more than {MOST_COLUMNS} different fields")));
    }
    let mut grid = Grid::new(path, None, None);
    grid.push(0, &names);
    for (number, record) in (1..).zip(&records) {
        let cell = |name: &&String| match record.get(*name) {
            None | Some(Value::Null) => Cow::Borrowed(""),
            Some(Value::String(text)) => Cow::Borrowed(text.as_str()),
            Some(other) => Cow::Owned(other.to_string()),
        };
        grid.push(number, names.iter().map(cell));
    }
    Ok(grid)
}

fn collect(value: Value, records: &mut Vec<Map<String, Value>>) {
    let is_list = |value: &Value| value.get(0).is_some_and(Value::is_object);
    match value {
        Value::Array(items) => items.into_iter().for_each(|item| collect(item, records)),
        Value::Object(mut record) => {
            let Some(key) = ["trials", "data"].into_iter().find(|&key| record.get(key).is_some_and(is_list)) else {
                return records.push(record);
            };
            // What stands beside the list, such as the participant's id, belongs to each of its trials.
            let first = records.len();
            collect(record.shift_remove(key).unwrap_or_default(), records);
            record.retain(|_, value| !value.is_object() && !value.is_array());
            for trial in &mut records[first..] {
                for (name, value) in &record {
                    trial.entry(name).or_insert_with(|| value.clone());
                }
            }
        }
        _ => {}
    }
}
