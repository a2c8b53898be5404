//! A panel of participants' judgements of identity pairs, and the group's matrix.
//!
//! ```
//! use facespace_analysis::panel::{Judgement, Panel};
//!
//! let rating = |participant, a, b, value| Judgement { participant, a, b, value };
//! let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
//! let ratings = [rating(0, 0, 1, 2.0), rating(0, 1, 0, 4.0), rating(1, 0, 1, 5.0)];
//! let panel = Panel::new(names(&["Ann", "Bo"]), names(&["p1", "p2"]), ratings);
//! assert_eq!(panel.means(), [4.0]);
//! ```

use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::random::stream;
use crate::stats::{mean, pearson, spearman_brown};

/// Two identities, by position in a list of labels, the lower first.
pub type Pair = (usize, usize);

/// One response to one pair, in either order.
#[derive(Clone, Copy, Debug)]
pub struct Judgement {
    /// Position among the participants.
    pub participant: usize,
    /// Position among the identities.
    pub a: usize,
    /// Position among the identities.
    pub b: usize,
    /// The rating, answer or time.
    pub value: f64,
}

/// Each participant's mean for each pair that they judged. A pair that nobody judged isn't there.
#[derive(Clone, Debug)]
pub struct Panel {
    identities: Vec<String>,
    participants: Vec<String>,
    pairs: Vec<Pair>,
    counts: Vec<usize>,
    cells: Vec<Vec<(usize, f64)>>,
}

impl Panel {
    /// Averages each participant's judgements of each pair.
    pub fn new(
        identities: Vec<String>,
        participants: Vec<String>,
        judgements: impl IntoIterator<Item = Judgement>,
    ) -> Self {
        let n = identities.len();
        let mut by_participant = vec![Vec::new(); participants.len()];
        let mut square = vec![0; n * n];
        for Judgement { participant, a, b, value } in judgements {
            let cell = a.min(b) * n + a.max(b);
            square[cell] += 1;
            by_participant[participant].push((cell, value));
        }
        // The square holds counts until here, and positions among the judged pairs afterwards.
        let (mut pairs, mut counts) = (Vec::new(), Vec::new());
        for (cell, count) in square.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
            counts.push(std::mem::replace(count, pairs.len()));
            pairs.push((cell / n, cell % n));
        }
        let average = |mut own: Vec<(usize, f64)>| {
            own.sort_by_key(|&(cell, _)| cell);
            let repeats = own.chunk_by(|a, b| a.0 == b.0);
            repeats.filter_map(|same| Some((square[same[0].0], mean(same.iter().map(|j| j.1))?))).collect()
        };
        Self { identities, participants, pairs, counts, cells: by_participant.into_iter().map(average).collect() }
    }

    /// The same panel on another scale, such as similarity turned into dissimilarity.
    pub fn map(mut self, convert: impl Fn(f64) -> f64) -> Self {
        self.cells.iter_mut().flatten().for_each(|(_, value)| *value = convert(*value));
        self
    }

    /// The identities' labels.
    pub fn identities(&self) -> &[String] {
        &self.identities
    }

    /// The participants' labels.
    pub fn participants(&self) -> &[String] {
        &self.participants
    }

    /// The judged pairs, in order.
    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    /// How many judgements each of [`Self::pairs`] had.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// One participant's means, each with its position in [`Self::pairs`].
    pub fn cells(&self, participant: usize) -> &[(usize, f64)] {
        &self.cells[participant]
    }

    /// The group's value for each of [`Self::pairs`].
    pub fn means(&self) -> Vec<f64> {
        self.weighted_means(&vec![1.0; self.cells.len()]).into_iter().flatten().collect()
    }

    /// The group's values with each participant counted `weights` times; `None` where that leaves nobody.
    ///
    /// This is the least-squares fit of participant + pair, which on complete data is the plain mean.
    pub fn weighted_means(&self, weights: &[f64]) -> Vec<Option<f64>> {
        let totals = self.judges(weights);
        let mut sums = self.sum_by_pair(weights, |_, value| value);
        if self.cells.iter().any(|own| own.len() < self.pairs.len()) {
            let offsets = self.offsets(weights, &totals, &sums);
            sums = self.sum_by_pair(weights, |participant, value| value - offsets[participant]);
        }
        sums.iter().zip(&totals).map(|(sum, &total)| (total > 0.0).then(|| sum / total)).collect()
    }

    /// How many participants judged each pair, with each counted `weights` times.
    pub fn judges(&self, weights: &[f64]) -> Vec<f64> {
        self.sum_by_pair(weights, |_, _| 1.0)
    }

    /// The same participants on some of the pairs.
    pub fn restricted(&self, keep: impl Fn(Pair) -> bool) -> Self {
        let kept = (0..self.pairs.len()).filter(|&pair| keep(self.pairs[pair])).collect_vec();
        let renumber = |&(pair, value): &(usize, f64)| Some((kept.binary_search(&pair).ok()?, value));
        Self {
            identities: self.identities.clone(),
            participants: self.participants.clone(),
            pairs: kept.iter().map(|&pair| self.pairs[pair]).collect(),
            counts: kept.iter().map(|&pair| self.counts[pair]).collect(),
            cells: self.cells.iter().map(|own| own.iter().filter_map(renumber).collect()).collect(),
        }
    }

    fn sum_by_pair(&self, weights: &[f64], term: impl Fn(usize, f64) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.pairs.len()];
        for (participant, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            for &(pair, value) in &self.cells[participant] {
                sums[pair] += weight * term(participant, value);
            }
        }
        sums
    }

    /// Each participant's offset, by conjugate gradients on the normal equations with the pairs solved out.
    /// Offsets average to zero within each set of participants that shared pairs connect.
    fn offsets(&self, weights: &[f64], totals: &[f64], sums: &[f64]) -> Vec<f64> {
        let count = self.cells.len();
        let size = (0..count).map(|p| weights[p] * self.cells[p].len() as f64).collect_vec();
        let dot = |a: &[f64], b: &[f64]| (0..count).map(|p| size[p] * a[p] * b[p]).sum::<f64>();
        let own_mean = |p: usize, term: &dyn Fn(usize, f64) -> f64| {
            let terms = self.cells[p].iter().map(|&(pair, value)| term(pair, value));
            if size[p] > 0.0 { mean(terms).unwrap_or(0.0) } else { 0.0 }
        };
        let mut residual = (0..count).map(|p| own_mean(p, &|pair, y| y - sums[pair] / totals[pair])).collect_vec();
        let (mut offsets, mut direction) = (vec![0.0; count], residual.clone());
        let mut error = dot(&residual, &residual);
        let enough = 1e-22 * (0..count).map(|p| size[p] * own_mean(p, &|_, y| y * y)).sum::<f64>();
        for _ in 0..2 * count {
            if error <= enough {
                break;
            }
            let shared = self.sum_by_pair(weights, |p, _| direction[p]);
            let moved = |p| own_mean(p, &|pair, _| direction[p] - shared[pair] / totals[pair]);
            let moved = (0..count).map(moved).collect_vec();
            let step = error / dot(&direction, &moved);
            for p in 0..count {
                offsets[p] += step * direction[p];
                residual[p] -= step * moved[p];
            }
            let previous = std::mem::replace(&mut error, dot(&residual, &residual));
            direction = (0..count).map(|p| residual[p] + error / previous * direction[p]).collect();
        }
        offsets
    }

    /// For each participant: their own value and the rest's, for each pair that both judged, after its position.
    pub fn against_the_rest(&self) -> Vec<Vec<(usize, f64, f64)>> {
        let everyone = vec![1.0; self.cells.len()];
        let totals = self.judges(&everyone);
        let offsets = self.offsets(&everyone, &totals, &self.sum_by_pair(&everyone, |_, value| value));
        let sums = self.sum_by_pair(&everyone, |participant, value| value - offsets[participant]);
        let one = |(own, offset): (&Vec<(usize, f64)>, &f64)| {
            let shared = own.iter().filter(|&&(pair, _)| totals[pair] > 1.0);
            shared.map(|&(pair, y)| (pair, y, (sums[pair] - (y - offset)) / (totals[pair] - 1.0))).collect()
        };
        self.cells.iter().zip(&offsets).map(one).collect()
    }

    /// Each participant's correlation with the mean of the rest.
    pub fn consistency(&self) -> Vec<Option<f64>> {
        self.against_the_rest().iter().map(|cells| pearson(cells.iter().map(|&(_, own, rest)| (own, rest)))).collect()
    }

    /// The reliability of the group's matrix: random halves of the participants, corrected by Spearman-Brown.
    pub fn split_half_reliability(&self, seed: u64) -> Option<f64> {
        const HALVINGS: u64 = 50;
        let count = self.cells.len();
        // The noise in a mean goes as one over its judges. Halves have twice as much only on complete data:
        // otherwise they share just the pairs with the most judges.
        let noise = mean(self.judges(&vec![1.0; count]).iter().map(|judges| judges.recip()))?;
        let halving = |index| {
            let mut first = (0..count).map(|p| (p % 2) as f64).collect_vec();
            first.shuffle(&mut stream(seed, "participant halves", index));
            let second = first.iter().map(|weight| 1.0 - weight).collect_vec();
            let half = |weights: &[f64]| self.weighted_means(weights).into_iter().zip(self.judges(weights));
            let shared =
                half(&first).zip(half(&second)).filter_map(|((a, m), (b, n))| Some((a.zip(b)?, (m * n).sqrt())));
            let (means, judges): (Vec<_>, Vec<f64>) = shared.unzip();
            Some((pearson(means)?, mean(judges.into_iter().map(f64::recip))?))
        };
        let (correlations, noises): (Vec<f64>, Vec<f64>) = (0..HALVINGS).into_par_iter().filter_map(halving).unzip();
        Some(spearman_brown(mean(correlations)?, mean(noises)? / noise))
    }
}
