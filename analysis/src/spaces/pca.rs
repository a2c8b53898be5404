//! Exact principal components, from the images' Gram matrix. Every other space is built inside them.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::{Basis, Settings};
use crate::linalg::{Eigen, add_lower_gram, column, product, view};
use crate::{Error, Result};

/// Pixel values converted to double precision at a time.
const BAND: usize = 1024;

/// All the principal components of a set of images.
#[derive(Debug)]
pub struct Pca {
    images: DMatrix<f32>,
    mean: Vec<f64>,
    identities: Vec<usize>,
    training: Vec<usize>,
    variances: Vec<f64>,
    /// Images x components: each eigenface as a sum of centred images.
    weights: DMatrix<f64>,
    scores: DMatrix<f64>,
}

impl Pca {
    /// Fits the `training` columns of `images` (pixel values x images), and places every image in the result.
    /// `identities` says who each image shows.
    pub fn fit(images: DMatrix<f32>, identities: &[usize], training: &[usize]) -> Result<Self> {
        if identities.len() != images.ncols() || training.iter().any(|&image| image >= images.ncols()) {
            return Err(Error::Mismatch("the images, their identities and the training list differ in size".into()));
        }
        let too_alike = || Error::TooLittle("a face space needs at least two images that differ".into());
        if training.iter().all(|&image| column(&images, image) == column(&images, training[0])) {
            return Err(too_alike());
        }
        let mut mean = vec![0.0; images.nrows()];
        for &image in training {
            mean.iter_mut().zip(column(&images, image)).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        mean.iter_mut().for_each(|sum| *sum /= training.len() as f64);

        let gram = centred_gram(&images, &mean);
        let whole = training.iter().copied().eq(0..images.ncols());
        let with_training = if whole { gram } else { gram.select_columns(training) };
        let eigen = if whole { Eigen::of(&with_training) } else { Eigen::of(&with_training.select_rows(training)) }?;
        let eigen = eigen.truncated(training.len() - 1);
        let own_weights = eigen.scaled_vectors(-0.5);
        let scores = if whole { eigen.scaled_vectors(0.5) } else { product(view(&with_training), view(&own_weights)) };
        let mut weights = DMatrix::zeros(images.ncols(), eigen.values.len());
        for (row, &image) in training.iter().enumerate() {
            weights.set_row(image, &own_weights.row(row));
        }
        let variances = eigen.values.iter().map(|value| value / (training.len() - 1) as f64).collect();
        Ok(Self {
            images,
            mean,
            identities: identities.to_vec(),
            training: training.to_vec(),
            variances,
            weights,
            scores,
        })
    }

    /// The number of components.
    pub fn rank(&self) -> usize {
        self.variances.len()
    }

    /// Each component's share of the variance.
    pub fn explained(&self) -> Vec<f64> {
        let total: f64 = self.variances.iter().sum();
        self.variances.iter().map(|variance| variance / total).collect()
    }

    /// Images x components.
    pub fn scores(&self) -> &DMatrix<f64> {
        &self.scores
    }

    /// The pixel values x images that were given.
    pub fn into_images(self) -> DMatrix<f32> {
        self.images
    }

    /// Each training image, with its identity.
    pub(super) fn training(&self) -> impl Iterator<Item = (usize, usize)> {
        self.training.iter().map(|&image| (self.identities[image], image))
    }

    /// How many components PCA and ICA keep. They get the same number, since a larger pool flatters selection.
    pub(super) fn kept(&self, settings: &Settings) -> usize {
        settings.components.clamp(1, self.rank())
    }

    /// Pixel values x features, for features given as mixes of the first eigenfaces.
    pub(super) fn paint(&self, mix: &DMatrix<f64>) -> DMatrix<f32> {
        let weights = product(view(&self.weights).subcols(0, mix.nrows()), view(mix));
        let paint = |first| product(view(&band(&self.images, &self.mean, first)), view(&weights)).cast::<f32>();
        let bands: Vec<_> = (0..self.mean.len()).into_par_iter().step_by(BAND).map(paint).collect();
        let values = (0..mix.ncols()).flat_map(|feature| bands.iter().map(move |band| column(band, feature)));
        DMatrix::from_vec(self.mean.len(), mix.ncols(), values.collect::<Vec<_>>().concat())
    }
}

/// The inner products of images (pixel values x images) less their mean, in double precision.
pub fn image_gram(images: &DMatrix<f32>) -> DMatrix<f64> {
    centred_gram(images, images.column_mean().cast().as_slice())
}

fn centred_gram(images: &DMatrix<f32>, mean: &[f64]) -> DMatrix<f64> {
    let mut gram = DMatrix::zeros(images.ncols(), images.ncols());
    for first in (0..mean.len()).step_by(BAND) {
        add_lower_gram(&mut gram, view(&band(images, mean, first)));
    }
    gram.fill_upper_triangle_with_lower_triangle();
    gram
}

/// A band of rows of the centred images.
fn band(images: &DMatrix<f32>, mean: &[f64], first: usize) -> DMatrix<f64> {
    let mean = &mean[first..mean.len().min(first + BAND)];
    let mut values = Vec::with_capacity(mean.len() * images.ncols());
    for image in 0..images.ncols() {
        values.extend(column(images, image)[first..].iter().zip(mean).map(|(&value, mean)| f64::from(value) - mean));
    }
    DMatrix::from_vec(mean.len(), images.ncols(), values)
}

pub(super) fn basis(pca: &Pca, settings: &Settings) -> Result<Basis> {
    let count = pca.kept(settings);
    Ok(Basis::projection(DMatrix::identity(count, count)))
}
