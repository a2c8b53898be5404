//! Tables, imports, quality, matrices and exports.

#[path = "../common/mod.rs"]
mod common;

mod exports;
mod filters;
mod fixtures;
mod import_guards;
mod import_repeats;
mod import_tools;
mod mangled;
mod matrices;
mod quality;
mod real_data;
mod squares;
mod tables;
mod withdrawal;
