use facespace::protocol::{Exclusion, Phrase, Protocol, SHIPPED};
use itertools::Itertools;
use proptest::prelude::*;

use crate::booth::*;
use crate::common::assert_says;

fn parse(text: &str) -> facespace::Result<Protocol> {
    Protocol::parse(&task("t"), text)
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (table, line, says) in [
        ("timing", "fixaton_ms = 100", "fixation_ms"),
        ("timing", "fixation_ms = '100'", "expected"),
        ("timing", "fixation_ms = 0.1", "milliseconds"),
        ("timing", "fixation_ms = nan", "not between"),
        ("timing", "deadline_ms = 3", "milliseconds"),
        ("timing", "face_ms = 400", "both faces stay"),
        ("design", "trials = -4", "-4"),
        ("design", "blocks = 0", "not between"),
        ("design", "same_share = 50", "not between"),
        ("design", "shuffle = true", "only for a trial list"),
        ("design", "trials = 9\ntrial_list = 'a.csv'", "the trial list decides"),
        ("faces", "count = 9\nnames = ['a']", "already says"),
        ("faces", "expressions = ['a', 'b', 'c']", "one or two"),
        ("display", "background = 'teal'", "not a colour"),
        ("response", "keys = ['1', '1']", "twice"),
        ("response", "keys = ['space', '1']", "can't be a response key"),
        ("response", "keys = ['1']", "2 to 11 keys"),
        ("response", "points = 7\nkeys = [1, 2]", "7 keys"),
        ("response", "labels = ['a', 'b', 'c']", "3 labels for 5 keys"),
        ("text", "instrctions = 'a'", "instructions"),
        ("text", "instructions = 'Press {same_key}'", "{least_key}"),
        ("exclusion", "min_catch_accuracy = 80", "not between"),
    ] {
        assert_says(&message(parse(&format!("task = 'similarity'\n[{table}]\n{line}"))), &["line 3", says]);
    }
    let question = "[[questions]]\nname = 'a'\ntext = 'b'\n";
    assert_says(&message(parse(&format!("task = 'similarity'\n{question}{question}"))), &["two are named"]);
    assert_says(
        &message(parse(&format!("task = 'similarity'\n{question}choices = [0,1,2,3,4,5,6,7,8,9]"))),
        &["at most 9"],
    );
    assert_says(&message(parse("task = 'same-different'\n[display]\ngap_deg = 1")), &["only for similarity"]);
    assert_says(&message(parse("format_version = 2\ntask = 'odd-one-out'")), &["format version 2"]);
}

#[test]
fn a_bad_protocol_stops_every_command_with_a_message() {
    let lab = lab("task = 'similarity'\n[design\n");
    for command in [&["run", "t", "--participant", "1"][..], &["check"], &["simulate", "t", "--observer", "pca-l"]] {
        assert_says(&lab.refused(command), &["t.toml", "line 2"]);
    }
    assert_says(&lab.refused(&["run", "similarty", "--participant", "1"]), &["no protocol", "similarity-short"]);
}

#[test]
fn designs_past_the_limits_are_refused_by_name() {
    for setting in ["trials = 100001", "catch = 9223372036854775807", "practice = 2000\nsessions = 100"] {
        assert_says(&message(parse(&format!("task = 'similarity'\n[design]\n{setting}"))), &["100,000 trials"]);
    }
    assert_says(&message(parse("task = 'similarity'\n[faces]\ncount = 2001")), &["2,000 identities"]);
    assert_says(&message(design(&lab_with(2001, &[""], ""), "task = 'similarity'")), &["2,000 identities"]);
    assert_says(&message(design(&lab_with(500, &[""], ""), "task = 'similarity'")), &["100,000 trials"]);
    assert_says(&message(design(&lab(""), "task = 'similarity'\n[design]\ntrials = 3\nblocks = 4")), &["can't fill"]);
}

#[test]
fn a_protocol_saved_by_notepad_reads_the_same() {
    let text = SHIPPED[0].1.replace("How alike", "Qué parecidas").replace('\n', "\r\n");
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect_vec();
    let lab = lab("");
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16, encoding_rs::WINDOWS_1252.encode(&text).0.into_owned()]
    {
        lab.write("protocols/t.toml", bytes);
        let instructions = Protocol::load(&study(&lab), &task("t")).unwrap().text.get(Phrase::Instructions);
        assert!(instructions.starts_with("# Qué parecidas") && !instructions.contains('\r'), "{instructions}");
    }
}

#[test]
fn exclusion_rules_alone_serve_an_imported_or_a_shipped_task() {
    let rules = "[exclusion]\nparticipants = ['P1', 7]\nmin_consistency = 0.2";
    let lab = lab(rules);
    lab.write("protocols/similarity.toml", rules);
    assert!(Protocol::find(&study(&lab), &task("t")).unwrap().is_none());
    assert_eq!(Exclusion::load(&study(&lab), &task("t")).unwrap().participants, ["P1", "7"]);
    let shipped = Protocol::load(&study(&lab), &task("similarity")).unwrap();
    assert_eq!((shipped.design.trials, shipped.exclusion.min_consistency), (Some(2000), Some(0.2)));
    assert_eq!(Exclusion::load(&study(&lab), &task("same-different")).unwrap(), Exclusion::default());
}

#[test]
fn every_commented_setting_of_the_shipped_protocols_works() {
    let example = regex::Regex::new(
        r"(?m)^# (\[.*\]$|(where|pair_within|expressions|deadline_ms|name|text|choices|participants|min_\w+|max_\w+|too_fast_ms) =)",
    );
    for (_, text) in SHIPPED {
        let protocol = parse(&example.as_ref().unwrap().replace_all(text, "$1")).unwrap();
        assert!(protocol.questions.len() == 1 && protocol.exclusion.min_d_prime.is_some());
    }
}

#[test]
fn mangled_protocols_never_panic() {
    let lab = lab("");
    let bare = SHIPPED[1].1.lines().take_while(|line| *line != "[text]").filter_map(|line| line.split("  #").next());
    let bare = bare.filter(|line| !line.starts_with('#')).map(str::trim).join("\n").replace("2000", "200");
    proptest!(cases(1500), |(edits in edits())| {
        let text = String::from_utf8_lossy(&mangle(bare.as_bytes(), &edits)).into_owned();
        if let Ok(plan) = design(&lab, &text).and_then(|design| design.plan(1)) {
            prop_assert!(!plan.trials.is_empty());
        }
    });
}
