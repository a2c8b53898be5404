use approx::assert_abs_diff_eq;
use facespace_analysis::comparison::published::{PairedTest, anova};
use facespace_analysis::comparison::{Candidate, Fit, Fixed, Role, Settings, compare, fit_all};
use facespace_analysis::nalgebra::{DMatrix, DVector};
use facespace_analysis::panel::{Judgement, Panel};
use facespace_analysis::random::stream;
use facespace_analysis::stats::{Estimate, Source, holm, quantile};
use itertools::Itertools;
use rand::RngExt;

use crate::{labels, normal, normals, oracle};

/// A row of values for each participant, over the upper triangle by rows. NaN leaves a pair out.
fn panel_of(identities: usize, rows: &[Vec<f64>]) -> Panel {
    let judgements = rows.iter().enumerate().flat_map(|(participant, row)| {
        let cells = (0..identities).tuple_combinations().zip(row).filter(|(_, value)| !value.is_nan());
        cells.map(move |((a, b), &value)| Judgement { participant, a, b, value })
    });
    Panel::new(labels("face", identities), labels("p", rows.len()), judgements)
}

#[test]
fn the_anova_and_holms_correction_equal_statsmodels() {
    let fits: Vec<Vec<f64>> = oracle("fits");
    let effects = anova(fits.as_chunks::<2>().0);
    let column = |name, value: fn(&_) -> f64| {
        assert_abs_diff_eq!(effects.iter().map(value).collect_vec()[..], oracle::<Vec<f64>>(name)[..], epsilon = 1e-7);
    };
    column("f", |effect: &facespace_analysis::comparison::published::Effect| effect.f);
    column("p", |effect| effect.p);
    column("df_error", |effect| effect.df_error as f64);
    column("eta_squared", |effect| effect.eta_squared);
    let test = PairedTest::of(&fits[0].iter().zip(&fits[2]).map(|(a, b)| a - b).collect_vec()).unwrap();
    assert_abs_diff_eq!([test.t, test.p][..], oracle::<Vec<f64>>("paired")[..], epsilon = 1e-7);
    let corrected = holm(&oracle::<Vec<Option<f64>>>("p_values")).into_iter().flatten().collect_vec();
    assert_abs_diff_eq!(corrected[..], oracle::<Vec<f64>>("holm")[..], epsilon = 1e-9);
}

#[test]
fn correlations_and_ceilings_equal_scipy_and_rsatoolbox() {
    let rows: Vec<Vec<f64>> = oracle("judgements");
    assert_abs_diff_eq!(Fit::Pearson.correlate(&rows[0], &rows[1]).unwrap(), oracle("pearson"), epsilon = 1e-7);
    assert_abs_diff_eq!(Fit::Spearman.correlate(&rows[0], &rows[1]).unwrap(), oracle("spearman"), epsilon = 1e-7);
    let panel = panel_of(14, &rows);
    let consistency = panel.consistency().into_iter().flatten().collect_vec();
    assert_abs_diff_eq!(consistency[..], oracle::<Vec<f64>>("consistency")[..], epsilon = 1e-7);

    let model = Box::new(Fixed(vec![normals(14, 14, &mut stream(1, "test", 0))]));
    let candidates = [Candidate { name: "noise".into(), role: Role::Rival, model }];
    let ceilings = compare(&panel, &candidates, &Settings::default()).unwrap().ceilings;
    let (lower, upper) = ceilings.participant.unwrap();
    assert_abs_diff_eq!([lower, upper][..], oracle::<Vec<f64>>("bounds")[..], epsilon = 1e-7);
    // Ours is from random halves of the participants, and the oracle's from all pairs of them.
    assert_abs_diff_eq!(ceilings.group.unwrap(), oracle("group_ceiling"), epsilon = 0.01);
}

#[test]
fn missing_pairs_stay_missing_and_similarities_turn_round() {
    let mut distances = DMatrix::zeros(4, 4);
    (0..4).tuple_combinations::<(_, _)>().zip(1..).for_each(|(pair, distance)| distances[pair] = f64::from(distance));
    let fit = |panel: Panel| fit_all(&Fixed(vec![distances.clone()]), &panel, &panel.means(), Fit::Pearson).unwrap();
    let gappy = panel_of(4, &[vec![2., f64::NAN, 3., 5., f64::NAN, 9.]]);
    assert_eq!(gappy.pairs().len(), 4);
    assert_abs_diff_eq!(fit(gappy), 0.956932, epsilon = 1e-6);
    assert_abs_diff_eq!(fit(panel_of(4, &[vec![5., 4., 4., 2., 2., 1.]]).map(|s| -s)), 0.966092, epsilon = 1e-6);
}

#[test]
fn the_group_matrix_of_incomplete_data_equals_least_squares() {
    let random = &mut stream(1, "test", 0);
    let mut row = |offset: f64| {
        (0..15).map(|_| if random.random_bool(0.6) { offset + normal(random) } else { f64::NAN }).collect()
    };
    let panel = panel_of(6, &[0.0, 3.0, -2.0, 1.0, 5.0].map(&mut row));
    let pairs = panel.pairs().len();
    let cells = (0..5).flat_map(|p| panel.cells(p).iter().map(move |&(pair, y)| (p, pair, y))).collect_vec();
    // The last row says that offsets average to zero over the cells.
    let design = DMatrix::from_fn(cells.len() + 1, pairs + 5, |row, column| match cells.get(row) {
        Some(&(p, pair, _)) => f64::from(column == pair || column == pairs + p),
        None => column.checked_sub(pairs).map_or(0.0, |p| panel.cells(p).len() as f64),
    });
    let y = DVector::from_iterator(cells.len() + 1, cells.iter().map(|cell| cell.2).chain([0.0]));
    let solution = design.svd(true, true).solve(&y, 1e-12).unwrap();
    assert_abs_diff_eq!(panel.means()[..], solution.as_slice()[..pairs], epsilon = 1e-8);
}

#[test]
fn an_estimate_from_two_sources_is_welchs_test() {
    // scipy.stats.ttest_ind([1, 2, 4, 7], [0, 1, 1], equal_var=False)
    let sources = [Source::of_mean(&[1., 2., 4., 7.]), Source::of_mean(&[0., 1., 1.])];
    let estimate = Estimate::new(3.5 - 2.0 / 3.0, &sources, 0.95);
    assert_abs_diff_eq!(estimate.p.unwrap(), 0.1192872, epsilon = 1e-6);
    assert_abs_diff_eq!(estimate.interval.unwrap().0, -1.249081, epsilon = 1e-5);
    assert_eq!(Estimate::new(1.0, &[sources[0], Source::of_mean(&[3.])], 0.95).interval, None);
    assert_eq!((quantile(&[4., 1., 2.], 0.75), quantile(&[], 0.5)), (Some(3.0), None));
}

#[test]
fn the_map_of_points_in_a_plane_has_their_distances() {
    let mut points = normals(2, 40, &mut stream(1, "test", 0));
    points.set_column(1, &points.column(0).into_owned());
    let distance = |(a, b): (usize, usize)| (points.column(a) - points.column(b)).norm();
    let panel = panel_of(40, &[(0..40).tuple_combinations().map(|pair| distance(pair) - 9.0).collect()]);
    let map = facespace_analysis::map::of(&panel).unwrap();
    for (a, b) in (0..40).tuple_combinations() {
        assert_abs_diff_eq!((map[a][0] - map[b][0]).hypot(map[a][1] - map[b][1]), distance((a, b)), epsilon = 1e-6);
    }
    assert_eq!(facespace_analysis::map::of(&panel.map(|_| 1.0)), None);
}

#[test]
fn d_prime_from_scores_is_the_distance_between_two_normal_distributions() {
    use facespace_analysis::stats::d_prime_from_scores;
    let [noise, signal] =
        [0.0, 1.5].map(|shift| normals(5_000, 1, &mut stream(1, "test", shift as u64)).add_scalar(shift));
    assert_abs_diff_eq!(d_prime_from_scores(noise.as_slice(), signal.as_slice()).unwrap(), 1.5, epsilon = 0.06);
    assert_eq!((d_prime_from_scores(&[1., 1.], &[1.]), d_prime_from_scores(&[], &[1.])), (Some(0.0), None));
}

#[test]
fn reliability_is_the_matrixs_squared_correlation_with_the_truth_however_few_pairs_each_person_judges() {
    let random = &mut stream(1, "test", 0);
    let truth = (0..150 * 149 / 2).map(|_| normal(random)).collect_vec();
    for coverage in [1.0, 0.3, 0.08] {
        let mut judge =
            |value: &f64| if random.random_bool(coverage) { value + 1.5 * normal(random) } else { f64::NAN };
        let panel = panel_of(150, &(0..12).map(|_| truth.iter().map(&mut judge).collect()).collect_vec());
        let truths = panel.pairs().iter().map(|&(a, b)| truth[a * (299 - a) / 2 + b - a - 1]).collect_vec();
        let expected = Fit::Pearson.correlate(&panel.means(), &truths).unwrap().powi(2);
        assert_abs_diff_eq!(panel.split_half_reliability(1).unwrap(), expected, epsilon = 0.03);
    }
}
