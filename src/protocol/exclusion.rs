//! The `[exclusion]` table: who is left out of analyses.

use serde::{Deserialize, Deserializer, Serialize};

use super::source::Source;
use super::{Protocol, Texts};
use crate::Result;
use crate::study::{Study, Task};

/// Rules for leaving participants out. None is set by default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exclusion {
    /// Left out by name.
    #[serde(deserialize_with = "names")]
    pub participants: Vec<String>,
    /// The lowest correlation with the mean of the rest.
    pub min_consistency: Option<f64>,
    /// The lowest share of catch trials answered rightly.
    pub min_catch_accuracy: Option<f64>,
    /// The largest share of answers faster than `too_fast_ms`.
    pub max_too_fast_share: Option<f64>,
    /// What counts as too fast; see [`Self::too_fast_limit_ms`].
    pub too_fast_ms: Option<f64>,
    /// The longest run of one answer.
    pub max_same_key_run: Option<usize>,
    /// The lowest sensitivity, in same/different tasks.
    pub min_d_prime: Option<f64>,
}

fn names<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<String>, D::Error> {
    Ok(Texts::deserialize(deserializer)?.0)
}

/// A protocol file that describes no task of its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesOnly {
    #[serde(rename = "format_version")]
    _format_version: Option<u32>,
    #[serde(default)]
    exclusion: Exclusion,
}

impl Exclusion {
    /// A task's rules, from its protocol or from a protocol file that holds nothing else.
    pub fn load(study: &Study, task: &Task) -> Result<Self> {
        match Source::own(study, task)? {
            Some(source) if source.holds_only_rules() => Self::alone_in(&source),
            Some(source) => Ok(Protocol::from_source(task, source)?.settings.exclusion),
            None => Ok(Self::default()),
        }
    }

    /// The response time below which an answer is too fast to be a judgement.
    pub fn too_fast_limit_ms(&self) -> f64 {
        self.too_fast_ms.unwrap_or(200.0)
    }

    pub(super) fn alone_in(source: &Source) -> Result<Self> {
        let rules = source.parse::<RulesOnly>()?.exclusion;
        source.refuse(rules.mistakes())?;
        Ok(rules)
    }

    pub(super) fn mistakes(&self) -> Vec<(&'static str, String)> {
        super::mistakes::out_of_range([
            ("exclusion.min_consistency", self.min_consistency, -1.0..=1.0),
            ("exclusion.min_catch_accuracy", self.min_catch_accuracy, 0.0..=1.0),
            ("exclusion.max_too_fast_share", self.max_too_fast_share, 0.0..=1.0),
            ("exclusion.too_fast_ms", self.too_fast_ms, 10.0..=60_000.0),
            ("exclusion.min_d_prime", self.min_d_prime, -10.0..=10.0),
        ])
    }
}
