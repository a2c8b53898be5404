//! `simulate`: participants who judge by a known face space.

use std::path::PathBuf;

use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::analysis::stats::mean;
use crate::log::{FrozenDesign, Sidecar, SimulatedObserver, Tally, write_run};
use crate::protocol::{Design, Plan};
use crate::session::{Observer, Script};
use crate::study::{Access, Origin, StagedFolder, Study, Task};
use crate::{Progress, Result, models};

/// What to simulate.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The protocol's name, such as similarity or same-different
    pub task: Task,
    /// The face space that the observers judge by, such as ica-lab
    #[arg(long, value_name = "MODEL")]
    pub observer: String,
    /// How many observers, up to 1,000
    #[arg(long, default_value_t = 22, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub participants: u16,
    /// Each observer's correlation with the mean of the rest
    #[arg(long, default_value_t = 0.5, value_name = "R")]
    pub consistency: f64,
    /// The seed of the observers' noise [default: the study's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

/// What was simulated.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Where the logs are.
    pub folder: PathBuf,
    /// Tested identities.
    pub identities: usize,
    /// Test trials of each observer.
    pub trials: usize,
    /// The consistency that the noise was set for: less than was asked if even no noise falls short.
    pub expected_consistency: f64,
    /// The observers' mean consistency, if they have pairs in common.
    pub consistency: Option<f64>,
    /// Whether the task has real data, which analyses use in place of these.
    pub has_real_data: bool,
}

/// Replaces the task's simulated logs.
pub fn run(study: &Study, options: &Options, progress: Progress<'_>) -> Result<Outcome> {
    let design = Design::load(study, &options.task)?;
    let _lock = study.lock(Access::Results)?;
    let distances = models::observer_distances(study, design.set(), &options.observer, progress)?;
    progress("simulating observers");
    write(study, &design, &distances, options)
}

/// As [`run`], for any images x images distances, and without taking the lock.
pub fn write(study: &Study, design: &Design, distances: &DMatrix<f64>, options: &Options) -> Result<Outcome> {
    let observer = Observer::new(design, distances, options.consistency, options.participants.into())?;
    let (seed, frozen) = (options.seed.unwrap_or(study.seed()), FrozenDesign::of(design)?);
    let model = options.observer.clone();
    let record = SimulatedObserver { model, consistency: observer.consistency(), noise: observer.noise(), seed };
    let folder = study.trials_dir(Origin::Simulated, &options.task);
    let staged = StagedFolder::new(&folder)?;
    let sit_all_sessions = |slot: u16| {
        let (plan, participant) = (design.plan(slot.into())?, format!("sim{slot:03}"));
        for session in 1..=design.protocol().design.sessions {
            let sidecar = Sidecar {
                run: "simulated".to_owned(),
                observer: Some(record.clone()),
                ..Sidecar::new(design, frozen.clone(), Origin::Simulated, &participant, &plan, session)
            };
            let (design, plan, participant) = (design.clone(), plan.clone(), participant.clone());
            let script = Script { design, plan, participant, session, tally: Tally::default(), is_first_visit: false };
            write_run(&staged.path(), &sidecar, observer.sit(script, seed)?)?;
        }
        Ok(plan)
    };
    let plans = (1..=options.participants).into_par_iter().map(sit_all_sessions).collect::<Result<Vec<Plan>>>()?;
    staged.commit()?;
    Ok(Outcome {
        folder,
        identities: design.cast().tested.len(),
        trials: design.test_trials(),
        expected_consistency: observer.consistency(),
        consistency: mean(observer.panel(design, &plans, seed).consistency().into_iter().flatten()),
        has_real_data: study.tasks(&[Origin::Real])?.contains(&options.task),
    })
}
