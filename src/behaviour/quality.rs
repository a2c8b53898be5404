//! Signs of whether a participant was doing the task.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::trials::Trial;
use super::{Detection, Measure};
use crate::analysis::stats::{mean, pearson, quantile};
use crate::log::Phase;

/// One participant's data at a glance. What their trials can't show is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// Their id.
    pub participant: String,
    /// Test trials that were shown as planned and answered.
    pub trials: usize,
    /// The correlation of their different-person pairs with the mean of the other participants.
    pub consistency: Option<f64>,
    /// Different-person trials that they answered a second time.
    pub repeats: usize,
    /// The correlation of the first answers with the second.
    pub repeat_reliability: Option<f64>,
    /// The share of second answers that equal the first.
    pub repeat_agreement: Option<f64>,
    /// The share of catch trials answered rightly.
    pub catch_accuracy: Option<f64>,
    /// Of test trials.
    pub median_rt_ms: Option<f64>,
    /// The share of test trials answered faster than the protocol's `too_fast_ms`.
    pub too_fast_share: Option<f64>,
    /// The longest stretch of one answer.
    pub longest_same_key_run: usize,
    /// Whether all their test answers were the same.
    pub one_answer_only: bool,
    /// Screen refreshes missed in their sessions.
    pub dropped_frames: Option<usize>,
    /// For same/different answers.
    pub detection: Option<Detection>,
    /// Why they are left out of analyses.
    pub excluded: Option<String>,
}

impl Quality {
    /// All that follows from the participant's own trials.
    pub(super) fn of(participant: &str, trials: &[Trial], measure: Measure, too_fast_ms: f64) -> Self {
        let tests = || trials.iter().filter(|trial| trial.phase == Phase::Test);
        let times = tests().filter_map(|trial| trial.rt_ms).collect_vec();
        let catches = trials.iter().filter(|trial| trial.phase == Phase::Catch).filter_map(|trial| trial.correct);
        let runs = trials.chunk_by(|a, b| a.source == b.source && a.value == b.value);
        let repeats = repeats(trials);
        let answers = tests().map(|trial| (trial.is_same_person(), trial.value));
        Self {
            participant: participant.to_owned(),
            trials: tests().count(),
            repeats: repeats.len(),
            repeat_reliability: pearson(repeats.iter().copied()),
            repeat_agreement: mean(repeats.iter().map(|(first, second)| f64::from(first == second))),
            catch_accuracy: mean(catches.map(f64::from)),
            median_rt_ms: quantile(&times, 0.5),
            too_fast_share: mean(times.iter().map(|&time| f64::from(time < too_fast_ms))),
            longest_same_key_run: runs.map(<[Trial]>::len).max().unwrap_or(0),
            one_answer_only: tests().count() > 2 && tests().map(|trial| trial.value).all_equal(),
            detection: if measure == Measure::SameDifferent { Detection::of(answers) } else { None },
            ..Self::default()
        }
    }
}

/// Each repeated answer, after the one before it to the same two images.
fn repeats(trials: &[Trial]) -> Vec<(f64, f64)> {
    let mut last = HashMap::with_capacity(trials.len());
    let with_earlier = |trial: &Trial| {
        let [a, b] = trial.faces.map(u64::from);
        let earlier = last.insert(a.min(b) << 32 | a.max(b), trial.value)?;
        trial.may_repeat.then_some((earlier, trial.value))
    };
    trials.iter().filter(|trial| !trial.is_same_person()).filter_map(with_earlier).collect()
}
