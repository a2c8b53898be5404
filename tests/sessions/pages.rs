use facespace::log::{Status, read_runs};
use facespace::protocol::{Key, Phase};
use facespace::session::{Ending, Input, Screen, Summary};
use facespace::study::Origin;
use itertools::Itertools;
use proptest::prelude::*;

use crate::booth::*;

#[test]
fn the_hour_runs_from_consent_to_thanks_with_feedback_only_in_practice() {
    let lab = lab(&format!("{SAME_DIFFERENT}blocks = 2\npractice = 4\ncatch = 3\n[text]\nend = '# Fin'"));
    let mut seat = Seat::take(&lab, "1");
    seat.answer(usize::MAX);
    let pages =
        seat.seen.iter().filter_map(|(screen, _)| if let Screen::Page(page) = screen { Some(page) } else { None });
    let pages = pages.collect_vec();
    let expected = ["Before you begin", "One person, or two?", "Practice", "Ready?", "Take a short break", "Fin"];
    assert_eq!(pages.iter().map(|page| &page.heading).collect_vec(), expected);
    assert_eq!((pages[4].body.as_str(), pages[4].progress), ("You have finished block 1 of 2.", Some(0.5)));
    let rows = saved_rows(&lab);
    let is_right = |row: &&facespace::log::TrialRow| (row.identity_a == row.identity_b) == (row.value() == Some(1.0));
    let practice = rows.iter().filter(|row| row.phase == Phase::Practice);
    let feedback = practice.map(|row| Screen::Feedback(if is_right(&row) { "Correct" } else { "Incorrect" }.into()));
    assert!(
        seat.seen.iter().map(|seen| seen.0.clone()).filter(|screen| matches!(screen, Screen::Feedback(_))).eq(feedback)
    );
    let summary = Summary::of(&rows, seat.session.script().design.protocol());
    assert_eq!(summary.catch, (rows.iter().filter(|row| row.phase == Phase::Catch).filter(is_right).count(), 3));
    assert_eq!(summary.different_correct, (summary.responses[1].1, 28));
    assert_eq!(summary.too_fast, 31);
}

#[test]
fn declining_stores_nothing() {
    let lab = lab(SIMILARITY);
    let mut seat = Seat::take(&lab, "Maria");
    seat.page();
    seat.press('n');
    assert!(seat.page().body.contains("Nothing has been stored"));
    seat.press(' ');
    assert_eq!(seat.session.ending(), Some(Ending::Declined));
    let names =
        walkdir::WalkDir::new(lab.path("")).into_iter().map(|entry| entry.unwrap().path().display().to_string());
    assert!(!lab.path("data").exists() && !names.collect::<String>().contains("Maria"));
}

#[test]
fn questions_are_answered_by_key_click_or_typing_and_can_be_skipped() {
    let choice = |name| format!("[[questions]]\nname = '{name}'\ntext = '?'\nchoices = ['Left', 'Right']\n");
    let typed = |name| format!("[[questions]]\nname = '{name}'\ntext = '?'\n");
    let lab =
        lab(&[SIMILARITY.into(), choice("hand"), choice("eye"), choice("foot"), typed("town"), typed("age")].concat());
    let mut seat = Seat::take(&lab, "1");
    for key in [' ', '2', ' '] {
        seat.page();
        seat.press(key);
    }
    seat.page();
    seat.give(Input::Click(Key::Char('1')));
    seat.page();
    "são px".chars().for_each(|character| seat.press(character));
    seat.press(Key::Backspace);
    seat.press(Key::Enter);
    seat.finish();
    let answers = &read_runs(&study(&lab), Origin::Real, &task("t")).unwrap()[0].sidecar.answers;
    assert_eq!(
        answers.iter().map(|(name, answer)| format!("{name}={answer}")).join(" "),
        "foot=Left hand=Right town=são p"
    );
}

#[test]
fn reversed_keys_are_named_on_screen_and_logged_by_their_meaning() {
    let lab = lab(&format!("{SIMILARITY}[response]\npoints = 7\ncounterbalance = true\n[text]\nconsent = ''"));
    let mut seat = Seat::take(&lab, "2");
    assert!(seat.page().body.contains("from 7 (very different) to 1 (very similar)"));
    let legend = seat.session.script().legend();
    assert_eq!((legend[0].cap.as_str(), legend[0].label.as_str(), legend.len()), ("1", "very similar", 7));
    seat.next_trial();
    seat.press('2');
    let row = &seat.finish()[0];
    assert_eq!((row.response.as_deref(), row.key.as_deref()), (Some("6"), Some("2")));
}

#[test]
fn a_click_rates_only_if_the_protocol_allows_the_mouse() {
    for (mouse, expected) in [(true, ("4", "mouse")), (false, ("2", "2"))] {
        let lab = lab(&format!("{SIMILARITY}[response]\nmouse = {mouse}"));
        let mut seat = Seat::take(&lab, "1");
        seat.next_trial();
        seat.give(Input::Click(Key::Char('4')));
        seat.press('2');
        let row = &seat.finish()[0];
        assert_eq!(row.response.as_deref().zip(row.key.as_deref()), Some(expected));
    }
}

#[test]
fn escape_in_trial_8_asks_first_and_leaves_7_trials_under_the_usual_header() {
    let lab = lab(SIMILARITY);
    let mut seat = Seat::take(&lab, "1");
    seat.answer(7);
    seat.next_trial();
    seat.press(Key::Escape);
    assert_eq!((seat.page().heading.as_str(), seat.session.ending()), ("Stop the session?", None));
    seat.press('y');
    assert_eq!(seat.session.ending(), Some(Ending::Stopped));
    let log = &logs_in(&lab, "data/t")[0];
    assert!(lab.read(log).starts_with("participant,session,block,trial,"));
    assert_eq!(lab.rows(log).iter().map(|row| row["trial"].as_str()).join(""), "1234567");
}

#[test]
fn going_on_after_escape_marks_the_trial_and_shows_it_later() {
    let lab = lab(SIMILARITY);
    let mut seat = Seat::take(&lab, "1");
    seat.next_trial();
    seat.press(Key::Escape);
    let rows = seat.finish();
    assert_eq!(
        [0, 28].map(|index| (rows[index].trial, rows[index].status)),
        [(1, Status::Interrupted), (1, Status::Ok)]
    );
}

#[test]
fn an_answer_is_saved_even_if_the_window_is_closed_in_the_same_instant() {
    for (protocol, key) in [(SIMILARITY, '3'), (SAME_DIFFERENT, 's')] {
        let lab = lab(protocol);
        let mut seat = Seat::take(&lab, "1");
        seat.next_trial();
        seat.press(key);
        seat.give(Input::Close);
        seat.until(|session| session.ending().is_some());
        assert_eq!(saved_rows(&lab).iter().map(|row| row.status).collect_vec(), [Status::Ok]);
    }
}

#[test]
fn whatever_is_pressed_and_whenever_each_trial_counts_once() {
    let happenings = proptest::collection::vec((0..50_usize, 0..7_usize), 0..80);
    proptest!(cases(40), |(happenings in happenings, sequential: bool, has_vsync: bool)| {
        let kind = if sequential { "same-different" } else { "similarity" };
        let lab = lab(&format!("task = '{kind}'\n[faces]\ncount = 6\n[design]\nblocks = 2\npractice = 2\n[response]\nkeys = ['s', 'd']"));
        let mut seat = Seat::with(&study(&lab), &options("1"), has_vsync.then_some(60.0));
        seat.frame = std::time::Duration::from_micros(16_667);
        for (frames, what) in happenings {
            (0..frames).for_each(|_| seat.tick());
            match what {
                _ if seat.session.ending().is_some() => break,
                0 => seat.give(Input::FocusLost),
                1 => seat.press(Key::Escape),
                2 | 3 => seat.press(' '),
                _ => seat.press('s'),
            }
        }
        let planned = seat.session.script().trials().len();
        prop_assert_eq!(&seat.finish(), &saved_rows(&lab));
        let counted = saved_rows(&lab).into_iter().filter(|row| row.status == Status::Ok).map(|row| row.trial);
        prop_assert!(counted.sorted().eq(1..=planned));
    });
}
