//! When frames reach the screen, and when to wake up for the next.

use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::render_resource::PipelineCache;
use bevy::render::view::window::prepare_windows;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::winit::{EventLoopProxy, EventLoopProxyWrapper, WinitUserEvent};

use super::Work;

/// What the renderer saw while it drew the previous frame.
#[derive(Resource, Clone, Copy)]
pub(super) struct LastFrame {
    /// When it was given a buffer. With vsync that is a refresh: the one that showed the frame before it.
    pub acquired: Instant,
    /// When it was handed to the screen.
    pub queued: Instant,
    /// Whether a shader was still being compiled, so that part of the picture may be missing.
    pub is_incomplete: bool,
}

#[derive(Resource, Clone)]
struct Shared(Arc<Mutex<LastFrame>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, LastFrame> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Wakes the app at a given moment. The event loop's own timer can't be moved without waking it.
#[derive(Resource)]
pub(super) struct Alarm(Sender<Instant>);

impl Alarm {
    /// Replaces the moment that was set before.
    pub fn set(&self, moment: Instant) {
        let _ = self.0.send(moment);
    }
}

pub(super) fn plugin(app: &mut App) {
    let first = LastFrame { acquired: Instant::now(), queued: Instant::now(), is_incomplete: true };
    let shared = Shared(Arc::new(Mutex::new(first)));
    let acquired = |shared: Res<Shared>| shared.lock().acquired = Instant::now();
    let queued = |shared: Res<Shared>, pipelines: Res<PipelineCache>| {
        let mut frame = shared.lock();
        (frame.queued, frame.is_incomplete) = (Instant::now(), pipelines.waiting_pipelines().next().is_some());
    };
    app.sub_app_mut(RenderApp).insert_resource(shared.clone()).add_systems(
        Render,
        (
            acquired.after(prepare_windows).in_set(RenderSystems::PrepareViews),
            queued.after(RenderSystems::Render).before(RenderSystems::Cleanup),
        ),
    );
    let (alarm, moments) = channel();
    let event_loop = EventLoopProxy::clone(app.world().resource::<EventLoopProxyWrapper>());
    thread::spawn(move || ring(&moments, &event_loop));
    app.insert_resource(first).insert_resource(Alarm(alarm));
    app.add_systems(Update, (move |mut frame: ResMut<LastFrame>| *frame = *shared.lock()).in_set(Work::Listen));
}

fn ring(moments: &Receiver<Instant>, event_loop: &EventLoopProxy<WinitUserEvent>) {
    // Sleeping is precise on every system, and waiting on a channel is not; so it sleeps in short steps.
    const STEP: Duration = Duration::from_millis(2);
    while let Ok(mut moment) = moments.recv() {
        loop {
            match (moments.try_recv(), moment.checked_duration_since(Instant::now())) {
                (Ok(newer), _) => moment = newer,
                (Err(TryRecvError::Empty), Some(left)) => thread::sleep(left.min(STEP)),
                _ => break,
            }
        }
        let _ = event_loop.send_event(WinitUserEvent::WakeUp);
    }
}
