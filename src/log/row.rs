//! One showing of one trial, and the meaning of each of its columns.

use serde::{Deserialize, Serialize};

use crate::protocol::Phase;

/// Whether a row counts, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Shown as planned, and answered.
    Ok,
    /// No answer came before the deadline. The trial is not shown again.
    Timeout,
    /// A face's duration was off by more than the tolerance. The trial is shown again, at most twice.
    BadTiming,
    /// The window lost the keyboard. The trial is shown again.
    FocusLost,
    /// Escape was pressed, and the session then went on. The trial is shown again.
    Interrupted,
}

/// Where a response's time came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RtMethod {
    /// The X server's own key event, read on a thread that does nothing else.
    X11Raw,
    /// The moment at which the window's event arrived.
    WindowEvent,
    /// Made up for a simulated observer.
    Simulated,
}

/// What durations were counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimedBy {
    /// Whole refreshes of the screen.
    Frames,
    /// The clock, because drawing was not tied to the screen's refresh.
    Clock,
}

/// A column of the trial log, for codebooks.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its name in the header.
    pub name: &'static str,
    /// What it holds.
    pub description: &'static str,
    /// Its unit, if it has one.
    pub unit: Option<&'static str>,
}

/// Declares each column once, as both a field and a codebook entry.
macro_rules! columns {
    ($($name:ident: $type:ty, $unit:expr, $description:literal;)*) => {
        /// One showing of one trial.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct TrialRow {
            $(#[doc = $description] pub $name: $type,)*
        }

        /// The trial log's columns, in order.
        pub const COLUMNS: &[Column] = &[$(Column { name: stringify!($name), description: $description, unit: $unit },)*];
    };
}

const MS: Option<&str> = Some("ms");

// `status` stays last: no part of one of its values is another, so a line that was cut short never reads as whole.
columns! {
    participant: String, None, "The participant's id";
    session: usize, None, "The session, from 1";
    block: usize, None, "The block within the session, from 1; 0 for practice";
    trial: usize, None, "The trial's place in the session's plan, from 1, counting practice";
    attempt: usize, None, "1 when the trial was first shown, 2 when it was shown again, and so on";
    phase: Phase, None, "practice, test, catch (one photo twice) or repeat (an earlier test trial again)";
    image_a: String, None, "The left or first image, as in stimuli.csv";
    image_b: String, None, "The right or second image, as in stimuli.csv";
    identity_a: String, None, "The person in image_a";
    identity_b: String, None, "The person in image_b";
    response: Option<String>, None, "A rating from 1 (least similar) upwards, or same or different, whichever keys were used";
    key: Option<String>, None, "The key that was pressed, or mouse";
    correct: Option<u8>, None, "1 or 0 where there is a right answer: same/different trials, and catch trials";
    rt_ms: Option<f64>, MS, "From the onset of the last face to the response";
    rt_method: Option<RtMethod>, None, "How the response was timed: x11_raw, window_event or simulated";
    sitting: usize, None, "1 until the run was first resumed, then 2, and so on; onsets count from the sitting's start";
    fixation_ms: Option<f64>, MS, "How long the cross was shown";
    onset_a_ms: Option<f64>, MS, "When image_a appeared";
    duration_a_ms: Option<f64>, MS, "How long image_a was shown";
    onset_b_ms: Option<f64>, MS, "When image_b appeared";
    duration_b_ms: Option<f64>, MS, "How long image_b was shown";
    timed_by: TimedBy, None, "frames, or clock where drawing was not tied to the screen's refresh";
    refresh_hz: Option<f64>, Some("Hz"), "The measured refresh rate; empty when timed by the clock";
    dropped_frames: Option<usize>, None, "Refreshes missed during the trial; empty when timed by the clock";
    status: Status, None, "ok, or why the row doesn't count: timeout, bad_timing, focus_lost or interrupted";
}

impl TrialRow {
    /// Whether it enters the matrices.
    pub fn counts(&self) -> bool {
        self.phase == Phase::Test && self.status == Status::Ok
    }

    /// The response as a number: the rating, or 1 for "same" and 0 for "different".
    pub fn value(&self) -> Option<f64> {
        match self.response.as_deref()? {
            "same" => Some(1.0),
            "different" => Some(0.0),
            rating => rating.parse::<u8>().ok().map(f64::from),
        }
    }

    /// The columns that hold users' own text.
    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.image_a, &mut self.image_b, &mut self.identity_a, &mut self.identity_b]
            .into_iter()
            .chain(&mut self.key)
    }
}
