//! linfa's FastICA and elastic net. Its ndarray types stay inside this module.

use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_elasticnet::ElasticNet;
use linfa_ica::fast_ica::FastIca;
use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ShapeBuilder};

use crate::{Error, Result};

fn array(matrix: &DMatrix<f64>) -> Array2<f64> {
    Array2::from_shape_vec(matrix.shape().f(), matrix.as_slice().to_vec()).expect("the matrix's own shape")
}

/// The unmixing matrix for `samples` x signals, up to the scale of its rows.
pub(crate) fn fast_ica(
    samples: &DMatrix<f64>,
    most_iterations: usize,
    tolerance: f64,
    seed: u64,
) -> Result<DMatrix<f64>> {
    let settings = FastIca::params().max_iter(most_iterations).tol(tolerance).random_state(seed as usize);
    let fitted = settings
        .fit(&DatasetBase::from(array(samples)))
        .map_err(|error| Error::Solver(format!("FastICA failed: {error}")))?;
    // linfa keeps the components private, so they are read off its response to each signal alone.
    let count = samples.ncols();
    let predict = |input: Array2<f64>| -> Array2<f64> { fitted.predict(&input) };
    let response = predict(Array2::eye(count)) - predict(Array2::zeros((count, count)));
    Ok(DMatrix::from_fn(count, count, |source, signal| response[(signal, source)]))
}

/// The weights that minimise `|y - X w|² / 2n + penalty (l1_share |w|₁ + (1 - l1_share) |w|² / 2)`.
/// `x` must be centred already: linfa centres only `y`.
pub(crate) fn elastic_net(x: &DMatrix<f64>, y: &[f64], penalty: f64, l1_share: f64) -> Result<Vec<f64>> {
    let settings = ElasticNet::params().penalty(penalty).l1_ratio(l1_share).tolerance(1e-7).max_iterations(20_000);
    let fitted = settings
        .fit(&DatasetBase::new(array(x), Array1::from(y.to_vec())))
        .map_err(|error| Error::Solver(format!("the elastic net failed: {error}")))?;
    Ok(fitted.hyperplane().to_vec())
}
