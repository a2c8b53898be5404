//! Gives a set's images one size, one mask and, if the recipe asks, matched colours.

use image::{Rgba, RgbaImage, imageops};
use itertools::Itertools;
use rayon::prelude::*;

use super::colour::{encode, from_lab, linear_from_lab, to_lab, to_lab_planes};
use super::manifest::Manifest;
use super::recipe::{Matching, Recipe};
use super::set::Images;
use crate::{Error, Result};

/// A channel with less spread than this (in L\*a\*b\* units) is flat: scaling it would only magnify rounding.
const FLAT: f32 = 0.05;
const QUANTILES: usize = 1024;
/// Images summed at a time, in a fixed order, so that averages don't depend on the number of threads.
const BATCH: usize = 256;
const MOST_PIXELS: u64 = 1_000_000_000;

type Channels = [Vec<f32>; 3];

/// The finished images, and the share of each one's pixels that matching pushed outside sRGB.
pub(super) fn finish(mut images: Vec<RgbaImage>, recipe: &Recipe, table: &Manifest) -> Result<(Images, Vec<f64>)> {
    let pools = pools(recipe, table)?;
    centre_on_one_canvas(&mut images, recipe.padding())?;
    let mask = recipe.mask(images[0].dimensions().into());
    let mut set = Images::under_common_mask(images, mask)?;
    if recipe.settings.grey {
        set.images.par_iter_mut().flat_map_iter(shown).for_each(|pixel| {
            let grey = from_lab([to_lab([pixel[0], pixel[1], pixel[2]])[0], 0.0, 0.0]);
            pixel[..3].copy_from_slice(&grey);
        });
    }
    let mut clipped = vec![0.0; set.images.len()];
    let members = pools.iter().zip(set.images.iter_mut().zip(&mut clipped)).into_group_map();
    for mut pool in members.into_values() {
        match recipe.settings.matching {
            Matching::MeanAndSd => match_pool(&mut pool, moments, impose_moments),
            Matching::Histogram => match_pool(&mut pool, quantiles, impose_quantiles),
            Matching::Equalise => pool.par_iter_mut().for_each(|(image, _)| equalise(image)),
            Matching::None => {}
        }
    }
    Ok((set, clipped))
}

/// A label for each image: those with the same label are matched to one another.
pub(super) fn pools<'a>(recipe: &Recipe, table: &'a Manifest) -> Result<Vec<&'a str>> {
    let Some(column) = &recipe.settings.match_within else { return Ok(vec![""; table.entries.len()]) };
    table.column(column).filter(|pools| !pools.contains(&"")).ok_or_else(|| {
        let advice = "Add that column with a manifest or --attributes, or remove `match_within` from the recipe.";
        Error::new(format!("the recipe matches within each {column}, but not every image has one"), advice)
    })
}

/// Refuses a set that wouldn't fit in memory.
pub(super) fn check_room(images: usize, [width, height]: [u32; 2]) -> Result<()> {
    if images as u64 * u64::from(width) * u64::from(height) <= MOST_PIXELS {
        return Ok(());
    }
    let problem = format!("{images} images of {width} x {height} are past the limit of 1,000 megapixels in a set");
    Err(Error::new(problem, "Lower `size` or `largest_side` in a copy of the recipe."))
}

fn centre_on_one_canvas(images: &mut [RgbaImage], [r, g, b]: [u8; 3]) -> Result<()> {
    let (width, height) = images.iter().fold((0, 0), |(w, h), image| (image.width().max(w), image.height().max(h)));
    if images.iter().all(|image| image.dimensions() == (width, height)) {
        return Ok(());
    }
    check_room(images.len(), [width, height])?;
    // Opaque padding keeps the common mask from cropping every picture to the smallest. Cut-outs stay cut out.
    let cut_out = images.iter().any(|image| image.pixels().any(|pixel| pixel[3] <= 127));
    images.par_iter_mut().for_each(|image| {
        let mut canvas = RgbaImage::from_pixel(width, height, Rgba([r, g, b, if cut_out { 0 } else { 255 }]));
        let corner = [width - image.width(), height - image.height()].map(|spare| i64::from(spare / 2));
        imageops::replace(&mut canvas, image, corner[0], corner[1]);
        *image = canvas;
    });
    Ok(())
}

fn shown(image: &mut RgbaImage) -> impl Iterator<Item = &mut [u8; 4]> {
    image.as_chunks_mut().0.iter_mut().filter(|pixel| pixel[3] > 0)
}

fn channels(image: &mut RgbaImage) -> Channels {
    to_lab_planes(shown(image).map(|&mut [r, g, b, _]| [r, g, b]))
}

/// Averages a summary of each channel over the pool, then imposes the average on every image.
fn match_pool(
    pool: &mut [(&mut RgbaImage, &mut f64)],
    summarise: fn(&[f32]) -> Vec<f32>,
    impose: fn(&mut [f32], &[f32]),
) {
    let (mut average, count) = (Channels::default(), pool.len() as f32);
    for batch in pool.chunks_mut(BATCH) {
        let summaries: Vec<Channels> =
            batch.par_iter_mut().map(|(image, _)| channels(image).map(|values| summarise(&values))).collect();
        for summary in &summaries {
            for (sums, values) in average.iter_mut().zip(summary) {
                sums.resize(values.len(), 0.0);
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value / count);
            }
        }
    }
    pool.par_iter_mut().for_each(|(image, clipped)| {
        let mut lab = channels(image);
        lab.iter_mut().zip(&average).for_each(|(values, target)| impose(values, target));
        let mut outside = 0_u32;
        for (index, pixel) in shown(image).enumerate() {
            let linear = linear_from_lab([lab[0][index], lab[1][index], lab[2][index]]);
            // Half an 8-bit step beyond either end still rounds to a true colour.
            outside += u32::from(linear.iter().any(|value| !(-0.000_15..=1.004).contains(value)));
            pixel[..3].copy_from_slice(&encode(linear));
        }
        **clipped = f64::from(outside) / lab[0].len() as f64;
    });
}

/// The mean and SD.
fn moments(values: &[f32]) -> Vec<f32> {
    let (sum, squares) = values.iter().map(|&v| f64::from(v)).fold((0.0, 0.0), |(s, q), v| (s + v, q + v * v));
    let (mean, mean_square) = (sum / values.len() as f64, squares / values.len() as f64);
    vec![mean as f32, (mean_square - mean * mean).max(0.0).sqrt() as f32]
}

fn impose_moments(values: &mut [f32], target: &[f32]) {
    let own = moments(values);
    let gain = if own[1] > FLAT { target[1] / own[1] } else { 1.0 };
    values.iter_mut().for_each(|value| *value = (*value - own[0]) * gain + target[0]);
}

fn quantiles(values: &[f32]) -> Vec<f32> {
    let sorted = values.iter().copied().sorted_unstable_by(f32::total_cmp).collect_vec();
    (0..QUANTILES).map(|step| sorted[(2 * step + 1) * sorted.len() / (2 * QUANTILES)]).collect()
}

/// Equal values stay equal, so no pattern appears in a flat region.
fn impose_quantiles(values: &mut [f32], target: &[f32]) {
    let order = values.iter().copied().zip(0..).sorted_unstable_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    let mut below = 0;
    for tie in order.chunk_by(|a, b| a.0 == b.0) {
        let value = target[(2 * below + tie.len()) * QUANTILES / (2 * order.len())];
        tie.iter().for_each(|&(_, index): &(f32, usize)| values[index] = value);
        below += tie.len();
    }
}

/// Each grey level moves to the middle of its share of the cumulative histogram.
fn equalise(image: &mut RgbaImage) {
    let mut counts = [0_usize; 256];
    shown(image).for_each(|pixel| counts[usize::from(pixel[0])] += 1);
    let (total, mut below) = (counts.iter().sum::<usize>(), 0);
    let levels = counts.map(|count| {
        below += count;
        ((2 * below - count) * 128 / total).min(255) as u8
    });
    shown(image).for_each(|pixel| {
        let level = levels[usize::from(pixel[0])];
        pixel[..3].fill(level);
    });
}
