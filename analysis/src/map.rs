//! A flat map of the faces, by classical scaling (Torgerson 1952).

use nalgebra::DMatrix;

use crate::linalg::{centre_columns, leading_eigen};
use crate::panel::Panel;
use crate::stats::mean;

/// Each identity's place, from a panel of dissimilarities, if they span two dimensions.
///
/// Ratings have no true zero, so the most alike pair is taken as 0. An unjudged pair gets the mean, here only.
pub fn of(panel: &Panel) -> Option<Vec<[f64; 2]>> {
    let (values, size) = (panel.means(), panel.identities().len());
    let least = values.iter().copied().reduce(f64::min)?;
    let squares: Vec<f64> = values.iter().map(|value| (value - least).powi(2)).collect();
    let mut products = DMatrix::repeat(size, size, mean(squares.iter().copied()).filter(|&mean| mean > 1e-20)?);
    for (&(a, b), &square) in panel.pairs().iter().zip(&squares) {
        (products[(a, b)], products[(b, a)]) = (square, square);
    }
    products.fill_diagonal(0.0);
    for _ in 0..2 {
        centre_columns(&mut products);
        products.transpose_mut();
    }
    let mut places = leading_eigen(&(products * -0.5), 2).ok()?.scaled_vectors(0.5);
    for mut axis in places.column_iter_mut() {
        axis *= axis[axis.iamax()].signum();
    }
    (places.ncols() == 2).then(|| places.row_iter().map(|place| [place[0], place[1]]).collect())
}
