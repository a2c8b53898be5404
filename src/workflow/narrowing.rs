//! `narrowing`: Balas's model of visual paired comparisons, on two groups of the study's faces.

use std::collections::HashMap;

use itertools::Itertools;

use super::{report, within};
use crate::analysis::narrowing::{self, Design, Draw, Group, Rule, Subspace, sweep};
use crate::analysis::stats::{Estimate, Source, d_prime_from_scores, mean};
use crate::behaviour::{Detection, Judgement, Measure, Selection, TaskData};
use crate::models::{Choice, TwoGroups};
use crate::results::{GroupSensitivity, Inputs, NarrowingRecord, Picture, Provenance, SensitivityRecord, Store};
use crate::stimuli::StimulusSet;
use crate::study::{Access, Origin, Study, Task};
use crate::{Progress, Result};

/// Difference images pictured of each kind, and the most axes.
const PICTURED: usize = 6;

/// Which faces, and which design.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The majority in training
    #[arg(long, value_name = "GROUP")]
    pub own: String,
    /// The minority
    #[arg(long, value_name = "GROUP")]
    pub other: String,
    /// The column of stimuli.csv that holds the groups, such as sex or species
    #[arg(long, value_name = "COL", default_value = "group")]
    pub column: String,
    /// The numbers of people trained on
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "16,32,64", value_parser = within(5..=1_000_usize))]
    pub exposure: Vec<usize>,
    /// Times that the model is trained and tested
    #[arg(long, value_name = "N", default_value_t = Design::default().iterations, value_parser = within(2..=10_000_usize))]
    pub iterations: usize,
    /// Shift, turn and scale each look at a photo at random, with this SD in pixels
    #[arg(long, value_name = "PX", default_value_t = 0.0, value_parser = within(0.0..=20.0))]
    pub jitter: f64,
    /// Keep only the photos with this expression
    #[arg(long, value_name = "NAME")]
    pub expression: Option<String>,
    /// The other group's share of the people trained on
    #[arg(long, value_name = "SHARE", default_value_t = Design::default().other_share, value_parser = within(0.0..=0.5))]
    pub other_share: f64,
    /// Axes of each subspace
    #[arg(long, value_name = "N", default_value_t = Design::default().components, value_parser = within(1..=100_usize))]
    pub components: usize,
    /// Also vary exposure, the other group's share and the number of components
    #[arg(long)]
    pub sweep: bool,
    /// The seed of every draw [default: the study's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

/// What was found.
#[derive(Debug)]
pub struct Outcome {
    /// The results.
    pub record: NarrowingRecord,
    /// Identities and tasks that couldn't be used, and why.
    pub warnings: Vec<String>,
    /// The report.
    pub report: report::Outcome,
}

/// Runs the model, sets it beside any same/different data, and rewrites the report.
pub fn run(study: &Study, options: &Options, progress: Progress<'_>) -> Result<Outcome> {
    let set = StimulusSet::load(study)?;
    let _lock = study.lock(Access::Results)?;
    let (inputs, store) = (Inputs::stimuli(study)?, Store::new(study));
    let Options { jitter, other_share, components, iterations, .. } = *options;
    let (seed, expression) = (options.seed.unwrap_or(study.seed()), options.expression.as_deref());
    progress("Reading the images");
    let faces = TwoGroups::load(
        &set,
        Choice { column: &options.column, groups: [&options.own, &options.other], expression, jitter, seed },
    )?;

    progress("Training and testing the model");
    let base = Design { other_share, components, iterations, seed, ..Design::default() };
    let narrowing = narrowing::run(&faces.looks, &faces.groups, &base, &options.exposure)?;
    let (lowest, highest) = (narrowing.designs[0].clone(), narrowing.designs[narrowing.designs.len() - 1].clone());
    let sweep = if options.sweep { sweep::sweep(&faces.looks, &faces.groups, &lowest)? } else { Vec::new() };
    let Draw { intra, extra: [absent, present], .. } = Draw::new(&faces.looks, &faces.groups, &lowest, 0);
    let axes = |pairs: &[(usize, usize)]| {
        let Subspace { differences, axes, .. } = Subspace::fit(&faces.looks, pairs.to_vec(), components)?;
        Result::Ok(
            axes.column_iter().take(PICTURED).map(|axis| picture(&faces, &differences, axis.as_slice())).collect(),
        )
    };
    let record = NarrowingRecord {
        provenance: Provenance::simulation(&set, "the narrowing model".into()),
        column: options.column.clone(),
        groups: [0, 1].map(|group| (faces.names[group].clone(), faces.groups[group].len())),
        expression: options.expression.clone(),
        jitter,
        narrowing,
        sweep,
        differences: [&intra, &present]
            .map(|pairs| pairs.iter().take(PICTURED).map(|&pair| picture(&faces, &[pair], &[1.0])).collect()),
        axes: [axes(&intra)?, axes(&absent)?, axes(&present)?],
    };

    let mut warnings = Vec::new();
    if faces.single > 0 {
        warnings.push(format!(
            "{} identities have a single photo and are left out; --jitter 1 would let them in",
            faces.single
        ));
    }
    let tasks = study.tasks(&[Origin::Real, Origin::Simulated])?;
    tasks.iter().try_for_each(|task| store.forget::<SensitivityRecord>(Some(task)))?;
    store.save(None, inputs.clone(), &record)?;
    for task in &tasks {
        let inputs = inputs.clone().and_trials(study, task);
        match inputs.and_then(|inputs| Ok((inputs, sensitivity(study, task, &set, &faces, &highest)?))) {
            Ok((inputs, Some(record))) => store.save(Some(task), inputs, &record)?,
            Ok((_, None)) => {}
            Err(why) => warnings.push(format!("the model is not set beside {task}: {why}")),
        }
    }
    Ok(Outcome { record, warnings, report: report::rewrite(study, &report::Options::default())? })
}

/// A weighted sum of difference images.
fn picture(faces: &TwoGroups, differences: &[(usize, usize)], weights: &[f64]) -> Picture {
    let terms = differences
        .iter()
        .zip(weights)
        .map(|(&(a, b), &weight)| (faces.values.column(a) - faces.values.column(b)) * weight as f32);
    Picture::thumbnail(&faces.outline.pictures(terms.sum::<nalgebra::DVector<f32>>().as_slice())[0])
}

/// Participants' d′ and the model's, if this is a same/different task on the two groups' faces.
fn sensitivity(
    study: &Study,
    task: &Task,
    set: &StimulusSet,
    faces: &TwoGroups,
    design: &Design,
) -> Result<Option<SensitivityRecord>> {
    let data = TaskData::load(study, task, &Selection::default())?;
    if data.measure != Measure::SameDifferent {
        return Ok(None);
    }
    data.require_current_stimuli()?;
    let looks = faces.groups.iter().flatten().flat_map(|&identity| faces.looks.of(identity));
    let looks = looks.copied().into_group_map_by(|&look| faces.looks.look(look).photo);
    // With jitter, one photo shown twice is two looks at it.
    let seen = |trial: &Judgement| Some((*looks.get(&trial.image_a?)?.first()?, *looks.get(&trial.image_b?)?.last()?));
    let pairs = data.judgements().iter().filter_map(seen).unique().collect_vec();
    let scores = narrowing::score_pairs(&faces.looks, &faces.groups, design, &pairs)?;
    let scores: HashMap<_, _> =
        pairs.into_iter().zip(scores).filter_map(|(pair, scores)| Some((pair, scores?))).collect();
    let of_group = |group: Group| {
        let inside = |look| faces.groups[group as usize].binary_search(&faces.looks.look(look).identity).is_ok();
        let scored = |trial| Some((trial, scores.get(&seen(trial).filter(|&(a, b)| inside(a) && inside(b))?)?));
        let trials: Vec<(&Judgement, &[f64; 3])> = data.judgements().iter().filter_map(scored).collect();
        let each = trials.chunk_by(|a, b| a.0.participant == b.0.participant);
        let each = each
            .filter_map(|own| {
                Some(Detection::of(own.iter().map(|(trial, _)| (trial.a == trial.b, trial.value)))?.d_prime)
            })
            .collect_vec();
        let model = Rule::ALL.map(|rule| {
            let of = |same| {
                trials
                    .iter()
                    .filter(|(trial, _)| (trial.a == trial.b) == same)
                    .map(|(_, scores)| scores[rule as usize])
                    .collect_vec()
            };
            d_prime_from_scores(&of(true), &of(false))
        });
        Some(GroupSensitivity {
            faces: format!("{} ({})", group.name(), faces.names[group as usize]),
            trials: trials.len(),
            participants: Estimate::new(mean(each.iter().copied())?, &[Source::of_mean(&each)], 0.95),
            model: [model[0]?, model[1]?, model[2]?],
        })
    };
    let groups = Group::ALL.into_iter().filter_map(of_group).collect_vec();
    Ok((!groups.is_empty()).then(|| SensitivityRecord {
        provenance: Provenance::of(&data, Some(set)),
        exposure: design.exposure,
        groups,
    }))
}
