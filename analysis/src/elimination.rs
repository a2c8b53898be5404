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

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use nalgebra::DMatrix;
use pulp::{Simd, WithSimd};

use crate::linalg::{add_scaled, centre_columns, column, dot, gram, sum_over, view};
use crate::stats::mean;

/// The widest vector of `f64`, on a cache line of its own: loads that straddle two take twice as long.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f64; 8]);

/// The values, and then `padding` to the end of the last line.
fn lines(values: &[f64], padding: f64) -> Vec<Line> {
    let mut lines = vec![Line([padding; 8]); values.len().div_ceil(8)];
    cast_slice_mut(&mut lines)[..values.len()].copy_from_slice(values);
    lines
}

const WALKS: usize = 4;

/// One model's distances on one set of pairs, ready for any dissimilarities.
#[derive(Debug)]
pub struct Eliminator {
    distances: DMatrix<f64>,
    /// `2C` column by column, and a last column of zeros for the step before any feature has left.
    doubled: Vec<Line>,
    /// How dropping each feature from the full set changes `sum(C)`.
    changes: Vec<Line>,
    /// Each feature's own number.
    indices: Vec<Line>,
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
        let width = count.div_ceil(8);
        let (mut doubled, mut changes, mut total) = (vec![Line::zeroed(); width * (count + 1)], Vec::new(), 0.0);
        for (k, (doubled, products)) in doubled.chunks_mut(width).zip(products.as_slice().chunks(count)).enumerate() {
            add_scaled(cast_slice_mut(doubled), 2.0, products);
            let sum = sum_over([products], |[product]| product);
            changes.push(products[k] - 2.0 * sum);
            total += sum;
        }
        let indices: Vec<f64> = (0..count).map(|k| k as f64).collect();
        Self { distances, doubled, changes: lines(&changes, 0.0), indices: lines(&indices, 0.0), total }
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
        self.paths_from(&overlaps).remove(0)
    }

    /// The same from each column of `b = D'Y`, for centred columns of unit length, so that many come from one product.
    pub fn paths_from(&self, overlaps: &[f64]) -> Vec<Path> {
        let count = self.distances.ncols();
        let mut paths = Vec::with_capacity(overlaps.len() / count);
        for overlaps in overlaps.chunks(WALKS * count) {
            let mut walks: Vec<Walk> = overlaps.chunks(count).map(|overlaps| Walk::new(self, overlaps)).collect();
            pulp::Arch::new().dispatch(Abreast { eliminator: self, walks: &mut walks });
            paths.extend(walks.into_iter().map(|walk| walk.path));
        }
        paths
    }
}

/// One path on its way.
struct Walk {
    changes: Vec<Line>,
    /// Infinite for a feature that has left, which makes its score minus infinity.
    overlaps: Vec<Line>,
    /// `sum(C)` and `sum(b)` over the features still in.
    total: f64,
    sum: f64,
    path: Path,
}

/// Walks that take their steps in turn, so that the processor works on one while another waits for its choice.
struct Abreast<'a> {
    eliminator: &'a Eliminator,
    walks: &'a mut [Walk],
}

impl WithSimd for Abreast<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for _ in 0..self.eliminator.distances.ncols() {
            for walk in &mut *self.walks {
                walk.step(self.eliminator, simd);
            }
        }
    }
}

impl Walk {
    fn new(eliminator: &Eliminator, overlaps: &[f64]) -> Self {
        let count = overlaps.len();
        Self {
            changes: eliminator.changes.clone(),
            overlaps: lines(overlaps, f64::INFINITY),
            total: eliminator.total,
            sum: overlaps.iter().sum(),
            path: Path { order: Vec::with_capacity(count), fits: Vec::with_capacity(count) },
        }
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, eliminator: &Eliminator, simd: S) {
        let (count, width) = (eliminator.distances.ncols(), self.changes.len());
        // A subset whose spread is under a millionth of the full set's is lost in rounding, and counts as constant.
        let floor = (eliminator.total * 1e-12).max(1e-290);
        self.path.fits.push(self.sum / self.total.max(floor).sqrt());
        let dropped = &eliminator.doubled[self.path.order.last().unwrap_or(&count) * width..][..width];
        let (changes, overlaps): (&mut [f64], &mut [f64]) =
            (cast_slice_mut(&mut self.changes), cast_slice_mut(&mut self.overlaps));
        let (sums, totals, floors) = (simd.splat_f64s(self.sum), simd.splat_f64s(self.total), simd.splat_f64s(floor));
        let (mut best, mut best_index) = (simd.splat_f64s(f64::NEG_INFINITY), simd.splat_f64s(0.0));
        let vectors = itertools::izip!(
            S::as_mut_simd_f64s(changes).0,
            S::as_simd_f64s(cast_slice(dropped)).0,
            S::as_simd_f64s(overlaps).0,
            S::as_simd_f64s(cast_slice(&eliminator.indices)).0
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
        let feature = (feature as u32 as usize).min(count - 1);
        self.path.order.push(feature);
        self.sum -= std::mem::replace(&mut overlaps[feature], f64::INFINITY);
        self.total += changes[feature];
    }
}
