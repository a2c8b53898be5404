use crate::booth::*;
use crate::common::{Lab, assert_says};

#[test]
fn new_writes_protocols_and_never_overwrites_one() {
    let lab = Lab::new();
    assert_says(&lab.ok(&["new", "Académico 顔"]), &["same-different-short.toml", "Next: facespace --study"]);
    lab.write("Académico 顔/protocols/similarity.toml", "mine");
    assert_says(&lab.ok(&["--study", "Académico 顔", "new", "."]), &["already there"]);
    assert_eq!(lab.read("Académico 顔/protocols/similarity.toml"), "mine");
}

#[test]
fn check_reports_the_design_and_what_needs_a_look() {
    let lab = lab_with(70, &["neutral", "happy"], "");
    let printed = lab.ok(&["check", "same-different"]);
    assert_says(
        &printed,
        &["2000 test trials: 1770 of different people, 230", "all 1770, once", "2 sessions of about"],
    );
    assert_says(&printed, &["112 x 166 pixels", "mix values of group", "ethics board", "not calibrated"]);
    lab.write("protocols/t.toml", "task = 'similarity'\n[faces]\npair_within = 'group'\n[text]\nconsent = 'Ours'");
    let printed = lab.ok(&["check"]);
    assert!(!printed.contains("mix values") && !printed.contains("ethics"), "{printed}");
    lab.write("stimuli/003_1.png", "not a picture");
    assert_says(&lab.refused(&["check"]), &["003_1.png"]);
    assert_says(
        &lab_with(6, &[""], SAME_DIFFERENT).ok(&["check", "same-different"]),
        &["one photo twice", "practice shows tested"],
    );
}

#[test]
fn a_calibration_is_kept_for_each_monitor_of_this_computer() {
    let lab = lab(SIMILARITY);
    lab.ok(&["calibrate", "--screen-width-cm", "53.1", "--distance-cm", "114", "--monitor", "2"]);
    lab.ok(&["calibrate", "--screen-width-cm", "53.1", "--distance-cm", "57", "--monitor", "1"]);
    assert_says(&lab.ok(&["check"]), &["112 x 166"]);
    assert_says(&lab.ok(&["check", "--monitor", "2"]), &["223 x 331"]);
    assert_says(&lab.ok(&["check", "--monitor", "3"]), &["not calibrated"]);
    assert_says(&lab.refused(&["calibrate", "--screen-width-cm", "531", "--distance-cm", "57"]), &["centimetres"]);
    assert_says(&lab.refused(&["calibrate"]), &["--screen-width-cm"]);
    assert_says(&lab.refused(&["check", "--windowed", "big"]), &["1280x720"]);
}

#[test]
fn without_a_display_run_says_so_and_stores_nothing() {
    let lab = lab(SIMILARITY);
    assert_says(&lab.refused(&["run", "t", "--participant", "1"]), &["new participant", "no display"]);
    assert!(!lab.path("data").exists());
}

#[test]
fn each_commands_help_has_an_example() {
    for command in ["new", "calibrate", "check", "run", "simulate"] {
        assert_says(&Lab::new().ok(&[command, "--help"]), &["Example", &format!("  facespace {command}")]);
    }
}
