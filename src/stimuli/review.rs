//! Looks a prepared set over for what a careful assistant would notice.

use std::collections::HashMap;

use image::RgbaImage;
use itertools::Itertools;
use rayon::prelude::*;

use super::colour::luma;
use super::geometry::{Eyes, Point, grid, inside};
use super::manifest::Entry;
use super::recipe::{Frame, Recipe};
use super::set::Images;
use super::some_of;
use crate::analysis::stats::{mean, pearson, quantile};

/// Cells along each side of the thumbnails that are compared.
const CELLS: usize = 20;
/// Thumbnails this close (root mean square, in grey levels) come from one shot.
const SAME_SHOT: f32 = 1.2;
/// A face's fine pattern correlates less than this share of the usual with the set's when its eyes are misplaced.
const UNLIKE: f64 = 0.22;
const MUCH_CLIPPING: f64 = 0.05;

/// Whether part of the mask lies beyond the photo's edge.
pub(super) fn off_the_photo(eyes: Eyes, size: [u32; 2], frame: Frame, recipe: &Recipe) -> Option<String> {
    let on_photo = |point| inside(frame.pupils.onto(eyes)(point), size);
    let [right, bottom] = frame.size.map(|side| side as f32 - 1.0);
    if [(0.0, 0.0), (right, 0.0), (0.0, bottom), (right, bottom)].into_iter().all(|(x, y)| on_photo(Point::new(x, y))) {
        return None;
    }
    let shown = grid(frame.size).zip(recipe.mask(frame.size)).filter(|&(_, shown)| shown);
    let off = mean(shown.map(|(point, _)| f64::from(!on_photo(point)))).filter(|&off| off >= 0.001)?;
    Some(format!("{:.1}% of the mask runs off the photo, and repeats its edge", 100.0 * off))
}

/// Flags duplicates and, among aligned faces, those that don't line up with the rest.
pub(super) fn compare_pictures(entries: &mut [Entry], images: &[RgbaImage], files: &[blake3::Hash], recipe: &Recipe) {
    let pixels: Vec<_> = images.par_iter().map(|image| blake3::hash(image)).collect();
    let mut first = HashMap::new();
    let mut earliest = |hash, at: usize| *first.entry(hash).or_insert(at);
    let mut twins = (0..images.len()).map(|at| earliest(files[at], at).min(earliest(pixels[at], at))).collect_vec();
    if let Some(frame) = recipe.frame() {
        let mask = recipe.mask(frame.size);
        let thumbnails: Vec<_> = images.par_iter().map(|image| thumbnail(image, &mask)).collect();
        twins.par_iter_mut().enumerate().for_each(|(at, twin)| {
            *twin = (0..*twin).find(|&other| same_shot(&thumbnails[at], &thumbnails[other])).unwrap_or(*twin);
        });
        for at in unlike_the_rest(&thumbnails) {
            entries[at].checks.push("it doesn't line up with the other faces: are the marks on the pupils?".into());
        }
    }
    for (at, twin) in twins.into_iter().enumerate().filter(|(at, twin)| at != twin) {
        for (one, other) in [(at, twin), (twin, at)] {
            if !entries[one].checks.iter().any(|check| check.starts_with("duplicate")) {
                let check = format!("duplicate of {}", entries[other].image);
                entries[one].checks.push(check);
            }
        }
    }
}

/// The mean grey level of each cell; NaN where none of it is shown.
fn thumbnail(image: &RgbaImage, mask: &[bool]) -> Vec<f32> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let columns = (0..width).map(|x| x * CELLS / width).collect_vec();
    let mut cells = vec![(0.0, 0.0); CELLS * CELLS];
    for (y, (row, mask)) in image.as_chunks::<4>().0.chunks(width).zip(mask.chunks(width)).enumerate() {
        let cells = &mut cells[y * CELLS / height * CELLS..];
        for ((pixel, _), &column) in row.iter().zip(mask).zip(&columns).filter(|((p, shown), _)| **shown && p[3] > 127)
        {
            cells[column] = (cells[column].0 + luma(pixel), cells[column].1 + 1.0);
        }
    }
    cells.into_iter().map(|(sum, count)| sum / count).collect()
}

fn same_shot(a: &[f32], b: &[f32]) -> bool {
    let mut left = SAME_SHOT * SAME_SHOT * a.len() as f32;
    // Different photos use the allowance up within a row or two.
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).filter(|square| !square.is_nan()).all(|square| {
        left -= square;
        left > 0.0
    })
}

/// Compares vertical contrasts, in which brows, eyes and mouth stand out and the lighting doesn't.
fn unlike_the_rest(thumbnails: &[Vec<f32>]) -> Vec<usize> {
    let contrasts = |cells: &Vec<f32>| cells.iter().zip(&cells[CELLS..]).map(|(a, b)| f64::from(a - b)).collect_vec();
    let patterns = thumbnails.iter().map(contrasts).collect_vec();
    let median = |values: Vec<f64>| quantile(&values.into_iter().filter(|v| !v.is_nan()).collect_vec(), 0.5);
    let typical = (0..patterns[0].len()).map(|cell| median(patterns.iter().map(|p| p[cell]).collect())).collect_vec();
    let likeness = |pattern: &Vec<f64>| {
        let pairs = pattern.iter().zip(&typical).filter_map(|(&own, &typical)| Some((own, typical?)));
        pearson(pairs.filter(|(own, _)| !own.is_nan())).unwrap_or(0.0)
    };
    let likeness = patterns.iter().map(likeness).collect_vec();
    let usual = median(likeness.clone()).filter(|&usual| usual > 0.4 && patterns.len() >= 5);
    likeness.iter().positions(|&own| usual.is_some_and(|usual| own < UNLIKE * usual)).collect()
}

/// Says how much matching pushed outside sRGB, and flags the images that lost much.
pub(super) fn note_clipping(entries: &mut [Entry], clipped: &[f64]) -> Option<String> {
    for (entry, share) in entries.iter_mut().zip(clipped).filter(|(_, share)| **share > MUCH_CLIPPING) {
        entry.checks.push(format!("matching clipped {:.0}% of its pixels", 100.0 * share));
    }
    let worst = clipped.iter().position_max_by(|a, b| a.total_cmp(b)).filter(|&worst| clipped[worst] > 0.0)?;
    let (overall, most) = (100.0 * mean(clipped.iter().copied())?, 100.0 * clipped[worst]);
    Some(format!(
        "Matching clipped {overall:.2}% of pixels to fit sRGB; most in {} ({most:.2}%).",
        entries[worst].image
    ))
}

/// Flags the people who lack an expression that most have.
pub(super) fn missing_expressions(entries: &mut [Entry]) -> Option<String> {
    let shown =
        entries.iter().map(|entry| (entry.identity.clone(), entry.expression.clone())).unique().into_group_map();
    let counts = shown.values().flatten().filter(|expression| !expression.is_empty()).counts();
    let usual = counts
        .into_iter()
        .filter(|&(_, people)| people * 2 >= shown.len())
        .map(|(name, _)| name)
        .sorted()
        .collect_vec();
    let mut lacking = Vec::new();
    for entry in entries.iter_mut().unique_by(|entry| entry.identity.clone()) {
        let missing = usual.iter().filter(|expression| !shown[&entry.identity].contains(expression)).join(" or ");
        if !missing.is_empty() {
            entry.checks.push(format!("identity {} has no {missing} image", entry.identity));
            lacking.push(format!("{} (no {missing})", entry.identity));
        }
    }
    some_of(lacking).map(|lacking| format!("Some identities lack an expression that the others have: {lacking}."))
}

/// A pixel that is transparent in one image is hidden in all, which can take the user by surprise.
pub(super) fn lost_to_transparency(images: &Images, recipe: &Recipe) -> Option<String> {
    let count = |mask: &[bool]| mask.iter().filter(|&&shown| shown).count() as f64;
    let lost = 1.0 - count(&images.mask) / count(&recipe.mask([images.width, images.height]));
    (lost >= 0.005)
        .then(|| format!("{:.0}% of the area is transparent in some image, and so hidden in all.", 100.0 * lost))
}
