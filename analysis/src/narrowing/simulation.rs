//! Runs one design: trains and tests the model in every iteration.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::draw::Draw;
use super::gaussian::{Evidence, Projector};
use super::tally::{Tally, resamples};
use super::{Categories, Design, Group, Groups, Looks, Rule};
use crate::Result;
use crate::panel::Pair;

/// Which novel face a trial used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Novel {
    /// Any look at the other person, as Balas did.
    Any,
    /// One with the expression of the familiar face beside it.
    Matched,
}

/// How difference images of one kind fall in the two subspaces, on average.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placements {
    /// The share of their squared length inside the intra-personal subspace.
    pub inside_intra: f64,
    /// The same for the extra-personal subspace.
    pub inside_extra: f64,
    /// Their squared Mahalanobis distance in the intra-personal subspace.
    pub distance_intra: f64,
    /// The same for the extra-personal subspace.
    pub distance_extra: f64,
}

/// All iterations of one design.
#[derive(Debug)]
pub(super) struct Simulation {
    pub(super) design: Design,
    tallies: Vec<Tally>,
    /// The iterations in each bootstrap sample, the same for every cell.
    pub(super) resamples: Vec<Vec<u32>>,
    /// For differences within one person, and between two.
    pub(super) placements: [Placements; 2],
}

/// One trial under one category condition.
struct Response {
    categories: Categories,
    group: Group,
    people: [usize; 2],
    familiar: Evidence,
    novel: [Option<Evidence>; 2],
}

impl Simulation {
    pub(super) fn run(looks: &Looks, groups: &Groups, design: &Design) -> Result<Self> {
        design.check(groups)?;
        let tallies = vec![Tally::new(design.iterations, looks.identities()); 2 * Rule::ALL.len() * 4];
        let resamples = resamples(design.iterations, design.seed);
        let mut simulation = Self { design: design.clone(), tallies, resamples, placements: Default::default() };
        // In batches, so that memory doesn't grow with the iterations.
        for first in (0..design.iterations).step_by(256) {
            let batch = first..design.iterations.min(first + 256);
            let respond = |iteration| responses(looks, &Draw::new(looks, groups, design, iteration), design.components);
            let responses: Vec<_> = batch.clone().into_par_iter().map(respond).collect::<Result<_>>()?;
            batch.zip(responses).for_each(|(iteration, responses)| simulation.count(iteration, &responses));
        }
        Ok(simulation)
    }

    fn count(&mut self, iteration: usize, responses: &[Response]) {
        let share = 1.0 / (responses.len() * self.design.iterations) as f64;
        for response in responses {
            for (kind, rule) in iproduct!([Novel::Any, Novel::Matched], Rule::ALL) {
                if let Some(novel) = &response.novel[kind as usize] {
                    let right = chooses(novel.score(rule), response.familiar.score(rule));
                    let cell = cell(kind, rule, response.categories, response.group);
                    self.tallies[cell].add(iteration, response.people, right);
                }
            }
            for (mean, evidence) in
                self.placements.iter_mut().zip([&response.familiar].into_iter().chain(&response.novel[0]))
            {
                mean.inside_intra += share * evidence.intra.inside;
                mean.inside_extra += share * evidence.extra.inside;
                mean.distance_intra += share * evidence.intra.mahalanobis;
                mean.distance_extra += share * evidence.extra.mahalanobis;
            }
        }
    }

    pub(super) fn tally(&self, novel: Novel, rule: Rule, categories: Categories, group: Group) -> &Tally {
        &self.tallies[cell(novel, rule, categories, group)]
    }
}

fn cell(novel: Novel, rule: Rule, categories: Categories, group: Group) -> usize {
    ((novel as usize * Rule::ALL.len() + rule as usize) * 2 + categories as usize) * 2 + group as usize
}

/// 1 if the first score is the higher, 0 if the second is, and a half for a tie.
pub fn chooses(first: f64, second: f64) -> f64 {
    if first == second { 0.5 } else { f64::from(first > second) }
}

fn responses(looks: &Looks, draw: &Draw, components: usize) -> Result<Vec<Response>> {
    let mut intra = Projector::fit(looks, draw.intra.clone(), components)?;
    let mut responses = Vec::new();
    for categories in Categories::ALL {
        let mut extra = Projector::fit(looks, draw.extra[categories as usize].clone(), components)?;
        for group in Group::ALL {
            responses.extend(draw.trials[group as usize].iter().map(|trial| {
                let mut against = |look| Evidence::of(&mut intra, &mut extra, (trial.familiarised, look));
                Response {
                    categories,
                    group,
                    people: [trial.familiar, trial.novel].map(|look| looks.look(look).identity),
                    familiar: against(trial.familiar),
                    novel: [Some(against(trial.novel)), trial.novel_matched.map(against)],
                }
            }));
        }
    }
    Ok(responses)
}

/// Each rule's score for pairs of looks, with categories present, averaged over the iterations that trained
/// on neither person. A pair that no iteration left out has none.
pub fn score_pairs(looks: &Looks, groups: &Groups, design: &Design, pairs: &[Pair]) -> Result<Vec<Option<[f64; 3]>>> {
    design.check(groups)?;
    let mut sums = vec![([0.0; 3], 0.0); pairs.len()];
    for iteration in 0..design.iterations {
        let Draw { trained, intra, extra: [_, extra], .. } = Draw::new(looks, groups, design, iteration);
        let mut seen = vec![false; looks.identities()];
        trained.iter().flatten().for_each(|&identity| seen[identity] = true);
        let mut intra = Projector::fit(looks, intra, design.components)?;
        let mut extra = Projector::fit(looks, extra, design.components)?;
        for (&(a, b), (sum, count)) in pairs.iter().zip(&mut sums) {
            if !seen[looks.look(a).identity] && !seen[looks.look(b).identity] {
                let evidence = Evidence::of(&mut intra, &mut extra, (a, b));
                sum.iter_mut().zip(Rule::ALL).for_each(|(sum, rule)| *sum += evidence.score(rule));
                *count += 1.0;
            }
        }
    }
    Ok(sums.into_iter().map(|(sums, count)| (count > 0.0).then(|| sums.map(|sum| sum / count))).collect_vec())
}
