//! `power`: how many participants and trials a verdict needs.

use itertools::{Itertools, iproduct};
use rand::RngExt;
use rayon::prelude::*;

use super::{report, within};
use crate::analysis::comparison::contrasts::Contrast;
use crate::analysis::comparison::verdict::{FEWEST_IDENTITIES, FEWEST_PARTICIPANTS};
use crate::analysis::comparison::{self, Candidate, HeldOut, contrasts};
use crate::analysis::random::stream;
use crate::analysis::stats::mean;
use crate::behaviour::{Recorded, Selection, TaskData};
use crate::models::{self, Library, ModelName};
use crate::protocol::{Design, Plan};
use crate::results::{Inputs, PowerCell, PowerRecord, Provenance, Store};
use crate::session::Observer;
use crate::study::{Access, Origin, Study, Task};
use crate::{Error, Progress, Result};

/// The panel that `--consistency` speaks of, and that model recovery is simulated with.
const USUAL_PANEL: usize = 22;
/// Enough for one variance. Each study's p is a little noisier than with `compare`'s thousand.
const RESAMPLES: usize = 32;

/// What to simulate.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The protocol's name, such as similarity or same-different
    pub task: Task,
    /// The model that people are supposed to judge by, such as ica-lab
    #[arg(long, value_name = "MODEL")]
    pub observer: ModelName,
    /// The numbers of participants to try
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "8,12,22,40", value_parser = within(1..=1_000_usize))]
    pub participants: Vec<usize>,
    /// The numbers of trials for each of them [default: a quarter, a half and all of the protocol's]
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    pub trials: Vec<usize>,
    /// Studies of each design
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = within(1..=10_000_usize))]
    pub studies: usize,
    /// Each observer's correlation with the mean of the rest, among 22 who do the whole protocol
    #[arg(long, value_name = "R", default_value_t = 0.5)]
    pub consistency: f64,
    /// Take the observers' noise from this task's pilot sessions
    #[arg(long, conflicts_with = "consistency")]
    pub from_pilot: bool,
    /// The models that compete with the true one [default: pca, lda and ica]
    #[arg(long, value_name = "M,M", value_delimiter = ',')]
    pub models: Vec<ModelName>,
    /// The most features of a space, or "all"
    #[arg(long, value_name = "N", default_value_t = models::Settings::default().components, value_parser = super::compare::components)]
    pub components: usize,
    /// The seed of the observers' noise [default: the study's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

/// What was found.
#[derive(Debug)]
pub struct Outcome {
    /// The results.
    pub record: PowerRecord,
    /// The report.
    pub report: report::Outcome,
}

/// Simulates whole studies on the study's own stimuli and protocol, and rewrites the report.
pub fn run(study: &Study, options: &Options, progress: Progress<'_>) -> Result<Outcome> {
    let design = Design::load(study, &options.task)?;
    let _lock = study.lock(Access::Results)?;
    let inputs = Inputs::stimuli(study)?.and_protocol(study, &options.task)?;
    let lengths = lengths(&design, &options.trials)?;
    let pilot = options.from_pilot.then(|| pilot_noise(study, &design)).transpose()?;
    let (consistency, panel) =
        pilot.map_or((options.consistency, USUAL_PANEL), |pilot| (pilot.consistency, pilot.panel));

    let settings = models::Settings { components: options.components, ..models::Settings::default() };
    let library = Library::new(study, design.set(), &settings, progress);
    let distances = library.observer_distances(options.observer)?;
    let observer = Observer::new(&design, &distances, consistency, panel)?;
    let mut names = if options.models.is_empty() { ModelName::published() } else { options.models.clone() };
    names.push(options.observer);
    let identities = models::locate(design.set(), &design.tested_names())?;
    let built = library.build(&names, &identities, &(0..identities.len()).tuple_combinations().collect_vec())?;
    let models = built.candidates.iter().map(|candidate| candidate.name.clone()).collect_vec();
    let truth = models.iter().position(|name| *name == options.observer.to_string()).filter(|_| models.len() > 1);
    let truth = truth.ok_or_else(|| {
        Error::new(
            "power needs the true model and one to beat",
            built.left_out.iter().chain([&"Name more with --models.".into()]).join("\n"),
        )
    })?;

    let architectures = contrasts::design(&built.candidates);
    let own = architectures.iter().find(|(_, models)| models.contains(&truth));
    let architecture = own.filter(|_| architectures.len() > 1).map(|(name, _)| name.as_str());

    let seed = options.seed.unwrap_or(study.seed());
    let studies = Studies { candidates: &built.candidates, architecture, count: options.studies, seed };
    let (mut cells, mut left_out) = (Vec::new(), built.left_out.clone());
    for (&participants, design) in iproduct!(options.participants.iter().sorted().dedup(), &lengths) {
        let trials = design.test_trials();
        progress(&format!("Simulating studies of {participants} participants with {trials} trials"));
        match studies.winners(&observer, design, participants, RESAMPLES) {
            Ok(winners) => {
                cells.push(PowerCell {
                    participants,
                    trials,
                    wins: share(&winners, |won| won.best == truth),
                    wins_clearly: share(&winners, |won| won.best == truth && won.beats_all),
                    architecture_wins: architecture.map(|_| share(&winners, |won| won.names_architecture)),
                });
            }
            Err(Error::Analysis(why)) => {
                left_out.push(format!("{participants} participants with {trials} trials are left out: {why}"))
            }
            Err(error) => return Err(error),
        }
    }
    let recover = |model: &String| {
        progress(&format!("Simulating observers who judge by {model}"));
        let distances = library.observer_distances(model.parse().expect("a built-in model's own name"))?;
        let winners =
            studies.winners(&Observer::new(&design, &distances, consistency, panel)?, &design, USUAL_PANEL, 0)?;
        Ok((0..models.len()).map(|model| share(&winners, |won| won.best == model)).collect())
    };
    let record = PowerRecord {
        provenance: Provenance::simulation(design.set(), Provenance::observers(&models[truth])),
        observer: models[truth].clone(),
        consistency: observer.consistency(),
        pilots: pilot.map(|pilot| pilot.people),
        studies: options.studies,
        seed,
        recovery_design: (USUAL_PANEL, design.test_trials()),
        recovery: models.iter().map(recover).collect::<Result<_>>()?,
        models,
        cells,
        left_out,
    };
    Store::new(study).save(Some(&options.task), inputs, &record)?;
    Ok(Outcome { record, report: report::rewrite(study, &report::Options::default())? })
}

/// The design at each length asked for. By default, at those fractions of its own length that it allows.
fn lengths(design: &Design, asked: &[usize]) -> Result<Vec<Design>> {
    if asked.is_empty() {
        let shorter = [4, 2].into_iter().filter_map(|parts| design.with_trials(design.test_trials() / parts).ok());
        return Ok(shorter.chain([design.clone()]).collect());
    }
    asked.iter().sorted().dedup().map(|&trials| design.with_trials(trials)).collect()
}

/// How one simulated study came out.
struct Winner {
    /// The model with the highest held-out fit.
    best: usize,
    /// Whether it beat every other significantly.
    beats_all: bool,
    /// Whether the true model's architecture beat every other.
    names_architecture: bool,
}

fn share(winners: &[Winner], counts: impl Fn(&Winner) -> bool) -> f64 {
    mean(winners.iter().map(|winner| f64::from(counts(winner)))).unwrap_or(0.0)
}

/// Whether one side wins every contrast that it is in.
fn wins_all(contrasts: &[Contrast], side: &str) -> bool {
    let mut own = contrasts.iter().filter(|contrast| contrast.a == side || contrast.b == side);
    own.all(|contrast| contrast.winner().is_some_and(|(winner, _)| winner == side))
}

struct Studies<'a> {
    candidates: &'a [Candidate],
    /// The true model's, where architectures compete.
    architecture: Option<&'a str>,
    count: usize,
    seed: u64,
}

impl Studies<'_> {
    fn winners(
        &self,
        observer: &Observer<'_>,
        design: &Design,
        participants: usize,
        resamples: usize,
    ) -> Result<Vec<Winner>> {
        let plans: Vec<Plan> =
            (1..=participants as u64).into_par_iter().map(|slot| design.plan(slot)).collect::<Result<_>>()?;
        let gets_verdict = participants >= FEWEST_PARTICIPANTS && design.cast().tested.len() >= FEWEST_IDENTITIES;
        let resamples = if gets_verdict { resamples } else { 0 };
        let study = |index: usize| {
            let seed = stream(self.seed, "power study", index as u64).random();
            let settings = comparison::Settings { resamples, permutations: 0, seed, ..comparison::Settings::default() };
            let held_out = HeldOut::fit(&observer.panel(design, &plans, seed), self.candidates, &settings)?;
            let fits = (0..self.candidates.len()).map(|model| held_out.fits(model).iter().sum::<f64>());
            let best = fits.position_max_by(f64::total_cmp).expect("there are candidates");
            let pairs = contrasts::model_pairs(&held_out, self.candidates);
            let names_architecture =
                self.architecture.is_some_and(|own| wins_all(&contrasts::planned(&held_out, self.candidates), own));
            Ok(Winner { best, beats_all: wins_all(&pairs, &self.candidates[best].name), names_architecture })
        };
        (0..self.count).into_par_iter().map(study).collect()
    }
}

#[derive(Clone, Copy)]
struct Pilot {
    people: usize,
    consistency: f64,
    /// How many observers doing the whole protocol would give each pair as many judges as the pilots did.
    panel: usize,
}

fn pilot_noise(study: &Study, design: &Design) -> Result<Pilot> {
    let task = design.protocol().task();
    let too_few = || {
        let advice = format!(
            "Have two people or more each run a session with `facespace run {task} --pilot`, or give --consistency."
        );
        Error::new(format!("the pilots of {task} have too few pairs in common to show how well people agree"), advice)
    };
    let recorded = Recorded::read(study, task, Origin::Pilot)?;
    if recorded.runs.is_empty() {
        return Err(too_few());
    }
    let panel = TaskData::new(study, &recorded, &Selection::default())?.dissimilarities();
    let people = panel.participants().len();
    let shared = panel.judges(&vec![1.0; people]).into_iter().filter(|&judges| judges > 1.0).collect_vec();
    let consistency =
        mean(panel.consistency().into_iter().flatten()).filter(|_| shared.len() >= 30).ok_or_else(too_few)?;
    let coverage = (design.different_trials() as f64 / design.pair_count() as f64).min(1.0);
    Ok(Pilot { people, consistency, panel: (mean(shared).unwrap_or(2.0) / coverage).ceil() as usize })
}
