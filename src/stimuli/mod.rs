//! Photos to prepared images; eye finding; the synthetic faces.
//!
//! [`Photos`] labels a folder and prepares it by a [`Recipe`]; [`synthetic::Design`] draws faces instead. Either
//! gives a [`NewSet`] to save. Every later stage reads the result as a [`StimulusSet`].

mod attributes;
pub mod colour;
pub mod eyes;
mod folder;
mod geometry;
mod jpeg;
mod manifest;
mod matching;
pub mod naming;
mod photo;
mod photos;
mod prepare;
mod recipe;
mod record;
mod resample;
mod review;
mod set;
mod sheet;
mod store;
pub mod synthetic;
mod webmorph;

use itertools::Itertools;

pub use geometry::{Eyes, Point};
pub use manifest::MANIFEST;
pub use photo::png_bytes;
pub use photos::{Photos, Source};
pub use prepare::Findings;
pub use recipe::{Frame, Recipe};
pub use set::{Images, Stimulus, StimulusSet};
pub use sheet::CONTACT_SHEET;
pub use store::{NewSet, Saved};

/// The first few items for a message, and how many more there are. `None` if there are none.
fn some_of(items: impl IntoIterator<Item = impl std::fmt::Display>) -> Option<String> {
    let mut items = items.into_iter().peekable();
    items.peek()?;
    let first = items.by_ref().take(5).join(", ");
    Some(match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    })
}
