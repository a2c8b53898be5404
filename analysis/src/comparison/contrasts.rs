//! Differences between models: the planned ones of the paper's design, and every pair.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::published::PairedTest;
use super::{Candidate, HeldOut, Role};
use crate::stats::{Estimate, holm};

/// The level of every test.
pub const ALPHA: f64 = 0.05;
/// The planned contrast of colour: the name of its first side.
pub const COLOUR: &str = "colour";
/// The name of its second side.
pub const LIGHTNESS: &str = "lightness";

/// How much better `a` fits than `b`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// A model, an architecture or [`COLOUR`].
    pub a: String,
    /// A model, an architecture or [`LIGHTNESS`].
    pub b: String,
    /// In held-out fit, generalising over faces and participants.
    pub difference: Estimate,
    /// Corrected within this contrast's family.
    pub p_holm: Option<f64>,
    /// The paper's test, which takes the splits to be independent.
    pub as_published: Option<PairedTest>,
}

impl Contrast {
    /// The better side and the worse, if the data tell them apart.
    pub fn winner(&self) -> Option<(&str, &str)> {
        let (a, b) = (self.a.as_str(), self.b.as_str());
        self.p_holm.is_some_and(|p| p < ALPHA).then_some(if self.difference.value > 0.0 { (a, b) } else { (b, a) })
    }
}

/// A name, and the models whose mean fit it stands for.
type Side = (String, Vec<usize>);

fn family(held_out: &HeldOut, sides: impl IntoIterator<Item = (Side, Side)>) -> Vec<Contrast> {
    let contrast = |((a, plus), (b, minus)): (Side, Side)| Contrast {
        a,
        b,
        difference: held_out.estimate(&plus, &minus),
        p_holm: None,
        as_published: PairedTest::of(&held_out.differences(&plus, &minus)),
    };
    let mut contrasts = sides.into_iter().map(contrast).collect_vec();
    let corrected = holm(&contrasts.iter().map(|contrast| contrast.difference.p).collect_vec());
    contrasts.iter_mut().zip(corrected).for_each(|(contrast, p)| contrast.p_holm = p);
    contrasts
}

/// Every pair of models, as one family.
pub fn model_pairs(held_out: &HeldOut, candidates: &[Candidate]) -> Vec<Contrast> {
    let sides = candidates.iter().enumerate().map(|(index, candidate)| (candidate.name.clone(), vec![index]));
    family(held_out, sides.tuple_combinations())
}

/// The paper's architectures that are there in both colour modes: each one's name, and its L* and L*a*b* models.
pub fn design(candidates: &[Candidate]) -> Vec<(String, [usize; 2])> {
    let find = |name: &str, colour| {
        candidates.iter().position(|other| other.role == Role::Published { architecture: name.to_owned(), colour })
    };
    let complete = |candidate: &Candidate| match &candidate.role {
        Role::Published { architecture, .. } => {
            Some((architecture.clone(), [find(architecture, false)?, find(architecture, true)?]))
        }
        _ => None,
    };
    candidates.iter().filter_map(complete).unique().collect()
}

/// The pairs of architectures, and colour against lightness, as one family.
pub fn planned(held_out: &HeldOut, candidates: &[Candidate]) -> Vec<Contrast> {
    let design = design(candidates);
    let architectures = design.iter().map(|(name, models)| (name.clone(), models.to_vec())).tuple_combinations();
    let mode = |name: &str, mode: usize| (name.to_owned(), design.iter().map(|cell| cell.1[mode]).collect());
    let colour = (!design.is_empty()).then(|| (mode(COLOUR, 1), mode(LIGHTNESS, 0)));
    family(held_out, architectures.chain(colour))
}
