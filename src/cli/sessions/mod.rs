//! The commands for sessions.

mod audit;
mod sitting;

pub(super) use sitting::run_session;

use super::Console;
use crate::stimuli::StimulusSet;
use crate::study::Study;
use crate::workflow::{calibrate, check, new, run, simulate};
use crate::{Error, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Start a study, with commented protocols to edit
    #[command(after_help = "Example:\n  facespace new my-study")]
    New(new::Options),
    /// Store this computer's screen width and viewing distance, so that faces have their true size
    #[command(
        after_help = "Examples:\n  facespace calibrate\n  facespace calibrate --screen-width-cm 53.1 --distance-cm 57"
    )]
    Calibrate(calibrate::Options),
    /// Audit the stimuli, protocols, plans and display before anyone is tested
    #[command(after_help = "Example:\n  facespace check similarity")]
    Check(check::Options),
    /// Test a participant: their next session, or the rest of an unfinished one
    #[command(after_help = "Examples:\n  facespace run similarity --participant P07\n  \
                            facespace run same-different-short --participant me --pilot --windowed 1280x720")]
    Run(run::Options),
    /// Simulate participants who judge by a known face space
    #[command(after_help = "Example:\n  facespace simulate similarity --observer ica-lab --participants 22")]
    Simulate(simulate::Options),
}

impl Command {
    pub(super) fn run(self, study: &Study, console: &Console) -> Result<()> {
        match self {
            Self::New(options) => new_study(study, &options, console),
            Self::Calibrate(options) => calibrate_screen(options, console),
            Self::Check(options) => audit::check(study, &options, console),
            Self::Run(options) => run_session(study, &options, console),
            Self::Simulate(options) => simulate_task(study, &options, console),
        }
    }
}

fn new_study(within: &Study, options: &new::Options, console: &Console) -> Result<()> {
    let outcome = new::run(within, options)?;
    console.say(format!("The study is in {}. Its protocols are text files to edit:", outcome.study.root().display()));
    outcome.written.iter().for_each(|path| console.say(format!("  {}", path.display())));
    outcome.kept.iter().for_each(|path| console.say(format!("  {} (already there, and kept)", path.display())));
    let has_stimuli = StimulusSet::exists(&outcome.study);
    Console::new(outcome.study.root()).next(if has_stimuli { "check" } else { "prepare PHOTOS" });
    Ok(())
}

fn calibrate_screen(mut options: calibrate::Options, console: &Console) -> Result<()> {
    if options.screen.screen_width_cm.is_none() && !options.ruler && console.is_interactive() {
        let ask = |question: &str| {
            let answer = console.ask(question)?;
            let length = answer.trim_end_matches("cm").trim().replace(',', ".").parse().map(Some);
            length.map_err(|_| Error::new(format!("\"{answer}\" is not a length"), "Type centimetres, such as 53.1."))
        };
        options.screen.screen_width_cm = ask("How wide is the screen's picture, without its frame, in cm?")?;
        options.screen.distance_cm = ask("How far are the participant's eyes from the screen, in cm?")?;
        options.ruler = true;
    }
    let calibrate::Outcome { booth, path } = calibrate::run(&options)?;
    console.say(format!(
        "Monitor {} is {} cm wide and seen from {} cm. Saved in {}, for every study on this computer.",
        booth.monitor,
        booth.geometry().screen_width_cm,
        booth.geometry().distance_cm,
        path.display()
    ));
    console.next(if options.ruler { "check" } else { "calibrate --ruler" });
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
