//! `compare`: all that `matrix` does, and then which model fits best.

mod options;

use itertools::Itertools;
use rayon::prelude::*;

pub use options::Options;
pub(super) use options::components;

use super::{matrix, report};
use crate::analysis::comparison::{self, Candidate, Comparison, HeldOut, Role, verdict};
use crate::analysis::panel::Panel;
use crate::analysis::{self, stats};
use crate::behaviour::{Summary, TaskData, tasks_to_analyse};
use crate::models::{self, Built, Categories, FittedSpace, Library, ModelName, Outline, Tested};
use crate::results::{
    ComparisonRecord, Picture, Provenance, Robustness, SpaceRecord, Stability, Store, TopFeature, WithinCategory,
};
use crate::stimuli::StimulusSet;
use crate::study::{Access, Study};
use crate::{Error, Progress, Result};

/// Features pictured for each space.
const TOP_FEATURES: usize = 8;
const RESTARTS: u64 = 3;

/// What was found.
#[derive(Debug, Default)]
pub struct Outcome {
    /// For each task that could be compared.
    pub tasks: Vec<(Summary, ComparisonRecord)>,
    /// Why the other tasks' data can't carry a comparison.
    pub skipped: Vec<Error>,
    /// The report.
    pub report: report::Outcome,
}

/// Compares the models on each task, and rewrites the report.
pub fn run(study: &Study, options: &Options, progress: Progress<'_>) -> Result<Outcome> {
    options.check()?;
    let tasks = tasks_to_analyse(study, options.task.as_ref(), &options.selection)?;
    let _lock = study.lock(Access::Results)?;
    let only_supplied = options.models.is_empty() && options.files().next().is_some() && !StimulusSet::exists(study);
    let set = if only_supplied { None } else { Some(StimulusSet::load(study)?) };
    let settings = options.model_settings();
    let library = set.as_ref().map(|set| Library::new(study, set, &settings, progress));
    let (store, mut outcome) = (Store::new(study), Outcome::default());
    for task in &tasks {
        let compared = matrix::analyse(study, task, &options.selection).and_then(|(inputs, data, summary)| {
            let inputs = options.files().try_fold(inputs, |inputs, file| inputs.and_file(study, &file.path))?;
            let job = Job { study, options, library: library.as_ref(), panel: data.dissimilarities(), data, progress };
            let record = job.compare()?;
            store.save(Some(task), inputs, &record).map(|()| (summary, record))
        });
        match compared {
            Ok(compared) => outcome.tasks.push(compared),
            Err(Error::Analysis(why)) => {
                outcome.skipped.push(Error::new(
                    format!("can't tell which model fits {task} best: {why}"),
                    "Collect more judgements, of more faces.",
                ));
            }
            Err(error) => return Err(error),
        }
    }
    let report = report::rewrite(study, &report::Options::default());
    if outcome.tasks.is_empty() {
        Err(outcome.skipped.swap_remove(0))
    } else {
        Ok(Outcome { report: report?, ..outcome })
    }
}

struct Job<'a> {
    study: &'a Study,
    options: &'a Options,
    library: Option<&'a Library<'a>>,
    data: TaskData,
    panel: Panel,
    progress: Progress<'a>,
}

impl Job<'_> {
    fn set(&self) -> Option<&StimulusSet> {
        self.library.map(Library::set)
    }

    fn compare(&self) -> Result<ComparisonRecord> {
        let (settings, model_settings) = (self.options.settings(self.study), self.options.model_settings());
        // Whatever can be refused is, before any space is fitted.
        HeldOut::check(&self.panel, &settings)?;
        self.data.require_current_stimuli()?;
        let identities =
            self.set().map(|set| models::locate(set, self.panel.identities())).transpose()?.unwrap_or_default();
        let Built { candidates, spaces, left_out } = self.build(self.library, &model_settings, &identities)?;

        (self.progress)(&format!("Comparing {} models on {}", candidates.len(), self.data.task));
        let mut comparison = comparison::compare(&self.panel, &candidates, &settings)?;
        let within_category = self.within_category(&identities, candidates);
        if let Some(WithinCategory { columns, comparison: Ok(within) }) = &within_category {
            comparison.verdict.weigh_against(&within.verdict, &format!("faces of the same {}", verdict::list(columns)));
        }
        Ok(ComparisonRecord {
            provenance: Provenance::of(&self.data, self.set()),
            robustness: self.options.robustness.then(|| self.robustness(&identities, &spaces)).transpose()?,
            spaces: self.describe(spaces, &comparison)?,
            settings: model_settings,
            comparison,
            left_out,
            within_category,
        })
    }

    fn build(&self, library: Option<&Library<'_>>, settings: &models::Settings, identities: &[usize]) -> Result<Built> {
        let tested = Tested { set: self.set(), identities: self.panel.identities(), pairs: self.panel.pairs() };
        let features = self.options.features.iter().map(|file| tested.features(file, settings));
        let supplied: Vec<Candidate> =
            features.chain(self.options.distances.iter().map(|file| tested.distances(file))).try_collect()?;
        let names = if self.options.models.is_empty() { ModelName::defaults() } else { self.options.models.clone() };
        let mut built = library
            .map(|library| library.build(&names, identities, self.panel.pairs()))
            .transpose()?
            .unwrap_or_default();
        built.candidates.extend(supplied);
        built.candidates.sort_by_key(|candidate| candidate.role == Role::Control);
        if built.candidates.is_empty() {
            return Err(Error::new(built.left_out.join("; "), "Choose other models with --models."));
        }
        Ok(built)
    }

    fn within_category(&self, identities: &[usize], mut candidates: Vec<Candidate>) -> Option<WithinCategory> {
        let categories = Categories::of(self.set()?, identities);
        let panel = self.panel.restricted(|pair| categories.alike(pair));
        candidates.retain(|candidate| candidate.role != Role::Control);
        if panel.pairs().len() == self.panel.pairs().len() || candidates.is_empty() {
            return None;
        }
        (self.progress)(&format!("Comparing within categories on {}", self.data.task));
        // Here permutations only keep a ranking of chance fits out of the sentence, and the fewest will do that.
        let settings = comparison::Settings { permutations: 0, ..self.options.settings(self.study) };
        let comparison = comparison::compare(&panel, &candidates, &settings);
        Some(WithinCategory { columns: categories.columns, comparison: comparison.map_err(|why| why.to_string()) })
    }

    /// Each candidate's mean held-out fit, with no resampling.
    fn held_out_fits(&self, candidates: &[Candidate]) -> analysis::Result<Vec<f64>> {
        let settings = comparison::Settings { resamples: 0, permutations: 0, ..self.options.settings(self.study) };
        let held_out = HeldOut::fit(&self.panel, candidates, &settings)?;
        Ok((0..candidates.len()).map(|model| held_out.estimate(&[model], &[]).value).collect())
    }

    fn robustness(&self, identities: &[usize], spaces: &[FittedSpace]) -> Result<Robustness> {
        let settings = self.options.model_settings();
        let rescaled = models::Settings { scaling: settings.scaling.other(), ..settings.clone() };
        let library = self.set().map(|set| Library::new(self.study, set, &rescaled, self.progress));
        let candidates = self.build(library.as_ref(), &rescaled, identities)?.candidates;
        let other_scaling =
            candidates.iter().map(|candidate| candidate.name.clone()).zip(self.held_out_fits(&candidates)?).collect();
        let mut restarts = Vec::new();
        for (library, reported) in
            self.library.iter().cartesian_product(spaces).filter(|(_, space)| space.facts.convergence.is_some())
        {
            let features = reported.features()?;
            for space in library.restarts(reported.name, identities, RESTARTS)? {
                let (name, agreement) = (reported.name.to_string(), space.agreement(&features));
                let model = Box::new(settings.features(space.coefficients, models::faces(library.set(), identities)));
                let r_test = self.held_out_fits(&[Candidate { name: name.clone(), role: Role::Rival, model }])?[0];
                restarts.push(Stability { model: name, agreement, r_test });
            }
        }
        Ok(Robustness { other_scaling, restarts })
    }

    fn describe(&self, spaces: Vec<FittedSpace>, comparison: &Comparison) -> Result<Vec<SpaceRecord>> {
        let Some(library) = self.library.filter(|_| !spaces.is_empty()) else { return Ok(Vec::new()) };
        let outline = Outline::of(library.images()?);
        let describe = |space: FittedSpace| {
            let name = space.name.to_string();
            let ranking = comparison.contenders().iter().find(|model| model.name == name).map(|model| model.ranking());
            let picture = |index| {
                let pictures = outline.pictures(&space.feature(index)?).iter().map(Picture::thumbnail).collect();
                Ok(TopFeature { index, pictures, one_persons_share: space.one_persons_share(library.set(), index) })
            };
            let top_features = ranking.into_iter().flatten().take(TOP_FEATURES).map(picture).collect::<Result<_>>()?;
            Ok(SpaceRecord {
                name,
                median_sparsity: stats::quantile(&space.facts.sparsity, 0.5),
                facts: space.facts,
                top_features,
            })
        };
        spaces.into_par_iter().map(describe).collect()
    }
}
