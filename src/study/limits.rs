//! The largest inputs that facespace accepts.

use crate::{Error, Result};

/// A stated limit, checked before any work is done.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The largest count accepted.
    pub most: u64,
    name: &'static str,
}

/// Images in a stimulus set.
pub const IMAGES: Limit = Limit { most: 10_000, name: "10,000 images in a set" };
/// Pixels in a photo.
pub const PHOTO_PIXELS: Limit = Limit { most: 120_000_000, name: "120 megapixels a photo" };
/// Identities in a task.
pub const IDENTITIES: Limit = Limit { most: 2_000, name: "2,000 identities in a task" };
/// Trials of one participant in one task.
pub const TRIALS: Limit = Limit { most: 100_000, name: "100,000 trials a participant" };
/// Bytes in a table.
pub const TABLE_BYTES: Limit = Limit { most: 1_000_000_000, name: "1 GB a table" };

impl Limit {
    /// Refuses a `count` past the limit. `what` names the file or setting that asked for it.
    pub fn check(self, count: u64, what: impl std::fmt::Display) -> Result<()> {
        if count <= self.most {
            return Ok(());
        }
        Err(Error::new(
            format!("{what} is past the limit of {} ({count})", self.name),
            "Make it smaller, or split it into parts.",
        ))
    }
}
