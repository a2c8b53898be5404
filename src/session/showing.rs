//! One showing of one trial: its stages, the times that they achieved, and the row that results.

use std::time::Duration;

use super::pace::{Pace, duration, milliseconds};
use super::{Input, Screen, Script};
use crate::log::{RtMethod, Status, TimedBy, TrialRow};
use crate::protocol::{Answer, Phase, Protocol, Trial};

/// The parts of a trial, in order. Each task leaves some out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// A blank, so that a trial doesn't start on the very key that left a page.
    LeadIn,
    Fixation,
    FirstFace,
    Mask,
    Gap,
    SecondFace,
    BothFaces,
    AwaitAnswer,
    Feedback,
    Rest,
}

use Stage::*;

const STAGES: [Stage; 10] =
    [LeadIn, Fixation, FirstFace, Mask, Gap, SecondFace, BothFaces, AwaitAnswer, Feedback, Rest];

#[derive(Clone, Copy, Debug)]
struct Response {
    answer: Answer,
    clicked: bool,
    after: Duration,
    timed: RtMethod,
}

#[derive(Debug)]
pub(super) struct Showing {
    pub trial: Trial,
    /// The number of the first stage's picture; the others follow on.
    first_picture: u64,
    /// The stages so far, each with its onset once that is known.
    stages: Vec<(Stage, Option<Duration>)>,
    response: Option<Response>,
    dropped_frames: usize,
    pub is_saved: bool,
}

impl Showing {
    pub fn new(trial: Trial, protocol: &Protocol, first_picture: u64, after_page: bool) -> Self {
        let stages = Vec::with_capacity(STAGES.len());
        let mut showing = Self { trial, first_picture, stages, response: None, dropped_frames: 0, is_saved: false };
        showing.enter(if after_page { None } else { Some(LeadIn) }, protocol);
        showing
    }

    fn stage(&self) -> (Stage, Option<Duration>) {
        *self.stages.last().expect("a showing begins in a stage")
    }

    /// How long a stage lasts. `None` is until the answer or the deadline.
    fn length_ms(stage: Stage, protocol: &Protocol) -> Option<f64> {
        let timing = &protocol.timing;
        match stage {
            LeadIn | Rest => Some(timing.between_trials_ms),
            Fixation => Some(timing.fixation_ms),
            FirstFace | SecondFace => Some(timing.face_ms),
            Mask => Some(timing.mask_ms),
            Gap => Some(timing.gap_ms),
            Feedback => Some(timing.feedback_ms),
            BothFaces | AwaitAnswer => None,
        }
    }

    fn enter(&mut self, after: Option<Stage>, protocol: &Protocol) {
        let sequential = protocol.kind.is_sequential();
        let belongs = |stage| match stage {
            FirstFace | Mask | Gap | SecondFace => sequential,
            BothFaces => !sequential,
            AwaitAnswer => sequential && self.response.is_none(),
            Feedback => self.trial.phase == Phase::Practice,
            LeadIn | Fixation | Rest => true,
        };
        // The rest is never left out, however short: it is when the row is saved.
        let happens = |&stage: &Stage| stage == Rest || belongs(stage) && Self::length_ms(stage, protocol) != Some(0.0);
        let next = STAGES.into_iter().filter(|&stage| Some(stage) > after).find(happens);
        self.stages.push((next.unwrap_or(Rest), None));
    }

    /// Goes on to the next stage.
    pub fn go_on(&mut self, protocol: &Protocol) {
        self.enter(Some(self.stage().0), protocol);
    }

    pub fn screen(&self, script: &Script) -> Screen {
        match self.stage().0 {
            LeadIn | Gap | AwaitAnswer | Rest => Screen::Blank,
            Fixation => Screen::Cross,
            FirstFace => Screen::Face(self.trial.images[0]),
            SecondFace => Screen::Face(self.trial.images[1]),
            Mask => Screen::Mask,
            BothFaces => Screen::Pair(self.trial.images),
            Feedback => {
                let answer = self.response.map(|response| response.answer);
                Screen::Feedback(script.feedback(answer, self.is_correct(script.design.protocol())))
            }
        }
    }

    pub fn presented(&mut self, picture: u64, at: Duration, dropped: usize) {
        let index = picture.checked_sub(self.first_picture);
        if let Some((stage, onset)) = index.and_then(|index| self.stages.get_mut(index as usize)) {
            // A refresh missed before the cross only lengthens the blank between trials.
            if *stage > Fixation || *stage == Fixation && onset.is_some() {
                self.dropped_frames += dropped;
            }
            onset.get_or_insert(at);
        }
    }

    /// The onset and, once it has ended, the duration of the first of these stages to be shown.
    fn achieved(&self, stages: &[Stage]) -> (Option<Duration>, Option<Duration>) {
        let Some(index) = self.stages.iter().position(|(stage, _)| stages.contains(stage)) else { return (None, None) };
        let (onset, offset) = (self.stages[index].1, self.stages.get(index + 1).and_then(|next| next.1));
        (onset, onset.zip(offset).map(|(onset, offset)| offset.saturating_sub(onset)))
    }

    /// The moment from which an answer is awaited and timed.
    pub fn last_face_onset(&self) -> Option<Duration> {
        self.achieved(&[SecondFace, BothFaces]).0
    }

    fn deadline(&self, protocol: &Protocol) -> Option<Duration> {
        Some(self.last_face_onset()? + duration(protocol.timing.deadline_ms?))
    }

    /// When the stage will be over by the clock, if it will be without an answer.
    pub fn due(&self, protocol: &Protocol, pace: &Pace) -> Option<Duration> {
        let (stage, onset) = self.stage();
        Self::length_ms(stage, protocol).map_or(self.deadline(protocol), |length| Some(pace.due(onset?, length)))
    }

    pub fn is_stage_over(&self, protocol: &Protocol, pace: &Pace, now: Duration) -> bool {
        let (stage, onset) = self.stage();
        match Self::length_ms(stage, protocol) {
            Some(length) => pace.is_over(self.first_picture + self.stages.len() as u64 - 1, onset, length, now),
            None => self.response.is_some() || self.deadline(protocol).is_some_and(|deadline| now >= deadline),
        }
    }

    pub fn is_resting(&self) -> bool {
        self.stage().0 == Rest
    }

    pub fn has_shown_a_face(&self) -> bool {
        self.stage().0 >= FirstFace
    }

    /// Whether nothing that happens now can spoil the trial.
    pub fn is_past_its_faces(&self) -> bool {
        self.stage().0 > AwaitAnswer || self.stage().0 != SecondFace && self.response.is_some()
    }

    pub fn is_answered(&self) -> bool {
        self.response.is_some()
    }

    /// Whether the timed part is over and its last offset known, so that the row can be written.
    pub fn is_ready_to_save(&self) -> bool {
        !self.is_saved && self.stages.iter().any(|&(stage, onset)| stage > AwaitAnswer && onset.is_some())
    }

    /// Takes the first answer that was given between the last face's onset and the deadline.
    pub fn respond(&mut self, input: &Input, at: Duration, script: &Script) {
        let protocol = script.design.protocol();
        let (clicked, timed) = match input {
            Input::Press(press) => (false, press.timed),
            _ => (true, RtMethod::WindowEvent),
        };
        let in_time = self.stage().0 <= AwaitAnswer && self.deadline(protocol).is_none_or(|deadline| at < deadline);
        if self.response.is_none() && in_time && (!clicked || protocol.response.mouse == Some(true)) {
            let answer = input.keys().iter().find_map(|&key| script.plan.answer_of(key));
            let after = self.last_face_onset().and_then(|onset| at.checked_sub(onset));
            self.response = answer.zip(after).map(|(answer, after)| Response { answer, clicked, after, timed });
        }
    }

    fn is_correct(&self, protocol: &Protocol) -> Option<bool> {
        let (choices, catch) = (protocol.response.keys.len(), self.trial.phase == Phase::Catch);
        protocol.kind.is_correct(self.response?.answer, choices, self.trial.is_same_person(), catch)
    }

    /// The status of a trial that ran to its end. A face is judged against its nearest whole number of frames.
    pub fn status(&self, protocol: &Protocol, pace: &Pace) -> Status {
        let timing = &protocol.timing;
        let meant =
            pace.refresh_hz.map_or(timing.face_ms, |hz| super::frames_for(timing.face_ms, hz) as f64 * 1000.0 / hz);
        let mut lasted = [FirstFace, SecondFace].into_iter().filter_map(|face| self.achieved(&[face]).1);
        if lasted.any(|lasted| (milliseconds(lasted) - meant).abs() > timing.tolerance_ms) {
            Status::BadTiming
        } else if self.response.is_none() {
            Status::Timeout
        } else {
            Status::Ok
        }
    }

    pub fn row(&self, script: &Script, pace: &Pace, sitting: usize, status: Status) -> TrialRow {
        let (protocol, trial, response) = (script.design.protocol(), &self.trial, self.response);
        let [a, b] = trial.images.map(|image| &script.design.set().stimuli()[image]);
        let (first, last) = (self.achieved(&[FirstFace, BothFaces]), self.achieved(&[SecondFace, BothFaces]));
        let key = |response: Response| {
            if response.clicked { "mouse".to_owned() } else { script.plan.keys[response.answer].to_string() }
        };
        TrialRow {
            participant: script.participant.clone(),
            session: trial.session,
            block: trial.block,
            trial: trial.number,
            attempt: script.tally.attempts(trial.number) + 1,
            phase: trial.phase,
            image_a: a.image.clone(),
            image_b: b.image.clone(),
            identity_a: a.identity.clone(),
            identity_b: b.identity.clone(),
            response: response.map(|response| protocol.kind.response(response.answer)),
            key: response.map(key),
            correct: self.is_correct(protocol).map(u8::from),
            rt_ms: response.map(|response| milliseconds(response.after)),
            rt_method: response.map(|response| response.timed),
            sitting,
            fixation_ms: self.achieved(&[Fixation]).1.map(milliseconds),
            onset_a_ms: first.0.map(milliseconds),
            duration_a_ms: first.1.map(milliseconds),
            onset_b_ms: last.0.map(milliseconds),
            duration_b_ms: last.1.map(milliseconds),
            timed_by: if pace.refresh_hz.is_some() { TimedBy::Frames } else { TimedBy::Clock },
            refresh_hz: pace.refresh_hz.map(|hz| (hz * 1000.0).round() / 1000.0),
            dropped_frames: pace.refresh_hz.map(|_| self.dropped_frames),
            status,
        }
    }
}
