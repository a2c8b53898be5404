//! The Infomax loss and its derivatives: where nearly all of ICA's time goes.

use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::linalg::{add_product, columns, log_determinant, product_into, vectorised, view};

/// Samples taken through both products at a time, so that they stay in the cache.
const BLOCK: usize = 192;
/// Partial sums. The number is fixed, and they are added in order, so threads don't change the bits.
const PARTS: usize = 16;
const LANES: usize = 16;

/// The loss at one unmixing matrix, with `Y = W Z`.
#[derive(Debug)]
pub struct Evaluation {
    /// `sum_k mean log 2cosh(Y_k) - log |det W|`.
    pub loss: f64,
    /// `mean(tanh(Y) Y') - I`.
    pub gradient: DMatrix<f64>,
    /// `mean(tanh'(Y) (Y²)')`, if asked for.
    pub curvature: Option<DMatrix<f64>>,
}

/// Signals, cut into blocks of samples x signals. A block's height then fills the products' widest vectors exactly.
#[derive(Debug)]
pub struct Blocks(Vec<DMatrix<f32>>);

impl Blocks {
    /// From signals x samples.
    pub fn new(signals: &DMatrix<f32>) -> Self {
        let block = |first: usize| signals.columns(first, BLOCK.min(signals.ncols() - first)).transpose();
        Self((0..signals.ncols()).into_par_iter().step_by(BLOCK).map(block).collect())
    }
}

/// Evaluates `unmixing` on the signals.
pub fn evaluate(Blocks(blocks): &Blocks, unmixing: &DMatrix<f64>, with_curvature: bool) -> Evaluation {
    let (size, samples) = (unmixing.nrows(), blocks.iter().map(DMatrix::nrows).sum::<usize>());
    let weights = unmixing.transpose().cast::<f32>();
    let part = |blocks: &[DMatrix<f32>]| {
        let (mut loss, mut gradient) = (0.0, vec![0.0; size * size]);
        let mut curvature = vec![0.0; if with_curvature { size * size } else { 0 }];
        let (mut sources, mut squashed) = (vec![0.0; size * BLOCK], vec![0.0; size * BLOCK]);
        for block in blocks {
            let (sources, squashed, rows) = (&mut sources[..block.len()], &mut squashed[..block.len()], block.nrows());
            product_into(sources, view(block), view(&weights));
            loss += squash(sources, squashed);
            add_product(&mut gradient, columns(squashed, rows).transpose(), columns(sources, rows));
            if with_curvature {
                squashed.iter_mut().for_each(|value| *value = 1.0 - *value * *value);
                sources.iter_mut().for_each(|value| *value *= *value);
                add_product(&mut curvature, columns(squashed, rows).transpose(), columns(sources, rows));
            }
        }
        (loss, [gradient, curvature])
    };
    let parts = blocks.par_chunks(blocks.len().div_ceil(PARTS).max(1)).map(part);
    let (parts, log_determinant): (Vec<_>, _) = rayon::join(|| parts.collect(), || log_determinant(unmixing));
    let mean = |which: usize| {
        let mut sum = DMatrix::zeros(size, size);
        for (_, sums) in &parts {
            sum.as_mut_slice().iter_mut().zip(&sums[which]).for_each(|(sum, &part)| *sum += f64::from(part));
        }
        sum / samples as f64
    };
    Evaluation {
        loss: parts.iter().map(|part| part.0).sum::<f64>() / samples as f64 - log_determinant,
        gradient: mean(0) - DMatrix::identity(size, size),
        curvature: with_curvature.then(|| mean(1)),
    }
}

/// Writes `tanh y`, and returns the sum of `log 2cosh y = |y| + log(1 + exp(-2|y|))`.
fn squash(sources: &[f32], squashed: &mut [f32]) -> f64 {
    vectorised(
        #[inline(always)]
        || {
            let (sources, rest) = sources.as_chunks::<LANES>();
            let (squashed, rest_squashed) = squashed.as_chunks_mut::<LANES>();
            let mut loss = 0.0;
            // A hundred factors of at most 2 can't overflow, and then one logarithm serves them all.
            for (sources, squashed) in sources.chunks(100).zip(squashed.chunks_mut(100)) {
                let (mut sums, mut products) = ([0.0_f32; LANES], [1.0_f32; LANES]);
                for (sources, squashed) in sources.iter().zip(squashed) {
                    for lane in 0..LANES {
                        let (tanh, factor) = tanh_and_factor(sources[lane]);
                        squashed[lane] = tanh;
                        sums[lane] += sources[lane].abs();
                        products[lane] *= factor;
                    }
                }
                for (sums, products) in sums.chunks(8).zip(products.chunks(8)) {
                    loss += sums.iter().map(|&sum| f64::from(sum)).sum::<f64>();
                    loss += products.iter().map(|&product| f64::from(product)).product::<f64>().ln();
                }
            }
            for (&source, squashed) in rest.iter().zip(rest_squashed) {
                let (tanh, factor) = tanh_and_factor(source);
                *squashed = tanh;
                loss += f64::from(source.abs()) + f64::from(factor).ln();
            }
            loss
        },
    )
}

/// `tanh y` and `1 + exp(-2|y|)`, without branches or calls, so that it compiles to vector instructions.
#[inline(always)]
fn tanh_and_factor(y: f32) -> (f32, f32) {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let exponent = y.abs() * (-2.0 * std::f32::consts::LOG2_E);
    let exponent = if exponent > -60.0 { exponent } else { -60.0 };
    let rounded = exponent + ROUNDER;
    let x = (exponent - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let taylor =
        1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0))))));
    let decay = f32::from_bits(taylor.to_bits().wrapping_add(rounded.to_bits() << 23));
    (((1.0 - decay) / (1.0 + decay)).copysign(y), 1.0 + decay)
}
