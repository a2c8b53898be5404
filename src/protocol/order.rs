//! Orders trials so that no identity is in two running. Shuffling until that holds would almost never succeed.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Trial;
use crate::analysis::random::Stream;

/// Shuffles the trials, and says whether it found an order in which no neighbours share an identity.
pub(super) fn shuffle_apart(trials: &mut [Trial], rng: &mut Stream) -> bool {
    const LOOK_AHEAD: usize = 200;
    trials.shuffle(rng);
    for next in 1..trials.len() {
        let mut ahead = (next..trials.len()).take(LOOK_AHEAD);
        if let Some(fitting) = ahead.find(|&later| !trials[later].shares_identity(&trials[next - 1])) {
            trials.swap(next, fitting);
        }
    }
    mend(trials, rng)
}

/// Reverses a stretch that begins or ends at a clash. That changes only two neighbourhoods, so it either
/// removes the clash or moves it somewhere else, where it may have better luck.
fn mend(trials: &mut [Trial], rng: &mut Stream) -> bool {
    let count = trials.len();
    let clash = |trials: &[Trial], a: usize, b: usize| a < count && b < count && trials[a].shares_identity(&trials[b]);
    let mut tries = 20_000 + 20 * count;
    while let Some(gap) = (1..count).rev().find(|&gap| clash(trials, gap - 1, gap)) {
        loop {
            let Some(left) = tries.checked_sub(1) else { return false };
            tries = left;
            let other = rng.random_range(0..=count);
            let (start, end) = (gap.min(other), gap.max(other));
            let clashes = |pairs: [(usize, usize); 2]| pairs.iter().filter(|&&(a, b)| clash(trials, a, b)).count();
            let before = start.wrapping_sub(1);
            if end > start + 1
                && clashes([(before, end - 1), (start, end)]) <= clashes([(before, start), (end - 1, end)])
            {
                trials[start..end].reverse();
                break;
            }
        }
    }
    true
}
