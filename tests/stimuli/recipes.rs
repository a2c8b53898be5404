use facespace::analysis::stats::{mean, quantile, variance};
use facespace::stimuli::colour::to_lab;
use image::{Rgb, RgbImage, RgbaImage};
use itertools::Itertools;

use crate::common::{Lab, assert_says};
use crate::pictures::{AS_IS, HEADER, check_of, images, png, set, shown, studio, swatch};

const FRAME: &str = "size = [115, 172]\npupils = [[27.5, 62], [87.5, 62]]\n";

fn channel(image: &RgbaImage, channel: usize) -> Vec<f64> {
    shown(image).map(|rgb| to_lab(rgb)[channel].into()).collect()
}

fn spread(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().minmax().into_option().map(|(low, high)| high - low).unwrap()
}

fn one_photo_unmatched(photo: RgbImage, eyes: &str) -> (Lab, RgbaImage) {
    let lab = Lab::new();
    lab.write("photos/a.png", png(photo));
    lab.write("photos/manifest.csv", format!("{HEADER}a.png,a,,{eyes}\n"));
    lab.write("plain.toml", FRAME);
    lab.ok(&["prepare", "photos", "--recipe", "plain.toml"]);
    let image = images(&lab).images.remove(0);
    (lab, image)
}

#[test]
fn pupils_land_where_the_recipe_says() {
    for (eyes, radius) in [([301.0, 340.0, 520.0, 290.0], 16.0), ([400.0, 300.0, 445.0, 310.0], 4.0)] {
        let near = |x: u32, y: u32, pupil: &[f64]| {
            (radius - (f64::from(x) - pupil[0]).hypot(f64::from(y) - pupil[1])).clamp(0.0, 1.0)
        };
        let dots = RgbImage::from_fn(900, 900, |x, y| {
            Rgb([near(x, y, &eyes), near(x, y, &eyes[2..]), 0.0].map(|v| (v * 200.0) as u8))
        });
        let (_, image) = one_photo_unmatched(dots, &eyes.iter().join(","));
        for (channel, expected_x) in [(0, 27.5), (1, 87.5)] {
            let moment = |by: fn(u32, u32) -> u32| {
                image.enumerate_pixels().map(|(x, y, p)| f64::from(by(x, y) * u32::from(p[channel]))).sum::<f64>()
            };
            let (x, y) = (moment(|x, _| x) / moment(|_, _| 1), moment(|_, y| y) / moment(|_, _| 1));
            assert!((x - expected_x).hypot(y - 62.0) < 0.06, "{x}, {y}");
        }
    }
}

#[test]
fn shrinking_turns_fine_stripes_grey_instead_of_into_bands() {
    let stripes = RgbImage::from_fn(900, 1000, |x, _| Rgb([if x % 2 == 0 { 0 } else { 255 }; 3]));
    let (_, image) = one_photo_unmatched(stripes, "330,350,565,370");
    assert!(shown(&image).all(|[level, ..]| level.abs_diff(128) <= 3));
}

#[test]
fn a_mask_that_runs_off_the_photo_is_flagged_and_stays_whole() {
    let (lab, image) = one_photo_unmatched(RgbImage::from_pixel(200, 200, Rgb([90; 3])), "50,80,150,80");
    assert_says(&check_of(&lab, "a.png"), &["runs off the photo"]);
    assert_eq!(shown(&image).filter(|&pixel| pixel == [90; 3]).count(), 115 * 172);
}

#[test]
fn colour_gives_every_image_the_sets_average_mean_and_sd() {
    let lab = studio(4);
    let moments = |c: usize| {
        images(&lab)
            .images
            .iter()
            .map(|image| channel(image, c))
            .map(|v| (mean(v.clone()).unwrap(), variance(&v).unwrap().sqrt()))
            .collect_vec()
    };
    lab.write("plain.toml", format!("{FRAME}mask = \"ellipse\""));
    lab.ok(&["prepare", "photos", "--recipe", "plain.toml"]);
    let before = [0, 1, 2].map(moments);
    lab.ok(&["prepare", "photos"]);
    assert!(spread(before[0].iter().map(|m| m.0)) > 2.0);
    for (c, before) in before.iter().enumerate() {
        let target = (mean(before.iter().map(|m| m.0)).unwrap(), mean(before.iter().map(|m| m.1)).unwrap());
        assert!(moments(c).iter().all(|m| (m.0 - target.0).abs() < 0.1 && (m.1 - target.1).abs() < 0.1), "{c}");
    }
    assert_eq!((images(&lab).width, images(&lab).height, set(&lab).interocular_distance()), (115, 172, Some(60.0)));
}

#[test]
fn grey_has_the_csu_mask_and_an_even_histogram() {
    let lab = studio(1);
    lab.ok(&["prepare", "photos", "--recipe", "grey"]);
    let images = images(&lab);
    assert_eq!((images.width, images.height, images.mask.iter().filter(|&&shown| shown).count()), (130, 150, 17_244));
    assert!(shown(&images.images[0]).all(|[r, g, b]| r == g && g == b));
    let levels = shown(&images.images[0]).map(|[level, ..]| f64::from(level)).collect_vec();
    assert!(
        [0.1, 0.25, 0.5, 0.75, 0.9]
            .iter()
            .all(|&share| (quantile(&levels, share).unwrap() - 255.0 * share).abs() < 5.0)
    );
}

#[test]
fn histograms_can_be_matched_within_each_group() {
    let lab = Lab::new();
    for number in 0..4 {
        let level =
            |x: u32, y: u32| ((f64::from(x + 16 * y) / 255.0).powf(0.5 + f64::from(number) * 0.6) * 255.0) as u8;
        lab.write(
            &format!("photos/{}_{number}.png", number / 2),
            png(RgbImage::from_fn(16, 16, |x, y| Rgb([level(x, y); 3]))),
        );
    }
    lab.write("own.toml", "matching = \"histogram\"\nmatch_within = \"group\"");
    let command = |pattern| ["prepare", "photos", "--recipe", "own.toml", "--pattern", pattern];
    assert_says(&lab.refused(&command("{identity}")), &["within each group"]);
    lab.ok(&command("{group}_{identity}"));
    let medians = images(&lab).images.iter().map(|image| quantile(&channel(image, 0), 0.5).unwrap()).collect_vec();
    assert!((medians[0] - medians[1]).abs() < 0.6 && (medians[2] - medians[3]).abs() < 0.6, "{medians:?}");
    assert!(medians[0] - medians[2] > 20.0, "{medians:?}");
}

#[test]
fn clipping_is_reported() {
    let lab = Lab::new();
    lab.write("photos/a.png", png(RgbImage::from_fn(10, 10, |x, _| Rgb([if x < 5 { 0 } else { 255 }; 3]))));
    lab.write("photos/b.png", png(RgbImage::from_fn(10, 10, |x, _| Rgb([if x < 9 { 10 } else { 255 }; 3]))));
    lab.write("own.toml", "matching = \"mean-and-sd\"");
    assert_says(
        &lab.ok(&["prepare", "photos", "--recipe", "own.toml"]),
        &["Matching clipped", "clipped 10% of its pixels"],
    );
}

#[test]
fn as_is_centres_unequal_pictures_and_shrinks_large_ones() {
    let lab = Lab::new();
    lab.write("photos/a.png", png(swatch(1)));
    lab.write("photos/b.png", png(RgbImage::from_pixel(800, 200, Rgb([7; 3]))));
    lab.ok(&AS_IS);
    let images = images(&lab);
    assert_eq!((images.width, images.height), (400, 100));
    assert!(images.mask.iter().all(|&shown| shown));
    assert!(swatch(1).enumerate_pixels().all(|(x, y, pixel)| images.images[0][(x + 188, y + 42)].0[..3] == pixel.0));
}

#[test]
fn a_bad_recipe_is_explained() {
    let lab = studio(1);
    let cases = [
        ("", "is empty"),
        ("sise = [1, 2]", "sise"),
        ("format_version = 9", "format version 9"),
        ("size = [100, 100]", "go together"),
        ("size = [0, 90000]\npupils = [[1, 1], [5, 1]]", "8 to 2048"),
        ("size = [50, 50]\npupils = [[10, 10], [nan, 10]]", "inside `size`"),
        ("size = [50, 50]\npupils = [[30, 10], [10, 10]]", "left pupil first"),
        (&format!("{FRAME}padding = [0, 0, 0]"), "aren't aligned"),
        (&format!("{FRAME}mask = \"ellipse\"\nellipse_centre = [900, 0]"), "outside `size`"),
        ("mask = \"ellipse\"\nellipse_semi_axes = [0, 5]", "at least 1"),
        ("ellipse_centre = [5, 5]", "need mask"),
        ("matching = \"equalise\"", "grey = true"),
        ("match_within = \"group\"", "needs matching"),
    ];
    for (recipe, why) in cases {
        lab.write("own.toml", recipe);
        assert_says(&lab.refused(&["prepare", "photos", "--recipe", "own.toml"]), &["own.toml", why]);
    }
    assert_says(&lab.refused(&["prepare", "photos", "--recipe", "sepia"]), &["sepia", "as-is"]);
    lab.write("own.toml", "size = [2000, 2000]\npupils = [[10, 10], [90, 10]]");
    assert_says(&lab.refused(&["generate", "--recipe", "own.toml"]), &["1,000 megapixels"]);
}
