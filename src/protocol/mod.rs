//! From a TOML file to a checked [`Protocol`], with stimuli to a [`Design`], and with a slot to one participant's [`Plan`].

mod audit;
mod cast;
mod design;
mod exclusion;
mod kind;
mod list;
mod mistakes;
mod order;
mod pairs;
mod plan;
mod settings;
mod source;
mod values;
mod wording;

use std::collections::BTreeSet;
use std::fmt::Display;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use audit::Audit;
pub use cast::{Cast, Person};
pub use design::Design;
pub use exclusion::Exclusion;
pub use kind::{Answer, Kind};
pub use plan::{Plan, Trial};
pub use settings::{Appearance, Counts, Faces, Question, Response, Settings, Timing};
pub use source::SHIPPED;
pub use values::{Colour, Key, Texts};
pub use wording::{Phrase, Wording};

use crate::study::{Study, Task, limits, list_folder};
use crate::{Error, Result};
use source::Source;

/// What a trial is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Before the session's first block, with feedback.
    Practice,
    /// The only phase that enters the matrices.
    Test,
    /// One photo twice, to see whether the participant is attending.
    Catch,
    /// An earlier test trial again, to see how reliable the participant is.
    Repeat,
}

/// A task's checked settings, which it dereferences to.
#[derive(Clone, Debug)]
pub struct Protocol {
    task: Task,
    settings: Settings,
    source: Source,
}

impl std::ops::Deref for Protocol {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Protocol {
    /// The study's own protocol for this task, or else the shipped one.
    pub fn load(study: &Study, task: &Task) -> Result<Self> {
        match Self::find(study, task)? {
            Some(protocol) => Ok(protocol),
            None => Err(Error::new(
                format!("there is no protocol for a task called {task}"),
                format!(
                    "Choose one of {}, or write {}.",
                    Self::tasks(study)?.iter().join(", "),
                    study.protocols_dir().join(format!("{task}.toml")).display()
                ),
            )),
        }
    }

    /// As [`Self::load`], but `None` for a task without a protocol, such as an imported one.
    pub fn find(study: &Study, task: &Task) -> Result<Option<Self>> {
        let exclusion = match Source::own(study, task)? {
            Some(source) if source.holds_only_rules() => Exclusion::alone_in(&source)?,
            Some(source) => return Self::from_source(task, source).map(Some),
            None => Exclusion::default(),
        };
        let Some(source) = Source::shipped(task.as_str()) else { return Ok(None) };
        let mut protocol = Self::from_source(task, source)?;
        protocol.settings.exclusion = exclusion;
        Ok(Some(protocol))
    }

    /// A protocol from its text.
    pub fn parse(task: &Task, text: &str) -> Result<Self> {
        Self::from_source(task, Source { name: format!("{task}.toml"), text: text.to_owned(), is_shipped: false })
    }

    /// The tasks that have a file in the study's protocols folder or a shipped protocol, in order of name.
    pub fn tasks(study: &Study) -> Result<Vec<Task>> {
        let files = list_folder(&study.protocols_dir())?;
        let own = files.iter().filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".toml"));
        let names: BTreeSet<&str> = own.chain(SHIPPED.map(|shipped| shipped.0)).collect();
        Ok(names.into_iter().filter_map(|name| name.parse().ok()).collect())
    }

    fn from_source(task: &Task, source: Source) -> Result<Self> {
        let mut settings: Settings = source.parse()?;
        complete(&mut settings)?;
        source.refuse(mistakes::find(&settings, &source))?;
        let protocol = Self { task: task.clone(), settings, source };
        let faces = &protocol.faces;
        let identities = faces.count.or(faces.at_most).unwrap_or(faces.names.len());
        limits::IDENTITIES.check(identities as u64, format!("[faces] in {}", protocol.name()))?;
        protocol.check_trial_limit(protocol.design.trials.unwrap_or(0))?;
        Ok(protocol)
    }

    fn check_trial_limit(&self, test_trials: usize) -> Result<()> {
        let Counts { sessions, practice, catch, repeats, .. } = self.design;
        let all =
            [practice.saturating_mul(sessions), catch, repeats].into_iter().fold(test_trials, usize::saturating_add);
        limits::TRIALS.check(all as u64, format!("design.trials in {}", self.name()))
    }

    /// The task that it describes.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// Its file, or which shipped protocol it is.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// Whether participants would read facespace's general consent text, not the lab's own.
    pub fn has_shipped_consent(&self) -> bool {
        paper_settings(self.kind).is_ok_and(|paper| paper.text.get(Phrase::Consent) == self.text.get(Phrase::Consent))
    }

    /// An error about one setting, which names its line.
    pub fn error(&self, setting: &str, problem: impl Display, advice: &str) -> Error {
        let copy = if self.source.is_shipped { " `facespace new .` writes protocols that you can edit." } else { "" };
        Error::new(format!("{}, {}", self.name(), self.source.locate(setting, problem)), format!("{advice}{copy}"))
    }
}

fn paper_settings(kind: Kind) -> Result<Settings> {
    Source::shipped(kind.as_str()).expect("every kind has a shipped protocol").parse()
}

/// Takes the keys, labels and wording that a file leaves out from the paper's protocol for its task.
fn complete(settings: &mut Settings) -> Result<()> {
    let mut paper = paper_settings(settings.kind)?;
    let response = &mut settings.response;
    if response.keys.is_empty() {
        let digits = |points| "1234567890".chars().take(points).map(Key::Char).collect();
        response.keys = response.points.map_or(paper.response.keys, digits);
    }
    if response.labels.is_empty() {
        response.labels = paper.response.labels;
    }
    response.mouse = Some(response.mouse.or(paper.response.mouse).unwrap_or(false));
    paper.text.0.append(&mut settings.text.0);
    settings.text = paper.text;
    Ok(())
}
