//! The commands that fit models and write the report.

use std::path::Path;

use super::Console;
use super::data::print_summary;
use crate::Result;
use crate::analysis::comparison::Role;
use crate::analysis::narrowing::Rule;
use crate::report::words::{interval, number, p, percent};
use crate::results::{NarrowingRecord, PowerRecord, Provenance};
use crate::study::Study;
use crate::workflow::{compare, narrowing, power, report};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Write the matrices, and find which face space fits them best
    #[command(after_help = "Examples:\n  facespace compare\n  \
        facespace compare similarity --models pca-lab,ica-lab --features vgg=embeddings.csv")]
    Compare(Box<compare::Options>),
    /// Simulate whole studies, to see how many participants and trials a verdict needs
    #[command(after_help = "Example:\n  facespace power similarity --observer ica-lab --participants 10,20,30")]
    Power(power::Options),
    /// Run the Bayesian model of perceptual narrowing on two groups of faces
    #[command(after_help = "Examples:\n  facespace narrowing --own white --other east_asian\n  \
        facespace narrowing --column sex --own female --other male --expression neutral --jitter 1 --sweep")]
    Narrowing(narrowing::Options),
    /// Rewrite the report, as each analysis also does
    #[command(after_help = "Example:\n  facespace report --shareable")]
    Report(report::Options),
}

impl Command {
    pub(super) fn run(self, study: &Study, console: &Console) -> Result<()> {
        let (written, next) = match self {
            Self::Compare(options) => {
                let outcome = console.working(|progress| compare::run(study, &options, progress))?;
                print_comparisons(console, &outcome);
                (outcome.report, "report --shareable    (before you pass the report on)".to_owned())
            }
            Self::Power(options) => {
                let outcome = console.working(|progress| power::run(study, &options, progress))?;
                print_power(console, &outcome.record);
                (outcome.report, format!("check {}", options.task))
            }
            Self::Narrowing(options) => {
                let outcome = console.working(|progress| narrowing::run(study, &options, progress))?;
                print_narrowing(console, &outcome.record);
                outcome.warnings.iter().for_each(|warning| console.warn(warning));
                (outcome.report, "report --shareable    (before you pass the report on)".to_owned())
            }
            Self::Report(options) => (report::run(study, &options)?, "export --format bids --out FOLDER".to_owned()),
        };
        print_report(console, &written);
        console.next(next);
        Ok(())
    }
}

pub(super) fn print_report(console: &Console, outcome: &report::Outcome) {
    for command in &outcome.dropped {
        console.warn(format!("results whose data or stimuli have changed were dropped. Run again: {command}"));
    }
    let path = std::path::absolute(&outcome.path).unwrap_or_else(|_| Path::to_owned(&outcome.path));
    console.say(format!("\nOpen the report in a browser: {}", path.display()));
}

fn heading(console: &Console, title: &str, provenance: &Provenance) {
    console.say(format!("\n{title}{}", provenance.stamp().map_or(String::new(), |stamp| format!("  [{stamp}]"))));
}

pub(super) fn print_comparisons(console: &Console, outcome: &compare::Outcome) {
    for (summary, record) in &outcome.tasks {
        print_summary(console, summary);
        heading(console, "Held-out fits", &record.provenance);
        let comparison = &record.comparison;
        let rows = comparison.models.iter().map(|model| {
            let name =
                if model.role == Role::Control { format!("{} (control)", model.name) } else { model.name.clone() };
            let kept = format!("{} of {}", number(model.mean(|fit| fit.features_kept as f64), 0), model.features.len());
            vec![name, number(model.r_test.value, 3), interval(model.r_test.interval, 3), p(model.p_chance), kept]
        });
        console.table(&["model", "r", "95% interval", "p against chance", "features kept"], rows);
        let [consistency, ceiling] =
            [comparison.ceilings.mean_consistency(), comparison.ceilings.group].map(|r| number(r, 3));
        console.say(format!("  Participants' consistency {consistency}; noise ceiling {ceiling}"));
        record.left_out.iter().for_each(|why| console.say(format!("  {why}")));
        console.say(format!("\nVerdict: {}", comparison.verdict.sentence));
        comparison.verdict.cautions.iter().for_each(|caution| console.say(format!("  {caution}")));
        console.say("");
    }
    outcome.skipped.iter().for_each(|why| console.warn(why));
}

fn print_power(console: &Console, record: &PowerRecord) {
    heading(console, &format!("{} studies of each design", record.studies), &record.provenance);
    let rows = record.cells.iter().map(|cell| {
        let shares = [Some(cell.wins), cell.architecture_wins, Some(cell.wins_clearly)].map(percent);
        [cell.participants.to_string(), cell.trials.to_string()].into_iter().chain(shares).collect()
    });
    console.table(
        &["participants", "trials", "highest fit", "verdict names its architecture", "significantly better than all"],
        rows,
    );
    record.left_out.iter().for_each(|why| console.say(format!("  {why}")));
    console.say(format!("\n{}", record.sentence()));
}

pub(super) fn print_narrowing(console: &Console, record: &NarrowingRecord) {
    let (result, [(own, _), (other, _)]) = (&record.narrowing, &record.groups);
    heading(console, &format!("Narrowing: own group ({own}) / other group ({other})"), &record.provenance);
    let conditions =
        result.accuracy.iter().filter(|cell| cell.rule == Rule::Balas).map(|cell| (cell.exposure, cell.categories));
    let rows = itertools::Itertools::dedup(conditions).map(|(exposure, categories)| {
        let scores = Rule::ALL.map(|rule| {
            let cells = result
                .accuracy
                .iter()
                .filter(|cell| (cell.rule, cell.exposure, cell.categories) == (rule, exposure, categories));
            cells.map(|cell| percent(cell.accuracy.value)).collect::<Vec<_>>().join(" / ")
        });
        [exposure.to_string(), categories.name().to_owned()].into_iter().chain(scores).collect()
    });
    console.table(&[&["exposure", "categories"][..], &Rule::ALL.map(Rule::name)].concat(), rows);
    result.left_out.iter().for_each(|why| console.say(format!("  Left out: {why}")));
    console.say(format!("\n{}", result.sentence()));
}
