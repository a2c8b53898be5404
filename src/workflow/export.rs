//! `export`: data for repositories and other tools.

use std::path::PathBuf;

use crate::behaviour::{Recorded, Selection, TaskData, tasks_to_analyse};
use crate::export::{self, Contents, Format, Written};
use crate::study::{Access, Origin, Study, Task};
use crate::{Error, Result};

/// What to export, and where.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The task [default: every task that has trials]
    pub task: Option<Task>,
    /// What to write
    #[arg(long)]
    pub format: Format,
    /// The folder (bids) or file (mat, npz) to write
    #[arg(long, value_name = "PATH")]
    pub out: PathBuf,
    /// Delete an earlier BIDS export in that folder
    #[arg(long)]
    pub replace: bool,
    /// What goes in.
    #[command(flatten)]
    pub contents: Contents,
    /// The filters.
    #[command(flatten)]
    pub selection: Selection,
}

/// What was exported.
#[derive(Debug)]
pub struct Outcome {
    /// The tasks.
    pub tasks: Vec<Task>,
    /// Whose data it is.
    pub origin: Origin,
    /// Tasks that were left out: those with only simulated data beside real ones, and those with no trials that count.
    pub skipped: Vec<Task>,
    /// What the export holds.
    pub written: Written,
}

/// Writes the export.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    let Options { format, out, contents, selection, .. } = options;
    if *format == Format::Bids
        && !(selection.faces_where.is_empty() && selection.keep.is_empty() && selection.drop.is_empty())
    {
        return Err(Error::new("a BIDS export holds every trial", "Leave out --faces-where, --keep and --drop."));
    }
    if *format != Format::Bids && !(contents.include.is_empty() && contents.columns.is_empty()) {
        return Err(Error::new("--include and --columns are for BIDS", "Leave them out, or use --format bids."));
    }
    let tasks = tasks_to_analyse(study, options.task.as_ref(), selection)?;
    let _lock = study.lock(Access::Results)?;
    let recorded =
        tasks.iter().map(|task| Recorded::choose(study, task, selection.simulated)).collect::<Result<Vec<_>>>()?;
    let origin =
        if recorded.iter().any(|recorded| recorded.origin == Origin::Real) { Origin::Real } else { Origin::Simulated };
    let (mut parts, mut empty) = (Vec::new(), None);
    for recorded in recorded.into_iter().filter(|recorded| recorded.origin == origin) {
        let data = TaskData::new(study, &recorded, selection)?;
        match if *format == Format::Bids { Ok(data) } else { data.unless_empty() } {
            Ok(data) => parts.push((recorded, data)),
            Err(why) => empty = Some(why),
        }
    }
    if let Some(why) = empty.filter(|_| parts.is_empty()) {
        return Err(why);
    }
    let written = export::write(study, &parts, *format, contents, out, options.replace)?;
    let (tasks, skipped) = tasks.into_iter().partition(|task| parts.iter().any(|(_, data)| data.task == *task));
    Ok(Outcome { tasks, origin, skipped, written })
}
