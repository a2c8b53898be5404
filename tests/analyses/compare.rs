use std::fs;

use itertools::Itertools;

use crate::common::{Lab, assert_says, finish, number};
use crate::{QUICK, best, compare, identities, import, noise, rated, summary};

#[test]
fn the_observers_space_wins_and_every_table_has_its_columns() {
    let lab = rated("lda-lab");
    assert_says(&compare(&lab, &["--robustness"]), &["Verdict:", "Simulated data", "rotated-lab (control)", "Next:"]);
    assert_eq!(best(&lab, "rating"), "lda-lab");
    let tables = [
        ("splits", "split,identity,half", 6 * 20),
        ("fits", "model,split,r_select,r_test,r_test_all,features_kept,features_total", 11 * 6),
        ("summary", "model,r_test,ci_low,ci_high,r_all,features_kept", 11),
        ("contrasts", "model_a,model_b,difference,ci_low,ci_high,p,p_holm,p_as_published", 55),
        ("planned", "model_a,model_b", 4),
        ("anova", "effect,f,df,df_error", 3),
        ("participant-fits", "participant,model,r_test", 10 * 11),
        ("within-category", "model,r_test", 6),
        ("robustness", "model,variant,r_test,agreement", 11 + 2 * 3),
    ];
    for (name, header, count) in tables {
        let path = format!("results/rating/{name}.csv");
        assert!(
            lab.read(&path).trim_start_matches('\u{feff}').starts_with(header) && !lab.read(&path).contains("NaN"),
            "{name}"
        );
        assert_eq!(lab.rows(&path).iter().filter(|row| row["origin"] == "simulated").count(), count, "{name}");
    }
    compare(&lab, &["--models", "pca-l"]);
    assert!(!lab.path("results/rating/robustness.csv").exists(), "it belonged to the earlier comparison");
}

#[test]
fn the_saved_coefficients_give_the_reported_fit() {
    let lab = rated("pca-lab");
    compare(&lab, &["--models", "pca-lab"]);
    let (stimuli, coefficients) =
        (lab.rows("stimuli/stimuli.csv"), lab.rows("results/spaces/pca-lab/coefficients.csv"));
    assert!(stimuli.iter().map(|row| &row["image"]).eq(coefficients.iter().map(|row| &row["image"])));
    let images =
        |identity: &str| stimuli.iter().zip(&coefficients).filter(|(row, _)| row["identity"] == identity).collect_vec();
    let pairs =
        lab.rows("results/rating/pairs.csv").into_iter().filter(|pair| pair["identity_a"] != pair["identity_b"]);
    let points = pairs.map(|pair| {
        let shown = images(&pair["identity_a"]).into_iter().cartesian_product(images(&pair["identity_b"]));
        let across = shown.filter(|(a, b)| a.0["expression"] != b.0["expression"]).cartesian_product(1..=20);
        let sum: f64 =
            across.map(|((a, b), k)| (number(a.1, &format!("f{k}")) - number(b.1, &format!("f{k}"))).abs()).sum();
        (sum, number(&pair, "dissimilarity"))
    });
    let fit = facespace::analysis::stats::pearson(points.collect_vec()).unwrap();
    approx::assert_abs_diff_eq!(number(&summary(&lab, "rating", "pca-lab"), "r_all"), fit, epsilon = 1e-6);
    let (shape, features) = facespace::table::npy::read(&lab.path("results/spaces/pca-lab/features.npy")).unwrap();
    assert!(shape[0] == 20 && shape[1] % 3 == 0);
    approx::assert_abs_diff_eq!(features[..shape[1]].iter().map(|x| x * x).sum::<f64>(), 1.0, epsilon = 1e-4);
}

#[test]
fn one_thread_and_four_give_identical_tables_and_so_does_the_cache() {
    let lab = rated("pca-l");
    let run = |threads| {
        let mut command = lab.command(&[&["compare"][..], &QUICK].concat());
        assert_eq!(finish(command.env("RAYON_NUM_THREADS", threads)).0, Some(0));
        ["rating/fits", "rating/contrasts", "spaces/ica-lab/coefficients"]
            .map(|name| lab.read(format!("results/{name}.csv")))
    };
    let one = run("1");
    let fitted = || fs::metadata(lab.path("results/spaces/ica-lab/features.npy")).unwrap().modified().unwrap();
    let then = fitted();
    assert_eq!((run("2"), fitted()), (one.clone(), then));
    fs::remove_dir_all(lab.path("results")).unwrap();
    assert_eq!(run("4"), one);
    lab.write("results/spaces/ica-lab/features.npy", "cut short");
    assert_eq!(run("4"), one);
}

#[test]
fn each_variant_changes_the_fit_and_the_methods() {
    let lab = rated("pca-lab");
    let fit = |options: &[&str]| {
        compare(&lab, &[&["--models", "lda-lab"], options].concat());
        number(&summary(&lab, "rating", "lda-lab"), "r_test")
    };
    let mut fits = vec![fit(&[])];
    let variants = [
        (&["--euclidean"][..], "Euclidean distances"),
        (&["--spearman"], "(Spearman)"),
        (&["--elastic-net"], "elastic net (Zou"),
        (&["--scaling", "unit-variance"], "unit variance"),
        (&["--without-tested"], "untested identities"),
        (&["--textbook-lda"], "images less identities"),
        (&["--seed", "5"], "(seed 5)"),
    ];
    for (options, words) in variants {
        fits.push(fit(options));
        assert!(lab.read("results/report.html").contains(words), "{words}");
    }
    assert!(fits.iter().map(|fit| fit.to_bits()).all_unique(), "{fits:?}");
    compare(&lab, &["--models", "fastica-l,bayes-lab"]);
    assert_eq!(lab.rows("results/rating/summary.csv").len(), 2);
}

#[test]
fn data_that_cannot_carry_a_ranking_get_none_and_keep_their_matrix() {
    let lab = Lab::with_faces(14);
    let faces = identities(&lab);
    import(&lab, &faces, 1, |p, a, b| noise([p, a, b]));
    assert_says(&compare(&lab, &[]), &["Can't tell", "8 participants (this has 1)"]);
    assert_eq!(summary(&lab, "judged", "pca-l")["ci_low"], "");
    assert!(!lab.read("results/report.html").contains(">NaN"));

    import(&lab, &faces[..5], 9, |p, a, b| noise([p, a, b]));
    assert_says(&lab.refused(&["compare"]), &["only 5 identities"]);
    assert!(lab.rows("results/judged/pairs.csv").len() == 10 && !lab.path("results/judged/summary.csv").exists());
    import(&lab, &faces, 9, |_, _, _| 3.0);
    assert_says(&lab.refused(&["compare"]), &["one key"]);
    import(&lab, &faces, 2, |p, a, b| noise([p, a, b]));
    lab.write(
        "stimuli/stimuli.csv",
        lab.read("stimuli/stimuli.csv").lines().filter(|row| !row.contains(&faces[3])).join(
            "
",
        ),
    );
    assert_says(&lab.refused(&["compare"]), &[&faces[3], "not among the stimuli"]);
}

#[test]
fn grey_and_duplicate_images_fit_in_colour_models_as_in_lightness_ones() {
    let lab = Lab::new();
    lab.ok(&["generate", "--identities", "14", "--recipe", "grey"]);
    let images = lab.rows("stimuli/stimuli.csv");
    fs::copy(lab.path("stimuli").join(&images[0]["image"]), lab.path("stimuli").join(&images[5]["image"])).unwrap();
    import(&lab, &identities(&lab), 9, |p, a, b| noise([0, a, b]) + 0.3 * noise([p + 1, a, b]));
    lab.ok(&["compare", "--components", "all", "--splits", "5", "--resamples", "200"]);
    let [lightness, colour] = ["pca-l", "pca-lab"].map(|model| summary(&lab, "judged", model));
    assert_eq!((&*colour["features_total"], &*summary(&lab, "judged", "ica-lab")["features_total"]), ("26", "26"));
    approx::assert_abs_diff_eq!(number(&lightness, "r_all"), number(&colour, "r_all"), epsilon = 1e-4);
    let colour = lab.rows("results/judged/planned.csv").pop().unwrap();
    assert!(colour["model_a"] == "colour" && number(&colour, "p") > 0.05, "{colour:?}");
}

#[test]
fn a_win_that_comes_from_categories_alone_is_called_out() {
    let lab = rated("category");
    assert_says(&compare(&lab, &[]), &["the control", "category"]);
    assert_eq!(best(&lab, "rating"), "category");
    assert!(lab.read("results/report.html").contains("pairs that share them: Can&#39;t tell which model fits best"));
}

#[test]
fn mistakes_in_the_options_are_named() {
    let lab = rated("pca-l");
    assert_says(&lab.refused(&["compare", "--models", "pca"]), &["no model \"pca\"", "pca-lab"]);
    assert_says(&lab.refused(&["compare", "--splits", "0"]), &["from 1 to 500"]);
    assert_says(&lab.refused(&["compare", "--components", "none"]), &["or all"]);
    assert_says(
        &lab.refused(&["compare", "--features", "a=x.csv", "--distances", "a=y.csv"]),
        &["two models are called a"],
    );
    assert_says(&lab.refused(&["compare", "--features", "pca-l=x.csv"]), &["built-in"]);
    assert_says(&lab.refused(&["compare", "--features", "mine=missing.csv"]), &["missing.csv"]);
    let _other_command =
        facespace::study::Study::open(lab.path("")).unwrap().lock(facespace::study::Access::Results).unwrap();
    assert_says(&lab.refused(&["compare"]), &["another facespace command"]);
}
