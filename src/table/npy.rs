//! NumPy's .npy arrays.

use std::io;
use std::path::Path;

use npyz::{DType, NpyFile, Order, TypeChar, WriterBuilder};

use crate::study::limits;
use crate::{Error, IoContext, Result};

/// An array of real numbers of any width: its shape, and its values with the last axis changing fastest.
pub fn read(path: &Path) -> Result<(Vec<usize>, Vec<f64>)> {
    limits::TABLE_BYTES.check(std::fs::metadata(path).cannot("read", path)?.len(), path.display())?;
    decode(&std::fs::read(path).cannot("read", path)?).map_err(|error| {
        Error::new(
            format!("{} can't be read as an array of numbers: {error}", path.display()),
            "Save it again with numpy.save(path, array.astype(float)).",
        )
    })
}

fn decode(bytes: &[u8]) -> io::Result<(Vec<usize>, Vec<f64>)> {
    let file = NpyFile::new(bytes)?;
    let (shape, order) = (file.shape().iter().map(|&size| size as usize).collect::<Vec<_>>(), file.order());
    if shape.iter().try_fold(1_usize, |count, &size| count.checked_mul(size.max(1))).is_none_or(|n| n > bytes.len()) {
        return Err(io::Error::other("it is cut short"));
    }
    let DType::Plain(kind) = file.dtype() else { return Err(io::Error::other("it holds records")) };
    macro_rules! widen {
        ($stored:ty) => {
            file.into_vec::<$stored>()?.into_iter().map(|value| value as f64).collect()
        };
    }
    let values: Vec<f64> = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => file.into_vec()?,
        (TypeChar::Float, 4) => widen!(f32),
        (TypeChar::Int, 8) => widen!(i64),
        (TypeChar::Int, 4) => widen!(i32),
        (TypeChar::Int, 2) => widen!(i16),
        (TypeChar::Int, 1) => widen!(i8),
        (TypeChar::Uint, 8) => widen!(u64),
        (TypeChar::Uint, 4) => widen!(u32),
        (TypeChar::Uint, 2) => widen!(u16),
        (TypeChar::Uint, 1) => widen!(u8),
        (TypeChar::Bool, _) => file.into_vec::<bool>()?.into_iter().map(f64::from).collect(),
        _ => return Err(io::Error::other(format!("its type is {kind}"))),
    };
    let values = if order == Order::Fortran { from_column_major(&shape, &values) } else { values };
    Ok((shape, values))
}

/// Reorders values whose first axis changes fastest, as MATLAB and Fortran store them.
pub(super) fn from_column_major<T: Copy>(shape: &[usize], values: &[T]) -> Vec<T> {
    let source = |mut position: usize| {
        shape.iter().rev().fold(0, |index, &size| {
            let along = position % size;
            position /= size;
            index * size + along
        })
    };
    (0..values.len()).map(|position| values[source(position)]).collect()
}

/// A .npy file of `values`, with the last axis changing fastest.
///
/// # Panics
/// If there are not as many values as `shape` has places.
pub fn to_bytes<T: npyz::AutoSerialize>(shape: &[usize], values: &[T]) -> Vec<u8> {
    encode(T::default_dtype(), shape, values.iter())
}

/// A .npy file of text, which NumPy loads without unpickling.
pub fn text_to_bytes(shape: &[usize], texts: &[String]) -> Vec<u8> {
    let longest = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).max(1);
    let kind = format!("<U{longest}").parse().expect("a valid type");
    encode(DType::Plain(kind), shape, texts.iter().map(String::as_str))
}

fn encode<'a, T: npyz::Serialize + ?Sized + 'a>(
    kind: DType,
    shape: &[usize],
    mut values: impl Iterator<Item = &'a T>,
) -> Vec<u8> {
    let (shape, mut bytes) = (shape.iter().map(|&size| size as u64).collect::<Vec<_>>(), Vec::new());
    let written = npyz::WriteOptions::<T>::new().dtype(kind).shape(&shape).writer(&mut bytes).begin_nd();
    let finished = written.and_then(|mut writer| values.try_for_each(|value| writer.push(value)).and(writer.finish()));
    finished.expect("the values fill the shape");
    bytes
}
