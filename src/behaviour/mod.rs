//! Logs and imported files to judgements, and judgements to matrices and measures of quality.
//!
//! [`Recorded`] is what is on disk for a task. [`TaskData`] is what counts of it, after the
//! protocol's exclusions and the user's [`Selection`]. [`Summary`] is what the report shows.

mod attributes;
mod condition;
mod detection;
mod exclusion;
mod faces;
mod groups;
pub mod import;
mod imported;
mod measure;
mod progress;
mod quality;
mod recorded;
mod selection;
mod summary;
pub mod tables;
mod task_data;
mod trials;
mod withdrawn;

pub use attributes::{ParticipantTable, participant_attributes};
pub use condition::Condition;
pub use detection::Detection;
pub use faces::Face;
pub use groups::{GroupCell, GroupScore};
pub use imported::{IMPORT_COLUMNS, Import};
pub use measure::Measure;
pub use progress::{Attendance, Timing, attendance, irregularities};
pub use quality::Quality;
pub use recorded::{Recorded, tasks_to_analyse};
pub use selection::Selection;
pub use summary::{PairCell, Summary};
pub use task_data::{Judgement, TaskData};
pub use trials::logged_cells;
pub use withdrawn::Withdrawn;
