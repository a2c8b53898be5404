//! `matrix`: confusability matrices, reliability and each participant's quality.

use crate::behaviour::{Selection, Summary, TaskData, tables, tasks_to_analyse};
use crate::study::{Access, Study, Task};
use crate::{Error, Result};

/// What to analyse.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The task [default: every task that has trials]
    pub task: Option<Task>,
    /// The filters.
    #[command(flatten)]
    pub selection: Selection,
}

/// What was written.
#[derive(Debug, Default)]
pub struct Outcome {
    /// One for each task that was analysed.
    pub summaries: Vec<Summary>,
    /// Why other tasks have no trials that count yet.
    pub skipped: Vec<Error>,
}

/// Writes each task's tables.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    let tasks = tasks_to_analyse(study, options.task.as_ref(), &options.selection)?;
    let _lock = study.lock(Access::Results)?;
    let mut outcome = Outcome::default();
    for task in tasks {
        match TaskData::load(study, &task, &options.selection) {
            Ok(data) => outcome.summaries.push(write(study, &data)?),
            Err(empty @ Error::Analysis(_)) => outcome.skipped.push(empty),
            Err(error) => return Err(error),
        }
    }
    if outcome.summaries.is_empty() { Err(outcome.skipped.swap_remove(0)) } else { Ok(outcome) }
}

/// Writes one task's tables. The caller holds the lock.
pub fn write(study: &Study, data: &TaskData) -> Result<Summary> {
    let cells = data.pair_cells();
    let summary = Summary::new(data, &cells, study.seed());
    tables::write(&study.task_results_dir(&data.task), data, &cells, &summary).map(|()| summary)
}
