//! MATLAB's level 5 files (`save -v6` and `-v7`, SciPy's `savemat`): numbers, text, cells and structs.

use std::io::Read;

use itertools::Itertools;

use super::npy::from_column_major;
use crate::study::limits;

// The types of data element, and the classes of array, that the format numbers.
const INT8: u32 = 1;
const INT32: u32 = 5;
const UINT32: u32 = 6;
const DOUBLE: u32 = 9;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;
const UTF16: u32 = 17;
const CELL_CLASS: u32 = 1;
const STRUCT_CLASS: u32 = 2;
const CHAR_CLASS: u32 = 4;
const DOUBLE_CLASS: u32 = 6;
const COMPLEX: u32 = 0x800;

const DAMAGED: &str = "it is damaged or cut short";

/// A variable, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Real numbers: the shape, and the values with the last axis changing fastest.
    Numbers(Vec<usize>, Vec<f64>),
    /// Characters, a string for each row.
    Text(Vec<String>),
    /// A cell array, in MATLAB's order.
    Cells(Vec<Value>),
    /// A struct array: each element's named fields.
    Structs(Vec<Vec<(String, Value)>>),
    /// A sparse or complex array, or an object.
    Other,
}

/// A file's variables. The error completes "can't be read, because ...".
pub fn from_bytes(bytes: &[u8]) -> Result<Vec<(String, Value)>, &'static str> {
    match bytes.get(124..128) {
        Some(b"\0\x01IM") => {}
        Some(b"\0\x02IM") => return Err("it is in MATLAB's HDF5 format, -v7.3"),
        _ => return Err("it is not in MATLAB's usual format"),
    }
    let (mut rest, mut variables, mut room) = (&bytes[128..], Vec::new(), limits::TABLE_BYTES.most);
    while !rest.is_empty() {
        let variable = match element(&mut rest).ok_or(DAMAGED)? {
            (COMPRESSED, packed) => {
                let mut unpacked = Vec::new();
                flate2::read::ZlibDecoder::new(packed).take(room).read_to_end(&mut unpacked).map_err(|_| DAMAGED)?;
                room -= unpacked.len() as u64;
                if room == 0 {
                    return Err("it unpacks to more than the limit of 1 GB a table");
                }
                element(&mut &unpacked[..]).and_then(|(_, data)| array(data, 0))
            }
            (_, data) => array(data, 0),
        };
        variables.push(variable.ok_or(DAMAGED)?);
    }
    Ok(variables)
}

/// Takes one element's type and bytes off the front.
fn element<'a>(rest: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    let word = |at: usize| Some(u32::from_le_bytes(*rest.get(at..)?.first_chunk()?));
    let (kind, start, length) = match word(0)? {
        small if small >> 16 != 0 => (small & 0xffff, 4, (small >> 16) as usize),
        kind => (kind, 8, word(4)? as usize),
    };
    let data = rest.get(start..start + length)?;
    let end = if kind == COMPRESSED { start + length } else { (start + length).next_multiple_of(8) };
    *rest = rest.get(end..).unwrap_or_default();
    Some((kind, data))
}

fn numbers((kind, data): (u32, &[u8])) -> Option<Vec<f64>> {
    macro_rules! widen {
        ($stored:ty) => {
            data.as_chunks().0.iter().map(|&bytes| <$stored>::from_le_bytes(bytes) as f64).collect()
        };
    }
    Some(match kind {
        INT8 => widen!(i8),
        2 => widen!(u8),
        3 => widen!(i16),
        4 | UTF16 => widen!(u16),
        INT32 => widen!(i32),
        UINT32 | 18 => widen!(u32),
        7 => widen!(f32),
        DOUBLE => data.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect(),
        12 => widen!(i64),
        13 => widen!(u64),
        UTF8 => String::from_utf8_lossy(data).chars().map(|c| f64::from(u32::from(c))).collect(),
        _ => return None,
    })
}

fn array(mut data: &[u8], depth: usize) -> Option<(String, Value)> {
    if data.is_empty() || depth > 16 {
        return Some((String::new(), Value::Other));
    }
    let flags = *numbers(element(&mut data)?)?.first()? as u32;
    if !(1..=15).contains(&(flags & 0xff)) || flags & COMPLEX != 0 {
        return Some((String::new(), Value::Other));
    }
    let shape = numbers(element(&mut data)?)?.into_iter().map(|size| size as usize).collect_vec();
    let count = shape.iter().try_fold(1_usize, |count, &size| count.checked_mul(size))?;
    let name = String::from_utf8_lossy(element(&mut data)?.1).into_owned();
    let values = |data: &mut &[u8]| numbers(element(data)?).filter(|values| values.len() == count);
    let part = |data: &mut &[u8]| Some(array(element(data)?.1, depth + 1)?.1);
    let value = match flags & 0xff {
        CELL_CLASS => Value::Cells((0..count).map(|_| part(&mut data)).collect::<Option<_>>()?),
        STRUCT_CLASS => {
            let width = (*numbers(element(&mut data)?)?.first()? as usize).max(1);
            let field = |name| String::from_utf8_lossy(name).trim_end_matches('\0').to_owned();
            let fields = element(&mut data)?.1.chunks(width).map(field).collect_vec();
            let one = |_| fields.iter().map(|field| Some((field.clone(), part(&mut data)?))).collect();
            Value::Structs((0..if fields.is_empty() { 0 } else { count }).map(one).collect::<Option<_>>()?)
        }
        CHAR_CLASS if count == 0 => Value::Text(Vec::new()),
        CHAR_CLASS => values(&mut data).map_or(Value::Other, |codes| {
            let codes = from_column_major(&shape, &codes);
            Value::Text(codes.chunks(count / shape.first().unwrap_or(&1)).map(text).collect())
        }),
        DOUBLE_CLASS.. => Value::Numbers(shape.clone(), from_column_major(&shape, &values(&mut data)?)),
        _ => Value::Other,
    };
    Some((name, value))
}

fn text(codes: &[f64]) -> String {
    let units =
        |&code: &f64| char::from_u32(code as u32).map_or(vec![code as u16], |c| c.encode_utf16(&mut [0; 2]).to_vec());
    String::from_utf16_lossy(&codes.iter().flat_map(units).collect_vec()).trim_end_matches([' ', '\0']).to_owned()
}

/// A file of these variables, with a short ASCII `note` in its header. [`Value::Other`] is written as an empty array.
pub fn to_bytes(note: &str, variables: &[(String, Value)]) -> Vec<u8> {
    let mut bytes = format!("MATLAB 5.0 MAT-file, {note:95.95}").into_bytes();
    bytes.extend(b"\0\0\0\0\0\0\0\0\0\x01IM");
    variables.iter().for_each(|(name, value)| put_array(&mut bytes, name, value));
    bytes
}

fn put(bytes: &mut Vec<u8>, kind: u32, data: &[u8]) {
    if (1..=4).contains(&data.len()) {
        bytes.extend((kind | (data.len() as u32) << 16).to_le_bytes());
    } else {
        bytes.extend([kind, data.len() as u32].map(u32::to_le_bytes).as_flattened());
    }
    bytes.extend(data);
    bytes.resize(bytes.len().next_multiple_of(8), 0);
}

fn put_array(bytes: &mut Vec<u8>, name: &str, value: &Value) {
    const FIELD_WIDTH: usize = 32;
    let mut body = Vec::new();
    let (class, shape) = match value {
        Value::Numbers(shape, values) => {
            // Reading an array by its reversed shape transposes it.
            let stored = from_column_major(&shape.iter().rev().copied().collect_vec(), values);
            put(&mut body, DOUBLE, &stored.into_iter().flat_map(f64::to_le_bytes).collect_vec());
            (DOUBLE_CLASS, if let [length] = shape[..] { vec![1, length] } else { shape.clone() })
        }
        Value::Text(rows) => {
            let rows = rows.iter().map(|row| row.encode_utf16().collect_vec()).collect_vec();
            let width = rows.iter().map(Vec::len).max().unwrap_or(0);
            let units = (0..width).flat_map(|at| rows.iter().map(move |row| *row.get(at).unwrap_or(&0x20)));
            put(&mut body, UTF16, &units.flat_map(u16::to_le_bytes).collect_vec());
            (CHAR_CLASS, vec![rows.len(), width])
        }
        Value::Cells(cells) => {
            cells.iter().for_each(|cell| put_array(&mut body, "", cell));
            (CELL_CLASS, vec![1, cells.len()])
        }
        Value::Structs(elements) => {
            let fields =
                elements.iter().take(1).flatten().map(|(field, _)| format!("{field:\0<FIELD_WIDTH$}")).join("");
            put(&mut body, INT32, &(FIELD_WIDTH as u32).to_le_bytes());
            put(&mut body, INT8, fields.as_bytes());
            elements.iter().flatten().for_each(|(_, value)| put_array(&mut body, "", value));
            (STRUCT_CLASS, vec![1, elements.len()])
        }
        Value::Other => return put_array(bytes, name, &Value::Numbers(vec![0, 0], Vec::new())),
    };
    let mut whole = Vec::new();
    put(&mut whole, UINT32, [class, 0].map(u32::to_le_bytes).as_flattened());
    put(&mut whole, INT32, &shape.iter().flat_map(|&size| (size as u32).to_le_bytes()).collect_vec());
    put(&mut whole, INT8, name.as_bytes());
    whole.append(&mut body);
    put(bytes, MATRIX, &whole);
}
