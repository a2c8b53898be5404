//! ICA by linfa's FastICA, on the same sphered eigenfaces as Infomax.

use nalgebra::DMatrix;

use super::ica::Sphered;
use super::{Basis, Pca, Settings};
use crate::linalg::{Eigen, gram, product, view};
use crate::{Error, Result, linfa_bridge};

const TOLERANCE: f64 = 1e-4;

pub(super) fn basis(pca: &Pca, settings: &Settings) -> Result<Basis> {
    let sphered = Sphered::eigenfaces(pca, settings)?;
    let signals = sphered.signals().clone().cast::<f64>();
    let seed = settings.seed.wrapping_add(settings.restart);
    let mut unmixing = linfa_bridge::fast_ica(&signals.transpose(), settings.most_iterations, TOLERANCE, seed)?;
    for mut source in unmixing.row_iter_mut() {
        source.normalize_mut();
    }
    // linfa doesn't say whether it converged. It stops on the step before this one, hence the margin.
    let change = change_in_one_step(&unmixing, &signals)?;
    if change.is_nan() || change > 3.0 * TOLERANCE {
        let steps = settings.most_iterations;
        return Err(Error::Solver(format!("FastICA did not converge in {steps} steps: try fewer components")));
    }
    sphered.basis(&unmixing, None)
}

/// How far one more fixed-point step turns the source that it turns most.
fn change_in_one_step(unmixing: &DMatrix<f64>, signals: &DMatrix<f64>) -> Result<f64> {
    let squashed = product(view(unmixing), view(signals)).map(f64::tanh);
    let mut next = product(view(&squashed), view(signals).transpose()) / signals.ncols() as f64;
    let slopes = squashed.map(|value| 1.0 - value * value).column_mean();
    next -= DMatrix::from_diagonal(&slopes) * unmixing;
    let next = Eigen::of(&gram(view(&next).transpose()))?.power(-0.5) * next;
    Ok(next.component_mul(unmixing).column_sum().map(|cosine| cosine.abs() - 1.0).amax())
}
