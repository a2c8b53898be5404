//! Balas's (2012) Bayesian model of perceptual narrowing in visual paired comparisons.
//!
//! The model learns one Gaussian for differences between images of one person and another for differences
//! between people. After seeing A1, it should find A1 - B1 more like the second kind than A1 - A2.

mod account;
mod bayes;
mod claims;
mod design;
mod draw;
mod gaussian;
mod looks;
mod simulation;
pub mod sweep;
mod tally;

use itertools::{Itertools, iproduct};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use bayes::{Bayes, Trained};
pub use claims::{Claim, Finding};
pub use design::{COMPONENTS, Categories, Design, Group, Groups, Rule};
pub use draw::{Draw, Trial};
pub use gaussian::{Evidence, Projector, Subspace};
pub use looks::{Look, Looks};
pub use simulation::{Placements, chooses, score_pairs};

use self::claims::Cells;
use self::simulation::{Novel, Simulation};
use crate::random::stream;
use crate::stats::Estimate;
use crate::{Error, Result};

/// Random regroupings in the control. They share the main design's number of iterations.
const SHUFFLES: usize = 10;

/// One cell of the design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The rule.
    pub rule: Rule,
    /// People trained on.
    pub exposure: usize,
    /// The category condition.
    pub categories: Categories,
    /// The faces tested.
    pub group: Group,
    /// From 0 to 1, with a 99% interval over identities as well as iterations.
    pub accuracy: Estimate,
    /// Balas's 99% bootstrap interval, over iterations alone.
    pub over_iterations: (f64, f64),
}

/// The own group's advantage under one rule, and in the two controls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// The rule.
    pub rule: Rule,
    /// The gap in the main design.
    pub gap: Option<Estimate>,
    /// The gap when the novel face has the familiar one's expression.
    pub same_expression: Option<Estimate>,
    /// The gap in each random regrouping of the same people.
    pub shuffled: Vec<f64>,
}

/// What the model does on one pair of groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Narrowing {
    /// The exposures that were run, lowest first.
    pub designs: Vec<Design>,
    /// Why any others weren't.
    pub left_out: Vec<String>,
    /// The main design.
    pub accuracy: Vec<Accuracy>,
    /// His control, with no other-group face in training.
    pub no_exposure: Vec<Accuracy>,
    /// The main design with a novel face that has the familiar one's expression.
    pub same_expression: Vec<Accuracy>,
    /// His claims under each rule.
    pub findings: Vec<Finding>,
    /// The controls for the own group's advantage.
    pub controls: Vec<Controls>,
    /// Where differences within one person, and between two, fall at the lowest exposure.
    pub placements: [Placements; 2],
}

/// Runs `base` at each exposure that the groups are large enough for, with the controls.
pub fn run(looks: &Looks, groups: &Groups, base: &Design, exposures: &[usize]) -> Result<Narrowing> {
    let designs = exposures.iter().sorted().dedup().map(|&exposure| Design { exposure, ..base.clone() });
    let (designs, left_out): (Vec<_>, Vec<_>) =
        designs.map(|design| design.check(groups).map(|()| design).map_err(|why| why.to_string())).partition_result();
    if designs.is_empty() {
        return Err(Error::TooLittle(left_out.join("; ")));
    }
    let main = simulate(looks, groups, &designs)?;
    let unexposed = designs.iter().map(|design| Design { other_share: 0.0, ..design.clone() });
    let unexposed = unexposed.filter(|design| design.check(groups).is_ok()).collect_vec();
    let shuffled: Vec<_> = (0..SHUFFLES).map(|index| shuffled_gaps(looks, groups, &designs, index)).try_collect()?;

    let cells = |novel, rule| Cells { simulations: &main, groups, novel, rule };
    let controls = Rule::ALL.map(|rule| Controls {
        rule,
        gap: cells(Novel::Any, rule).gap(),
        same_expression: cells(Novel::Matched, rule).gap(),
        shuffled: shuffled.iter().filter_map(|gaps| gaps[rule as usize]).collect(),
    });
    Ok(Narrowing {
        accuracy: accuracies(&main, Novel::Any, groups),
        no_exposure: accuracy(looks, groups, &unexposed)?,
        same_expression: accuracies(&main, Novel::Matched, groups),
        findings: iproduct!(Rule::ALL, Claim::ALL).map(|(rule, claim)| cells(Novel::Any, rule).test(claim)).collect(),
        controls: controls.into(),
        placements: main[0].placements,
        designs,
        left_out,
    })
}

/// The accuracy in each cell of these designs, with no claims or controls.
pub fn accuracy(looks: &Looks, groups: &Groups, designs: &[Design]) -> Result<Vec<Accuracy>> {
    Ok(accuracies(&simulate(looks, groups, designs)?, Novel::Any, groups))
}

fn simulate(looks: &Looks, groups: &Groups, designs: &[Design]) -> Result<Vec<Simulation>> {
    let everyone = groups.concat();
    if !everyone.iter().all_unique() || everyone.iter().any(|&identity| looks.of(identity).len() < 2) {
        return Err(Error::Mismatch("the two groups must be different people, with two looks at each".into()));
    }
    designs.par_iter().map(|design| Simulation::run(looks, groups, design)).collect()
}

fn accuracies(simulations: &[Simulation], novel: Novel, groups: &Groups) -> Vec<Accuracy> {
    let cells = iproduct!(Rule::ALL, simulations, Categories::ALL, Group::ALL);
    let cells = cells.filter(|(_, simulation, categories, _)| simulation.design.conditions().contains(categories));
    let describe = |(rule, simulation, categories, group): (_, &Simulation, _, _)| {
        let tally = simulation.tally(novel, rule, categories, group);
        let accuracy = tally::contrast(&[(1.0, tally)], groups)?.within(0.0, 1.0);
        let (exposure, over_iterations) = (simulation.design.exposure, tally.bootstrap(&simulation.resamples)?);
        Some(Accuracy { rule, exposure, categories, group, accuracy, over_iterations })
    };
    cells.collect_vec().into_par_iter().filter_map(describe).collect()
}

/// Each rule's gap after dealing the same people into two groups of the same sizes.
fn shuffled_gaps(looks: &Looks, groups: &Groups, designs: &[Design], index: usize) -> Result<[Option<f64>; 3]> {
    let mut own = groups.concat();
    own.shuffle(&mut stream(designs[0].seed, "shuffled groups", index as u64));
    let other = own.split_off(groups[0].len());
    let groups = [own, other];
    let brief =
        designs.iter().map(|design| Design { iterations: design.iterations.div_ceil(SHUFFLES), ..design.clone() });
    let simulations = simulate(looks, &groups, &brief.collect_vec())?;
    Ok(Rule::ALL
        .map(|rule| Some(Cells { simulations: &simulations, groups: &groups, novel: Novel::Any, rule }.gap()?.value)))
}
