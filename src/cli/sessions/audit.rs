//! What `check` prints.

use std::time::Duration;

use itertools::Itertools;

use crate::analysis::stats::{quantile, variance};
use crate::cli::Console;
use crate::log::Display;
use crate::session::frames_for;
use crate::study::Study;
use crate::workflow::check::{self, Checked, Options, Outcome, Screen};
use crate::{Error, Result};

pub(super) const NO_VSYNC: &str = "drawing is not tied to this screen's refresh (no vsync), so durations are timed by the \
    clock, not in frames. Turn vsync on in the graphics driver, and test at the computer itself, not over a remote desktop.";

pub(super) fn check(study: &Study, options: &Options, console: &Console) -> Result<()> {
    let outcome = check::run(study, options)?;
    let (set, [width, height]) = (&outcome.set, outcome.image_px);
    let (images, identities) = (set.stimuli().len(), set.identities().len());
    let synthetic = if set.is_synthetic() { "synthetic " } else { "" };
    console.say(format!(
        "Stimuli: {images} readable {synthetic}images of {identities} identities, {width} x {height} pixels."
    ));
    let mut unusable = Vec::new();
    for (task, checked) in &outcome.tasks {
        console.say("");
        match checked {
            Ok(checked) => {
                console.say(format!("{task} ({})", checked.design.protocol().name()));
                describe(checked, &outcome, console);
                cautions(checked).into_iter().for_each(|caution| console.warn(caution));
            }
            Err(error) => {
                console.error(error);
                unusable.push(task.to_string());
            }
        }
    }
    console.say("");
    match &outcome.screen {
        Screen::NotMeasured if options.no_display => console.say("Display: not measured."),
        Screen::NotMeasured => {
            console.say("Display: none here to measure. Run check again on the computer that tests participants.")
        }
        Screen::Measured(display, intervals) => describe_display(display, intervals, outcome.booth.monitor, console),
        Screen::Unusable(error) => {
            console.error(error);
            unusable.push("the display".to_owned());
        }
    }
    if !unusable.is_empty() {
        return Err(Error::new(
            format!("not ready: {}", unusable.join(", ")),
            "Correct what is named above, and check again.",
        ));
    }
    if outcome.booth.calibration.is_none() {
        console.warn("this computer is not calibrated, so it can run only pilots.");
        console.next("calibrate");
    } else if let Some((task, _)) = outcome.tasks.first() {
        console.next(format!("run {task} --participant me --pilot"));
    }
    Ok(())
}

fn describe(Checked { design, audit, is_frozen }: &Checked, outcome: &Outcome, console: &Console) {
    let line = |name: &str, text: String| console.say(format!("  {name:9}{text}"));
    let protocol = design.protocol();
    let (counts, appearance, timing) = (&protocol.design, &protocol.display, &protocol.timing);
    let expressions = design.cast().expressions.as_ref().map(|[a, b]| format!("; each trial shows {a} with {b}"));
    line("Faces", format!("{} identities{}", design.cast().tested.len(), expressions.unwrap_or_default()));
    let (all, different, same) = (design.test_trials(), design.different_trials(), design.same_trials());
    line("Trials", format!("{all} test trials: {different} of different people, {same} of the same person"));
    line(
        "",
        format!(
            "and {} catch, {} repeats, and {} practice before each session",
            counts.catch, counts.repeats, counts.practice
        ),
    );
    let (pairs, judged) = (design.pair_count(), audit.pairs_judged);
    let coverage = match different as f64 / pairs.max(1) as f64 {
        _ if judged < pairs => {
            format!(
                "{judged} of {pairs} for each participant; every {} slots in a row cover them all",
                pairs.div_ceil(judged.max(1))
            )
        }
        1.0 => format!("all {pairs}, once for each participant"),
        times => format!("all {pairs}, {times:.1} times on average for each participant"),
    };
    line("Pairs", coverage);
    line("Balance", format!("each identity is in {} to {} test trials", audit.appearances.0, audit.appearances.1));
    let side = if protocol.kind.is_sequential() { "order" } else { "side" };
    line(
        "",
        format!(
            "its {side} is even to within {} trials, and its expression to within {}",
            audit.side_imbalance, audit.expression_imbalance
        ),
    );
    let (keys, labels) = (&protocol.response.keys, &protocol.response.labels);
    let meanings =
        if protocol.kind.is_sequential() { ["same", "different"] } else { ["least similar", "most similar"] };
    for (heading, label, meaning) in itertools::izip!(["Answers", ""], [labels.first(), labels.last()], meanings) {
        line(heading, format!("\"{}\" is analysed as {meaning}", label.map_or("", String::as_str)));
    }
    line("Keys", keys.iter().join(" "));
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (sessions, blocks) = (counted(counts.sessions, "session"), counted(counts.blocks, "block"));
    line(
        "Length",
        format!("{sessions} of about {}, in {blocks}", counted(audit.session_minutes.ceil() as usize, "minute")),
    );

    let display = if let Screen::Measured(display, _) = &outcome.screen { Some(display) } else { None };
    let screen_px = display.map_or(1920, |display| display.screen_px[0]);
    let [width, height] = outcome.booth.geometry().face_pixels(appearance, outcome.image_px, screen_px);
    let assumed = match (display, outcome.booth.calibration) {
        (Some(_), Some(_)) => "",
        (None, Some(_)) => ", if the screen is 1920 pixels wide",
        (Some(_), None) => ", if the screen is 53.1 cm wide and 57 cm away",
        (None, None) => ", if the screen is 1920 pixels and 53.1 cm wide, and 57 cm away",
    };
    line(
        "Size",
        format!(
            "within {} x {} degrees: {width} x {height} pixels{assumed}",
            appearance.width_deg, appearance.height_deg
        ),
    );
    if let Some(hz) = display.and_then(|display| display.refresh_hz) {
        let timed =
            [("cross", timing.fixation_ms), ("face", timing.face_ms), ("mask", timing.mask_ms), ("gap", timing.gap_ms)];
        let used = timed
            .into_iter()
            .take(if protocol.kind.is_sequential() { 4 } else { 1 })
            .filter(|(_, length)| *length > 0.0);
        let frames = used.map(|(name, length)| (name, frames_for(length, hz)));
        line(
            "Frames",
            frames.map(|(name, count)| format!("{name} {count} ({:.1} ms)", count as f64 * 1000.0 / hz)).join(", "),
        );
    }
    if *is_frozen {
        line("Data", "real data exist, and the design is the one that they were collected with".to_owned());
    }
}

fn cautions(Checked { design, audit, .. }: &Checked) -> Vec<String> {
    let mixed = audit.mixed.iter().map(|(column, values)| {
        let counts = values.iter().map(|(value, count)| format!("{count} {value}")).join(", ");
        format!(
            "the tested faces mix values of {column} ({counts}), which may outweigh all other differences. \
             To avoid that, set where or pair_within under [faces]."
        )
    });
    let others = [
        (audit.clashes > 0, format!("{} trials share an identity with the trial before.", audit.clashes)),
        (
            audit.repeats_photos,
            "some same-person trials show one photo twice, so they can be answered by matching pictures.".into(),
        ),
        (audit.practises_on_tested, "practice shows tested faces, because the set has too few others.".into()),
        (audit.session_minutes > 75.0, "a session is long. Raise design.sessions, or lower design.trials.".into()),
        (
            design.protocol().has_shipped_consent(),
            "text.consent is facespace's general one. Put in the text that your ethics board approved.".into(),
        ),
    ];
    mixed.chain(others.into_iter().filter_map(|(applies, caution)| applies.then_some(caution))).collect()
}

fn describe_display(display: &Display, intervals: &[Duration], monitor: usize, console: &Console) {
    let [width, height] = display.screen_px;
    console.say(format!(
        "Display: monitor {monitor} ({}), {width} x {height} pixels; {}.",
        display.monitor, display.graphics
    ));
    let times = intervals.iter().map(|interval| interval.as_secs_f64() * 1000.0).collect_vec();
    if let Some((median, variance)) = quantile(&times, 0.5).zip(variance(&times)) {
        let late = times.iter().filter(|&&time| time > 1.5 * median).count();
        console.say(format!(
            "  {} frames, {median:.2} ms apart (SD {:.2} ms); {late} came late.",
            times.len(),
            variance.sqrt()
        ));
    }
    match display.refresh_hz {
        Some(hz) => console.say(format!("  Durations are counted in frames, at a measured {hz:.2} Hz.")),
        None => console.warn(NO_VSYNC),
    }
}
