//! Moghaddam's log-odds of "different person" as a model of people's judgements.

use std::sync::Arc;

use itertools::Itertools;
use nalgebra::DMatrix;
use rand::seq::SliceRandom;

use super::draw::{distinct_pairs, looks_at};
use super::gaussian::{Evidence, Projector};
use super::{COMPONENTS, Looks, Rule};
use crate::comparison::{Faces, Model};
use crate::panel::Pair;
use crate::random::stream;
use crate::{Error, Result};

const FEWEST_TRAINED: usize = 5;
/// Three axes are settled long before this, and time grows with its square.
const MOST_TRAINED: usize = 400;

/// The Bayesian model, trained anew for every set of pairs on the identities that aren't in them.
#[derive(Clone, Debug)]
pub struct Bayes {
    /// Every image of the stimulus set, tested or not.
    pub looks: Arc<Looks>,
    /// Which of them show the panel's identities.
    pub faces: Faces,
    /// For the choice of training pairs.
    pub seed: u64,
}

/// The model after training.
#[derive(Debug)]
pub struct Trained<'a> {
    intra: Projector<'a>,
    extra: Projector<'a>,
}

impl<'a> Trained<'a> {
    /// Trains on the identities for which `allowed` holds: one pair within each, and twice as many between them.
    pub fn new(looks: &'a Looks, allowed: impl Fn(usize) -> bool, seed: u64) -> Result<Self> {
        let random = &mut stream(seed, "bayes", 0);
        let mut people =
            (0..looks.identities()).filter(|&person| allowed(person) && looks.of(person).len() > 1).collect_vec();
        if people.len() < FEWEST_TRAINED {
            return Err(Error::TooLittle(format!(
                "the Bayesian model needs {FEWEST_TRAINED} identities with two images each to learn from, \
                 besides those that it is scored on"
            )));
        }
        people.shuffle(random);
        people.truncate(MOST_TRAINED);
        let intra = people.iter().map(|&person| looks.two(person, random)).collect();
        let extra = looks_at(looks, &distinct_pairs(&people, 2 * people.len(), random), random);
        Ok(Self { intra: Projector::fit(looks, intra, COMPONENTS)?, extra: Projector::fit(looks, extra, COMPONENTS)? })
    }

    /// The log-odds that two looks show different people.
    pub fn log_odds(&mut self, pair: Pair) -> f64 {
        Evidence::of(&mut self.intra, &mut self.extra, pair).score(Rule::Moghaddam)
    }
}

impl Model for Bayes {
    fn distances(&self, pairs: &[Pair]) -> Result<DMatrix<f64>> {
        let mut scored = vec![false; self.looks.identities()];
        for &(image, _) in pairs.iter().flat_map(|&(a, b)| self.faces.images[a].iter().chain(&self.faces.images[b])) {
            scored[self.looks.look(image).identity] = true;
        }
        let mut trained = Trained::new(&self.looks, |person| !scored[person], self.seed)?;
        let distances = pairs.iter().map(|&pair| self.faces.average(pair, |a, b| trained.log_odds((a, b))));
        Ok(DMatrix::from_iterator(pairs.len(), 1, distances))
    }
}
