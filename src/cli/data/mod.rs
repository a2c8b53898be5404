//! The commands that bring data in, look it over and take it out.

mod export;
mod import;
mod status;
mod summary;

use std::fmt::Display;

pub(super) use summary::print_summary;

use super::Console;
use crate::stimuli::StimulusSet;
use crate::study::Study;
use crate::workflow::{self, matrix, withdraw};
use crate::{Error, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Bring in trials or matrices from other tools
    #[command(after_help = "Examples:\n  \
        facespace import data.csv          lists the likely columns, and prints the command to run\n  \
        facespace import data/*.csv --task matching --measure same-different --a face1 --b face2 \
        --response key_resp.keys --same z --different m --rt key_resp.rt\n  \
        facespace import rdms.mat --task arrangement --measure dissimilarity")]
    Import(Box<workflow::import::Options>),
    /// Show who has done what, pair coverage and data quality
    #[command(after_help = "Example:\n  facespace status")]
    Status(workflow::status::Options),
    /// Erase one participant's data, and all that was derived from it
    #[command(after_help = "Example:\n  facespace withdraw 007\n\n\
        To leave someone out of analyses and keep their data, name them under [exclusion] in the protocol.")]
    Withdraw(withdraw::Options),
    /// Write confusability matrices, reliability and each participant's quality
    #[command(after_help = "Examples:\n  facespace matrix\n  \
        facespace matrix same-different --participants-where group=asian --faces-where group=white")]
    Matrix(Box<matrix::Options>),
    /// Write the data for a repository (BIDS), or the matrices for MATLAB and Python
    #[command(after_help = "Examples:\n  facespace export --format bids --out shared\n  \
        facespace export similarity --format npz --out similarity.npz")]
    Export(Box<workflow::export::Options>),
}

impl Command {
    pub(super) fn run(self, study: &Study, console: &Console) -> Result<()> {
        match self {
            Self::Import(options) => import::run(study, &options, console),
            Self::Status(options) => status::run(study, &options, console),
            Self::Withdraw(options) => run_withdraw(study, &options, console),
            Self::Export(options) => export::run(study, &options, console),
            Self::Matrix(options) => run_matrix(study, &options, console),
        }
    }
}

fn run_matrix(study: &Study, options: &matrix::Options, console: &Console) -> Result<()> {
    let outcome = matrix::run(study, options)?;
    for summary in &outcome.summaries {
        print_summary(console, summary);
        console.say(format!("  Tables: {}", study.task_results_dir(&summary.task).display()));
    }
    outcome.skipped.iter().for_each(|why| console.warn(why));
    super::analyses::print_report(console, &outcome.report);
    match &options.task {
        _ if !StimulusSet::exists(study) => console.next("prepare PHOTOS    (comparing face spaces needs the images)"),
        Some(task) => console.next(format!("compare {task}")),
        None => console.next("compare"),
    }
    Ok(())
}

fn run_withdraw(study: &Study, options: &withdraw::Options, console: &Console) -> Result<()> {
    let id = &options.participant;
    let found = withdraw::preview(study, id)?;
    console.say(format!("Withdrawing participant {id} erases, for good:"));
    found.files.iter().for_each(|path| console.say(format!("  {}", path.display())));
    for (path, trials) in &found.imports {
        console.say(format!("  {} in {}", count(*trials, "trial"), path.display()));
    }
    if !found.listed.is_empty() {
        console.say(format!("  their row in {}", study.participants_file().display()));
    }
    console.say(format!("  everything in {}, which analyses can write again", study.results_dir().display()));
    if !options.yes && !console.confirm("Erase it?", false)? {
        console.say("");
        let command = console.command(format!("withdraw {} --yes", Console::quote(id)));
        return Err(Error::new("nothing was erased", format!("To erase it without being asked, run: {command}")));
    }
    let erased = withdraw::run(study, options)?;
    console.say(format!("Participant {id} is erased from this folder."));
    console.say("Erase them also from other booths, backups, exports and any files that you imported.");
    erased
        .exported_as
        .iter()
        .for_each(|number| console.say(format!("In exports with recoded ids they are {number}. Note that now.")));
    for task in erased.named_in {
        console.warn(format!("the protocol {task} still names {id} under [exclusion]"));
    }
    console.next("status");
    Ok(())
}

/// `1 trial`, `2,000 trials`.
fn count(number: usize, noun: &str) -> String {
    let plural = noun.strip_suffix('y').map_or(format!("{noun}s"), |stem| format!("{stem}ies"));
    format!("{} {}", thousands(number), if number == 1 { noun } else { &plural })
}

fn thousands(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", thousands(number / 1000), number % 1000) }
}

/// A number in a table, or a dash.
fn decimals(value: Option<impl Display>, places: usize) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.places$}"))
}
