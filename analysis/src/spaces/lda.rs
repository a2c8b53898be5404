//! Fisherfaces: the directions that best separate identities.

use std::collections::BTreeMap;

use nalgebra::DMatrix;

use super::{Basis, Pca, Settings};
use crate::linalg::{Eigen, gram, product, solve_positive, view};
use crate::{Error, Result};

pub(super) fn basis(pca: &Pca, settings: &Settings) -> Result<Basis> {
    let mut people = BTreeMap::<usize, Vec<usize>>::new();
    pca.training().for_each(|(identity, image)| people.entry(identity).or_default().push(image));
    let spare_images = pca.training().count() - people.len();
    if spare_images == 0 || people.len() < 2 {
        return Err(Error::TooLittle("LDA needs two identities or more, and more than one image of some".into()));
    }
    let size = if settings.textbook_lda { spare_images.min(pca.rank()) } else { pca.rank() };
    let scores = pca.scores().columns(0, size).transpose();

    // Scores are centred, so `between` times its transpose is the between-identity scatter.
    let mut between = DMatrix::zeros(size, people.len());
    let mut residuals = Vec::new();
    for (person, images) in people.values().enumerate() {
        let own = scores.select_columns(images);
        let centre = own.column_mean();
        between.set_column(person, &(&centre * (images.len() as f64).sqrt()));
        // A lone image says nothing about how a person varies.
        if images.len() > 1 {
            own.column_iter().for_each(|image| residuals.extend((image - &centre).iter()));
        }
    }
    let residuals = DMatrix::from_vec(size, residuals.len() / size, residuals);
    let mut within = gram(view(&residuals).transpose()) / residuals.ncols() as f64;
    let singular = || Error::TooLittle("LDA needs each person's images to differ from one another".into());
    if residuals.norm_squared() <= 1e-12 * scores.norm_squared() {
        return Err(singular());
    }
    if !settings.textbook_lda {
        shrink(&mut within, &residuals);
    }

    // The generalised eigenproblem, solved among identities, where it is smaller and symmetric.
    let unscattered = solve_positive(&within, &between).ok_or_else(singular)?;
    let eigen = Eigen::of(&product(view(&between).transpose(), view(&unscattered)))?;
    let eigen = eigen.truncated(pca.kept(settings).min(people.len() - 1));
    if eigen.values.is_empty() {
        return Err(Error::TooLittle("LDA needs identities whose images differ".into()));
    }
    Ok(Basis::projection(product(view(&unscattered), view(&eigen.vectors))))
}

/// Ledoit and Wolf's (2004) shrinkage towards a multiple of the identity. `samples` are centred columns.
fn shrink(covariance: &mut DMatrix<f64>, samples: &DMatrix<f64>) {
    let (size, count) = (samples.nrows() as f64, samples.ncols() as f64);
    let level = covariance.trace() / size;
    let distance = covariance.norm_squared() - size * level * level;
    let fourth_powers: f64 = samples.column_iter().map(|sample| sample.norm_squared().powi(2)).sum();
    let noise = (fourth_powers / count - covariance.norm_squared()) / count;
    // A single pair of images estimates no noise at all, and would leave the covariance singular.
    let share = if distance > 0.0 { (noise / distance).clamp(1e-6, 1.0) } else { 1.0 };
    *covariance *= 1.0 - share;
    covariance.set_diagonal(&covariance.diagonal().add_scalar(share * level));
}
