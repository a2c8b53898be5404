//! PCA under a random rotation. ICA has to beat this for independence to be the reason that it fits.

use super::{Basis, Pca, Settings};
use crate::Result;
use crate::linalg::random_rotation;
use crate::random::stream;

pub(super) fn basis(pca: &Pca, settings: &Settings) -> Result<Basis> {
    Ok(Basis::projection(random_rotation(pca.kept(settings), &mut stream(settings.seed, "rotation", 0))))
}
