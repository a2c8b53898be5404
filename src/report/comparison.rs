//! The comparison of models: its fits and tests.

use itertools::Itertools;

use super::page::{Section, row};
use super::plot::{Colour, GREY, Mark, PALETTE, Plot, Point, Series};
use super::words::{interval, number, p};
use crate::analysis::comparison::contrasts::Contrast;
use crate::analysis::comparison::published::PairedTest;
use crate::analysis::comparison::{Comparison, ModelFit, Role};
use crate::results::{ComparisonRecord, Robustness, WithinCategory};

/// A colour for each architecture, which its two models share.
pub(super) fn colour(model: &ModelFit) -> Colour {
    match &model.role {
        Role::Published { architecture, .. } => {
            PALETTE[["pca", "lda"].iter().position(|name| name == architecture).unwrap_or(2)]
        }
        Role::Rival => PALETTE[3],
        Role::Control => GREY,
    }
}

pub(super) fn names(comparison: &Comparison) -> Vec<String> {
    comparison.models.iter().map(|model| model.name.clone()).collect()
}

/// A bar for each model, paler where it sees lightness alone.
fn bars(comparison: &Comparison, value: impl Fn(usize, &ModelFit) -> Option<Point>) -> Vec<Series> {
    let bar = |(at, model): (usize, &ModelFit)| {
        let mark = if model.name.ends_with("-l") { Mark::PaleBars } else { Mark::Bars };
        Series::new("", mark, colour(model), value(at, model))
    };
    comparison.models.iter().enumerate().map(bar).collect()
}

fn fit_plot(title: &str, comparison: &Comparison, value: impl Fn(usize, &ModelFit) -> Option<Point>) -> Plot {
    let ceilings = [
        Series::across("participants' consistency", Mark::Reference, comparison.ceilings.mean_consistency()),
        Series::across("noise ceiling of the group's mean", Mark::Limit, comparison.ceilings.group),
    ];
    Plot::new(title, "held-out fit (r)", "", bars(comparison, value).into_iter().chain(ceilings))
}

fn selected(at: usize, model: &ModelFit) -> Option<Point> {
    Some(Point::in_row(at, model.r_test.value).with(model.r_test.interval))
}

pub(super) fn fits(section: &mut Section, record: &ComparisonRecord) {
    let comparison = &record.comparison;
    section.paragraph(&comparison.verdict.sentence);
    section.cautions(&record.left_out);
    let totals = comparison.models.iter().enumerate().map(|(at, model)| Point::in_row(at, model.features.len() as f64));
    let kept = bars(comparison, |at, model| Some(Point::in_row(at, model.mean(|fit| fit.features_kept as f64))));
    let reach = comparison.models.iter().filter_map(|model| model.r_test.interval).flat_map(|ends| [ends.0, ends.1]);
    let all_features =
        |at, model: &ModelFit| Some(Point::in_row(at, model.r_test_all.value).with(model.r_test_all.interval));
    let plots = [
        fit_plot("Selected features", comparison, selected),
        fit_plot("All features", comparison, all_features).reaching(reach),
        Plot::new(
            "Features kept",
            "features",
            "",
            kept.into_iter().chain([Series::new("all features", Mark::Dots, PALETTE[6], totals)]),
        ),
    ];
    let caption = "Fits on faces that took no part in selection, and the number of features selected. Error bars are 95% \
                   intervals: over faces and participants for the selected features, and over faces for all features. \
                   Pale bars see lightness alone, and grey bars are controls.";
    section.rows("fits", caption, &names(comparison), plots);
    let rows = comparison.models.iter().map(|model| {
        let kept = format!("{} of {}", number(model.mean(|fit| fit.features_kept as f64), 0), model.features.len());
        let (fit, selecting) = (model.r_test, model.mean(|fit| fit.r_select));
        row![
            model.name,
            number(fit.value, 3),
            interval(fit.interval, 3),
            p(model.p_chance),
            number(model.r_all, 3),
            number(selecting, 3),
            kept
        ]
    });
    let header = "Model|Held-out r|95% interval|p against chance|All features, all pairs|Selecting half (inflated)|Features kept";
    section.table("Fits", header, rows);

    section.heading("Differences, generalising over faces and participants");
    if !comparison.verdict.testable {
        section.cautions([&"This study is too small for these tests to be relied on".to_owned()]);
    }
    contrast_table(section, "Planned contrasts", &comparison.planned);
    contrast_table(section, "Every pair of models", &comparison.contrasts);
}

fn contrast_table(section: &mut Section, caption: &str, contrasts: &[Contrast]) {
    let rows = contrasts.iter().map(|contrast @ Contrast { a, b, difference, p_holm, .. }| {
        let better = contrast.winner().map_or("can't tell", |(winner, _)| winner);
        row![
            format!("{a} less {b}"),
            number(difference.value, 3),
            interval(difference.interval, 3),
            p(difference.p),
            p(*p_holm),
            better
        ]
    });
    section.table(caption, "Contrast|Difference in r|95% interval|p|p, Holm|Better", rows);
}

pub(super) fn within_category(section: &mut Section, all: &Comparison, within: &WithinCategory) {
    section.heading("Within categories");
    let columns = within.columns.join(" and ");
    let opening = format!(
        "The tested faces differ in {columns}, and a model can fit well just by telling such categories apart."
    );
    let comparison = match &within.comparison {
        Ok(comparison) => comparison,
        Err(why) => {
            return section
                .paragraph(format!("{opening} The pairs that share them can't be fitted on their own: {why}."));
        }
    };
    section.paragraph(format!(
        "{opening} On the {} pairs that share them: {}",
        comparison.pairs, comparison.verdict.sentence
    ));
    let among_all = |at, model: &ModelFit| selected(at, all.models.iter().find(|other| other.name == model.name)?);
    let mut everyone = fit_plot("All pairs", comparison, among_all);
    everyone.series.retain(|series| series.name.is_empty());
    let plots = [everyone, fit_plot("Pairs within a category", comparison, selected)].map(|plot| plot.reaching([1.0]));
    section.rows(
        "within-category",
        "Held-out fits, with 95% intervals over faces and participants.",
        &names(comparison),
        plots,
    );
}

pub(super) fn robustness(section: &mut Section, record: &ComparisonRecord, robustness: &Robustness) {
    section.heading("Robustness");
    let rank = |fits: &[f64], fit: f64| 1 + fits.iter().filter(|&&other| other > fit).count();
    let used = |name: &String| {
        record.comparison.models.iter().find(|model| model.name == *name).map(|model| model.r_test.value)
    };
    let fits =
        robustness.other_scaling.iter().filter_map(|(name, other)| Some((name, used(name)?, *other))).collect_vec();
    let (main, other): (Vec<f64>, Vec<f64>) = fits.iter().map(|fit| (fit.1, fit.2)).unzip();
    let rows = fits.iter().map(|&(name, a, b)| row![name, number(a, 3), rank(&main, a), number(b, 3), rank(&other, b)]);
    let scaling = record.settings.scaling;
    let header = format!("Model|r, {}|Rank|r, {}|Rank", scaling.describe(), scaling.other().describe());
    section.table("The ranking under both scalings", &header, rows);
    let rows = robustness
        .restarts
        .iter()
        .map(|run| row![run.model, number(run.agreement, 3), number(run.r_test, 3), number(used(&run.model), 3)]);
    section.table("ICA from random starts", "Model|Mean cosine with the reported features|Held-out r|Reported r", rows);
}

pub(super) fn as_published(section: &mut Section, comparison: &Comparison) {
    section.heading("As published");
    section.paragraph(
        "The tests of Nestor, Plaut and Behrmann (2013), for comparison with that paper. They treat the overlapping splits \
         as independent, and so call two equivalent models different in most simulated studies. The verdict doesn't use them.",
    );
    let effects = comparison.anova.iter().map(|effect| {
        row![
            effect.name,
            format!("F({}, {}) = {}", effect.df, effect.df_error, number(effect.f, 2)),
            p(effect.p),
            number(effect.eta_squared, 2)
        ]
    });
    section.table("Repeated-measures ANOVA, as published", "Effect|F|p|η²", effects);

    let architecture = |name: &String| match &comparison.models.iter().find(|model| model.name == *name)?.role {
        Role::Published { architecture, .. } => Some(architecture),
        _ => None,
    };
    let colour = comparison
        .contrasts
        .iter()
        .filter(|pair| architecture(&pair.a).is_some_and(|a| Some(a) == architecture(&pair.b)));
    let between =
        comparison.planned.iter().chain(colour).map(|pair| (format!("{} less {}", pair.a, pair.b), pair.as_published));
    let consistency = comparison.models.iter().filter(|model| model.role != Role::Control);
    let consistency = consistency.map(|model| (format!("{} less consistency", model.name), model.against_consistency));
    let rows = between.chain(consistency).filter_map(|(name, test)| {
        let PairedTest { difference, t, df, p: p_value } = test?;
        Some(row![name, number(difference, 3), format!("t({df}) = {}", number(t, 2)), p(p_value)])
    });
    section.table("Paired tests over splits, as published", "Contrast|Difference in r|t|p", rows);
}
