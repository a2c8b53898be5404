//! The images that the model sees, reduced to their inner products.

use nalgebra::DMatrix;
use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::panel::Pair;
use crate::spaces::image_gram;
use crate::{Error, Result};

/// One look at a photo. With jitter a photo gives several.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// Who it shows, counted from 0.
    pub identity: usize,
    /// A number that stands for the photo.
    pub photo: usize,
    /// A number that stands for the expression.
    pub expression: usize,
}

/// Every look, each with zero mean and unit variance.
#[derive(Clone, Debug)]
pub struct Looks {
    pub(super) gram: DMatrix<f64>,
    pub(super) pixels: usize,
    pub(super) looks: Vec<Look>,
    by_identity: Vec<Vec<usize>>,
}

impl Looks {
    /// Standardises pixel values x looks in place, and takes their inner products.
    pub fn new(images: &mut DMatrix<f32>, looks: Vec<Look>) -> Result<Self> {
        if images.ncols() != looks.len() || images.is_empty() {
            return Err(Error::Mismatch("every look needs one image".into()));
        }
        let pixels = images.nrows();
        images.as_mut_slice().par_chunks_exact_mut(pixels).for_each(|image| {
            let mean = crate::linalg::sum_over([&*image], |[x]| f64::from(x)) / pixels as f64;
            let variance = crate::linalg::sum_over([&*image], |[x]| (f64::from(x) - mean).powi(2)) / pixels as f64;
            let scale = if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
            image.iter_mut().for_each(|x| *x = ((f64::from(*x) - mean) * scale) as f32);
        });
        let mut by_identity = vec![Vec::new(); looks.iter().map(|look| look.identity + 1).max().unwrap_or(0)];
        looks.iter().enumerate().for_each(|(index, look)| by_identity[look.identity].push(index));
        Ok(Self { gram: image_gram(images), pixels, looks, by_identity })
    }

    /// One more than the highest identity.
    pub fn identities(&self) -> usize {
        self.by_identity.len()
    }

    /// The looks at one identity.
    pub fn of(&self, identity: usize) -> &[usize] {
        self.by_identity.get(identity).map_or(&[], Vec::as_slice)
    }

    /// What one look shows.
    pub fn look(&self, index: usize) -> Look {
        self.looks[index]
    }

    pub(super) fn squared_distance(&self, (a, b): Pair) -> f64 {
        (self.gram[(a, a)] + self.gram[(b, b)] - 2.0 * self.gram[(a, b)]).max(0.0)
    }

    pub(super) fn any(&self, identity: usize, random: &mut impl Rng) -> usize {
        *self.of(identity).choose(random).expect("an identity in the design has looks")
    }

    /// Two looks at an identity that has several: at different photos, if there is more than one.
    pub(super) fn two(&self, identity: usize, random: &mut impl Rng) -> Pair {
        let first = self.any(identity, random);
        let elsewhere = |&look: &usize| self.looks[look].photo != self.looks[first].photo;
        let several_photos = self.of(identity).iter().any(elsewhere);
        loop {
            let second = self.any(identity, random);
            if second != first && elsewhere(&second) == several_photos {
                return (first, second);
            }
        }
    }
}
