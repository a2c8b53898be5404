//! All that is on disk for one task.

use itertools::Itertools;

use super::{Import, Measure, Selection, Withdrawn};
use crate::log::{self, Run};
use crate::study::{Origin, Study, Task, list_folder};
use crate::{Error, Result};

/// One task's logs and imports of one origin, before anything is left out.
#[derive(Debug)]
pub struct Recorded {
    /// The task.
    pub task: Task,
    /// Who answered.
    pub origin: Origin,
    /// The sessions run with facespace.
    pub runs: Vec<Run>,
    /// The trials from other tools.
    pub imports: Vec<Import>,
}

impl Recorded {
    /// Reads the real data or, where there is none or `simulated` asks for it, the simulated.
    pub fn choose(study: &Study, task: &Task, simulated: bool) -> Result<Self> {
        let real = !simulated && has_trials(study, Origin::Real, task)?;
        Self::read(study, task, if real { Origin::Real } else { Origin::Simulated })
    }

    /// Reads one origin's files, of which there may be none.
    pub fn read(study: &Study, task: &Task, origin: Origin) -> Result<Self> {
        let imports = if origin == Origin::Real { Import::read_all(study, task)? } else { Vec::new() };
        let runs = log::read_runs(study, origin, task)?;
        if origin != Origin::Simulated {
            Withdrawn::load(study)?.refuse_returned(&runs)?;
        }
        Ok(Self { task: task.clone(), origin, runs, imports })
    }

    /// What the responses mean. Refuses files that were collected in different ways.
    pub fn measure(&self) -> Result<Measure> {
        let task = &self.task;
        log::require_one_design(&self.runs)?;
        if !self.runs.is_empty() && !self.imports.iter().all(|import| import.record.pooled) {
            return Err(Error::new(
                format!("{task} has both sessions of its own and imported trials, which may differ in design"),
                format!(
                    "Move the import-* files from data/{task} to a folder with another task name. If the design \
                     was the same, import them again with --replace --pool."
                ),
            ));
        }
        let logged = self.runs.iter().map(|run| Measure::from(run.sidecar.kind));
        logged.chain(self.imports.iter().map(Import::measure)).all_equal_value().map_err(|found| match found {
            Some((one, other)) => Error::new(
                format!("{task} holds both {one} and {other} responses"),
                "Import the files again with --replace, and give each measure a task of its own.",
            ),
            None => no_trials(Some(task), self.origin == Origin::Simulated),
        })
    }
}

fn has_trials(study: &Study, origin: Origin, task: &Task) -> Result<bool> {
    let has_logs = !log::log_files(study, origin, task)?.is_empty();
    Ok(has_logs || list_folder(&study.trials_dir(origin, task))?.iter().any(|path| Import::is_table(path)))
}

/// The task that was named, or else every task that has trials. Never empty.
pub fn tasks_to_analyse(study: &Study, named: Option<&Task>, selection: &Selection) -> Result<Vec<Task>> {
    let origins = &[Origin::Real, Origin::Simulated][usize::from(selection.simulated)..];
    let mut tasks = Vec::new();
    for (task, &origin) in study.tasks(origins)?.into_iter().cartesian_product(origins) {
        if tasks.last() != Some(&task) && has_trials(study, origin, &task)? {
            tasks.push(task);
        }
    }
    match named {
        _ if tasks.is_empty() => Err(no_trials(named, selection.simulated)),
        Some(task) if tasks.contains(task) => Ok(vec![task.clone()]),
        Some(task) => Err(Error::new(
            no_trials(Some(task), selection.simulated).to_string(),
            format!("The tasks that have some are: {}.", tasks.iter().join(", ")),
        )),
        None => Ok(tasks),
    }
}

fn no_trials(task: Option<&Task>, simulated: bool) -> Error {
    let whose = task.map_or("this study".to_owned(), |task| format!("the task {task}"));
    Error::new(
        format!("{whose} has no {}trials to analyse", if simulated { "simulated " } else { "" }),
        "Collect some with `facespace run`, bring them in with `facespace import`, or try the analysis on \
         `facespace simulate`. Pilot runs are never analysed.",
    )
}
