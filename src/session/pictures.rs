//! The very pixels that go to the screen. The window only copies them.

use fast_image_resize::Resizer;
use image::{Rgba, RgbaImage, imageops};
use itertools::Itertools;
use rand::seq::IndexedRandom;

use crate::analysis::random::stream;
use crate::protocol::{Appearance, Design};
use crate::stimuli::Images;

/// A stimulus on the protocol's background, at its size on screen. At its own size it is not resampled.
pub fn face_on_screen(image: &RgbaImage, appearance: &Appearance, [width, height]: [u32; 2]) -> RgbaImage {
    let [red, green, blue] = appearance.background.0;
    let mut picture = image.clone();
    picture.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = Rgba([red, green, blue, 255]));
    if appearance.inverted {
        imageops::rotate180_in_place(&mut picture);
    }
    if picture.dimensions() == (width, height) {
        return picture;
    }
    let mut resized = RgbaImage::new(width, height);
    let opaque = fast_image_resize::ResizeOptions::new().use_alpha(false);
    Resizer::new().resize(&picture, &mut resized, &opaque).expect("both images are RGBA");
    resized
}

/// A mask with the faces' outline and colours but no face: patches taken from all over the tested images.
pub fn scrambled_face(design: &Design, images: &Images) -> RgbaImage {
    let patch = (images.width / 12).max(1);
    let tested = design.cast().tested.iter().map(|person| &images.images[person.looks[0][0]]).collect_vec();
    let is_inside =
        |x: u32, y: u32| x < images.width && y < images.height && images.mask[(y * images.width + x) as usize];
    let inside = (0..images.width).cartesian_product(0..images.height).filter(|&(x, y)| is_inside(x, y)).collect_vec();
    let mut rng = stream(design.seed(), "mask", 0);
    let across = images.width.div_ceil(patch);
    let sources = (0..across * images.height.div_ceil(patch))
        .filter_map(|_| Some((*tested.choose(&mut rng)?, *inside.choose(&mut rng)?)))
        .collect_vec();
    RgbaImage::from_fn(images.width, images.height, |x, y| {
        let (source, (left, top)) = sources[(y / patch * across + x / patch) as usize];
        let (from_x, from_y) = (left + x % patch, top + y % patch);
        match (is_inside(x, y), is_inside(from_x, from_y)) {
            (false, _) => Rgba([0; 4]),
            (true, true) => source[(from_x, from_y)],
            (true, false) => source[(left, top)],
        }
    })
}
