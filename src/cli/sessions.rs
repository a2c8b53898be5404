//! The commands for sessions.

use super::Console;
use crate::Result;
use crate::study::Study;
use crate::workflow::{new, simulate};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Start a study, with commented protocols to edit
    #[command(after_help = "Example:\n  facespace new my-study")]
    New(new::Options),
    /// Simulate participants who judge by a known face space
    #[command(after_help = "Example:\n  facespace simulate similarity --observer ica-lab --participants 22")]
    Simulate(simulate::Options),
}

impl Command {
    pub(super) fn run(self, study: &Study, console: &Console) -> Result<()> {
        match self {
            Self::New(options) => new_study(study, &options, console),
            Self::Simulate(options) => simulate_task(study, &options, console),
        }
    }
}

fn new_study(within: &Study, options: &new::Options, console: &Console) -> Result<()> {
    let outcome = new::run(within, options)?;
    console.say(format!("The study is in {}. Its protocols are text files to edit:", outcome.study.root().display()));
    outcome.written.iter().for_each(|path| console.say(format!("  {}", path.display())));
    outcome.kept.iter().for_each(|path| console.say(format!("  {} (already there, and kept)", path.display())));
    let has_stimuli = crate::stimuli::StimulusSet::exists(&outcome.study);
    Console::new(outcome.study.root()).next(if has_stimuli { "check" } else { "prepare PHOTOS" });
    Ok(())
}

fn simulate_task(study: &Study, options: &simulate::Options, console: &Console) -> Result<()> {
    let outcome = console.working(|progress| simulate::run(study, options, progress))?;
    console.say(format!(
        "Simulated {} participants who judge by {}: {} test trials each, on {} identities.",
        options.participants, options.observer, outcome.trials, outcome.identities
    ));
    if let Some(consistency) = outcome.consistency {
        console.say(format!("On average each agrees with the mean of the rest at r = {consistency:.2}."));
    }
    if outcome.expected_consistency < options.consistency - 0.01 {
        console.warn(format!(
            "even without noise these observers reach only about {:.2}, not {}, because they see different photos of a pair.",
            outcome.expected_consistency, options.consistency
        ));
    }
    console.say(format!("Their logs are in {}.", outcome.folder.display()));
    console.next(format!("compare {}{}", options.task, if outcome.has_real_data { " --simulated" } else { "" }));
    Ok(())
}
