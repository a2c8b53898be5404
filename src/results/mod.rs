//! Typed records of what was computed. Each keeps a hash of its inputs, so that a stale one is dropped.

mod comparison;
mod matrix;
mod narrowing;
mod picture;
mod power;
mod provenance;
mod store;

pub use comparison::{ComparisonRecord, Robustness, SpaceRecord, Stability, TopFeature, WithinCategory};
pub use matrix::MatrixRecord;
pub use narrowing::{GroupSensitivity, NarrowingRecord, SensitivityRecord};
pub use picture::Picture;
pub use power::{PowerCell, PowerRecord};
pub use provenance::{Provenance, SetFacts};
pub use store::{Inputs, Record, Store};

use crate::Result;
use crate::study::{Study, Task, list_folder};

/// One task's current records.
#[derive(Debug)]
pub struct TaskResults {
    /// The task.
    pub task: Task,
    /// From `matrix`.
    pub matrix: Option<MatrixRecord>,
    /// From `compare`.
    pub comparison: Option<ComparisonRecord>,
    /// From `power`.
    pub power: Option<PowerRecord>,
    /// From `narrowing`, for a same/different task.
    pub sensitivity: Option<SensitivityRecord>,
}

/// Everything computed so far that still holds.
#[derive(Debug)]
pub struct Results {
    /// In order of name.
    pub tasks: Vec<TaskResults>,
    /// From `narrowing`.
    pub narrowing: Option<NarrowingRecord>,
    /// The commands whose results were just dropped, because their inputs had changed.
    pub dropped: Vec<String>,
}

impl Results {
    /// Reads the records, and deletes the stale ones with their tables.
    pub fn load(study: &Study) -> Result<Self> {
        let mut store = Store::new(study);
        let mut tasks = Vec::new();
        for folder in list_folder(&study.results_dir())?.iter().filter(|path| path.is_dir()) {
            let Some(task) = folder.file_name().and_then(|name| name.to_str()?.parse::<Task>().ok()) else { continue };
            let own = Some(&task);
            let (matrix, comparison) = (store.load(own)?, store.load(own)?);
            tasks.push(TaskResults {
                matrix,
                comparison,
                power: store.load(own)?,
                sensitivity: store.load(own)?,
                task,
            });
        }
        Ok(Self { tasks, narrowing: store.load(None)?, dropped: store.into_dropped() })
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        let any = |task: &TaskResults| task.matrix.is_some() || task.comparison.is_some() || task.power.is_some();
        self.narrowing.is_none() && !self.tasks.iter().any(any)
    }
}
