//! The group's matrix as it might have been: with other participants, or with the faces' labels shuffled.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::splits::{Half, judged_identities};
use super::{Fit, Settings};
use crate::linalg::sum_over;
use crate::panel::Panel;
use crate::random::stream;
use crate::stats;

/// Resamples that share a matrix product.
pub(super) const CHUNK: usize = 128;

/// Each pair's dissimilarity and weight. The weight is 1 on complete data, and 0 for a pair left without a judge.
pub(super) type Resample = Vec<(f32, f32)>;

/// Numbers the bootstrap samples first, and then the permutations.
pub(super) struct Resampler<'a> {
    panel: &'a Panel,
    settings: &'a Settings,
    observed: &'a [f64],
    centre: f64,
    judges: Vec<f64>,
    participants: Vec<usize>,
    identities: Vec<usize>,
    /// For each cell of the identities x identities square, its position among the judged pairs.
    positions: Vec<Option<u32>>,
}

impl<'a> Resampler<'a> {
    pub(super) fn new(panel: &'a Panel, observed: &'a [f64], settings: &'a Settings) -> Self {
        let (size, names) = (panel.identities().len(), panel.participants());
        let mut positions = vec![None; size * size];
        for (position, &(a, b)) in (0..).zip(panel.pairs()) {
            (positions[a * size + b], positions[b * size + a]) = (Some(position), Some(position));
        }
        let participants = (0..names.len()).filter(|&participant| !panel.cells(participant).is_empty());
        Self {
            panel,
            settings,
            observed,
            centre: stats::mean(observed.iter().copied()).unwrap_or(0.0),
            judges: panel.judges(&vec![1.0; names.len()]),
            participants: participants.sorted_by_key(|&participant| &names[participant]).collect(),
            identities: judged_identities(panel),
            positions,
        }
    }

    /// The participants who judged anything.
    pub(super) fn participants(&self) -> usize {
        self.participants.len()
    }

    pub(super) fn draw(&self, index: usize) -> Resample {
        match index.checked_sub(self.settings.resamples) {
            None => self.bootstrap(index),
            Some(index) => self.permutation(index),
        }
    }

    fn bootstrap(&self, index: usize) -> Resample {
        let mut random = stream(self.settings.seed, "participant bootstrap", index as u64);
        let mut times = vec![0.0; self.panel.participants().len()];
        for _ in 0..self.participants.len() {
            times[self.participants[random.random_range(0..self.participants.len())]] += 1.0;
        }
        let cells = itertools::izip!(self.panel.weighted_means(&times), self.panel.judges(&times), &self.judges);
        cells
            .map(|(mean, drawn, all)| (mean.map_or(0.0, |mean| mean - self.centre) as f32, (drawn / all) as f32))
            .collect()
    }

    fn permutation(&self, index: usize) -> Resample {
        let mut shuffled = self.identities.clone();
        shuffled.shuffle(&mut stream(self.settings.seed, "identity permutation", index as u64));
        let size = self.panel.identities().len();
        let mut stand_in = vec![0; size];
        self.identities.iter().zip(shuffled).for_each(|(&identity, other)| stand_in[identity] = other);
        let value = |position: u32| ((self.observed[position as usize] - self.centre) as f32, 1.0);
        let cell =
            |&(a, b): &(usize, usize)| self.positions[stand_in[a] * size + stand_in[b]].map_or((0.0, 0.0), value);
        self.panel.pairs().iter().map(cell).collect()
    }
}

/// A chunk of resamples on one half's pairs, as pairs x resamples matrices.
pub(super) struct Targets {
    pub(super) weights: Vec<f32>,
    /// Centred, of unit length and multiplied by the weights, so that a plain product gives a weighted covariance.
    pub(super) values: Vec<f32>,
}

impl Targets {
    pub(super) fn chunks(resamples: &[Resample], half: &Half, fit: Fit) -> Vec<Self> {
        resamples.par_chunks(CHUNK).map(|chunk| Self::new(chunk, half, fit)).collect()
    }

    fn new(resamples: &[Resample], half: &Half, fit: Fit) -> Self {
        let cells = resamples.iter().flat_map(|resample| half.positions.iter().map(|&position| resample[position]));
        let size = resamples.len() * half.positions.len();
        let (mut values, mut weights) = (vec![0.0; size], vec![0.0; size]);
        let mut slots = values.iter_mut().zip(&mut weights);
        cells.for_each(|cell| slots.next().into_iter().for_each(|(value, weight)| (*value, *weight) = cell));
        for (values, weights) in values.chunks_mut(half.positions.len()).zip(weights.chunks(half.positions.len())) {
            if fit == Fit::Spearman {
                rank(values, weights);
            }
            let (mean, squares) = weighted_spread(values, weights);
            let (mean, scale) = (mean as f32, squares.map_or(0.0, |squares| squares.sqrt().recip() as f32));
            values.iter_mut().zip(weights).for_each(|(value, weight)| *value = (*value - mean) * scale * weight);
        }
        Self { weights, values }
    }
}

/// Replaces the values that have any weight by their ranks.
pub(super) fn rank(values: &mut [f32], weights: &[f32]) {
    let judged = (0..values.len()).filter(|&pair| weights[pair] > 0.0).collect_vec();
    let ranks = stats::ranks(&judged.iter().map(|&pair| f64::from(values[pair])).collect_vec());
    judged.into_iter().zip(ranks).for_each(|(pair, rank)| values[pair] = rank as f32);
}

/// The weighted mean, and the weighted sum of squares about it if that is more than single precision's rounding.
pub(super) fn weighted_spread(values: &[f32], weights: &[f32]) -> (f64, Option<f64>) {
    let total = sum_over([weights], |[weight]| f64::from(weight)).max(f64::MIN_POSITIVE);
    let mean = sum_over([values, weights], |[value, weight]| f64::from(value * weight)) / total;
    let squares = sum_over([values, weights], |[value, weight]| (f64::from(value) - mean).powi(2) * f64::from(weight));
    (mean, (squares > 1e-11 * total * mean * mean && squares > 1e-60).then_some(squares))
}
