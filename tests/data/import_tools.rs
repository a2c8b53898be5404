//! Each tool's files, laid out as the tool saves them, give the same trials.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::common::{Lab, assert_says, number};
use crate::fixtures::{Shell, pairs, people, workbook};

/// The two images, whether the answer was "same", and its time.
const TRIALS: [(&str, &str, bool, u32); 5] = [
    ("ann_neutral.png", "ann_happy.png", true, 610),
    ("ann_neutral.png", "bob_happy.png", false, 720),
    ("bob_neutral.png", "ann_happy.png", true, 830),
    ("bob_neutral.png", "cat_happy.png", false, 940),
    ("cat_neutral.png", "cat_happy.png", false, 1050),
];

fn lines(line: impl Fn(usize, &str, &str, bool, u32) -> String) -> String {
    TRIALS.iter().enumerate().map(|(index, &(a, b, same, rt))| line(index, a, b, same, rt) + "\n").collect()
}

fn key(same: bool) -> &'static str {
    if same { "q" } else { "p" }
}

/// Imports with the command that `import FILE` itself suggests, and checks the result.
#[track_caller]
fn check(name: &str, contents: impl AsRef<[u8]>, participant: &str, accounting: &[&str]) {
    let lab = Lab::new();
    lab.write(name, contents);
    let advice = lab.refuse(&format!("import {name}"));
    assert!(!lab.path("data").exists());
    let command = advice.lines().find_map(|line| line.trim().strip_prefix("facespace ")).expect(&advice);
    let unquoted =
        command.split(['\'', '"']).enumerate().map(|(at, part)| part.replace(' ', if at % 2 == 1 { "~" } else { " " }));
    let printed = lab.run(&unquoted.collect::<String>().replacen("KEY", "q", 1).replacen("KEY", "p", 1));
    assert_says(&printed, accounting);
    assert_says(&printed, &["5 taken", "6 images, 3 identities, 2 same-person trials", "2 \"same\", 3 \"different\""]);
    let expected = [("ann-ann", (1.0, 1.0)), ("ann-bob", (2.0, 0.5)), ("bob-cat", (1.0, 0.0)), ("cat-cat", (1.0, 0.0))];
    assert_eq!(pairs(&lab, "imported"), BTreeMap::from(expected.map(|(pair, values)| (pair.to_owned(), values))));
    assert_eq!(number(&people(&lab, "imported")[participant], "median_rt_ms"), 830.0, "{advice}");
}

#[test]
fn psychopy_with_lists_paths_seconds_and_a_column_for_each_block() {
    let row = |index, a: &str, b: &str, same, rt| {
        let answer = format!("['{}'],[{}]", key(same), f64::from(rt) / 1000.0);
        let blocks = if index < 3 { format!("{answer},,") } else { format!(",,{answer}") };
        format!("faces\\{a},faces\\{b},,{blocks},007,")
    };
    let header = "\u{feff}left,right,start.keys,one.keys,one.rt,two.keys,two.rt,participant,\n,,['space'],,,,,007,\n";
    let missed = "faces\\ann_neutral.png,faces\\bob_happy.png,,,,None,,007,\n";
    check(
        "p.csv",
        format!("{header}{}{missed}", lines(row)),
        "007",
        &["7 rows", "1 left out: names no faces", "1 left out: no response", "seconds"],
    );
}

#[test]
fn jspsych_json_with_both_images_in_one_list() {
    let trial = |index, a: &str, b: &str, same, rt| {
        let own = format!(r#""rt":{rt},"answer":"x","stimulus":["img/{a}","img/{b}"],"response":"{}""#, key(same));
        format!(r#",{{{own},"trial_type":"same-different-image","trial_index":{index},"time_elapsed":{rt}0}}"#)
    };
    let welcome =
        r#"{"rt":2100,"stimulus":"<p>Hello, press a key</p>","response":" ","trial_type":"html-keyboard-response"}"#;
    let list = format!("[{welcome}{}]", lines(trial));
    check("s1.json", &list, "s1", &["1 left out: names no pair of faces", "milliseconds"]);
    check("s1.json", format!(r#"{{"subject":"x9","trials":{list}}}"#), "x9", &[]);
}

#[test]
fn jspsych_csv_with_images_in_html() {
    let row = |_, a: &str, b: &str, same, rt| {
        let html =
            format!(r#"<img src=""https://lab.example/{a}?key=1""><img class='f' src='https://lab.example/{b}'>"#);
        format!(r#""{rt}","{html}","{}","html-keyboard-response""#, key(same))
    };
    let start =
        "\"rt\",\"stimulus\",\"response\",\"trial_type\"\n\"null\",\"<p>+</p>\",\"null\",\"html-keyboard-response\"\n";
    check("s2.csv", start.to_owned() + &lines(row), "s2", &[]);
}

#[test]
fn opensesame_with_backslashed_quotes_and_running_averages() {
    let row = |index, a: &str, b: &str, same, rt| {
        format!(r#""{index}","{rt}1","say \"same\", or not","{a}","{b}","{}","{rt}","4""#, key(same))
    };
    let header = r#""count_trial","average_response_time","description","face1","face2","response","response_time","subject_nr""#;
    let timeout = r#""5","1","x","ann_neutral.png","bob_happy.png","None","3000","4""#;
    check("subject-4.csv", format!("{header}\n{}{timeout}\n", lines(row)), "4", &["1 left out: no response"]);
}

#[test]
fn gorilla_with_a_row_for_every_event() {
    for (column, response) in [("Zone Type", "response_keyboard"), ("Response Type", "response")] {
        let rows = |index, a: &str, b: &str, same, rt| {
            format!("{index},5512345,fixation,250,q,{a},{b}\n{index},5512345,{response},{rt},{},{a},{b}", key(same))
        };
        let header = format!(
            "Event Index,Participant Private ID,{column},Reaction Time,Response,Spreadsheet: one,Spreadsheet: two"
        );
        let table = format!("{header}\n0,5512345,,,BEGIN TASK,,\n{}END OF FILE\n", lines(rows));
        check("data_exp.csv", &table, "5512345", &["7 left out: an event other than a response"]);
        check("data_exp.xlsx", workbook(&[("data", &table)]), "5512345", &[]);
    }
}

#[test]
fn gorilla_sliders_count_only_where_they_ended() {
    let lab = Lab::new();
    lab.write(
        "g.csv",
        "Event Index,Zone Type,Response,a,b\n1,response_slider,10,x,y\n2,response_slider_endValue,80,x,y\n",
    );
    lab.run("import g.csv --task t --measure similarity --a a --b b --response Response");
    assert_eq!(pairs(&lab, "t")["x-y"], (1.0, 80.0));
}

#[test]
fn psychtoolbox_text_with_accuracy_in_place_of_a_response() {
    let row = |index, a: &str, b: &str, same, rt| {
        format!("12  {index}  {a}  {b}  {}  {:.3}", u8::from(same == (a[..3] == b[..3])), f64::from(rt) / 1000.0)
    };
    let missed = "12  5  ann_neutral.png  bob_happy.png  0  NaN\n";
    check(
        "s12.xls",
        format!("subj  trial  study  test  isCorrect  RT\n{}{missed}", lines(row)),
        "12",
        &["1 left out: no response"],
    );
}

#[test]
fn ratings_from_number_pads_and_surveys_are_numbers() {
    let lab = Lab::new();
    let answers = ["num_4", "['3']", "2@", "\"{\"\"Q0\"\":5}\"", "\"['1', '1']\"", "\"['1', '2']\""];
    lab.write("r.csv", format!("a,b,r\n{}", answers.iter().map(|answer| format!("x,y,{answer}\n")).join("")));
    assert_says(
        &lab.run("import r.csv --task t --measure similarity --a a --b b --response r"),
        &["1 left out: several different keys"],
    );
    assert_eq!(pairs(&lab, "t")["x-y"], (5.0, 3.0));
}

#[test]
fn each_file_folder_or_sheet_is_a_participant() {
    let lab = Lab::new();
    lab.write("raw/p1.csv", "a,b,r\nx,y,1\n");
    lab.write("raw/notes.docx", "not data");
    lab.write("p2/data.csv", "a,b,r\nx,y,2\n");
    lab.write("p3/data.csv", "a,b,r\nx,y,3\n");
    lab.write("more.xlsx", workbook(&[("p4", "a,b,r\nx,y,4"), ("notes", "about,this\n1,2"), ("p5", "a,b,r\nx,y,5")]));
    for files in ["raw p2/data.csv p3/data.csv", "more.xlsx"] {
        lab.run(&format!("import {files} --task t --measure similarity --a a --b b --response r"));
    }
    assert_eq!(people(&lab, "t").into_keys().collect_vec(), ["p1", "p2-data", "p3-data", "p4", "p5"]);
}

#[test]
fn an_id_that_is_in_one_row_only_names_the_whole_file() {
    let lab = Lab::new();
    lab.write("r.json", r#"[{"id": {"Q0": "k12"}}, {"a": "x", "b": "y", "r": 2}]"#);
    lab.run("import r.json --task t --measure similarity --a a --b b --response r --participant id");
    assert_eq!(people(&lab, "t").into_keys().collect_vec(), ["k12"]);
}
