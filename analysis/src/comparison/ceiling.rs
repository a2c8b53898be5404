//! How well any model could do, given that participants disagree.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Fit;
use super::splits::Split;
use crate::panel::Panel;
use crate::stats::{mean, variance};

/// The noise ceilings. Each needs two participants who judged some of the same pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ceilings {
    /// The paper's consistency on each split's test half: participants against the mean of the rest.
    pub consistency: Vec<Option<f64>>,
    /// For a fit with the group's mean: the square root of that mean's reliability.
    pub group: Option<f64>,
    /// For a fit with one participant: the lower and upper bounds of Nili et al. (2014).
    pub participant: Option<(f64, f64)>,
}

impl Ceilings {
    pub(super) fn new(panel: &Panel, splits: &[Split], fit: Fit, seed: u64) -> Self {
        let cells = panel.against_the_rest();
        let consistency = |split: &Split| {
            let tested = membership(panel, &split.test.positions);
            mean(cells.iter().filter_map(|own| {
                let shared = own.iter().filter(|cell| tested[cell.0].is_some());
                let (own, rest): (Vec<f64>, Vec<f64>) = shared.map(|&(_, own, rest)| (own, rest)).unzip();
                fit.correlate(&own, &rest)
            }))
        };
        Self {
            consistency: splits.iter().map(consistency).collect(),
            group: panel.split_half_reliability(seed).map(f64::sqrt),
            participant: participant_bounds(panel, fit),
        }
    }

    /// The mean of [`Self::consistency`].
    pub fn mean_consistency(&self) -> Option<f64> {
        mean(self.consistency.iter().flatten().copied())
    }
}

/// For each of the panel's pairs, its place among `positions`.
pub(super) fn membership(panel: &Panel, positions: &[usize]) -> Vec<Option<usize>> {
    let mut places = vec![None; panel.pairs().len()];
    positions.iter().enumerate().for_each(|(place, &position)| places[position] = Some(place));
    places
}

/// Each participant against the mean of everyone's standardised judgements, without their own and with them.
fn participant_bounds(panel: &Panel, fit: Fit) -> Option<(f64, f64)> {
    let standardise = |participant| {
        let (pairs, values): (Vec<usize>, Vec<f64>) = panel.cells(participant).iter().copied().unzip();
        let values = fit.scores(&values);
        let (centre, variance) = (mean(values.iter().copied())?, variance(&values).filter(|&v| v > 1e-24)?);
        Some(pairs.into_iter().zip(values.iter().map(|value| (value - centre) / variance.sqrt())).collect_vec())
    };
    let people = (0..panel.participants().len()).filter_map(standardise).collect_vec();
    let mut totals = vec![(0.0, 0.0); panel.pairs().len()];
    for &(pair, value) in people.iter().flatten() {
        totals[pair] = (totals[pair].0 + value, totals[pair].1 + 1.0);
    }
    let bound = |left_out: f64| {
        mean(people.iter().filter_map(|own| {
            let shared = own.iter().map(|&(pair, value)| (value, totals[pair])).filter(|(_, total)| total.1 > 1.0);
            let pooled = shared.map(|(value, (sum, count))| (value, (sum - left_out * value) / (count - left_out)));
            let (own, group): (Vec<f64>, Vec<f64>) = pooled.unzip();
            fit.correlate(&own, &group)
        }))
    };
    bound(1.0).zip(bound(0.0))
}
