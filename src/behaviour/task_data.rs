//! The trials of one task that count.

use itertools::Itertools;
use rayon::prelude::*;

use super::attributes::Attributes;
use super::selection::matching;
use super::trials::{Trial, Trials};
use super::{Face, Measure, Quality, Recorded, Selection, Timing, exclusion, irregularities};
use crate::analysis;
use crate::analysis::panel::{self, Panel};
use crate::log::{FrozenDesign, Phase, SimulatedObserver};
use crate::protocol::Exclusion;
use crate::study::{Origin, Study, Task};
use crate::{Error, Result};

/// One test trial that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    /// Position in [`TaskData::participants`].
    pub participant: usize,
    /// Position in [`TaskData::identities`].
    pub a: usize,
    /// Position in [`TaskData::identities`]; `a` again on a same-person trial.
    pub b: usize,
    /// The first face's position in the study's stimuli, where it is known.
    pub image_a: Option<usize>,
    /// The second face's.
    pub image_b: Option<usize>,
    /// The rating, or 1 for "same" and 0 for "different".
    pub value: f64,
    /// The response time.
    pub rt_ms: Option<f64>,
}

/// One task's judgements, after exclusions and filters.
#[derive(Clone, Debug)]
pub struct TaskData {
    /// The task.
    pub task: Task,
    /// Who answered.
    pub origin: Origin,
    /// What a response means.
    pub measure: Measure,
    /// The lowest and highest response: the protocol's, or for an import the data's.
    pub scale: [f64; 2],
    /// The identities that were judged, named and ordered as in `stimuli.csv` where it has them.
    pub identities: Vec<String>,
    /// The participants who count, in natural order.
    pub participants: Vec<String>,
    /// The face space that simulated participants judged by.
    pub observer: Option<String>,
    /// All about those simulated participants.
    pub simulation: Option<SimulatedObserver>,
    /// The design of the logged sessions; `None` for a task that was only imported.
    pub design: Option<FrozenDesign>,
    /// The filters that were applied.
    pub selection: Selection,
    /// Everyone who passes the filters, the excluded among them.
    pub quality: Vec<Quality>,
    /// For sessions run with people.
    pub timing: Option<Timing>,
    /// What the user should look at.
    pub warnings: Vec<String>,
    /// Each face, under the name that the trials use.
    pub faces: Vec<(String, Face)>,
    pub(super) participant_groups: Vec<Option<String>>,
    pub(super) identity_groups: Vec<Option<String>>,
    changed_images: Vec<String>,
    judgements: Vec<Judgement>,
}

impl TaskData {
    /// A task's real data or, where there is none or the selection asks for it, its simulated data.
    /// Refuses if no trial counts.
    pub fn load(study: &Study, task: &Task, selection: &Selection) -> Result<Self> {
        Self::new(study, &Recorded::choose(study, task, selection.simulated)?, selection)?.unless_empty()
    }

    /// What counts of the recorded trials, which may be nothing yet.
    pub fn new(study: &Study, recorded: &Recorded, selection: &Selection) -> Result<Self> {
        let (measure, rules) = (recorded.measure()?, Exclusion::load(study, &recorded.task)?);
        let mut trials = Trials::gather(study, recorded, selection)?;
        let sidecar = recorded.runs.first().map(|run| &run.sidecar);
        let values = trials.by_participant.iter().flatten().map(|trial| trial.value);
        let scale = match (measure, sidecar) {
            (Measure::SameDifferent, _) => [0.0, 1.0],
            (_, Some(sidecar)) => [1.0, sidecar.design.protocol.response.keys.len() as f64],
            _ => values.minmax().into_option().map_or([0.0; 2], <[f64; 2]>::from),
        };
        let assess = |trials: &Trials| -> Vec<Quality> {
            let everyone = trials.participants.par_iter().zip(&trials.by_participant);
            everyone.map(|(id, own)| Quality::of(id, own, measure, rules.too_fast_limit_ms())).collect()
        };
        let mut quality = assess(&trials);
        let mut warnings = irregularities(recorded);
        warnings.extend(exclusion::apply(&rules, &trials, &mut quality));

        let attributes =
            Attributes { study, recorded, participants: trials.participants.clone(), faces: trials.faces.clone() };
        let chosen =
            matching("participant", quality.len(), &selection.participants_where, |c| attributes.of_participants(c))?;
        let shown = matching("face", trials.faces.len(), &selection.faces_where, |column| attributes.of_faces(column))?;
        let passes = |trial: &Trial| trial.kept && trial.faces.iter().all(|&face| shown[face as usize]);
        if !trials.by_participant.iter().flatten().all(passes) {
            trials.by_participant.iter_mut().for_each(|own| own.retain(passes));
            for (whole, part) in quality.iter_mut().zip(assess(&trials)).filter(|(whole, _)| whole.excluded.is_none()) {
                // A run of one key only means something in the order that the keys were pressed.
                *whole = Quality { longest_same_key_run: whole.longest_same_key_run, ..part };
            }
        }
        let counts = (0..quality.len()).map(|p| chosen[p] && quality[p].excluded.is_none()).collect_vec();
        if selection.describe().is_some() || counts.contains(&false) {
            let among_counted = quality.iter_mut().zip(trials.panel(|p| counts[p]).consistency()).zip(&counts);
            among_counted.filter(|(_, counts)| **counts).for_each(|((quality, r), _)| quality.consistency = r);
        }
        let counted = (0..quality.len()).filter(|&p| counts[p] && quality[p].trials > 0).collect_vec();
        let participants = counted.iter().map(|&p| trials.participants[p].clone()).collect_vec();
        let runs = recorded.runs.iter().filter(|_| recorded.origin != Origin::Simulated);
        for quality in &mut quality {
            let own = runs.clone().filter(|run| run.sidecar.participant == quality.participant);
            quality.dropped_frames = own.flat_map(|run| &run.rows).filter_map(|row| row.dropped_frames).sum1();
        }
        let (identities, judgements) = judgements(&trials, &counted);
        let participant_groups = attributes.participant_groups(selection)?;
        Ok(Self {
            task: recorded.task.clone(),
            origin: recorded.origin,
            measure,
            scale,
            observer: sidecar.and_then(|sidecar| Some(sidecar.observer.as_ref()?.model.clone())),
            simulation: sidecar.and_then(|sidecar| sidecar.observer.clone()),
            design: sidecar.map(|sidecar| sidecar.design.clone()),
            selection: selection.clone(),
            quality: quality
                .into_iter()
                .zip(chosen)
                .filter_map(|(quality, chosen)| chosen.then_some(quality))
                .collect(),
            timing: Timing::of(&runs.filter(|run| participants.contains(&run.sidecar.participant)).collect_vec()),
            warnings,
            participant_groups: counted.iter().map(|&p| participant_groups[p].clone()).collect(),
            identity_groups: attributes.identity_groups(selection, &identities)?,
            faces: trials.faces,
            changed_images: trials.changed_images,
            identities,
            participants,
            judgements,
        })
    }

    /// Refuses a task in which no trial counts, saying why.
    pub fn unless_empty(self) -> Result<Self> {
        if !self.judgements.is_empty() {
            return Ok(self);
        }
        let why = match self.selection.describe() {
            _ if !self.quality.is_empty() && self.quality.iter().all(|quality| quality.excluded.is_some()) => {
                "every participant is excluded. `facespace status` gives the reasons".to_owned()
            }
            Some(filters) => format!("none is left among {filters}"),
            None => "nobody has answered a test trial yet".to_owned(),
        };
        Err(analysis::Error::TooLittle(format!("{} has no trials that count: {why}", self.task)).into())
    }

    /// The test trials that count, by participant.
    pub fn judgements(&self) -> &[Judgement] {
        &self.judgements
    }

    /// The different-person pairs, scaled so that larger is less alike.
    pub fn dissimilarities(&self) -> Panel {
        self.panel(false, |judgement| Some(self.measure.dissimilarity(judgement.value, self.scale)))
    }

    /// Some value of the same-person trials, or of the different-person trials.
    pub(super) fn panel(&self, same_person: bool, value: impl Fn(&Judgement) -> Option<f64>) -> Panel {
        let chosen = self.judgements.iter().filter(|judgement| (judgement.a == judgement.b) == same_person);
        let cell =
            |j: &Judgement| Some(panel::Judgement { participant: j.participant, a: j.a, b: j.b, value: value(j)? });
        Panel::new(self.identities.clone(), self.participants.clone(), chosen.filter_map(cell))
    }

    /// Refuses logs whose images are no longer the study's. Models must see what the participants saw.
    pub fn require_current_stimuli(&self) -> Result<()> {
        Error::unless_empty(
            &format!("these images have changed or gone since the trials of {} were run", self.task),
            &self.changed_images,
            match self.origin {
                Origin::Simulated => "Run `facespace simulate` again.",
                _ => "Restore the stimuli folder from a copy of the study.",
            },
        )
    }
}

/// These participants' test trials, and the identities in them.
fn judgements(trials: &Trials, participants: &[usize]) -> (Vec<String>, Vec<Judgement>) {
    let tests = |&p: &usize| trials.by_participant[p].iter().filter(|trial| trial.phase == Phase::Test);
    let mut places = vec![None; trials.identities.len()];
    participants.iter().flat_map(tests).flat_map(|trial| trial.identities).for_each(|i| places[i as usize] = Some(0));
    places.iter_mut().flatten().zip(0..).for_each(|(place, position)| *place = position);
    let identities = trials.identities.iter().zip(&places).filter(|(_, place)| place.is_some());
    let judgement = |participant: usize, trial: &Trial| {
        let [a, b] = trial.identities.map(|identity| places[identity as usize].unwrap_or(0));
        let [image_a, image_b] = trial.faces.map(|face| trials.faces[face as usize].1.image);
        Judgement { participant, a, b, image_a, image_b, value: trial.value, rt_ms: trial.rt_ms }
    };
    let all = participants.iter().enumerate().flat_map(|(place, p)| tests(p).map(move |trial| judgement(place, trial)));
    (identities.map(|(identity, _)| identity.clone()).collect(), all.collect())
}
