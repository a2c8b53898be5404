//! Simulated participants, who judge by the distances of a known face space plus noise.
//!
//! Half of the noise's variance is an observer's own lasting view of each pair of people, and half is new on every
//! trial. So observers agree with themselves more than with each other, as people do.

use std::f64::consts::FRAC_1_SQRT_2;
use std::time::Duration;

use itertools::Itertools;
use nalgebra::DMatrix;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use super::{Input, Screen, Script, Session};
use crate::analysis::panel::{Judgement, Panel};
use crate::analysis::random::{Stream, stream};
use crate::analysis::stats::{mean, pearson, probit, variance, varies};
use crate::log::{RtMethod, TrialRow};
use crate::protocol::{Answer, Design, Key, Phase, Plan};
use crate::{Error, Result};

/// The paper's panel, which stands in where nobody else judges an observer's pairs.
const USUAL_PANEL: usize = 22;

/// A kind of observer. Each slot is another observer of this kind.
#[derive(Clone, Debug)]
pub struct Observer<'a> {
    distances: &'a DMatrix<f64>,
    /// The mean and SD of the distances between different tested people.
    scale: (f64, f64),
    /// Each answer from the nearest to the farthest, with its upper limit on a standard normal scale.
    limits: Vec<(Answer, f64)>,
    noise: f64,
    consistency: f64,
}

impl<'a> Observer<'a> {
    /// Sets the noise so that each of `participants` observers correlates with the mean of the rest at `consistency`.
    ///
    /// `distances` is images x images, in the order of the design's stimulus set.
    pub fn new(design: &Design, distances: &'a DMatrix<f64>, consistency: f64, participants: usize) -> Result<Self> {
        if !(0.05..=1.0).contains(&consistency) {
            return Err(Error::new(
                format!("a consistency of {consistency} can't be simulated"),
                "Give one from 0.05 to 1.",
            ));
        }
        let views = pair_views(design, distances)?;
        let all = views.iter().flatten().copied().collect_vec();
        let scale =
            mean(all.iter().copied()).zip(variance(&all)).filter(|&(mean, variance)| varies(variance, 1.0, mean));
        let Some((centre, spread)) = scale else {
            let problem = "in this face space all tested people are equally far apart, so observers would only guess";
            return Err(Error::new(problem, "Choose another observer."));
        };
        let protocol = design.protocol();
        let mut below = 0.0;
        let limit = |(answer, share): (Answer, f64)| {
            below += share;
            (answer, if below < 0.999 { probit(below) } else { f64::INFINITY })
        };
        let limits = protocol.kind.simulated_shares(protocol.response.keys.len()).into_iter().map(limit).collect();
        let mut observer = Self { distances, scale: (centre, spread.sqrt()), limits, noise: 0.0, consistency };
        observer.calibrate(design, &views, participants);
        Ok(observer)
    }

    /// The noise's SD, in SDs of the distances between different people.
    pub fn noise(&self) -> f64 {
        self.noise
    }

    /// What was asked for, or less if observers without any noise fall short of that.
    pub fn consistency(&self) -> f64 {
        self.consistency
    }

    fn judge(&self, distance: f64, lasting: f64, fresh: f64) -> Answer {
        let sensed = (distance - self.scale.0) / self.scale.1 + self.noise * FRAC_1_SQRT_2 * (lasting + fresh);
        let standard = sensed / (1.0 + self.noise * self.noise).sqrt();
        self.limits[self.limits.iter().filter(|(_, limit)| standard > *limit).count()].0
    }

    /// Bisects on the agreement of two observers, from which that with the mean of many follows.
    fn calibrate(&mut self, design: &Design, views: &[Vec<f64>], participants: usize) {
        const SAMPLES: usize = 20_000;
        const MOST_SHOWINGS: f64 = 8.0;
        let showings = design.different_trials() as f64 / design.pair_count() as f64;
        let others = participants as f64 * showings.min(1.0) - 1.0;
        let others = if others >= 1.0 { others } else { (USUAL_PANEL - 1) as f64 };
        let mut rng = stream(design.seed(), "observer calibration", 0);
        let mut observe = |view: &Vec<f64>| {
            let count = (showings.clamp(1.0, MOST_SHOWINGS) + rng.random::<f64>()) as usize;
            let lasting = normal(&mut rng);
            (0..count)
                .map(|_| [*view.choose(&mut rng).expect("a pair has a view"), lasting, normal(&mut rng)])
                .collect_vec()
        };
        let samples = views.iter().cycle().take(SAMPLES).map(|view| [observe(view), observe(view)]).collect_vec();
        let consistency_at = |noise: f64| {
            let observer = Self { noise, ..self.clone() };
            let average = |own: &Vec<[f64; 3]>| {
                own.iter().map(|&[distance, lasting, fresh]| observer.judge(distance, lasting, fresh)).sum::<usize>()
                    as f64
                    / own.len() as f64
            };
            let answers = samples.iter().map(|[one, other]| (average(one), average(other))).collect_vec();
            let agreement = pearson(answers.iter().copied()).unwrap_or(0.0).max(0.0);
            agreement * (others / (1.0 + (others - 1.0) * agreement)).sqrt()
        };
        let (mut low, mut high) = (0.01_f64, 30.0_f64);
        for _ in 0..11 {
            let middle = (low * high).sqrt();
            if consistency_at(middle) > self.consistency { low = middle } else { high = middle }
        }
        let best = consistency_at(0.0);
        self.noise = if best > self.consistency { (low * high).sqrt() } else { 0.0 };
        self.consistency = self.consistency.min(best);
    }

    /// The answer to each of the plan's trials. `seed` and the slot decide the noise.
    pub fn answers(&self, plan: &Plan, seed: u64) -> Vec<Answer> {
        let mut rng = stream(seed, "observer noise", plan.slot);
        let pairs = plan.trials.iter().filter_map(|trial| trial.pair).max().map_or(0, |last| last + 1);
        let lasting = (0..pairs).map(|_| normal(&mut rng)).collect_vec();
        let answers = plan.trials.iter().map(|trial| {
            let [a, b] = trial.images;
            self.judge(self.distances[(a, b)], trial.pair.map_or(0.0, |pair| lasting[pair]), normal(&mut rng))
        });
        answers.collect()
    }

    /// The dissimilarities of observers with these plans, without running a session. Larger is less alike.
    ///
    /// The identities are those of [`Design::tested_names`], and only pairs of different people are there.
    pub fn panel(&self, design: &Design, plans: &[Plan], seed: u64) -> Panel {
        let names = design.tested_names();
        let place = design.set().identities().iter().map(|name| names.binary_search(name).unwrap_or(0)).collect_vec();
        let nearness = |answer| self.limits.iter().position(|limit| limit.0 == answer).unwrap_or(0) as f64;
        let judgements = plans.iter().enumerate().flat_map(|(participant, plan)| {
            let answered = plan.trials.iter().zip(self.answers(plan, seed));
            let counted = answered.filter(|(trial, _)| trial.phase == Phase::Test && !trial.is_same_person());
            let place = &place;
            counted.map(move |(trial, answer)| {
                let [a, b] = trial.identities.map(|identity| place[identity]);
                Judgement { participant, a, b, value: nearness(answer) }
            })
        });
        Panel::new(names, plans.iter().map(|plan| plan.slot.to_string()).collect(), judgements)
    }

    /// Sits a session on a clock of its own, pressing the keys that [`Self::answers`] gives.
    pub fn sit(&self, script: Script, seed: u64) -> Result<Vec<TrialRow>> {
        let earlier = script.plan.trials.partition_point(|trial| trial.session < script.session);
        let keys =
            self.answers(&script.plan, seed)[earlier..].iter().map(|&answer| script.plan.keys[answer]).collect_vec();
        let mut rng = stream(seed, &format!("observer times in session {}", script.session), script.plan.slot);
        let deadline = script.design.protocol().timing.deadline_ms.map_or(f64::INFINITY, |deadline| deadline / 1000.0);
        let (mut session, mut now, mut press) = (Session::new(script, None), Duration::ZERO, None);
        session.start(None)?;
        while session.ending().is_none() {
            if session.draw(now)? {
                session.presented(now)?;
            }
            if let Screen::Page(_) = session.screen() {
                press = Some((Key::Space, now));
            } else if let Some((trial, onset)) = session.awaited().filter(|_| press.is_none()) {
                let seconds = (0.3 + 0.4 * (0.4 * normal(&mut rng)).exp()).min(0.9 * deadline);
                press = Some((keys[trial.number - 1], onset + Duration::from_secs_f64(seconds)));
            }
            match (press, session.due()) {
                (Some((key, at)), due) if due.is_none_or(|due| at < due) => {
                    (now, press) = (at, None);
                    session.input(&Input::press(key, RtMethod::Simulated), at)?;
                }
                (_, due) => now = now.max(due.expect("a session that awaits no key has something due")),
            }
        }
        Ok(session.into_rows())
    }
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

/// For a sample of the tested pairs of people: the distance in each way that the first few slots are shown them.
fn pair_views(design: &Design, distances: &DMatrix<f64>) -> Result<Vec<Vec<f64>>> {
    let slots = (4 * design.pair_count()).div_ceil(design.different_trials().max(1)).clamp(1, 16);
    let plans: Vec<Plan> = (1..=slots as u64).map(|slot| design.plan(slot)).try_collect()?;
    let trials = plans
        .iter()
        .flat_map(|plan| &plan.trials)
        .filter(|trial| trial.phase == Phase::Test && !trial.is_same_person());
    let seen = trials.map(|trial| {
        let ([a, b], [first, second]) = (trial.identities, trial.images);
        ((a.min(b), a.max(b)), distances[(first, second)])
    });
    let pairs = seen.into_group_map().into_iter().sorted_by_key(|(pair, _)| *pair);
    let mut views = pairs.map(|(_, view)| view).collect_vec();
    rand::seq::SliceRandom::shuffle(&mut views[..], &mut stream(design.seed(), "observer calibration", 1));
    Ok(views)
}
