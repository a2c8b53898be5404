//! The narrowing model: its accuracy, his claims, and why.

use itertools::{Itertools, iproduct};

use super::page::{Section, row};
use super::plot::{Drawing, Mark, PALETTE, PictureRow, Plot, Point, Series, pictures};
use super::words::{interval, number};
use crate::analysis::narrowing::sweep::Swept;
use crate::analysis::narrowing::{Accuracy, Categories, Group, Narrowing, Rule};
use crate::analysis::stats::Estimate;
use crate::results::{NarrowingRecord, Picture, SensitivityRecord};
use crate::table::Writer;

fn chance() -> Series {
    Series::across("chance", Mark::Reference, Some(50.0))
}

/// One plot for each rule, with a line for each group and category condition.
fn by_rule(x: &str, points: impl Fn(Rule, Categories, Group) -> Vec<Point>) -> [Plot; 3] {
    Rule::ALL.map(|rule| {
        let lines = iproduct!(Categories::ALL, Group::ALL).map(|(categories, group)| {
            let name = format!("{} group, categories {}", group.name(), categories.name());
            Series::new(
                name,
                [Mark::Dashed, Mark::Line][categories as usize],
                PALETTE[group as usize],
                points(rule, categories, group),
            )
        });
        Plot::new(rule.name(), x, "correct (%)", [chance()].into_iter().chain(lines))
    })
}

fn accuracy_plots(cells: &[Accuracy], interval: fn(&Accuracy) -> Option<(f64, f64)>) -> [Plot; 3] {
    by_rule("people seen", |rule, categories, group| {
        let own = cells.iter().filter(|cell| (cell.rule, cell.categories, cell.group) == (rule, categories, group));
        let point = |cell: &Accuracy| {
            Point::at(cell.exposure as f64, 100.0 * cell.accuracy.value)
                .with(interval(cell).map(|(low, high)| (100.0 * low, 100.0 * high)))
        };
        own.map(point).collect()
    })
}

/// A difference in accuracy, in percentage points.
fn points(difference: Option<Estimate>) -> String {
    let ends = difference.and_then(|difference| difference.interval).map(|(low, high)| (100.0 * low, 100.0 * high));
    format!("{} ({})", number(difference.map(|difference| 100.0 * difference.value), 1), interval(ends, 1))
}

pub(super) fn describe(section: &mut Section, record: &NarrowingRecord, with_faces: bool) {
    let (result, [(own, own_count), (other, other_count)]) = (&record.narrowing, &record.groups);
    section.paragraph(format!(
        "The own group is {own} ({own_count} identities) and the other {other} ({other_count}), from the column {}. \
         The rule balas is his; moghaddam adds what lies outside the two subspaces; pixels takes the larger difference to be the novel face.",
        record.column
    ));
    section.cautions(&result.left_out.iter().map(|why| format!("Left out: {why}")).collect_vec());
    let caption = "Accuracy in visual paired comparisons, with Balas's 99% bootstrap intervals over iterations. They describe these faces only.";
    section.grid("accuracy", caption, 3, accuracy_plots(&result.accuracy, |cell| Some(cell.over_iterations)));
    let caption = "The same, with 99% intervals over identities as well, which speak for other faces of these groups.";
    section.grid(
        "accuracy-over-identities",
        caption,
        3,
        accuracy_plots(&result.accuracy, |cell| cell.accuracy.interval),
    );
    result.explanation().into_iter().for_each(|text| section.paragraph(text));

    section.heading("His claims");
    let claims = result.findings.iter().map(|finding| {
        row![finding.rule.name(), finding.claim.statement(), points(finding.difference), finding.outcome()]
    });
    section.table("Each claim, tested directly", "Rule|Claim|Difference in points (99% interval)|Result", claims);
    section.heading("Controls");
    controls(section, result);
    if !record.sweep.is_empty() {
        sweeps(section, record);
    }
    if with_faces {
        section.heading("What the model sees");
        let rows = ["one person", "two people"].into_iter().zip(&record.differences);
        picture_rows(section, "differences", "Some of the first iteration's difference images.", rows);
        let rows =
            ["intra-personal", "extra, categories absent", "extra, categories present"].into_iter().zip(&record.axes);
        picture_rows(section, "axes", "The axes of that iteration's subspaces, the first at the left.", rows);
    }
}

fn controls(section: &mut Section, result: &Narrowing) {
    let rows = result.controls.iter().map(|control| {
        let shuffled = control.shuffled.iter().map(|gap| 100.0 * gap).minmax().into_option();
        row![control.rule.name(), points(control.gap), points(control.same_expression), interval(shuffled, 1)]
    });
    let header = "Rule|Main design|Novel face with the familiar one's expression|Range over shuffled group labels";
    section.table("Own less other, in points (99% interval)", header, rows);
    let caption = "His control: no other-group face in training. Intervals are over iterations.";
    section.grid("no-exposure", caption, 3, accuracy_plots(&result.no_exposure, |cell| Some(cell.over_iterations)));
    let caption =
        "The novel face has the expression of the familiar face beside it, so expression can't decide the trial.";
    section.grid(
        "same-expression",
        caption,
        3,
        accuracy_plots(&result.same_expression, |cell| Some(cell.over_iterations)),
    );
}

fn sweeps(section: &mut Section, record: &NarrowingRecord) {
    section.heading("Sweeps");
    let plots = Swept::ALL.into_iter().flat_map(|swept| {
        by_rule(swept.name(), |rule, categories, group| {
            let own = record
                .sweep
                .iter()
                .filter(|at| (at.swept, at.rule, at.categories, at.group) == (swept, rule, categories, group));
            own.map(|at| Point::at(at.value, 100.0 * at.accuracy)).collect()
        })
    });
    let exposure = record.narrowing.designs[0].exposure;
    let caption = format!(
        "Each row varies one setting from the design with {exposure} people seen, as far as the groups' sizes allow."
    );
    section.grid("sweeps", &caption, 3, plots);
}

fn picture_rows<'a>(
    section: &mut Section,
    name: &str,
    caption: &str,
    rows: impl Iterator<Item = (&'a str, &'a Vec<Picture>)>,
) {
    let mut numbers = Writer::new(["row", "pictures"]);
    let row = |(name, own): (&str, &Vec<Picture>)| {
        numbers.row([name.into(), own.len().into()]);
        PictureRow {
            name: name.to_owned(),
            pictures: own.iter().map(|picture| (picture.address().to_owned(), String::new())).collect(),
        }
    };
    let rows = rows.map(row).collect_vec();
    section.figure(name, caption, |stamp| Drawing { svg: pictures(&rows, stamp), numbers });
}

pub(super) fn sensitivity(section: &mut Section, record: &SensitivityRecord) {
    let names = ["participants"].into_iter().chain(Rule::ALL.map(Rule::name)).map(str::to_owned).collect_vec();
    let reach = record
        .groups
        .iter()
        .flat_map(|group| group.model.into_iter().chain(group.participants.interval.map(|ends| ends.1)));
    let plots = record.groups.iter().map(|group| {
        let people = Point::in_row(0, group.participants.value).with(group.participants.interval);
        let rules = group.model.iter().zip(1..).map(|(&d_prime, row)| Point::in_row(row, d_prime));
        let series =
            [Series::new("", Mark::Bars, PALETTE[0], [people]), Series::new("", Mark::Bars, PALETTE[1], rules)];
        Plot::new(super::plot::shorten(&group.faces), &format!("d′ on {} trials", group.trials), "", series)
            .reaching(reach.clone())
    });
    let caption = format!(
        "Sensitivity on the same trials, for own-group and other-group faces. Participants' intervals are 95%, over participants. \
         The model saw {} other people, with categories present; its d′ comes from the area under its ROC curve.",
        record.exposure
    );
    section.rows("sensitivity", &caption, &names, plots);
}
