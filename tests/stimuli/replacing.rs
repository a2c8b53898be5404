//! Making stimuli where there already are some.

use std::fs;

use facespace::stimuli::StimulusSet;
use facespace::study::Study;

use crate::common::{Lab, assert_says};
use crate::pictures::{png, set, studio, swatch};

#[test]
fn stimuli_that_real_data_refer_to_are_never_replaced() {
    let lab = studio(2);
    lab.ok(&["prepare", "photos"]);
    let before = set(&lab).hashes().unwrap();
    lab.write("data/similarity/sub-1_ses-1_run-a.csv", "trials");
    assert_says(&lab.refused(&["prepare", "photos", "--recipe", "grey"]), &["similarity", "would change", "--study"]);
    assert_says(&lab.refused(&["generate", "--identities", "3"]), &["6 images in place of 4"]);
    assert_says(&lab.refused(&["generate", "--identities", "2"]), &["would take the place of"]);
    lab.write("other.csv", lab.read("photos/manifest.csv").replace(",001,", ",x,"));
    assert_says(&lab.refused(&["prepare", "photos", "--manifest", "other.csv"]), &["another identity"]);
    assert_eq!(set(&lab).hashes().unwrap(), before);

    // Adding attributes or restoring a lost image changes nothing that anyone saw.
    fs::remove_file(lab.path("stimuli/images/000_happy.png")).unwrap();
    lab.write("people.csv", "identity,group\n000,x\n001,y\n");
    lab.ok(&["prepare", "photos", "--attributes", "people.csv"]);
    assert_eq!((set(&lab).hashes().unwrap(), set(&lab).attribute(3, "group")), (before, Some("y")));
}

#[test]
fn simulated_data_freeze_nothing_but_are_named() {
    let lab = Lab::with_faces(3);
    lab.write("simulated/similarity/sub-1_ses-1_run-a.csv", "trials");
    assert_says(&lab.ok(&["generate", "--identities", "2"]), &["similarity", "earlier stimuli"]);
    assert_eq!(fs::read_dir(lab.path("stimuli/images")).unwrap().count(), 4);
}

#[test]
fn the_users_own_files_and_edits_survive() {
    let lab = Lab::with_faces(2);
    lab.write("stimuli/originals/a.txt", "mine");
    for round in ["kept-1", "kept-2"] {
        let edited = lab.read("stimuli/stimuli.csv").replace(",a", &format!(",{round}"));
        lab.write("stimuli/stimuli.csv", &edited);
        assert_says(&lab.ok(&["generate", "--identities", "2"]), &[round]);
        assert_eq!(lab.read(format!("stimuli/{round}/stimuli.csv")), edited);
    }
    assert_eq!(lab.read("stimuli/originals/a.txt"), "mine");
    assert!(lab.read("stimuli/kept-1/stimuli.csv").contains("kept-1"));
}

#[test]
fn photos_inside_the_stimuli_folder_are_refused_untouched() {
    let lab = Lab::new();
    lab.write("stimuli/a.png", png(swatch(1)));
    assert_says(&lab.refused(&["prepare", "stimuli", "--recipe", "as-is"]), &["rename"]);
    assert!(lab.path("stimuli/a.png").exists());
}

#[test]
fn a_study_among_its_photos_does_not_take_its_own_images_for_more() {
    let lab = Lab::new();
    lab.write("a.png", png(swatch(1)));
    (0..2).for_each(|_| drop(lab.ok(&["prepare", ".", "--recipe", "as-is"])));
    assert_eq!(set(&lab).stimuli().len(), 1);
}

#[test]
fn a_missing_damaged_or_newer_set_is_explained() {
    let lab = Lab::new();
    let problem = || StimulusSet::load(&Study::open(lab.path("")).unwrap()).unwrap_err();
    assert_says(problem().advice().unwrap(), &["prepare", "generate"]);
    lab.ok(&["generate", "--identities", "2"]);
    for (record, why) in [("{", "damaged"), ("{\"format_version\": 2}", "format version 2")] {
        lab.write("stimuli/set.json", record);
        assert_says(&problem().to_string(), &["set.json", why]);
    }
}

/// Six pictures, numbered from 001.
fn numbered() -> Lab {
    let lab = Lab::new();
    (1..=6).for_each(|number| {
        lab.write(&format!("photos/{number:03}.png"), crate::pictures::png(crate::pictures::swatch(number)))
    });
    lab
}

#[test]
fn corrections_that_were_fed_back_survive_preparing_without_them() {
    let (lab, as_is) = (numbered(), crate::pictures::AS_IS);
    lab.ok(&as_is);
    lab.write("stimuli/manifest.csv", lab.read("stimuli/manifest.csv").replace(",003,", ",corrected,"));
    lab.ok(&[&as_is[..], &["--manifest", "stimuli/manifest.csv"]].concat());
    assert_says(&lab.ok(&as_is), &["kept-1/manifest.csv"]);
    assert_says(&lab.read("stimuli/kept-1/manifest.csv"), &["corrected"]);
}

#[test]
fn attributes_never_join_on_row_numbers_or_on_a_guess() {
    let (lab, prepare) = (numbered(), [&crate::pictures::AS_IS[..], &["--attributes", "people.csv"]].concat());
    let rows: String = (1..=6).map(|row| format!("{row},{},{}\n", 7 - row, if row > 3 { "f" } else { "m" })).collect();
    lab.write("people.csv", format!("\"\",face_id,sex\n{rows}"));
    lab.ok(&prepare);
    assert_eq!(lab.rows("stimuli/stimuli.csv")[0]["sex"], "f");
    lab.write("people.csv", format!("order,face_id,sex\n{rows}"));
    assert_says(&lab.refused(&prepare), &["could each be the identities"]);
}
