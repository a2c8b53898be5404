use std::sync::Arc;

use approx::assert_relative_eq;
use facespace_analysis::comparison::{Faces, Model};
use facespace_analysis::nalgebra::{DMatrix, DVector};
use facespace_analysis::narrowing::{
    self, Bayes, Categories, Claim, Design, Draw, Evidence, Group, Groups, Look, Looks, Narrowing, Projector, Rule,
    sweep,
};
use facespace_analysis::random::stream;
use itertools::{Itertools, iproduct};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{normal, normals, on_threads};

const PIXELS: usize = 120;

/// Two images of each of `sizes` people. Images of one person differ a little along three axes, and people differ
/// more along the same three, some far more than others. If `planted`, the other group's people hardly differ.
fn faces(sizes: [usize; 2], planted: bool, seed: u64) -> (DMatrix<f32>, Vec<Look>, Groups) {
    let random = &mut stream(seed, "faces", 0);
    let (axes, mean) = (normals(PIXELS, 3, random), normals(PIXELS, 1, random) * 20.0);
    let (mut images, mut looks) = (Vec::new(), Vec::new());
    for identity in 0..sizes[0] + sizes[1] {
        let spread = if planted && identity >= sizes[0] { 0.1 } else { 2.0 } * (0.4 * normal(random)).exp();
        let person = normals(3, 1, random) * spread;
        for expression in 0..2 {
            let image = &mean + &axes * (&person + normals(3, 1, random)) + normals(PIXELS, 1, random) * 0.5;
            images.extend(image.iter().map(|&value| value as f32));
            looks.push(Look { identity, photo: looks.len(), expression });
        }
    }
    let groups = [(0..sizes[0]).collect(), (sizes[0]..sizes[0] + sizes[1]).collect()];
    (DMatrix::from_vec(PIXELS, looks.len(), images), looks, groups)
}

fn study(sizes: [usize; 2], planted: bool, seed: u64) -> (Looks, Groups) {
    let (mut images, looks, groups) = faces(sizes, planted, seed);
    (Looks::new(&mut images, looks).unwrap(), groups)
}

fn supported(result: &Narrowing, claim: Claim, rule: Rule) -> bool {
    result.findings.iter().any(|finding| (finding.claim, finding.rule, finding.supported) == (claim, rule, true))
}

/// The log-density inside the subspace and outside it, from the covariance of the pixels themselves.
fn literal_density(images: &DMatrix<f64>, training: &[(usize, usize)], test: &DVector<f64>) -> (f64, f64) {
    let both_signs =
        training.iter().flat_map(|&(a, b)| [images.column(a) - images.column(b), images.column(b) - images.column(a)]);
    let differences = DMatrix::from_columns(&both_signs.collect_vec());
    let eigen = (&differences * differences.transpose() / differences.ncols() as f64).symmetric_eigen();
    let order = (0..PIXELS).sorted_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a])).collect_vec();
    let rho = order[3..].iter().map(|&axis| eigen.eigenvalues[axis]).sum::<f64>() / (PIXELS - 3) as f64;
    let gaussian = |axis: usize, variance: f64| {
        -0.5 * (eigen.eigenvectors.column(axis).dot(test).powi(2) / variance + (std::f64::consts::TAU * variance).ln())
    };
    (
        order[..3].iter().map(|&axis| gaussian(axis, eigen.eigenvalues[axis])).sum(),
        order[3..].iter().map(|&axis| gaussian(axis, rho)).sum(),
    )
}

#[test]
fn log_odds_from_the_gram_matrix_equal_those_from_the_pixels() {
    let (mut images, looks, groups) = faces([45, 12], true, 1);
    let raw = images.clone().cast::<f64>();
    let standardised = raw.column_iter().map(|image| image.add_scalar(-image.mean()) / image.variance().sqrt());
    let (pixels, looks) = (DMatrix::from_columns(&standardised.collect_vec()), Looks::new(&mut images, looks).unwrap());
    let draw = Draw::new(&looks, &groups, &Design { exposure: 32, ..Design::default() }, 0);
    for training in &draw.extra {
        let [mut intra, mut extra] =
            [&draw.intra, training].map(|pairs| Projector::fit(&looks, pairs.clone(), 3).unwrap());
        let trials = draw.trials.iter().flatten().step_by(20);
        for (a, b) in trials.flat_map(|trial| [(trial.familiarised, trial.familiar), (trial.familiarised, trial.novel)])
        {
            let difference = pixels.column(a) - pixels.column(b);
            let [within, between] = [&draw.intra, training].map(|pairs| literal_density(&pixels, pairs, &difference));
            let evidence = Evidence::of(&mut intra, &mut extra, (a, b));
            let expected =
                [between.0 - within.0, between.0 + between.1 - within.0 - within.1, difference.norm_squared()];
            assert_relative_eq!(Rule::ALL.map(|rule| evidence.score(rule))[..], expected[..], epsilon = 1e-4);
        }
    }
}

#[test]
fn draws_follow_the_papers_design_and_never_test_a_trained_face() {
    let (looks, groups) = study([100, 40], false, 1);
    let person = |look| looks.look(look).identity;
    for (exposure, others, other_pairs) in [(16, 2, 1), (32, 4, 6), (64, 7, 21)] {
        let draw = Draw::new(&looks, &groups, &Design { exposure, ..Design::default() }, 3);
        assert_eq!(draw.trained.each_ref().map(Vec::len), [exposure - others, others]);
        assert!(draw.intra.len() == exposure && draw.intra.iter().all(|&(a, b)| a != b && person(a) == person(b)));
        for (pairs, expected) in
            draw.extra.iter().zip([[exposure, exposure, other_pairs], [2 * exposure, 0, other_pairs]])
        {
            let people = pairs.iter().map(|&(a, b)| [person(a).min(person(b)), person(a).max(person(b))]).collect_vec();
            assert!(people.iter().all_unique() && people.iter().all(|[a, b]| a != b));
            let with_others =
                |count| people.iter().filter(|pair| pair.iter().filter(|&&p| p >= 100).count() == count).count();
            assert_eq!([0, 1, 2].map(with_others), expected);
        }
        for (trials, group) in draw.trials.iter().zip(&groups) {
            assert_eq!(
                trials.iter().map(|trial| (trial.familiarised, trial.familiar, trial.novel)).unique().count(),
                50
            );
            let people =
                trials.iter().flat_map(|trial| [person(trial.familiar), person(trial.novel)]).unique().collect_vec();
            assert!(
                people.len() <= 25 && people.iter().all(|p| group.contains(p) && !draw.trained.concat().contains(p))
            );
            let expression = |look| looks.look(look).expression;
            assert!(trials.iter().all(|trial| expression(trial.novel_matched.unwrap()) == expression(trial.familiar)));
        }
    }
}

#[test]
fn a_planted_advantage_is_found_and_vanishes_in_the_shuffled_control() {
    let (looks, groups) = study([80, 60], true, 1);
    let run = || narrowing::run(&looks, &groups, &Design { iterations: 60, ..Design::default() }, &[32, 16]).unwrap();
    let result = on_threads(1, run);
    assert_eq!(result, on_threads(4, run));
    let claims = Claim::ALL.map(|claim| supported(&result, claim, Rule::Balas));
    assert_eq!(claims, [false, true, false, true], "{:?}", &result.findings[..4]);
    let control = &result.controls[0];
    assert!(control.shuffled.iter().all(|gap| gap.abs() < control.same_expression.unwrap().value), "{control:?}");
    assert_eq!((result.accuracy.len(), result.no_exposure.len()), (24, 12));
}

#[test]
fn each_claim_tests_the_difference_that_the_accuracy_table_shows() {
    let (looks, groups) = study([50, 20], true, 2);
    let result = narrowing::run(&looks, &groups, &Design { iterations: 20, ..Design::default() }, &[16, 32]).unwrap();
    let cell = |exposure, categories, group| {
        let wanted = (Rule::Balas, exposure, categories, group);
        let found =
            result.accuracy.iter().find(|cell| (cell.rule, cell.exposure, cell.categories, cell.group) == wanted);
        found.unwrap().accuracy.value
    };
    let gap = |exposure, categories| cell(exposure, categories, Group::Own) - cell(exposure, categories, Group::Other);
    let level = |exposure| iproduct!(Categories::ALL, Group::ALL).map(|(c, g)| cell(exposure, c, g)).sum::<f64>() / 4.0;
    let [absent, present] = Categories::ALL.map(|categories| (gap(16, categories) + gap(32, categories)) / 2.0);
    let expected = [level(32) - level(16), (absent + present) / 2.0, present - absent, gap(16, Categories::Present)];
    let found = result.findings[..4].iter().map(|finding| finding.difference.unwrap().value).collect_vec();
    assert_relative_eq!(found[..], expected[..], epsilon = 1e-12);
}

/// The share of random regroupings in which any rule is said to favour the own group.
fn false_advantages(sizes: [usize; 2], runs: u64, iterations: usize) -> f64 {
    let claims = |&seed: &u64| {
        let (looks, groups) = study(sizes, true, seed);
        let mut own = groups.concat();
        own.shuffle(&mut stream(seed, "labels", 0));
        let other = own.split_off(sizes[0]);
        let result =
            narrowing::run(&looks, &[own, other], &Design { iterations, seed, ..Design::default() }, &[16]).unwrap();
        Rule::ALL.iter().any(|&rule| supported(&result, Claim::OwnAdvantage, rule))
    };
    (0..runs).into_par_iter().filter(claims).count() as f64 / runs as f64
}

#[test]
fn shuffled_labels_rarely_show_an_advantage() {
    assert!(false_advantages([40, 10], 50, 30) <= 0.08);
}

#[test]
#[ignore = "takes a minute or two"]
fn soak_shuffled_labels_show_an_advantage_in_at_most_8_percent_of_runs() {
    for sizes in [[69, 9], [40, 40]] {
        let share = false_advantages(sizes, 400, 250);
        println!("groups of {sizes:?}: an advantage in {:.1}% of 400 runs", 100.0 * share);
        assert!(share <= 0.08);
    }
}

#[test]
fn an_exposure_too_large_for_the_groups_is_left_out_with_the_numbers_needed() {
    let (looks, groups) = study([69, 9], false, 1);
    let design = Design { iterations: 3, ..Design::default() };
    let result = narrowing::run(&looks, &groups, &design, &[16, 32, 64]).unwrap();
    assert_eq!(result.designs.iter().map(|design| design.exposure).collect_vec(), [16, 32]);
    assert!(result.left_out[0].contains("exposure 64 needs 62 own-group and 12 other-group"), "{:?}", result.left_out);
    assert!(
        narrowing::run(&looks, &groups, &design, &[2, 500]).unwrap_err().to_string().contains("exposure 500 needs")
    );
    assert!(narrowing::run(&looks, &[groups[0].clone(), groups[0].clone()], &design, &[16]).is_err());
    let points = sweep::sweep(&looks, &groups, &design).unwrap();
    let shares = points.iter().filter(|point| point.swept == sweep::Swept::OtherShare).map(|point| point.value);
    assert_eq!(shares.dedup().collect_vec(), [0.0, 0.1, 0.2]);
}

#[test]
fn the_bayesian_model_learns_nothing_from_the_people_that_it_scores() {
    let scores = |altered: usize| {
        let (mut images, looks, _) = faces([20, 0], false, 1);
        images.column_mut(2 * altered).iter_mut().take(40).for_each(|value| *value += 50.0);
        let images_of = (0..20).map(|person| vec![(2 * person, 0), (2 * person + 1, 1)]).collect();
        let bayes = Bayes {
            looks: Arc::new(Looks::new(&mut images, looks).unwrap()),
            faces: Faces { images: images_of },
            seed: 1,
        };
        assert!(
            bayes.distances(&(0..17).tuple_windows().collect_vec()).is_err(),
            "three people are too few to learn from"
        );
        bayes.distances(&[(0, 1), (2, 3)]).unwrap()[0]
    };
    assert_relative_eq!(scores(2), scores(3), epsilon = 1e-6);
    assert!((scores(2) - scores(10)).abs() > 0.1);
}
