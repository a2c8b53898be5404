//! `format-1` is a small study as the first release saved it. It must never be made again: every release opens it.
//! Its faces are synthetic, its logs hold injected key presses, and its import holds made-up numbers.

use std::fs;

use crate::common::{Lab, assert_says};
use crate::source;

fn first_release() -> Lab {
    let (lab, folder) = (Lab::new(), source("tests/project/format-1"));
    for file in walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap).filter(|file| file.path().is_file()) {
        lab.write(file.path().strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    lab
}

#[test]
fn a_study_saved_in_format_1_gives_the_matrices_that_it_gave_then() {
    let lab = first_release();
    lab.ok(&["status"]);
    lab.ok(&["matrix"]);
    for task in ["rating", "imported"] {
        let (now, then) = (lab.rows(format!("results/{task}/pairs.csv")), lab.rows(format!("expected/{task}.csv")));
        assert!(now.len() == then.len() && then.len() >= 15);
        for (now, then) in now.iter().zip(&then) {
            assert!(["identity_a", "identity_b", "n"].iter().all(|&column| now[column] == then[column]), "{now:?}");
            approx::assert_abs_diff_eq!(
                crate::common::number(now, "mean"),
                crate::common::number(then, "mean"),
                epsilon = 1e-6
            );
        }
    }
    lab.ok(&["compare", "rating", "--models", "pca-l"]);
    lab.ok(&["export", "--format", "bids", "--out", "bids"]);
}

#[test]
fn its_unfinished_session_goes_on_with_the_plan_that_it_began() {
    let lab = first_release();
    let study = facespace::study::Study::open(lab.path("")).unwrap();
    let design = facespace::protocol::Design::load(&study, &"rating".parse().unwrap()).unwrap();
    let runs = facespace::log::read_runs(&study, facespace::study::Origin::Real, design.protocol().task()).unwrap();
    assert_eq!(runs.len(), 2);
    for run in runs {
        assert_eq!(facespace::log::FrozenDesign::of(&design).unwrap().fingerprint, run.sidecar.design.fingerprint);
        let plan = design.plan(run.sidecar.slot).unwrap();
        for row in &run.rows {
            let planned =
                plan.session(row.session)[row.trial - 1].images.map(|image| &*design.set().stimuli()[image].image);
            assert_eq!(planned, [&*row.image_a, &*row.image_b]);
        }
    }
}

#[test]
fn a_study_from_a_later_release_is_refused() {
    let lab = first_release();
    lab.write("study.toml", "format_version = 2\nseed = 1\nsomething_new = true\n");
    assert_says(&lab.refused(&["status"]), &["format version 2", "newest"]);
}
