//! Keys, focus and pixels, in a real window.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use facespace::analysis::random::stream;
use image::{DynamicImage, Rgba, RgbaImage, imageops};
use itertools::Itertools;
use rand::RngExt;

use crate::booth::*;
use crate::common::{Lab, assert_says, number};
use crate::desktop::*;

fn column(lab: &Lab, name: &str) -> String {
    logged(lab, "t").iter().map(|row| row[name].as_str()).join(" ")
}

#[test]
#[ignore = "needs Xvfb"]
fn faces_are_112_by_166_and_bit_exact_at_any_scale_factor() {
    let desktop = Desktop::new("1920x1080");
    for (scale, inverted) in [("1", false), ("1.5", true), ("2", false)] {
        let lab = lab_with(
            8,
            &[""],
            &format!("{SIMILARITY}[display]\ninverted = {inverted}\nphotodiode = true\nbackground = '#818181'"),
        );
        let mut rng = stream(1, "noise", 0);
        for identity in 0..8 {
            let noise = RgbaImage::from_fn(112, 166, |_, _| Rgba([rng.random(), rng.random(), rng.random(), 255]));
            noise.save(lab.path(format!("stimuli/{identity:03}_0.png"))).unwrap();
        }
        let mut command = lab.command(&["run", "t", "--participant", "1", "--windowed", "801x601"]);
        let mut process = desktop.open(command.args(GEOMETRY).env("WINIT_X11_SCALE_FACTOR", scale));
        desktop.go_to_a_face();
        sleep(Duration::from_millis(200));
        let screen = desktop.look();
        let [left, top, width, height] = coloured_area(&screen).unwrap();
        assert_eq!((screen.dimensions(), width, height), ((801, 601), 112 + 54 + 112, 166), "at scale {scale}");
        assert_eq!((left + width / 2, top + height / 2), (400, 300), "at scale {scale}");
        assert_eq!([screen[(400, 300)].0, screen[(5, 595)].0], [[0x81; 3], [255; 3]]);
        desktop.answer(&mut process, &lab, "t", DIGITS[0]);
        for (name, left) in [("image_a", left), ("image_b", left + width - 112)] {
            let file = image::open(lab.path("stimuli").join(column(&lab, name))).unwrap();
            let expected = if inverted { file.rotate180() } else { file };
            assert!(imageops::crop_imm(&screen, left, top, 112, 166).to_image() == DynamicImage::into_rgb8(expected));
        }
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_key_named_on_screen_works_on_any_keyboard() {
    let desktop = Desktop::new("800x600");
    let lab = lab(&format!("{SIMILARITY}[response]\nkeys = [1, 2, 3, 4, 5, 'a', 's']"));
    let mut process = desktop.run(&lab, "1");
    let mut answer = |key| assert!(desktop.answer(&mut process, &lab, "t", key));
    answer(PAD[3]);
    desktop.press(NUM_LOCK);
    answer(PAD[1]);
    desktop.press(CAPS_LOCK);
    answer(S);
    desktop.press(CAPS_LOCK);
    desktop.layout("fr");
    answer(DIGITS[0]);
    answer(DIGITS[4]);
    answer(Q);
    desktop.layout("ru");
    answer(S);
    assert_eq!(column(&lab, "key"), "4 2 s 1 5 a s");
    assert!(logged(&lab, "t").iter().all(|row| row["rt_method"] == "x11_raw"));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_key_held_for_five_seconds_is_one_response_and_a_click_is_another() {
    let (desktop, lab) = (Desktop::new("640x480"), lab(SIMILARITY));
    let _process = desktop.run(&lab, "1");
    desktop.go_to_a_face();
    sleep(Duration::from_millis(100));
    desktop.hold(DIGITS[1], true);
    sleep(Duration::from_secs(5));
    desktop.hold(DIGITS[1], false);
    assert_eq!(column(&lab, "response"), "2");
    desktop.click((320 + 76, 405));
    wait_for("the click", || (column(&lab, "key") == "2 mouse").then_some(()));
    assert_eq!(column(&lab, "response"), "2 4");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_key_during_the_first_face_is_no_response_and_lost_focus_pauses() {
    let (desktop, lab) =
        (Desktop::new("800x600"), lab(&format!("{SAME_DIFFERENT}[timing]\nface_ms = 1000\ntolerance_ms = 200")));
    let mut process = desktop.run(&lab, "1");
    desktop.go_to_a_face();
    desktop.press(D);
    desktop.answer(&mut process, &lab, "t", S);
    desktop.go_to_a_face();
    desktop.focus(false);
    sleep(Duration::from_secs(3));
    assert_eq!(coloured_area(&desktop.look()), None);
    assert_eq!((column(&lab, "response"), column(&lab, "status")), ("same ".into(), "ok focus_lost".into()));
    desktop.focus(true);
    desktop.answer(&mut process, &lab, "t", D);
    assert_eq!(column(&lab, "trial"), "1 2 3");
    // Xvfb has no vsync, and draws a frame in a few milliseconds.
    let row = &logged(&lab, "t")[0];
    assert!(row["timed_by"] == "clock" && (number(row, "duration_a_ms") - 1000.0).abs() < 200.0, "{row:?}");
}

#[test]
#[ignore = "needs Xvfb"]
fn escape_asks_first_and_the_experimenter_gets_a_summary() {
    let (desktop, lab) = (Desktop::new("800x600"), lab(SIMILARITY));
    let mut process = desktop.run(&lab, "1");
    (0..7).for_each(|_| assert!(desktop.answer(&mut process, &lab, "t", DIGITS[2])));
    desktop.go_to_a_face();
    desktop.press(ESCAPE);
    sleep(Duration::from_secs(1));
    assert!(!process.has_ended() && coloured_area(&desktop.look()).is_none());
    desktop.press(Y);
    assert_says(
        &process.end().1,
        &["Stopped after 7 of 28", "3: 7", "no vsync", "Next: facespace run t --participant 1"],
    );
    assert_eq!(column(&lab, "trial"), "1 2 3 4 5 6 7");
}

#[test]
#[ignore = "needs Xvfb"]
fn three_kills_of_a_real_window_lose_and_double_nothing() {
    let (desktop, lab) = (Desktop::new("800x600"), lab(&format!("{SIMILARITY}[timing]\nbetween_trials_ms = 150")));
    let mut rng = stream(1, "window kills", 0);
    for _ in 0..3 {
        let mut process = desktop.run(&lab, "1");
        (0..rng.random_range(2..7)).for_each(|_| assert!(desktop.answer(&mut process, &lab, "t", DIGITS[0])));
        let saved = logged(&lab, "t");
        sleep(Duration::from_millis(rng.random_range(0..400)));
        desktop.press(DIGITS[1]);
        drop(process);
        assert!(logged(&lab, "t").starts_with(&saved));
    }
    let mut process = desktop.run(&lab, "1");
    while desktop.answer(&mut process, &lab, "t", DIGITS[4]) {}
    assert_says(&process.end().1, &["is finished"]);
    assert_eq!((column(&lab, "trial"), logged(&lab, "t")[27]["sitting"].as_str()), ((1..=28).join(" "), "4"));
}

#[test]
#[ignore = "needs Xvfb and a Chinese font"]
fn other_scripts_get_real_glyphs_or_are_refused_before_the_start() {
    let desktop = Desktop::new("800x600");
    let first_page = |text: &str, fonts: Option<&str>| {
        let lab = lab(&format!("{SIMILARITY}[text]\nconsent = '{text}'"));
        std::fs::create_dir(lab.path("Académico 顔")).unwrap();
        for part in ["stimuli", "protocols"] {
            std::fs::rename(lab.path(part), lab.path("Académico 顔").join(part)).unwrap();
        }
        let mut command = lab.command(&["--study", "Académico 顔", "run", "t", "--participant", "张1"]);
        if let Some(fonts) = fonts {
            lab.write("latin/font.ttf", dejavu::sans::regular());
            lab.write("fonts.conf", format!("<fontconfig><dir>{}</dir></fontconfig>", lab.path(fonts).display()));
            return Err(desktop.spawn(command.args(GEOMETRY).env("FONTCONFIG_FILE", lab.path("fonts.conf"))).end().1);
        }
        let _process = desktop.open(command.args(GEOMETRY));
        let page =
            wait_for("text", || Some(desktop.look()).filter(|screen| screen.pixels().any(|pixel| pixel[0] > 128)));
        desktop.go_to_a_face();
        assert_eq!(logs_in(&lab, "Académico 顔/data/t").len(), 1);
        Ok(page)
    };
    // Empty boxes would all look alike.
    assert!(
        ["é°ñ 请看面孔", "é°ñ 两个人吗", "ü±ç 请看面孔"]
            .map(|text| first_page(text, None).unwrap().into_raw())
            .iter()
            .all_unique()
    );
    assert_says(&first_page("é 请", Some("latin")).unwrap_err(), &["no font on this computer", "请"]);
    assert_says(&first_page("é", Some("none")).unwrap_err(), &["no fonts at all"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn what_keeps_a_window_from_working_is_said_before_anything_is_stored() {
    let (desktop, lab) = (Desktop::new("800x600"), lab(SIMILARITY));
    let refused = |arguments: &[&str], variables: &[(&str, &str)]| {
        let mut command = lab.command(&["run", "t", "--participant", "1"]);
        let (succeeded, printed) = desktop.spawn(command.args(arguments).envs(variables.iter().copied())).end();
        assert!(!succeeded && !lab.path("data").exists(), "{printed}");
        printed
    };
    assert_says(&refused(&[], &[]), &["not calibrated", "facespace calibrate"]);
    let nothing = lab.path("nothing").display().to_string();
    let no_driver = [("VK_ICD_FILENAMES", &*nothing), ("VK_DRIVER_FILES", &nothing), ("WGPU_BACKEND", "vulkan")];
    assert_says(&refused(&GEOMETRY, &no_driver), &["no graphics driver", "Install"]);
    assert_says(&refused(&GEOMETRY, &[("WAYLAND_DISPLAY", &nothing)]), &["display could not be opened"]);
    assert_says(&refused(&["--pilot", "--monitor", "2"], &[]), &["no monitor 2"]);
    assert_says(&refused(&["--pilot", "--windowed", "900x600"], &[]), &["doesn't fit"]);
    assert_says(&refused(&["--screen-width-cm", "12", "--distance-cm", "300"], &[]), &["the faces need"]);
    lab.write("protocols/t.toml", format!("{SIMILARITY}[text]\nend = '{}'", "Thanks. ".repeat(900)));
    assert_says(&refused(&GEOMETRY, &[]), &["begins \"Thanks.", "too long"]);
}

#[test]
#[ignore = "needs Xvfb and openbox"]
fn check_measures_the_display_and_a_session_fills_the_screen() {
    let (desktop, lab) = (Desktop::new("1024x768"), lab(SIMILARITY));
    assert_says(
        &desktop.spawn(&mut lab.command(&["check"])).end().1,
        &["1024 x 768 pixels", "ms apart", "no vsync", "59 x 88"],
    );
    let _manager = desktop.spawn(Command::new("openbox").env("HOME", lab.path("")));
    sleep(Duration::from_secs(1));
    let _process = desktop.spawn(lab.command(&["run", "t", "--participant", "1"]).args(GEOMETRY));
    wait_for("the log", || {
        desktop.press(SPACE);
        logs_in(&lab, "data/t").pop()
    });
    let runs = facespace::log::read_runs(&study(&lab), facespace::study::Origin::Real, &task("t")).unwrap();
    let display = &runs[0].sidecar.sittings[0].display;
    assert_eq!((display.window_px, display.face_px, display.calibrated), ([1024, 768], [59, 88], true));
}

#[test]
#[ignore = "needs Xvfb"]
fn the_ruler_is_ten_centimetres_and_saves_only_when_confirmed() {
    let (desktop, lab) = (Desktop::new("1280x720"), Lab::new());
    for (key, saves) in [(N, false), (SPACE, true)] {
        let process =
            desktop.open(&mut lab.command(&["calibrate", "--ruler", "--screen-width-cm", "40", "--distance-cm", "60"]));
        let longest_line = || {
            let lit = desktop.look().pixels().map(|pixel| pixel[0] > 128).collect_vec();
            lit.split(|&is_lit| !is_lit).map(<[bool]>::len).max()
        };
        assert!(wait_for("the ruler", || longest_line().filter(|&length| length > 0)).abs_diff(320) <= 1);
        desktop.press(key);
        assert_eq!((process.end().0, lab.path(".config/calibration.toml").exists()), (saves, saves));
    }
}
