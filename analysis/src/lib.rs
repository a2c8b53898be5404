//! The mathematics of facespace. Labelled matrices in, labelled results out: no files, no printing.
//!
//! - [`spaces`] fits PCA, LDA and ICA face spaces to images.
//! - [`panel`] holds participants' judgements of pairs of faces.
//! - [`comparison`] asks which model predicts them best, by [`elimination`] over split halves.
//! - [`narrowing`] is the Bayesian model of perceptual narrowing.
//!
//! `examples/compare.rs` goes from images to a verdict.

pub use nalgebra;

mod error;
pub use error::{Error, Result};

pub mod random;

pub mod stats;

pub mod linalg;

mod linfa_bridge;

pub mod panel;

pub mod map;

pub mod spaces;

pub mod elimination;

pub mod comparison;

pub mod narrowing;
