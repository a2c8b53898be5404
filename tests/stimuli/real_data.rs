//! The Face Research Lab London Set (DeBruine & Jones 2017) and the 92 pictures of Kriegeskorte et al. (2008).

use std::fs;

use facespace::analysis::random::stream;
use facespace::analysis::stats::quantile;
use facespace::stimuli::{Eyes, Point};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, imageops};
use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::common::{Lab, Row, assert_says, real_data};
use crate::pictures::{encoded, eyes_in, images, set};

fn london() -> Vec<Row> {
    Lab::new().rows(real_data("london/manifest.csv"))
}

/// Prepares photos that are turned (SD 8 degrees), scaled (0.7 to 1.2) and shifted, then reduced to `side` pixels.
fn assert_eyes_are_found(rows: &[Row], side: u32, grey: bool) {
    let lab = Lab::new();
    let perturb = |(number, row): (usize, &Row)| {
        let (mut random, reduction) = (stream(2, "perturbation", number as u64), side as f32 / 1350.0);
        let turn = 8.0 * random.sample::<f32, _>(StandardNormal);
        let factor = Point::from_polar(random.random_range(0.7..1.2), turn.to_radians());
        let centre = Point::new(675.0, 675.0);
        let moved = centre + Point::new(random.random_range(-100.0..100.0), random.random_range(-100.0..100.0));
        let photo = image::open(real_data(&format!("london/{}", row["image"]))).unwrap().into_rgb8();
        let turned = RgbImage::from_fn(1350, 1350, |x, y| {
            let from = centre + (Point::new(x as f32, y as f32) - moved) / factor;
            *photo
                .get_pixel_checked(from.re.round() as i32 as u32, from.im.round() as i32 as u32)
                .unwrap_or(&Rgb([0; 3]))
        });
        let small = DynamicImage::from(imageops::thumbnail(&turned, side, side));
        let bytes = encoded(if grey { small.into_luma8().into() } else { small }, ImageFormat::Jpeg);
        lab.write(&format!("photos/{number}.jpg"), bytes);
        let half = Point::new(0.5, 0.5);
        eyes_in(row).unwrap().map(|pupil| (moved + (pupil - centre) * factor + half) * reduction - half)
    };
    let truth: Vec<Eyes> = rows.par_iter().enumerate().map(perturb).collect();
    lab.ok(&["prepare", "photos"]);
    let found = lab.rows("stimuli/manifest.csv");
    let errors = found.iter().zip(truth).map(|(row, truth)| eyes_in(row).map_or(1.0, |eyes| truth.offset(eyes).into()));
    let errors: Vec<f64> = errors.collect();
    let near = errors.iter().filter(|&&error| error <= 0.05).count();
    let flagged = found.iter().filter(|row| !row["check"].is_empty()).count();
    let (far, median) = (errors.iter().filter(|&&error| error > 0.1).count(), quantile(&errors, 0.5).unwrap());
    println!(
        "{} photos of {side} px: {near} within 5%, median {median:.3}, {far} past 10%, {flagged} flagged",
        rows.len()
    );
    assert!(near * 100 >= rows.len() * 95 && flagged * 100 <= rows.len() * 15);
    let unnoticed = found.iter().zip(errors).filter(|(row, error)| *error > 0.1 && row["check"].is_empty()).count();
    // A known miss: one smiling face is misplaced without a flag when it is small and grey.
    assert!(unnoticed <= usize::from(grey), "{unnoticed} photos are off by more than 10% and not flagged");
}

#[test]
#[ignore = "needs the London photos"]
fn eyes_are_found_in_perturbed_photos() {
    assert_eyes_are_found(&london(), 675, false);
}

#[test]
#[ignore = "needs the London photos"]
fn eyes_are_found_in_small_grey_photos() {
    assert_eyes_are_found(&london(), 225, true);
}

#[test]
#[ignore = "needs the London photos"]
fn eyes_are_found_in_a_set_of_ten() {
    assert_eyes_are_found(&london().into_iter().step_by(21).collect_vec(), 1350, false);
}

#[test]
#[ignore = "needs the London photos"]
fn london_prepares_as_it_lies_with_and_without_its_manifest() {
    let (with, without) = (Lab::new(), Lab::new());
    assert_says(
        &with.ok(&["prepare", &real_data("london")]),
        &["204 images of 102 identities", "204 from the manifest"],
    );
    for folder in ["neutral_front", "smiling_front"] {
        for file in fs::read_dir(real_data(&format!("london/{folder}"))).unwrap().flatten() {
            without.write(&format!("photos/{folder}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
    }
    let printed = without.ok(&["prepare", "photos", "--attributes", &real_data("london/london_info.csv")]);
    assert_says(&printed, &["102 from .tem files, 102 found automatically", "white 69"]);
    let labels = |lab: &Lab| {
        let label = |row: Row| ["image", "identity", "expression"].map(|column| row[column].clone());
        lab.rows("stimuli/stimuli.csv").into_iter().map(label).sorted().collect_vec()
    };
    assert_eq!(labels(&with), labels(&without));
}

#[test]
#[ignore = "needs the 92 pictures"]
fn as_is_keeps_every_pixel_of_the_92_pictures() {
    let lab = Lab::new();
    lab.ok(&["prepare", &real_data("mur92"), "--recipe", "as-is"]);
    assert_eq!(set(&lab).stimuli().len(), 92);
    for (stimulus, image) in set(&lab).stimuli().iter().zip(images(&lab).images) {
        assert!(image::open(real_data(&format!("mur92/{}", stimulus.image))).unwrap().into_rgba8() == image);
    }
}
