//! The design as it was when a run began, and how another differs from it.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;
use crate::protocol::{Design, Settings};
use crate::stimuli::Stimulus;

/// Settings that change no trial, or that count only through the faces and trials that they select.
const FREE_TO_CHANGE: [&str; 10] = [
    "format_version",
    "text",
    "questions",
    "response.labels",
    "display.photodiode",
    "design.trial_list",
    "faces.count",
    "faces.at_most",
    "faces.names",
    "faces.where",
];

/// Everything that decides what a participant sees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FrozenDesign {
    /// Equal for runs that may be pooled.
    pub fingerprint: String,
    /// The study's seed.
    pub seed: u64,
    /// The whole protocol, with its wording.
    pub protocol: Settings,
    /// The tested identities.
    pub tested: Vec<String>,
    /// A hash of the pairs, or of the lab's trial list.
    pub trials_hash: String,
    /// Every image that a plan can show, by its name in `stimuli.csv`.
    pub images: BTreeMap<String, ImageRecord>,
}

/// One stimulus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageRecord {
    /// The person.
    pub identity: String,
    /// The expression.
    pub expression: String,
    /// The file's BLAKE3 hash.
    pub hash: String,
    /// False if only practice shows it.
    pub tested: bool,
}

impl FrozenDesign {
    /// Records a design as it is now, and takes its fingerprint.
    pub fn of(design: &Design) -> Result<Self> {
        let (set, cast) = (design.set(), design.cast());
        let hashes = set.hashes()?;
        let mut images = BTreeMap::new();
        for (people, tested) in [(&cast.practice, false), (&cast.tested, true)] {
            for &index in people.iter().flat_map(|person| person.looks.iter().flatten()) {
                let Stimulus { image, identity, expression, .. } = set.stimuli()[index].clone();
                images.insert(image, ImageRecord { identity, expression, hash: hashes[index].clone(), tested });
            }
        }
        let (seed, protocol) = (design.seed(), Settings::clone(design.protocol()));
        let (tested, trials_hash) = (design.tested_names(), design.trials_hash());
        let mut design = Self { fingerprint: String::new(), seed, protocol, tested, trials_hash, images };
        let shown = design.images.iter().filter(|(_, image)| image.tested).collect_vec();
        let parts = serde_json::json!([seed, design.fixed_settings(), design.tested, design.trials_hash, shown]);
        design.fingerprint = blake3::hash(parts.to_string().as_bytes()).to_hex()[..16].to_owned();
        Ok(design)
    }

    /// What is different in `now`, in words. Runs may be pooled only if nothing is.
    pub fn changes(&self, now: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        if self.seed != now.seed {
            changes.push(format!("the seed in study.toml was {}, and is now {}", self.seed, now.seed));
        }
        let show = |value: &Value| if value.is_null() { "not set".to_owned() } else { value.to_string() };
        for ((name, old), new) in self.fixed_settings().iter().zip(now.fixed_settings().values()) {
            if old != new {
                changes.push(format!("{name} was {}, and is now {}", show(old), show(new)));
            }
        }
        // Labels are wording, but the same ones in another order turn the scale round.
        let (old, new) = (&self.protocol.response.labels[..], &now.protocol.response.labels[..]);
        if old.len() > 1 && old != new && (old.first() == new.last() || old.last() == new.first()) {
            changes.push("response.labels now run the other way".to_owned());
        }
        for (these, those, what) in [(self, now, "no longer tested"), (now, self, "newly tested")] {
            let names = these.tested.iter().filter(|name| !those.tested.contains(name)).collect_vec();
            if !names.is_empty() {
                let more = if names.len() > 8 { format!(" and {} more", names.len() - 8) } else { String::new() };
                changes.push(format!("identities {what}: {}{more}", names.iter().take(8).join(", ")));
            }
        }
        for (name, old) in &self.images {
            match now.images.get(name) {
                Some(new) if old.hash != new.hash => changes.push(format!("the stimulus {name} has changed")),
                Some(new) if (&old.identity, &old.expression) != (&new.identity, &new.expression) => {
                    changes.push(format!("the stimulus {name} has another identity or expression in stimuli.csv"));
                }
                None if old.tested && self.tested == now.tested => changes.push(format!("the stimulus {name} is gone")),
                _ => {}
            }
        }
        if changes.is_empty() && self.trials_hash != now.trials_hash {
            changes.push("the trial list, the images in use or the groups that faces are paired within".to_owned());
        }
        changes
    }

    /// Each setting that may not change, under a name such as `timing.face_ms`.
    fn fixed_settings(&self) -> BTreeMap<String, Value> {
        let Ok(Value::Object(tables)) = serde_json::to_value(&self.protocol) else {
            unreachable!("settings are a table")
        };
        let is_fixed = |name: &str| !FREE_TO_CHANGE.contains(&name);
        let flatten = |(table, value): (String, Value)| match value {
            Value::Object(settings) => {
                settings.into_iter().map(|(key, value)| (format!("{table}.{key}"), value)).collect()
            }
            value => vec![(table, value)],
        };
        let tables = tables.into_iter().filter(|(table, _)| is_fixed(table));
        tables.flat_map(flatten).filter(|(name, _)| is_fixed(name)).collect()
    }
}
