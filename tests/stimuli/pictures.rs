//! Pictures to prepare, and ways to read the results.

use std::io::Cursor;

use facespace::stimuli::synthetic::Design;
use facespace::stimuli::{Eyes, Frame, Images, StimulusSet};
use facespace::study::Study;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, RgbaImage};

use crate::common::{Lab, Row, number};

pub const AS_IS: [&str; 4] = ["prepare", "photos", "--recipe", "as-is"];
pub const HEADER: &str = "image,identity,expression,left_x,left_y,right_x,right_y\n";
pub const PUPILS: [f32; 4] = [70.0, 90.0, 130.0, 90.0];

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    encoded(image, ImageFormat::Png)
}

/// A small picture that differs for each `number`.
pub fn swatch(number: u8) -> RgbImage {
    RgbImage::from_fn(24, 16, |x, y| Rgb([x as u8 * 10, y as u8 * 15, number.wrapping_mul(37)]))
}

/// A synthetic person's head, 200 x 240. The eye finder's own templates are of other people.
pub fn portrait(person: usize, expression: usize, eyes: Eyes) -> RgbImage {
    let photo = Design::shipped().person(77, person).photograph(expression, Frame { size: [200, 240], pupils: eyes });
    DynamicImage::from(photo).into_rgb8()
}

/// A folder `photos` of people in two expressions, with their pupils in `photos/manifest.csv`.
pub fn studio(people: usize) -> Lab {
    let (lab, mut manifest) = (Lab::new(), HEADER.to_owned());
    for person in 0..people {
        for (expression, name) in ["neutral", "happy"].into_iter().enumerate() {
            lab.write(&format!("photos/00{person}_{name}.png"), png(portrait(person, expression, Eyes::new(PUPILS))));
            manifest += &format!("00{person}_{name}.png,00{person},{name},70,90,130,90\n");
        }
    }
    lab.write("photos/manifest.csv", manifest);
    lab
}

pub fn set(lab: &Lab) -> StimulusSet {
    StimulusSet::load(&Study::open(lab.path("")).unwrap()).unwrap()
}

pub fn images(lab: &Lab) -> Images {
    set(lab).read_images().unwrap()
}

pub fn shown(image: &RgbaImage) -> impl Iterator<Item = [u8; 3]> + Clone {
    image.pixels().filter(|pixel| pixel[3] > 0).map(|pixel| [pixel[0], pixel[1], pixel[2]])
}

pub fn eyes_in(row: &Row) -> Option<Eyes> {
    let coordinates = || ["left_x", "left_y", "right_x", "right_y"].map(|column| number(row, column) as f32);
    (!row["left_x"].is_empty()).then(|| Eyes::new(coordinates()))
}

/// What the completed manifest says to check about a photo.
pub fn check_of(lab: &Lab, photo: &str) -> String {
    lab.rows("stimuli/manifest.csv").into_iter().find(|row| row["image"] == photo).unwrap()["check"].clone()
}
