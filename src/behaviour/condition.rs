//! `COLUMN=VALUE`, as the filters take it.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::import::cells::unwrap;
use crate::table::column_key;

/// A column and the value that it should have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    /// The column's name.
    pub column: String,
    /// One value, or several between commas. Empty stands for an empty cell.
    pub value: String,
}

impl Condition {
    /// Whether a cell has the value, or one of them.
    pub fn holds_for(&self, cell: &str) -> bool {
        let cell = unwrap(cell);
        same_value(cell, self.value.trim()) || self.value.split(',').any(|value| same_value(cell, value.trim()))
    }

    /// The conditions by column: one of each group must hold, and every group.
    pub(super) fn by_column(conditions: &[Self]) -> Vec<Vec<&Self>> {
        let sorted = conditions.iter().sorted_by_key(|condition| column_key(&condition.column));
        let groups = sorted.chunk_by(|condition| column_key(&condition.column));
        groups.into_iter().map(|(_, group)| group.collect()).collect()
    }
}

/// Whether two cells say the same, whatever their case, and whether a number is written 1, 01 or 1.0.
pub(super) fn same_value(a: &str, b: &str) -> bool {
    if !a.is_ascii() && !b.is_ascii() {
        return a.nfc().flat_map(char::to_lowercase).eq(b.nfc().flat_map(char::to_lowercase));
    }
    // Long ids would round to one number.
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.abs() < 1e15);
    a.eq_ignore_ascii_case(b) || number(b).is_some_and(|b| number(a) == Some(b))
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (column, value) = text.split_once('=').ok_or("write it as COLUMN=VALUE, such as group=asian")?;
        Ok(Self { column: column.trim().to_owned(), value: value.to_owned() })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.column, self.value)
    }
}

/// `--keep` and `--drop`, with their columns found in one table.
pub(super) struct RowFilter<'a> {
    keep: Vec<(Option<usize>, Vec<&'a Condition>)>,
    drop: Vec<(Option<usize>, &'a Condition)>,
}

impl<'a> RowFilter<'a> {
    /// A column that `find` doesn't know counts as empty.
    pub fn new(keep: &'a [Condition], drop: &'a [Condition], find: impl Fn(&str) -> Option<usize>) -> Self {
        Self {
            keep: Condition::by_column(keep).into_iter().map(|any| (find(&any[0].column), any)).collect(),
            drop: drop.iter().map(|condition| (find(&condition.column), condition)).collect(),
        }
    }

    /// The option and the condition that rule a row out, if any does.
    pub fn rejects<'c>(&self, cell: impl Fn(usize) -> &'c str) -> Option<(&'static str, &'a Condition)> {
        let holds = |column: Option<usize>, condition: &Condition| condition.holds_for(column.map_or("", &cell));
        let unmet = self.keep.iter().find(|(column, any)| !any.iter().any(|condition| holds(*column, condition)));
        let met = || self.drop.iter().find(|(column, condition)| holds(*column, condition));
        unmet.map(|(_, any)| ("--keep", any[0])).or_else(|| met().map(|&(_, condition)| ("--drop", condition)))
    }
}
