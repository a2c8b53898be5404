//! Infomax ICA in Bartlett's Architecture I: the eigenfaces are the signals, and pixels the samples.

mod objective;
mod picard;

use nalgebra::DMatrix;

pub use objective::{Blocks, Evaluation, evaluate};
pub use picard::{TOLERANCE, infomax};

use super::{Basis, Convergence, Pca, Settings};
use crate::linalg::{Eigen, centre_columns, gram, product, random_rotation, view};
use crate::random::stream;
use crate::{Error, Result};

pub(super) fn basis(pca: &Pca, settings: &Settings) -> Result<Basis> {
    let sphered = Sphered::eigenfaces(pca, settings)?;
    let size = sphered.signals.nrows();
    let start = match settings.restart {
        0 => DMatrix::identity(size, size),
        restart => random_rotation(size, &mut stream(settings.seed, "ica restart", restart)),
    };
    let (unmixing, convergence) = infomax(&sphered.signals, start, settings.most_iterations)?;
    sphered.basis(&unmixing, Some(convergence))
}

/// Eigenfaces centred over their pixels, uncorrelated and of unit variance.
#[derive(Debug)]
pub struct Sphered {
    signals: DMatrix<f32>,
    sphering: DMatrix<f64>,
}

impl Sphered {
    /// Spheres symmetrically, which keeps each signal nearest to its eigenface.
    pub fn eigenfaces(pca: &Pca, settings: &Settings) -> Result<Self> {
        let size = pca.kept(settings);
        let mut eigenfaces = pca.paint(&DMatrix::identity(size, size)).cast::<f64>();
        // The loss is blind to signs, but rounding is not: this makes them independent of the eigensolver's choice.
        let signs = eigenfaces.column_iter().map(|face| face[face.iamax()].signum()).collect::<Vec<_>>();
        centre_columns(&mut eigenfaces);
        let eigen = Eigen::of(&gram(view(&eigenfaces)))?;
        // Eigenfaces have unit length, so this is on a fixed scale.
        if eigen.values[size - 1] < 1e-8 {
            return Err(Error::TooLittle("ICA needs images with more pixels that vary than it has components".into()));
        }
        let scale = (eigenfaces.nrows() as f64).sqrt();
        let sphering = DMatrix::from_diagonal(&signs.into()) * eigen.power(-0.5) * scale;
        Ok(Self { signals: product(view(&sphering), view(&eigenfaces).transpose()).cast(), sphering })
    }

    /// Signals x pixel values.
    pub fn signals(&self) -> &DMatrix<f32> {
        &self.signals
    }

    /// The sources, with their means put back, and the coefficients that rebuild PCA's reconstruction from them.
    pub(super) fn basis(&self, unmixing: &DMatrix<f64>, convergence: Option<Convergence>) -> Result<Basis> {
        let sources = unmixing * &self.sphering;
        let features = sources.transpose();
        let inverse = sources.try_inverse().ok_or_else(|| Error::Solver("ICA's sources are not distinct".into()))?;
        Ok(Basis { features, unmixing: Some(inverse), convergence })
    }
}
