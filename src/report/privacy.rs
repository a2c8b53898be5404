//! What a report may show of people.

use std::collections::HashMap;

use itertools::Itertools;
use rand::seq::SliceRandom;

use crate::results::{Provenance, Results, TopFeature};

/// Features of fewer people than this can look like one of them.
const FEWEST_MIXED: usize = 30;
/// However many there are, ICA can unmix them into single photos. One person then has most of a feature's variance.
const MOST_OF_ONE_PERSON: f64 = 0.15;

/// Participants' and identities' names, or codes in their place.
pub(super) struct Labels {
    /// For participants and for identities, in a shareable report.
    codes: Option<[HashMap<String, String>; 2]>,
}

impl Labels {
    pub(super) fn new(results: &Results, shareable: bool) -> Self {
        let summaries = || results.tasks.iter().filter_map(|task| Some(&task.matrix.as_ref()?.summary));
        let compared = results
            .tasks
            .iter()
            .filter_map(|task| task.comparison.as_ref())
            .flat_map(|record| &record.comparison.participants);
        let participants =
            summaries().flat_map(|summary| &summary.participants).map(|quality| &quality.participant).chain(compared);
        let identities = summaries().flat_map(|summary| &summary.identities);
        Self { codes: shareable.then(|| [recode("P", participants), recode("F", identities)]) }
    }

    /// Whether faces, names and free text may appear.
    pub(super) fn is_private(&self) -> bool {
        self.codes.is_none()
    }

    /// Whether the picture of a feature may appear, if its space was built from this many people.
    pub(super) fn allows(&self, feature: &TopFeature, people: usize) -> bool {
        self.is_private() || (people >= FEWEST_MIXED && feature.one_persons_share <= MOST_OF_ONE_PERSON)
    }

    pub(super) fn participant(&self, name: &str) -> String {
        self.label(0, name)
    }

    pub(super) fn identity(&self, name: &str) -> String {
        self.label(1, name)
    }

    fn label(&self, kind: usize, name: &str) -> String {
        self.codes.as_ref().map_or(name.to_owned(), |codes| codes[kind].get(name).cloned().unwrap_or_default())
    }

    /// A filter can name a participant or a face.
    pub(super) fn selection<'a>(&self, provenance: &'a Provenance) -> Option<&'a str> {
        provenance.selection.as_deref().map(|limits| if self.is_private() { limits } else { "a part of the data" })
    }
}

/// The order is not drawn from the seed, which the report prints: anyone could undo that.
fn recode<'a>(prefix: &str, names: impl Iterator<Item = &'a String>) -> HashMap<String, String> {
    let mut names = names.unique().collect_vec();
    names.shuffle(&mut rand::rng());
    let digits = names.len().to_string().len();
    names.into_iter().zip(1..).map(|(name, number)| (name.clone(), format!("{prefix}{number:0digits$}"))).collect()
}
