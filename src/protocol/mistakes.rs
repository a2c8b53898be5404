//! What can be wrong with settings that are each well formed.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::source::Source;
use super::{Phrase, Settings};

/// A setting's name, and what is wrong with it.
type Mistake = (&'static str, String);

pub(super) fn out_of_range<const N: usize>(
    settings: [(&'static str, Option<f64>, RangeInclusive<f64>); N],
) -> Vec<Mistake> {
    let check = |(setting, value, range): (_, Option<f64>, RangeInclusive<f64>)| {
        let value = value.filter(|value| !range.contains(value))?;
        Some((setting, format!("{value} is not between {} and {}", range.start(), range.end())))
    };
    settings.into_iter().filter_map(check).collect()
}

pub(super) fn find(settings: &Settings, source: &Source) -> Vec<Mistake> {
    let parts = [numbers(settings), conflicts(settings, source), response(settings), wording(settings)];
    parts.into_iter().flatten().chain(settings.exclusion.mistakes()).collect()
}

fn numbers(Settings { design, display, timing, .. }: &Settings) -> Vec<Mistake> {
    // No screen shows anything for under 2 ms, so such a value was meant as seconds.
    const SHOWN: RangeInclusive<f64> = 2.0..=600_000.0;
    let unless_off = |milliseconds: f64| Some(milliseconds).filter(|&value| value != 0.0);
    let mut mistakes = out_of_range([
        ("timing.fixation_ms", unless_off(timing.fixation_ms), SHOWN),
        ("timing.face_ms", Some(timing.face_ms), SHOWN),
        ("timing.mask_ms", unless_off(timing.mask_ms), SHOWN),
        ("timing.gap_ms", unless_off(timing.gap_ms), SHOWN),
        ("timing.feedback_ms", unless_off(timing.feedback_ms), SHOWN),
        ("timing.between_trials_ms", unless_off(timing.between_trials_ms), SHOWN),
        ("timing.deadline_ms", timing.deadline_ms, 100.0..=600_000.0),
        ("timing.tolerance_ms", Some(timing.tolerance_ms), 1.0..=600_000.0),
    ]);
    mistakes.iter_mut().for_each(|(_, problem)| problem.push_str(" milliseconds"));
    mistakes.extend(out_of_range([
        ("design.same_share", design.same_share, 0.0..=0.9),
        ("design.sessions", Some(design.sessions as f64), 1.0..=100.0),
        ("design.blocks", Some(design.blocks as f64), 1.0..=1000.0),
        ("display.width_deg", Some(display.width_deg), 0.1..=60.0),
        ("display.height_deg", Some(display.height_deg), 0.1..=60.0),
        ("display.gap_deg", Some(display.gap_deg), 0.0..=60.0),
    ]));
    mistakes
}

/// Settings that would be silently without effect.
fn conflicts(settings: &Settings, source: &Source) -> Vec<Mistake> {
    let given = |setting: &&'static str| source.line(setting).is_some();
    let forbid = |names: &[&'static str], why: &str| {
        names.iter().copied().filter(given).map(|name| (name, format!("{why}: remove it"))).collect_vec()
    };
    let mut mistakes = Vec::new();
    let choosers = ["faces.names", "faces.count", "faces.at_most"];
    if let Some((first, rest)) = choosers.into_iter().filter(given).collect_vec().split_first() {
        mistakes.extend(forbid(rest, &format!("{first} already says which faces to test")));
    }
    if settings.design.trial_list.is_some() {
        let decided = ["faces.where", "faces.pair_within", "faces.expressions", "design.trials", "design.same_share"];
        mistakes.extend(forbid(&[&choosers[..], &decided].concat(), "the trial list decides this"));
    } else {
        mistakes.extend(forbid(&["design.shuffle"], "this is only for a trial list"));
    }
    if settings.kind.is_sequential() {
        mistakes.extend(forbid(&["display.gap_deg", "response.points"], "this is only for similarity tasks"));
    } else {
        let sequential = ["timing.face_ms", "timing.mask_ms", "timing.gap_ms", "timing.tolerance_ms"];
        mistakes.extend(forbid(&sequential, "in a similarity task both faces stay until the answer"));
    }
    if settings.faces.expressions.len() > 2 {
        mistakes.push(("faces.expressions", "a trial has two faces, so name one or two".to_owned()));
    }
    mistakes
}

fn response(Settings { kind, response, .. }: &Settings) -> Vec<Mistake> {
    let (keys, labels, allowed) = (response.keys.len(), response.labels.len(), kind.key_counts());
    let mut mistakes = Vec::new();
    if let Some(points) = response.points.filter(|&points| points != keys) {
        mistakes.push(("response.points", format!("{points} points need {points} keys in response.keys, not {keys}")));
    } else if !allowed.contains(&keys) {
        let needed = [allowed.start(), allowed.end()].into_iter().dedup().join(" to ");
        mistakes.push(("response.keys", format!("a {kind} task needs {needed} keys, not {keys}")));
    }
    let twice = response.keys.iter().duplicates();
    mistakes.extend(twice.map(|key| ("response.keys", format!("\"{key}\" is there twice"))));
    if labels != 2 && labels != keys {
        mistakes.push(("response.labels", format!("{labels} labels for {keys} keys: give one each, or the two ends")));
    }
    mistakes
}

fn wording(Settings { kind, text, questions, .. }: &Settings) -> Vec<Mistake> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([a-z_]+)\}").expect("a valid pattern"));
    let mut mistakes = Vec::new();
    for (phrase, pages) in &text.0 {
        let own: &[&str] = match phrase {
            Phrase::Break => &["block", "blocks"],
            Phrase::Chosen => &["key"],
            _ => &[],
        };
        let known = [&kind.key_placeholders(), &["session", "sessions"], own].concat();
        let used = pages.iter().flat_map(|page| PLACEHOLDER.captures_iter(page));
        for unknown in used.filter(|found| !known.contains(&&found[1])) {
            let setting = if *phrase == Phrase::Instructions { "text.instructions" } else { "text" };
            mistakes.push((setting, format!("{} is not one of {{{}}}", &unknown[0], known.join("}, {"))));
        }
    }
    let names = questions.iter().map(|question| question.name.trim());
    mistakes.extend(names.duplicates().map(|name| ("questions", format!("two are named \"{name}\""))));
    for question in questions.iter().filter(|question| question.choices.len() > 9 || question.name.trim().is_empty()) {
        mistakes.push(("questions", format!("\"{}\" needs a name, and at most 9 choices", question.text)));
    }
    mistakes
}
