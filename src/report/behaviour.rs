//! What participants did: the matrix, the map, their quality and the timing achieved.

use itertools::Itertools;

use super::page::{Section, row};
use super::plot::{GREY, Heatmap, Mark, PALETTE, Plot, Point, Series, shorten};
use super::privacy::Labels;
use super::words::{interval, number, percent};
use crate::behaviour::{GroupCell, Quality, Summary, Timing};
use crate::results::{MatrixRecord, Picture};

/// More participants than this are drawn as a curve, and not in named rows.
const MOST_ROWS: usize = 60;

pub(super) fn sentence(summary: &Summary) -> String {
    let agreement =
        summary.consistency.map_or(String::new(), |r| format!(", each agreeing with the rest at r = {}", number(r, 2)));
    let people = if summary.participants_counted == 1 { "participant" } else { "participants" };
    format!(
        "{} {people} judged {} of {} pairs{agreement}.",
        summary.participants_counted, summary.pairs_judged, summary.pairs_possible
    )
}

pub(super) fn describe(section: &mut Section, record: &MatrixRecord, labels: &Labels) {
    let summary = &record.summary;
    let reliability = summary
        .split_half_reliability
        .map(|r| format!(" The matrix has a split-half reliability of {}.", number(r, 2)));
    let limits = labels.selection(&record.provenance).map(|limits| format!(" Limited to {limits}."));
    section.paragraph(sentence(summary) + &reliability.unwrap_or_default() + &limits.unwrap_or_default());
    section.cautions(summary.warnings.iter().filter(|_| labels.is_private()));
    let faces = record.faces.iter().filter(|_| labels.is_private()).map(Picture::address).collect_vec();
    matrix(section, record, &faces, labels);
    map(section, record, &faces, labels);
    groups(section, summary);
    section.heading("Participants");
    quality(section, summary, labels);
    if let Some(achieved) = &summary.timing {
        timing(section, achieved);
    }
}

fn matrix(section: &mut Section, record: &MatrixRecord, faces: &[&str], labels: &Labels) {
    let summary = &record.summary;
    let names = summary.identities.iter().map(|identity| labels.identity(identity)).collect_vec();
    // Along the map's first axis, so that faces that look alike make blocks.
    let along = |identity: usize| record.map.as_ref().map_or(0.0, |map| map[identity][0]);
    let order = (0..names.len())
        .sorted_by(|&a, &b| along(a).total_cmp(&along(b)).then(natord::compare(&names[a], &names[b])))
        .collect_vec();
    let cell = |a: usize, b: usize| summary.matrix[order[a]][order[b]];
    let heatmap = Heatmap {
        names: order.iter().map(|&identity| names[identity].clone()).collect(),
        faces: order.iter().filter_map(|&identity| faces.get(identity).copied()).collect(),
        values: (0..order.len()).cartesian_product(0..order.len()).map(|(a, b)| cell(a, b)).collect(),
        scale: summary.measure.cell_meaning(),
    };
    let short = |value: f64| format!("{value:.2e}").parse::<f64>().unwrap_or(value);
    let triangle = (0..order.len()).map(|a| (0..=a).map(|b| cell(a, b).map(short)).collect_vec()).collect_vec();
    let pairs = serde_json::json!({ "names": heatmap.names, "faces": heatmap.faces, "values": triangle, "scale": heatmap.scale });
    let caption = "The confusability matrix, with alike faces together. Point at a cell to see its pair. Grey cells were never \
                   judged, and the colour scale spans the pairs of different people.";
    section.figure("matrix", caption, |stamp| heatmap.draw(stamp)).pairs = Some(pairs.to_string());
}

fn map(section: &mut Section, record: &MatrixRecord, faces: &[&str], labels: &Labels) {
    let (Some(map), summary) = (&record.map, &record.summary) else { return };
    let point = |identity: usize| Point {
        label: labels.identity(&summary.identities[identity]),
        picture: faces.get(identity).map(|&face| face.to_owned()),
        ..Point::at(map[identity][0], map[identity][1])
    };
    let groups = (0..map.len()).into_group_map_by(|&identity| summary.identity_groups[identity].as_deref());
    let few = groups.len() <= PALETTE.len();
    let series = groups.into_iter().sorted().zip(PALETTE.into_iter().cycle()).map(|((group, members), colour)| {
        let points = members.into_iter().map(point).sorted_by(|a, b| a.label.cmp(&b.label));
        Series::new(shorten(group.filter(|_| few).unwrap_or("")), Mark::Dots, if few { colour } else { GREY }, points)
    });
    let caption = "A map of the faces by classical scaling: the nearer two are, the more alike they were judged. \
                   Where there is no room for a face, there is only its dot.";
    // The highest face stands above its dot.
    let headroom =
        map.iter().map(|place| place[1]).minmax().into_option().map(|(low, high)| high + 0.06 * (high - low));
    section.grid("map", caption, 1, [Plot::new("", "first dimension", "second dimension", series).reaching(headroom)]);
}

fn groups(section: &mut Section, Summary { groups, measure, .. }: &Summary) {
    let (decimals, has_d_prime) = (GroupCell::decimals(groups), groups.iter().any(|cell| cell.d_prime.is_some()));
    let rows = groups.iter().map(|cell| {
        let (value, ends) = (cell.d_prime.or(cell.mean), cell.interval.map(Into::into));
        let (value, ends) = (number(value, decimals), interval(ends, decimals));
        let mut row = row![cell.participant_group, cell.face_group, cell.participants, value, ends];
        row.extend(has_d_prime.then(|| number(cell.criterion, 2)));
        row
    });
    let (measure, last) = if has_d_prime { ("d′", "|Criterion") } else { (measure.cell_meaning(), "") };
    let header = format!("Participants|Faces|n|{measure}|95% interval{last}");
    section.table("Participant group by face group", &header, rows);
}

type Reading = fn(&Quality) -> Option<f64>;

fn quality(section: &mut Section, summary: &Summary, labels: &Labels) {
    let people = summary.participants.iter().map(|quality| (labels.participant(&quality.participant), quality));
    let people = people.sorted_by(|a, b| natord::compare(&a.0, &b.0)).collect_vec();
    let readings: [(&str, &[f64], Reading); 4] = [
        ("consistency (r)", &[0.0, 1.0], |quality| quality.consistency),
        ("repeat reliability (r)", &[0.0, 1.0], |quality| quality.repeat_reliability),
        ("d′", &[0.0], |quality| Some(quality.detection?.d_prime)),
        ("median time (s)", &[0.0], |quality| Some(quality.median_rt_ms? / 1000.0)),
    ];
    let in_rows = people.len() <= MOST_ROWS;
    let plots = readings.map(|(name, reach, reading)| {
        let series = [("counted", false), ("excluded", true)].map(|(series, excluded)| {
            let chosen = people.iter().enumerate().filter(|(_, person)| person.1.excluded.is_some() == excluded);
            let points = chosen.filter_map(|(row, (name, quality))| {
                let place = if in_rows {
                    Point::in_row(row, reading(quality)?)
                } else {
                    Point::at((row + 1) as f64, reading(quality)?)
                };
                Some(Point { label: name.clone(), ..place })
            });
            Series::new(series, Mark::Dots, PALETTE[usize::from(excluded)], points)
        });
        if in_rows { Plot::new("", name, "", series) } else { Plot::new("", "participant", name, series) }
            .reaching(reach.iter().copied())
    });
    let caption =
        "Each participant's quality. Consistency is the correlation of their judgements with the mean of the rest.";
    if in_rows {
        section.rows("quality", caption, &people.iter().map(|person| person.0.clone()).collect_vec(), plots);
    } else {
        section.grid("quality", caption, 2, plots);
    }
    let rows = people.iter().map(|(name, quality)| {
        let (detection, dropped) = (quality.detection, quality.dropped_frames.map(|frames| frames as f64));
        row![
            name,
            quality.trials,
            number(quality.consistency, 2),
            percent(quality.catch_accuracy),
            percent(quality.too_fast_share),
            quality.longest_same_key_run,
            number(dropped, 0),
            number(detection.map(|d| d.d_prime), 2),
            number(detection.map(|d| d.criterion), 2),
            quality.excluded.as_deref().unwrap_or(""),
        ]
    });
    let header =
        "Participant|Trials|Consistency|Catch trials|Too fast|Longest run|Dropped frames|d′|Criterion|Excluded";
    section.table("Quality of each participant's data", header, rows);
}

fn timing(section: &mut Section, timing: &Timing) {
    section.heading("Achieved timing");
    let lost = timing.not_counted.iter().map(|(status, count)| format!("{count} {status}")).join(", ");
    section.paragraph(format!(
        "Of {} test trials shown, {} dropped any frame and {} were timed by the clock and not by the screen's refresh. \
         Not counted: {}. These are the times that software can measure; only a photodiode can check the light itself.",
        timing.shown,
        timing.trials_with_dropped_frames,
        timing.timed_by_clock,
        if lost.is_empty() { "none" } else { &lost }
    ));
    let counts = timing.face_ms.iter().map(|&(duration, count)| Point::at(duration, count as f64));
    let plot =
        Plot::new("", "achieved duration (ms)", "faces shown", [Series::new("", Mark::Dots, PALETTE[0], counts)])
            .reaching([0.0]);
    let caption =
        format!("How long each face stayed on screen. The protocol asks for {} ms.", number(timing.planned_face_ms, 0));
    section.grid("timing", &caption, 2, [plot]);
}
