//! `prepare` and `generate`, as users drive them.

#[path = "../common/mod.rs"]
mod common;

mod colour;
mod eyes;
mod formats;
mod mangled;
mod manifests;
mod naming;
mod pictures;
mod real_data;
mod recipes;
mod replacing;
mod synthetic;
