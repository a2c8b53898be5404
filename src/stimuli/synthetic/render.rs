//! Draws one face: deforms the average head, paints it with pigments and lights it.

use std::sync::LazyLock;

use image::RgbaImage;
use rand::RngExt;

use super::design::Design;
use super::features::{Detail, eye, mouth};
use super::patch::{Places, Traits, smooth};
use super::{INTEROCULAR, Rgb, mix, scale};
use crate::analysis::random::stream;
use crate::stimuli::Frame;
use crate::stimuli::colour::encode;
use crate::stimuli::geometry::{Eyes, grid};

/// The light that a unit of each pigment absorbs, in red, green and blue.
const MELANIN: Rgb = [0.5, 0.82, 1.16];
const BLOOD: Rgb = [0.08, 0.58, 0.38];
/// Light comes back through skin reddened, so its shadows are warm.
const SHADOW: Rgb = [0.86, 1.06, 1.14];
const BACKDROP: Rgb = [0.42, 0.43, 0.44];

static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut random = stream(0, "skin texture", 0);
    (0..256 * 256).map(|_| random.random_range(-1.0..1.0)).collect()
});

/// Smooth noise from -1 to 1, with one bump per unit.
fn noise(x: f32, y: f32) -> f32 {
    let (x, y) = (x + 2048.0, y + 2048.0);
    let (column, row) = (x as i32, y as i32);
    let at = |dx: i32, dy: i32| NOISE[(((row + dy) & 255) << 8 | (column + dx) & 255) as usize];
    let (s, t) = (x - column as f32, y - row as f32);
    (at(0, 0) * (1.0 - s) + at(1, 0) * s) * (1.0 - t) + (at(0, 1) * (1.0 - s) + at(1, 1) * s) * t
}

/// 0 in the middle of the face and 1 on its outline.
fn outline(x: f32, y: f32) -> f32 {
    let (across, down) = (x.abs() / 71.0, (y - 8.0).abs() / if y > 8.0 { 107.0 } else { 112.0 });
    let (a, d) = (across * across, down * down);
    // Between an ellipse and a rounded box.
    (a + d - 0.36 * a * d / (a + d + 1e-6)).sqrt()
}

/// `skin` places the person's own freckles and hairs; `grain` places the camera's noise.
pub(super) fn render(design: &Design, traits: &Traits, frame: Frame, skin: [f32; 2], grain: usize) -> RgbaImage {
    let (dials, layers) = (design.dials.map(|amount| amount.of(traits)), &design.layers);
    let to_face = frame.pupils.onto(Eyes::new([-INTEROCULAR / 2.0, 0.0, INTEROCULAR / 2.0, 0.0]));
    let pixel = INTEROCULAR / frame.pupils.distance();
    let (xs, ys) = grid(frame.size).map(to_face).map(|place| (place.re, place.im)).unzip();
    let seen = Places::new(xs, ys);
    // Each pixel shows the part of the average head that this person's shape has moved to it.
    let back = |places: &[f32], moves: Vec<f32>| places.iter().zip(moves).map(|(place, by)| place - by).collect();
    let head = Places::new(
        back(&seen.x, seen.layer(&layers.outward, traits, true)),
        back(&seen.y, seen.layer(&layers.downward, traits, false)),
    );
    let [mut height, melanin, blood, shadow, gloss, brows, stubble] =
        [&layers.relief, &layers.melanin, &layers.blood, &layers.shadow, &layers.gloss, &layers.brows, &layers.stubble]
            .map(|patches| head.layer(patches, traits, false));

    // The eyes are drawn undeformed, so that the pupils stay where the frame wants them.
    let detail =
        |at: usize| eye(seen.x[at], seen.y[at], &dials, pixel).or_else(|| mouth(head.x[at], head.y[at], &dials, pixel));
    let details: Vec<Detail> = (0..height.len()).map(|at| detail(at).unwrap_or_default()).collect();
    for (at, height) in height.iter_mut().enumerate() {
        let (x, y) = (head.x[at], head.y[at]);
        let rim = outline(x, y).min(1.0).powi(4);
        *height += details[at].height + 26.0 * (1.03 - rim).sqrt() - 0.0062 * x * x - 0.0009 * (y - 25.0).powi(2);
    }

    let unit = |[x, y, z]: [f32; 3]| scale([x, y, z], 1.0 / (x * x + y * y + z * z).sqrt());
    let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let lamp = unit([dials.light_x, dials.light_y, 1.0]);
    let halfway = unit([lamp[0], lamp[1], lamp[2] + 1.0]);
    let hair = mix([0.018, 0.013, 0.011], [0.15, 0.085, 0.04], smooth(dials.hair_lightness));
    let (width, last) = (frame.size[0] as usize, height.len() - 1);

    let mut image = RgbaImage::new(frame.size[0], frame.size[1]);
    for (at, output) in image.pixels_mut().enumerate() {
        let (x, y, detail) = (head.x[at], head.y[at], &details[at]);
        let texture = |size_x: f32, size_y: f32| noise(x / size_x + skin[0], y / size_y + skin[1]);
        let (column, fine) = (at % width, texture(1.1, 1.1));
        let slope = |before: usize, after: usize| (height[before] - height[after]) / pixel;
        let (left, right) = (at - usize::from(column > 0), at + usize::from(column + 1 < width));
        let (above, below) = (at.checked_sub(width).unwrap_or(at), if at + width <= last { at + width } else { at });
        let across = slope(left, right) / (right - left) as f32;
        let down = slope(above, below) * width as f32 / (below - above) as f32;
        let normal = unit([across + 0.035 * fine, down, 1.0]);

        let edge = outline(x, y);
        let on_face = smooth(0.5 + (1.0 - edge) * 45.0 / pixel.max(1.0));
        let under_jaw = 0.2 + 0.42 * smooth((edge - 1.0) * 4.5) * (1.0 - (x / 70.0).powi(2));
        let lit = 0.13 + 0.87 * smooth(0.02 + 0.86 * dot(normal, lamp));
        let lit = lit * on_face + under_jaw * (1.0 - on_face);

        let (blotch, speck) = (texture(9.0, 11.0), texture(2.6, 2.6));
        let freckle = dials.freckles.max(0.0) * smooth((speck - 0.45) * 2.0) * smooth(1.3 - (y - 20.0).abs() / 60.0);
        let brown = (dials.melanin + melanin[at] + freckle) * (1.0 - 0.22 * detail.lip)
            + dials.mottle * (0.5 * speck + 0.6 * fine);
        let red = dials.blood
            + blood[at]
            + dials.mottle * (1.6 * blotch - 0.8 * speck)
            + detail.lip * (dials.lip_colour + 0.1 * texture(1.3, 5.0));
        let dark = (shadow[at] + detail.shadow) * on_face + 0.8 * (1.0 - lit) * (1.0 - lit) + 0.1 * detail.lip;
        let light = |c: usize| (0.55 + 0.45 * lit) * (-brown * MELANIN[c] - red * BLOOD[c] - dark * SHADOW[c]).exp();
        let mut colour = scale([light(0), light(1), light(2)], 0.4 + 0.5 * lit);
        let shine = (dials.gloss + gloss[at] + 0.025 * detail.lip).max(0.0) * on_face * (1.0 + 0.35 * fine);
        let shine = shine * dot(normal, halfway).max(0.0).powi(32) * (1.0 - shadow[at] - detail.shadow).clamp(0.0, 1.0);
        colour = colour.map(|channel| channel + shine);

        if stubble[at] > 0.0 {
            colour = mix(colour, hair, (stubble[at] * (1.0 + 0.6 * fine) * (1.0 - detail.lip)).min(0.8));
        }
        if brows[at] > 0.0 {
            // Hairs stand up near the nose and lie flat towards the temple.
            let strand = noise(x / 3.5 + skin[0], (y + 9.0 * (x.abs() / 6.0).sqrt().sqrt().powi(3)) / 0.9 + skin[1]);
            colour = mix(colour, scale(hair, lit), 1.0 - (-brows[at] * (1.0 + 0.55 * strand)).exp());
        }
        colour = mix(colour, detail.colour, detail.cover);

        let neck = smooth(0.5 + (54.0 + 0.004 * (y - 110.0).powi(2) - x.abs()) / 2.0) * smooth((y - 55.0) / 10.0);
        colour = mix(BACKDROP, colour, on_face.max(neck));
        let above_hairline =
            ((x / 69.0).powi(4) + ((y - 15.0).min(0.0) / 88.0).powi(4) - 1.0) * smooth((25.0 - y) / 20.0);
        if above_hairline > 0.0 {
            let (strand, skull) =
                (texture(1.2, 14.0), smooth((1.0 - (x / 81.0).powi(2) - ((y + 12.0) / 105.0).powi(2)) * 16.0));
            colour =
                mix(colour, scale(hair, 1.0 + 0.5 * strand), smooth(above_hairline * (4.0 + 2.0 * strand)) * skull);
        }
        let speckle = NOISE[(at * 7 + grain) & 0xffff];
        let [r, g, b] = encode(scale(colour, 1.0 + 0.014 * speckle));
        output.0 = [r, g, b, 255];
    }
    image
}
