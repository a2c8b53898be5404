//! The JSON file beside each trial log: all that is needed to understand and reproduce its rows.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::FrozenDesign;
use crate::protocol::{Design, Kind, Plan};
use crate::study::{Origin, Task, check_format_version, read_text};
use crate::{Error, Result};

/// The version of the trial log and its sidecar.
pub const FORMAT_VERSION: u32 = 1;

/// What a run was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sidecar {
    /// See [`FORMAT_VERSION`].
    pub format_version: u32,
    /// The facespace that began the run.
    pub program_version: String,
    /// The random part of the file's name.
    pub run: String,
    /// The protocol's name.
    pub task: Task,
    /// The kind of task.
    pub kind: Kind,
    /// Who answered.
    pub origin: Origin,
    /// The participant's id.
    pub participant: String,
    /// Which of the design's plans they got.
    pub slot: u64,
    /// The session, from 1.
    pub session: usize,
    /// How many sessions the plan has.
    pub sessions: usize,
    /// Trials planned for this session, of every phase.
    pub planned_trials: usize,
    /// Test trials planned for the participant, over all sessions.
    pub planned_test_trials: usize,
    /// Whether the response keys were reversed.
    pub keys_reversed: bool,
    /// Answers to the protocol's questions, by name. Only a participant's first run has them.
    pub answers: BTreeMap<String, String>,
    /// The simulated observer, if it wasn't a person.
    pub observer: Option<SimulatedObserver>,
    /// The computer's name. Only that computer appends to the run, so merged copies never diverge.
    pub computer: String,
    /// The start, and each resumption.
    pub sittings: Vec<Sitting>,
    /// The protocol, seed and stimuli.
    pub design: FrozenDesign,
}

/// How a simulated observer judged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimulatedObserver {
    /// The face space.
    pub model: String,
    /// The agreement with the other observers that the noise was set for.
    pub consistency: f64,
    /// The noise's SD, in SDs of the distances between different people.
    pub noise: f64,
    /// The seed of the noise.
    pub seed: u64,
}

/// One unbroken stay at the screen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sitting {
    /// The moment from which its rows' onsets count.
    pub started: jiff::Timestamp,
    /// The facespace that ran it.
    pub program_version: String,
    /// What it was shown on.
    pub display: Display,
}

/// The screen, as far as software can know it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Display {
    /// The monitor's name.
    pub monitor: String,
    /// The graphics adapter and its driver.
    pub graphics: String,
    /// The monitor's width and height in pixels.
    pub screen_px: [u32; 2],
    /// The window's.
    pub window_px: [u32; 2],
    /// A face's.
    pub face_px: [u32; 2],
    /// The width of the screen's picture.
    pub screen_width_cm: f64,
    /// From the eyes to the screen.
    pub distance_cm: f64,
    /// False if the two lengths were assumed, as only a pilot may.
    pub calibrated: bool,
    /// The measured refresh rate, if drawing was tied to it.
    pub refresh_hz: Option<f64>,
}

impl Sidecar {
    /// For a run that is about to begin, with a random name of its own.
    pub fn new(
        design: &Design,
        frozen: FrozenDesign,
        origin: Origin,
        participant: &str,
        plan: &Plan,
        session: usize,
    ) -> Self {
        let protocol = design.protocol();
        Self {
            format_version: FORMAT_VERSION,
            program_version: crate::VERSION.to_owned(),
            // The one draw that must not follow from the seed: two booths have the same seed.
            run: format!("{:08x}", rand::random::<u32>()),
            task: protocol.task().clone(),
            kind: protocol.kind,
            origin,
            participant: participant.to_owned(),
            slot: plan.slot,
            session,
            sessions: protocol.design.sessions,
            planned_trials: plan.session(session).len(),
            planned_test_trials: design.test_trials(),
            keys_reversed: plan.keys_reversed,
            answers: BTreeMap::new(),
            observer: None,
            computer: String::new(),
            sittings: Vec::new(),
            design: frozen,
        }
    }

    /// The run's file name, without its extension.
    pub fn file_stem(&self) -> String {
        format!("sub-{}_ses-{}_run-{}", self.participant, self.session, self.run)
    }

    /// The person in an image of this run.
    pub fn identity_of(&self, image: &str) -> Option<&str> {
        self.design.images.get(image).map(|image| image.identity.as_str())
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let text = read_text(path)?;
        let damaged = |error| {
            Error::new(format!("{} is damaged: {error}", path.display()), "Restore it from a copy of the study.")
        };
        let version = serde_json::from_str::<Versioned>(&text).map_err(damaged)?.format_version;
        check_format_version(path, version, FORMAT_VERSION)?;
        serde_json::from_str(&text).map_err(damaged)
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec_pretty(self).expect("a sidecar is plain data")
    }
}
