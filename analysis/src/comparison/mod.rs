//! Which model best predicts a panel's dissimilarities, on faces that took no part in selecting its features.

mod ceiling;
pub mod contrasts;
mod halves;
mod held_out;
mod model;
mod model_fit;
pub mod published;
mod resample;
mod selection;
mod splits;
pub mod verdict;

use std::borrow::Cow;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use ceiling::Ceilings;
pub use held_out::HeldOut;
pub use model::{Candidate, Faces, Features, Fixed, Metric, Model, Role};
pub use model_fit::{FeatureUse, ModelFit, SplitFit, fit_all};
pub use selection::Selection;

use self::contrasts::Contrast;
use self::published::Effect;
use self::verdict::Verdict;
use crate::panel::Panel;
use crate::{Result, stats};

/// How a comparison is run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Random halvings of the identities, the same for every model.
    pub splits: usize,
    /// Bootstrap samples of participants.
    pub resamples: usize,
    /// Shuffles of the identities' labels, for the test against chance. [`compare`] uses at least 40 a model.
    pub permutations: usize,
    /// For all three.
    pub seed: u64,
    /// How features are chosen.
    pub selection: Selection,
    /// How a fit is measured.
    pub fit: Fit,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            splits: 20,
            resamples: 1_000,
            permutations: 1_000,
            seed: 1,
            selection: Selection::default(),
            fit: Fit::default(),
        }
    }
}

/// The correlation of distances with dissimilarities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    /// As in the paper.
    #[default]
    Pearson,
    /// By ranks. Features are selected against ranked dissimilarities, and scored with both sides ranked.
    Spearman,
}

impl Fit {
    fn scores(self, values: &[f64]) -> Cow<'_, [f64]> {
        match self {
            Self::Pearson => values.into(),
            Self::Spearman => stats::ranks(values).into(),
        }
    }

    /// The signed correlation, if both sides vary.
    pub fn correlate(self, x: &[f64], y: &[f64]) -> Option<f64> {
        stats::pearson(self.scores(x).iter().copied().zip(self.scores(y).iter().copied()))
    }
}

/// The labels of one split's identities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitLabels {
    /// The half that selected features.
    pub select: Vec<String>,
    /// The half that scored them.
    pub test: Vec<String>,
}

/// The paper's analysis, and beside it the one that generalises.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// How it was run.
    pub settings: Settings,
    /// The panel's participants.
    pub participants: Vec<String>,
    /// How many of them judged any pair.
    pub participants_with_data: usize,
    /// How many pairs were judged.
    pub pairs: usize,
    /// The splits.
    pub splits: Vec<SplitLabels>,
    /// Each model, in the order given.
    pub models: Vec<ModelFit>,
    /// What participants' agreement allows.
    pub ceilings: Ceilings,
    /// The pairs of architectures, and colour.
    pub planned: Vec<Contrast>,
    /// Every pair of models.
    pub contrasts: Vec<Contrast>,
    /// The architecture x colour ANOVA, as published.
    pub anova: Vec<Effect>,
    /// What all this supports.
    pub verdict: Verdict,
}

/// Compares candidates on a panel of dissimilarities (larger = less alike) between different identities.
pub fn compare(panel: &Panel, candidates: &[Candidate], settings: &Settings) -> Result<Comparison> {
    // With fewer, not even a perfect model could pass the test against chance after Holm's correction.
    let contenders = candidates.iter().filter(|candidate| candidate.role != Role::Control).count();
    let settings = &Settings { permutations: settings.permutations.max(40 * contenders), ..settings.clone() };
    let held_out = HeldOut::fit(panel, candidates, settings)?;
    let ceilings = Ceilings::new(panel, &held_out.splits, settings.fit, settings.seed);
    let describe = |(index, candidate)| ModelFit::new(&held_out, index, candidate, panel, &ceilings, settings.fit);
    let models = candidates.par_iter().enumerate().map(describe).collect::<Result<_>>()?;
    let labels =
        |half: &splits::Half| half.identities.iter().map(|&i| panel.identities()[i].clone()).sorted().collect();
    let cells = contrasts::design(candidates).into_iter().map(|(_, models)| models.map(|model| held_out.fits(model)));
    let mut comparison = Comparison {
        settings: settings.clone(),
        participants: panel.participants().to_vec(),
        participants_with_data: held_out.participants,
        pairs: panel.pairs().len(),
        splits: held_out
            .splits
            .iter()
            .map(|s| SplitLabels { select: labels(&s.select), test: labels(&s.test) })
            .collect(),
        models,
        ceilings,
        planned: contrasts::planned(&held_out, candidates),
        contrasts: contrasts::model_pairs(&held_out, candidates),
        anova: published::anova(&cells.collect_vec()),
        verdict: Verdict::default(),
    };
    comparison.verdict = Verdict::of(&comparison);
    Ok(comparison)
}

impl Comparison {
    /// How many identities were judged.
    pub fn identities(&self) -> usize {
        self.splits[0].select.len() + self.splits[0].test.len()
    }

    /// The models that aren't controls, highest held-out fit first.
    pub fn contenders(&self) -> Vec<&ModelFit> {
        let contenders = self.models.iter().filter(|model| model.role != Role::Control);
        contenders.sorted_by(|a, b| b.r_test.value.total_cmp(&a.r_test.value)).collect()
    }

    /// Whether one model fits better than another, after correction for all pairs of models.
    pub fn beats(&self, model: &str, other: &str) -> bool {
        self.contrasts.iter().any(|contrast| contrast.winner() == Some((model, other)))
    }
}
