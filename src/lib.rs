//! From a folder of face photos to the figures of a paper.
//!
//! [`workflow`] is the front door, with one function per command. Data moves one way, and each
//! module below imports only from those before it and from [`analysis`].

pub use facespace_analysis as analysis;

mod error;
pub use error::{Error, IoContext, Result};

pub mod study;

pub mod table;

pub mod stimuli;

pub mod protocol;

pub mod log;

pub mod session;

#[cfg(feature = "window")]
pub mod window;

pub mod behaviour;

pub mod models;

pub mod results;

pub mod report;

pub mod export;

pub mod workflow;

pub mod cli;

/// The program's version, as recorded beside data and results.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Told what a long job is doing now, in a few words.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
