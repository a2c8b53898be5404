//! What a design's plans really hold, counted from the plans themselves.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Design, Phase, Plan, Trial};
use crate::Result;

/// A guess at how long people take to answer, for the expected length only.
const TYPICAL_ANSWER_MS: [f64; 2] = [1800.0, 700.0];
const READING_MS: f64 = 45_000.0;
const BREAK_MS: f64 = 30_000.0;

/// The worst of each measure over the first few slots.
#[derive(Clone, Debug)]
pub struct Audit {
    /// How many different pairs one participant judges.
    pub pairs_judged: usize,
    /// The fewest and the most test trials that an identity is in.
    pub appearances: (usize, usize),
    /// By how many test trials an identity is more often on one side, or more often first, than the other way.
    pub side_imbalance: usize,
    /// The same for its two expressions.
    pub expression_imbalance: usize,
    /// Trials that share an identity with the one before.
    pub clashes: usize,
    /// Whether same-person test trials show the very same photo twice.
    pub repeats_photos: bool,
    /// Whether practice shows tested people.
    pub practises_on_tested: bool,
    /// Columns of `stimuli.csv` in which paired people differ, each with its values and their counts.
    pub mixed: Vec<(String, Vec<(String, usize)>)>,
    /// The expected length of the longest session, with reading and breaks.
    pub session_minutes: f64,
}

impl Design {
    /// Makes the first few plans and measures them.
    pub fn audit(&self) -> Result<Audit> {
        let plans: Vec<Plan> = (1..=4).map(|slot| self.plan(slot)).try_collect()?;
        let tests =
            plans.iter().map(|plan| plan.trials.iter().filter(|trial| trial.phase == Phase::Test).collect_vec());
        let tests = tests.collect_vec();
        let tested = &self.cast().tested;
        let appearances = tests.iter().flat_map(|trials| {
            let counts = trials.iter().flat_map(|trial| trial.identities.into_iter().dedup()).counts();
            tested.iter().map(move |person| counts.get(&person.identity).copied().unwrap_or(0))
        });
        let imbalance = |is_one_way: &dyn Fn(&Trial, usize) -> bool| {
            let worst = |trials: &Vec<&Trial>| {
                let mut surplus: HashMap<usize, isize> = HashMap::new();
                for (trial, side) in trials.iter().cartesian_product(0..2) {
                    *surplus.entry(trial.identities[side]).or_default() += if is_one_way(trial, side) { 1 } else { -1 };
                }
                surplus.into_values().map(isize::unsigned_abs).max()
            };
            tests.iter().filter_map(worst).max().unwrap_or(0)
        };
        let expression_imbalance = self.cast().expressions.as_ref().filter(|[a, b]| a != b).map_or(0, |[first, _]| {
            imbalance(&|trial, side| self.set().stimuli()[trial.images[side]].expression == *first)
        });
        let clashes = |plan: &Plan| {
            plan.trials
                .iter()
                .tuple_windows()
                .filter(|(a, b)| a.block == b.block && a.block > 0 && a.shares_identity(b))
                .count()
        };
        let practises_on_tested = self.protocol().design.practice > 0
            && self.cast().practice.iter().any(|person| tested.iter().any(|other| other.identity == person.identity));
        Ok(Audit {
            pairs_judged: tests[0].iter().filter_map(|trial| trial.pair).unique().count(),
            appearances: appearances.minmax().into_option().unwrap_or((0, 0)),
            side_imbalance: imbalance(&|_, side| side == 0),
            expression_imbalance,
            clashes: plans.iter().map(clashes).max().unwrap_or(0),
            repeats_photos: tests[0].iter().any(|trial| trial.images[0] == trial.images[1]),
            practises_on_tested,
            mixed: self.mixed_columns(&tests[0]),
            session_minutes: self.session_minutes(&plans[0]),
        })
    }

    /// A column is a category, such as sex or group, if it has a few values that are shared.
    fn mixed_columns(&self, trials: &[&Trial]) -> Vec<(String, Vec<(String, usize)>)> {
        const MOST_CATEGORIES: usize = 8;
        let (set, tested) = (self.set(), &self.cast().tested);
        let mixed = |column: &String| {
            let counts = tested.iter().filter_map(|person| set.attribute(person.looks[0][0], column)).counts();
            let is_category = counts.len() <= MOST_CATEGORIES.min(tested.len() / 2);
            let values = |trial: &&Trial| trial.images.map(|image| set.attribute(image, column));
            let differs = trials.iter().filter(|trial| !trial.is_same_person()).map(values).any(|[a, b]| a != b);
            let counts = counts.into_iter().map(|(value, count)| (value.to_owned(), count)).sorted().collect_vec();
            (is_category && counts.len() > 1 && differs).then(|| (column.clone(), counts))
        };
        // `group` is usually a copy of another column.
        set.attribute_names().iter().filter_map(mixed).unique_by(|(_, counts)| counts.clone()).collect()
    }

    fn session_minutes(&self, plan: &Plan) -> f64 {
        let protocol = self.protocol();
        let (timing, sequential) = (&protocol.timing, protocol.kind.is_sequential());
        let answer = TYPICAL_ANSWER_MS[usize::from(sequential)].min(timing.deadline_ms.unwrap_or(f64::INFINITY));
        let faces = if sequential {
            timing.face_ms + timing.mask_ms + timing.gap_ms + answer.max(timing.face_ms)
        } else {
            answer
        };
        let trials = (1..=protocol.design.sessions).map(|session| plan.session(session).len()).max().unwrap_or(0);
        let pages = READING_MS + BREAK_MS * (protocol.design.blocks - 1) as f64;
        let feedback = timing.feedback_ms * protocol.design.practice as f64;
        (trials as f64 * (timing.fixation_ms + faces + timing.between_trials_ms) + feedback + pages) / 60_000.0
    }
}
