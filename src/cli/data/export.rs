//! Prints what an export holds, and what it doesn't.

use itertools::Itertools;

use super::count;
use crate::Result;
use crate::cli::Console;
use crate::export::Format;
use crate::study::{Origin, Study};
use crate::workflow::export::{self, Options};

pub(super) fn run(study: &Study, options: &Options, console: &Console) -> Result<()> {
    let outcome = export::run(study, options)?;
    let (written, out) = (&outcome.written, options.out.display());
    let who = count(
        written.participants,
        if outcome.origin == Origin::Simulated { "SIMULATED participant" } else { "participant" },
    );
    console.say(format!("Wrote {out}: {who} in {}.", outcome.tasks.iter().join(", ")));
    if !outcome.skipped.is_empty() {
        console.say(format!("Left out, with no real trials that count: {}.", outcome.skipped.iter().join(", ")));
    }
    if !written.prefixes.is_empty() {
        console.say(format!("Each task's variables start with its name: {}", written.prefixes.join(", ")));
    }
    if let Some(key) = &outcome.written.key {
        console.say(format!("Participants have new numbers. The key stays in the study: {}", key.display()));
    }
    if options.format == Format::Bids {
        console.say("Photos, dates, computer names and free text go in only with --include.");
        if let [first, ..] = &written.withheld[..] {
            let (shown, more) =
                (written.withheld.iter().take(12).join(", "), if written.withheld.len() > 12 { ", ..." } else { "" });
            console.say(format!("Columns left out (add one with --columns {}): {shown}{more}", Console::quote(first)));
        }
        console.say("Before you share it, add Authors and License to dataset_description.json.");
    }
    console.next("report --shareable");
    Ok(())
}
