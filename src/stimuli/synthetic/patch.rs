//! The soft patches that a synthetic face is sculpted and painted with.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The value of each trait in one photo, with `base` (always 1) and `smile`.
pub(super) type Traits<'a> = BTreeMap<&'a str, f32>;

/// A weighted sum of traits.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Amount(pub BTreeMap<String, f32>);

impl Amount {
    pub fn of(&self, traits: &Traits) -> f32 {
        self.0.iter().map(|(name, gain)| gain * traits[name.as_str()]).sum()
    }
}

/// An oval that fades towards its rim. Off the midline it has a mirror image.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Patch {
    at: [f32; 2],
    radii: [f32; 2],
    /// Degrees by which the outer end is lowered.
    #[serde(default)]
    turn: f32,
    /// Millimetres by which both ends are lowered.
    #[serde(default)]
    bend: f32,
    /// Above 0, a plateau; the larger, the sharper its edge.
    #[serde(default)]
    flat: f32,
    /// The mirror image has the opposite sign, which makes the face asymmetric.
    #[serde(default)]
    odd: bool,
    pub by: Amount,
}

/// Where on the face each pixel lies, in millimetres from the midpoint of the pupils.
pub(super) struct Places {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    /// For each run of pixels, the box that holds it: left, right, top, bottom.
    boxes: Vec<[f32; 4]>,
}

/// Pixels that are skipped together when a patch is nowhere near them.
const RUN: usize = 32;

impl Places {
    pub fn new(x: Vec<f32>, y: Vec<f32>) -> Self {
        let span = |values: &[f32]| values.iter().fold([f32::MAX, f32::MIN], |[a, b], &v| [a.min(v), b.max(v)]);
        let boxes = x.chunks(RUN).map(span).zip(y.chunks(RUN).map(span)).map(|([a, b], [c, d])| [a, b, c, d]).collect();
        Self { x, y, boxes }
    }

    /// The sum of the patches at every pixel. With `outward`, a positive amount points away from the midline.
    pub fn layer(&self, patches: &[Patch], traits: &Traits, outward: bool) -> Vec<f32> {
        let mut layer = vec![0.0; self.x.len()];
        for patch in patches {
            let amount = patch.by.of(traits);
            if amount == 0.0 {
                continue;
            }
            self.add(&mut layer, patch, 1.0, amount);
            if patch.at[0] != 0.0 {
                self.add(&mut layer, patch, -1.0, if patch.odd == outward { amount } else { -amount });
            }
        }
        layer
    }

    fn add(&self, layer: &mut [f32], patch: &Patch, side: f32, amount: f32) {
        let (&Patch { at: [cx, cy], radii: [rx, ry], bend, flat, .. }, turn) = (patch, patch.turn.to_radians());
        let ((sin, cos), thickness) = (turn.sin_cos(), ry + bend.abs());
        let (reach_x, reach_y) = (rx * cos.abs() + thickness * sin.abs(), rx * sin.abs() + thickness * cos.abs());
        let (per_rx, per_ry) = (1.0 / rx, 1.0 / ry);
        let runs = layer.chunks_mut(RUN).zip(self.x.chunks(RUN).zip(self.y.chunks(RUN))).zip(&self.boxes);
        for ((sums, (xs, ys)), &[left, right, top, bottom]) in runs {
            if top > cy + reach_y || bottom < cy - reach_y || left > side * cx + reach_x || right < side * cx - reach_x
            {
                continue;
            }
            for ((sum, x), y) in sums.iter_mut().zip(xs).zip(ys) {
                let (dx, dy) = (side * x - cx, y - cy);
                let along = (dx * cos + dy * sin) * per_rx;
                let across = (dy * cos - dx * sin - bend * along * along) * per_ry;
                let depth = (1.0 - along * along - across * across).max(0.0);
                *sum += amount * if flat > 0.0 { smooth(depth * flat) } else { depth * depth * depth };
            }
        }
    }
}

/// Rises gently from 0 at 0 to 1 at 1.
#[inline]
pub(super) fn smooth(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
