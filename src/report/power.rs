//! Simulated studies: how often the true model wins.

use itertools::Itertools;

use super::page::{Section, row};
use super::plot::{Mark, PALETTE, Plot, Point, Series};
use super::words::{number, percent};
use crate::results::{PowerCell, PowerRecord};

pub(super) fn describe(section: &mut Section, record: &PowerRecord) {
    let noise = record.pilots.map_or(String::new(), |count| format!(", as {count} pilot participants did"));
    section.paragraph(format!(
        "{} Each design was simulated {} times (seed {}) on this study's stimuli and protocol, with observers who agree with \
         the rest at r = {} at the protocol's full length{noise}. Real people judge by no one model, so these figures are the best case.",
        record.sentence(),
        record.studies,
        record.seed,
        number(record.consistency, 2)
    ));
    section.cautions(&record.left_out);
    let plot = |title: &str, share: fn(&PowerCell) -> Option<f64>| {
        let lengths = record.cells.iter().map(|cell| cell.trials).sorted().dedup().zip(PALETTE.into_iter().cycle());
        let lines = lengths.map(|(trials, colour)| {
            let cells = record.cells.iter().filter(|cell| cell.trials == trials);
            Series::new(
                format!("{trials} trials"),
                Mark::Line,
                colour,
                cells.filter_map(|cell| Some(Point::at(cell.participants as f64, share(cell)?))),
            )
        });
        let series = [Series::across("80%", Mark::Reference, Some(0.8))].into_iter().chain(lines);
        Plot::new(title, "participants", "share of studies", series).reaching([0.0, 1.0])
    };
    let plots = [
        plot("Highest held-out fit", |cell| Some(cell.wins)),
        plot("Verdict names its architecture", |cell| cell.architecture_wins),
        plot("Significantly better than all", |cell| Some(cell.wins_clearly)),
    ];
    section.grid("wins", &format!("How often {} wins when it is the true model.", record.observer), 3, plots);

    let (participants, trials) = record.recovery_design;
    let winners = record.models.iter().enumerate().map(|(winner, name)| {
        let shares =
            record.recovery.iter().enumerate().map(|(observer, shares)| Point::in_row(observer, shares[winner]));
        Plot::new(name, "share won", "", [Series::new("", Mark::Bars, PALETTE[0], shares)]).reaching([1.0])
    });
    let caption = format!(
        "Model recovery with {participants} participants and {trials} trials: the true model in rows, the winner in columns."
    );
    section.rows("recovery", &caption, &record.models, winners);
    let rows = record.cells.iter().map(|cell| {
        row![
            cell.participants,
            cell.trials,
            percent(cell.wins),
            percent(cell.architecture_wins),
            percent(cell.wins_clearly)
        ]
    });
    section.table(
        "Designs",
        "Participants|Trials each|Highest fit|Verdict names its architecture|Significantly better than all",
        rows,
    );
}
