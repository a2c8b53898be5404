//! Task names, which are also folder names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Names that `results/` uses itself.
const RESERVED: [&str; 3] = ["spaces", "figures", "narrowing"];

/// A protocol's file name without `.toml`, or the name given to an import.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Task(String);

impl Task {
    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Task {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let allowed = |c: char| c.is_alphanumeric() || "-_".contains(c);
        if name.is_empty() || name.len() > 80 || !name.chars().all(allowed) {
            Err(format!("\"{name}\" can't name a task: use up to 80 letters, digits, - and _, without .toml"))
        } else if RESERVED.contains(&name.to_lowercase().as_str()) {
            Err(format!("\"{name}\" can't name a task, because the results folder uses it: choose another name"))
        } else {
            Ok(Self(name))
        }
    }
}

impl FromStr for Task {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        name.to_owned().try_into()
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
