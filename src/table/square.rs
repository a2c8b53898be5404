//! Square and triangular matrices of pairs.

use std::path::Path;

use itertools::Itertools;

use super::grid::Grid;
use super::{npy, square_mat, square_text};
use crate::study::limits;
use crate::{Error, Result};

/// A value for each pair of things, in either order.
#[derive(Clone, Debug)]
pub struct Square {
    /// Its name within the file, or the file's own if it is the only one there.
    pub name: String,
    /// What its rows and columns stand for, if the file says.
    pub labels: Option<Vec<String>>,
    /// The number of rows.
    pub size: usize,
    cells: Vec<Option<f64>>,
}

impl Square {
    /// The value for two rows: the mean of both orders where the file gives both.
    pub fn get(&self, i: usize, j: usize) -> Option<f64> {
        match (self.cells[i * self.size + j], self.cells[j * self.size + i]) {
            (Some(one), Some(other)) => Some(one.midpoint(other)),
            (one, other) => one.or(other),
        }
    }

    /// Whether some pair has different values in its two orders.
    pub fn is_asymmetric(&self) -> bool {
        let differs = |(i, j): (usize, usize)| {
            let both = self.cells[i * self.size + j].zip(self.cells[j * self.size + i]);
            both.is_some_and(|(one, other): (f64, f64)| (one - other).abs() > 1e-6 * one.abs().max(other.abs()))
        };
        (0..self.size).tuple_combinations().any(differs)
    }

    pub(super) fn new(name: &str, size: usize, mut cells: Vec<Option<f64>>) -> Self {
        // `triu` and `tril` fill the unused half with zeros, which nobody gave as answers.
        let upper = || (0..size).tuple_combinations().map(|(i, j): (usize, usize)| i * size + j);
        let lower = || (0..size).tuple_combinations().map(|(i, j): (usize, usize)| j * size + i);
        let is_blank = |cell: usize| cells[cell].is_none_or(|value| value == 0.0);
        match (upper().all(is_blank), lower().all(is_blank)) {
            (true, false) => upper().for_each(|cell| cells[cell] = None),
            (false, true) => lower().for_each(|cell| cells[cell] = None),
            _ => {}
        }
        Self { name: name.to_owned(), labels: None, size, cells }
    }

    /// The matrices in an array: a square, a stack of them, or upper triangles laid out row by row.
    pub(super) fn from_array(name: &str, shape: &[usize], values: &[f64]) -> Result<Vec<Self>> {
        if values.iter().any(|value| value.is_infinite()) {
            return Err(Error::new(format!("{name} holds infinite values"), "Mark missing pairs with NaN."));
        }
        let value = |index: usize| Some(values[index]).filter(|value| !value.is_nan());
        let stack = |count: usize, size: usize, at: &dyn Fn(usize, usize, usize) -> Option<f64>| {
            limits::IMAGES.check(size as u64, name)?;
            let one = |k: usize| {
                let name = if count == 1 { name.to_owned() } else { format!("{name}-{}", numbered(k, count)) };
                Self::new(&name, size, (0..size * size).map(|cell| at(k, cell / size, cell % size)).collect())
            };
            Ok((0..count).map(one).collect_vec())
        };
        let triangles = |count: usize, pairs: usize, at: &dyn Fn(usize, usize) -> usize| {
            let size = side_of_triangle(pairs).unwrap_or(0);
            let pair = |i: usize, j: usize| i * size - i * (i + 1) / 2 + j - i - 1;
            stack(count, size, &|k, i, j| if i < j { value(at(k, pair(i, j))) } else { None })
        };
        let is_triangle = |pairs| side_of_triangle(pairs).is_some();
        match shape.iter().copied().filter(|&size| size != 1).collect_vec()[..] {
            _ if values.is_empty() => Ok(Vec::new()),
            [pairs] if is_triangle(pairs) => triangles(1, pairs, &|_, pair| pair),
            [rows, size] if rows == size => stack(1, size, &|_, i, j| value(i * size + j)),
            [count, pairs] if is_triangle(pairs) && (pairs > count || !is_triangle(count)) => {
                triangles(count, pairs, &|k, pair| k * pairs + pair)
            }
            [pairs, count] if is_triangle(pairs) => triangles(count, pairs, &|k, pair| pair * count + k),
            [a, size, c] if a == size || size == c => {
                let first = || stack(a, size, &|k, i, j| value((k * size + i) * size + j));
                // NumPy users stack along the first axis and MATLAB users along the last; in a cube, symmetry tells.
                if a != size || (size == c && !first()?.iter().any(Self::is_asymmetric)) {
                    return first();
                }
                stack(c, size, &|k, i, j| value((i * size + j) * c + k))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// A name for each row: its label, or else its number, as in `01` to `92`.
    pub fn row_names(&self) -> Vec<String> {
        self.labels.clone().unwrap_or_else(|| (0..self.size).map(|row| numbered(row, self.size)).collect())
    }
}

fn numbered(index: usize, count: usize) -> String {
    format!("{:0width$}", index + 1, width = count.to_string().len())
}

/// How many things have this many pairs.
fn side_of_triangle(pairs: usize) -> Option<usize> {
    let size = (2 * pairs).isqrt() + 1;
    (size > 2 && size * (size - 1) == 2 * pairs).then_some(size)
}

/// Every matrix in a table, spreadsheet, .npy or .mat file. Never empty.
pub fn read_squares(path: &Path) -> Result<Vec<Square>> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut squares = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "npy" => npy::read(path).and_then(|(shape, values)| Square::from_array(&stem, &shape, &values))?,
        "mat" => square_mat::read(path)?,
        _ => Grid::read(path, &[])?.iter().map(square_text::read).try_collect()?,
    };
    match &mut squares[..] {
        [] => {
            let advice = "Save a square matrix, a stack of them, or the upper triangle as one row.";
            return Err(Error::new(format!("{} holds no matrix of pairs", path.display()), advice));
        }
        [only] => only.name = stem.into_owned(),
        _ => {}
    }
    Ok(squares)
}
