//! Where a result's data came from, which every table and figure of it repeats.

use serde::{Deserialize, Serialize};

use crate::behaviour::TaskData;
use crate::stimuli::StimulusSet;
use crate::study::Origin;
use crate::table::{Cell, Writer};

/// The stimulus set, for a Methods paragraph.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetFacts {
    /// How many images.
    pub images: usize,
    /// Of how many people.
    pub identities: usize,
    /// How they were made.
    pub description: String,
    /// Whether `generate` drew them.
    pub synthetic: bool,
}

impl From<&StimulusSet> for SetFacts {
    fn from(set: &StimulusSet) -> Self {
        let (images, identities) = (set.stimuli().len(), set.identities().len());
        Self { images, identities, description: set.description(), synthetic: set.is_synthetic() }
    }
}

/// The faces and the responses behind a result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    /// The stimuli, if the study has them.
    pub set: Option<SetFacts>,
    /// If no person gave the responses: what did, such as "observers who judge by ica-lab".
    pub simulated: Option<String>,
    /// Any limits on participants, faces or trials, as they were typed.
    pub selection: Option<String>,
}

impl Provenance {
    /// Of a task's data.
    pub fn of(data: &TaskData, set: Option<&StimulusSet>) -> Self {
        let simulated =
            (data.origin == Origin::Simulated).then(|| Self::observers(data.observer.as_deref().unwrap_or("a model")));
        Self { set: set.map(SetFacts::from), simulated, selection: data.selection.describe() }
    }

    /// Of something that no person took part in.
    pub fn simulation(set: &StimulusSet, source: String) -> Self {
        Self { set: Some(set.into()), simulated: Some(source), selection: None }
    }

    /// Simulated observers, in words.
    pub fn observers(model: &str) -> String {
        format!("observers who judge by {model}")
    }

    /// The label that a simulated result carries wherever it shows.
    pub fn stamp(&self) -> Option<String> {
        let synthetic = self.set.as_ref().is_some_and(|set| set.synthetic);
        match &self.simulated {
            Some(source) => {
                Some(format!("Simulated data: {source}{}", if synthetic { ", on synthetic faces" } else { "" }))
            }
            None => synthetic.then(|| "Synthetic faces".to_owned()),
        }
    }

    /// A table whose last column says whether its rows are simulated. `header` is separated by commas.
    pub(super) fn table(&self, header: &str, rows: impl IntoIterator<Item = Vec<Cell>>) -> Writer {
        let mut table = Writer::new(header.split(',').chain(["origin"]));
        for row in rows {
            table.row(row.into_iter().chain([if self.simulated.is_some() { "simulated" } else { "real" }.into()]));
        }
        table
    }
}

/// A row of cells of any kinds.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($crate::table::Cell::from($cell)),*] };
}
pub(super) use cells;
