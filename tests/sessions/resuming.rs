use std::fs;

use facespace::log::{doubled_sessions, read_runs, require_one_design};
use facespace::session::Screen;
use facespace::study::Origin;
use facespace::workflow::run::{Options, prepare};
use itertools::Itertools;

use crate::booth::*;
use crate::common::{Lab, assert_says};

const LONG: &str = "task = 'similarity'\n[design]\ntrials = 200\nblocks = 3\n";

fn runs(lab: &Lab) -> Vec<facespace::log::Run> {
    read_runs(&study(lab), Origin::Real, &task("t")).unwrap()
}

fn refused(lab: &Lab, participant: &str, more: &[&str]) -> String {
    lab.refused(&[&["run", "t", "--participant", participant], more].concat())
}

#[test]
fn after_trial_137_and_half_a_line_the_same_plan_goes_on() {
    let (lab, unbroken) = (lab(LONG), lab(LONG));
    Seat::take(&lab, "7").answer(138);
    let log = &logs_in(&lab, "data/t")[0];
    let text = lab.read(log);
    fs::write(log, &text[..text.len() - 50]).unwrap();
    assert_says(&refused(&lab, "7", &[]), &["resuming after 137 of 200"]);
    let mut seat = Seat::take(&lab, "7");
    assert_eq!(seat.page().heading, "How alike are two faces?");
    assert_eq!(seat.next_trial().unwrap().number, 138);
    seat.finish();
    let shown = |lab: &Lab| {
        let rows = lab.rows(logs_in(lab, "data/t").into_iter().exactly_one().unwrap());
        rows.iter()
            .map(|row| ["trial", "image_a", "image_b", "response"].map(|column| row[column].clone()))
            .collect_vec()
    };
    Seat::take(&unbroken, "7").finish();
    assert_eq!(shown(&lab), shown(&unbroken));
    assert_eq!((runs(&lab)[0].sidecar.sittings.len(), saved_rows(&lab)[137].sitting), (2, 2));
}

#[test]
fn a_log_that_cannot_be_written_stops_the_session_before_another_trial() {
    type Fault = fn(&std::path::Path);
    let mut faults: Vec<(Fault, &str)> = vec![(|_| {}, "cannot write")];
    #[cfg(target_os = "linux")]
    faults.push((|log| std::os::unix::fs::symlink("/dev/full", log).unwrap(), "Free some disk space"));
    for (replace, says) in faults {
        let lab = lab(SIMILARITY);
        let mut seat = Seat::take(&lab, "1");
        seat.answer(3);
        let log = &logs_in(&lab, "data/t")[0];
        fs::remove_file(log).unwrap();
        replace(log);
        seat.next_trial();
        seat.press('1');
        assert_says(&message((0..1000).try_for_each(|_| seat.try_tick())), &[says, "sub-1_ses-1"]);
        assert_eq!(seat.seen.iter().filter(|(screen, _)| *screen == Screen::Cross).count(), 4);
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_is_refused_before_the_start() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let lab = lab(SIMILARITY);
    study(&lab).create().unwrap();
    fs::create_dir(lab.path("data")).unwrap();
    for (folder, mode) in [("", 0o777), ("data", 0o555)] {
        fs::set_permissions(lab.path(folder), fs::Permissions::from_mode(mode)).unwrap();
    }
    // Permissions don't bind root, so root runs a copy of the program as the unprivileged user.
    let usual = lab.command(&["run", "t", "--participant", "1"]);
    fs::copy(usual.get_program(), lab.path("facespace")).unwrap();
    let mut command = std::process::Command::new(lab.path("facespace"));
    command
        .args(usual.get_args())
        .current_dir(lab.path(""))
        .env_clear()
        .env("FACESPACE_CONFIG_DIR", lab.path("config"));
    if fs::metadata(lab.path("data")).unwrap().uid() == 0 {
        command.uid(65534);
    }
    assert_says(&crate::common::finish(&mut command).1, &["cannot write in", "data", "may change this folder"]);
}

#[test]
fn a_participant_cannot_be_started_twice_at_once_or_after_finishing() {
    let lab = lab(SIMILARITY);
    let mut seat = Seat::take(&lab, "P1");
    seat.answer(2);
    assert_says(&refused(&lab, "P1", &[]), &["already being tested"]);
    Seat::take(&lab, "P2").answer(1);
    seat.finish();
    let bytes =
        || facespace::study::list_folder(&lab.path("data/t")).unwrap().iter().map(|path| lab.read(path)).collect_vec();
    let before = bytes();
    assert_says(&refused(&lab, "P1", &[]), &["already finished"]);
    assert_says(&refused(&lab, "P1", &["--session", "1"]), &["already finished session 1"]);
    assert_says(&refused(&lab, "P1", &["--session", "2"]), &["no session 2"]);
    assert_eq!(bytes(), before);
}

#[test]
fn two_booths_merge_by_copying_and_a_session_done_twice_is_reported() {
    let protocol = format!("{SIMILARITY}sessions = 2");
    let [first, second, careless] = [(); 3].map(|()| lab(&protocol));
    Seat::take(&first, "5").finish();
    assert_says(&refused(&first, "5", &[]), &["returning participant, session 2 of 2"]);
    assert_says(&refused(&second, "5", &[]), &["new participant, session 1", "--session 2"]);
    assert_says(&refused(&second, "Ann", &["--session", "2"]), &["slot is not known"]);
    Seat::with(&study(&second), &Options { session: Some(2), ..options("5") }, Some(60.0)).finish();
    copy_files(&second, &first, "data/t");
    assert_eq!(
        saved_rows(&first).iter().map(|row| [&row.identity_a, &row.identity_b].map(String::clone)).unique().count(),
        28
    );
    assert_eq!(doubled_sessions(&runs(&first)), []);

    Seat::take(&careless, "5").finish();
    copy_files(&careless, &first, "data/t");
    let log = &logs_in(&first, "data/t")[0];
    for extension in ["csv", "json"] {
        let copy = format!("{} - Copy.{extension}", log.with_extension("").display());
        fs::copy(log.with_extension(extension), copy).unwrap();
    }
    assert_eq!((runs(&first).len(), saved_rows(&first).len()), (3, 42));
    assert_eq!(doubled_sessions(&runs(&first)), [("5".to_owned(), 1)]);
}

#[test]
fn another_computers_run_is_finished_in_a_new_file_so_that_a_merge_overwrites_nothing() {
    let lab = lab(SIMILARITY);
    Seat::take(&lab, "1").answer(10);
    let log = &logs_in(&lab, "data/t")[0];
    let (sidecar, before) = (log.with_extension("json"), lab.read(log));
    fs::write(&sidecar, lab.read(&sidecar).replace("\"computer\": \"", "\"computer\": \"not-")).unwrap();
    Seat::take(&lab, "1").finish();
    assert_eq!((lab.read(log), runs(&lab).len(), doubled_sessions(&runs(&lab)).len()), (before, 2, 0));
    assert!(saved_rows(&lab).iter().map(|row| row.trial).eq(1..=28));
}

#[test]
fn ids_stay_text_and_near_duplicates_are_queried() {
    let lab = lab(SIMILARITY);
    Seat::take(&lab, "007").answer(1);
    assert_eq!(lab.rows(&logs_in(&lab, "data/t")[0])[0]["participant"], "007");
    for id in ["7", "P07", "p07"] {
        assert_says(&refused(&lab, id, &[]), &["looks like 007", "--new-participant"]);
    }
    assert_says(&refused(&lab, "P07", &["--new-participant"]), &["new participant", "slot 7 is also that of 007"]);
    Seat::take(&lab, "P08").answer(1);
    assert_says(&refused(&lab, "p-8", &[]), &["looks like P08"]);
    assert_says(&refused(&lab, "Q08", &[]), &["new participant"]);
    for id in ["a/b", "..", "", "=1+1", "a:b"] {
        assert_says(&refused(&lab, id, &[]), &["can't be a participant's id"]);
    }
    assert_says(&lab.refused(&["run", "similarity", "--participant", "007"]), &["also taken part in t"]);
}

#[test]
fn a_slot_is_the_ids_number_or_the_lowest_unused_and_never_changes() {
    let lab = lab(SIMILARITY);
    let slots = ["P1", "s003", "Ann", "Bo", "Ann"].map(|id| {
        let mut seat = Seat::take(&lab, id);
        seat.answer(1);
        seat.session.script().plan.slot
    });
    assert_eq!(slots, [1, 3, 2, 4, 2]);
    assert_says(&refused(&lab, "Ann", &["--slot", "9"]), &["began in slot 2"]);
}

#[test]
fn once_data_exist_a_changed_design_is_refused_by_name_and_wording_may_change() {
    let lab = lab(SAME_DIFFERENT);
    Seat::take(&lab, "1").answer(2);
    let shown = format!("stimuli/{}", saved_rows(&lab)[0].image_a);
    let other = facespace::stimuli::png_bytes(&image::RgbaImage::from_pixel(4, 6, image::Rgba([9, 9, 9, 255])));
    for (file, contents, says) in [
        (
            "protocols/t.toml",
            format!("{SAME_DIFFERENT}[timing]\nface_ms = 300").into_bytes(),
            "timing.face_ms was 400.0, and is now 300.0",
        ),
        ("protocols/t.toml", SAME_DIFFERENT.replace("count = 8", "count = 9").into_bytes(), "newly tested"),
        ("study.toml", b"format_version = 1\nseed = 2".to_vec(), "seed in study.toml was 1"),
        (&shown, other, &saved_rows(&lab)[0].image_a),
    ] {
        let original = fs::read(lab.path(file)).unwrap();
        lab.write(file, contents);
        assert_says(&refused(&lab, "2", &[]), &["frozen", says]);
        assert_says(&lab.refused(&["check", "t"]), &[says]);
        prepare(&study(&lab), &Options { pilot: true, ..options("2") }).unwrap();
        lab.write(file, original);
    }
    lab.write("protocols/t.toml", format!("{SAME_DIFFERENT}[text]\nend = 'Bye'\n[exclusion]\nmin_d_prime = 1"));
    Seat::take(&lab, "1").finish();
    Seat::take(&lab, "2").finish();
    require_one_design(&runs(&lab)).unwrap();

    let elsewhere = crate::booth::lab(&format!("{SAME_DIFFERENT}[display]\ninverted = true"));
    Seat::take(&elsewhere, "3").answer(1);
    copy_files(&elsewhere, &lab, "data/t");
    assert_says(&message(require_one_design(&runs(&lab))), &["can't be pooled", "display.inverted"]);
}

#[test]
fn a_log_from_another_plan_is_never_continued() {
    let lab = lab(SIMILARITY);
    Seat::take(&lab, "1").answer(5);
    let sidecar = logs_in(&lab, "data/t")[0].with_extension("json");
    fs::write(&sidecar, lab.read(&sidecar).replace("\"slot\": 1", "\"slot\": 2")).unwrap();
    assert_says(&refused(&lab, "1", &[]), &["not the one in this participant's plan"]);
}

#[test]
fn pilots_are_kept_apart_freeze_nothing_and_can_be_repeated() {
    let lab = lab(SIMILARITY);
    for _ in 0..2 {
        assert_eq!(Seat::with(&study(&lab), &Options { pilot: true, ..options("me") }, Some(60.0)).finish().len(), 28);
    }
    assert!(logs_in(&lab, "pilot/t").len() == 2 && !lab.path("data").exists());
    assert_says(&refused(&lab, "me", &["--pilot"]), &["never analysed", "not calibrated", "53.1 cm"]);
    fs::rename(lab.path("pilot"), lab.path("data")).unwrap();
    assert_says(&refused(&lab, "1", &[]), &["never pooled"]);
}

#[test]
fn a_session_can_be_finished_after_untested_faces_were_added() {
    let protocol = "task = 'similarity'\n[faces]\nnames = [0, 1, 2, 3, 4, 5, 6]\n[design]\npractice = 6\n";
    let (lab, larger) = (lab(protocol), lab_with(40, &["neutral", "happy"], protocol));
    Seat::take(&lab, "1").answer(1);
    copy_files(&larger, &lab, "stimuli");
    Seat::take(&lab, "1").finish();
    assert!(saved_rows(&lab).iter().map(|row| row.trial).eq(1..=30));
    require_one_design(&runs(&lab)).unwrap();
}

#[test]
fn labels_may_be_reworded_once_there_are_data_but_not_turned_round() {
    let labelled = |labels: &str| format!("{SIMILARITY}[response]\nlabels = {labels}\n");
    let lab = lab(&labelled("['unlike', 'alike']"));
    Seat::take(&lab, "1").answer(2);
    lab.write("protocols/t.toml", labelled("['not alike', 'alike']"));
    assert_says(&lab.ok(&["check", "t"]), &["\"not alike\" is analysed as least similar"]);
    lab.write("protocols/t.toml", labelled("['alike', 'unlike']"));
    assert_says(&message(prepare(&study(&lab), &options("2"))), &["run the other way"]);
}

#[test]
fn a_damaged_file_in_another_task_keeps_nobody_waiting() {
    let lab = lab(SIMILARITY);
    lab.write("data/other/sub-5_ses-1_run-a.csv", "");
    lab.write("data/other/sub-5_ses-1_run-a.json", "");
    assert_eq!(Seat::take(&lab, "1").finish().len(), 28);
}
