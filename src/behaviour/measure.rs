//! What a response means, and which way its scale runs.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::Kind;

/// What a response means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// A larger number means more alike
    Similarity,
    /// A larger number means less alike
    Dissimilarity,
    /// The answer is "same" or "different"; in a matrix, the share of "same"
    SameDifferent,
}

impl Measure {
    /// A mean response turned so that larger is less alike. `scale` is the lowest and highest response.
    pub fn dissimilarity(self, value: f64, [low, high]: [f64; 2]) -> f64 {
        if self == Self::Dissimilarity { value } else { low + high - value }
    }

    /// What a cell of the mean matrix holds, for captions.
    pub fn cell_meaning(self) -> &'static str {
        match self {
            Self::Similarity => "mean similarity",
            Self::Dissimilarity => "mean dissimilarity",
            Self::SameDifferent => "share of \"same\" answers",
        }
    }
}

impl From<Kind> for Measure {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Similarity => Self::Similarity,
            Kind::SameDifferent => Self::SameDifferent,
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Similarity => "similarity",
            Self::Dissimilarity => "dissimilarity",
            Self::SameDifferent => "same-different",
        })
    }
}
