//! The `generate` command.

use std::path::PathBuf;

use crate::Result;
use crate::stimuli::synthetic::Design;
use crate::stimuli::{Recipe, Saved};
use crate::study::{Access, Study};

/// Enough for the narrowing design with either group as the majority, and for 60 tested faces in either group.
const IDENTITIES: usize = 240;

/// What to draw.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// How many people, half of them in group a and half in group b
    #[arg(long, value_name = "N", default_value_t = IDENTITIES)]
    pub identities: usize,
    /// Another seed gives other people [default: the study's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// colour, grey, or a TOML file
    #[arg(long, default_value = "colour")]
    pub recipe: String,
    /// An edited copy of stimuli/synthetic.toml, which says how the faces vary
    #[arg(long, value_name = "FILE")]
    pub design: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { identities: IDENTITIES, seed: None, recipe: "colour".into(), design: None }
    }
}

/// Draws synthetic faces and makes them the study's stimuli.
pub fn run(study: &Study, options: &Options) -> Result<Saved> {
    let (recipe, design) = (Recipe::load(&options.recipe)?, Design::load(options.design.as_deref())?);
    let _lock = study.lock(Access::Whole)?;
    design.make_set(options.identities, options.seed.unwrap_or(study.seed()), &recipe)?.save(study)
}
