use facespace::analysis::random::stream;
use facespace::stimuli::{Eyes, Point};
use image::{Rgb, RgbImage, imageops};
use rand::RngExt;

use crate::common::{Lab, assert_says, in_browser};
use crate::pictures::{PUPILS, check_of, eyes_in, png, portrait, set, studio};

#[test]
fn eyes_are_found_in_ten_turned_scaled_and_shifted_photos() {
    let (lab, mut random) = (Lab::new(), stream(1, "poses", 0));
    let mut pose = |person: usize| {
        let centre = Point::new(random.random_range(80.0..120.0), random.random_range(70.0..110.0));
        let half = Point::from_polar(random.random_range(16.0..34.0), random.random_range(-0.3..0.3));
        let eyes = Eyes { left: centre - half, right: centre + half };
        lab.write(&format!("photos/{person}.png"), png(portrait(person, person % 2, eyes)));
        eyes
    };
    let truth: Vec<Eyes> = (0..10).map(&mut pose).collect();
    lab.ok(&["prepare", "photos"]);
    for (row, truth) in lab.rows("stimuli/manifest.csv").iter().zip(truth) {
        assert!(truth.offset(eyes_in(row).unwrap()) < 0.03 && !row["check"].contains("eyes"), "{row:?} {truth:?}");
    }
}

fn faceless(kind: u32) -> RgbImage {
    let mut random = stream(1, "faceless", kind.into());
    RgbImage::from_fn(200, 240, |x, y| {
        Rgb([[128, random.random(), ((x / 20 + y / 20) % 2 * 255) as u8][kind as usize]; 3])
    })
}

#[test]
fn a_photo_without_a_face_is_left_out_and_named() {
    let lab = Lab::new();
    (0..3).for_each(|kind| lab.write(&format!("photos/{kind}.png"), png(faceless(kind))));
    lab.write("photos/3.png", png(RgbImage::new(1, 1)));
    assert_says(&lab.refused(&["prepare", "photos"]), &["no face was found in any photo", "as-is"]);
    lab.write("photos/4.png", png(portrait(0, 0, Eyes::new(PUPILS))));
    assert_says(&lab.ok(&["prepare", "photos"]), &["4 left out", "1.png: no face was found"]);
    assert_eq!((set(&lab).identities(), lab.rows("stimuli/manifest.csv").len()), (&["4".to_owned()][..], 5));
}

#[test]
fn a_hidden_eye_is_doubted_until_someone_moves_the_marks() {
    let (lab, mut photo) = (studio(3), portrait(0, 1, Eyes::new(PUPILS)));
    imageops::replace(&mut photo, &RgbImage::from_pixel(44, 28, Rgb([190, 150, 130])), 48, 78);
    lab.write("photos/000_happy.png", png(photo));
    lab.ok(&["prepare", "photos", "--find-eyes"]);
    let again = ["prepare", "photos", "--manifest", "stimuli/manifest.csv"];
    lab.ok(&again);
    assert_says(&check_of(&lab, "000_happy.png"), &["check the eyes"]);
    let found = eyes_in(&lab.rows("stimuli/manifest.csv")[1]).unwrap().left;
    let corrected =
        lab.read("stimuli/manifest.csv").replace(&format!("happy,,{},{}", found.re, found.im), "happy,,70.01,90");
    lab.write("stimuli/manifest.csv", corrected);
    lab.ok(&again);
    assert_eq!(check_of(&lab, "000_happy.png"), "");
}

#[test]
#[ignore = "needs Chromium"]
fn in_browser_two_clicks_on_the_contact_sheet_bring_a_photo_back() {
    let lab = Lab::new();
    lab.write("photos/anna.png", png(portrait(0, 0, Eyes::new(PUPILS))));
    lab.write("photos/Zoë, b.png", png(faceless(2)));
    assert_says(&lab.ok(&["prepare", "photos", "--pattern", "{identity}"]), &["1 left out"]);
    in_browser("contact_sheet.py", &[lab.path("stimuli/contact-sheet.html"), lab.path("saved.csv")]);
    lab.ok(&["prepare", "photos", "--manifest", "saved.csv"]);
    assert_eq!(set(&lab).identities().len(), 2);
    let row = lab.rows("stimuli/manifest.csv").into_iter().find(|row| row["identity"] == "Zoë, b").unwrap();
    assert!(Eyes::new([59.5, 95.5, 139.5, 95.5]).offset(eyes_in(&row).unwrap()) < 0.02, "{row:?}");
}

#[test]
fn two_faces_in_one_photo_are_doubted() {
    let (lab, mut pair) = (Lab::new(), RgbImage::new(400, 240));
    (0..2).for_each(|person| {
        imageops::replace(&mut pair, &portrait(person, 0, Eyes::new(PUPILS)), 200 * person as i64, 0)
    });
    lab.write("photos/pair.png", png(pair));
    assert_says(&lab.ok(&["prepare", "photos"]), &["something else in the photo"]);
}
