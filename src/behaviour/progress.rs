//! What the logs say about the sessions themselves: who did how much, and how well it was timed.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Recorded;
use super::trials::natural;
use crate::analysis::stats::{mean, quantile};
use crate::log::{self, Phase, Run, Status, Tally, TimedBy};
use crate::table::Names;

/// How far one participant has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attendance {
    /// Their id.
    pub participant: String,
    /// The plans that they were given: one, unless booths disagreed.
    pub slots: Vec<u64>,
    /// Sessions that they finished.
    pub sessions_done: usize,
    /// Sessions in the plan.
    pub sessions: usize,
    /// Each session that was begun but not finished: its number, trials done and trials planned.
    pub unfinished: Vec<(usize, usize, usize)>,
}

/// Everyone with a log, in natural order.
pub fn attendance(runs: &[Run]) -> Vec<Attendance> {
    let one = |own: &[Run]| {
        let first = &own[0].sidecar;
        let session = |run: &Run| {
            let done = Tally::of(own, &first.participant, run.sidecar.session).done();
            (run.sidecar.session, done, run.sidecar.planned_trials)
        };
        let sessions = own.iter().unique_by(|run| run.sidecar.session).map(session);
        let (done, unfinished): (Vec<_>, Vec<_>) = sessions.partition(|(_, done, planned)| done >= planned);
        Attendance {
            participant: first.participant.clone(),
            slots: own.iter().map(|run| run.sidecar.slot).unique().collect(),
            sessions_done: done.len(),
            sessions: first.sessions,
            unfinished,
        }
    };
    let everyone = runs.chunk_by(|a, b| a.sidecar.participant == b.sidecar.participant).map(one);
    everyone.sorted_by(|a, b| natural(&a.participant, &b.participant)).collect()
}

/// What needs a look after booths were merged or ids were mistyped, in words.
pub fn irregularities(recorded: &Recorded) -> Vec<String> {
    let (runs, mut found) = (&recorded.runs, Vec::new());
    for (participant, session) in log::doubled_sessions(runs) {
        let own = runs.iter().filter(|run| run.sidecar.participant == participant && run.sidecar.session == session);
        let files = own.filter_map(|run| run.path.file_name()).map(|name| name.display()).join(", ");
        found.push(format!(
            "participant {participant} has more than one run of session {session} ({files}). Every answer is used: \
             a pair that they judged twice gets their mean, and they count as one participant. If two people \
             were given one id, move one run out of the task's folder"
        ));
    }
    let slots = || runs.iter().map(|run| (run.sidecar.slot, run.sidecar.participant.as_str())).unique();
    for (slot, ids) in slots().into_group_map().into_iter().filter(|(_, ids)| ids.len() > 1).sorted() {
        found.push(format!(
            "participants {} share slot {slot}, so they got the same trials in the same order. Give each booth \
             its own slots with `run --slot`",
            ids.join(" and ")
        ));
    }
    let by_id = slots().map(|(slot, id)| (id, slot)).into_group_map();
    for (id, slots) in by_id.into_iter().filter(|(_, slots)| slots.len() > 1).sorted() {
        let slots = slots.iter().join(" and ");
        found.push(format!(
            "participant {id} was run in slots {slots}, so may have missed some pairs and seen others twice"
        ));
    }
    let used = slots().map(|(slot, _)| slot).unique().collect_vec();
    if used.len() >= 4 && used.iter().map(|slot| slot % 2).all_equal() {
        found.push(
            "the slots in use are all odd or all even, so sides and expressions are not balanced across participants. \
             Give the next ones the slots in between, with `run --slot`"
                .to_owned(),
        );
    }
    let imported = recorded.imports.iter().flat_map(|import| import.participants().dedup());
    let ids = slots().map(|(_, id)| id).chain(imported).unique();
    for (_, alike) in ids.into_group_map_by(|id| Names::key(id)).into_iter().filter(|(_, ids)| ids.len() > 1).sorted() {
        found.push(format!("the ids {} look alike, and are counted as different people", alike.join(" and ")));
    }
    found
}

/// How the test trials of the analysed sessions were timed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// Showings of test trials, whether or not they count.
    pub shown: usize,
    /// How many didn't count, by their status.
    pub not_counted: BTreeMap<String, usize>,
    /// Each face's planned duration, where faces are shown for a fixed time.
    pub planned_face_ms: Option<f64>,
    /// The mean achieved duration of those faces, in trials that count.
    pub mean_face_ms: Option<f64>,
    /// The shortest and the longest of them.
    pub face_range_ms: Option<[f64; 2]>,
    /// Those durations in all showings, counted or not: each whole millisecond, and how often it occurred.
    pub face_ms: Vec<(f64, usize)>,
    /// Screen refreshes missed.
    pub dropped_frames: usize,
    /// Showings in which any were missed.
    pub trials_with_dropped_frames: usize,
    /// Showings timed by the clock, because drawing was not tied to the screen's refresh.
    pub timed_by_clock: usize,
}

impl Timing {
    pub(super) fn of(runs: &[&Run]) -> Option<Self> {
        let sidecar = &runs.first()?.sidecar;
        let rows = || runs.iter().flat_map(|run| &run.rows).filter(|row| row.phase == Phase::Test);
        let planned_face_ms = sidecar.kind.is_sequential().then_some(sidecar.design.protocol.timing.face_ms);
        let fixed = rows().filter(|row| planned_face_ms.is_some() && row.status == Status::Ok);
        let durations = fixed.flat_map(|row| [row.duration_a_ms, row.duration_b_ms]).flatten().collect_vec();
        let shown = rows().filter(|_| planned_face_ms.is_some()).flat_map(|row| [row.duration_a_ms, row.duration_b_ms]);
        let histogram = shown.flatten().counts_by(|duration| duration.round() as i64).into_iter().sorted();
        let name = |status: Status| serde_json::json!(status).as_str().unwrap_or_default().to_owned();
        let not_counted = rows().filter(|row| row.status != Status::Ok).counts_by(|row| name(row.status));
        Some(Self {
            shown: rows().count(),
            not_counted: not_counted.into_iter().collect(),
            planned_face_ms,
            mean_face_ms: mean(durations.iter().copied()),
            face_range_ms: quantile(&durations, 0.0).zip(quantile(&durations, 1.0)).map(<[f64; 2]>::from),
            face_ms: histogram.map(|(duration, count)| (duration as f64, count)).collect(),
            dropped_frames: rows().filter_map(|row| row.dropped_frames).sum(),
            trials_with_dropped_frames: rows().filter(|row| row.dropped_frames > Some(0)).count(),
            timed_by_clock: rows().filter(|row| row.timed_by == TimedBy::Clock).count(),
        })
    }
}
