//! What holds for the program as a whole: its manual, its help, its layers, its stored formats, and rough use.

#[path = "../common/mod.rs"]
mod common;

mod layers;
mod manual;
mod rough_use;
mod stored;

/// A path in the repository.
fn source(relative: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}
