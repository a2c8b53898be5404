//! Which participants, faces and trials an analysis is limited to.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Condition;
use crate::{Error, Result};

/// The options that `matrix`, `compare` and `export` share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct Selection {
    /// Use the simulated participants, even where there are real ones
    #[arg(long)]
    pub simulated: bool,
    /// Only participants with this value in participants.csv or among their answers
    #[arg(long, value_name = "COL=V")]
    pub participants_where: Vec<Condition>,
    /// Only pairs in which both faces have this value in stimuli.csv
    #[arg(long, value_name = "COL=V")]
    pub faces_where: Vec<Condition>,
    /// Only trials with this value in a column of the log or the imported file
    #[arg(long, value_name = "COL=V")]
    pub keep: Vec<Condition>,
    /// Leave out trials with this value
    #[arg(long, value_name = "COL=V")]
    pub drop: Vec<Condition>,
    /// The attribute that divides participants into groups [default: group]
    #[arg(long, value_name = "COL")]
    pub participants_by: Option<String>,
    /// The attribute that divides faces into groups [default: group]
    #[arg(long, value_name = "COL")]
    pub faces_by: Option<String>,
}

impl Selection {
    /// The filters in words, if there are any.
    pub fn describe(&self) -> Option<String> {
        let filters = [
            ("participants with", &self.participants_where),
            ("faces with", &self.faces_where),
            ("trials with", &self.keep),
            ("trials without", &self.drop),
        ];
        let mut used = filters.iter().filter(|(_, conditions)| !conditions.is_empty()).peekable();
        used.peek()?;
        Some(used.map(|(what, conditions)| format!("{what} {}", conditions.iter().join(", "))).join("; "))
    }
}

/// Which of `count` things meet the conditions. `values` gives each one's value in a column.
pub(super) fn matching(
    what: &str,
    count: usize,
    conditions: &[Condition],
    values: impl Fn(&str) -> Result<Vec<Option<String>>>,
) -> Result<Vec<bool>> {
    let mut chosen = vec![true; count];
    for any in Condition::by_column(conditions) {
        let values = values(&any[0].column)?;
        let holds = |condition: &Condition, value: &Option<String>| condition.holds_for(value.as_deref().unwrap_or(""));
        if let Some(unmet) = any.iter().find(|condition| !values.iter().any(|value| holds(condition, value))) {
            let known = values.iter().flatten().unique().take(20).join(", ");
            return Err(Error::new(format!("no {what} has {unmet}"), format!("The values there are: {known}.")));
        }
        for (chosen, value) in chosen.iter_mut().zip(&values) {
            *chosen &= any.iter().any(|condition| holds(condition, value));
        }
    }
    Ok(chosen)
}
