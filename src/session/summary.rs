//! What the experimenter should know before the participant leaves.

use itertools::Itertools;

use crate::analysis::stats::quantile;
use crate::log::{Status, TrialRow};
use crate::protocol::{Phase, Protocol};

/// So many out of so many.
pub type Count = (usize, usize);

/// The quality of one session's rows, without practice.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Each response and how many test trials got it.
    pub responses: Vec<(String, usize)>,
    /// Catch trials answered rightly.
    pub catch: Count,
    /// Same-person test trials answered rightly, where there is a right answer.
    pub same_correct: Count,
    /// Different-person test trials answered rightly.
    pub different_correct: Count,
    /// Of the answered trials.
    pub median_rt_ms: Option<f64>,
    /// Answers too fast to be judgements.
    pub too_fast: usize,
    /// Trials with no answer before the deadline.
    pub timeouts: usize,
    /// Showings whose faces were not on time.
    pub badly_timed: usize,
    /// Showings that Escape or a loss of focus cut short.
    pub interrupted: usize,
    /// Refreshes missed during trials.
    pub dropped_frames: usize,
}

impl Summary {
    /// Counts these rows.
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a TrialRow>, protocol: &Protocol) -> Self {
        let rows = rows.into_iter().filter(|row| row.phase != Phase::Practice).collect_vec();
        let with_status = |statuses: &[Status]| rows.iter().filter(|row| statuses.contains(&row.status)).count();
        let answered = rows.iter().filter(|row| row.status == Status::Ok).collect_vec();
        let correct = |among: &dyn Fn(&TrialRow) -> bool| {
            let marks = answered.iter().filter(|row| among(row)).filter_map(|row| row.correct);
            marks.fold((0, 0), |(right, all), mark| (right + usize::from(mark), all + 1))
        };
        let responses =
            (0..protocol.response.keys.len()).map(|answer| protocol.kind.response(answer)).map(|response| {
                let count = rows.iter().filter(|row| row.counts() && row.response.as_ref() == Some(&response)).count();
                (response, count)
            });
        let times = answered.iter().filter_map(|row| row.rt_ms).collect_vec();
        Self {
            responses: responses.collect(),
            catch: correct(&|row| row.phase == Phase::Catch),
            same_correct: correct(&|row| row.counts() && row.identity_a == row.identity_b),
            different_correct: correct(&|row| row.counts() && row.identity_a != row.identity_b),
            median_rt_ms: quantile(&times, 0.5),
            too_fast: times.iter().filter(|&&time| time < protocol.exclusion.too_fast_limit_ms()).count(),
            timeouts: with_status(&[Status::Timeout]),
            badly_timed: with_status(&[Status::BadTiming]),
            interrupted: with_status(&[Status::FocusLost, Status::Interrupted]),
            dropped_frames: rows.iter().filter_map(|row| row.dropped_frames).sum(),
        }
    }
}
