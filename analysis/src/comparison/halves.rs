//! One model on one split: select on one half, score on the other.

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::resample::{Targets, rank, weighted_spread};
use super::selection::Selector;
use super::splits::{Half, Split};
use super::{Fit, Metric, Model, Settings, SplitFit};
use crate::Result;
use crate::elimination::Path;
use crate::linalg::{add_scaled, column, columns, product_into, sum_over, view};

/// What one model did on one split of the observed data.
#[derive(Clone, Debug)]
pub(super) struct Outcome {
    pub(super) fit: SplitFit,
    pub(super) weights: Vec<f64>,
    pub(super) path: Option<Path>,
    /// The selected features' distances on the test half.
    pub(super) predicted: Vec<f64>,
}

pub(super) struct Halves<'a> {
    split: &'a Split,
    select: DMatrix<f64>,
    selector: Selector,
    test: DMatrix<f64>,
    metric: Metric,
    fit: Fit,
}

impl<'a> Halves<'a> {
    pub(super) fn new(model: &dyn Model, split: &'a Split, settings: &Settings) -> Result<Self> {
        let (select, test) = (model.distances(&split.select.pairs)?, model.distances(&split.test.pairs)?);
        let selector = Selector::new(select.clone(), settings.selection);
        Ok(Self { split, select, selector, test, metric: model.metric(), fit: settings.fit })
    }

    pub(super) fn observe(&self, dissimilarities: &[f64]) -> Result<Outcome> {
        let (select, test) = (on(&self.split.select, dissimilarities), on(&self.split.test, dissimilarities));
        let (weights, path) = self.selector.select(&self.fit.scores(&select))?;
        let predicted = predict(&self.test, &weights, self.metric);
        let score = |predicted: &[f64], observed| self.fit.correlate(predicted, observed).unwrap_or(0.0);
        let fit = SplitFit {
            r_select: score(&predict(&self.select, &weights, self.metric), &select),
            r_test: score(&predicted, &test),
            r_test_all: score(&predict(&self.test, &vec![1.0; weights.len()], self.metric), &test),
            features_kept: weights.iter().filter(|&&weight| weight != 0.0).count(),
        };
        Ok(Outcome { fit, weights, path, predicted })
    }

    /// The held-out fit in each resample, with selection run again.
    pub(super) fn refit(&self, select: &[Targets], test: &[Targets]) -> Vec<f64> {
        if select.is_empty() {
            return Vec::new();
        }
        let single = |distances: &DMatrix<f64>| {
            distances.as_slice().iter().map(|&distance| distance as f32).collect::<Vec<f32>>()
        };
        let (features, select_pairs, test_pairs) = (self.test.ncols(), self.select.nrows(), self.test.nrows());
        let (select_distances, test_distances) = (single(self.selector.distances()), single(&self.test));
        let chunk = |(select, test): (&Targets, &Targets)| {
            let count = select.values.len() / select_pairs;
            let mut overlaps = vec![0.0; features * count];
            let distances = columns(&select_distances, select_pairs).transpose();
            product_into(&mut overlaps, distances, columns(&select.values, select_pairs));
            let weights = self.selector.reselect(&overlaps.into_iter().map(f64::from).collect_vec());
            let mut predicted = vec![0.0; test_pairs * count];
            product_into(&mut predicted, columns(&test_distances, test_pairs), columns(&weights, features));
            let observed = test.values.chunks(test_pairs).zip(test.weights.chunks(test_pairs));
            let scores = predicted.chunks_mut(test_pairs).zip(observed);
            scores.map(|(predicted, (values, weights))| self.score(predicted, values, weights)).collect_vec()
        };
        select.par_iter().zip(test).flat_map_iter(chunk).collect()
    }

    fn score(&self, predicted: &mut [f32], values: &[f32], weights: &[f32]) -> f64 {
        if self.metric != Metric::CityBlock {
            predicted.iter_mut().for_each(|sum| *sum = self.metric.finish(f64::from(*sum)) as f32);
        }
        if self.fit == Fit::Spearman {
            rank(predicted, weights);
        }
        let (mean, squares) = weighted_spread(predicted, weights);
        let overlap = sum_over([&*predicted, values], |[x, y]| (f64::from(x) - mean) * f64::from(y));
        squares.map_or(0.0, |squares| overlap / squares.sqrt())
    }
}

/// The values of one half's pairs.
pub(super) fn on(half: &Half, values: &[f64]) -> Vec<f64> {
    half.positions.iter().map(|&position| values[position]).collect()
}

/// Each pair's distance over the weighted features.
pub(super) fn predict(distances: &DMatrix<f64>, weights: &[f64], metric: Metric) -> Vec<f64> {
    let mut sums = vec![0.0; distances.nrows()];
    product_into(&mut sums, view(distances), columns(weights, weights.len()));
    sums.into_iter().map(|sum| metric.finish(sum)).collect()
}

/// One half's fit with one feature left, with two, and so on back up the path.
pub(super) fn curve(model: &dyn Model, half: &Half, path: &Path, observed: &[f64], fit: Fit) -> Result<Vec<f64>> {
    let (distances, observed, metric) = (model.distances(&half.pairs)?, on(half, observed), model.metric());
    let mut sums = vec![0.0; observed.len()];
    let add = |&feature: &usize| {
        add_scaled(&mut sums, 1.0, column(&distances, feature));
        fit.correlate(&sums.iter().map(|&sum| metric.finish(sum)).collect_vec(), &observed).unwrap_or(0.0)
    };
    Ok(path.order.iter().rev().map(add).collect())
}
