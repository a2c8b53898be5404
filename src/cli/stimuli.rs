//! The commands for stimuli.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

use super::Console;
use crate::Result;
use crate::stimuli::synthetic::PARAMETERS;
use crate::stimuli::{CONTACT_SHEET, Findings, MANIFEST, Saved};
use crate::study::Study;
use crate::workflow::{generate, prepare};

/// Longer lists are left to the files.
const LISTED: usize = 12;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Turn a folder of photos into aligned, masked and matched stimuli
    #[command(after_help = "Examples:
  facespace prepare photos
  facespace prepare photos --pattern \"{identity}_{expression}\" --attributes people.csv --recipe grey
  facespace prepare photos --manifest stimuli/manifest.csv    (after correcting eye positions there)")]
    Prepare(prepare::Options),
    /// Draw synthetic faces as stimuli, to try a study without photos
    #[command(after_help = "Example:\n  facespace generate --identities 120 --seed 2")]
    Generate(generate::Options),
}

impl Command {
    pub(super) fn run(self, study: &Study, console: &Console) -> Result<()> {
        let folder = study.stimuli_dir();
        let folder = folder.strip_prefix(".").unwrap_or(&folder);
        match self {
            Self::Prepare(options) => {
                let outcome = console.working(|progress| prepare::run(study, &options, progress))?;
                outcome.findings.notes.iter().for_each(|note| console.say(note));
                describe(console, "Prepared", &outcome.saved, folder);
                show_doubts(console, &outcome.findings, folder);
            }
            Self::Generate(options) => {
                let saved = console.working(|progress| {
                    progress("Drawing faces");
                    generate::run(study, &options)
                })?;
                describe(console, "Drew synthetic faces:", &saved, folder);
                let table = Console::quote(&format!("truth={}", folder.join(PARAMETERS).display()));
                console.say(format!("Their true parameters can be a model in compare: --features {table}"));
            }
        }
        console.next("check");
        Ok(())
    }
}

fn describe(console: &Console, verb: &str, saved: &Saved, folder: &Path) {
    let Saved { images, identities, size: [width, height], .. } = saved;
    console.say(format!(
        "{verb} {images} images of {identities} identities, {width} x {height} pixels, in {}",
        folder.display()
    ));
    let tally = |heading: &str, counts: &BTreeMap<String, usize>| {
        let listed = counts.iter().take(LISTED).map(|(name, count)| format!("{name} {count}")).join(", ");
        if !counts.is_empty() {
            console.say(format!("  {heading}: {listed}{}", if counts.len() > LISTED { ", ..." } else { "" }));
        }
    };
    tally("Images by expression", &saved.expressions);
    tally("Identities by group", &saved.groups);
    saved.warnings.iter().for_each(|warning| console.warn(warning));
}

fn show_doubts(console: &Console, findings: &Findings, folder: &Path) {
    let Findings { warnings, flagged, left_out, .. } = findings;
    warnings.iter().for_each(|warning| console.warn(warning));
    if !flagged.is_empty() {
        let lines = flagged.iter().take(LISTED).map(|(photo, why)| format!("\n  - {photo}: {why}")).join("");
        let more =
            if flagged.len() > LISTED { format!("\n  ... and {} more", flagged.len() - LISTED) } else { String::new() };
        let count = if flagged.len() == 1 { "1 photo needs".into() } else { format!("{} photos need", flagged.len()) };
        let left_out = if *left_out > 0 { format!(" ({left_out} left out of the set)") } else { String::new() };
        console.warn(format!("{count} a second look{left_out}:{lines}{more}"));
    }
    console.say(format!("Look the results over in {}", folder.join(CONTACT_SHEET).display()));
    if !flagged.is_empty() {
        let manifest = folder.join(MANIFEST).display().to_string();
        console.say(format!(
            "Correct them there or in {manifest}, then run prepare with the same recipe and --manifest {}",
            Console::quote(&manifest)
        ));
    }
}
