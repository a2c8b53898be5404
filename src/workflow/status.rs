//! `status`: who has done what, pair coverage and data quality. It changes nothing, so it takes no lock.

use itertools::Itertools;

use crate::Result;
use crate::behaviour::{Attendance, Recorded, Selection, Summary, TaskData, attendance, tasks_to_analyse};
use crate::log;
use crate::study::{Origin, Study, Task};

/// What to show.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The task [default: every task]
    pub task: Option<Task>,
    /// Show the simulated participants, even where there are real ones
    #[arg(long)]
    pub simulated: bool,
}

/// The state of one task.
#[derive(Debug)]
pub struct TaskStatus {
    /// The task.
    pub task: Task,
    /// Everyone who has a log.
    pub attendance: Vec<Attendance>,
    /// Coverage and quality, or why the files can't be read or pooled.
    pub summary: Result<Summary>,
    /// Whether there are simulated participants beside the real ones shown.
    pub hides_simulated: bool,
}

/// The state of the study.
#[derive(Debug)]
pub struct Outcome {
    /// The tasks that have real or simulated trials.
    pub tasks: Vec<TaskStatus>,
    /// Who piloted each task.
    pub pilots: Vec<(Task, Vec<String>)>,
}

/// Looks through the study. A fault in one task doesn't hide the others.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    let mut pilots = Vec::new();
    for task in
        study.tasks(&[Origin::Pilot])?.into_iter().filter(|task| options.task.as_ref().is_none_or(|t| t == task))
    {
        let ids = log::read_sidecars(study, Origin::Pilot, &task)?.into_iter().map(|sidecar| sidecar.participant);
        pilots.push((task, ids.unique().collect()));
    }
    let selection = Selection { simulated: options.simulated, ..Selection::default() };
    let tasks = match tasks_to_analyse(study, options.task.as_ref(), &selection) {
        Err(crate::Error::Refused { .. }) if options.task.is_none() || !pilots.is_empty() => Vec::new(),
        tasks => tasks?,
    };
    let simulated = study.tasks(&[Origin::Simulated])?;
    let look = |task: Task| {
        let recorded = Recorded::choose(study, &task, options.simulated);
        let attendance = recorded.as_ref().map(|recorded| attendance(&recorded.runs)).unwrap_or_default();
        let data = recorded.and_then(|recorded| TaskData::new(study, &recorded, &selection));
        let summary = data.map(|data| Summary::new(&data, &data.pair_cells(), study.seed()));
        let hides_simulated = simulated.contains(&task) && summary.as_ref().is_ok_and(|s| s.origin == Origin::Real);
        TaskStatus { task, attendance, summary, hides_simulated }
    };
    Ok(Outcome { tasks: tasks.into_iter().map(look).collect(), pilots })
}
