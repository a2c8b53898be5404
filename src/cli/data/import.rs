//! Prints what an import understood, or the command that would work.

use itertools::Itertools;

use super::{count, thousands};
use crate::behaviour::Measure;
use crate::behaviour::import::{Account, Suggestion, TimeUnit};
use crate::cli::Console;
use crate::study::Study;
use crate::workflow::import::{self, Options, Outcome};
use crate::{Error, Result};

pub(super) fn run(study: &Study, options: &Options, console: &Console) -> Result<()> {
    match import::run(study, options)? {
        Outcome::Imported(account) => print_account(console, options, &account),
        Outcome::NeedsOptions(suggestion) => {
            console.say("Columns that could serve:");
            let rows = suggestion.candidates.iter().flat_map(|(option, columns)| {
                columns.iter().map(|(name, values)| vec![(*option).to_owned(), name.clone(), values.clone()])
            });
            console.table(&["option", "column", "values"], rows);
            return Err(Error::new(
                "nothing was imported, because the options don't say enough yet",
                advice(console, options, &suggestion),
            ));
        }
    }
    console.next(format!("status {}", options.task.iter().join("")));
    Ok(())
}

fn print_account(console: &Console, options: &Options, account: &Account) {
    for name in &account.repeated_files {
        console.say(format!("{name} is imported already, and was skipped."));
    }
    if account.files > 0 {
        let unit = if options.reading.names_columns() { "row" } else { "pair" };
        let (files, rows) = (count(account.files, "file"), count(account.rows, unit));
        let (taken, left_out) = (thousands(account.taken), thousands(account.rows - account.taken));
        console.say(format!("Read {rows} in {files}: {taken} taken, {left_out} left out."));
    }
    for (reason, rows) in account.left_out.iter().sorted_by_key(|(_, rows)| std::cmp::Reverse(**rows)) {
        console.say(format!("  {} left out: {reason}", thousands(*rows)));
    }
    let (Some(path), Some([low, high])) = (&account.path, account.range) else {
        return console.say("Nothing is new, so nothing was stored.");
    };
    console.say(format!(
        "{}, {}, {}, {}.",
        count(account.participants, "participant"),
        count(account.images, "image"),
        count(account.identities, "identity"),
        count(account.same_person_trials, "same-person trial")
    ));
    console.say(match options.measure {
        Some(Measure::Similarity) => format!("Responses run from {low} (least alike) to {high} (most alike)."),
        Some(Measure::Dissimilarity) => format!("Responses run from {low} (most alike) to {high} (least alike)."),
        _ if !options.reading.names_columns() => format!("Shares of \"same\" run from {low} to {high}."),
        _ => {
            let (same, different) = (account.answered_same, account.taken - account.answered_same);
            format!("Answers: {} \"same\", {} \"different\".", thousands(same), thousands(different))
        }
    });
    account.notes.iter().for_each(|note| console.say(note));
    if !account.replaced_files.is_empty() {
        console.warn(format!("the trials of these earlier files were removed: {}", account.replaced_files.join(", ")));
    }
    account.warnings.iter().for_each(|warning| console.warn(format!("{warning}.")));
    console.say(format!("Stored in {}. If this is not right, import again with --replace.", path.display()));
}

/// The whole command. What only the user can know, the direction of the scale, is left in capitals.
fn advice(console: &Console, options: &Options, suggestion: &Suggestion) -> String {
    let Suggestion { reading, two_answers, .. } = suggestion;
    let binary = !two_answers.is_empty() || !reading.accuracy.is_empty() || !reading.same.is_empty();
    let measure = options.measure.or(binary.then_some(Measure::SameDifferent));
    let or_capitals = |value: Option<String>, capitals: &str| vec![value.unwrap_or(capitals.to_owned())];
    let joined = |columns: &[String]| Vec::from_iter((!columns.is_empty()).then(|| columns.join(",")));
    let undeclared = measure == Some(Measure::SameDifferent) && reading.accuracy.is_empty() && reading.same.is_empty();
    let needs_keys = undeclared && !two_answers.iter().any(|answer| answer.eq_ignore_ascii_case("same"));
    let keys = |given: &[String]| if needs_keys { vec!["KEY".to_owned()] } else { given.to_vec() };
    let arguments = [
        ("--task", or_capitals(options.task.as_ref().map(ToString::to_string), "imported")),
        ("--measure", or_capitals(measure.map(|measure| measure.to_string()), "MEASURE")),
        ("--a", or_capitals(reading.a.clone(), "COLUMN")),
        ("--b", or_capitals(reading.b.clone(), "COLUMN")),
        match &reading.accuracy[..] {
            [] => ("--response", or_capitals(joined(&reading.response).pop(), "COLUMN")),
            columns => ("--accuracy", joined(columns)),
        },
        ("--participant", Vec::from_iter(reading.participant.clone())),
        ("--rt", joined(&reading.rt)),
        (
            "--rt-unit",
            Vec::from_iter(reading.rt_unit.map(|unit| if unit == TimeUnit::S { "s" } else { "ms" }.to_owned())),
        ),
        ("--keep", reading.keep.iter().map(ToString::to_string).collect()),
        ("--drop", reading.drop.iter().map(ToString::to_string).collect()),
        ("--pattern", Vec::from_iter(reading.pattern.clone())),
        ("--same", keys(&reading.same)),
        ("--different", keys(&reading.different)),
    ];
    let files = options.files.iter().map(|file| Console::quote(&file.to_string_lossy()));
    let values = arguments
        .iter()
        .flat_map(|(option, values)| values.iter().map(move |v| format!("{option} {}", Console::quote(v))));
    let flags = [("--replace", options.replace), ("--pool", options.pool)].into_iter().filter(|(_, given)| *given);
    let words = files.chain(values).chain(flags.map(|(flag, _)| flag.to_owned())).join(" ");
    let mut lines = vec![format!("Check the columns, then run:\n  {}", console.command(format!("import {words}")))];
    if measure.is_none() {
        lines.push(
            "For MEASURE, write similarity if a larger number means more alike, or dissimilarity if less.".into(),
        );
    }
    if needs_keys {
        let seen = if two_answers.is_empty() {
            String::new()
        } else {
            format!(" The file has {}.", two_answers.join(" and "))
        };
        lines.push(format!("For each KEY, write the response that had that meaning.{seen}"));
    }
    lines.join("\n")
}
