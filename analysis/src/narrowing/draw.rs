//! One iteration's training faces and test trials. Both category conditions share them.

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom, index};
use rand::{Rng, RngExt};

use super::{Design, Groups, Looks};
use crate::panel::Pair;
use crate::random::stream;

const TRIALS: usize = 50;
const MOST_TESTED: usize = 25;
/// Untrained identities that each group needs.
pub const FEWEST_TESTED: usize = 5;

/// A visual paired comparison, as looks: familiarised with A1, then shown A2 and B1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    /// A1.
    pub familiarised: usize,
    /// A2: the same person again.
    pub familiar: usize,
    /// B1: someone else.
    pub novel: usize,
    /// For the control: that other person with A2's expression, if there is such a look.
    pub novel_matched: Option<usize>,
}

/// Everything random in one iteration. Arrays hold the own group and the other, or categories absent and present.
#[derive(Clone, Debug)]
pub struct Draw {
    /// The identities trained on.
    pub trained: [Vec<usize>; 2],
    /// Pairs of looks at one person.
    pub intra: Vec<Pair>,
    /// Pairs of looks at two people.
    pub extra: [Vec<Pair>; 2],
    /// Trials on identities that weren't trained on.
    pub trials: [Vec<Trial>; 2],
}

impl Draw {
    /// The draw for one iteration of a design that [`Design::check`] has passed.
    pub fn new(looks: &Looks, groups: &Groups, design: &Design, iteration: usize) -> Self {
        let random = &mut stream(design.seed, &format!("narrowing {}", design.exposure), iteration as u64);
        let sizes = design.trained();
        let mut trained = groups.clone();
        let tested = [0, 1].map(|group| {
            trained[group].shuffle(random);
            trained[group].split_off(sizes[group]).into_iter().take(MOST_TESTED).collect_vec()
        });
        let [own, other] = &trained;
        let n = design.exposure;
        let intra = own.iter().chain(other).map(|&identity| looks.two(identity, random)).collect();
        let mut own_pairs = distinct_pairs(own, 2 * n, random);
        let more_own = own_pairs.split_off(n.min(own_pairs.len()));
        let shared = [own_pairs, distinct_pairs(other, n, random)].concat();
        let crossings = index::sample(random, own.len() * other.len(), n.min(own.len() * other.len()));
        let across = crossings.iter().map(|at| (own[at % own.len()], other[at / own.len()])).collect_vec();
        let [shared, across, more_own] = [shared, across, more_own].map(|people| looks_at(looks, &people, random));
        let extra = [[shared.as_slice(), &across].concat(), [shared, more_own].concat()];
        Self { intra, extra, trials: tested.map(|people| trials(looks, &people, random)), trained }
    }
}

/// `count` distinct pairs of these people in random order, or as many as there are.
pub(super) fn distinct_pairs(people: &[usize], count: usize, random: &mut impl Rng) -> Vec<Pair> {
    let all = people.len() * people.len().saturating_sub(1) / 2;
    let pair = |number: usize| {
        let second = (8 * number + 1).isqrt().div_ceil(2);
        (people[number - second * (second - 1) / 2], people[second])
    };
    index::sample(random, all, count.min(all)).iter().map(pair).collect()
}

/// A random look at each person of each pair.
pub(super) fn looks_at(looks: &Looks, people: &[Pair], random: &mut impl Rng) -> Vec<Pair> {
    people.iter().map(|&(a, b)| (looks.any(a, random), looks.any(b, random))).collect()
}

/// Five people with two looks each allow 80 distinct trials, so this ends.
fn trials(looks: &Looks, people: &[usize], random: &mut impl Rng) -> Vec<Trial> {
    let mut trials: Vec<Trial> = Vec::with_capacity(TRIALS);
    while trials.len() < TRIALS {
        let first = random.random_range(0..people.len());
        let other = people[(first + random.random_range(1..people.len())) % people.len()];
        let ((familiarised, familiar), novel) = (looks.two(people[first], random), looks.any(other, random));
        let matches = |look: &&usize| looks.look(**look).expression == looks.look(familiar).expression;
        let novel_matched = looks.of(other).iter().filter(matches).collect_vec().choose(random).map(|&&look| look);
        if !trials.iter().any(|old| (old.familiarised, old.familiar, old.novel) == (familiarised, familiar, novel)) {
            trials.push(Trial { familiarised, familiar, novel, novel_matched });
        }
    }
    trials
}
