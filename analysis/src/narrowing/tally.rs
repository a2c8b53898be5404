//! Accuracy kept by iteration and by identity, so that any contrast has an interval over both.

use itertools::Itertools;
use rand::RngExt;

use super::Groups;
use crate::random::stream;
use crate::stats::{Estimate, Source, mean, quantile, variance};

/// Balas's level.
pub const CONFIDENCE: f64 = 0.99;
const BOOTSTRAP_SAMPLES: usize = 1_000;

#[derive(Clone, Copy, Debug, Default)]
struct Count {
    right: f64,
    trials: f64,
}

impl Count {
    fn accuracy(self) -> Option<f64> {
        (self.trials > 0.0).then(|| self.right / self.trials)
    }
}

/// The trials of one cell of the design.
#[derive(Clone, Debug)]
pub(super) struct Tally {
    all: Count,
    by_iteration: Vec<Count>,
    /// The trials that each identity took part in, as the familiar face or the novel one.
    by_identity: Vec<Count>,
}

impl Tally {
    pub(super) fn new(iterations: usize, identities: usize) -> Self {
        let none = Count::default();
        Self { all: none, by_iteration: vec![none; iterations], by_identity: vec![none; identities] }
    }

    pub(super) fn add(&mut self, iteration: usize, people: [usize; 2], right: f64) {
        let [a, b] = self.by_identity.get_disjoint_mut(people).expect("a trial shows two people");
        for count in [&mut self.all, &mut self.by_iteration[iteration], a, b] {
            *count = Count { right: count.right + right, trials: count.trials + 1.0 };
        }
    }

    pub(super) fn accuracy(&self) -> Option<f64> {
        self.all.accuracy()
    }

    /// Balas's interval: the percentile bootstrap over iterations. It narrows without limit as they are added.
    pub(super) fn bootstrap(&self, resamples: &[Vec<u32>]) -> Option<(f64, f64)> {
        let accuracies = self.by_iteration.iter().map(|count| count.accuracy()).collect::<Option<Vec<_>>>()?;
        let means =
            resamples.iter().filter_map(|drawn| mean(drawn.iter().map(|&at| accuracies[at as usize]))).collect_vec();
        quantile(&means, 0.5 - CONFIDENCE / 2.0).zip(quantile(&means, 0.5 + CONFIDENCE / 2.0))
    }

    fn without(&self, identity: usize) -> Option<f64> {
        let own = self.by_identity[identity];
        Count { right: self.all.right - own.right, trials: self.all.trials - own.trials }.accuracy()
    }
}

/// The iterations in each bootstrap sample, drawn once for all cells.
pub(super) fn resamples(iterations: usize, seed: u64) -> Vec<Vec<u32>> {
    let mut random = stream(seed, "iteration bootstrap", 0);
    let mut sample = |_| (0..iterations).map(|_| random.random_range(0..iterations as u32)).collect();
    (0..BOOTSTRAP_SAMPLES).map(&mut sample).collect()
}

/// A weighted sum of cells' accuracies, with an interval over iterations and over each group's identities
/// (the jackknife: every trial that shows one person is left out in turn).
pub(super) fn contrast(terms: &[(f64, &Tally)], groups: &Groups) -> Option<Estimate> {
    let combine = |part: &dyn Fn(&Tally) -> Option<f64>| -> Option<f64> {
        terms.iter().map(|&(weight, tally)| Some(weight * part(tally)?)).sum()
    };
    let iterations = 0..terms.first()?.1.by_iteration.len();
    let by_iteration = iterations.filter_map(|at| combine(&|tally| tally.by_iteration[at].accuracy())).collect_vec();
    let jackknife = |people: &Vec<usize>| {
        let left_out = people.iter().filter_map(|&person| combine(&|tally| tally.without(person))).collect_vec();
        let count = left_out.len() as f64;
        Some(Source { variance: variance(&left_out)? * (count - 1.0).powi(2) / count, degrees_of_freedom: count - 1.0 })
    };
    let sources = [Source::of_mean(&by_iteration), jackknife(&groups[0]), jackknife(&groups[1])];
    Some(Estimate::new(combine(&Tally::accuracy)?, &sources, CONFIDENCE))
}
