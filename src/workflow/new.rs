//! `new`: a study with commented protocols to edit.

use std::path::PathBuf;

use crate::Result;
use crate::protocol::SHIPPED;
use crate::study::{Study, write_atomic};

/// Where to make it.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The study's folder. In an existing study, only missing protocols are added
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
}

/// What is there now.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The study.
    pub study: Study,
    /// The protocols that were written.
    pub written: Vec<PathBuf>,
    /// Those that were there already, and are untouched.
    pub kept: Vec<PathBuf>,
}

/// Makes the study in `options.folder`, which is relative to `within`.
pub fn run(within: &Study, options: &Options) -> Result<Outcome> {
    let folder: PathBuf = within.root().join(&options.folder).components().collect();
    let study =
        Study::open(folder.strip_prefix(".").ok().filter(|rest| rest.iter().next().is_some()).unwrap_or(&folder))?;
    study.create()?;
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    for (name, text) in SHIPPED {
        let path = study.protocols_dir().join(format!("{name}.toml"));
        if path.exists() {
            kept.push(path);
        } else {
            write_atomic(&path, text.as_bytes())?;
            written.push(path);
        }
    }
    Ok(Outcome { study, written, kept })
}
