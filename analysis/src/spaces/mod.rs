//! Face spaces: each image as coefficients on a set of whole-face features.
//!
//! ```
//! use facespace_analysis::nalgebra::DMatrix;
//! use facespace_analysis::spaces::{Architecture, Pca, Settings};
//!
//! // Four images of three pixels, a column each, showing two people.
//! let images = DMatrix::from_column_slice(3, 4, &[0., 0., 1., 0., 1., 1., 5., 0., 0., 5., 2., 0.]);
//! let pca = Pca::fit(images, &[0, 0, 1, 1], &[0, 1, 2, 3])?;
//! let space = Architecture::named("lda").unwrap().fit(&pca, &Settings::default())?;
//! assert_eq!(space.coefficients.shape(), (4, 1));
//! # Ok::<(), facespace_analysis::Error>(())
//! ```

mod fastica;
pub mod ica;
mod lda;
mod pca;
mod rotated;

use itertools::Itertools;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

pub use pca::{Pca, image_gram};

use crate::Result;
use crate::linalg::{column, product, sum_over, view};

/// Every architecture. A new one is a file in this folder and a line here.
pub const ARCHITECTURES: &[Architecture] = &[
    Architecture { name: "pca", standing: Standing::Published, basis: pca::basis },
    Architecture { name: "lda", standing: Standing::Published, basis: lda::basis },
    Architecture { name: "ica", standing: Standing::Published, basis: ica::basis },
    Architecture { name: "fastica", standing: Standing::OnRequest, basis: fastica::basis },
    Architecture { name: "rotated", standing: Standing::Control, basis: rotated::basis },
];

/// A way to choose features.
#[derive(Clone, Copy, Debug)]
pub struct Architecture {
    /// As in model names, such as `ica`.
    pub name: &'static str,
    /// Its part in a comparison.
    pub standing: Standing,
    basis: fn(&Pca, &Settings) -> Result<Basis>,
}

/// An architecture's part in a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// One of the three that Nestor, Plaut and Behrmann (2013) compared.
    Published,
    /// Fitted only when named.
    OnRequest,
    /// Shows what a fit is worth; never the winner.
    Control,
}

/// How spaces are fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The most features; fewer where the images' rank is lower.
    pub components: usize,
    /// LDA after reduction to images less identities, without shrinkage.
    pub textbook_lda: bool,
    /// For the random rotation, FastICA's start and ICA's restarts.
    pub seed: u64,
    /// ICA starts from the eigenfaces at 0, and from a random rotation of them otherwise.
    pub restart: u64,
    /// When ICA gives up.
    pub most_iterations: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { components: 200, textbook_lda: false, seed: 1, restart: 0, most_iterations: 3_000 }
    }
}

/// How an iterative fit ended. One that didn't converge is an error, never a space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Convergence {
    /// Steps taken.
    pub iterations: usize,
    /// The Infomax loss.
    pub loss: f64,
    /// The largest entry of the relative gradient.
    pub gradient: f64,
}

/// A fitted face space.
#[derive(Clone, Debug)]
pub struct Space {
    /// Images x features.
    pub coefficients: DMatrix<f64>,
    /// Pixel values x features. Each has unit length, and its largest value is positive.
    pub features: DMatrix<f32>,
    /// For ICA.
    pub convergence: Option<Convergence>,
}

/// An architecture's features in terms of the first principal components, at any scale and sign.
struct Basis {
    /// Components x features: each feature as a mix of eigenfaces.
    features: DMatrix<f64>,
    /// Components x features: what gives the coefficients, where that isn't projection on the features.
    unmixing: Option<DMatrix<f64>>,
    convergence: Option<Convergence>,
}

impl Basis {
    fn projection(features: DMatrix<f64>) -> Self {
        Self { features, unmixing: None, convergence: None }
    }
}

impl Architecture {
    /// The architecture of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        ARCHITECTURES.iter().find(|architecture| architecture.name == name)
    }

    /// Fits the space to the images that `pca` was fitted to.
    pub fn fit(&self, pca: &Pca, settings: &Settings) -> Result<Space> {
        let Basis { features: mut mix, mut unmixing, convergence } = (self.basis)(pca, settings)?;
        // City-block distance depends on scale, so every architecture gets the same one.
        for (index, mut feature) in mix.column_iter_mut().enumerate() {
            let length = feature.normalize_mut();
            unmixing.iter_mut().for_each(|unmixing| unmixing.column_mut(index).scale_mut(length));
        }
        let scores = view(pca.scores()).subcols(0, mix.nrows());
        let mut coefficients = product(scores, view(unmixing.as_ref().unwrap_or(&mix)));
        // Unmixed features come in no order of their own: they go by variance, as PCA's do.
        if unmixing.is_some() {
            let variances = coefficients.row_variance();
            let order = (0..mix.ncols()).sorted_by(|&a, &b| variances[b].total_cmp(&variances[a])).collect_vec();
            (mix, coefficients) = (mix.select_columns(&order), coefficients.select_columns(&order));
        }
        let mut features = pca.paint(&mix);
        for (mut feature, mut coefficient) in features.column_iter_mut().zip(coefficients.column_iter_mut()) {
            if feature[feature.iamax()] < 0.0 {
                feature.neg_mut();
                coefficient.neg_mut();
            }
        }
        Ok(Space { coefficients, features, convergence })
    }
}

impl Space {
    /// Each feature's excess kurtosis over its pixel values: 0 for noise, large where few pixels matter.
    pub fn sparsity(&self) -> Vec<f64> {
        let kurtosis = |index| {
            let values = column(&self.features, index);
            let count = values.len() as f64;
            let mean = sum_over([values], |[x]| f64::from(x)) / count;
            let moment = |power| sum_over([values], |[x]| (f64::from(x) - mean).powi(power)) / count;
            if moment(2) > 0.0 { moment(4) / moment(2).powi(2) - 3.0 } else { 0.0 }
        };
        (0..self.features.ncols()).map(kurtosis).collect()
    }

    /// The mean, over this space's features, of the absolute cosine with the nearest of `features`.
    pub fn agreement(&self, features: &DMatrix<f32>) -> f64 {
        let cosines = product(view(features).transpose(), view(&self.features));
        cosines.column_iter().map(|cosines| f64::from(cosines.amax())).sum::<f64>() / cosines.ncols() as f64
    }
}
