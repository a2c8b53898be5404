//! WebMorph and Psychomorph templates: a count, then a point on each line. The first two points are the pupils.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::geometry::{Eyes, inside};
use crate::study::read_text;

/// The template beside a photo, if there is one.
pub(super) fn beside(photo: &Path) -> Option<PathBuf> {
    ["tem", "TEM"].into_iter().map(|extension| photo.with_extension(extension)).find(|path| path.is_file())
}

/// The pupils in a template, if it can be read and they fit a photo of this size.
pub(super) fn pupils(template: &Path, size: [u32; 2]) -> Option<Eyes> {
    let text = read_text(template).ok()?;
    let mut words = text.split_whitespace();
    words.next()?.parse::<u32>().ok().filter(|&points| points >= 2)?;
    let eyes = Eyes::new(words.map_while(|word| word.replace(',', ".").parse().ok()).next_array()?);
    let across = eyes.right - eyes.left;
    (inside(eyes.left, size) && inside(eyes.right, size) && across.re > across.im.abs().max(2.0)).then_some(eyes)
}
