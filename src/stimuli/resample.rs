//! Shrinking and aligning decoded photos. What lies under transparent pixels never counts.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8x3, U8x4};
use fast_image_resize::{PixelTrait, ResizeOptions, Resizer};
use image::{DynamicImage, RgbImage, RgbaImage};

use super::geometry::{Eyes, Point, grid};

/// Output pixels of margin that the two filters read around the frame.
const MARGIN: f32 = 3.0;
/// How far Lanczos' filter reads around that.
const LANCZOS_REACH: f32 = 3.0;

/// The photo with no side longer than `largest`.
pub(super) fn shrink_to_fit(photo: &DynamicImage, largest: u32) -> DynamicImage {
    let sides = [photo.width(), photo.height()];
    let factor = f64::from(largest) / f64::from(sides[0].max(sides[1]));
    if factor >= 1.0 {
        return photo.clone();
    }
    let size = sides.map(|side| ((f64::from(side) * factor).round() as u32).max(1));
    shrink(photo, [0.0, 0.0, f64::from(sides[0]), f64::from(sides[1])], size)
}

/// A region (left, top, width, height) at a smaller size, through Lanczos' filter.
fn shrink(photo: &DynamicImage, region: [f64; 4], [width, height]: [u32; 2]) -> DynamicImage {
    fn resize<P: PixelTrait>(photo: &DynamicImage, [left, top, w, h]: [f64; 4], width: u32, height: u32) -> Vec<u8> {
        let mut bytes = vec![0; width as usize * height as usize * P::size()];
        let source = TypedImageRef::<P>::from_buffer(photo.width(), photo.height(), photo.as_bytes()).expect(FITS);
        let mut target = TypedImage::<P>::from_buffer(width, height, &mut bytes).expect(FITS);
        Resizer::new().resize_typed(&source, &mut target, &ResizeOptions::new().crop(left, top, w, h)).expect(FITS);
        bytes
    }
    const FITS: &str = "a region inside the photo, and buffers of the right size";
    if photo.color().has_alpha() {
        RgbaImage::from_raw(width, height, resize::<U8x4>(photo, region, width, height)).expect(FITS).into()
    } else {
        RgbImage::from_raw(width, height, resize::<U8x3>(photo, region, width, height)).expect(FITS).into()
    }
}

/// The box in the photo (top left, bottom right) that holds the frame and a margin.
fn bounds(eyes: Eyes, pupils: Eyes, size: [u32; 2], margin: f32) -> [Point; 2] {
    let [right, bottom] = size.map(|side| side as f32 + margin);
    let corners = [(-margin, -margin), (right, -margin), (-margin, bottom), (right, bottom)];
    let corners = corners.map(|(x, y)| pupils.onto(eyes)(Point::new(x, y)));
    [f32::min, f32::max]
        .map(|pick| corners.into_iter().fold(corners[0], |a, b| Point::new(pick(a.re, b.re), pick(a.im, b.im))))
}

/// How many of the photo's rows [`align`] reads.
pub(super) fn rows_needed(eyes: Eyes, pupils: Eyes, size: [u32; 2]) -> u32 {
    (bounds(eyes, pupils, size, MARGIN + LANCZOS_REACH)[1].im + 8.0) as u32
}

/// A frame of `size` in which the photo's `eyes` lie at `pupils`. Off the photo, its edge pixels repeat.
pub(super) fn align(photo: &DynamicImage, eyes: Eyes, pupils: Eyes, size: [u32; 2]) -> RgbaImage {
    let (to_photo, step) = (pupils.onto(eyes), eyes.distance() / pupils.distance());
    if step <= 1.001 {
        return sample(photo, size, to_photo);
    }
    // Shrink first, so that turning can't alias.
    let [low, high] = bounds(eyes, pupils, size, MARGIN);
    let span = |low: f32, high: f32, side: u32| {
        let start = low.floor().clamp(0.0, side as f32 - 1.0);
        (start, high.ceil().clamp(start + 1.0, side as f32) - start)
    };
    let ((left, width), (top, height)) = (span(low.re, high.re, photo.width()), span(low.im, high.im, photo.height()));
    let [across, down] = [width, height].map(|side| (side / step).ceil());
    let small = shrink(photo, [left, top, width, height].map(f64::from), [across as u32, down as u32]);
    sample(&small, size, |point| {
        let at = to_photo(point);
        Point::new((at.re + 0.5 - left) * (across / width) - 0.5, (at.im + 0.5 - top) * (down / height) - 0.5)
    })
}

/// Catmull-Rom interpolation at `source(pixel)` for every pixel.
fn sample(image: &DynamicImage, size: [u32; 2], source: impl Fn(Point) -> Point) -> RgbaImage {
    let bytes = image.as_bytes();
    let premultiplied = |&[r, g, b, alpha]: &[u8; 4]| {
        let share = f32::from(alpha) / 255.0;
        [f32::from(r) * share, f32::from(g) * share, f32::from(b) * share, share]
    };
    let pixels: Vec<[f32; 4]> = if image.color().has_alpha() {
        bytes.as_chunks().0.iter().map(premultiplied).collect()
    } else {
        bytes.as_chunks().0.iter().map(|&[r, g, b]| [r.into(), g.into(), b.into(), 1.0]).collect()
    };
    let taps = |at: f32, side: u32| {
        // Truncating a positive number is much quicker than `floor` on processors that can't be assumed recent.
        let at = at.clamp(0.0, side as f32 - 1.0);
        let (whole, t) = (at as i32, at - (at as i32) as f32);
        let u = 1.0 - t;
        let weights =
            [-0.5 * t * u * u, 1.0 + t * t * (1.5 * t - 2.5), 1.0 + u * u * (1.5 * u - 2.5), -0.5 * u * t * t];
        ([-1, 0, 1, 2].map(|offset| (whole + offset).clamp(0, side as i32 - 1) as usize), weights)
    };
    let add = |sum: [f32; 4], value: [f32; 4], weight: f32| std::array::from_fn(|c| sum[c] + weight * value[c]);
    let (width, height) = (image.width(), image.height());
    let mut aligned = RgbaImage::new(size[0], size[1]);
    for (pixel, point) in aligned.pixels_mut().zip(grid(size)) {
        let at = source(point);
        let ((columns, across), (rows, down)) = (taps(at.re, width), taps(at.im, height));
        let [r, g, b, share] = (0..4).fold([0.0; 4], |sum, j| {
            let row = &pixels[rows[j] * width as usize..];
            add(sum, (0..4).fold([0.0; 4], |sum, i| add(sum, row[columns[i]], across[i])), down[j])
        });
        pixel.0 = [r / share, g / share, b / share, share * 255.0].map(|value| (value + 0.5) as u8);
    }
    aligned
}
