//! The kinds of task. Everything in which they differ is here.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What the participant is asked about two faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Side by side until a rating is given.
    Similarity,
    /// One after the other, then "same" or "different".
    SameDifferent,
}

/// A response, as its position among a task's choices: ratings from least to most similar, or same then different.
pub type Answer = usize;

const SAME: Answer = 0;
const DIFFERENT: Answer = 1;

impl Kind {
    /// The name in a protocol, which is also that of the paper's protocol for this task.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Similarity => "similarity",
            Self::SameDifferent => "same-different",
        }
    }

    /// Whether the faces come one after the other, each for a fixed time.
    pub fn is_sequential(self) -> bool {
        self == Self::SameDifferent
    }

    /// How many response keys it may have.
    pub(super) fn key_counts(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Similarity => 2..=11,
            Self::SameDifferent => 2..=2,
        }
    }

    /// The placeholders for the keys of the first and the last answer.
    pub fn key_placeholders(self) -> [&'static str; 2] {
        match self {
            Self::Similarity => ["least_key", "most_key"],
            Self::SameDifferent => ["same_key", "different_key"],
        }
    }

    /// An answer as the log's `response` column has it.
    pub fn response(self, answer: Answer) -> String {
        match self {
            Self::Similarity => (answer + 1).to_string(),
            Self::SameDifferent => if answer == SAME { "same" } else { "different" }.to_owned(),
        }
    }

    /// Whether an answer is right, where there is a right one. One photo shown twice belongs in the scale's top third.
    pub fn is_correct(self, answer: Answer, choices: usize, same_person: bool, catch: bool) -> Option<bool> {
        match self {
            Self::Similarity => catch.then_some(3 * (answer + 1) > 2 * choices),
            Self::SameDifferent => Some((answer == SAME) == same_person),
        }
    }

    /// How a simulated observer divides different-person pairs among the answers, from the nearest to the farthest.
    pub fn simulated_shares(self, choices: usize) -> Vec<(Answer, f64)> {
        match self {
            Self::Similarity => (0..choices).rev().map(|answer| (answer, 1.0 / choices as f64)).collect(),
            Self::SameDifferent => vec![(SAME, 0.15), (DIFFERENT, 0.85)],
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
