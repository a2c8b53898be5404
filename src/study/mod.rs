//! Where things live in a study folder.

mod files;
pub mod limits;
mod lock;
mod task;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use files::{StagedFolder, list_folder, read_text, read_toml, remove, write_atomic};
pub use lock::{Access, Lock};
pub use task::Task;

use crate::{Error, Result};

/// The version of `study.toml` and of the folder's layout.
const FORMAT_VERSION: u32 = 1;

/// Who gave a task's responses. The three are never pooled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// People, tested here or imported. Only these freeze a design.
    Real,
    /// People trying the task out. Never analysed.
    Pilot,
    /// Simulated observers.
    Simulated,
}

/// A study folder. Opening one changes nothing on disk.
#[derive(Clone, Debug)]
pub struct Study {
    root: PathBuf,
    seed: u64,
}

#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(rename = "format_version")]
    _format_version: u32,
    seed: u64,
}

impl Study {
    /// The study in `root`, which need not exist yet.
    pub fn open(root: impl Into<PathBuf>) -> Result<Self> {
        let mut study = Self { root: root.into(), seed: 1 };
        let path = study.settings_file();
        if path.exists() {
            check_format_version(&path, read_toml::<Versioned>(&path)?.format_version, FORMAT_VERSION)?;
            study.seed = read_toml::<Settings>(&path)?.seed;
        }
        Ok(study)
    }

    /// Writes `study.toml` if it isn't there.
    pub fn create(&self) -> Result<()> {
        let path = self.settings_file();
        if path.exists() {
            return Ok(());
        }
        let text = format!(
            "format_version = {FORMAT_VERSION}\n\n\
             # Tested faces, trial orders and split halves follow from the seed. Set it before testing anyone.\n\
             seed = {}\n",
            self.seed
        );
        write_atomic(&path, text.as_bytes())
    }

    /// The study's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The seed that every random draw follows from, unless a command is given another.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    fn settings_file(&self) -> PathBuf {
        self.root.join("study.toml")
    }

    /// The prepared images and their table.
    pub fn stimuli_dir(&self) -> PathBuf {
        self.root.join("stimuli")
    }

    /// The study's own protocols.
    pub fn protocols_dir(&self) -> PathBuf {
        self.root.join("protocols")
    }

    /// The optional table of participants' attributes.
    pub fn participants_file(&self) -> PathBuf {
        self.root.join("participants.csv")
    }

    /// The folder that holds a folder of trials for each task.
    pub fn origin_dir(&self, origin: Origin) -> PathBuf {
        self.root.join(match origin {
            Origin::Real => "data",
            Origin::Pilot => "pilot",
            Origin::Simulated => "simulated",
        })
    }

    /// One task's trials.
    pub fn trials_dir(&self, origin: Origin, task: &Task) -> PathBuf {
        self.origin_dir(origin).join(task.as_str())
    }

    /// Everything derived; safe to delete.
    pub fn results_dir(&self) -> PathBuf {
        self.root.join("results")
    }

    /// One task's matrices and fits.
    pub fn task_results_dir(&self, task: &Task) -> PathBuf {
        self.results_dir().join(task.as_str())
    }

    /// The tasks that have files of any of these origins, in order of name.
    pub fn tasks(&self, origins: &[Origin]) -> Result<Vec<Task>> {
        let mut tasks = BTreeSet::new();
        for &origin in origins {
            for folder in list_folder(&self.origin_dir(origin))? {
                let task = folder.file_name().and_then(|name| name.to_str()?.parse::<Task>().ok());
                if folder.is_dir() && !list_folder(&folder)?.is_empty() {
                    tasks.extend(task);
                }
            }
        }
        Ok(tasks.into_iter().collect())
    }
}

/// Refuses a stored file that a later release wrote, rather than misreading it.
pub fn check_format_version(path: &Path, found: u32, newest: u32) -> Result<()> {
    if found <= newest {
        return Ok(());
    }
    Err(Error::new(
        format!("{} has format version {found}, and this facespace reads up to {newest}", path.display()),
        "Install the newest facespace on this computer.",
    ))
}
