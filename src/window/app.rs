//! Opens the window, and turns whatever stops it into a message.

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::ecs::system::SystemParam;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::window::{
    CursorOptions, ExitCondition, PresentMode, PrimaryWindow, RawHandleWrapper, WindowMode, WindowResolution,
};
use bevy::winit::{UpdateMode, WinitMonitors, WinitSettings};

use super::{Work, frames, input, theme};
use crate::protocol::Colour;
use crate::session::Booth;
use crate::{Error, Result};

pub(super) const NO_DISPLAY_ADVICE: &str = "Run this at the computer that has the screen, from its desktop. Without a screen, `facespace simulate` still works.";

/// The screen that the window is on.
#[derive(Resource)]
pub(super) struct Place {
    pub booth: Booth,
    pub monitor: String,
    pub screen_px: [u32; 2],
    /// The refresh rate that the monitor claims.
    pub nominal_hz: Option<f64>,
}

#[derive(Resource)]
struct Outbox<T>(Sender<Result<T>>);

#[derive(Resource)]
struct Failures(Sender<Error>);

/// Closes the window with what it was opened for.
#[derive(SystemParam)]
pub(super) struct Exit<'w, T: Send + 'static> {
    outbox: Res<'w, Outbox<T>>,
    exit: MessageWriter<'w, AppExit>,
}

impl<T: Send + 'static> Exit<'_, T> {
    pub fn with(&mut self, outcome: Result<T>) {
        let _ = self.outbox.0.send(outcome);
        self.exit.write(AppExit::Success);
    }
}

/// Closes the window with an error.
pub(super) fn fail(commands: &mut Commands, error: Error) {
    commands.queue(|world: &mut World| {
        let _ = world.resource::<Failures>().0.send(error);
        world.write_message(AppExit::Success);
    });
}

/// Runs an app until one of its systems exits with a `T`.
pub(super) fn run<T: Send + 'static>(booth: Booth, background: Colour, configure: impl FnOnce(&mut App)) -> Result<T> {
    super::require_display()?;
    let ((outbox, outcomes), (failures, errors), (panics, panicked)) = (channel(), channel(), channel());
    // Bevy and winit report a missing display, library or driver by panicking.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| drop(panics.send(info.payload_as_str().unwrap_or("").to_owned()))));
    let _ = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut app = build(booth, background);
        configure(app.insert_resource(Outbox::<T>(outbox)).insert_resource(Failures(failures)));
        app.run()
    }));
    panic::set_hook(usual_hook);
    match errors.try_recv() {
        Ok(error) => Err(error),
        Err(_) => outcomes.try_recv().unwrap_or_else(|_| Err(explain(&panicked.try_recv().unwrap_or_default()))),
    }
}

fn explain(panic: &str) -> Error {
    if panic.contains("event loop") {
        Error::new("the display could not be opened", NO_DISPLAY_ADVICE)
    } else if panic.contains("GPU") {
        Error::new(
            "no graphics driver was found that can draw the window",
            "Install or update this computer's graphics driver. On Debian or Ubuntu: apt install libvulkan1 mesa-vulkan-drivers.",
        )
    } else if panic.contains("NoMatch") {
        Error::new(
            "this computer has no fonts at all",
            "Install any font. On Debian or Ubuntu: apt install fonts-dejavu-core.",
        )
    } else {
        let cause = if panic.is_empty() { "it was closed, or the graphics driver failed" } else { panic };
        Error::new(
            format!("the window stopped working: {cause}"),
            "Every finished trial is saved, and the same command goes on from there. docs/sessions.md lists what a window needs.",
        )
    }
}

fn build(booth: Booth, background: Colour) -> App {
    let windows = WindowPlugin {
        primary_window: None,
        exit_condition: ExitCondition::DontExit,
        close_when_requested: false,
        ..default()
    };
    let plugins = DefaultPlugins
        .set(windows)
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        // Pipelining would show each picture a frame after it was decided on.
        .disable::<PipelinedRenderingPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
        .disable::<LogPlugin>();
    // Between frames the app sleeps, so that a key is heard at once. `frames::Alarm` wakes it.
    let asleep = UpdateMode::reactive_low_power(Duration::from_secs(1));
    let mut app = App::new();
    app.add_plugins(plugins)
        .insert_resource(WinitSettings { focused_mode: asleep, unfocused_mode: asleep })
        .configure_sets(Update, (Work::Listen, Work::Decide, Work::Show).chain().run_if(resource_exists::<Place>))
        .add_plugins((frames::plugin, input::plugin, move |app: &mut App| theme::install(app, background)))
        .add_systems(PreStartup, move |monitors: Res<WinitMonitors>, commands: Commands| {
            open(booth, &monitors, commands)
        });
    app.add_systems(First, settle.run_if(resource_exists::<Place>));
    app
}

fn open(booth: Booth, monitors: &WinitMonitors, mut commands: Commands) {
    let index = booth.monitor.saturating_sub(1);
    let Some(monitor) = monitors.nth(index) else {
        let count = (0..).map_while(|index| monitors.nth(index)).count();
        let problem = format!("there is no monitor {}: this computer has {count}", booth.monitor);
        return fail(&mut commands, Error::new(problem, "Connect it, or choose another with --monitor."));
    };
    let screen_px = [monitor.size().width, monitor.size().height];
    let ([width, height], selection) = (booth.windowed.unwrap_or(screen_px), MonitorSelection::Index(index));
    if width > screen_px[0] || height > screen_px[1] {
        let problem =
            format!("a window of {width}x{height} doesn't fit on the {}x{} screen", screen_px[0], screen_px[1]);
        return fail(&mut commands, Error::new(problem, "Give --windowed a smaller size, or leave it out."));
    }
    let window = Window {
        title: "facespace".to_owned(),
        name: Some("facespace".to_owned()),
        decorations: booth.windowed.is_some(),
        position: WindowPosition::Centered(selection),
        // One unit is one physical pixel, whatever the desktop's scaling.
        resolution: WindowResolution::new(width, height).with_scale_factor_override(1.0),
        resizable: booth.windowed.is_none(),
        present_mode: PresentMode::Fifo,
        desired_maximum_frame_latency: NonZero::new(1),
        ..default()
    };
    commands.spawn((window, PrimaryWindow, CursorOptions { visible: false, ..default() }));
    commands.spawn((Camera2d, Msaa::Off, Tonemapping::None, DebandDither::Disabled));
    let nominal_hz = monitor.refresh_rate_millihertz().filter(|&rate| rate > 0).map(|rate| f64::from(rate) / 1000.0);
    commands.insert_resource(Place { booth, monitor: monitor.name().unwrap_or_default(), screen_px, nominal_hz });
}

/// Corrects the new window. Bevy multiplies its size by the desktop's scale factor even when that is overridden,
/// and a window that is fullscreen from the start gets no size where no window manager runs.
fn settle(mut window: Single<&mut Window, Added<RawHandleWrapper>>, place: Res<Place>) {
    let [width, height] = place.booth.windowed.unwrap_or(place.screen_px);
    window.resolution.set_physical_resolution(width, height);
    if place.booth.windowed.is_none() {
        window.mode = WindowMode::BorderlessFullscreen(MonitorSelection::Index(place.booth.monitor.saturating_sub(1)));
    }
}
