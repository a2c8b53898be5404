//! Signal detection for same/different answers, where "same" is the signal.

use serde::{Deserialize, Serialize};

use crate::analysis::stats::probit;

/// How well someone told one person from two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    /// The share of same-person trials answered "same".
    pub hits: f64,
    /// The share of different-person trials answered "same".
    pub false_alarms: f64,
    /// z(hits) - z(false alarms).
    pub d_prime: f64,
    /// -(z(hits) + z(false alarms)) / 2. Above zero leans to "different".
    pub criterion: f64,
}

impl Detection {
    /// From trials as (one person?, 1 for "same" or 0 for "different"). Needs trials of both kinds.
    pub fn of(trials: impl IntoIterator<Item = (bool, f64)>) -> Option<Self> {
        let (mut counts, mut said_same) = ([0.0_f64; 2], [0.0_f64; 2]);
        for (same_person, value) in trials {
            if value != 0.0 && value != 1.0 {
                return None;
            }
            counts[usize::from(same_person)] += 1.0;
            said_same[usize::from(same_person)] += value;
        }
        if counts.contains(&0.0) {
            return None;
        }
        let rates = [0, 1].map(|kind| said_same[kind] / counts[kind]);
        let moved = [0, 1].map(|kind| said_same[kind].clamp(0.5, counts[kind] - 0.5) / counts[kind]);
        // A rate of 0 or 1 moves in by half a trial, but never past the other rate. Otherwise, with
        // few same-person trials, someone who always answers "different" would seem to be sensitive.
        let [false_alarms, hits] = [0, 1].map(|kind| match rates[kind] {
            0.0 => probit(moved[kind].min(moved[1 - kind])),
            1.0 => probit(moved[kind].max(moved[1 - kind])),
            rate => probit(rate),
        });
        let (d_prime, criterion) = (hits - false_alarms, -hits.midpoint(false_alarms));
        Some(Self { hits: rates[1], false_alarms: rates[0], d_prime, criterion })
    }
}
