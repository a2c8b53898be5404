//! Joins a session to the window: frame times and keys go in, and the decision to draw comes out.

use std::time::{Duration, Instant};

use bevy::prelude::*;

use super::Work;
use super::app::Exit;
use super::frames::{Alarm, LastFrame};
use super::input::{Heard, KeyClock};
use super::stage::Pictures;
use super::warm_up::Measured;
use crate::Result;
use crate::log::{Display, Sitting};
use crate::session::{Ending, Screen, Session};
use crate::stimuli::Images;

/// How long before a refresh the app stops listening for keys, to have its next frame ready.
const DRAWING_MARGIN: Duration = Duration::from_millis(5);

#[derive(Resource)]
pub(super) struct Running {
    pub session: Session,
    /// Until they are on the graphics card.
    pub images: Option<Images>,
    pub banner: Option<String>,
    /// The moment from which the session's times count.
    start: Instant,
    /// Frames that were drawn and whose appearance the session has not been told of.
    in_flight: usize,
    has_failed: bool,
}

impl Running {
    pub fn new(session: Session, images: Images, banner: Option<String>) -> Self {
        Self { session, images: Some(images), banner, start: Instant::now(), in_flight: 0, has_failed: false }
    }

    fn begin(&mut self, measured: &Measured, pictures: &Pictures) -> Result<()> {
        crate::session::require_room(pictures.extent_px, measured.display.window_px)?;
        let display = Display { face_px: pictures.face_px, ..measured.display.clone() };
        let started = jiff::Timestamp::now();
        self.start = Instant::now();
        self.session.start(Some(Sitting { started, program_version: crate::VERSION.to_owned(), display }))
    }

    /// One turn of the session. Returns whether it drew a frame.
    fn step(&mut self, frame: &LastFrame, heard: &mut Heard, has_vsync: bool) -> Result<bool> {
        let start = self.start;
        let since_start = |moment: Instant| moment.saturating_duration_since(start);
        // With vsync a frame's appearance is known only once the next has been given a buffer.
        if self.in_flight > usize::from(has_vsync) {
            self.in_flight -= 1;
            self.session.presented(since_start(if has_vsync { frame.acquired } else { frame.queued }))?;
        }
        for (input, at) in heard.0.drain(..) {
            self.session.input(&input, since_start(at))?;
        }
        let draws = self.session.draw(start.elapsed())?;
        self.in_flight += usize::from(draws);
        Ok(draws)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, drive.run_if(resource_exists::<Measured>).in_set(Work::Decide));
}

fn drive(
    mut running: ResMut<Running>,
    (measured, pictures): (Res<Measured>, Res<Pictures>),
    (frame, alarm): (Res<LastFrame>, Res<Alarm>),
    (mut heard, keys): (ResMut<Heard>, NonSend<KeyClock>),
    mut camera: Single<&mut Camera>,
    mut exit: Exit<(Ending, Display)>,
) {
    if running.has_failed {
        return;
    }
    let refresh = measured.display.refresh_hz.map(|hz| Duration::from_secs_f64(1.0 / hz));
    let stepped = match running.session.sitting() {
        Some(_) => running.step(&frame, &mut heard, refresh.is_some()),
        // Keys that were pressed on the first page while the display was measured wait for the next turn.
        None => running.begin(&measured, &pictures).and_then(|()| running.step(&frame, &mut Heard::default(), false)),
    };
    let drew = match stepped {
        Ok(drew) => drew,
        Err(error) => {
            (running.has_failed, camera.is_active) = (true, false);
            return exit.with(Err(error));
        }
    };
    let session = &running.session;
    if let Some((ending, sitting)) = session.ending().zip(session.sitting()) {
        return exit.with(Ok((ending, sitting.display.clone())));
    }
    // Without vsync a still picture is left alone, since drawing it again could delay the next.
    camera.is_active = drew || matches!(session.screen(), Screen::Page(_));
    match refresh {
        // The frame that is about to be drawn waits for one refresh, and the next must be ready for the one after.
        Some(refresh) if !keys.is_independent() => {
            alarm.set(frame.acquired + (2 * refresh).saturating_sub(DRAWING_MARGIN))
        }
        _ if drew => alarm.set(Instant::now()),
        _ => session.due().into_iter().for_each(|due| alarm.set(running.start + due)),
    }
}
