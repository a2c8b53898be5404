use approx::assert_abs_diff_eq;

use crate::common::{Lab, assert_says, number, real_data};
use crate::{best, summary};

#[test]
#[ignore = "needs the real data"]
fn mur92_gives_the_known_values_and_a_report_that_says_how_little_pixels_explain() {
    let lab = Lab::new();
    lab.ok(&["prepare", &real_data("mur92"), "--manifest", &real_data("mur92/manifest.csv"), "--recipe", "as-is"]);
    let columns = ["--participant", "participant", "--a", "a", "--b", "b", "--response", "dissimilarity"];
    lab.ok(&[
        &["import", &real_data("mur92/dissimilarity.csv"), "--task", "mur", "--measure", "dissimilarity"][..],
        &columns,
    ]
    .concat());
    assert_says(&lab.ok(&["compare"]), &["lda-lab is left out", "far below the noise ceiling"]);
    assert_eq!(lab.rows("results/mur/pairs.csv").len(), 4_186);
    let consistency =
        lab.rows("results/mur/participants.csv").iter().map(|row| number(row, "consistency")).sum::<f64>() / 16.0;
    assert_abs_diff_eq!(consistency, 0.5716, epsilon = 1e-4);
    for (model, fit) in [("pca-lab", 0.1265), ("pca-l", 0.0021)] {
        assert_abs_diff_eq!(number(&summary(&lab, "mur", model), "r_all"), fit, epsilon = 1e-4);
        assert_eq!(summary(&lab, "mur", model)["features_total"], "91");
    }
    assert!(lab.read("results/report.html").contains("20.31%, 11.19%, 8.51%"));
}

#[test]
#[ignore = "needs the real data"]
fn observers_of_the_london_faces_are_best_fitted_by_their_own_model() {
    let lab = Lab::with_london("colour");
    let models = "pca-l,pca-lab,lda-l,lda-lab,ica-l,ica-lab,bayes-l,bayes-lab";
    for observer in models.split(',').filter(|&model| model != "bayes-l") {
        lab.ok(&["simulate", "similarity", "--observer", observer]);
        lab.ok(&["compare", "--models", models, "--resamples", "200"]);
        assert_eq!(best(&lab, "similarity"), observer, "{}", lab.read("results/similarity/summary.csv"));
    }
}

#[test]
#[ignore = "needs the real data"]
fn narrowing_on_the_london_faces_agrees_with_an_independent_implementation() {
    const SEEDS: u32 = 20;
    let lab = Lab::with_london("grey");
    let cases = [
        (&[][..], [33., 34., 100., 99., 97., 96.]),
        (&["--expression", "neutral", "--jitter", "1"], [59., 65., 100., 100., 100., 100.]),
    ];
    for (options, expected) in cases {
        // One draw of jitter on seven other-group people moves their accuracy by about 3 points, so seeds are averaged.
        let mut means = [0.0; 6];
        for seed in 1..=SEEDS {
            let command = ["narrowing", "--own", "white", "--other", "east_asian", "--seed", &seed.to_string()];
            assert_says(&lab.ok(&[&command, options].concat()), &["exposure 64 needs 62 own-group and 12 other-group"]);
            let rows = lab.rows("results/narrowing/accuracy.csv");
            let cells = rows.iter().filter(|row| row["exposure"] == "16" && row["categories"] == "present");
            means
                .iter_mut()
                .zip(cells)
                .for_each(|(mean, row)| *mean += 100.0 * number(row, "accuracy") / f64::from(SEEDS));
        }
        println!("{options:?}: {means:.1?}");
        assert_abs_diff_eq!(means[..], expected[..], epsilon = 3.0);
    }
}
