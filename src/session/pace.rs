//! When a picture has had its time: in whole frames if drawing is tied to the screen's refresh, else by the clock.

use std::collections::VecDeque;
use std::time::Duration;

use crate::analysis::stats::{mean, quantile};

/// The refresh rate that these intervals between frames show, or `None` if drawing is not tied to a refresh.
///
/// `nominal_hz` is what the monitor claims. A steady rate that is not the monitor's is only a slow computer's.
pub fn measure_refresh_hz(intervals: &[Duration], nominal_hz: Option<f64>) -> Option<f64> {
    let seconds: Vec<f64> = intervals.iter().map(Duration::as_secs_f64).collect();
    let median = quantile(&seconds, 0.5).filter(|&median| median > 0.0)?;
    let steady: Vec<f64> = seconds.iter().copied().filter(|interval| (interval / median - 1.0).abs() < 0.2).collect();
    let hz = 1.0 / mean(steady.iter().copied())?;
    let plausible = nominal_hz.map_or((45.0..=520.0).contains(&hz), |nominal| (hz / nominal - 1.0).abs() < 0.03);
    (plausible && 5 * steady.len() >= 4 * seconds.len()).then_some(hz)
}

/// The whole number of frames nearest to a duration, and at least one.
pub fn frames_for(milliseconds: f64, refresh_hz: f64) -> usize {
    ((milliseconds * refresh_hz / 1000.0).round() as usize).max(1)
}

/// Follows frames from being drawn to being on the screen. Pictures are numbered in the order of their showing.
#[derive(Debug, Default)]
pub(super) struct Pace {
    pub refresh_hz: Option<f64>,
    /// The picture in each frame that is on its way, and when it was drawn.
    in_flight: VecDeque<(u64, Duration)>,
    last_presented: Option<Duration>,
    /// How long the last few frames took to reach the screen.
    delays: [Duration; 5],
}

impl Pace {
    pub fn drawn(&mut self, picture: u64, now: Duration) {
        self.in_flight.push_back((picture, now));
    }

    /// The picture that has reached the screen, and how many refreshes were missed before it.
    pub fn presented(&mut self, at: Duration) -> Option<(u64, usize)> {
        let (picture, drawn) = self.in_flight.pop_front()?;
        self.delays.rotate_left(1);
        self.delays[4] = at.saturating_sub(drawn);
        let frames = self.last_presented.replace(at).map_or(1, |previous| self.frames_between(previous, at));
        Some((picture, frames.saturating_sub(1)))
    }

    fn frames_between(&self, earlier: Duration, later: Duration) -> usize {
        self.refresh_hz.map_or(0, |hz| (later.saturating_sub(earlier).as_secs_f64() * hz).round() as usize)
    }

    /// Whether the next frame should show another picture, if this one is to last `milliseconds`.
    pub fn is_over(&self, picture: u64, onset: Option<Duration>, milliseconds: f64, now: Duration) -> bool {
        let Some(hz) = self.refresh_hz else { return onset.is_some_and(|onset| now >= self.due(onset, milliseconds)) };
        // Counted from times where there are any, so that neither a missed refresh nor a loss of vsync adds up.
        let on_screen = onset.zip(self.last_presented).map_or(0, |(onset, last)| self.frames_between(onset, last) + 1);
        on_screen + self.in_flight.iter().filter(|frame| frame.0 == picture).count() >= frames_for(milliseconds, hz)
    }

    /// By the clock: when to draw the next picture, so that it arrives on time.
    pub fn due(&self, onset: Duration, milliseconds: f64) -> Duration {
        let mut delays = self.delays;
        delays.sort();
        onset + duration(milliseconds).saturating_sub(delays[2])
    }
}

pub(super) fn duration(milliseconds: f64) -> Duration {
    Duration::from_secs_f64(milliseconds / 1000.0)
}

/// To the microsecond, which keeps logs short.
pub(super) fn milliseconds(duration: Duration) -> f64 {
    ((duration.as_nanos() + 500) / 1000) as f64 / 1000.0
}
