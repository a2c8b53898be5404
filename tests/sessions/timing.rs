use std::time::Duration;

use approx::assert_abs_diff_eq;
use facespace::log::{RtMethod, Status, TimedBy};
use facespace::protocol::{Appearance, Key};
use facespace::session::{Geometry, Input, Screen, Session, measure_refresh_hz};
use itertools::Itertools;

use crate::booth::*;

fn shows_face(session: &Session) -> bool {
    matches!(session.screen(), Screen::Face(_))
}

fn to_first_cross(seat: &mut Seat) {
    for _ in 0..2 {
        seat.page();
        seat.press(' ');
    }
    seat.until(|session| *session.screen() == Screen::Cross);
}

#[test]
fn durations_are_whole_frames_at_the_measured_rate_and_are_logged_as_achieved() {
    for (hz, cross, face) in [(144.0, 14, 58), (59.94, 6, 24)] {
        let lab = lab(SAME_DIFFERENT);
        let mut seat = Seat::with(&study(&lab), &options("1"), Some(hz));
        seat.answer(1);
        let from_cross = seat.seen.iter().skip_while(|(screen, _)| *screen != Screen::Cross);
        assert_eq!(from_cross.take(4).map(|(_, frames)| *frames).collect_vec(), [cross, face, face, face]);
        let (row, lasted) = (&saved_rows(&lab)[0], |frames: usize| frames as f64 * 1000.0 / hz);
        assert_abs_diff_eq!(row.fixation_ms.unwrap(), lasted(cross), epsilon = 0.01);
        assert_abs_diff_eq!(row.duration_a_ms.unwrap(), lasted(face), epsilon = 0.01);
        assert_abs_diff_eq!(row.duration_b_ms.unwrap(), lasted(face), epsilon = 0.01);
        assert_abs_diff_eq!(row.onset_b_ms.unwrap() - row.onset_a_ms.unwrap(), lasted(2 * face), epsilon = 0.01);
        assert_eq!((row.timed_by, row.refresh_hz, row.dropped_frames), (TimedBy::Frames, Some(hz), Some(0)));
    }
}

#[test]
fn a_mask_follows_the_first_face_and_one_frame_is_one_frame() {
    let lab = lab(&format!("{SAME_DIFFERENT}[timing]\nface_ms = 17\nmask_ms = 200\ngap_ms = 0\nfixation_ms = 0"));
    let mut seat = Seat::take(&lab, "1");
    let [a, b] = seat.next_trial().unwrap().images;
    let shown = seat.seen.iter().skip_while(|(screen, _)| !matches!(screen, Screen::Face(_))).take(3).cloned();
    assert_eq!(shown.collect_vec(), [(Screen::Face(a), 1), (Screen::Mask, 12), (Screen::Face(b), 1)]);
}

#[test]
fn without_vsync_the_clock_times_the_faces_and_the_log_says_so() {
    let lab = lab(SAME_DIFFERENT);
    Seat::with(&study(&lab), &options("1"), None).answer(3);
    for row in saved_rows(&lab) {
        assert_abs_diff_eq!(row.duration_a_ms.unwrap(), 400.0, epsilon = 1.0);
        assert_eq!((row.timed_by, row.refresh_hz, row.status), (TimedBy::Clock, None, Status::Ok));
    }
}

#[test]
fn vsync_lost_in_mid_session_never_turns_400_ms_into_12() {
    let lab = lab(SAME_DIFFERENT);
    let mut seat = Seat::take(&lab, "1");
    seat.frame = Duration::from_micros(500);
    seat.answer(1);
    let row = &saved_rows(&lab)[0];
    assert!(row.duration_a_ms.unwrap() > 350.0 && row.status == Status::BadTiming, "{row:?}");
}

#[test]
fn only_a_steady_rate_that_a_monitor_could_have_counts_as_vsync() {
    let rate = |pattern: &[f64], nominal| {
        let intervals = pattern.iter().cycle().take(60).map(|ms| Duration::from_secs_f64(ms / 1000.0)).collect_vec();
        measure_refresh_hz(&intervals, nominal).map(|hz| (hz * 100.0).round() / 100.0)
    };
    assert_eq!(rate(&[16.583, 16.783], Some(60.0)), Some(59.94));
    assert_eq!(rate(&[[6.9444; 9].as_slice(), &[13.9]].concat(), None), Some(144.0));
    assert_eq!(rate(&[0.5], None), None);
    assert_eq!(rate(&[11.0], Some(60.0)), None);
    assert_eq!(rate(&[9.0, 16.7, 25.0], Some(60.0)), None);
    assert_eq!(rate(&[], None), None);
}

#[test]
fn a_refresh_missed_during_a_face_is_logged_and_made_up_for() {
    let lab = lab(SAME_DIFFERENT);
    let mut seat = Seat::take(&lab, "1");
    to_first_cross(&mut seat);
    seat.until(shows_face);
    seat.now += 2 * seat.frame;
    seat.answer(1);
    let row = &saved_rows(&lab)[0];
    assert_abs_diff_eq!(row.duration_a_ms.unwrap(), 400.0, epsilon = 0.01);
    assert_eq!((row.dropped_frames, row.status), (Some(2), Status::Ok));
}

#[test]
fn a_badly_timed_trial_returns_at_the_end_of_its_block_at_most_twice() {
    let lab = lab(&format!("{SAME_DIFFERENT}blocks = 2"));
    let mut seat = Seat::take(&lab, "1");
    while let Some(trial) = seat.next_trial() {
        if trial.number == 3 {
            seat.now += Duration::from_millis(450);
        }
        seat.answer(1);
    }
    let rows = saved_rows(&lab);
    assert_eq!(rows.iter().map(|row| row.trial).collect_vec(), (1..=14).chain([3, 3]).chain(15..=28).collect_vec());
    let marked = rows.iter().filter(|row| row.status != Status::Ok).map(|row| (row.trial, row.attempt, row.status));
    assert!(marked.eq((1..=3).map(|attempt| (3, attempt, Status::BadTiming))));
}

#[test]
fn a_key_before_the_last_face_is_no_response_and_one_during_it_shortens_nothing() {
    let lab = lab(SAME_DIFFERENT);
    let mut seat = Seat::take(&lab, "1");
    to_first_cross(&mut seat);
    seat.press('d');
    seat.until(shows_face);
    seat.press('d');
    seat.until(|session| !shows_face(session));
    seat.press('d');
    seat.until(|session| session.awaited().is_some());
    let onset = seat.session.awaited().unwrap().1;
    let press = |key| Input::press(Key::Char(key), RtMethod::X11Raw);
    seat.session.input(&press('d'), onset - Duration::from_millis(1)).unwrap();
    seat.session.input(&press('s'), onset + Duration::from_micros(12_345)).unwrap();
    seat.press('d');
    seat.until(|session| !session.rows().is_empty());
    let row = &saved_rows(&lab)[0];
    assert_eq!(
        (row.response.as_deref(), row.rt_ms, row.rt_method),
        (Some("same"), Some(12.345), Some(RtMethod::X11Raw))
    );
    assert_abs_diff_eq!(row.duration_b_ms.unwrap(), 400.0, epsilon = 0.01);
}

#[test]
fn a_missed_deadline_is_a_timeout_and_is_not_shown_again() {
    for protocol in [SIMILARITY, SAME_DIFFERENT] {
        let lab = lab(&format!("{protocol}[timing]\ndeadline_ms = 1000"));
        let mut seat = Seat::take(&lab, "1");
        seat.next_trial();
        let late = seat.session.awaited().unwrap().1 + Duration::from_millis(1001);
        let key = seat.session.script().plan.keys[0];
        seat.session.input(&Input::press(key, RtMethod::X11Raw), late).unwrap();
        seat.until(|session| !session.rows().is_empty());
        assert!(seat.now.abs_diff(late) < Duration::from_millis(70));
        let rows = seat.finish();
        assert_eq!((rows.len(), rows[0].status, &rows[0].response), (28, Status::Timeout, &None));
    }
}

#[test]
fn focus_lost_during_a_face_pauses_and_the_trial_is_marked_and_shown_later() {
    let lab = lab(SAME_DIFFERENT);
    let mut seat = Seat::take(&lab, "1");
    seat.answer(2);
    seat.until(shows_face);
    seat.give(Input::FocusLost);
    assert_eq!(seat.page().heading, "Paused");
    seat.press(' ');
    seat.until(|session| *session.screen() == Screen::Cross);
    seat.give(Input::FocusLost);
    let rows = seat.finish();
    let summary = |index: usize| (rows[index].trial, rows[index].attempt, rows[index].status);
    assert_eq!([2, 3, 28].map(summary), [(3, 1, Status::FocusLost), (4, 1, Status::Ok), (3, 2, Status::Ok)]);
}

#[test]
fn faces_have_their_size_in_degrees_and_are_never_stretched() {
    let face = |image_px| {
        Geometry { screen_width_cm: 53.1, distance_cm: 57.0 }.face_pixels(&Appearance::default(), image_px, 1920)
    };
    assert_eq!([[115, 172], [130, 150], [175, 175]].map(face), [[112, 166], [112, 129], [112, 112]]);
}

#[test]
fn a_display_that_spoils_every_trial_stops_the_session_early_and_it_can_go_on() {
    let lab = lab(SAME_DIFFERENT);
    let mut seat = Seat::take(&lab, "1");
    let stopped = (0..28).find_map(|shown| {
        seat.next_trial().unwrap();
        seat.now += Duration::from_millis(450);
        seat.press('s');
        std::iter::from_fn(|| (seat.session.rows().len() == shown).then(|| seat.try_tick())).find(Result::is_err)
    });
    assert!(message(stopped.unwrap()).contains("15 of the last 20"));
    drop(seat);
    Seat::take(&lab, "1").finish();
    assert_eq!(saved_rows(&lab).iter().filter(|row| row.status == Status::Ok).count(), 28);
}

#[test]
fn faces_side_by_side_must_fit_the_window() {
    let design = design(&lab(SIMILARITY), SIMILARITY).unwrap();
    let needed = Geometry::ASSUMED.trial_pixels(design.protocol(), [115, 172], 1920);
    assert_eq!(needed, [112 + 54 + 112, 166]);
    assert!(message(facespace::session::require_room(needed, [277, 600])).contains("278 x 166"));
}
