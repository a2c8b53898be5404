//! Moghaddam's two Gaussians of difference images, worked entirely from the images' Gram matrix.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::{Looks, Rule};
use crate::linalg::{column, leading_eigen};
use crate::panel::Pair;
use crate::{Error, Result};

/// The principal subspace of a set of difference images. Each enters with both signs, so the mean is zero.
#[derive(Clone, Debug)]
pub struct Subspace {
    /// The image pairs whose differences it was trained on.
    pub differences: Vec<Pair>,
    /// Differences x axes: each unit axis as a sum of those differences.
    pub axes: DMatrix<f64>,
    variances: Vec<f64>,
    /// The variance left for each direction outside the subspace.
    rho: f64,
    /// The log-determinants of the covariance inside the subspace, and outside it.
    log_volumes: (f64, f64),
}

/// Where one difference image falls in a subspace.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    /// The share of its squared length that lies inside.
    pub(super) inside: f64,
    /// Its squared Mahalanobis distance there.
    pub(super) mahalanobis: f64,
    log_density: f64,
    log_density_outside: f64,
}

impl Subspace {
    /// Fits up to `components` axes.
    pub fn fit(looks: &Looks, differences: Vec<Pair>, components: usize) -> Result<Self> {
        let count = differences.len();
        let mut products = Vec::with_capacity(count * count);
        for &(a, b) in &differences {
            let (a, b) = (column(&looks.gram, a), column(&looks.gram, b));
            products.extend(differences.iter().map(|&(c, d)| (a[c] - a[d]) - (b[c] - b[d])));
        }
        let products = DMatrix::from_vec(count, count, products);
        let total = products.trace() / count as f64;
        if total.is_nan() || total <= 1e-9 * looks.pixels as f64 {
            return Err(Error::TooLittle(
                "the model needs images that differ, within each person and between people".into(),
            ));
        }
        // One direction stays outside, or nothing would be left to estimate the residual from.
        let eigen = leading_eigen(&products, components.min(count - 1).max(1))?;
        let variances = eigen.values.iter().map(|value| value / count as f64).collect_vec();
        let outside = looks.pixels.saturating_sub(variances.len()).max(1) as f64;
        let rho = (total - variances.iter().sum::<f64>()).max(1e-9 * total) / outside;
        let log_volumes = (variances.iter().map(|variance| variance.ln()).sum(), outside * rho.ln());
        Ok(Self { differences, axes: eigen.scaled_vectors(-0.5), variances, rho, log_volumes })
    }

    /// One image's position along the axes. A difference's position is the difference of two.
    fn project(&self, looks: &Looks, image: usize) -> Vec<f64> {
        let products = column(&looks.gram, image);
        let overlaps = self.differences.iter().map(|&(a, b)| products[a] - products[b]).collect_vec();
        (0..self.variances.len()).map(|axis| crate::linalg::dot(&overlaps, column(&self.axes, axis))).collect()
    }

    fn place(&self, a: &[f64], b: &[f64], squared_length: f64) -> Placement {
        let (mut inside, mut mahalanobis) = (0.0, 0.0);
        for (a, b, variance) in itertools::izip!(a, b, &self.variances) {
            inside += (a - b) * (a - b);
            mahalanobis += (a - b) * (a - b) / variance;
        }
        // The powers of 2 pi matter only where the two subspaces differ in size.
        let constant = self.variances.len() as f64 * std::f64::consts::TAU.ln();
        Placement {
            inside: if squared_length > 0.0 { inside / squared_length } else { 0.0 },
            mahalanobis,
            log_density: -0.5 * (mahalanobis + self.log_volumes.0 + constant),
            log_density_outside: -0.5 * ((squared_length - inside).max(0.0) / self.rho + self.log_volumes.1 - constant),
        }
    }
}

/// A subspace that remembers the images it has projected.
#[derive(Clone, Debug)]
pub struct Projector<'a> {
    looks: &'a Looks,
    subspace: Subspace,
    positions: Vec<Vec<f64>>,
}

impl<'a> Projector<'a> {
    /// Fits the subspace of these differences.
    pub fn fit(looks: &'a Looks, differences: Vec<Pair>, components: usize) -> Result<Self> {
        let subspace = Subspace::fit(looks, differences, components)?;
        Ok(Self { looks, subspace, positions: vec![Vec::new(); looks.looks.len()] })
    }

    fn place(&mut self, (a, b): Pair) -> Placement {
        for image in [a, b] {
            if self.positions[image].is_empty() {
                self.positions[image] = self.subspace.project(self.looks, image);
            }
        }
        self.subspace.place(&self.positions[a], &self.positions[b], self.looks.squared_distance((a, b)))
    }
}

/// What a trained model makes of one difference image.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub(super) intra: Placement,
    pub(super) extra: Placement,
    squared_length: f64,
}

impl Evidence {
    /// Places the difference of two images in the intra-personal and the extra-personal subspace.
    pub fn of(intra: &mut Projector<'_>, extra: &mut Projector<'_>, pair: Pair) -> Self {
        Self { intra: intra.place(pair), extra: extra.place(pair), squared_length: intra.looks.squared_distance(pair) }
    }

    /// Larger means "different people": the log-odds, or for [`Rule::Pixels`] the squared length.
    pub fn score(&self, rule: Rule) -> f64 {
        let inside = self.extra.log_density - self.intra.log_density;
        match rule {
            Rule::Balas => inside,
            Rule::Moghaddam => inside + self.extra.log_density_outside - self.intra.log_density_outside,
            Rule::Pixels => self.squared_length,
        }
    }
}
