//! The factors of Balas's design.

use serde::{Deserialize, Serialize};

use super::draw::FEWEST_TESTED;
use crate::{Error, Result};

/// Axes of each subspace, in the paper.
pub const COMPONENTS: usize = 3;

/// The identities of the own group and of the other. Each needs two looks.
pub type Groups = [Vec<usize>; 2];

/// How a trial is decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// The log-odds inside the two subspaces alone.
    Balas,
    /// With the residual outside each subspace too.
    Moghaddam,
    /// The larger difference is the novel face.
    Pixels,
}

impl Rule {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Balas, Self::Moghaddam, Self::Pixels];

    /// As in tables.
    pub fn name(self) -> &'static str {
        ["balas", "moghaddam", "pixels"][self as usize]
    }
}

/// Whether the learner has categories, and so never compares faces across groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Categories {
    /// Training includes differences across groups.
    Absent,
    /// More own-group differences take their place.
    Present,
}

impl Categories {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Absent, Self::Present];

    /// As in tables.
    pub fn name(self) -> &'static str {
        ["absent", "present"][self as usize]
    }
}

/// Whose faces are tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    /// The majority in training.
    Own,
    /// The minority.
    Other,
}

impl Group {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Own, Self::Other];

    /// As in tables.
    pub fn name(self) -> &'static str {
        ["own", "other"][self as usize]
    }

    /// This group's weight in "own less other".
    pub(super) fn sign(self) -> f64 {
        [1.0, -1.0][self as usize]
    }
}

/// One level of exposure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// People trained on.
    pub exposure: usize,
    /// The share of them from the other group, rounded up to whole people.
    pub other_share: f64,
    /// Axes of each subspace.
    pub components: usize,
    /// Times that it is trained and tested.
    pub iterations: usize,
    /// For every draw.
    pub seed: u64,
}

impl Default for Design {
    fn default() -> Self {
        Self { exposure: 16, other_share: 0.1, components: COMPONENTS, iterations: 250, seed: 1 }
    }
}

impl Design {
    /// How many people of the own group and of the other are trained on.
    pub fn trained(&self) -> [usize; 2] {
        // 30 x 0.1 is a little over 3 in binary.
        let other = ((self.exposure as f64 * self.other_share - 1e-9).ceil() as usize).min(self.exposure);
        [self.exposure - other, other]
    }

    /// Without other-group faces there are no differences across groups to train on.
    pub(super) fn conditions(&self) -> &'static [Categories] {
        if self.trained()[1] == 0 { &[Categories::Present] } else { &Categories::ALL }
    }

    /// Says how many identities are needed, if the groups are too small.
    pub fn check(&self, groups: &Groups) -> Result<()> {
        let (exposure, [own, other]) = (self.exposure, self.trained());
        if own < 4 || self.iterations == 0 {
            return Err(Error::TooLittle(format!(
                "exposure {exposure} must train on 4 own-group people, at least once"
            )));
        }
        let needed = [own, other].map(|trained| trained.saturating_add(FEWEST_TESTED));
        if groups[0].len() >= needed[0] && groups[1].len() >= needed[1] {
            return Ok(());
        }
        Err(Error::TooLittle(format!(
            "exposure {exposure} needs {} own-group and {} other-group identities ({own} and {other} to train on, \
             and {FEWEST_TESTED} of each to test), and there are {} and {}",
            needed[0],
            needed[1],
            groups[0].len(),
            groups[1].len()
        )))
    }
}
