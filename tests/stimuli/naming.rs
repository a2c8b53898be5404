use facespace::stimuli::naming::understand;
use itertools::{Itertools, iproduct};

use crate::common::{Lab, assert_says};
use crate::pictures::{AS_IS, png, swatch};

/// Every `layout` filled in with each person (`<p>`) and expression (`<e>`); `<n>` counts the photos.
fn paths(layout: &str, people: &[&str], expressions: &[&str]) -> Vec<String> {
    let fill = |(n, (p, e)): (usize, (&&str, &&str))| {
        layout.replace("<p>", p).replace("<e>", e).replace("<n>", &n.to_string())
    };
    iproduct!(people, expressions).enumerate().map(fill).collect()
}

fn read(paths: &[String], pattern: Option<&str>) -> Vec<(String, String)> {
    let naming = understand(paths, pattern).unwrap_or_else(|error| panic!("{error}"));
    naming.labels.into_iter().map(|label| (label.identity, label.expression)).collect()
}

fn crossed(people: &[&str], expressions: &[&str]) -> Vec<(String, String)> {
    iproduct!(people, expressions).map(|(&p, &e)| (p.into(), e.into())).collect()
}

#[test]
fn the_usual_layouts_are_understood() {
    let layouts = ["<p>_<e>.jpg", "<e>-<p>.PNG", "<p>/<e>.jpg", "<e>/<p>.jpg", "<e>_front/<p>.jpg", "<p>/<p>_<e>.tif"];
    let more = ["set\\<p> <e>.jpg", "<p>/IMG<n>_<e>.jpg", "<p>_<e>_<n>.jpg", "<e>/<p>/<n>.jpg", "<e>/<p>_<e>.jpg"];
    let names = [["001", "002", "017"], ["anna", "bo", "Zoë"], ["mary_ann", "mary_jo", "li"], ["m_01", "f_02", "f_03"]];
    for (layout, people) in iproduct!(layouts.iter().chain(&more), names) {
        let paths = paths(layout, &people, &["neutral", "happy"]);
        let labels = understand(&paths, None).map(|_| read(&paths, None));
        assert_eq!(labels.ok(), Some(crossed(&people, &["neutral", "happy"])), "{paths:?}");
    }
}

#[test]
fn a_number_that_only_restates_the_folder_is_no_part_of_the_identity() {
    let paths = paths(
        "<e>.jpg",
        &[""],
        &["neutral_front/001_03", "smiling_front/001_08", "neutral_front/002_03", "smiling_front/002_08"],
    );
    assert_eq!(read(&paths, None), crossed(&["001", "002"], &["neutral", "smiling"]));
}

#[test]
fn codes_and_numbers_can_stand_for_expressions() {
    let people = ["AF01", "AF02", "AM01"];
    assert_eq!(read(&paths("<p><e>.JPG", &people, &["NES", "HAS"]), None), crossed(&people, &["nes", "has"]));
    assert_eq!(read(&paths("<p>_<e>.jpg", &people, &["03", "08"]), None), crossed(&people, &["03", "08"]));
    assert_eq!(read(&paths("<p>/<e>.pgm", &people, &["1", "2"]), None), crossed(&people, &["1", "2"]));
    assert_eq!(read(&paths("<p>/IMG_<n>.jpg", &people, &["", ""]), None), crossed(&people, &["", ""]));
}

#[test]
fn names_with_nothing_in_common_are_a_person_each() {
    for people in [["01", "02", "03"], ["anna_smith", "mary_ann_jones", "bo_li"], ["IMG_1", "IMG_2", "IMG_3"]] {
        assert_eq!(read(&paths("images/<p>.png", &people, &[""]), None), crossed(&people, &[""]));
    }
}

#[test]
fn names_that_could_be_read_two_ways_ask_for_a_pattern() {
    let numbers = ["01", "02", "03", "04", "05", "06"];
    let cases = [
        paths("<e>/<p>.jpg", &numbers, &["male", "female"]),
        paths("<e>_<p>.jpg", &numbers, &["m", "f"]),
        paths("<e>/IMG_<n>.jpg", &numbers, &["neutral", "happy"]),
        paths("<p>_<e>.jpg", &["AF", "AM", "BF"], &["neutral_01", "neutral_02", "happy_01", "happy_02"]),
        paths("<p>_<e>.jpg", &numbers, &["neutral_f", "neutral_m", "happy_f", "happy_m"]),
        paths("<p><e>.jpg", &numbers, &["F", "M"]),
        paths("<p>/face<e>.jpg", &["asian", "black", "latino", "white"], &["1", "2", "3"]),
        paths("CFD-<p>-<n>-<e>.jpg", &["AF-200", "AF-201", "AM-200", "BF-001", "BF-002"], &["N"])
            .into_iter()
            .chain(paths("CFD-<p>-9<n>-<e>.jpg", &["BF-001", "BF-002"], &["HC"]))
            .collect(),
    ];
    for paths in cases {
        let error = understand(&paths, None).expect_err(&paths.join(" "));
        assert_says(error.advice().unwrap(), &["--pattern"]);
    }
}

#[test]
fn a_pattern_names_the_parts() {
    let (people, expressions) = (["mary_ann", "mary_jo", "li_na"], ["x", "y"]);
    assert_eq!(
        read(&paths("a/<p>_<e>.jpg", &people, &expressions), Some("{identity}_{expression}.jpg")),
        crossed(&people, &expressions)
    );
    let (people, expressions) = (["01", "02"], ["happy_open", "sad"]);
    assert_eq!(
        read(&paths("<p>_<e>.png", &people, &expressions), Some("{identity}_{expression}")),
        crossed(&people, &expressions)
    );
    assert_eq!(read(&["AF01HAS.JPG".into()], Some("?{identity:3}{expression:2}*")), crossed(&["F01"], &["HA"]));
}

#[test]
fn a_bad_pattern_is_explained() {
    for (pattern, why) in [("{expression}", "no {identity}"), ("{identity", "brace"), ("{identity}-x", "01_a")] {
        assert_says(&understand(&["01_a.png".into()], Some(pattern)).unwrap_err().to_string(), &[why]);
    }
}

#[test]
fn prepare_says_what_it_understood_and_keeps_a_patterns_other_parts() {
    let lab = Lab::new();
    for (number, path) in paths("photos/<e>/<p>.png", &["1", "2", "3"], &["old", "young"]).iter().enumerate() {
        lab.write(path, png(swatch(number as u8)));
    }
    assert_says(&lab.refused(&AS_IS), &["--pattern"]);
    assert_says(
        &lab.ok(&[&AS_IS[..], &["--pattern", "{group}/{identity}"]].concat()),
        &["old/1.png is identity 1", "disagree"],
    );
    assert_eq!(lab.rows("stimuli/stimuli.csv").iter().map(|row| &row["group"]).dedup().join(" "), "old young");
}
