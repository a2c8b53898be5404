//! The matrices as .mat and .npz, under the same names in both.

use std::io::{Cursor, Write};
use std::path::Path;

use itertools::Itertools;

use super::ids::{Ids, task_labels};
use super::{Part, Written};
use crate::behaviour::TaskData;
use crate::study::{Origin, write_atomic};
use crate::table::mat::{self, Value};
use crate::table::npy;
use crate::{Error, IoContext, Result};

/// In both formats' files, so that an export replaces an earlier one and nothing else.
const SIGNATURE: &str = "written by facespace";
const FORMAT_VERSION: f64 = 1.0;
/// MATLAB reads at most 2 GB a variable from this format.
const MOST_CELLS: usize = 100_000_000;

enum Array {
    Numbers(Vec<usize>, Vec<f64>),
    Texts(Vec<String>),
    Word(String),
}

/// One task's participants, and each one's dissimilarities as a square.
struct Individual {
    ids: Vec<String>,
    size: usize,
    squares: Vec<Vec<f64>>,
}

fn flat(square: Vec<Vec<Option<f64>>>, unjudged: f64) -> Vec<f64> {
    square.into_iter().flatten().map(|value| value.unwrap_or(unjudged)).collect()
}

/// A dissimilarity matrix as RSA tools expect it: zero on the diagonal, NaN for a pair that wasn't judged.
fn rdm(data: &TaskData, means: impl Iterator<Item = (usize, usize, f64)>) -> Vec<f64> {
    let cells = means.map(|(a, b, mean)| (a, b, data.measure.dissimilarity(mean, data.scale)));
    flat(data.square(cells.chain((0..data.identities.len()).map(|i| (i, i, 0.0)))), f64::NAN)
}

fn individual(data: &TaskData, ids: &Ids) -> Result<Individual> {
    let size = data.identities.len();
    if data.participants.len() * size * size > MOST_CELLS {
        return Err(Error::new(
            format!("{} has too many participants and identities for a matrix each", data.task),
            "Export it as BIDS, or use participant_pairs.csv, which `facespace matrix` writes.",
        ));
    }
    let own = data.participants.iter().zip(data.participant_cells());
    let mut rows =
        own.filter_map(|(id, cells)| Some((ids.of(id)?.to_owned(), rdm(data, cells.into_iter())))).collect_vec();
    rows.sort_by(|a, b| natord::compare(&a.0, &b.0));
    let (ids, squares) = rows.into_iter().unzip();
    Ok(Individual { ids, size, squares })
}

fn arrays(data: &TaskData, individual: &Individual) -> Vec<(&'static str, Array)> {
    let (cells, size) = (data.pair_cells(), individual.size);
    let square = |values| Array::Numbers(vec![size, size], values);
    let means = || cells.iter().map(|cell| (cell.a, cell.b, cell.mean));
    let upper = individual
        .squares
        .iter()
        .flat_map(|own| (0..size).tuple_combinations().map(move |(i, j): (usize, usize)| own[i * size + j]));
    vec![
        ("task", Array::Word(data.task.to_string())),
        ("measure", Array::Word(data.measure.to_string())),
        ("origin", Array::Word(if data.origin == Origin::Simulated { "simulated" } else { "real" }.to_owned())),
        ("identities", Array::Texts(data.identities.clone())),
        ("participants", Array::Texts(individual.ids.clone())),
        ("mean", square(flat(data.square(means()), f64::NAN))),
        ("dissimilarity", square(rdm(data, means()))),
        ("n", square(flat(data.square(cells.iter().map(|cell| (cell.a, cell.b, cell.n as f64))), 0.0))),
        ("rt_ms", square(flat(data.square(cells.iter().filter_map(|c| Some((c.a, c.b, c.rt_ms?)))), f64::NAN))),
        ("rdms", Array::Numbers(vec![individual.ids.len(), size * (size - 1) / 2], upper.collect())),
    ]
}

/// What each task's variables start with: nothing, if there is only one.
fn prefixes(parts: &[Part]) -> Vec<String> {
    match parts {
        [_] => vec![String::new()],
        _ => {
            task_labels(parts.iter().map(|(_, data)| data.task.as_str())).into_iter().map(|label| label + "_").collect()
        }
    }
}

fn save(parts: &[Part], out: &Path, bytes: &[u8]) -> Result<Written> {
    if out.exists() {
        let old = std::fs::read(out).cannot("replace", out)?;
        if !old.ends_with(SIGNATURE.as_bytes())
            && !String::from_utf8_lossy(&old[..old.len().min(116)]).contains(SIGNATURE)
        {
            return Err(Error::new(
                format!("{} exists, and is not an earlier export", out.display()),
                "Choose another --out.",
            ));
        }
    }
    write_atomic(out, bytes)?;
    let participants = parts.iter().flat_map(|(_, data)| &data.participants).unique().count();
    Ok(Written {
        participants,
        prefixes: prefixes(parts).into_iter().filter(|p| !p.is_empty()).collect(),
        ..Written::default()
    })
}

pub(super) fn write_mat(parts: &[Part], ids: &Ids, out: &Path) -> Result<Written> {
    let text = |text: String| Value::Text(vec![text]);
    let mut variables = vec![("format_version".to_owned(), Value::Numbers(vec![1], vec![FORMAT_VERSION]))];
    for ((_, data), prefix) in parts.iter().zip(prefixes(parts)) {
        let individual = individual(data, ids)?;
        variables.extend(arrays(data, &individual).into_iter().map(|(name, array)| {
            let value = match array {
                Array::Numbers(shape, values) => Value::Numbers(shape, values),
                Array::Texts(texts) => Value::Cells(texts.into_iter().map(text).collect()),
                Array::Word(word) => text(word),
            };
            (format!("{prefix}{name}"), value)
        }));
        // The form that MATLAB's RSA toolbox takes.
        let element = |(id, square)| {
            let (square, grey) =
                (Value::Numbers(vec![individual.size; 2], square), Value::Numbers(vec![3], vec![0.5; 3]));
            vec![("RDM".to_owned(), square), ("name".to_owned(), text(id)), ("color".to_owned(), grey)]
        };
        let elements = individual.ids.into_iter().zip(individual.squares).map(element).collect();
        variables.push((format!("{prefix}participant_RDMs"), Value::Structs(elements)));
    }
    save(parts, out, &mat::to_bytes(SIGNATURE, &variables))
}

pub(super) fn write_npz(parts: &[Part], ids: &Ids, out: &Path) -> Result<Written> {
    let mut files = vec![("format_version".to_owned(), npy::to_bytes(&[], &[FORMAT_VERSION]))];
    for ((_, data), prefix) in parts.iter().zip(prefixes(parts)) {
        files.extend(arrays(data, &individual(data, ids)?).into_iter().map(|(name, array)| {
            let bytes = match array {
                Array::Numbers(shape, values) => npy::to_bytes(&shape, &values),
                Array::Texts(texts) => npy::text_to_bytes(&[texts.len()], &texts),
                Array::Word(word) => npy::text_to_bytes(&[], &[word]),
            };
            (format!("{prefix}{name}"), bytes)
        }));
    }
    save(parts, out, &archive(files).cannot("write", out)?)
}

fn archive(files: Vec<(String, Vec<u8>)>) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.set_comment(SIGNATURE)?;
    for (name, bytes) in files {
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default().compression_level(Some(1)))?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
