//! The commands for analyses.

use super::Console;
use crate::Result;
use crate::study::Study;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _study: &Study, _console: &Console) -> Result<()> {
        match self {}
    }
}
