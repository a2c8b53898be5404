//! What a protocol file can say, and what holds where it is silent.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Colour, Exclusion, Key, Kind, Texts, Wording};

/// A protocol file's contents.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The version of the protocol format.
    #[serde(default = "first_version")]
    pub format_version: u32,
    /// The kind of task.
    #[serde(rename = "task")]
    pub kind: Kind,
    /// Which faces are tested.
    #[serde(default)]
    pub faces: Faces,
    /// How many trials of each sort.
    #[serde(default)]
    pub design: Counts,
    /// How the faces look.
    #[serde(default)]
    pub display: Appearance,
    /// How long each part of a trial lasts.
    #[serde(default)]
    pub timing: Timing,
    /// How answers are given.
    #[serde(default)]
    pub response: Response,
    /// All that the participant reads.
    #[serde(default)]
    pub text: Wording,
    /// Asked once, after consent.
    #[serde(default)]
    pub questions: Vec<Question>,
    /// Who is left out of analyses. Not stored with the data, since it may name other participants.
    #[serde(default, skip_serializing)]
    pub exclusion: Exclusion,
}

pub(super) fn first_version() -> u32 {
    1
}

/// The `[faces]` table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Faces {
    /// Exactly this many identities.
    pub count: Option<usize>,
    /// This many identities, or all if there are fewer.
    pub at_most: Option<usize>,
    /// These identities.
    pub names: Texts,
    /// Only images with one of these values in each of these columns.
    #[serde(rename = "where")]
    pub attributes: BTreeMap<String, Texts>,
    /// Pair only identities that share this column's value.
    pub pair_within: Option<String>,
    /// The two expressions of a trial, or one for both faces.
    pub expressions: Texts,
}

/// The `[design]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Counts {
    /// Test trials for each participant; by default, enough for every pair once.
    pub trials: Option<usize>,
    /// The share of test trials that show one person twice.
    pub same_share: Option<f64>,
    /// Visits.
    pub sessions: usize,
    /// Blocks in each session.
    pub blocks: usize,
    /// Practice trials before each session.
    pub practice: usize,
    /// Extra trials that show one photo twice.
    pub catch: usize,
    /// Extra trials that show an earlier one again.
    pub repeats: usize,
    /// The lab's own test trials: a table in the protocols folder.
    pub trial_list: Option<String>,
    /// Whether each participant gets the trial list in an order of their own.
    pub shuffle: bool,
}

impl Default for Counts {
    fn default() -> Self {
        let (trials, same_share, trial_list) = (None, None, None);
        Self {
            trials,
            same_share,
            sessions: 1,
            blocks: 1,
            practice: 0,
            catch: 0,
            repeats: 0,
            trial_list,
            shuffle: false,
        }
    }
}

/// The `[display]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Appearance {
    /// A face's width, in degrees of visual angle.
    pub width_deg: f64,
    /// A face's height.
    pub height_deg: f64,
    /// The space between two faces side by side.
    pub gap_deg: f64,
    /// The colour of the screen.
    pub background: Colour,
    /// Whether faces are upside down.
    pub inverted: bool,
    /// Whether a corner patch is white while a face is shown.
    pub photodiode: bool,
}

impl Default for Appearance {
    fn default() -> Self {
        let background = Colour([0x30; 3]);
        Self { width_deg: 3.1, height_deg: 4.6, gap_deg: 1.5, background, inverted: false, photodiode: false }
    }
}

/// The `[timing]` table, in milliseconds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timing {
    /// The cross.
    pub fixation_ms: f64,
    /// Each face, where they come one after the other.
    pub face_ms: f64,
    /// The mask after the first face.
    pub mask_ms: f64,
    /// The blank before the second face.
    pub gap_ms: f64,
    /// Feedback in practice.
    pub feedback_ms: f64,
    /// The blank after a trial.
    pub between_trials_ms: f64,
    /// How long an answer may take, from the onset of the last face.
    pub deadline_ms: Option<f64>,
    /// How far a face's duration may be off before its trial is shown again.
    pub tolerance_ms: f64,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            fixation_ms: 100.0,
            face_ms: 400.0,
            mask_ms: 0.0,
            gap_ms: 400.0,
            feedback_ms: 800.0,
            between_trials_ms: 500.0,
            deadline_ms: None,
            tolerance_ms: 20.0,
        }
    }
}

/// The `[response]` table. Loading fills in what is left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Response {
    /// The length of the scale, as a short way to ask for the keys 1, 2, 3 and so on.
    #[serde(skip_serializing)]
    pub points: Option<usize>,
    /// A key for each answer, in the answers' order.
    pub keys: Vec<Key>,
    /// A label for each answer, or for the first and the last.
    pub labels: Texts,
    /// Whether an answer can be clicked.
    pub mouse: Option<bool>,
    /// Whether half of the participants get the keys in reverse.
    pub counterbalance: bool,
}

/// One of the `[[questions]]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// What the answer is stored under.
    pub name: String,
    /// What the participant reads.
    pub text: String,
    /// Up to nine answers to choose from. With none, the answer is typed.
    #[serde(default)]
    pub choices: Texts,
}
