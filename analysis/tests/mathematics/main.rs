//! Each fast routine against a slow, obvious one, or against the stored answers of outside oracles.

mod calibration;
mod comparison;
mod elimination;
mod narrowing;
mod spaces;
mod statistics;
mod worlds;

use facespace_analysis::nalgebra::DMatrix;
use facespace_analysis::random::Stream;
use rand_distr::{Distribution, StandardNormal};
use serde::de::DeserializeOwned;

/// A value from `oracles.json`, which `oracles.py` regenerates. `FACESPACE_ORACLES` names a fresh copy.
fn oracle<T: DeserializeOwned>(name: &str) -> T {
    let stored = || concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oracles.json").to_owned();
    let text = std::fs::read_to_string(std::env::var("FACESPACE_ORACLES").unwrap_or_else(|_| stored())).unwrap();
    serde_json::from_value(serde_json::from_str::<serde_json::Value>(&text).unwrap()[name].take()).unwrap()
}

/// An oracle's list of lists, each as a column.
fn oracle_columns(name: &str) -> DMatrix<f64> {
    let columns: Vec<Vec<f64>> = oracle(name);
    DMatrix::from_vec(columns[0].len(), columns.len(), columns.concat())
}

fn normal(random: &mut Stream) -> f64 {
    StandardNormal.sample(random)
}

fn normals(rows: usize, columns: usize, random: &mut Stream) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |_, _| normal(random))
}

fn labels(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{prefix}{index:03}")).collect()
}

fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
