//! `matrix`: confusability matrices, reliability and each participant's quality.

use super::report;
use crate::behaviour::{Selection, Summary, TaskData, tables, tasks_to_analyse};
use crate::results::{Inputs, MatrixRecord, Store};
use crate::stimuli::StimulusSet;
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
    /// The report.
    pub report: report::Outcome,
}

/// Writes each task's tables, and rewrites the report.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    let tasks = tasks_to_analyse(study, options.task.as_ref(), &options.selection)?;
    let _lock = study.lock(Access::Results)?;
    let mut outcome = Outcome::default();
    for task in tasks {
        match analyse(study, &task, &options.selection) {
            Ok((.., summary)) => outcome.summaries.push(summary),
            Err(empty @ Error::Analysis(_)) => outcome.skipped.push(empty),
            Err(error) => return Err(error),
        }
    }
    let report = report::rewrite(study, &report::Options::default());
    if outcome.summaries.is_empty() {
        Err(outcome.skipped.swap_remove(0))
    } else {
        Ok(Outcome { report: report?, ..outcome })
    }
}

/// Reads one task, and writes its tables and their record. The caller holds the lock.
pub(super) fn analyse(study: &Study, task: &Task, selection: &Selection) -> Result<(Inputs, TaskData, Summary)> {
    let inputs = Inputs::stimuli(study)?.and_trials(study, task)?;
    let data = TaskData::load(study, task, selection)?;
    let set = StimulusSet::exists(study).then(|| StimulusSet::load(study)).transpose()?;
    let (store, cells) = (Store::new(study), data.pair_cells());
    let summary = Summary::new(&data, &cells, study.seed());
    store.forget::<MatrixRecord>(Some(task))?;
    let (written, record) = rayon::join(
        || tables::write(&study.task_results_dir(task), &data, &cells, &summary),
        || MatrixRecord::new(&data, summary.clone(), set.as_ref()),
    );
    written.and_then(|()| store.save(Some(task), inputs.clone(), &record))?;
    Ok((inputs, data, summary))
}
