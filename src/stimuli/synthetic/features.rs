//! The eyes and the mouth, whose edges are too fine for patches. Lengths are in millimetres.

use super::design::Dials;
use super::patch::smooth;
use super::{INTEROCULAR, Rgb, mix, scale};

/// How far below the pupils the lips meet.
const MOUTH_Y: f32 = 68.0;

/// What covers the skin at one place.
#[derive(Clone, Copy, Default)]
pub(super) struct Detail {
    pub height: f32,
    pub shadow: f32,
    /// The share that is lip, or the pink rim of an eye.
    pub lip: f32,
    /// The share that shows `colour` in place of lit skin.
    pub cover: f32,
    pub colour: Rgb,
}

/// 1 on a line and 0 from `width` away.
fn line(distance: f32, width: f32) -> f32 {
    smooth(1.0 - distance.abs() / width)
}

/// 1 well inside an edge and 0 well outside it.
fn within(depth: f32, softness: f32) -> f32 {
    smooth(0.5 + depth / softness)
}

/// The nearer eye. `pixel` is the size of a pixel, over which edges are smoothed.
pub(super) fn eye(x: f32, y: f32, dials: &Dials<f32>, pixel: f32) -> Option<Detail> {
    let out = x.abs() - INTEROCULAR / 2.0;
    let u = (out + 0.4) / dials.eye_width;
    if u.abs() > 1.6 || !(-17.0..13.0).contains(&y) {
        return None;
    }
    let (arch, soft) = (1.0 - u * u, 1.5 * pixel.max(0.5));
    let corners = 1.2 - dials.eye_slant * u;
    // The upper lid peaks towards the nose, and the lower away from it.
    let top = corners - (dials.upper_lid + 1.2) * arch * (1.0 - 0.16 * u + 0.22 * u * u);
    let bottom = corners + (dials.lower_lid - 1.2) * arch * (1.0 + 0.25 * u);
    let open = within(y - top, soft) * within(bottom - y, soft) * smooth(arch * 8.0);

    let (radius, iris_radius) = ((out * out + y * y).sqrt(), dials.iris_radius);
    let light = smooth(dials.iris_lightness);
    let brown = mix([0.022, 0.011, 0.007], [0.11, 0.052, 0.018], smooth(light * 1.8));
    let iris = mix(brown, [0.12, 0.16, 0.185], smooth(light * 2.2 - 1.1));
    let iris = scale(iris, (1.0 + 0.09 * y) * (1.0 - 0.65 * smooth((radius / iris_radius - 0.65) / 0.35)));
    let iris = mix(iris, [0.004; 3], within(2.0 - radius, soft));
    let white = mix([0.47, 0.42, 0.39], [0.3, 0.13, 0.11], smooth((u.abs() - 0.45) / if u < 0.0 { 0.5 } else { 0.8 }));
    let ball = scale(mix(white, iris, within(iris_radius - radius, soft)), 0.25 + 0.75 * smooth((y - top) / 4.4));
    let glint = ((out * x.signum() - 4.0 * dials.light_x).powi(2) + (y + 1.5).powi(2)).sqrt();
    let ball = mix(ball, [0.9; 3], 0.6 * line(glint, 0.8 + 0.75 * pixel));

    let span = smooth((1.2 - (u - 0.08).abs()) * 3.5);
    let lashes =
        (line(y - top + 0.4, 1.0 + 0.6 * pixel + 0.4 * u) * span * dials.lashes * (1.0 + 0.3 * u)).clamp(0.0, 0.96);
    let crease = corners - (dials.upper_lid + 1.2 + dials.crease_height.max(0.8)) * (1.0 - 0.66 * u * u);
    let fold = smooth((1.35 - u.abs()) * 2.0) * dials.crease_depth.max(0.0);
    let cover = open + lashes * (1.0 - open);
    Some(Detail {
        height: 0.0,
        shadow: fold * (0.6 * line(y - crease, 1.6) + 0.4 * line(y - crease + 0.5, 4.5))
            + span * (0.3 * line(y - top, 3.5) + 0.36 * dials.lashes * line(y - bottom - 1.1, 1.7) * (1.0 + 0.6 * u)),
        lip: 0.4 * span * line(y - bottom, 2.2),
        cover,
        colour: mix(ball, [0.016, 0.011, 0.01], lashes / cover.max(1e-4)),
    })
}

/// The lips, and the teeth between them.
pub(super) fn mouth(x: f32, y: f32, dials: &Dials<f32>, pixel: f32) -> Option<Detail> {
    let u = x / dials.mouth_width;
    if u.abs() > 1.35 || !(-22.0..34.0).contains(&(y - MOUTH_Y)) {
        return None;
    }
    let (arch, soft) = ((1.0 - u * u).max(0.0), 1.5 * pixel.max(0.5));
    let (round, opening) = (arch.sqrt(), dials.mouth_opening.max(0.0));
    let wave = (0.7 * line(x, 7.0) - 0.45 * line(x.abs() - 9.0, 9.0)) / (1.0 + 0.3 * opening);
    let seam = MOUTH_Y - dials.mouth_lift * (u * u).min(1.2) + wave;
    let gape = opening * arch * (1.0 + 0.45 * u * u);
    let (top, bottom) = (seam - 0.3 * gape, seam + 0.7 * gape);
    let upper = dials.upper_lip.max(2.0) * (0.65 * arch + 0.35 * round) - dials.lip_bow * line(x, 6.0);
    let lower = dials.lower_lip.max(3.0) * (0.5 * arch + 0.5 * round);
    let lip = within(y - top + upper, soft + 1.0) * within(bottom + lower - y, soft + 1.6) * smooth(arch * 5.0);

    let swell = |centre: f32, width: f32| line(y - centre, width) * smooth(arch * 1.2);
    let ends = smooth((1.12 - u.abs()) * 6.0);
    let parting = line(y - top, 0.5 + 0.9 * soft).max(0.6 * line(y - bottom, 0.3 + 0.9 * soft));
    let corner = line(((x.abs() - dials.mouth_width).powi(2) + (y - seam).powi(2)).sqrt(), 4.5);

    // The teeth curve away, so those at the side look narrower and darker.
    let tooth = x.abs() / dials.tooth_width * (1.0 + 0.02 * x.abs());
    let gap = line((tooth + 0.5).fract() - 0.5, 0.17);
    let edge = MOUTH_Y + 0.2 * opening + 3.6 - (dials.mouth_lift + 2.5) * u * u - 0.7 * gap;
    let enamel = (1.0 - 0.3 * gap) * smooth((0.98 - u.abs()) * 1.7) * (0.55 + 0.45 * smooth((y - top) / 2.5));
    let row = within(edge - y, soft).max(0.3 * within(y - edge - 1.6, soft) * arch);
    Some(Detail {
        height: 1.7 * swell(top - 0.9 * upper, 4.0 + 0.6 * upper)
            + 2.3 * swell(bottom + 0.55 * lower, 2.0 + 0.75 * lower),
        shadow: 1.25 * parting * ends
            + 0.45 * corner
            + 0.2 * swell(top - 1.0, 4.5)
            + 0.24 * swell(bottom + lower + 3.0, 5.0) * arch,
        lip,
        cover: within(y - top, soft) * within(bottom - y, soft) * smooth(gape / 1.5),
        colour: mix([0.035, 0.009, 0.009], [0.56, 0.49, 0.41], enamel * row),
    })
}
