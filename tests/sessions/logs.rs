use std::fs;

use facespace::log::{COLUMNS, read_runs};
use facespace::study::Origin;
use proptest::prelude::*;

use crate::booth::*;
use crate::common::{Lab, assert_says};

fn three_rows() -> (Lab, std::path::PathBuf, String) {
    let lab = lab(SAME_DIFFERENT);
    Seat::take(&lab, "007").answer(3);
    let log = logs_in(&lab, "data/t").remove(0);
    let text = lab.read(&log);
    (lab, log, text)
}

fn read(lab: &Lab) -> facespace::Result<Vec<facespace::log::Run>> {
    read_runs(&study(lab), Origin::Real, &task("t"))
}

#[test]
fn a_log_cut_at_any_byte_gives_its_whole_rows_and_takes_more() {
    let (lab, log, text) = three_rows();
    let rows = saved_rows(&lab);
    for cut in text.find('\n').unwrap()..=text.len() {
        let whole = text.match_indices('\n').filter(|(end, _)| *end <= cut).count() - 1;
        fs::write(&log, &text[..cut]).unwrap();
        assert_eq!(saved_rows(&lab), rows[..whole], "cut at {cut}");
    }
    // A power cut can leave zeros where the last row should be.
    for tail in ["", "\n\0\0\0\0"] {
        fs::write(&log, format!("{}{tail}", text.trim_end())).unwrap();
        Seat::take(&lab, "007").answer(1);
        assert_eq!(lab.rows(&log).len(), 4);
    }
}

#[test]
fn damage_anywhere_else_is_named_and_never_skipped() {
    let (lab, log, text) = three_rows();
    for (damaged, says) in [
        (text.replacen(",test,", ",", 1), "damaged"),
        (text.replacen(",different,", ",maybe,", 1), "line 2"),
        (text.replacen(".png", ".gif", 1), "not in this design"),
        (text.replace(',', ";"), "spreadsheet"),
    ] {
        fs::write(&log, damaged).unwrap();
        assert_says(&message(read(&lab)), &["sub-007", says]);
    }
    let sidecar = log.with_extension("json");
    fs::write(&sidecar, r#"{"format_version": 2}"#).unwrap();
    assert_says(&message(read(&lab)), &["format version 2"]);
    fs::remove_file(&sidecar).unwrap();
    assert_says(&message(read(&lab)), &["no .json"]);
}

#[test]
fn a_log_that_a_spreadsheet_saved_keeps_its_names_and_is_not_appended_to() {
    let (lab, log, text) = three_rows();
    let rows = saved_rows(&lab);
    let saved = format!("\u{feff}{}", text.replace("\n007,", "\n7,").replace('\n', "\r\n"));
    fs::write(&log, &saved).unwrap();
    assert_eq!(saved_rows(&lab), rows);
    Seat::take(&lab, "007").finish();
    assert_eq!((lab.read(&log), saved_rows(&lab).len()), (saved, 28));
}

#[test]
fn a_name_that_looks_like_a_formula_stays_text() {
    let lab = lab(SIMILARITY);
    lab.write("stimuli/stimuli.csv", lab.read("stimuli/stimuli.csv").replace(".png,0", ".png,=1+0"));
    Seat::take(&lab, "1").answer(1);
    assert!(lab.rows(&logs_in(&lab, "data/t")[0])[0]["identity_a"].starts_with("'=1+0"));
    assert!(saved_rows(&lab)[0].identity_a.starts_with("=1+0"));
}

#[test]
fn the_sidecar_records_what_is_needed_to_reproduce_the_run() {
    let (lab, log, _) = three_rows();
    let sidecar: serde_json::Value = serde_json::from_str(&lab.read(log.with_extension("json"))).unwrap();
    let image = &saved_rows(&lab)[0].image_a;
    let hash = blake3::hash(&fs::read(lab.path("stimuli").join(image)).unwrap()).to_string();
    assert_eq!(sidecar["design"]["images"][image]["hash"], hash);
    assert_eq!((&sidecar["format_version"], &sidecar["design"]["seed"]), (&1.into(), &1.into()));
    assert_eq!(sidecar["program_version"], facespace::VERSION);
    assert_eq!(sidecar["design"]["protocol"]["timing"]["face_ms"], 400.0);
    assert_eq!(sidecar["sittings"][0]["display"]["refresh_hz"], 60.0);
}

#[test]
fn the_manual_describes_every_column() {
    let manual = include_str!("../../docs/data-formats.md");
    assert!(COLUMNS.iter().all(|column| manual.contains(&format!("`{}`", column.name))));
}

#[test]
fn mangled_logs_sidecars_and_trial_lists_never_panic() {
    let (lab, log, text) = three_rows();
    let (sidecar, list) =
        (lab.read(log.with_extension("json")), "image_a,image_b,block\n000_0,001_1,1\n002_0,002_1,2\n");
    proptest!(cases(300), |(edits in edits(), in_sidecar: bool)| {
        for (extension, original, is_mangled) in [("csv", &text, !in_sidecar), ("json", &sidecar, in_sidecar)] {
            fs::write(log.with_extension(extension), mangle(original.as_bytes(), if is_mangled { &edits } else { &[] })).unwrap();
        }
        prop_assert!(read(&lab).map_or(true, |runs| runs[0].rows.len() <= 3));
        let _ = facespace::workflow::run::prepare(&study(&lab), &options("007"));
        lab.write("protocols/list.csv", mangle(list.as_bytes(), &edits));
        let listed = design(&lab, "task = 'similarity'\n[design]\ntrial_list = 'list.csv'\nblocks = 2\ncatch = 2\nrepeats = 2\npractice = 2");
        prop_assert!(listed.and_then(|design| design.plan(1)).map_or(true, |plan| plan.trials.len() == 8));
    });
}
