//! The `demo` command: a session to try, and then the whole study.

use std::path::Path;

use super::analyses::{print_comparisons, print_narrowing, print_report};
use super::{Console, sessions};
use crate::Result;
use crate::study::Study;
use crate::workflow::{self, demo, run};

pub(super) fn run(within: &Study, options: &demo::Options) -> Result<()> {
    let named = within.root() != Path::new(".");
    let folder = options.folder.as_deref().unwrap_or(if named { within.root() } else { Path::new("facespace-demo") });
    let (study, console) = (Study::open(folder)?, Console::new(folder));
    console.working(|progress| demo::set_up(&study, progress))?;
    console.say(format!("Made a study with synthetic faces in {}", folder.display()));

    let session = ["similarity-short", "--participant", "you", "--pilot"];
    if !(run::has_display() && console.is_interactive()) {
        let command = console.command(format!("run {}", session.join(" ")));
        console.say(format!("No display or no terminal, so no session to try now. With both, run: {command}"));
    } else if console.confirm("Try a two-minute session first?", true)? {
        // The rest of the demo needs no screen.
        if let Err(error) = sessions::run_session(&study, &workflow::options(&session)?, &console) {
            console.error(&error);
        }
    }

    console.say("\nSimulating participants for both tasks, and analysing them. Nothing below comes from people.\n");
    let outcome = console.working(|progress| demo::run(&study, progress))?;
    print_comparisons(&console, &outcome.comparison);
    print_narrowing(&console, &outcome.narrowing.record);
    print_report(&console, &outcome.narrowing.report);
    Console::new(Path::new(".")).next("new my-study    (to start with photos of your own)");
    Ok(())
}
