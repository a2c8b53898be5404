//! Performance by participant group and face group, as an other-race study reports it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Detection, Judgement, Measure, TaskData};
use crate::analysis::stats::{Estimate, Source, mean};

/// One participant on the pairs within one group of faces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupScore {
    /// Their id.
    pub participant: String,
    /// `all` where participants have no groups, and `unknown` for one who has none.
    pub participant_group: String,
    /// `all` where faces have no groups.
    pub face_group: String,
    /// Test trials in which both faces belong to the group.
    pub trials: usize,
    /// The mean response to different-person pairs.
    pub mean: Option<f64>,
    /// For same/different answers.
    pub detection: Option<Detection>,
}

/// One group of participants on one group of faces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupCell {
    /// As in [`GroupScore`].
    pub participant_group: String,
    /// As in [`GroupScore`].
    pub face_group: String,
    /// The participants behind [`Self::d_prime`] or, where there is none, [`Self::mean`].
    pub participants: usize,
    /// The mean of their mean responses to different-person pairs.
    pub mean: Option<f64>,
    /// The mean of their d'.
    pub d_prime: Option<f64>,
    /// The mean of their criteria.
    pub criterion: Option<f64>,
    /// The 95% t interval over participants, of d' or, where there is none, of the mean.
    pub interval: Option<[f64; 2]>,
}

impl TaskData {
    /// Every participant on every group of faces. Empty if neither have groups.
    pub fn group_scores(&self) -> Vec<GroupScore> {
        let [people_grouped, faces_grouped] =
            [&self.participant_groups, &self.identity_groups].map(|groups| groups.iter().any(Option::is_some));
        if !people_grouped && !faces_grouped {
            return Vec::new();
        }
        let group =
            |identity: usize| if faces_grouped { self.identity_groups[identity].as_deref() } else { Some("all") };
        let scores = |own: &[Judgement]| {
            let participant = own[0].participant;
            let ungrouped = if people_grouped { "unknown" } else { "all" };
            let within = own.iter().filter_map(|j| Some((group(j.a).filter(|&a| Some(a) == group(j.b))?, j)));
            let score = |(face_group, trials): (&str, Vec<&Judgement>)| GroupScore {
                participant: self.participants[participant].clone(),
                participant_group: self.participant_groups[participant].as_deref().unwrap_or(ungrouped).to_owned(),
                face_group: face_group.to_owned(),
                trials: trials.len(),
                mean: mean(trials.iter().filter(|j| j.a != j.b).map(|j| j.value)),
                detection: Detection::of(trials.iter().map(|j| (j.a == j.b, j.value)))
                    .filter(|_| self.measure == Measure::SameDifferent),
            };
            within.into_group_map().into_iter().sorted_by_key(|(group, _)| *group).map(score).collect_vec()
        };
        self.judgements().chunk_by(|a, b| a.participant == b.participant).flat_map(scores).collect()
    }
}

impl GroupCell {
    /// The decimals that show these cells to three figures, on any scale.
    pub fn decimals(cells: &[Self]) -> usize {
        let largest = cells.iter().filter_map(|cell| cell.d_prime.or(cell.mean)).map(f64::abs).reduce(f64::max);
        largest.filter(|&value| value > 0.0).map_or(2, |value| (2.0 - value.log10().floor()).max(0.0) as usize)
    }

    pub(super) fn all(scores: &[GroupScore]) -> Vec<Self> {
        let cell = |((participant_group, face_group), scores): ((&String, &String), Vec<&GroupScore>)| {
            let detections = scores.iter().filter_map(|score| score.detection).collect_vec();
            let means = scores.iter().filter_map(|score| score.mean).collect_vec();
            let d_primes = detections.iter().map(|detection| detection.d_prime).collect_vec();
            let main = if d_primes.is_empty() { &means } else { &d_primes };
            Self {
                participant_group: participant_group.clone(),
                face_group: face_group.clone(),
                participants: main.len(),
                mean: mean(means.iter().copied()),
                d_prime: mean(d_primes.iter().copied()),
                criterion: mean(detections.iter().map(|detection| detection.criterion)),
                interval: interval(main),
            }
        };
        let cells = scores.iter().into_group_map_by(|score| (&score.participant_group, &score.face_group));
        cells.into_iter().sorted_by_key(|(groups, _)| *groups).map(cell).collect()
    }
}

fn interval(values: &[f64]) -> Option<[f64; 2]> {
    Estimate::new(mean(values.iter().copied())?, &[Source::of_mean(values)], 0.95).interval.map(<[f64; 2]>::from)
}
