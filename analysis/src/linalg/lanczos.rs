//! The few largest eigenpairs of a matrix, for a tenth of the cost of them all.

use nalgebra::DMatrix;
use rand::RngExt;

use super::{Eigen, add_scaled, columns, dot, product, product_into, view};
use crate::Result;
use crate::random::stream;

/// The `count` largest eigenpairs of a positive semi-definite matrix, or as many as its rank allows.
pub fn leading_eigen(matrix: &DMatrix<f64>, count: usize) -> Result<Eigen> {
    let n = matrix.nrows();
    let mut random = stream(0, "lanczos", 0);
    let mut next: Vec<f64> = (0..n).map(|_| random.random_range(-1.0..1.0)).collect();
    let (mut basis, mut diagonal, mut beside) = (Vec::new(), Vec::new(), Vec::new());
    let (mut length, trace) = (dot(&next, &next).sqrt(), matrix.trace());
    let mut next_check = 4 * count + 10;
    // Past this many steps the full decomposition is as quick.
    for steps in 1..=n * 3 / 4 {
        basis.extend(next.iter().map(|value| value / length));
        let newest = &basis[(steps - 1) * n..];
        product_into(&mut next, view(matrix), columns(newest, n));
        diagonal.push(dot(&next, newest));
        // Newest first: the two large terms go, and then what rounding left of the others.
        for vector in basis.chunks_exact(n).rev().take(2).chain(basis.chunks_exact(n)) {
            let overlap = dot(&next, vector);
            add_scaled(&mut next, -overlap, vector);
        }
        length = dot(&next, &next).sqrt();
        // A low rank or repeated eigenvalues close the Krylov space early.
        if length <= 1e-9 * trace {
            break;
        }
        beside.push(length);
        if steps == next_check {
            next_check += 8;
            let entry = |i: usize, j: usize| if i == j { diagonal[i] } else { beside[j] * f64::from(i == j + 1) };
            let small = Eigen::of(&DMatrix::from_fn(steps, steps, entry))?.truncated(count);
            let settled = |(k, value): (usize, &f64)| length * small.vectors[(steps - 1, k)].abs() < 1e-9 * value;
            if small.values.iter().enumerate().all(settled) {
                return Ok(Eigen { vectors: product(columns(&basis, n), view(&small.vectors)), values: small.values });
            }
        }
    }
    Ok(Eigen::of(matrix)?.truncated(count))
}
