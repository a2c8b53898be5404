//! A protocol applied to a stimulus set: what all participants' plans have in common.

use std::sync::Arc;

use itertools::Itertools;

use super::list::{self, Listed};
use super::pairs::{Pairing, balanced_pairs};
use super::{Cast, Protocol};
use crate::Result;
use crate::stimuli::StimulusSet;
use crate::study::{Study, Task};

/// The paper's 230 trials in 2,000.
const DEFAULT_SAME_SHARE: f64 = 0.115;

#[derive(Debug)]
pub(super) enum TestTrials {
    Pairs(Vec<Pairing>),
    List(Vec<Listed>),
}

/// A task, ready to give a [`super::Plan`] for any slot. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Design {
    protocol: Arc<Protocol>,
    set: Arc<StimulusSet>,
    cast: Arc<Cast>,
    pub(super) tests: Arc<TestTrials>,
    seed: u64,
    different_trials: usize,
    same_trials: usize,
}

impl Design {
    /// A task of this study.
    pub fn load(study: &Study, task: &Task) -> Result<Self> {
        Self::new(study, Protocol::load(study, task)?, StimulusSet::load(study)?)
    }

    /// Chooses the faces and lays out the pairs.
    pub fn new(study: &Study, protocol: Protocol, set: StimulusSet) -> Result<Self> {
        let seed = study.seed();
        let (cast, tests) = match &protocol.design.trial_list {
            Some(file) => {
                let listed = list::read(&study.protocols_dir().join(file.replace('\\', "/")), &protocol, &set)?;
                let mut used = vec![false; set.stimuli().len()];
                listed.iter().flat_map(|trial| trial.images).for_each(|image| used[image] = true);
                (Cast::listed(&protocol, &set, seed, &used)?, TestTrials::List(listed))
            }
            None => {
                let cast = Cast::choose(&protocol, &set, seed)?;
                let pairs = balanced_pairs(&cast.tested);
                (cast, TestTrials::Pairs(pairs))
            }
        };
        let (protocol, set, cast, tests) = (Arc::new(protocol), Arc::new(set), Arc::new(cast), Arc::new(tests));
        let design = Self { protocol, set, cast, tests, seed, different_trials: 0, same_trials: 0 };
        match &*design.tests {
            TestTrials::Pairs(pairs) => {
                let each_pair_once = (pairs.len() as f64 / (1.0 - design.same_share())).round() as usize;
                design.with_trials(design.protocol.design.trials.unwrap_or(each_pair_once))
            }
            TestTrials::List(listed) => {
                let same_trials = listed.iter().filter(|trial| design.is_same_person(trial.images)).count();
                Ok(Self { different_trials: listed.len() - same_trials, same_trials, ..design.clone() })
            }
        }
    }

    /// The same design with another number of test trials for each participant.
    pub fn with_trials(&self, trials: usize) -> Result<Self> {
        let protocol = &self.protocol;
        if protocol.design.trial_list.is_some() {
            return Err(protocol.error("design.trial_list", "the list fixes the number of trials", "Edit the list."));
        }
        protocol.check_trial_limit(trials)?;
        let blocks = protocol.design.sessions * protocol.design.blocks;
        if trials < blocks {
            let problem = format!("{trials} trials can't fill {blocks} blocks");
            return Err(protocol.error("design.trials", problem, "Ask for more trials, or fewer sessions and blocks."));
        }
        let same_trials = ((trials as f64 * self.same_share()).round() as usize).min(trials - 1);
        Ok(Self { different_trials: trials - same_trials, same_trials, ..self.clone() })
    }

    fn same_share(&self) -> f64 {
        self.protocol.design.same_share.unwrap_or(DEFAULT_SAME_SHARE)
    }

    fn is_same_person(&self, [a, b]: [usize; 2]) -> bool {
        self.set.identity_of(a) == self.set.identity_of(b)
    }

    /// The protocol.
    pub fn protocol(&self) -> &Protocol {
        &self.protocol
    }

    /// The stimuli, which a plan's images and identities are positions in.
    pub fn set(&self) -> &StimulusSet {
        &self.set
    }

    /// Who appears.
    pub fn cast(&self) -> &Cast {
        &self.cast
    }

    /// The study's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// One participant's test trials with two people.
    pub fn different_trials(&self) -> usize {
        self.different_trials
    }

    /// One participant's test trials with one person twice.
    pub fn same_trials(&self) -> usize {
        self.same_trials
    }

    /// One participant's test trials.
    pub fn test_trials(&self) -> usize {
        self.different_trials + self.same_trials
    }

    /// How many pairs of different people there are to judge.
    pub fn pair_count(&self) -> usize {
        match &*self.tests {
            TestTrials::Pairs(pairs) => pairs.len(),
            TestTrials::List(listed) => {
                let pairs = listed.iter().map(|trial| trial.images.map(|image| self.set.identity_of(image)));
                pairs.filter(|[a, b]| a != b).map(|[a, b]| (a.min(b), a.max(b))).unique().count()
            }
        }
    }

    /// The tested identities' names, in order of name.
    pub fn tested_names(&self) -> Vec<String> {
        self.cast.tested.iter().map(|person| self.set.identities()[person.identity].clone()).sorted().collect()
    }

    /// Changes if, and only if, the test trials that plans are made from do.
    pub fn trials_hash(&self) -> String {
        let names = |images: &[usize]| images.iter().map(|&image| &self.set.stimuli()[image].image).join("\n");
        let lines = match &*self.tests {
            TestTrials::List(listed) => {
                listed.iter().map(|trial| format!("{}\n{}", trial.block, names(&trial.images))).join("\n\n")
            }
            TestTrials::Pairs(_) => (self.cast.tested.iter())
                .map(|person| format!("{}\n{}\n\n{}", person.group, names(&person.looks[0]), names(&person.looks[1])))
                .join("\n\n"),
        };
        blake3::hash(lines.as_bytes()).to_hex()[..16].to_owned()
    }
}
