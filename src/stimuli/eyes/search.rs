//! Tries a small template at every position, scale and tilt.

use itertools::Itertools;

use super::plane::Pyramid;
use super::template::Template;
use crate::stimuli::geometry::{Eyes, Point};

/// The interocular distances that are tried, as shares of the photo's shorter side.
const SHARES: [f32; 2] = [0.055, 0.66];
/// Eyes closer than this many pixels can't be placed.
const FEWEST_PIXELS: f32 = 12.0;
const SCALE_STEP: f32 = 1.16;
const TILTS: [f32; 5] = [0.0, -12.0, 12.0, -24.0, 24.0];

/// Added to a likeness when places are ranked. A photo has far more small places than large ones, so a small one is
/// likelier to match by chance.
pub(super) fn size_credit(eyes: Eyes, photo: &Pyramid) -> f32 {
    0.03 * (eyes.distance() / (0.2 * photo.size[0].min(photo.size[1]) as f32)).log2().min(0.0)
}

/// The `count` likeliest places for a face, best first and no two alike.
pub(super) fn candidates(photo: &Pyramid, template: &Template, count: usize) -> Vec<Eyes> {
    let (region, [width, height]) = (template.region, photo.size.map(|side| side as f32));
    // A very long picture would otherwise take without end.
    let smallest = (SHARES[0] * width.min(height)).max(FEWEST_PIXELS).max(SHARES[0] * width.max(height) / 3.0);
    let distances = std::iter::successors(Some(SHARES[1] * width.min(height)), |distance| Some(distance / SCALE_STEP));
    let mut peaks = Vec::new();
    for (distance, tilt) in distances.take_while(|&distance| distance >= smallest).cartesian_product(TILTS) {
        let step = Point::from_polar(distance / region.resolution, tilt.to_radians());
        // The margin lets a closely cropped face hang over the edge.
        let size = [width, height].map(|side| (side / step.norm() + region.resolution) as u32);
        let centre = Point::new(size[0] as f32 - 1.0, size[1] as f32 - 1.0) / 2.0;
        let to_photo = |pixel: Point| Point::new(width - 1.0, height - 1.0) / 2.0 + (pixel - centre) * step;
        let scores = template.sweep(&photo.view(size, to_photo));
        let place = |at: usize| Point::new((at % scores.width) as f32, (at / scores.width) as f32);
        let mut best: Vec<usize> = Vec::new();
        for _ in 0..2 {
            let apart = |at: &usize| best.iter().all(|&other| (place(*at) - place(other)).l1_norm() > 4.0);
            let promising = scores.values.iter().positions(|&score| score > 0.1);
            best.extend(promising.filter(apart).max_by(|&a, &b| scores.values[a].total_cmp(&scores.values[b])));
        }
        peaks.extend(best.iter().map(|&at| {
            let eyes = region.pupils().map(|pupil| to_photo(pupil + place(at)));
            (scores.values[at] + size_credit(eyes, photo), eyes)
        }));
    }
    peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut distinct: Vec<Eyes> = Vec::new();
    for (_, eyes) in peaks {
        if distinct.len() < count && distinct.iter().all(|kept| kept.offset(eyes) > 0.18) {
            distinct.push(eyes);
        }
    }
    distinct
}
