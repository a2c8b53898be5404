//! Everything that is reported about one model.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::ceiling::{Ceilings, membership};
use super::halves::{Outcome, curve, on, predict};
use super::published::PairedTest;
use super::{Candidate, Fit, HeldOut, Model, Role};
use crate::Result;
use crate::panel::Panel;
use crate::stats::{Estimate, mean};

/// Pairs kept for a scatter plot.
const MOST_POINTS: usize = 600;

/// One model on one split.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitFit {
    /// On the half that chose the features: inflated, and never a result.
    pub r_select: f64,
    /// The selected features on the other half.
    pub r_test: f64,
    /// All features on that half.
    pub r_test_all: f64,
    /// How many were selected.
    pub features_kept: usize,
}

/// How much one feature mattered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureUse {
    /// Over splits; 1 is the last to be eliminated, or the one with the largest weight.
    pub mean_rank: f64,
    /// The share of splits that selected it.
    pub selected: f64,
}

/// One model's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFit {
    /// The model's name.
    pub name: String,
    /// Its part in the verdict.
    pub role: Role,
    /// The mean held-out fit, with a 95% interval over faces and participants.
    pub r_test: Estimate,
    /// The same with all features, and an interval over faces alone.
    pub r_test_all: Estimate,
    /// The permutation test against chance.
    pub p_chance: Option<f64>,
    /// All features on all pairs; missing for a model that has no other faces to learn from.
    pub r_all: Option<f64>,
    /// Each split.
    pub splits: Vec<SplitFit>,
    /// Each feature.
    pub features: Vec<FeatureUse>,
    /// The mean fit on the selecting half and on the test half, with one feature left, two, and so on.
    pub curve: Vec<(f64, f64)>,
    /// The held-out fit with each participant's own judgements, in the panel's order.
    pub participants: Vec<Option<f64>>,
    /// Distance and dissimilarity for (at most 600 of) the first split's test pairs.
    pub points: Vec<(f64, f64)>,
    /// The paper's test of the held-out fits against participants' consistency.
    pub against_consistency: Option<PairedTest>,
}

impl ModelFit {
    pub(super) fn new(
        held_out: &HeldOut,
        index: usize,
        candidate: &Candidate,
        panel: &Panel,
        ceilings: &Ceilings,
        fit: Fit,
    ) -> Result<Self> {
        let (model, outcomes) = (candidate.model.as_ref(), &held_out.outcomes[index]);
        let first = outcomes[0].predicted.iter().copied().zip(on(&held_out.splits[0].test, &held_out.observed));
        let above =
            outcomes.iter().zip(&ceilings.consistency).filter_map(|(own, people)| Some(own.fit.r_test - (*people)?));
        Ok(Self {
            name: candidate.name.clone(),
            role: candidate.role.clone(),
            r_test: held_out.estimate(&[index], &[]).within(-1.0, 1.0),
            r_test_all: held_out.all_features(index).within(-1.0, 1.0),
            p_chance: held_out.p_against_chance(index),
            r_all: fit_all(model, panel, &held_out.observed, fit),
            splits: outcomes.iter().map(|outcome| outcome.fit).collect(),
            features: feature_use(outcomes),
            curve: mean_curve(model, held_out, outcomes, fit)?,
            participants: participant_fits(panel, held_out, outcomes, fit),
            points: first.step_by(outcomes[0].predicted.len().div_ceil(MOST_POINTS)).collect(),
            against_consistency: PairedTest::of(&above.collect_vec()),
        })
    }

    /// The mean of anything over the splits.
    pub fn mean(&self, value: impl Fn(&SplitFit) -> f64) -> f64 {
        mean(self.splits.iter().map(value)).unwrap_or(0.0)
    }

    /// The features, from the most important to the least.
    pub fn ranking(&self) -> Vec<usize> {
        let rank = |feature: &usize| self.features[*feature].mean_rank;
        (0..self.features.len()).sorted_by(|a, b| rank(a).total_cmp(&rank(b))).collect()
    }
}

/// The fit of all of a model's features with the group's values for all of a panel's pairs.
pub fn fit_all(model: &dyn Model, panel: &Panel, observed: &[f64], fit: Fit) -> Option<f64> {
    let different = panel.pairs().iter().zip(observed).filter(|((a, b), _)| a != b);
    let (pairs, observed): (Vec<_>, Vec<f64>) = different.map(|(&pair, &value)| (pair, value)).unzip();
    let distances = model.distances(&pairs).ok()?;
    fit.correlate(&predict(&distances, &vec![1.0; distances.ncols()], model.metric()), &observed)
}

fn feature_use(outcomes: &[Outcome]) -> Vec<FeatureUse> {
    let mut uses = vec![FeatureUse { mean_rank: 0.0, selected: 0.0 }; outcomes[0].weights.len()];
    for Outcome { weights, path, .. } in outcomes {
        let mut ranks = crate::stats::ranks(&weights.iter().map(|weight| -weight.abs()).collect_vec());
        for (rank, &feature) in path.iter().flat_map(|path| path.order.iter().rev()).enumerate() {
            ranks[feature] = (rank + 1) as f64;
        }
        for (feature, rank, &weight) in itertools::izip!(&mut uses, ranks, weights) {
            feature.mean_rank += rank;
            feature.selected += f64::from(weight != 0.0);
        }
    }
    let count = outcomes.len() as f64;
    uses.iter().map(|sum| FeatureUse { mean_rank: sum.mean_rank / count, selected: sum.selected / count }).collect()
}

fn mean_curve(model: &dyn Model, held_out: &HeldOut, outcomes: &[Outcome], fit: Fit) -> Result<Vec<(f64, f64)>> {
    let (mut means, count) = (Vec::new(), outcomes.len() as f64);
    for (split, outcome) in held_out.splits.iter().zip(outcomes) {
        let Some(path) = outcome.path.as_ref().filter(|path| path.order.len() > 1) else { continue };
        means.resize(path.order.len(), (0.0, 0.0));
        let [select, test] = [&split.select, &split.test].map(|half| curve(model, half, path, &held_out.observed, fit));
        for (mean, select, test) in itertools::izip!(&mut means, select?, test?) {
            *mean = (mean.0 + select / count, mean.1 + test / count);
        }
    }
    Ok(means)
}

fn participant_fits(panel: &Panel, held_out: &HeldOut, outcomes: &[Outcome], fit: Fit) -> Vec<Option<f64>> {
    let mut fits = vec![Vec::new(); panel.participants().len()];
    for (split, outcome) in held_out.splits.iter().zip(outcomes) {
        let places = membership(panel, &split.test.positions);
        for (participant, fits) in fits.iter_mut().enumerate() {
            let tested = |&(pair, value): &(usize, f64)| Some((outcome.predicted[places[pair]?], value));
            let (predicted, own): (Vec<f64>, Vec<f64>) = panel.cells(participant).iter().filter_map(tested).unzip();
            fits.extend(fit.correlate(&predicted, &own));
        }
    }
    fits.into_iter().map(mean).collect()
}
