//! One participant's trials, which follow from the study's seed and their slot alone.

use std::collections::HashMap;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::design::TestTrials;
use super::list::Listed;
use super::order::shuffle_apart;
use super::pairs::Pairing;
use super::{Answer, Design, Key, Person, Phase};
use crate::Result;
use crate::analysis::random::{Stream, stream};

/// One planned trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    /// From 1.
    pub session: usize,
    /// Within the session, from 1; 0 for practice.
    pub block: usize,
    /// Within the session, from 1, counting practice.
    pub number: usize,
    /// What it is for.
    pub phase: Phase,
    /// Left or first, then right or second, as positions in the stimulus set.
    pub images: [usize; 2],
    /// The people in them, as positions among the set's identities.
    pub identities: [usize; 2],
    /// Numbers this plan's tested pairs of different people from 0, so that a pair's trials can be told.
    pub pair: Option<usize>,
}

impl Trial {
    /// Whether both images show one person.
    pub fn is_same_person(&self) -> bool {
        self.identities[0] == self.identities[1]
    }

    /// Whether someone is in both trials.
    pub fn shares_identity(&self, other: &Self) -> bool {
        self.identities.iter().any(|identity| other.identities.contains(identity))
    }
}

/// All that one participant will do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// The slot that it is for.
    pub slot: u64,
    /// Whether the protocol's keys are in reverse.
    pub keys_reversed: bool,
    /// The key of each answer.
    pub keys: Vec<Key>,
    /// Every session's trials, in order.
    pub trials: Vec<Trial>,
}

impl Plan {
    /// One session's trials.
    pub fn session(&self, session: usize) -> &[Trial] {
        let start = self.trials.partition_point(|trial| trial.session < session);
        &self.trials[start..self.trials.partition_point(|trial| trial.session <= session)]
    }

    /// The answer that a key gives.
    pub fn answer_of(&self, key: Key) -> Option<Answer> {
        self.keys.iter().position(|&own| own == key)
    }
}

impl Design {
    /// The plan for a slot. Slots that follow one another balance each other.
    pub fn plan(&self, slot: u64) -> Result<Plan> {
        let protocol = self.protocol();
        let turn = slot.wrapping_sub(1);
        let mut planner = Planner { design: self, rng: stream(self.seed(), &format!("{} plan", protocol.kind), slot) };
        let tests = match &*self.tests {
            TestTrials::Pairs(pairs) => planner.tests_from_pairs(pairs, u128::from(turn))?,
            TestTrials::List(listed) => planner.tests_from_list(listed),
        };
        let mut trials = Vec::new();
        for own in planner.with_extras(&tests).chunk_by(|a, b| a.session == b.session) {
            let all = planner.practice().into_iter().chain(own.iter().copied()).zip(1..);
            trials.extend(all.map(|(trial, number)| Trial { session: own[0].session, number, ..trial }));
        }
        // Shifted every fourth slot, so that the keys are not tied to how the pairs are turned.
        let keys_reversed = protocol.response.counterbalance && (turn ^ (turn / 4)) % 2 == 1;
        let mut keys = protocol.response.keys.clone();
        if keys_reversed {
            keys.reverse();
        }
        Ok(Plan { slot, keys_reversed, keys, trials })
    }
}

struct Planner<'a> {
    design: &'a Design,
    rng: Stream,
}

impl Planner<'_> {
    fn trial(&self, phase: Phase, images: [usize; 2]) -> Trial {
        let identities = images.map(|image| self.design.set().identity_of(image));
        Trial { session: 0, block: 0, number: 0, phase, images, identities, pair: None }
    }

    /// The first person with this look, and the second with the other.
    fn pairing(&mut self, phase: Phase, [first, second]: [&Person; 2], look: usize) -> Trial {
        let images = [&first.looks[look], &second.looks[1 - look]].map(|images| match images[..] {
            [only] => only,
            _ => *images.choose(&mut self.rng).expect("every look has an image"),
        });
        self.trial(phase, images)
    }

    /// `block` is counted from 0 through all sessions.
    fn in_block(&self, trial: Trial, block: usize) -> Trial {
        let blocks = self.design.protocol().design.blocks;
        Trial { session: block / blocks + 1, block: block % blocks + 1, ..trial }
    }

    fn tests_from_pairs(&mut self, pairs: &[Pairing], turn: u128) -> Result<Vec<Trial>> {
        let design = self.design;
        let tested = &design.cast().tested;
        // The places of this slot's stretch in a list that is gone through again and again, and the lap of each.
        let stretch = |count: usize, length: usize| {
            let start = (turn * count as u128 % (4 * length as u128)) as usize;
            (start..start + count).map(move |place| (place % length, place / length))
        };
        let mut trials = Vec::with_capacity(design.test_trials());
        for (index, (place, lap)) in stretch(design.different_trials(), pairs.len()).enumerate() {
            let Pairing { people, look } = pairs[place].turned(lap as u128);
            let trial = self.pairing(Phase::Test, people.map(|person| &tested[usize::from(person)]), look.into());
            trials.push(Trial { pair: Some(index % pairs.len()), ..trial });
        }
        for (place, lap) in stretch(design.same_trials(), tested.len()) {
            trials.push(self.pairing(Phase::Test, [&tested[place]; 2], (place + lap) % 2));
        }
        if !shuffle_apart(&mut trials, &mut self.rng) {
            let problem = format!("these {} trials can't be ordered with no identity in two running", trials.len());
            return Err(design.protocol().error("faces", problem, "Test more identities, or ask for more trials."));
        }
        let blocks = design.protocol().design.sessions * design.protocol().design.blocks;
        Ok(trials
            .iter()
            .enumerate()
            .map(|(index, &trial)| self.in_block(trial, index * blocks / trials.len()))
            .collect())
    }

    fn tests_from_list(&mut self, listed: &[Listed]) -> Vec<Trial> {
        let mut numbers = HashMap::new();
        let place = |listed: &Listed| {
            let trial = self.in_block(self.trial(Phase::Test, listed.images), listed.block);
            let ([a, b], next) = (trial.identities, numbers.len());
            Trial { pair: (a != b).then(|| *numbers.entry((a.min(b), a.max(b))).or_insert(next)), ..trial }
        };
        let mut trials = listed.iter().map(place).collect_vec();
        if self.design.protocol().design.shuffle {
            // A lab's list may allow no such order. It is theirs to use all the same, and `check` counts the clashes.
            for block in trials.chunk_by_mut(|a, b| (a.session, a.block) == (b.session, b.block)) {
                shuffle_apart(block, &mut self.rng);
            }
        }
        trials
    }

    /// Spreads catch trials and repeats evenly among the test trials, each in the first gap where it fits.
    fn with_extras(&mut self, tests: &[Trial]) -> Vec<Trial> {
        let counts = &self.design.protocol().design;
        let mut extras = Vec::new();
        for (phase, count) in [(Phase::Catch, counts.catch), (Phase::Repeat, counts.repeats)] {
            let gap = |index| ((index as f64 + self.rng.random::<f64>()) / count as f64 * tests.len() as f64) as usize;
            extras.extend((0..count).map(gap).map(|gap| (gap, phase)));
        }
        extras.sort_by_key(|&(gap, _)| gap);
        let mut extras = extras.into_iter().peekable();
        let (mut trials, mut repeated) = (Vec::with_capacity(tests.len() + extras.len()), vec![false; tests.len()]);
        for (index, &test) in tests.iter().enumerate() {
            trials.push(test);
            let next = tests.get(index + 1);
            while let Some(&(_, phase)) = extras.peek().filter(|(gap, _)| *gap <= index || next.is_none()) {
                let neighbours = trials.last().into_iter().chain(next).copied().collect_vec();
                let mut find = |neighbours: &[Trial]| self.extra(phase, &tests[..=index], neighbours, &mut repeated);
                let Some(extra) = find(&neighbours).or_else(|| next.is_none().then(|| find(&[])).flatten()) else {
                    break;
                };
                trials.push(Trial { session: test.session, block: test.block, phase, ..extra });
                extras.next();
            }
        }
        trials
    }

    fn extra(&mut self, phase: Phase, earlier: &[Trial], neighbours: &[Trial], repeated: &mut [bool]) -> Option<Trial> {
        const SEARCHED: usize = 200;
        let fits = |trial: &Trial| neighbours.iter().all(|neighbour| !neighbour.shares_identity(trial));
        if phase == Phase::Catch {
            let (tested, look) = (&self.design.cast().tested, self.rng.random_range(0..2));
            let people = tested.iter().cycle().skip(self.rng.random_range(0..tested.len())).take(tested.len());
            return people.map(|person| self.trial(phase, [person.looks[look][0]; 2])).find(fits);
        }
        let start = self.rng.random_range(0..earlier.len());
        let fitting = (start..earlier.len()).chain(0..start).take(SEARCHED).filter(|&index| fits(&earlier[index]));
        let best = fitting.clone().find(|&index| !repeated[index] && !earlier[index].is_same_person());
        let index = best.or(fitting.clone().next())?;
        repeated[index] = true;
        Some(earlier[index])
    }

    /// Half of the trials show one person twice, so that both answers are practised.
    fn practice(&mut self) -> Vec<Trial> {
        let design = self.design;
        let mut people = design.cast().practice.iter().collect_vec();
        people.shuffle(&mut self.rng);
        let mut same = (0..design.protocol().design.practice).map(|index| index % 2 == 1).collect_vec();
        same.shuffle(&mut self.rng);
        let mut people = people.into_iter().cycle();
        let trial = |(index, same): (usize, bool)| {
            let first = people.next()?;
            Some(self.pairing(Phase::Practice, [first, if same { first } else { people.next()? }], index % 2))
        };
        same.into_iter().enumerate().filter_map(trial).collect()
    }
}
