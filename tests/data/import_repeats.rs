//! No trial is counted twice, however it comes in again, and none is lost.

use itertools::Itertools;

use crate::common::{Lab, assert_says, number};
use crate::fixtures::{IMPORT, Shell, files, pairs, people, rated_by, ratings, workbook};

fn trials(lab: &Lab) -> String {
    people(lab, "t").iter().map(|(id, row)| format!("{id}:{}", row["trials"])).join(" ")
}

fn import(lab: &Lab, name: &str, contents: impl AsRef<[u8]>) -> String {
    lab.write(name, contents);
    lab.run(&format!("{} --rt rt", IMPORT.replace("ratings.csv", name)))
}

#[test]
fn the_same_trials_are_skipped_renamed_saved_again_or_sorted() {
    let (lab, table) = (rated_by(&["007", "008"]), ratings(&["007", "008"]));
    let before = files(&lab, "data");
    let sorted = table.lines().take(1).chain(table.lines().skip(1).sorted().rev()).join("\n");
    assert_says(&import(&lab, "ratings.csv", &table), &["imported already"]);
    assert_says(&import(&lab, "copy.csv", &table), &["imported already"]);
    assert_says(&import(&lab, "sorted.csv", sorted), &["20 left out: imported already"]);
    // Excel turns both the ids and the identities into numbers.
    assert_says(&import(&lab, "excel.xlsx", workbook(&[("all", &table)])), &["20 left out: imported already"]);
    assert_eq!(files(&lab, "data"), before);
}

#[test]
fn a_later_download_adds_only_what_is_new() {
    let lab = Lab::new();
    import(&lab, "ratings.csv", ratings(&["p1", "p2"]).lines().take(15).join("\n"));
    assert_eq!(trials(&lab), "p1:10 p2:4");
    assert_says(
        &import(&lab, "ratings.csv", ratings(&["p1", "p2", "p3"])),
        &["16 taken", "14 left out: imported already"],
    );
    assert_eq!(pairs(&lab, "t"), pairs(&rated_by(&["p1", "p2", "p3"]), "t"));
}

#[test]
fn a_second_session_joins_the_first() {
    let lab = rated_by(&["p1"]);
    assert_says(&import(&lab, "second.csv", ratings(&["p1"]).replace(",6", ",9")), &["10 taken", "more than one file"]);
    assert_eq!(trials(&lab), "p1:20");
    assert_eq!(number(&people(&lab, "t")["p1"], "repeat_agreement"), 1.0);
}

#[test]
fn two_people_who_happen_to_agree_are_both_kept() {
    let lab = Lab::new();
    import(&lab, "one.csv", "who,a,b,rating,rt\np1,x,y,3,500\np2,x,y,3,500\n");
    import(&lab, "two.csv", "who,a,b,rating,rt\np3,x,y,3,500\n");
    assert_eq!(trials(&lab), "p1:1 p2:1 p3:1");
}

#[test]
fn a_corrected_file_or_other_options_need_replace() {
    let lab = rated_by(&["p1"]);
    assert_says(&lab.refuse(IMPORT), &["other options", "--replace"]);
    assert_says(&lab.refuse(&IMPORT.replace("similarity", "dissimilarity")), &["holds similarity", "--replace"]);
    lab.write("ratings.csv", ratings(&["p1"]).replace("01,02,5", "01,02,1"));
    assert_says(&lab.refuse(&format!("{IMPORT} --rt rt")), &["now has other answers", "--replace"]);
    lab.run(&format!("{IMPORT} --replace"));
    assert_eq!((pairs(&lab, "t")["01-02"], files(&lab, "data").len()), ((1.0, 1.0), 2));
}

#[test]
fn replace_undoes_a_wrong_direction_and_names_what_it_removed() {
    let lab = rated_by(&["p1"]);
    import(&lab, "other.csv", ratings(&["p2"]).replace(",6", ",7"));
    let printed = lab.run(&format!("{} --replace", IMPORT.replace("similarity", "dissimilarity")));
    assert_says(&printed, &["were removed: other.csv"]);
    assert_eq!(trials(&lab), "p1:10");
    assert!(lab.rows("results/t/pairs.csv").iter().all(|row| row["mean"] == row["dissimilarity"]));
}

#[test]
fn a_replace_that_fails_or_is_interrupted_leaves_one_whole_import() {
    let lab = rated_by(&["p1"]);
    let old = files(&lab, "data");
    lab.refuse(&format!("{IMPORT} --replace --keep block=9"));
    assert_eq!(files(&lab, "data"), old);
    lab.write("ratings.csv", ratings(&["p2"]));
    lab.run(&format!("{IMPORT} --replace"));
    let new_table = files(&lab, "data").into_keys().next().unwrap();
    // Stopped before the old files were deleted; then, before the new table arrived.
    old.iter().for_each(|(path, bytes)| lab.write(path.to_str().unwrap(), bytes));
    assert_eq!(trials(&lab), "p2:10");
    std::fs::remove_file(lab.path(new_table)).unwrap();
    assert_eq!(trials(&lab), "p1:10");
}

#[test]
fn a_spare_copy_of_a_stored_import_is_counted_once() {
    let lab = rated_by(&["p1"]);
    for (path, bytes) in files(&lab, "data") {
        lab.write(&path.to_string_lossy().replace('.', " (1)."), bytes);
    }
    assert_eq!(trials(&lab), "p1:10");
}
