//! Manifests, attribute tables and templates.

use facespace::stimuli::Eyes;
use image::ImageFormat;

use crate::common::{Lab, assert_says};
use crate::pictures::{AS_IS, HEADER, PUPILS, check_of, encoded, eyes_in, png, portrait, set, studio, swatch};

const PREPARE: [&str; 2] = ["prepare", "photos"];

#[test]
fn every_bad_row_is_listed_before_any_work() {
    let lab = studio(4);
    let rows = [
        "gone.png,a,,70,90,130,90",
        "000_happy.png,,,70,90,130,90",
        "000_happy.png,b,,70,90,130,90",
        "001_happy.png,c,,130,90,70,90",
        "001_neutral.png,c,,0.3,0.4,0.6,0.4",
        "002_happy.png,d,,70,90,,",
        "003_happy.png,e,,70,ninety,130,90",
    ];
    lab.write("photos/manifest.csv", HEADER.to_owned() + &rows.join("\n"));
    let causes = [
        "gone.png",
        "row 2",
        "is empty",
        "already listed",
        "upside down",
        "in pixels",
        "or none",
        "ninety",
        "row 8",
        "left_y",
    ];
    assert_says(&lab.refused(&PREPARE), &causes);
    assert!(!lab.path("stimuli").exists());
    lab.write("photos/manifest.csv", format!("{HEADER}000_happy.png,a,,700,900,1300,900"));
    assert_says(&lab.refused(&PREPARE), &["row 2", "outside the photo", "200 x 240"]);
    lab.write("photos/manifest.csv", HEADER);
    assert_says(&lab.refused(&PREPARE), &["lists no images"]);
}

#[test]
fn a_missing_or_empty_folder_is_explained() {
    let lab = Lab::new();
    assert_says(&lab.refused(&PREPARE), &["photos", "spelling"]);
    lab.write("photos/notes.txt", "");
    assert_says(&lab.refused(&PREPARE), &["no photos"]);
    assert_says(&lab.refused(&["prepare", "photos/notes.txt"]), &["is a file"]);
}

#[test]
fn names_as_another_system_spelled_them_find_their_photos() {
    let lab = Lab::new();
    for (number, name) in ["a.png", "Zoe\u{308}.png", "007.png", "spare.png"].into_iter().enumerate() {
        lab.write(&format!("photos/{name}"), png(swatch(number as u8)));
    }
    lab.write(
        "photos/manifest.csv",
        "\u{feff}Image; Identity\r\nfaces\\a.PNG;=1+1\r\nZo\u{eb}.png;</script><b>\r\n7;007\r\n",
    );
    assert_says(&lab.ok(&AS_IS), &["left out: spare.png"]);
    assert_eq!(set(&lab).identities(), ["=1+1", "</script><b>", "007"]);
    assert!(
        !lab.read("stimuli/stimuli.csv").contains(",=1+1") && !lab.read("stimuli/contact-sheet.html").contains("<b>")
    );
}

#[test]
fn capitals_make_no_new_expression_or_group() {
    let lab = Lab::new();
    lab.write("stimuli/stimuli.csv", "image,identity,expression,group\na.png,a,happy,Old\nb.png,b,Happy,OLD\n");
    assert_eq!((set(&lab).attribute(1, "expression"), set(&lab).attribute(1, "group")), (Some("happy"), Some("Old")));
}

#[test]
fn the_completed_manifest_gives_the_same_set_even_through_a_spreadsheet() {
    let lab = studio(2);
    lab.ok(&["prepare", "photos", "--find-eyes"]);
    let (before, table) = (set(&lab).hashes().unwrap(), lab.read("stimuli/stimuli.csv"));
    lab.write("stimuli/stimuli.csv", table.replace(",00", ","));
    assert_eq!(set(&lab).identities(), ["000", "001"]);
    lab.write("stimuli/manifest.csv", lab.read("stimuli/manifest.csv").replace(",00", ","));
    assert_says(&lab.ok(&["prepare", "photos", "--manifest", "stimuli/manifest.csv"]), &["4 from the manifest"]);
    assert_eq!((set(&lab).hashes().unwrap(), lab.read("stimuli/stimuli.csv")), (before, table));
}

#[test]
fn attributes_join_by_whichever_column_names_the_people() {
    let lab = studio(3);
    let command = ["prepare", "photos", "--attributes", "people.csv"];
    lab.write("people.csv", "age,face_id,face_eth,sex\n1,2,y,f\n30,0,x,m\n");
    assert_says(&lab.ok(&command), &["face_id", "Groups come from face_eth", "no row for 001"]);
    assert_eq!(
        [0, 2, 4].map(|image| set(&lab).attribute(image, "Group").map(String::from)),
        [Some("x".into()), None, Some("y".into())]
    );
    lab.ok(&[&command[..], &["--group", "sex"]].concat());
    assert_eq!((set(&lab).attribute(5, "group"), set(&lab).attribute(5, "age")), (Some("f"), Some("1")));
    assert_says(&lab.refused(&[&command[..], &["--group", "height"]].concat()), &["height", "age"]);
    lab.write("people.csv", "identity,age\n000,30\n000,31\n");
    assert_says(&lab.refused(&command), &["row 3", "31", "30"]);
    lab.write("people.csv", "name,age\nanna,30\n");
    assert_says(&lab.refused(&command), &["no column", "identity"]);
}

#[test]
fn templates_give_the_pupils_where_they_fit() {
    let lab = Lab::new();
    for (person, template) in
        ["3\r\n70.25\t90.0\r\n130.0\t90.5\r\n1 1\r\n", "2\n700 900\n1300 900\n"].into_iter().enumerate()
    {
        lab.write(&format!("photos/{person}.png"), png(portrait(person, 0, Eyes::new(PUPILS))));
        lab.write(&format!("photos/{person}.tem"), template);
    }
    assert_says(&lab.ok(&PREPARE), &["1 from .tem files, 1 found automatically"]);
    assert_eq!(eyes_in(&lab.rows("stimuli/manifest.csv")[0]), Some(Eyes::new([70.25, 90.0, 130.0, 90.5])));
    assert_says(&check_of(&lab, "1.png"), &[".tem file"]);
}

#[test]
fn duplicates_missing_expressions_and_misplaced_eyes_are_flagged() {
    let lab = studio(6);
    assert!(!lab.ok(&PREPARE).contains("Warning"));
    lab.write("photos/001_happy.png", encoded(portrait(0, 1, Eyes::new(PUPILS)), ImageFormat::Jpeg));
    let manifest = lab.read("photos/manifest.csv").replace("002_happy.png,002,happy,70,90,130,90\n", "");
    lab.write("photos/manifest.csv", manifest.replace("003,happy,70,90,130,90", "003,happy,70,120,130,90"));
    lab.ok(&PREPARE);
    assert_says(&check_of(&lab, "001_happy.png"), &["duplicate of 000_happy.png"]);
    assert_says(&check_of(&lab, "002_neutral.png"), &["no happy image"]);
    assert_says(&check_of(&lab, "003_happy.png"), &["doesn't line up"]);
    let sheet = lab.read("stimuli/contact-sheet.html");
    assert!(sheet.find("\"003_happy.png\"").unwrap() < sheet.find("\"000_neutral.png\"").unwrap());
}

#[test]
fn photos_that_differ_only_in_extension_get_an_image_each() {
    let lab = Lab::new();
    lab.write("photos/a.png", png(swatch(1)));
    lab.write("photos/a.bmp", encoded(swatch(2), ImageFormat::Bmp));
    lab.ok(&AS_IS);
    let hashes = set(&lab).hashes().unwrap();
    assert_ne!(hashes[0], hashes[1]);
}
