//! Recursive feature elimination (Nestor, Plaut & Behrmann 2013).
//!
//! A pair's distance is the sum of its distances on the features still in. With `D` the centred
//! pairs x features matrix, `C = D'D` and `b = D'y`, a subset fits at `sum(b) / (|y| sqrt(sum(C)))`.
//! So a whole path costs one product and `O(K²)`, and `C` serves every resampled `y`.
//!
//! ```
//! use facespace_analysis::{elimination::Eliminator, nalgebra::DMatrix};
//!
//! // Four pairs on two features, of which the first explains the dissimilarities.
//! let distances = DMatrix::from_column_slice(4, 2, &[1., 2., 3., 4., 3., 0., 5., 1.]);
//! let path = Eliminator::new(distances).path(&[2., 4., 6., 8.]);
//! assert_eq!(path.best(), [0]);
//! ```

use nalgebra::DMatrix;
use pulp::{Simd, WithSimd};

use crate::linalg::{centre_columns, column, dot, gram, view};
use crate::stats::mean;

/// The widest vector of `f64`. Features are padded to a multiple of it.
const LANES: usize = 8;

/// One model's distances on one set of pairs, ready for any dissimilarities.
#[derive(Debug)]
pub struct Eliminator {
    distances: DMatrix<f64>,
    /// `2C`, with padded columns.
    doubled: DMatrix<f64>,
    /// How dropping each feature from the full set changes `sum(C)`.
    changes: Vec<f64>,
    total: f64,
}

/// The order in which features leave, and the fits on the way.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Every feature, the first to be dropped first.
    pub order: Vec<usize>,
    /// The fit after dropping none, one, and so on to all but one.
    pub fits: Vec<f64>,
}

impl Path {
    /// The features of the best subset; the smallest, among equals.
    pub fn best(&self) -> &[usize] {
        let most = self.fits.iter().copied().fold(f64::MIN, f64::max);
        &self.order[self.fits.iter().rposition(|&fit| fit >= most - 1e-12).unwrap_or(0)..]
    }
}

impl Eliminator {
    /// Takes pairs x features, with at least one feature.
    pub fn new(mut distances: DMatrix<f64>) -> Self {
        centre_columns(&mut distances);
        let (count, products) = (distances.ncols(), gram(view(&distances)));
        let sums = products.row_sum();
        let padded = count.next_multiple_of(LANES);
        let changes = (0..padded).map(|k| if k < count { products[(k, k)] - 2.0 * sums[k] } else { 0.0 }).collect();
        Self { distances, doubled: (products * 2.0).resize_vertically(padded, 0.0), changes, total: sums.sum() }
    }

    /// The centred pairs x features.
    pub fn distances(&self) -> &DMatrix<f64> {
        &self.distances
    }

    /// Each time, drops the feature whose removal leaves the best fit with `dissimilarities`.
    pub fn path(&self, dissimilarities: &[f64]) -> Path {
        let centre = mean(dissimilarities.iter().copied()).unwrap_or(0.0);
        let mut y: Vec<f64> = dissimilarities.iter().map(|value| value - centre).collect();
        let length = dot(&y, &y).sqrt().max(f64::MIN_POSITIVE);
        y.iter_mut().for_each(|value| *value /= length);
        let overlaps: Vec<f64> = (0..self.distances.ncols()).map(|k| dot(column(&self.distances, k), &y)).collect();
        self.path_from(&overlaps)
    }

    /// The same from `b = D'y`, for a centred `y` of unit length, so that many can come from one product.
    pub fn path_from(&self, overlaps: &[f64]) -> Path {
        pulp::Arch::new().dispatch(Walk { eliminator: self, overlaps })
    }
}

struct Walk<'a> {
    eliminator: &'a Eliminator,
    overlaps: &'a [f64],
}

impl WithSimd for Walk<'_> {
    type Output = Path;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Path {
        let Eliminator { doubled, changes, total, .. } = self.eliminator;
        let count = self.overlaps.len();
        // A subset whose spread is under a millionth of the full set's is lost in rounding, and counts as constant.
        let floor = (total * 1e-12).max(1e-290);
        let (mut changes, mut total, mut sum) = (changes.clone(), *total, self.overlaps.iter().sum::<f64>());
        // An infinite overlap makes a feature's score minus infinity, so it is never chosen (again).
        let mut overlaps = self.overlaps.to_vec();
        overlaps.resize(changes.len(), f64::INFINITY);
        let indices: Vec<f64> = (0..changes.len()).map(|index| index as f64).collect();
        let nothing = vec![0.0; changes.len()];
        let mut dropped = nothing.as_slice();
        let mut path = Path { order: Vec::with_capacity(count), fits: Vec::with_capacity(count) };
        for _ in 0..count {
            path.fits.push(sum / total.max(floor).sqrt());
            let (sums, totals, floors) = (simd.splat_f64s(sum), simd.splat_f64s(total), simd.splat_f64s(floor));
            let (mut best, mut best_index) = (simd.splat_f64s(f64::NEG_INFINITY), simd.splat_f64s(0.0));
            let vectors = itertools::izip!(
                S::as_mut_simd_f64s(&mut changes).0,
                S::as_simd_f64s(dropped).0,
                S::as_simd_f64s(&overlaps).0,
                S::as_simd_f64s(&indices).0
            );
            for (change, &dropped, &overlap, &index) in vectors {
                *change = simd.add_f64s(*change, dropped);
                let left = simd.sub_f64s(sums, overlap);
                let spread = simd.max_f64s(simd.add_f64s(totals, *change), floors);
                // The signed square of the fit ranks features as the fit does, without a square root.
                let score = simd.div_f64s(simd.mul_f64s(left, simd.abs_f64s(left)), spread);
                best_index = simd.select_f64s(simd.greater_than_f64s(score, best), index, best_index);
                best = simd.max_f64s(score, best);
            }
            // The lowest index among equals, whatever the width of the vectors.
            let is_best = simd.equal_f64s(best, simd.splat_f64s(simd.reduce_max_f64s(best)));
            let feature = simd.reduce_min_f64s(simd.select_f64s(is_best, best_index, simd.splat_f64s(f64::MAX)));
            let feature = (feature as usize).min(count - 1);
            path.order.push(feature);
            sum -= std::mem::replace(&mut overlaps[feature], f64::INFINITY);
            total += changes[feature];
            dropped = column(doubled, feature);
        }
        path
    }
}
