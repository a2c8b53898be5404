//! The `[text]` table: everything that a participant reads.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Texts;

/// A page or a label. `protocols/parts/wording.toml` shows where each one appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names of settings")]
pub enum Phrase {
    Consent,
    Agree,
    Decline,
    Declined,
    Instructions,
    GoOn,
    Skip,
    Practice,
    Correct,
    Incorrect,
    Chosen,
    TooSlow,
    Start,
    Break,
    Paused,
    ConfirmStop,
    Stop,
    End,
    Close,
    SpaceKey,
    EnterKey,
    Pilot,
}

/// The text of each phrase. Consent and instructions may have several pages.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wording(pub(super) BTreeMap<Phrase, Texts>);

impl Wording {
    /// A phrase's pages, without empty ones.
    pub fn pages(&self, phrase: Phrase) -> Vec<&str> {
        let pages = self.0.get(&phrase).into_iter().flat_map(|pages| pages.iter());
        pages.map(|page| page.trim()).filter(|page| !page.is_empty()).collect()
    }

    /// A phrase as one text.
    pub fn get(&self, phrase: Phrase) -> String {
        self.pages(phrase).join("\n\n")
    }

    /// Every text.
    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.0.values().flat_map(|pages| pages.iter())
    }
}
