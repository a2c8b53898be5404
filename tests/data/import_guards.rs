//! What `import` refuses, and how it matches names.

use itertools::Itertools;

use crate::common::{Lab, assert_says};
use crate::fixtures::{IMPORT, Shell, files, pairs, rated_by, ratings, save, sessions};

fn with(table: &str) -> Lab {
    let lab = Lab::new();
    lab.write("ratings.csv", table);
    lab
}

fn with_stimuli(table: &str) -> Lab {
    let lab = with(table);
    lab.write("stimuli/stimuli.csv", "image,identity\na.jpg,007\nZo\u{eb}.png,=1+1\nn/c.png,01\nh/c.png,01\n");
    ["a.jpg", "Zo\u{eb}.png", "n/c.png", "h/c.png"].iter().for_each(|image| lab.write(&format!("stimuli/{image}"), ""));
    lab
}

#[test]
fn every_bad_row_is_listed_and_nothing_is_stored() {
    let lab = with("who,a,b,rating\np,x,y,high\nq,x,z,2\n,y,z,3\np,y,z,4?\n");
    let cells = ["row 2, column rating: \"high\"", "row 4, column who is empty", "ratings.csv, row 5, column rating"];
    assert_says(&lab.refuse(IMPORT), &cells);
    lab.write("good.csv", ratings(&["p1"]));
    lab.write("other.csv", "who,a,b,score\np,x,y,1\n");
    assert_says(
        &lab.refuse(&format!("{IMPORT} good.csv other.csv")),
        &["\"high\"", "other.csv has no column \"rating\""],
    );
    assert!(files(&lab, "data").is_empty());
}

#[test]
fn the_direction_of_a_scale_and_the_meaning_of_keys_are_never_guessed() {
    let lab = with(&ratings(&["p1"]));
    assert_says(&lab.refuse(&IMPORT.replace("--measure similarity", "")), &["--measure MEASURE", "larger number"]);
    lab.write("ratings.csv", "who,a,b,rating\np,x,y,s\np,x,x,d\np,y,y,space\n");
    let command = IMPORT.replace("similarity", "same-different");
    assert_says(&lab.refuse(&command), &["\"s\" could mean same or different", "--same"]);
    assert_says(&lab.refuse(&format!("{command} --same s --different S")), &["name one response"]);
    assert_says(&lab.refuse(&format!("{IMPORT} --same s --different d")), &["--measure same-different"]);
    assert_says(&lab.run(&format!("{command} --same S --different D")), &["1 left out: the response \"space\""]);
}

#[test]
fn times_that_could_be_either_unit_need_the_unit() {
    let lab = with("who,a,b,rating,rt\np,x,y,1,45\np,x,z,1,-1\np,y,z,1,55\n");
    assert_says(&lab.refuse(&format!("{IMPORT} --rt rt")), &["seconds or milliseconds", "--rt-unit"]);
    assert_says(&lab.run(&format!("{IMPORT} --rt rt --rt-unit s")), &["Negative response times"]);
    lab.run("matrix");
    assert_eq!(lab.rows("results/t/pairs.csv").iter().map(|row| &row["rt_ms"]).collect_vec(), ["45000", "", "55000"]);
}

#[test]
fn two_responses_in_one_row_are_refused() {
    let lab = with("who,a,b,rating,again\np,x,y,1,2\n");
    assert_says(&lab.refuse(&IMPORT.replace("rating ", "rating,again ")), &["row 2", "another of the columns"]);
}

#[test]
fn accuracy_needs_to_know_which_trials_show_one_person() {
    let lab = with(&format!("a,b,ok\n{}", (0..20).map(|n| format!("{n}.png,{}.png,1\n", n + 100)).join("")));
    let printed = lab.refuse("import ratings.csv --task t --measure same-different --a a --b b --accuracy ok");
    assert_says(&printed, &["one person twice", "--pattern"]);
}

#[test]
fn a_merged_file_without_participant_is_queried() {
    let lab = with(&ratings(&["p1", "p2"]).replace("who", "subject"));
    assert_says(&lab.run(&IMPORT.replace("--participant who", "")), &["column subject has 2 values"]);
}

#[test]
fn names_reach_the_stimuli_however_they_were_spelt() {
    let lab = with_stimuli("who,a,b,rating\np,faces\\a.JPG,Zoe\u{308}.png,1\np,7,1,2\np,C:\\h\\c.png,'=1+1,3\n");
    lab.run(IMPORT);
    let means = pairs(&lab, "t").into_iter().map(|(pair, (_, mean))| format!("{pair}:{mean}")).join(" ");
    assert_eq!(means, "'=1+1-01:3 007-'=1+1:1 007-01:2");
    assert!(lab.read("results/t/matrix.csv").starts_with("identity,007,'=1+1,01\n"));
}

#[test]
fn a_name_that_fits_no_stimulus_or_several_is_named() {
    assert_says(&with_stimuli("who,a,b,rating\np,a.jpg,c.png,1\n").refuse(IMPORT), &["n/c.png or h/c.png"]);
    let lab = with_stimuli("who,a,b,rating\np,a.jpg,typo.png,1\n");
    assert_says(&lab.refuse(IMPORT), &["not in stimuli/stimuli.csv", "typo.png"]);
    assert_says(&lab.run(&format!("{IMPORT} --pattern {{identity}}")), &["1 of the 2 names"]);
}

#[test]
fn stimuli_that_come_after_an_import_still_name_its_identities() {
    let table = "who,a,b,rating\np,a.png,Zoë.png,1\n";
    let (lab, prepared) = (with(table), with_stimuli(table));
    lab.run(IMPORT);
    assert!(pairs(&lab, "t").contains_key("Zoë-a"));
    std::fs::rename(prepared.path("stimuli"), lab.path("stimuli")).unwrap();
    assert!(pairs(&lab, "t").contains_key("007-'=1+1"));
}

#[test]
fn imports_join_a_tasks_own_sessions_only_when_asked() {
    let (lab, runs) = sessions("similarity", "", &["p1"]);
    let row = &runs[0].rows[0];
    lab.write("ratings.csv", format!("who,a,b,rating\np2,{},{},3\n", row.image_a, row.image_b));
    let import = IMPORT.replace("task t", "task own");
    lab.run(&import);
    save(&lab, &runs);
    assert_says(&lab.refuse("matrix own"), &["may differ in design", "--pool"]);
    assert_says(&lab.refuse(&format!("{import} --replace")), &["may differ", "--pool"]);
    lab.run(&format!("{import} --replace --pool"));
    assert_says(&lab.run("matrix own"), &["2 participants"]);
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let rows = |count: usize, row: &dyn Fn(usize) -> String| {
        with(&format!("who,a,b,rating\n{}", (0..count).map(row).join("\n")))
    };
    assert_says(&rows(100_001, &|_| "p,x,y,1".into()).refuse(IMPORT), &["100,000 trials a participant"]);
    assert_says(&rows(2_000, &|n| format!("p,0,{},1", n + 1)).refuse(IMPORT), &["2,000 identities in a task"]);
    assert_says(&rows(10_000, &|n| format!("p,0,{},1", n + 1)).refuse(IMPORT), &["10,000 images"]);
    let lab = Lab::new();
    for name in ["ratings.csv", "m.npy", "m.mat"] {
        std::fs::File::create(lab.path(name)).unwrap().set_len(1_000_000_001).unwrap();
        assert_says(&lab.refuse(&format!("import {name} --task t --measure similarity")), &["1 GB a table"]);
    }
}

#[test]
fn a_stored_import_that_is_damaged_or_newer_is_refused_and_can_be_replaced() {
    let lab = rated_by(&["p1"]);
    let [table, record] =
        files(&lab, "data").into_keys().map(|path| path.to_string_lossy().into_owned()).collect_array().unwrap();
    lab.write(&table, lab.read(&table).replace("01,02,5", "01,02,x"));
    assert_says(&lab.refuse("matrix"), &["is damaged", "row 2"]);
    lab.write(&record, lab.read(&record).replace("\"format_version\": 1", "\"format_version\": 2"));
    assert_says(&lab.refuse("status"), &["format version 2"]);
    lab.run(&format!("{IMPORT} --replace"));
    assert_eq!(pairs(&lab, "t").len(), 10);
}
