use approx::assert_abs_diff_eq;
use facespace_analysis::Error;
use facespace_analysis::linalg::{Eigen, gram, leading_eigen, view};
use facespace_analysis::nalgebra::DMatrix;
use facespace_analysis::random::stream;
use facespace_analysis::spaces::{ARCHITECTURES, Architecture, Pca, Settings, Space, ica};
use itertools::Itertools;

use crate::{normals, on_threads, oracle, oracle_columns};

fn pca_of(images: &DMatrix<f64>, identities: &[usize]) -> Pca {
    Pca::fit(images.clone().cast(), identities, &(0..images.ncols()).collect_vec()).unwrap()
}

fn oracle_pca() -> Pca {
    pca_of(&oracle_columns("images"), &oracle::<Vec<usize>>("identities"))
}

fn settings(components: usize) -> Settings {
    Settings { components, ..Settings::default() }
}

fn fit(name: &str, settings: &Settings) -> Space {
    Architecture::named(name).unwrap().fit(&oracle_pca(), settings).unwrap()
}

/// Absolute cosines between the oracle's features and ours.
fn cosines(name: &str, space: &Space) -> DMatrix<f64> {
    (oracle_columns(name).transpose() * space.features.clone().cast::<f64>()).abs()
}

#[test]
fn pca_equals_scikit_learns_signs_and_all() {
    let space = fit("pca", &settings(4));
    assert!((space.features.clone().cast() - oracle_columns("pca")).amax() < 1e-6);
    assert!((&space.coefficients - oracle_columns("pca_scores")).amax() < 1e-6);
    assert_abs_diff_eq!(oracle_pca().explained()[..], oracle::<Vec<f64>>("explained")[..], epsilon = 1e-7);
    assert_abs_diff_eq!(space.sparsity()[..], oracle::<Vec<f64>>("kurtosis")[..], epsilon = 1e-5);
}

#[test]
fn both_kinds_of_lda_equal_scikit_learns_in_order() {
    for (name, textbook_lda) in [("lda", false), ("textbook_lda", true)] {
        let cosines = cosines(name, &fit("lda", &Settings { textbook_lda, ..settings(200) }));
        assert_eq!(cosines.shape(), (5, 5));
        assert!(cosines.diagonal().min() > 1.0 - 1e-6, "{name}: {cosines}");
    }
}

#[test]
fn both_kinds_of_ica_find_the_oracles_sources() {
    for name in ["ica", "fastica"] {
        let cosines = cosines(name, &fit(name, &settings(4)));
        assert!(cosines.row_iter().all(|row| row.max() > 0.9995), "{name}: {cosines}");
    }
    let convergence = fit("ica", &settings(4)).convergence.unwrap();
    assert_abs_diff_eq!(convergence.loss, oracle::<f64>("ica_loss"), epsilon = 1e-5);
    let restarted = fit("ica", &Settings { restart: 1, ..settings(4) });
    assert!(restarted.agreement(&fit("ica", &settings(4)).features) > 0.999);
    assert!(restarted.agreement(&fit("rotated", &settings(4)).features) < 0.95);
}

#[test]
fn an_unconverged_ica_is_never_a_space() {
    for name in ["ica", "fastica"] {
        let hurried = Settings { most_iterations: 1, ..settings(4) };
        let refusal = Architecture::named(name).unwrap().fit(&oracle_pca(), &hurried).unwrap_err();
        assert!(refusal.to_string().contains("did not converge"), "{refusal}");
    }
}

#[test]
fn the_fused_infomax_loss_equals_the_formula() {
    let random = &mut stream(1, "test", 0);
    let (signals, unmixing) = (normals(7, 5_003, random).map(|z| z.powi(3) as f32), normals(7, 7, random));
    let fast = ica::evaluate(&ica::Blocks::new(&signals), &unmixing, true);
    let y = &unmixing * signals.cast::<f64>();
    let loss = y.map(|y| y.abs() + (-2.0 * y.abs()).exp().ln_1p()).sum() / 5_003.0 - unmixing.determinant().abs().ln();
    assert_abs_diff_eq!(fast.loss, loss, epsilon = 1e-5);
    assert!((fast.gradient - (y.map(f64::tanh) * y.transpose() / 5_003.0 - DMatrix::identity(7, 7))).amax() < 1e-5);
    let curvature = y.map(|y| 1.0 - y.tanh().powi(2)) * y.map(|y| y * y).transpose() / 5_003.0;
    assert!((fast.curvature.unwrap() - curvature).amax() < 1e-4);
}

#[test]
fn every_architecture_has_unit_features_with_fixed_signs_on_any_number_of_threads() {
    for architecture in ARCHITECTURES {
        let [space, again] = [1, 4].map(|threads| on_threads(threads, || fit(architecture.name, &settings(4))));
        assert_eq!((space.coefficients.shape(), space.features.shape()), ((18, 4), (400, 4)));
        assert_eq!((&space.coefficients, &space.features), (&again.coefficients, &again.features));
        for feature in space.features.column_iter() {
            assert_abs_diff_eq!(feature.norm(), 1.0, epsilon = 1e-5);
            assert!(feature.max() > -feature.min());
        }
        assert!(space.coefficients.row_mean().amax() < 1e-9);
    }
}

#[test]
fn coefficients_times_features_give_back_the_pca_reconstruction() {
    let rebuild = |space: Space| space.features.cast::<f64>() * space.coefficients.transpose();
    for name in ["ica", "fastica", "rotated"] {
        assert!((rebuild(fit(name, &settings(4))) - rebuild(fit("pca", &settings(4)))).amax() < 1e-3, "{name}");
    }
}

#[test]
fn duplicate_images_lower_the_rank_and_break_nothing() {
    let mut images = oracle_columns("images");
    images.set_column(1, &images.column(0).into_owned());
    images.set_column(9, &images.column(4).into_owned());
    let pca = pca_of(&images, &oracle::<Vec<usize>>("identities"));
    assert_eq!(pca.rank(), 15);
    for name in ["pca", "lda", "ica", "rotated"] {
        let space = Architecture::named(name).unwrap().fit(&pca, &settings(200)).unwrap();
        assert!(space.coefficients.iter().all(|value| value.is_finite()));
    }
}

#[test]
fn spaces_say_what_the_images_lack() {
    let images = oracle_columns("images");
    let lda = |pca: &Pca| Architecture::named("lda").unwrap().fit(pca, &settings(4)).unwrap_err().to_string();
    assert!(lda(&pca_of(&images, &(0..18).collect_vec())).contains("more than one image"));
    assert!(lda(&pca_of(&images.select_columns(&[0, 0, 3, 3, 6, 6]), &[0, 0, 1, 1, 2, 2])).contains("differ"));
    assert!(matches!(Pca::fit(DMatrix::repeat(9, 3, 1.0), &[0, 1, 2], &[0, 1, 2]), Err(Error::TooLittle(_))));
    assert!(matches!(Pca::fit(DMatrix::repeat(9, 3, 1.0), &[0, 1], &[0, 1]), Err(Error::Mismatch(_))));
}

#[test]
fn images_left_out_of_training_are_projected_without_shaping_the_space() {
    let (images, identities) = (oracle_columns("images"), oracle::<Vec<usize>>("identities"));
    let pca = Pca::fit(images.clone().cast(), &identities, &(6..18).collect_vec()).unwrap();
    let trained = images.columns(6, 12).into_owned();
    for name in ["pca", "lda"] {
        let architecture = Architecture::named(name).unwrap();
        let space = architecture.fit(&pca, &settings(3)).unwrap();
        let alone = architecture.fit(&pca_of(&trained, &identities[6..]), &settings(3)).unwrap();
        assert!((&space.features - &alone.features).amax() < 1e-6);
        let projected = (images.column(0) - trained.column_mean()).transpose() * alone.features.cast::<f64>();
        assert!((space.coefficients.row(0) - projected).amax() < 1e-3);
    }
}

#[test]
fn the_blocked_gram_matrix_equals_the_plain_product() {
    let values = normals(30, 600, &mut stream(1, "test", 0));
    assert!((gram(view(&values)) - values.transpose() * &values).amax() < 1e-10);
}

#[test]
fn lanczos_agrees_with_the_full_decomposition_whatever_the_rank() {
    for (seed, rank, size) in [(0, 200, 150), (1, 20, 150), (2, 2, 90), (3, 40, 33), (4, 5, 4)] {
        let matrix = gram(view(&normals(rank, size, &mut stream(seed, "test", 0))));
        let (fast, full) = (leading_eigen(&matrix, 3).unwrap(), Eigen::of(&matrix).unwrap().truncated(3));
        assert_abs_diff_eq!(fast.values[..], full.values[..], epsilon = 1e-8);
        assert!((fast.power(1.0) - full.power(1.0)).amax() < 1e-5);
    }
}
