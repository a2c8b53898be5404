use approx::assert_abs_diff_eq;
use facespace_analysis::comparison::verdict::Verdict;
use facespace_analysis::comparison::{Candidate, Comparison, Fit, HeldOut, Metric, Role, Selection, Settings, compare};
use facespace_analysis::panel::{Judgement, Panel};
use facespace_analysis::random::stream;
use facespace_analysis::stats::{mean, pearson};
use itertools::{Itertools, iproduct};
use rand::RngExt;

use crate::elimination::literal;
use crate::worlds::{NULL, World, candidate};
use crate::{labels, normal, normals, on_threads};

const SMALL: World = World { identities: 30, participants: 10, weights: [2.0, 0.0], ..NULL };

fn quick() -> Settings {
    Settings { splits: 6, resamples: 200, permutations: 200, ..Settings::default() }
}

fn run(world: World) -> Comparison {
    let (panel, candidates) = world.study(1);
    compare(&panel, &candidates, &quick()).unwrap()
}

#[test]
fn held_out_fits_equal_the_literal_procedure_on_disjoint_halves() {
    let (panel, candidates) = World { coverage: 0.2, ..SMALL }.study(1);
    let comparison = compare(&panel, &candidates, &quick()).unwrap();
    let half = |names: &[String]| {
        let inside = |identity: usize| names.contains(&panel.identities()[identity]);
        let cells = panel.pairs().iter().copied().zip(panel.means());
        let (pairs, y): (Vec<_>, Vec<f64>) = cells.filter(|&((a, b), _)| inside(a) && inside(b)).unzip();
        (candidates[0].model.distances(&pairs).unwrap(), y)
    };
    for (split, fit) in comparison.splits.iter().zip(&comparison.models[0].splits) {
        assert_eq!(split.select.iter().chain(&split.test).unique().count(), 30);
        let ((select, y_select), (test, y_test)) = (half(&split.select), half(&split.test));
        let path = literal(&select, &y_select);
        let r_test = pearson(test.select_columns(path.best()).column_sum().iter().copied().zip(y_test)).unwrap();
        assert_eq!(fit.features_kept, path.best().len());
        assert_abs_diff_eq!(fit.r_test, r_test, epsilon = 1e-9);
        assert_abs_diff_eq!(fit.r_select, path.fits[40 - fit.features_kept], epsilon = 1e-9);
    }
    let model = &comparison.models[0];
    assert_abs_diff_eq!(model.curve[39].1, model.mean(|fit| fit.r_test_all), epsilon = 1e-9);
}

#[test]
fn a_bootstrap_sample_equals_the_whole_analysis_of_those_participants_under_every_option() {
    let (judgements, [features, _]) = SMALL.judgements(1);
    let panel = Panel::new(labels("face", 30), labels("p", 10), judgements.clone());
    let random = &mut stream(1, "participant bootstrap", 0);
    let drawn = (0..10).map(|_| random.random_range(0..10_usize)).collect_vec();
    let again = iproduct!(drawn.iter().enumerate(), &judgements).filter(|((_, drawn), old)| old.participant == **drawn);
    let again = again.map(|((participant, _), &old)| Judgement { participant, ..old });
    let resampled = Panel::new(labels("face", 30), labels("p", 10), again);
    let selections = [Selection::Elimination, Selection::ElasticNet { penalty: 0.1 }];
    for (selection, fit, metric) in
        iproduct!(selections, [Fit::Pearson, Fit::Spearman], [Metric::CityBlock, Metric::Euclidean])
    {
        let candidates = [candidate("a", Role::Rival, features.clone(), metric)];
        let settings = Settings { resamples: 1, permutations: 0, selection, fit, ..quick() };
        let fast = HeldOut::fit(&panel, &candidates, &settings).unwrap().bootstrap(0)[0];
        let slow = mean(HeldOut::fit(&resampled, &candidates, &settings).unwrap().fits(0)).unwrap();
        assert!(slow > 0.3 && (fast - slow).abs() < 5e-4, "{selection:?} {fit:?} {metric:?}: {fast}, {slow}");
    }
}

#[test]
fn the_true_model_wins_on_its_true_features_and_the_other_is_at_chance() {
    let comparison = run(SMALL);
    assert_eq!(comparison.verdict.sentence, "a fits better than every other model.");
    let [a, b] = &comparison.models[..] else { panic!() };
    assert!(a.p_chance.unwrap() < 0.01 && b.p_chance.unwrap() > 0.05);
    assert!(b.mean(|fit| fit.r_select) > b.r_test.value + 0.2, "selection flatters its own half");
    assert!(a.ranking()[..10].iter().filter(|&&feature| feature < 10).count() >= 9);
    assert!(a.participants.iter().all(|fit| fit.unwrap() > 0.2 && fit.unwrap() < a.r_test.value));
}

#[test]
fn permutation_p_values_are_uniform_when_no_model_is_right() {
    let p = |seed| {
        let (panel, candidates) =
            World { identities: 16, participants: 3, weights: [0.0; 2], heterogeneity: 0.0, ..NULL }.study(seed);
        let settings = Settings { resamples: 0, permutations: 99, ..quick() };
        HeldOut::fit(&panel, &candidates[..1], &settings).unwrap().p_against_chance(0).unwrap()
    };
    let p_values = (0..200).map(p).collect_vec();
    assert!(p_values.iter().filter(|&&p| p <= 0.05).count() <= 18);
    assert_abs_diff_eq!(mean(p_values).unwrap(), 0.5, epsilon = 0.06);
}

#[test]
fn the_planned_contrasts_name_the_architecture_and_the_colour_that_were_planted() {
    let random = &mut stream(1, "test", 0);
    let truth = normals(40, 8, random);
    let cells = iproduct!(0..12, (0..40).tuple_combinations::<(usize, usize)>());
    let judge = |(participant, (a, b)): (usize, (usize, usize))| Judgement {
        participant,
        a,
        b,
        value: (truth.row(a) - truth.row(b)).abs().sum() + 2.0 * normal(random),
    };
    let panel = Panel::new(labels("face", 40), labels("p", 12), cells.map(judge).collect_vec());
    let space = |((name, noise), colour): ((&str, f64), bool)| {
        let seen = truth.columns(0, if colour { 8 } else { 3 });
        let role = Role::Published { architecture: name.into(), colour };
        candidate(
            &format!("{name}-{colour}"),
            role,
            seen + normals(40, seen.ncols(), random) * noise,
            Metric::CityBlock,
        )
    };
    let candidates: Vec<Candidate> =
        iproduct!([("pca", 1.0), ("lda", 1.0), ("ica", 0.0)], [false, true]).map(space).collect();
    let comparison = compare(&panel, &candidates, &Settings { splits: 20, ..quick() }).unwrap();
    assert_eq!(comparison.verdict.sentence, "ICA fits better than PCA and LDA; colour improves the fit.");
    assert_eq!((comparison.planned.len(), comparison.contrasts.len(), comparison.anova.len()), (4, 15, 3));
    let tie = compare(&panel, &candidates[..4], &quick()).unwrap().verdict;
    assert!(tie.sentence.starts_with("Can't tell PCA and LDA apart") && tie.cautions[0].contains("ceiling"), "{tie:?}");
}

#[test]
fn neither_the_order_of_labels_nor_the_number_of_threads_changes_the_result() {
    assert_eq!(on_threads(1, || run(SMALL)), on_threads(4, || run(SMALL)));
    let (judgements, [features, _]) = SMALL.judgements(1);
    let turned =
        judgements.iter().map(|j| Judgement { participant: 9 - j.participant, a: 29 - j.a, b: 29 - j.b, ..*j });
    let backwards = |names: Vec<String>| names.into_iter().rev().collect();
    let panel = Panel::new(backwards(labels("face", 30)), backwards(labels("p", 10)), turned);
    let candidates =
        [candidate("a", Role::Rival, features.select_rows(&(0..30).rev().collect_vec()), Metric::CityBlock)];
    let (turned, straight) = (compare(&panel, &candidates, &quick()).unwrap(), run(SMALL));
    assert_eq!((&turned.splits, turned.models[0].p_chance), (&straight.splits, straight.models[0].p_chance));
    let low = |comparison: &Comparison| comparison.models[0].r_test.interval.unwrap().0;
    assert_abs_diff_eq!(low(&turned), low(&straight), epsilon = 1e-6);
}

#[test]
fn a_study_too_small_for_the_test_gets_no_ranking_and_is_told_what_is_missing() {
    let alone = run(World { participants: 1, ..SMALL });
    assert!(
        alone.verdict.sentence.contains("Can't tell") && alone.verdict.sentence.contains("8 participants (this has 1)")
    );
    assert_eq!((alone.contrasts[0].difference.p, alone.ceilings.group), (None, None));
    assert!(!format!("{alone:?}").contains("NaN"));
    assert!(run(World { identities: 8, ..SMALL }).verdict.sentence.contains("12 identities (this has 8)"));
    let noise = run(World { weights: [0.0; 2], heterogeneity: 0.0, ..SMALL });
    assert!(noise.verdict.sentence.contains("none predicts"), "{:?}", noise.verdict);

    let refusal =
        |(panel, candidates): (Panel, Vec<Candidate>)| compare(&panel, &candidates, &quick()).unwrap_err().to_string();
    assert!(refusal(World { identities: 5, ..SMALL }.study(1)).contains("only 5 identities"));
    assert!(refusal(World { coverage: 0.003, ..SMALL }.study(1)).contains("fewer than 3"));
    let (panel, candidates) = SMALL.study(1);
    assert!(refusal((panel.map(|_| 3.0), candidates)).contains("one key"));
}

#[test]
fn a_model_is_no_better_than_its_own_copy() {
    let (judgements, [features, _]) = SMALL.judgements(1);
    let panel = Panel::new(labels("face", 30), labels("p", 10), judgements);
    let copies = [("a", 1.0), ("b", 3.7)]
        .map(|(name, scale)| candidate(name, Role::Rival, &features * scale, Metric::CityBlock));
    let comparison = compare(&panel, &copies, &quick()).unwrap();
    assert!(
        comparison.contrasts[0].difference.p.unwrap() > 0.9 && comparison.verdict.sentence.starts_with("Can't tell")
    );
}

#[test]
fn many_good_models_are_not_called_chance_for_want_of_permutations() {
    let (judgements, [features, _]) = SMALL.judgements(1);
    let panel = Panel::new(labels("face", 30), labels("p", 10), judgements);
    let copies = (0..12).map(|copy| candidate(&format!("m{copy}"), Role::Rival, features.clone(), Metric::CityBlock));
    let verdict = compare(&panel, &copies.collect_vec(), &quick()).unwrap().verdict;
    assert!(verdict.sentence.contains("which has the highest fit"), "{verdict:?}");
}

#[test]
fn a_part_of_the_pairs_adds_a_caution_only_where_it_loses_or_reverses_a_finding() {
    let cautions = |weights| {
        let mut verdict = Verdict { cautions: Vec::new(), ..run(SMALL).verdict };
        verdict.weigh_against(&run(World { weights, ..SMALL }).verdict, "women");
        verdict.cautions.concat()
    };
    assert_eq!(cautions([3.0, 0.0]), "");
    assert!(cautions([1.5, 1.5]).starts_with("Among women, not every finding is confirmed. Can't tell"));
    assert!(cautions([0.0, 2.0]).contains("a finding is reversed"));
}
