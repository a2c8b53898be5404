//! Records to figures and HTML. No statistics.

mod behaviour;
mod comparison;
mod features;
mod methods;
mod narrowing;
mod page;
mod plot;
mod power;
mod privacy;
pub mod words;

use std::fs;
use std::path::PathBuf;

use askama::Template;

use self::page::{Block, Page, Section, Summary};
use self::privacy::Labels;
use crate::results::{ComparisonRecord, Results, TaskResults};
use crate::study::{StagedFolder, Study, write_atomic};
use crate::{IoContext, Result, VERSION};

/// Where a study's report is.
pub fn path(study: &Study) -> PathBuf {
    study.results_dir().join("report.html")
}

/// Rewrites the report and its figures. A shareable one has no individual's face, and recoded ids.
pub fn write(study: &Study, results: &Results, shareable: bool) -> Result<()> {
    let labels = Labels::new(results, shareable);
    let (mut summaries, mut sections) = (Vec::new(), Vec::new());
    for task in &results.tasks {
        describe_task(task, &labels, &mut summaries, &mut sections);
    }
    if let Some(record) = &results.narrowing {
        let mut section = Section::new("Perceptual narrowing".into(), "narrowing", record.provenance.stamp());
        narrowing::describe(&mut section, record, labels.is_private());
        summaries.push(section.summary(&record.narrowing.sentence(), &[]));
        sections.push(section);
    }
    for (task, record) in results.tasks.iter().filter_map(|task| Some((&task.task, task.sensitivity.as_ref()?))) {
        let mut section =
            Section::new(format!("{task}: beside the narrowing model"), task.as_str(), record.provenance.stamp());
        narrowing::sensitivity(&mut section, record);
        sections.push(section);
    }
    sections.push(methods::section(results, &labels));

    let sharing = if shareable {
        "This is the shareable report: it shows no individual's face, and participants and faces have new codes."
    } else {
        "This report may show faces and participants' ids. To pass it on, run: facespace report --shareable"
    };
    let page = Page { summaries: &summaries, sections: &sections, sharing, version: VERSION };
    let html = page.render().expect("the template only prints text");
    save_figures(study, sections)?;
    write_atomic(&path(study), html.as_bytes())
}

fn describe_task(results: &TaskResults, labels: &Labels, summaries: &mut Vec<Summary>, sections: &mut Vec<Section>) {
    let task = &results.task;
    let new = |title: &str, stamp| Section::new(format!("{task}: {title}"), task.as_str(), stamp);
    if let Some(record) = &results.comparison {
        let mut section = new("which face space?", record.provenance.stamp());
        let verdict = &record.comparison.verdict;
        let limits = labels.selection(&record.provenance).map(|limits| format!("Limited to {limits}."));
        summaries.push(section.summary(&verdict.sentence, &[limits.as_slice(), &verdict.cautions].concat()));
        describe_comparison(&mut section, record, labels);
        sections.push(section);
    }
    if let Some(record) = &results.matrix {
        let mut section = new("behaviour", record.provenance.stamp());
        behaviour::describe(&mut section, record, labels);
        summaries
            .extend(results.comparison.is_none().then(|| section.summary(&behaviour::sentence(&record.summary), &[])));
        sections.push(section);
    }
    if let Some(record) = &results.power {
        let mut section = Section::new(format!("{task}: power"), &format!("{task}-power"), record.provenance.stamp());
        power::describe(&mut section, record);
        summaries.push(section.summary(&record.sentence(), &[]));
        sections.push(section);
    }
}

fn describe_comparison(section: &mut Section, record: &ComparisonRecord, labels: &Labels) {
    let all = &record.comparison;
    comparison::fits(section, record);
    record.within_category.iter().for_each(|within| comparison::within_category(section, all, within));
    record.robustness.iter().for_each(|robustness| comparison::robustness(section, record, robustness));
    section.heading("Features");
    let people = record.provenance.set.as_ref().map_or(0, |set| set.identities);
    let people = people.saturating_sub(if record.settings.without_tested { all.identities() } else { 0 });
    features::top(section, record, |feature| labels.allows(feature, people));
    features::selection(section, record);
    section.heading("Models against behaviour");
    features::against_behaviour(section, all, |participant| labels.participant(participant));
    comparison::as_published(section, all);
}

fn save_figures(study: &Study, sections: Vec<Section>) -> Result<()> {
    let staged = StagedFolder::new(&study.results_dir().join("figures"))?;
    for block in sections.into_iter().flat_map(|section| section.blocks) {
        let Block::Figure(figure) = block else { continue };
        for (extension, bytes) in
            [("svg", figure.drawing.svg.into_bytes()), ("csv", figure.drawing.numbers.into_bytes())]
        {
            let path = staged.path().join(format!("{}.{extension}", figure.name));
            fs::write(&path, bytes).cannot("write", &path)?;
        }
    }
    staged.commit()
}
