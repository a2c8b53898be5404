//! `import`: trials and matrices from other tools.

use std::path::PathBuf;

use crate::behaviour::Measure;
use crate::behaviour::import::{self, Account, Reading, Request, Suggestion};
use crate::study::{Access, Study, Task};
use crate::{Error, Result};

/// What to import.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Tables of trials (CSV, TSV, xlsx, JSON), matrices (also .npy, .mat), or folders of them
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The name that these trials go by
    #[arg(long, value_name = "T")]
    pub task: Option<Task>,
    /// What a response means. It is never guessed
    #[arg(long)]
    pub measure: Option<Measure>,
    /// The columns.
    #[command(flatten)]
    pub reading: Reading,
    /// Put these files in place of all that was imported into the task before
    #[arg(long)]
    pub replace: bool,
    /// Add the trials to sessions that facespace ran with the same design
    #[arg(long)]
    pub pool: bool,
}

/// What happened.
#[derive(Debug)]
pub enum Outcome {
    /// The files were read.
    Imported(Account),
    /// Nothing was imported, because the options don't say enough about this table.
    NeedsOptions(Suggestion),
}

/// Imports the files, or suggests the options that are missing.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    let Options { files, reading, replace, pool, .. } = options;
    let declared = options.task.as_ref().zip(options.measure);
    if !(reading.is_complete() && declared.is_some())
        && let Some(suggestion) = import::inspect(files, reading)?
    {
        return Ok(Outcome::NeedsOptions(suggestion));
    }
    let (task, measure) = declared.ok_or_else(|| {
        Error::new(
            "a matrix needs --task and --measure",
            "Name the task, and say whether a larger number means more alike (--measure similarity) or less alike \
             (--measure dissimilarity).",
        )
    })?;
    let _lock = study.lock(Access::Results)?;
    import::import(study, Request { files, task, measure, reading, replace: *replace, pool: *pool })
        .map(Outcome::Imported)
}
