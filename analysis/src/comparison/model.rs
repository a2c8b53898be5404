//! What a model is to the comparison: pairs of identities in, a distance on each feature out.

use itertools::iproduct;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::linalg::{column, sum_over, vectorised};
use crate::panel::Pair;

/// Anything that says how far apart two identities are.
pub trait Model: Send + Sync {
    /// Pairs x features. A model that learns must learn nothing from the identities in `pairs`.
    fn distances(&self, pairs: &[Pair]) -> Result<DMatrix<f64>>;

    /// How the features' distances combine.
    fn metric(&self) -> Metric {
        Metric::CityBlock
    }
}

/// How differences on features add up to a distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// The sum of absolute differences, as in the paper.
    #[default]
    CityBlock,
    /// The root of the sum of squares. Features are selected on the sum, and scored on its root.
    Euclidean,
}

impl Metric {
    /// One feature's part of the sum.
    #[inline(always)]
    pub fn term(self, difference: f64) -> f64 {
        match self {
            Self::CityBlock => difference.abs(),
            Self::Euclidean => difference * difference,
        }
    }

    /// The distance that a sum of terms stands for. The elastic net's weights can make a sum negative.
    #[inline(always)]
    pub fn finish(self, sum: f64) -> f64 {
        match self {
            Self::CityBlock => sum,
            Self::Euclidean => sum.abs().sqrt().copysign(sum),
        }
    }

    /// The sum of terms between two images' values.
    pub fn sum<T: Copy + Into<f64>>(self, a: &[T], b: &[T]) -> f64 {
        sum_over([a, b], |[a, b]| self.term(a.into() - b.into()))
    }
}

/// A model under its name.
pub struct Candidate {
    /// As in tables and figures.
    pub name: String,
    /// Its part in the verdict.
    pub role: Role,
    /// The model.
    pub model: Box<dyn Model>,
}

/// A model's part in the verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A cell of the paper's architecture x colour design.
    Published {
        /// Such as `ica`.
        architecture: String,
        /// L\*a\*b\*, rather than L\* alone.
        colour: bool,
    },
    /// Any other model that may win.
    Rival,
    /// Shows what a fit is worth.
    Control,
}

/// The images of each identity, in the order of a panel's identities.
#[derive(Clone, Debug)]
pub struct Faces {
    /// For each identity: each image's index, with a number that stands for its expression.
    pub images: Vec<Vec<(usize, usize)>>,
}

impl Faces {
    /// Identities that are their own only image.
    pub fn one_each(indices: impl IntoIterator<Item = usize>) -> Self {
        Self { images: indices.into_iter().map(|index| vec![(index, 0)]).collect() }
    }

    /// The image pairs that stand for two identities: those that differ in expression, or all if none do.
    pub fn image_pairs(&self, (a, b): Pair) -> Vec<Pair> {
        let all = iproduct!(&self.images[a], &self.images[b]);
        let any_differ = all.clone().any(|(a, b)| a.1 != b.1);
        all.filter(|(a, b)| a.1 != b.1 || !any_differ).map(|(a, b)| (a.0, b.0)).collect()
    }

    /// The mean of `distance` over two identities' image pairs.
    pub fn average(&self, pair: Pair, mut distance: impl FnMut(usize, usize) -> f64) -> f64 {
        let pairs = self.image_pairs(pair);
        pairs.iter().map(|&(a, b)| distance(a, b)).sum::<f64>() / pairs.len() as f64
    }
}

/// A face space or a table of measurements.
#[derive(Clone, Debug)]
pub struct Features {
    /// Features x images.
    points: DMatrix<f64>,
    faces: Faces,
    metric: Metric,
}

impl Features {
    /// From images x features, and whose images they are.
    pub fn new(coefficients: &DMatrix<f64>, faces: Faces, metric: Metric) -> Self {
        Self { points: coefficients.transpose(), faces, metric }
    }
}

impl Model for Features {
    fn distances(&self, pairs: &[Pair]) -> Result<DMatrix<f64>> {
        // A pair's distances are computed side by side and stored apart, so they are turned a few pairs at a time.
        const TILE: usize = 16;
        let count = self.points.nrows();
        let (mut distances, mut tile) = (DMatrix::zeros(pairs.len(), count), vec![0.0; TILE * count]);
        for (first, some) in (0..).step_by(TILE).zip(pairs.chunks(TILE)) {
            tile.fill(0.0);
            for (row, &pair) in tile.chunks_mut(count).zip(some) {
                let images = self.faces.image_pairs(pair);
                for &(a, b) in &images {
                    let (share, terms) =
                        (1.0 / images.len() as f64, column(&self.points, a).iter().zip(column(&self.points, b)));
                    vectorised(
                        #[inline(always)]
                        || row.iter_mut().zip(terms).for_each(|(sum, (a, b))| *sum += share * self.metric.term(a - b)),
                    );
                }
            }
            for (feature, out) in distances.as_mut_slice().chunks_exact_mut(pairs.len()).enumerate() {
                out[first..]
                    .iter_mut()
                    .zip(tile.chunks_exact(count).take(some.len()))
                    .for_each(|(out, row)| *out = row[feature]);
            }
        }
        Ok(distances)
    }

    fn metric(&self) -> Metric {
        self.metric
    }
}

/// Distances that are already known: an identities x identities matrix for each feature, read above the diagonal.
#[derive(Clone, Debug)]
pub struct Fixed(pub Vec<DMatrix<f64>>);

impl Model for Fixed {
    fn distances(&self, pairs: &[Pair]) -> Result<DMatrix<f64>> {
        Ok(DMatrix::from_fn(pairs.len(), self.0.len(), |row, feature| self.0[feature][pairs[row]]))
    }
}
