//! What the models' features look like, and how selection treated them.

use itertools::Itertools;

use super::comparison::{colour, names};
use super::page::{Section, row};
use super::plot::{Drawing, Mark, PALETTE, PictureRow, Plot, Point, Series, pictures, shorten};
use super::words::{number, percent};
use crate::analysis::comparison::{Comparison, ModelFit, Role};
use crate::models::Channels;
use crate::results::{ComparisonRecord, TopFeature};
use crate::table::Writer;

/// The paper's Figure 2.
pub(super) fn top(section: &mut Section, record: &ComparisonRecord, may_show: impl Fn(&TopFeature) -> bool) {
    let (mut rows, mut numbers) = (Vec::new(), Writer::new(["model", "feature", "mean_rank", "selected"]));
    for (model, space) in record.comparison.models.iter().filter_map(|model| Some((model, record.space(model)?))) {
        let shown = space.top_features.iter().filter(|feature| may_show(feature)).collect_vec();
        let channels = shown.first().map_or(0, |feature| feature.pictures.len());
        rows.extend(Channels::Colour.names().iter().take(channels).enumerate().map(|(channel, name)| {
            let title = |index: usize| if channel == 0 { format!("f{}", index + 1) } else { String::new() };
            let pictures = shown.iter().map(|top| (top.pictures[channel].address().to_owned(), title(top.index)));
            PictureRow { name: format!("{}  {name}", model.name), pictures: pictures.collect() }
        }));
        for &TopFeature { index, .. } in shown {
            let used = model.features[index];
            numbers.row([(&model.name).into(), (index + 1).into(), used.mean_rank.into(), used.selected.into()]);
        }
    }
    if !rows.is_empty() {
        let caption = "Each space's most important features, from left to right by mean elimination rank. Mid-grey is zero, \
                       and a feature's channels share one scale.";
        section.figure("features", caption, |stamp| Drawing { svg: pictures(&rows, stamp), numbers });
    }
    if !record.spaces.iter().flat_map(|space| &space.top_features).all(may_show) {
        section.paragraph("Features that could look like one person are not pictured in this shareable report.");
    }
}

fn each_model(comparison: &Comparison, x: &str, y: &str, series: impl Fn(&ModelFit) -> Vec<Series>) -> Vec<Plot> {
    let models = comparison.models.iter().filter(|model| model.role != Role::Control);
    // Lightness above colour, so that each architecture has a column.
    let models = models.sorted_by_key(|model| !matches!(model.role, Role::Published { colour: false, .. }));
    models.map(|model| Plot::new(shorten(&model.name), x, y, series(model))).collect()
}

pub(super) fn selection(section: &mut Section, record: &ComparisonRecord) {
    let comparison = &record.comparison;
    let curves = each_model(comparison, "features left", "fit (r)", |model| {
        let curve = |half: fn(&(f64, f64)) -> f64| {
            model.curve.iter().zip(1..).map(move |(fits, left)| Point::at(left.into(), half(fits)))
        };
        vec![
            Series::new("selecting half", Mark::Dashed, PALETTE[6], curve(|fits| fits.0)),
            Series::new("held-out half", Mark::Line, PALETTE[5], curve(|fits| fits.1)),
        ]
    });
    let reach =
        comparison.contenders().iter().flat_map(|model| &model.curve).flat_map(|fits| [fits.0, fits.1]).collect_vec();
    let caption =
        "Fit as features are eliminated, averaged over splits. The gap between the halves is what selection overfits.";
    section.grid("elimination", caption, 3, curves.into_iter().map(|plot| plot.reaching(reach.iter().copied())));

    let chosen = each_model(comparison, "features, by mean rank", "share of splits", |model| {
        let points = model.ranking().into_iter().zip(1..).map(|(feature, rank)| Point {
            label: format!("f{}", feature + 1),
            ..Point::at(rank.into(), model.features[feature].selected)
        });
        vec![Series::new("", Mark::Dots, colour(model), points.filter(|_| model.features.len() > 1))]
    });
    let caption = "How often each feature is selected. Features near 1 are chosen whichever faces select them.";
    section.grid("selection", caption, 3, chosen.into_iter().map(|plot| plot.reaching([0.0, 1.0])));

    let rows = record.spaces.iter().map(|space| {
        let facts = &space.facts;
        let explained =
            facts.explained.iter().flatten().take(3).map(|share| format!("{}%", number(100.0 * share, 2))).join(", ");
        let whole = facts.explained.as_ref().map(|shares| {
            format!("{explained}; all {}", percent(shares.iter().take(facts.sparsity.len()).sum::<f64>()))
        });
        let converged = facts
            .convergence
            .map(|end| format!("converged in {} steps, at a loss of {}", end.iterations, number(end.loss, 3)));
        row![
            space.name,
            facts.sparsity.len(),
            number(space.median_sparsity, 1),
            whole.unwrap_or_default(),
            converged.unwrap_or_default()
        ]
    });
    section.table(
        "The spaces",
        "Space|Features|Sparsity (median excess kurtosis)|Variance explained (first three; all)|Fit",
        rows,
    );
}

/// `label` gives a participant's name as this report may show it.
pub(super) fn against_behaviour(section: &mut Section, comparison: &Comparison, label: impl Fn(&str) -> String) {
    let scatter = each_model(comparison, "model distance", "dissimilarity", |model| {
        vec![Series::new("", Mark::Dots, colour(model), model.points.iter().map(|&(x, y)| Point::at(x, y)))]
    });
    section.grid(
        "scatter",
        "The selected features' distances against behaviour, for the first split's held-out pairs.",
        3,
        scatter,
    );

    let order =
        (0..comparison.participants.len()).map(|at| (label(&comparison.participants[at]), at)).sorted().collect_vec();
    let dots = comparison.models.iter().enumerate().map(|(row, model)| {
        let points = order.iter().enumerate().filter_map(|(place, (name, at))| {
            // Spread over the row, so that dots don't hide one another.
            let spread = 0.56 * ((place as f64 + 0.5) / order.len() as f64 - 0.5);
            Some(Point { label: name.clone(), ..Point::at(model.participants[*at]?, row as f64 + spread) })
        });
        Series::new("", Mark::Dots, colour(model), points)
    });
    let (lower, upper) = comparison.ceilings.participant.unzip();
    let bounds = [
        Series::across("noise ceiling, lower bound", Mark::Reference, lower),
        Series::across("upper bound", Mark::Limit, upper),
    ];
    let plot = Plot::new("", "held-out fit with one participant (r)", "", dots.chain(bounds)).reaching([0.0]);
    let caption = "Each participant's own judgements against the features that the group selected.";
    section.rows("participant-fits", caption, &names(comparison), [plot]);
}
