//! Protocols, plans, logs and sessions: on a fake clock, and in a real window.

#[path = "../common/mod.rs"]
mod common;

mod booth;
mod commands;
mod kills;
mod logs;
mod pages;
mod plans;
mod protocols;
mod resuming;
mod simulation;
mod timing;

#[cfg(all(target_os = "linux", feature = "window"))]
mod desktop;
#[cfg(all(target_os = "linux", feature = "window"))]
mod on_screen;
#[cfg(all(target_os = "linux", feature = "window"))]
mod real_data;
#[cfg(all(target_os = "linux", feature = "window"))]
mod soak;
