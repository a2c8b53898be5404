//! Places one pupil, once the face is found: by the look of the whole eye, then by the rim of its iris.

use itertools::Itertools;

use super::plane::{Plane, Pyramid};
use super::template::Template;
use crate::stimuli::geometry::{Eyes, Point, grid};

/// How far from the face's fit an eye is looked for, in interocular distances.
const REACH: f32 = 0.16;
/// An iris is about 12 mm across, and pupils are about 63 mm apart.
const IRIS_RADII: [f32; 3] = [0.08, 0.092, 0.104];
/// How much the rim of the iris counts beside the likeness of the whole eye.
const IRIS_WEIGHT: f32 = 0.6;

pub(super) struct Pupil {
    pub at: Point,
    /// Of the eye to the template.
    pub likeness: f32,
    /// How far the best match of the whole eye lies from it, in interocular distances.
    pub disagreement: f32,
}

/// The pupil in the middle of the templates' region, on the face that has about these `eyes`.
pub(super) fn place(photo: &Pyramid, eyes: Eyes, kinds: &[Template]) -> Pupil {
    let region = kinds[0].region;
    let margin = (REACH * region.resolution) as u32;
    let view = region.view(photo, eyes, margin);
    let better =
        |a: Plane, b: Plane| Plane { values: a.values.iter().zip(b.values).map(|(a, b)| a.max(b)).collect(), ..a };
    let likeness = kinds.iter().map(|kind| kind.sweep(&view)).reduce(better).expect("some kind of eye");
    let [across, down] = view.edges().map(|values| Plane { values, ..view });
    let [cx, cy] = region.size().map(|side| (side / 2) as f32);
    // Lids hide the top and bottom of the rim, so only its sides count.
    let rays = [-15.0_f32, 0.0, 15.0, 30.0, 45.0].map(|angle| Point::from_polar(1.0, angle.to_radians()));
    let rim = |centre: Point, radius: f32| {
        let outward = |ray: Point| across.at(centre + ray * radius) * ray.re + down.at(centre + ray * radius) * ray.im;
        rays.iter().map(|&ray| outward(ray) + outward(-ray.conj())).sum::<f32>() / (2 * rays.len()) as f32
    };
    let iris = |shift: Point| {
        let rims = IRIS_RADII.map(|radius| rim(shift + Point::new(cx, cy), radius * region.resolution));
        rims.into_iter().fold(0.0, f32::max)
    };
    let shifts = grid([likeness.width as u32, likeness.height as u32]).zip(&likeness.values);
    let both = Plane { values: shifts.map(|(shift, like)| like + IRIS_WEIGHT * iris(shift)).collect(), ..likeness };
    let shift = peak(&both);
    let moved = shift + Point::new(cx - margin as f32, cy - margin as f32);
    Pupil {
        at: region.pupils().onto(eyes)(moved),
        likeness: likeness.at(shift),
        disagreement: (shift - peak(&likeness)).norm() / region.resolution,
    }
}

/// The highest point, between pixels.
fn peak(plane: &Plane) -> Point {
    let at = plane.values.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
    let top = Point::new((at % plane.width) as f32, (at / plane.width) as f32);
    let vertex = |step: Point| {
        let (before, after) = (plane.at(top - step), plane.at(top + step));
        step * (0.5 * (after - before) / (2.0 * plane.at(top) - before - after).max(1e-6))
    };
    top + vertex(Point::new(1.0, 0.0)) + vertex(Point::new(0.0, 1.0))
}
