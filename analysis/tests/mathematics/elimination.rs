use approx::assert_abs_diff_eq;
use facespace_analysis::comparison::{Faces, Features, Metric, Model};
use facespace_analysis::elimination::{Eliminator, Path};
use facespace_analysis::nalgebra::DMatrix;
use facespace_analysis::random::stream;
use facespace_analysis::stats::pearson;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::normals;

/// The paper's procedure, word for word.
pub fn literal(distances: &DMatrix<f64>, y: &[f64]) -> Path {
    let fit = |kept: &[usize]| {
        pearson(distances.select_columns(kept).column_sum().iter().copied().zip(y.iter().copied())).unwrap_or(0.0)
    };
    let mut kept = (0..distances.ncols()).collect_vec();
    let mut path = Path { order: Vec::new(), fits: Vec::new() };
    while !kept.is_empty() {
        path.fits.push(fit(&kept));
        let without = |at: usize| fit(&[&kept[..at], &kept[at + 1..]].concat());
        let worst = (0..kept.len()).map(without).position_max_by(f64::total_cmp).unwrap();
        path.order.push(kept.remove(worst));
    }
    path
}

#[test]
fn the_worked_example_drops_the_third_feature_then_the_second() {
    let coefficients = DMatrix::from_row_slice(5, 3, &[0., 0., 3., 1., 2., 0., 3., 1., 4., 6., 5., 1., 10., 3., 2.]);
    let model = Features::new(&coefficients, Faces::one_each(0..5), Metric::CityBlock);
    let distances = model.distances(&(0..5).tuple_combinations().collect_vec()).unwrap();
    let path = Eliminator::new(distances).path(&[3., 4., 11., 13., 3., 8., 10., 7., 9., 6.]);
    assert_eq!((&path.order[..], path.best()), (&[2, 1, 0][..], &[1, 0][..]));
    assert_abs_diff_eq!(path.fits[..], [0.953276, 1.0, 0.921304][..], epsilon = 1e-6);
}

#[test]
fn constant_features_are_dropped_and_constant_data_fit_at_zero() {
    let distances = DMatrix::from_column_slice(4, 3, &[7., 7., 7., 7., 1., 2., 3., 5., 0., 0., 0., 0.]);
    let eliminator = Eliminator::new(distances);
    assert_eq!(eliminator.path(&[1., 2., 3., 4.]).best(), [1]);
    let flat = eliminator.path(&[2.; 4]);
    assert_eq!((flat.fits, flat.order.iter().sorted().collect_vec()), (vec![0.0; 3], vec![&0, &1, &2]));
}

#[test]
fn identities_are_compared_across_expressions_where_they_can_be() {
    let images = vec![vec![(0, 0), (1, 1)], vec![(2, 0), (3, 1)], vec![(4, 0)], vec![(5, 0)]];
    let coefficients = DMatrix::from_column_slice(6, 1, &[0., 10., 1., 14., 3., 7.]);
    let model = Features::new(&coefficients, Faces { images }, Metric::CityBlock);
    assert_eq!(model.distances(&[(0, 1), (0, 2), (2, 3)]).unwrap().as_slice(), [(14.0 + 9.0) / 2.0, 7.0, 4.0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_fast_path_equals_the_literal_loop(seed: u64, pairs in 10..80_usize, features in 1..35_usize) {
        let random = &mut stream(seed, "test", 0);
        let mut distances = normals(pairs, features, random).abs();
        distances.column_mut(0).scale_mut(300.0);
        let y = normals(pairs, 1, random) + distances.column(features / 2);
        let (fast, slow) = (Eliminator::new(distances.clone()).path(y.as_slice()), literal(&distances, y.as_slice()));
        prop_assert_eq!(&fast.order, &slow.order);
        assert_abs_diff_eq!(fast.fits[..], slow.fits[..], epsilon = 1e-8);
    }
}
