//! Bevy plugins that draw a session's screens and hand it keys and frame times. The rules are all in [`crate::session`].
//!
//! A process can open one window only, because the system's event loop can't be started twice.

mod app;
mod drive;
mod frames;
mod input;
mod page;
#[cfg(target_os = "linux")]
mod raw_keys;
mod ruler;
mod stage;
mod theme;
mod warm_up;

use bevy::prelude::*;

use crate::log::Display;
use crate::protocol::Appearance;
use crate::session::{Booth, Choice, Ending, Page, Session};
use crate::stimuli::Images;
use crate::{Error, Result};

/// The order of work in each frame.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Work {
    /// Take in keys and frame times.
    Listen,
    /// Decide what to show.
    Decide,
    /// Lay it out.
    Show,
}

/// Refuses at once on a computer that has no screen to open a window on.
pub fn require_display() -> Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err(Error::new("there is no display to open a window on", app::NO_DISPLAY_ADVICE));
    }
    Ok(())
}

/// Runs a session to its end.
pub fn present(session: Session, images: Images, booth: Booth, banner: Option<String>) -> Result<(Ending, Display)> {
    let background = session.script().design.protocol().display.background;
    app::run(booth, background, |app| {
        app.insert_resource(warm_up::WarmUp::new(session.script().pages(), session.script().legend(), false));
        app.add_plugins((warm_up::plugin, stage::plugin, drive::plugin));
        app.insert_resource(drive::Running::new(session, images, banner));
    })
}

/// Opens the window for a moment, to measure its timing and try out these pages. Also gives the times between frames.
pub fn survey(booth: Booth, pages: Vec<Page>, legend: Vec<Choice>) -> Result<(Display, Vec<std::time::Duration>)> {
    type Survey = (Display, Vec<std::time::Duration>);
    app::run(booth, Appearance::default().background, |app| {
        let finish = |measured: Res<warm_up::Measured>, mut exit: app::Exit<Survey>| {
            exit.with(Ok((measured.display.clone(), measured.intervals.clone())));
        };
        app.insert_resource(warm_up::WarmUp::new(pages, legend, true)).add_plugins(warm_up::plugin);
        app.add_systems(Update, finish.run_if(resource_exists::<warm_up::Measured>).in_set(Work::Show));
    })
}

/// Shows a ruler drawn to the booth's geometry, and returns whether the user found it true.
pub fn confirm_ruler(booth: Booth) -> Result<bool> {
    app::run(booth, Appearance::default().background, |app| {
        app.add_plugins(ruler::plugin);
    })
}
