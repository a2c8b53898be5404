//! `report`: one page of everything computed so far.

use std::path::PathBuf;

use crate::results::Results;
use crate::study::{Access, Study, remove};
use crate::{Error, Result, report};

/// Which report.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Leave out individual faces and recode ids, in the report and its figures
    #[arg(long)]
    pub shareable: bool,
}

/// What was written.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The report.
    pub path: PathBuf,
    /// The commands whose results were dropped, because their inputs had changed.
    pub dropped: Vec<String>,
}

/// Rewrites the report.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    if !study.results_dir().is_dir() {
        return Err(nothing_to_report(&[]));
    }
    let _lock = study.lock(Access::Results)?;
    rewrite(study, options)
}

/// The same for a caller that holds the lock, as every analysis does at its end.
pub fn rewrite(study: &Study, options: &Options) -> Result<Outcome> {
    let (results, path) = (Results::load(study)?, report::path(study));
    if results.is_empty() {
        remove(&path).and_then(|()| remove(&study.results_dir().join("figures")))?;
        return Err(nothing_to_report(&results.dropped));
    }
    report::write(study, &results, options.shareable)?;
    Ok(Outcome { path, dropped: results.dropped })
}

fn nothing_to_report(dropped: &[String]) -> Error {
    if dropped.is_empty() {
        return Error::new(
            "there are no results to report yet",
            "Run `facespace matrix`, `compare` or `narrowing` first.",
        );
    }
    Error::new(
        "the data or stimuli have changed since the last analysis",
        format!("Run again: {}.", dropped.join("; ")),
    )
}
