//! Arguments, progress and printing.

mod analyses;
mod console;
mod data;
mod demo;
mod sessions;
mod stimuli;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

pub use console::Console;

use crate::Result;
use crate::study::Study;

/// From a folder of face photos to the figures of a paper.
#[derive(Debug, Parser)]
#[command(name = "facespace", version, after_help = "Example:\n  facespace demo")]
struct Arguments {
    /// The study's folder
    #[arg(long, global = true, value_name = "DIR", default_value = ".", display_order = 100)]
    study: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Try everything, on synthetic faces and simulated participants
    #[command(after_help = "Example:\n  facespace demo")]
    Demo(crate::workflow::demo::Options),
    #[command(flatten)]
    Stimuli(stimuli::Command),
    #[command(flatten)]
    Sessions(sessions::Command),
    #[command(flatten)]
    Data(data::Command),
    #[command(flatten)]
    Analyses(analyses::Command),
    /// Print a script that lets your shell complete facespace's commands
    #[command(
        after_help = "Example:\n  facespace completions bash > ~/.local/share/bash-completion/completions/facespace"
    )]
    Completions {
        /// Your shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command that this process was given.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let console = Console::new(&arguments.study);
    match run(arguments, &console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let study = Study::open(arguments.study)?;
    match arguments.command {
        Command::Demo(options) => demo::run(&study, &options),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "facespace", &mut script);
            console.say(String::from_utf8_lossy(&script));
            Ok(())
        }
        Command::Stimuli(command) => command.run(&study, console),
        Command::Sessions(command) => command.run(&study, console),
        Command::Data(command) => command.run(&study, console),
        Command::Analyses(command) => command.run(&study, console),
    }
}
