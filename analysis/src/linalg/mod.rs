//! Large products and decompositions of nalgebra's matrices, done by faer.
//!
//! Work is shared between threads in blocks of fixed size, so the bits never depend on the thread count.

mod lanczos;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::Solve;
use faer::traits::ComplexField;
use faer::{Accum, MatMut, MatRef, Par, Side};
use nalgebra::DMatrix;
use rand::Rng;
use rand_distr::{Distribution, StandardNormal};
use rayon::prelude::*;

pub use lanczos::leading_eigen;

use crate::{Error, Result};

/// `f32` or `f64`.
pub trait Real: ComplexField + nalgebra::RealField + Copy {}
impl Real for f32 {}
impl Real for f64 {}

/// A borrowed matrix, which can be transposed or cut without copying.
pub type View<'a, T> = MatRef<'a, T>;

/// The whole of a matrix.
pub fn view<T: Real>(matrix: &DMatrix<T>) -> View<'_, T> {
    columns(matrix.as_slice(), matrix.nrows())
}

/// A slice as columns of `rows` values.
pub fn columns<T>(values: &[T], rows: usize) -> View<'_, T> {
    MatRef::from_column_major_slice(values, rows, values.len() / rows.max(1))
}

fn multiply<T: Real>(out: &mut [T], how: Accum, a: View<'_, T>, b: View<'_, T>) {
    let out = MatMut::from_column_major_slice_mut(out, a.nrows(), b.ncols());
    matmul(out, how, a, b, nalgebra::one::<T>(), Par::Seq);
}

/// `out = a b`, on this thread.
pub fn product_into<T: Real>(out: &mut [T], a: View<'_, T>, b: View<'_, T>) {
    multiply(out, Accum::Replace, a, b);
}

/// `out += a b`, on this thread.
pub fn add_product<T: Real>(out: &mut [T], a: View<'_, T>, b: View<'_, T>) {
    multiply(out, Accum::Add, a, b);
}

/// Columns of a result that one thread takes at a time.
const BLOCK: usize = 256;

/// `a b`, on all threads if it is wide.
pub fn product<T: Real>(a: View<'_, T>, b: View<'_, T>) -> DMatrix<T> {
    let mut out = DMatrix::zeros(a.nrows(), b.ncols());
    let rows = a.nrows().max(1);
    out.as_mut_slice().par_chunks_mut(rows * BLOCK).enumerate().for_each(|(block, out)| {
        product_into(out, a, b.subcols(block * BLOCK, out.len() / rows));
    });
    out
}

/// Adds the inner products of `a`'s columns to the lower triangle of `gram`.
pub fn add_lower_gram(gram: &mut DMatrix<f64>, a: View<'_, f64>) {
    let n = a.ncols();
    // Blocks of a triangle are unequal, so a small one takes narrow blocks to keep every thread busy.
    let step = (n / 4).next_multiple_of(64).clamp(64, BLOCK);
    let whole = BlockStructure::Rectangular;
    gram.as_mut_slice().par_chunks_mut(n.max(1) * step).enumerate().for_each(|(block, out)| {
        let (first, width) = (block * step, out.len() / n);
        let out = MatMut::from_column_major_slice_mut(out, n, width).subrows_mut(first, n - first);
        let (square, below) = out.split_at_row_mut(width);
        let (own, later) = a.subcols(first, n - first).split_at_col(width);
        let lower = BlockStructure::TriangularLower;
        triangular::matmul(square, lower, Accum::Add, own.transpose(), whole, own, whole, 1.0, Par::Seq);
        matmul(below, Accum::Add, later.transpose(), own, 1.0, Par::Seq);
    });
}

/// The inner products of `a`'s columns.
pub fn gram(a: View<'_, f64>) -> DMatrix<f64> {
    let mut gram = DMatrix::zeros(a.ncols(), a.ncols());
    add_lower_gram(&mut gram, a);
    gram.fill_upper_triangle_with_lower_triangle();
    gram
}

/// Eigenvalues, largest first, and their eigenvectors as columns.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// The eigenvectors.
    pub vectors: DMatrix<f64>,
}

impl Eigen {
    /// All of a symmetric matrix's.
    pub fn of(matrix: &DMatrix<f64>) -> Result<Self> {
        let failed = |_| Error::Solver("an eigendecomposition did not converge: are all values finite?".into());
        let (eigen, n) = (view(matrix).self_adjoint_eigen(Side::Lower).map_err(failed)?, matrix.nrows());
        let values = eigen.S().column_vector().iter().rev().copied().collect();
        Ok(Self { values, vectors: DMatrix::from_fn(n, n, |row, column| eigen.U()[(row, n - 1 - column)]) })
    }

    /// How many eigenvalues are more than rounding error.
    pub fn rank(&self) -> usize {
        self.values.iter().take_while(|&&value| value > 1e-10 * self.values[0] && value > 0.0).count()
    }

    /// Only the first `count`, or as many as the rank allows.
    pub fn truncated(mut self, count: usize) -> Self {
        let count = count.min(self.rank());
        self.values.truncate(count);
        Self { values: self.values, vectors: self.vectors.resize_horizontally(count, 0.0) }
    }

    /// The eigenvectors, each multiplied by its eigenvalue to this power.
    pub fn scaled_vectors(&self, power: f64) -> DMatrix<f64> {
        let mut vectors = self.vectors.clone();
        for (mut vector, value) in vectors.column_iter_mut().zip(&self.values) {
            vector *= value.powf(power);
        }
        vectors
    }

    /// The matrix to this power.
    pub fn power(&self, power: f64) -> DMatrix<f64> {
        product(view(&self.scaled_vectors(power)), view(&self.vectors).transpose())
    }
}

/// `a⁻¹ b` for a symmetric `a`, if it is positive definite.
pub fn solve_positive(a: &DMatrix<f64>, b: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let (factor, mut x, rows) = (view(a).llt(Side::Lower).ok()?, b.clone(), b.nrows());
    x.as_mut_slice().par_chunks_mut(rows * BLOCK).for_each(|x| {
        let width = x.len() / rows;
        factor.solve_in_place(MatMut::from_column_major_slice_mut(x, rows, width));
    });
    Some(x)
}

/// `ln |det a|`.
pub fn log_determinant(a: &DMatrix<f64>) -> f64 {
    view(a).partial_piv_lu().U().diagonal().column_vector().iter().map(|pivot| pivot.abs().ln()).sum()
}

/// A rotation drawn uniformly, up to the signs of its columns.
pub fn random_rotation(size: usize, random: &mut impl Rng) -> DMatrix<f64> {
    DMatrix::<f64>::from_fn(size, size, |_, _| StandardNormal.sample(random)).qr().q()
}

/// Subtracts each column's mean.
pub fn centre_columns(matrix: &mut DMatrix<f64>) {
    let rows = matrix.nrows().max(1);
    for column in matrix.as_mut_slice().chunks_exact_mut(rows) {
        let mean = sum_over([column], |[x]| x) / rows as f64;
        column.iter_mut().for_each(|x| *x -= mean);
    }
}

/// Compiles `job`, which must be `#[inline(always)]`, for each set of vector instructions, and runs the best.
/// Asking for `FnOnce` here keeps the compiler from calling it through a shim that has none of them.
#[inline(always)]
pub fn vectorised<T>(job: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(job)
}

/// The sum of `term` over slices of one length, with this processor's vector instructions.
/// The order of additions is fixed, so every processor gives the same bits.
#[inline(always)]
pub fn sum_over<T: Copy, const N: usize>(slices: [&[T]; N], term: impl Fn([T; N]) -> f64) -> f64 {
    const LANES: usize = 16;
    vectorised(
        #[inline(always)]
        || {
            let length = slices[0].len();
            let whole = slices.map(|slice| &slice.as_chunks::<LANES>().0[..length / LANES]);
            let mut sums = [0.0; LANES];
            #[expect(clippy::needless_range_loop, reason = "it indexes every slice")]
            for chunk in 0..length / LANES {
                for (lane, sum) in sums.iter_mut().enumerate() {
                    *sum += term(std::array::from_fn(|slice| whole[slice][chunk][lane]));
                }
            }
            let rest = (length - length % LANES..length).map(|at| term(std::array::from_fn(|slice| slices[slice][at])));
            rest.sum::<f64>() + sums.iter().sum::<f64>()
        },
    )
}

/// The inner product.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_over([a, b], |[a, b]| a * b)
}

/// `y += factor x`.
pub fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    vectorised(
        #[inline(always)]
        || y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x),
    );
}

/// One column of a matrix.
pub fn column<T: nalgebra::Scalar>(matrix: &DMatrix<T>, index: usize) -> &[T] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}
