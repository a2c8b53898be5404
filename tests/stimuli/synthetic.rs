use facespace::analysis::stats::pearson;
use image::RgbaImage;
use itertools::Itertools;

use crate::common::{Lab, assert_says, finish, number};
use crate::pictures::{images, set, shown};

fn distance(a: &RgbaImage, b: &RgbaImage) -> f64 {
    a.iter().zip(b.iter()).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn the_default_set_is_large_enough_for_both_designs() {
    let lab = Lab::new();
    lab.ok(&["generate"]);
    let (rows, set) = (lab.rows("stimuli/stimuli.csv"), set(&lab));
    let cells = rows.iter().counts_by(|row| format!("{} {}", row["group"], row["expression"]));
    assert_eq!(["a neutral", "a happy", "b neutral", "b happy"].map(|cell| cells[cell]), [120; 4]);
    assert!(set.is_synthetic() && set.description().contains("synthetic") && set.hashes().unwrap().iter().all_unique());
    assert_eq!(
        lab.rows("stimuli/parameters.csv").iter().map(|row| row["identity"].clone()).collect_vec(),
        set.identities()
    );
}

#[test]
fn a_smiling_person_is_nearest_to_their_own_neutral_face() {
    let images = images(&Lab::with_faces(30)).images;
    let nearest =
        |person: usize| (0..30).min_by_key(|other| distance(&images[2 * person + 1], &images[2 * other]) as u64);
    let recognised = (0..30).filter(|&person| nearest(person) == Some(person)).count();
    assert!(recognised >= 27, "{recognised} of 30");
}

#[test]
fn the_seed_fixes_the_faces_on_any_number_of_threads() {
    let lab = Lab::new();
    let hashes = |seed: &str, threads: &str| {
        let mut command = lab.command(&["generate", "--identities", "6", "--seed", seed]);
        assert_eq!(finish(command.env("RAYON_NUM_THREADS", threads)).0, Some(0));
        set(&lab).hashes().unwrap()
    };
    assert_eq!(hashes("5", "1"), hashes("5", "4"));
    assert_ne!(hashes("5", "1"), hashes("6", "1"));
}

#[test]
fn the_table_of_parameters_is_true_of_the_pictures() {
    let lab = Lab::new();
    lab.write("plain.toml", "size = [30, 40]\npupils = [[7, 14], [22, 14]]\nmask = \"ellipse\"");
    lab.ok(&["generate", "--identities", "30", "--recipe", "plain.toml"]);
    let (images, rows) = (images(&lab).images, lab.rows("stimuli/parameters.csv"));
    let lightness =
        images.iter().step_by(2).map(|image| shown(image).map(|[_, green, _]| f64::from(green)).sum::<f64>());
    assert!(pearson(rows.iter().map(|row| number(row, "skin_tone")).zip(lightness)).unwrap() < -0.9);
}

#[test]
fn an_edited_design_is_used_and_a_bad_one_explained() {
    let lab = Lab::with_faces(2);
    let (design, before) = (lab.read("stimuli/synthetic.toml"), set(&lab).hashes().unwrap());
    let command = ["generate", "--identities", "2", "--design", "own.toml"];
    lab.write("own.toml", design.replace("\nnose_width = 0", "\nnose_width = 3"));
    lab.ok(&command);
    assert_ne!(set(&lab).hashes().unwrap(), before);
    lab.write("own.toml", design.replace("\nnose_width = 0", ""));
    assert_says(&lab.refused(&command), &["nose_width", "[traits]"]);
}

#[test]
fn impossible_sets_are_refused() {
    let lab = Lab::new();
    assert_says(&lab.refused(&["generate", "--identities", "5001"]), &["10,000 images"]);
    assert_says(&lab.refused(&["generate", "--identities", "1"]), &["at least 2"]);
    assert_says(&lab.refused(&["generate", "--recipe", "as-is"]), &["colour or grey"]);
}
