//! The trial log and its sidecar: written a row at a time, and read back.

mod frozen;
mod read;
mod row;
mod sidecar;
mod write;

pub use frozen::{FrozenDesign, ImageRecord};
pub use read::{Run, Tally, doubled_sessions, log_files, read_runs, read_sidecars, require_one_design};
pub use row::{COLUMNS, Column, RtMethod, Status, TimedBy, TrialRow};
pub use sidecar::{Display, FORMAT_VERSION, Sidecar, SimulatedObserver, Sitting};
pub use write::{LogFile, write_run};

pub use crate::protocol::Phase;
