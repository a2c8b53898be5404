//! The mathematics of facespace. Labelled matrices in, labelled results out: no files, no printing.

mod error;
pub mod panel;
pub mod random;
pub mod stats;

pub use error::{Error, Result};
