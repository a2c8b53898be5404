//! The `prepare` command.

use crate::stimuli::{Findings, Photos, Recipe, Saved, Source};
use crate::study::{Access, Study};
use crate::{Progress, Result};

/// Which photos, and what to make of them.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The photos.
    #[command(flatten)]
    pub source: Source,
    /// colour (an oval, colours matched), grey (histogram equalised), as-is (not aligned), or a TOML file
    #[arg(long, default_value = "colour")]
    pub recipe: String,
}

/// What was made, and what needs a look.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The set.
    pub saved: Saved,
    /// How it came about.
    pub findings: Findings,
}

/// Makes a folder of photos the study's stimuli.
pub fn run(study: &Study, options: &Options, progress: Progress) -> Result<Outcome> {
    let recipe = Recipe::load(&options.recipe)?;
    let _lock = study.lock(Access::Whole)?;
    let (set, findings) = Photos::gather(study, &options.source)?.prepare(&recipe, progress)?;
    progress("Saving");
    Ok(Outcome { saved: set.save(study)?, findings })
}
