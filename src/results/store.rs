//! Saves a record with its tables, and gives it back only while its inputs are unchanged.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::protocol::{Exclusion, Protocol};
use crate::stimuli::StimulusSet;
use crate::study::{Origin, Study, Task, list_folder, remove, write_atomic};
use crate::table::Writer;
use crate::{IoContext, Result, VERSION};

/// Records are derived, so one of any other version is computed again rather than migrated.
const FORMAT_VERSION: u32 = 1;

/// Something that a command computed.
pub trait Record: Serialize + DeserializeOwned {
    /// Its file's name, without `.json`.
    const NAME: &'static str;
    /// The command that makes it.
    const COMMAND: &'static str;
    /// Every table that can go with it, without `.csv`.
    const TABLES: &'static [&'static str];

    /// Those of [`Self::TABLES`] that it writes, in the same order.
    fn tables(&self) -> Vec<Option<Writer>>;

    /// Deletes its tables from a folder.
    fn remove_tables(folder: &Path) -> Result<()> {
        Self::TABLES.iter().try_for_each(|name| remove(&folder.join(format!("{name}.csv"))))
    }
}

/// One thing that a result depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Source {
    Stimuli,
    Trials(Task),
    Protocol(Task),
    File(PathBuf),
}

/// What a command is about to read, hashed before it reads it: a session may be adding rows meanwhile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inputs(Vec<(Source, String)>);

impl Inputs {
    /// The stimuli and the study's seed.
    pub fn stimuli(study: &Study) -> Result<Self> {
        Self::default().with(study, Source::Stimuli)
    }

    /// With a task's trials, its exclusion rules and the participants' attributes.
    pub fn and_trials(self, study: &Study, task: &Task) -> Result<Self> {
        self.with(study, Source::Trials(task.clone()))
    }

    /// With a task's protocol.
    pub fn and_protocol(self, study: &Study, task: &Task) -> Result<Self> {
        self.with(study, Source::Protocol(task.clone()))
    }

    /// With a file from outside the study.
    pub fn and_file(self, study: &Study, path: &Path) -> Result<Self> {
        self.with(study, Source::File(fs::canonicalize(path).cannot("read", path)?))
    }

    fn with(mut self, study: &Study, source: Source) -> Result<Self> {
        let hash = source.hash(study)?;
        self.0.push((source, hash));
        Ok(self)
    }
}

impl Source {
    fn hash(&self, study: &Study) -> Result<String> {
        let (mut facts, mut files) = (String::new(), Vec::new());
        match self {
            Self::Stimuli if StimulusSet::exists(study) => {
                facts = format!("{} {}", study.seed(), crate::models::digest(&StimulusSet::load(study)?)?);
                files.push(study.stimuli_dir().join("stimuli.csv"));
            }
            Self::Stimuli => facts = study.seed().to_string(),
            Self::Trials(task) => {
                facts = format!("{:?}", Exclusion::load(study, task)?);
                files.push(study.participants_file());
                for origin in [Origin::Real, Origin::Simulated] {
                    files.extend(list_folder(&study.trials_dir(origin, task))?);
                }
            }
            Self::Protocol(task) => facts = format!("{:?}", Protocol::find(study, task)?.as_deref()),
            Self::File(path) => files.push(path.clone()),
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update(facts.as_bytes());
        for path in files.iter().filter(|path| path.is_file()) {
            fs::File::open(path).and_then(|file| hasher.update_reader(file).map(drop)).cannot("read", path)?;
        }
        Ok(hasher.finalize().to_string())
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format_version: u32,
    program_version: String,
    inputs: Inputs,
    record: T,
}

/// The records in a study's `results/`. The caller holds the lock on results.
#[derive(Debug)]
pub struct Store<'a> {
    study: &'a Study,
    hashes: HashMap<Source, String>,
    dropped: Vec<String>,
}

impl<'a> Store<'a> {
    /// Reads nothing yet.
    pub fn new(study: &'a Study) -> Self {
        Self { study, hashes: HashMap::new(), dropped: Vec::new() }
    }

    /// A record of no task belongs to the narrowing model.
    fn folder(&self, task: Option<&Task>) -> PathBuf {
        self.study.results_dir().join(task.map_or(NARROWING, Task::as_str))
    }

    fn file<T: Record>(&self, task: Option<&Task>) -> PathBuf {
        self.folder(task).join(format!("{}.json", T::NAME))
    }

    /// Replaces a record and its tables. The record goes first and comes back last, so an interrupted save leaves none.
    pub fn save<T: Record>(&self, task: Option<&Task>, inputs: Inputs, record: &T) -> Result<()> {
        remove(&self.file::<T>(task))?;
        for (name, table) in T::TABLES.iter().zip(record.tables()) {
            let path = self.folder(task).join(format!("{name}.csv"));
            table.map_or_else(|| remove(&path), |table| table.save(&path))?;
        }
        let stored = Stored { format_version: FORMAT_VERSION, program_version: VERSION.into(), inputs, record };
        let path = self.file::<T>(task);
        write_atomic(&path, &serde_json::to_vec(&stored).cannot("write", &path)?)
    }

    /// Deletes a record and its tables.
    pub fn forget<T: Record>(&self, task: Option<&Task>) -> Result<()> {
        remove(&self.file::<T>(task))?;
        T::remove_tables(&self.folder(task))
    }

    pub(super) fn load<T: Record>(&mut self, task: Option<&Task>) -> Result<Option<T>> {
        let path = self.file::<T>(task);
        if path.exists() {
            let stored = serde_json::from_slice::<Stored<T>>(&fs::read(&path).cannot("read", &path)?).ok();
            let stored =
                stored.filter(|stored| (stored.format_version, &*stored.program_version) == (FORMAT_VERSION, VERSION));
            match stored {
                Some(stored) if self.are_current(&stored.inputs)? => return Ok(Some(stored.record)),
                _ if T::COMMAND == NARROWING => self.dropped.push(NARROWING.into()),
                _ => self.dropped.push(format!("{} {}", T::COMMAND, task.map_or("", Task::as_str))),
            }
        }
        self.forget::<T>(task).map(|()| None)
    }

    fn are_current(&mut self, inputs: &Inputs) -> Result<bool> {
        // A study copied to another computer leaves such files behind, and its results still hold.
        let present = inputs.0.iter().filter(|(source, _)| !matches!(source, Source::File(path) if !path.exists()));
        for (source, then) in present {
            if !self.hashes.contains_key(source) {
                self.hashes.insert(source.clone(), source.hash(self.study)?);
            }
            if self.hashes[source] != *then {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn into_dropped(self) -> Vec<String> {
        itertools::Itertools::unique(self.dropped.into_iter()).collect()
    }
}

/// The one command that takes no task.
pub(super) const NARROWING: &str = "narrowing";
