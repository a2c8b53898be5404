//! Keeps two commands from changing the same files. The system frees a lock when its process dies.

use std::fs::{File, TryLockError};

use super::Study;
use super::files::create_parent;
use crate::{Error, IoContext, Result};

/// What a command is about to do.
#[derive(Clone, Copy, Debug)]
pub enum Access<'a> {
    /// Replace the stimuli or erase data: nothing else may run.
    Whole,
    /// Write results, imports or simulations: one at a time, beside any sessions.
    Results,
    /// Test this participant: beside analyses and other people's sessions.
    Session(&'a str),
}

/// Held until it is dropped.
#[derive(Debug)]
#[must_use]
pub struct Lock {
    _files: Vec<File>,
}

impl Study {
    /// Creates the study if need be and takes the lock, or refuses at once.
    pub fn lock(&self, access: Access<'_>) -> Result<Lock> {
        const BUSY: &str = "another facespace command is working in this study";
        let mut files = vec![self.take("study", matches!(access, Access::Whole), BUSY)?];
        match access {
            Access::Whole => {}
            Access::Results => files.push(self.take("results", true, BUSY)?),
            Access::Session(participant) => {
                // Hashed, so that no id outlives its withdrawal as a file name.
                let name = blake3::hash(participant.to_lowercase().as_bytes()).to_hex();
                let busy = format!("participant {participant} is already being tested in another window");
                files.push(self.take(&name[..16], true, &busy)?);
            }
        }
        self.create()?;
        Ok(Lock { _files: files })
    }

    fn take(&self, name: &str, alone: bool, busy: &str) -> Result<File> {
        let path = self.root().join(".locks").join(name);
        create_parent(&path)?;
        let file = File::options().read(true).append(true).create(true).open(&path).cannot("write in", self.root())?;
        match if alone { file.try_lock() } else { file.try_lock_shared() } {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Error::new(busy, "Let it finish, then try again.")),
            Err(TryLockError::Error(error)) => Err(error).cannot("lock", &path),
        }
    }
}
