//! The group's matrix, and all that the report shows of behaviour.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{GroupCell, Measure, Quality, TaskData, Timing};
use crate::analysis::panel::Panel;
use crate::analysis::stats::mean;
use crate::study::{Origin, Task};

/// The group's values for one judged pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PairCell {
    /// Position among the identities.
    pub a: usize,
    /// Position among the identities, not before `a`.
    pub b: usize,
    /// Judgements.
    pub n: usize,
    /// The rating, or the share of "same".
    pub mean: f64,
    /// Larger is less alike.
    pub dissimilarity: f64,
    /// The mean response time.
    pub rt_ms: Option<f64>,
}

impl TaskData {
    /// Every judged pair, in order. Same-person pairs are averaged apart from the rest, so that
    /// they don't move anyone's offset.
    pub fn pair_cells(&self) -> Vec<PairCell> {
        let cells = |same_person| {
            let (values, times) = (self.panel(same_person, |j| Some(j.value)), self.panel(same_person, |j| j.rt_ms));
            let (means, mean_times) = rayon::join(|| values.means(), || times.means());
            let times: HashMap<_, _> = times.pairs().iter().zip(mean_times).collect();
            let cell = |(&(a, b), &n, mean)| {
                let dissimilarity = self.measure.dissimilarity(mean, self.scale);
                PairCell { a, b, n, mean, dissimilarity, rt_ms: times.get(&(a, b)).copied() }
            };
            itertools::izip!(values.pairs(), values.counts(), means).map(cell).collect_vec()
        };
        cells(true).into_iter().merge_by(cells(false), |x, y| (x.a, x.b) < (y.a, y.b)).collect()
    }

    /// Each participant's mean response to each pair that they judged, as (a, b, mean), in order.
    pub fn participant_cells(&self) -> Vec<Vec<(usize, usize, f64)>> {
        let panels = [true, false].map(|same_person| self.panel(same_person, |judgement| Some(judgement.value)));
        let own = |participant| {
            let cells = |panel: &Panel| {
                let cell = |&(pair, value): &(usize, f64)| (panel.pairs()[pair].0, panel.pairs()[pair].1, value);
                panel.cells(participant).iter().map(cell).collect_vec()
            };
            cells(&panels[0]).into_iter().merge_by(cells(&panels[1]), |x, y| (x.0, x.1) < (y.0, y.1)).collect()
        };
        (0..self.participants.len()).map(own).collect()
    }

    /// Values of pairs as a symmetric matrix over the identities.
    pub fn square(&self, cells: impl IntoIterator<Item = (usize, usize, f64)>) -> Vec<Vec<Option<f64>>> {
        let mut square = vec![vec![None; self.identities.len()]; self.identities.len()];
        for (a, b, value) in cells {
            (square[a][b], square[b][a]) = (Some(value), Some(value));
        }
        square
    }
}

/// What a task's judgements show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The task.
    pub task: Task,
    /// Who answered.
    pub origin: Origin,
    /// The face space that simulated participants judged by.
    pub observer: Option<String>,
    /// What a response means.
    pub measure: Measure,
    /// The lowest and highest response.
    pub scale: [f64; 2],
    /// The filters, in words.
    pub selection: Option<String>,
    /// The labels of the matrix.
    pub identities: Vec<String>,
    /// Each identity's group.
    pub identity_groups: Vec<Option<String>>,
    /// The mean response to each pair, row by row; `None` if it was never judged.
    pub matrix: Vec<Vec<Option<f64>>>,
    /// Test trials that count.
    pub judgements: usize,
    /// Those of them that show one person twice.
    pub same_person_judgements: usize,
    /// Different-person pairs that were judged.
    pub pairs_judged: usize,
    /// Different-person pairs that the design has or, for an import, that the identities make.
    pub pairs_possible: usize,
    /// The fewest and the most judgements of a judged different-person pair.
    pub judgements_per_pair: [usize; 2],
    /// The participants who count.
    pub participants_counted: usize,
    /// The mean of their correlations with the rest.
    pub consistency: Option<f64>,
    /// The reliability of the matrix, from random halves of the participants, with Spearman-Brown's correction.
    pub split_half_reliability: Option<f64>,
    /// Each participant, the excluded among them.
    pub participants: Vec<Quality>,
    /// For sessions run with people.
    pub timing: Option<Timing>,
    /// Participant group x face group; empty if there are no groups.
    pub groups: Vec<GroupCell>,
    /// What the user should look at.
    pub warnings: Vec<String>,
}

impl Summary {
    /// Summarises a task. `cells` are its [`TaskData::pair_cells`], and `seed` draws the halves.
    pub fn new(data: &TaskData, cells: &[PairCell], seed: u64) -> Self {
        let different = || cells.iter().filter(|cell| cell.a != cell.b);
        let counted = data.quality.iter().filter(|quality| quality.excluded.is_none());
        let faces = match &data.design {
            Some(design) if data.selection.faces_where.is_empty() => design.tested.len().max(data.identities.len()),
            _ => data.identities.len(),
        };
        let paired_within = data.design.as_ref().and_then(|design| design.protocol.faces.pair_within.as_deref());
        let pools = paired_within.map_or(vec![faces], |column| {
            let faces = data.faces.iter().map(|(_, face)| face).unique_by(|face| &face.identity);
            let faces =
                faces.filter(|face| data.selection.faces_where.is_empty() || data.identities.contains(&face.identity));
            faces.counts_by(|face| face.attribute(column)).into_values().collect()
        });
        let mut warnings = data.warnings.clone();
        let unvaried = counted.clone().filter(|quality| quality.one_answer_only);
        warnings.extend(
            unvaried.map(|quality| format!("participant {} gave the same answer on every trial", quality.participant)),
        );
        Self {
            task: data.task.clone(),
            origin: data.origin,
            observer: data.observer.clone(),
            measure: data.measure,
            scale: data.scale,
            selection: data.selection.describe(),
            identities: data.identities.clone(),
            identity_groups: data.identity_groups.clone(),
            matrix: data.square(cells.iter().map(|cell| (cell.a, cell.b, cell.mean))),
            judgements: data.judgements().len(),
            same_person_judgements: cells.iter().filter(|cell| cell.a == cell.b).map(|cell| cell.n).sum(),
            pairs_judged: different().count(),
            pairs_possible: pools
                .iter()
                .map(|size| size * size.saturating_sub(1) / 2)
                .sum::<usize>()
                .max(different().count()),
            judgements_per_pair: different()
                .map(|cell| cell.n)
                .minmax()
                .into_option()
                .map_or([0; 2], <[usize; 2]>::from),
            participants_counted: data.participants.len(),
            consistency: mean(counted.filter_map(|quality| quality.consistency)),
            split_half_reliability: data.dissimilarities().split_half_reliability(seed),
            participants: data.quality.clone(),
            timing: data.timing.clone(),
            groups: GroupCell::all(&data.group_scores()),
            warnings,
        }
    }
}
