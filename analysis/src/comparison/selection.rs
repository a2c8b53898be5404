//! Choosing or weighting a model's features on the selecting half.

use itertools::Itertools;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::elimination::{Eliminator, Path};
use crate::linalg::{add_scaled, centre_columns, column, gram, view};
use crate::{Result, linfa_bridge, stats};

/// The lasso's share of the elastic net's penalty.
const L1_SHARE: f64 = 0.5;

/// How features are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    /// Recursive feature elimination, as in the paper.
    #[default]
    Elimination,
    /// Reweighting of standardised distances by an elastic net.
    ElasticNet {
        /// As a share of the penalty that would leave no feature.
        penalty: f64,
    },
}

/// One model's distances on one selecting half.
pub(super) enum Selector {
    Elimination(Eliminator),
    ElasticNet(Net),
}

impl Selector {
    pub(super) fn new(distances: DMatrix<f64>, selection: Selection) -> Self {
        match selection {
            // A lone feature has no weight to find, and the net could turn its sign.
            Selection::ElasticNet { penalty } if distances.ncols() > 1 => {
                Self::ElasticNet(Net::new(distances, penalty))
            }
            _ => Self::Elimination(Eliminator::new(distances)),
        }
    }

    /// The centred pairs x features whose products with dissimilarities [`Self::reselect`] takes.
    pub(super) fn distances(&self) -> &DMatrix<f64> {
        match self {
            Self::Elimination(eliminator) => eliminator.distances(),
            Self::ElasticNet(net) => &net.standardised,
        }
    }

    /// Each feature's weight for the observed dissimilarities, with the path that led there.
    pub(super) fn select(&self, dissimilarities: &[f64]) -> Result<(Vec<f64>, Option<Path>)> {
        match self {
            Self::Elimination(eliminator) => {
                let path = eliminator.path(dissimilarities);
                let mut weights = vec![0.0; path.order.len()];
                path.best().iter().for_each(|&feature| weights[feature] = 1.0);
                Ok((weights, Some(path)))
            }
            Self::ElasticNet(net) => Ok((net.fit(dissimilarities)?, None)),
        }
    }

    /// Features x resamples: the same from the resamples' products with [`Self::distances`].
    pub(super) fn reselect(&self, overlaps: &[f64]) -> Vec<f32> {
        let count = self.distances().ncols();
        match self {
            Self::Elimination(_) if count == 1 => vec![1.0; overlaps.len()],
            Self::Elimination(eliminator) => {
                let mut weights = vec![0.0; overlaps.len()];
                for (weights, path) in weights.chunks_mut(count).zip(eliminator.paths_from(overlaps)) {
                    path.best().iter().for_each(|&feature| weights[feature] = 1.0);
                }
                weights
            }
            Self::ElasticNet(net) => {
                overlaps.chunks(count).flat_map(|own| net.descend(own)).map(|w| w as f32).collect()
            }
        }
    }
}

pub(super) struct Net {
    standardised: DMatrix<f64>,
    /// One over each feature's standard deviation, or 0 for a constant.
    scales: Vec<f64>,
    correlations: DMatrix<f64>,
    penalty: f64,
}

impl Net {
    fn new(mut distances: DMatrix<f64>, penalty: f64) -> Self {
        let (pairs, means) = (distances.nrows() as f64, distances.row_mean());
        centre_columns(&mut distances);
        let mut scales = Vec::new();
        for (mut feature, &mean) in distances.column_iter_mut().zip(&means) {
            let squares = feature.norm_squared();
            scales.push(if stats::varies(squares, pairs, mean) { (pairs / squares).sqrt() } else { 0.0 });
            feature *= scales[scales.len() - 1];
        }
        Self { correlations: gram(view(&distances)) / pairs, standardised: distances, scales, penalty }
    }

    /// The penalty for these correlations of the features with the dissimilarities.
    fn penalty_for(&self, correlations: &[f64]) -> f64 {
        self.penalty * correlations.iter().fold(0.0, |most: f64, r| most.max(r.abs())) / L1_SHARE
    }

    fn fit(&self, dissimilarities: &[f64]) -> Result<Vec<f64>> {
        let correlate =
            |k| stats::pearson(column(&self.standardised, k).iter().copied().zip(dissimilarities.iter().copied()));
        let correlations = (0..self.scales.len()).map(|k| correlate(k).unwrap_or(0.0)).collect_vec();
        let penalty = self.penalty_for(&correlations);
        if penalty == 0.0 {
            return Ok(correlations);
        }
        let spread = nalgebra::DVector::from_column_slice(dissimilarities).variance().sqrt();
        let y = dissimilarities.iter().map(|value| value / spread).collect_vec();
        let weights = linfa_bridge::elastic_net(&self.standardised, &y, penalty, L1_SHARE)?;
        Ok(weights.iter().zip(&self.scales).map(|(weight, scale)| weight * scale).collect())
    }

    /// The same minimum by coordinate descent on the correlation matrix. linfa passes over every
    /// pair in every sweep, which would take hours for the resamples.
    fn descend(&self, overlaps: &[f64]) -> impl Iterator<Item = f64> {
        let root = (self.standardised.nrows() as f64).sqrt();
        let mut unexplained = overlaps.iter().map(|overlap| overlap / root).collect_vec();
        let penalty = self.penalty_for(&unexplained);
        let mut weights = vec![0.0; unexplained.len()];
        for _ in 0..1_000 {
            let mut largest_change = 0.0_f64;
            for (feature, weight) in weights.iter_mut().enumerate() {
                let pull: f64 = unexplained[feature] + *weight;
                let shrunk = (pull.abs() - penalty * L1_SHARE).max(0.0).copysign(pull);
                let change = shrunk / (1.0 + penalty * (1.0 - L1_SHARE)) - *weight;
                if change != 0.0 {
                    *weight += change;
                    add_scaled(&mut unexplained, -change, column(&self.correlations, feature));
                    largest_change = largest_change.max(change.abs());
                }
            }
            if largest_change < 1e-5 {
                break;
            }
        }
        weights.into_iter().zip(&self.scales).map(|(weight, scale)| weight * scale)
    }
}
