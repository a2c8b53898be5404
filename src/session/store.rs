//! Where a person's sitting is written. Nothing is, until they have consented.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::Result;
use crate::log::{LogFile, Run, Sidecar, Sitting};

/// The run that a sitting will begin or go on with.
#[derive(Debug)]
pub struct Store {
    /// The task's folder of trials.
    pub folder: PathBuf,
    /// For a new run.
    pub sidecar: Sidecar,
    /// This computer's unfinished run of the session.
    pub unfinished: Option<Run>,
}

impl Store {
    pub(super) fn open(mut self, sitting: Sitting, answers: BTreeMap<String, String>) -> Result<LogFile> {
        if let Some(run) = &self.unfinished
            && let Some(log) = LogFile::resume(run, sitting.clone())?
        {
            return Ok(log);
        }
        self.sidecar.sittings = vec![sitting];
        self.sidecar.answers = answers;
        LogFile::create(&self.folder, &self.sidecar)
    }
}
