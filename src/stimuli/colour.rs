//! sRGB and CIE L\*a\*b\* under D65. Written out because every model reads every pixel through it.

use std::sync::LazyLock;

use palette::{LinSrgb, Srgb};

/// Where L\*a\*b\*'s cube root gives way to a straight line.
const KNEE: f32 = 6.0 / 29.0;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| Srgb::new(level as u8, 0, 0).into_linear::<f32>().red));

/// L\* (0 to 100), a\* and b\*. A grey has exactly no a\* or b\*.
#[inline]
pub fn to_lab(rgb: [u8; 3]) -> [f32; 3] {
    opponents(xyz(rgb, &LINEAR).map(compress))
}

/// [`to_lab`] for many pixels, as a list for each channel. Several times quicker, since the cube roots vectorise.
pub fn to_lab_planes(pixels: impl Iterator<Item = [u8; 3]>) -> [Vec<f32>; 3] {
    let (linear, room) = (&*LINEAR, pixels.size_hint().1.unwrap_or(0));
    let mut planes = [(); 3].map(|()| Vec::with_capacity(room));
    pixels.for_each(|rgb| planes.iter_mut().zip(xyz(rgb, linear)).for_each(|(plane, value)| plane.push(value)));
    crate::analysis::linalg::vectorised(
        #[inline(always)]
        || {
            let [first, second, third] = &mut planes;
            for ((x, y), z) in first.iter_mut().zip(second).zip(third) {
                [*x, *y, *z] = opponents([compress(*x), compress(*y), compress(*z)]);
            }
        },
    );
    planes
}

/// XYZ over the white point, as departures from green: each row of the matrix sums to 1.
#[inline(always)]
fn xyz([r, g, b]: [u8; 3], linear: &[f32; 256]) -> [f32; 3] {
    let g = linear[usize::from(g)];
    let (r, b) = (linear[usize::from(r)] - g, linear[usize::from(b)] - g);
    [g + 0.433_95 * r + 0.189_843 * b, g + 0.212_673 * r + 0.072_175 * b, g + 0.017_757 * r + 0.872_776 * b]
}

#[inline(always)]
fn opponents([x, y, z]: [f32; 3]) -> [f32; 3] {
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

/// The nearest 8-bit sRGB; a channel that sRGB can't show is clipped.
#[inline]
pub fn from_lab(lab: [f32; 3]) -> [u8; 3] {
    encode(linear_from_lab(lab))
}

/// Linear light, which lies outside 0 to 1 where sRGB can't show the colour.
#[inline]
pub(super) fn linear_from_lab([l, a, b]: [f32; 3]) -> [f32; 3] {
    let expand = |t: f32| if t > KNEE { t * t * t } else { 3.0 * KNEE * KNEE * (t - 4.0 / 29.0) };
    let level = (l + 16.0) / 116.0;
    let y = expand(level);
    let (x, z) = (expand(level + a / 500.0) - y, expand(level - b / 200.0) - y);
    [y + 3.079_955 * x - 0.542_816 * z, y - 0.921_258 * x + 0.045_247 * z, y + 0.052_887 * x + 1.151_139 * z]
}

/// Linear light as 8-bit sRGB.
#[inline]
pub(super) fn encode([r, g, b]: [f32; 3]) -> [u8; 3] {
    Srgb::<u8>::from_linear(LinSrgb::new(r, g, b)).into()
}

/// A quick grey level, for finding and comparing faces.
#[inline]
pub(super) fn luma(pixel: &[u8]) -> f32 {
    0.299 * f32::from(pixel[0]) + 0.587 * f32::from(pixel[1]) + 0.114 * f32::from(pixel[2])
}

#[inline(always)]
fn compress(t: f32) -> f32 {
    // A third of the exponent is within 4% of the cube root, and each of Halley's steps cubes the error.
    let mut root = f32::from_bits(t.to_bits() / 3 + 0x2a51_4067);
    for _ in 0..2 {
        let cube = root * root * root;
        root *= (cube + 2.0 * t) / (2.0 * cube + t);
    }
    if t > KNEE * KNEE * KNEE { root } else { t / (3.0 * KNEE * KNEE) + 4.0 / 29.0 }
}
