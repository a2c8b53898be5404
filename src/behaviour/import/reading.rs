//! What the user says about the files' columns.

use serde::{Deserialize, Serialize};

use crate::behaviour::{Condition, Measure};
use crate::{Error, Result};

/// The unit of response times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    /// Seconds
    S,
    /// Milliseconds
    Ms,
}

/// Which columns hold what. With none named, the files are matrices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct Reading {
    /// The column that names one face
    #[arg(long, value_name = "COL")]
    pub a: Option<String>,
    /// The column that names the other; the same column if it holds both, as in jsPsych
    #[arg(long, value_name = "COL")]
    pub b: Option<String>,
    /// The column of responses, or several if each row fills one of them
    #[arg(long, value_name = "COL[,COL]", value_delimiter = ',')]
    pub response: Vec<String>,
    /// In place of --response: the column that says whether a same/different answer was right
    #[arg(long, value_name = "COL[,COL]", value_delimiter = ',', conflicts_with = "response")]
    pub accuracy: Vec<String>,
    /// The column of participants' ids [default: each file is a participant]
    #[arg(long, value_name = "COL")]
    pub participant: Option<String>,
    /// The column of response times
    #[arg(long, value_name = "COL[,COL]", value_delimiter = ',')]
    pub rt: Vec<String>,
    /// Their unit [default: told from their size]
    #[arg(long, value_name = "UNIT", requires = "rt")]
    pub rt_unit: Option<TimeUnit>,
    /// The response that means "same"
    #[arg(long, value_name = "V", requires = "different", allow_hyphen_values = true)]
    pub same: Vec<String>,
    /// The response that means "different"
    #[arg(long, value_name = "V", requires = "same", allow_hyphen_values = true)]
    pub different: Vec<String>,
    /// Take only rows with this value
    #[arg(long, value_name = "COL=V")]
    pub keep: Vec<Condition>,
    /// Leave out rows with this value
    #[arg(long, value_name = "COL=V")]
    pub drop: Vec<Condition>,
    /// How names give identities, such as {identity}_{expression}
    #[arg(long, value_name = "P")]
    pub pattern: Option<String>,
}

impl Reading {
    /// Whether any column of trials is named.
    pub fn names_columns(&self) -> bool {
        self.a.is_some() || self.b.is_some() || !self.answers().is_empty()
    }

    /// Whether enough are named to read trials.
    pub fn is_complete(&self) -> bool {
        self.a.is_some() && self.b.is_some() && !self.answers().is_empty()
    }

    pub(super) fn answers(&self) -> &[String] {
        if self.accuracy.is_empty() { &self.response } else { &self.accuracy }
    }

    /// Every column that the options name.
    pub(super) fn columns(&self) -> Vec<&str> {
        let single = [&self.a, &self.b, &self.participant].into_iter().flatten();
        single.chain(self.answers()).chain(&self.rt).map(String::as_str).collect()
    }

    /// Refuses options that would do nothing, or contradict each other.
    pub(super) fn check(&self, measure: Measure) -> Result<()> {
        let refuse = |problem: &str, advice: &str| Err(Error::new(problem, advice));
        if measure != Measure::SameDifferent && !(self.accuracy.is_empty() && self.same.is_empty()) {
            let problem = "--accuracy, --same and --different are for same/different answers";
            return refuse(problem, "Use --measure same-different, or leave them out.");
        }
        if !self.accuracy.is_empty() && !self.same.is_empty() {
            return refuse("--accuracy needs no --same and --different", "Leave them out, or use --response.");
        }
        if self.same.iter().any(|same| self.different.iter().any(|different| same.eq_ignore_ascii_case(different))) {
            return refuse("--same and --different name one response", "Give each its own value.");
        }
        if !self.names_columns() && *self != (Self { pattern: self.pattern.clone(), ..Self::default() }) {
            return refuse(
                "a matrix has no columns to name or filter by",
                "Give only --task, --measure and --pattern.",
            );
        }
        Ok(())
    }
}
