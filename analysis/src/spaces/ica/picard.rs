//! Preconditioned L-BFGS for the Infomax loss (Picard: Ablin, Cardoso & Gramfort 2018).

use std::collections::VecDeque;

use nalgebra::DMatrix;

use super::objective::{Blocks, Evaluation, evaluate};
use crate::linalg::{add_product, add_scaled, dot, view};
use crate::spaces::Convergence;
use crate::{Error, Result};

/// The fit has converged when no entry of the relative gradient is larger.
pub const TOLERANCE: f64 = 1e-3;
const MEMORY: usize = 7;
/// The curvature costs half as much again as the gradient, and changes slowly.
const STEPS_PER_CURVATURE: usize = 10;
const EIGENVALUE_FLOOR: f64 = 0.1;
const HALVINGS: i32 = 10;

/// A step, and the change of gradient that it brought.
struct Memory {
    step: DMatrix<f64>,
    change: DMatrix<f64>,
    overlap: f64,
}

/// The unmixing matrix that minimises the Infomax loss on sphered signals x samples.
pub fn infomax(
    signals: &DMatrix<f32>,
    start: DMatrix<f64>,
    most_iterations: usize,
) -> Result<(DMatrix<f64>, Convergence)> {
    let (signals, mut unmixing) = (&Blocks::new(signals), start);
    let mut here = evaluate(signals, &unmixing, true);
    let mut hessian = Hessian::default();
    let mut memory = VecDeque::new();
    for iterations in 0..=most_iterations {
        let gradient = here.gradient.amax();
        if gradient < TOLERANCE {
            return Ok((unmixing, Convergence { iterations, loss: here.loss, gradient }));
        }
        if let Some(curvature) = here.curvature.take() {
            hessian = Hessian::new(curvature);
        }
        let direction = direction(&here.gradient, &hessian, &memory);
        let with_curvature = iterations < 5 || iterations % STEPS_PER_CURVATURE == 0;
        let Some((step, next, there)) = line_search(signals, &unmixing, here.loss, &direction, with_curvature) else {
            // With nothing remembered the direction was downhill, so only rounding can have hidden the descent.
            if memory.is_empty() {
                break;
            }
            memory.clear();
            continue;
        };
        let change = &there.gradient - &here.gradient;
        let overlap = dot(step.as_slice(), change.as_slice());
        if overlap > 0.0 {
            memory.push_front(Memory { step, change, overlap });
            memory.truncate(MEMORY);
        }
        (unmixing, here) = (next, there);
    }
    Err(Error::Solver(format!(
        "ICA did not converge (its gradient is {:.4}, and the limit {TOLERANCE}): try fewer components",
        here.gradient.amax()
    )))
}

/// The first of ever shorter steps that lowers the loss, with where it leads.
fn line_search(
    signals: &Blocks,
    unmixing: &DMatrix<f64>,
    loss: f64,
    direction: &DMatrix<f64>,
    with_curvature: bool,
) -> Option<(DMatrix<f64>, DMatrix<f64>, Evaluation)> {
    (0..HALVINGS).find_map(|halvings| {
        let step = direction * 0.5_f64.powi(halvings);
        let mut next = unmixing.clone();
        add_product(next.as_mut_slice(), view(&step), view(unmixing));
        let there = evaluate(signals, &next, with_curvature);
        (there.loss < loss).then_some((step, next, there))
    })
}

/// L-BFGS's two loops around the approximate Hessian. `memory` is newest first.
fn direction(gradient: &DMatrix<f64>, hessian: &Hessian, memory: &VecDeque<Memory>) -> DMatrix<f64> {
    let mut rest = -gradient;
    let mut shares = Vec::new();
    for past in memory {
        shares.push(dot(past.step.as_slice(), rest.as_slice()) / past.overlap);
        add_scaled(rest.as_mut_slice(), -shares[shares.len() - 1], past.change.as_slice());
    }
    let mut direction = hessian.solve(&rest);
    for (past, share) in memory.iter().zip(shares).rev() {
        let back = dot(past.change.as_slice(), direction.as_slice()) / past.overlap;
        add_scaled(direction.as_mut_slice(), share - back, past.step.as_slice());
    }
    direction
}

/// The Hessian as if the sources were independent: a 2 x 2 block for each pair of them, kept inverted.
#[derive(Default)]
struct Hessian {
    own: DMatrix<f64>,
    mirrored: DMatrix<f64>,
}

impl Hessian {
    fn new(curvature: DMatrix<f64>) -> Self {
        let size = curvature.nrows();
        let inverse = |i, j| {
            let (a, b): (f64, f64) = (curvature[(i, j)], curvature[(j, i)]);
            if i == j {
                return (1.0 / (1.0 + a), 0.0);
            }
            let lift = (EIGENVALUE_FLOOR - 0.5 * (a + b - ((a - b).powi(2) + 4.0).sqrt())).max(0.0);
            let determinant = (a + lift) * (b + lift) - 1.0;
            ((b + lift) / determinant, -1.0 / determinant)
        };
        Self {
            own: DMatrix::from_fn(size, size, |i, j| inverse(i, j).0),
            mirrored: DMatrix::from_fn(size, size, |i, j| inverse(i, j).1),
        }
    }

    fn solve(&self, gradient: &DMatrix<f64>) -> DMatrix<f64> {
        self.own.component_mul(gradient) + self.mirrored.component_mul(&gradient.transpose())
    }
}
