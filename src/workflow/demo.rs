//! `demo`: the whole study on synthetic faces and simulated participants.

use std::path::PathBuf;

use super::{compare, generate, narrowing, new, options, simulate};
use crate::stimuli::StimulusSet;
use crate::study::{Origin, Study, list_folder};
use crate::{Error, Progress, Result};

/// Each task's observers judge by another space, so the report shows that the analysis finds whichever is true.
pub const OBSERVERS: [(&str, &str); 2] = [("similarity", "ica-lab"), ("same-different", "pca-lab")];

/// Where to make the study.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// A new folder, or that of an earlier demo [default: facespace-demo]
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
}

/// What the two analyses found.
#[derive(Debug)]
pub struct Outcome {
    /// For both tasks.
    pub comparison: compare::Outcome,
    /// For the two synthetic groups.
    pub narrowing: narrowing::Outcome,
}

/// Makes the study and its faces. A folder with anything of the user's own in it is refused.
pub fn set_up(study: &Study, progress: Progress<'_>) -> Result<()> {
    let has_own_faces =
        !list_folder(&study.stimuli_dir())?.is_empty() && !StimulusSet::load(study).is_ok_and(|set| set.is_synthetic());
    if has_own_faces || !study.tasks(&[Origin::Real])?.is_empty() {
        let problem = format!("{} already holds stimuli or data of your own", study.root().display());
        return Err(Error::new(problem, "Give the demo a new folder, such as: facespace demo my-demo"));
    }
    new::run(study, &new::Options { folder: ".".into() })?;
    progress("Drawing the faces");
    generate::run(study, &generate::Options::default()).map(drop)
}

/// Simulates both tasks in a study from [`set_up`], and runs both analyses.
pub fn run(study: &Study, progress: Progress<'_>) -> Result<Outcome> {
    for (task, observer) in OBSERVERS {
        simulate::run(study, &options(&[task, "--observer", observer])?, progress)?;
    }
    let comparison = compare::run(study, &options(&[])?, progress)?;
    Ok(Outcome { comparison, narrowing: narrowing::run(study, &options(&["--own", "a", "--other", "b"])?, progress)? })
}
