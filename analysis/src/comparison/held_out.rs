//! Held-out fits over all splits and resamples, and the test that generalises over faces and participants.

use itertools::Itertools;
use rayon::prelude::*;

use super::halves::{Halves, Outcome};
use super::resample::{CHUNK, Resampler, Targets};
use super::splits::{self, Split};
use super::{Candidate, Settings};
use crate::panel::Panel;
use crate::stats::{Estimate, Source, mean, variance, varies};
use crate::{Error, Result};

/// Pairs x resamples held in memory at a time.
const BATCH_CELLS: usize = 64_000_000;
const CONFIDENCE: f64 = 0.95;
/// A bootstrap sample's mean carries the participants' noise twice, which shrinks its fits, and their variance
/// by about `n / (n + 5)`. The 5 was measured in null worlds other than those that check the test.
const SHRINKAGE: f64 = 5.0;

/// Every model's held-out fits. Enough for a simulation; [`compare`](super::compare) adds the rest.
#[derive(Debug)]
pub struct HeldOut {
    pub(super) splits: Vec<Split>,
    pub(super) observed: Vec<f64>,
    pub(super) participants: usize,
    /// By model, then split.
    pub(super) outcomes: Vec<Vec<Outcome>>,
    /// By model: the mean fit in each bootstrap sample, and then in each permutation.
    resampled: Vec<Vec<f64>>,
    bootstraps: usize,
}

impl HeldOut {
    /// Says what a panel lacks, if [`Self::fit`] would refuse it. That saves fitting the models first.
    pub fn check(panel: &Panel, settings: &Settings) -> Result<()> {
        splits::draw(panel, settings.splits.max(1), settings.seed).and_then(|_| check_variation(panel, &panel.means()))
    }

    /// Selects and scores each candidate on each split of a panel of dissimilarities.
    pub fn fit(panel: &Panel, candidates: &[Candidate], settings: &Settings) -> Result<Self> {
        let splits = splits::draw(panel, settings.splits.max(1), settings.seed)?;
        let observed = panel.means();
        check_variation(panel, &observed)?;
        let resampler = Resampler::new(panel, &observed, settings);
        let total = settings.resamples + settings.permutations;
        let batch = (BATCH_CELLS / observed.len() / CHUNK).max(1) * CHUNK;
        let mut outcomes = vec![Vec::new(); candidates.len()];
        let mut resampled = vec![vec![0.0; total]; candidates.len()];
        for first in (0..total.max(1)).step_by(batch) {
            let resamples: Vec<_> =
                (first..total.min(first + batch)).into_par_iter().map(|i| resampler.draw(i)).collect();
            for split in &splits {
                let [select, test] =
                    [&split.select, &split.test].map(|half| Targets::chunks(&resamples, half, settings.fit));
                let models = candidates.par_iter().zip(&mut outcomes).zip(&mut resampled);
                models.try_for_each(|((candidate, outcomes), resampled)| {
                    let halves = Halves::new(candidate.model.as_ref(), split, settings)?;
                    if first == 0 {
                        outcomes.push(halves.observe(&observed)?);
                    }
                    for (mean, fit) in resampled[first..].iter_mut().zip(halves.refit(&select, &test)) {
                        *mean += fit / splits.len() as f64;
                    }
                    Ok::<_, Error>(())
                })?;
            }
        }
        let participants = resampler.participants();
        Ok(Self { splits, observed, participants, outcomes, resampled, bootstraps: settings.resamples })
    }

    /// One model's held-out fit on each split.
    pub fn fits(&self, model: usize) -> Vec<f64> {
        self.outcomes[model].iter().map(|outcome| outcome.fit.r_test).collect()
    }

    /// One model's mean held-out fit in each bootstrap sample of participants.
    pub fn bootstrap(&self, model: usize) -> &[f64] {
        &self.resampled[model][..self.bootstraps]
    }

    /// On each split, the mean fit of the models `plus` less that of the models `minus` (which may be none).
    pub fn differences(&self, plus: &[usize], minus: &[usize]) -> Vec<f64> {
        differences(self.splits.len(), plus, minus, |model, split| self.outcomes[model][split].fit.r_test)
    }

    /// The mean of [`Self::differences`], with a 95% interval over both faces and participants.
    pub fn estimate(&self, plus: &[usize], minus: &[usize]) -> Estimate {
        let by_split = self.differences(plus, minus);
        let by_sample = differences(self.bootstraps, plus, minus, |model, sample| self.resampled[model][sample]);
        let (faces, people) = (faces_error(&by_split), self.participants as f64);
        let participants = variance(&by_sample).filter(|_| people > 1.0).map(|variance| Source {
            variance: variance * (people + SHRINKAGE) / (people - 1.0),
            degrees_of_freedom: people - 1.0,
        });
        Estimate::new(mean(by_split).unwrap_or(0.0), &[faces, participants], CONFIDENCE)
    }

    /// One model's mean fit with all of its features, with a 95% interval over faces alone.
    pub(super) fn all_features(&self, model: usize) -> Estimate {
        let fits = self.outcomes[model].iter().map(|outcome| outcome.fit.r_test_all).collect_vec();
        Estimate::new(mean(fits.iter().copied()).unwrap_or(0.0), &[faces_error(&fits)], CONFIDENCE)
    }

    /// How often shuffled labels fit as well, with selection run again each time.
    pub fn p_against_chance(&self, model: usize) -> Option<f64> {
        let (permuted, fit) = (&self.resampled[model][self.bootstraps..], mean(self.fits(model))?);
        // Resamples are scored in single precision.
        let as_good = permuted.iter().filter(|&&other| other >= fit - 1e-6).count();
        (!permuted.is_empty()).then(|| (as_good + 1) as f64 / (permuted.len() + 1) as f64)
    }
}

/// Splits overlap, so more of them don't bring more faces (Nadeau & Bengio 2003).
fn faces_error(by_split: &[f64]) -> Option<Source> {
    let splits = by_split.len() as f64;
    Some(Source { variance: variance(by_split)? * (1.0 / splits + 1.0), degrees_of_freedom: splits - 1.0 })
}

fn differences(count: usize, plus: &[usize], minus: &[usize], fit: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let side = |models: &[usize], index| mean(models.iter().map(|&model| fit(model, index))).unwrap_or(0.0);
    (0..count).map(|index| side(plus, index) - side(minus, index)).collect()
}

fn check_variation(panel: &Panel, observed: &[f64]) -> Result<()> {
    let differ = |values: &[f64]| {
        let (count, centre) = (values.len() as f64, mean(values.iter().copied()).unwrap_or(0.0));
        variance(values).is_some_and(|variance| varies(variance * count, count, centre))
    };
    let answers = |participant| panel.cells(participant).iter().map(|cell| cell.1).collect_vec();
    if differ(observed) && (0..panel.participants().len()).any(|participant| differ(&answers(participant))) {
        return Ok(());
    }
    Err(Error::TooLittle(
        "the responses do not vary from pair to pair (did everyone press one key?), so no model can be fitted".into(),
    ))
}
