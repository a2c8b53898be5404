//! What the experimenter reads before and after a session.

use itertools::Itertools;

use super::audit::NO_VSYNC;
use crate::Result;
use crate::cli::Console;
use crate::session::{Count, Ending, Summary};
use crate::study::{Origin, Study};
use crate::workflow::run::{self, Appointment, Options, Outcome};

pub(in crate::cli) fn run_session(study: &Study, options: &Options, console: &Console) -> Result<()> {
    let appointment = run::prepare(study, options)?;
    let asks = console.is_interactive();
    if asks {
        // Nobody should answer questions about a session that can't start.
        appointment.require_booth()?;
    }
    if !asks || !appointment.look_alikes.is_empty() && !console.confirm(query(&appointment), false)? {
        appointment.require_distinct_id()?;
    }
    announce(&appointment, console);
    if asks && !options.pilot && !console.confirm("Start?", true)? {
        console.say("Nothing was started.");
        return Ok(());
    }
    let again = format!("run {} --participant {}", options.task, Console::quote(&appointment.script.participant));
    let outcome = appointment.present()?;
    report(&outcome, console);
    match (outcome.ending, options.pilot) {
        (Ending::Stopped, true) => console.next(format!("{again} --pilot")),
        (Ending::Stopped, false) => console.next(again),
        (Ending::Finished, false) if outcome.session.0 < outcome.session.1 => console.next(again),
        (_, true) => console.next(format!("check {}", options.task)),
        (_, false) => console.next("status"),
    }
    Ok(())
}

fn query(appointment: &Appointment) -> String {
    let (id, known) = (&appointment.script.participant, appointment.look_alikes.join(" and "));
    format!("This study already has {known}. Is {id} a different person?")
}

fn announce(appointment: &Appointment, console: &Console) {
    let script = &appointment.script;
    let (protocol, id) = (script.design.protocol(), &script.participant);
    let (done, planned, sessions) = (script.tally.done(), script.trials().len(), protocol.design.sessions);
    let who = match (script.is_first_visit, script.session) {
        (true, 1) => "new participant",
        (true, _) => "new on this computer",
        (false, _) => "returning participant",
    };
    let trials =
        if done == 0 { format!("{planned} trials") } else { format!("resuming after {done} of {planned} trials") };
    console.say(format!(
        "{}, participant {id}: {who}, session {} of {sessions} (slot {}, {trials}).",
        protocol.task(),
        script.session,
        script.plan.slot
    ));
    if appointment.origin == Origin::Pilot {
        console.say("This is a pilot: it is stored apart, and never analysed.");
    } else if script.is_first_visit && sessions > 1 {
        console.say(match script.session {
            1 => "If they did session 1 on another computer, stop now and add --session 2.",
            _ => "If their first session had another slot, stop now and add --slot with that number.",
        });
    }
    let (booth, geometry) = (appointment.booth, appointment.booth.geometry());
    let known =
        if booth.calibration.is_some() { "is taken to be" } else { "is not calibrated, so it is assumed to be" };
    if booth.calibration.is_some() || appointment.origin == Origin::Pilot {
        console.say(format!(
            "Monitor {} {known} {} cm wide and {} cm away.",
            booth.monitor, geometry.screen_width_cm, geometry.distance_cm
        ));
    }
    if !appointment.other_tasks.is_empty() {
        console.warn(format!("{id} has also taken part in {}.", appointment.other_tasks.iter().join(" and ")));
    }
    if script.is_first_visit && !appointment.same_slot.is_empty() {
        let others = appointment.same_slot.join(" and ");
        console.warn(format!(
            "slot {} is also that of {others}, so they get the same plan; --slot gives another.",
            script.plan.slot
        ));
    }
}

fn report(outcome: &Outcome, console: &Console) {
    let ((session, sessions), (done, planned)) = (outcome.session, outcome.trials);
    match outcome.ending {
        Ending::Declined => return console.say("The participant did not consent. Nothing was stored."),
        Ending::Stopped if done == 0 => return console.say("Stopped before the first trial was finished."),
        Ending::Stopped => console.say(format!("Stopped after {done} of {planned} trials.")),
        Ending::Finished => console.say(format!("Session {session} of {sessions} is finished: {planned} trials.")),
    }
    console.say(format!("They are saved in {}.", outcome.folder.display()));
    let Summary { responses, too_fast, timeouts, badly_timed, interrupted, dropped_frames, .. } = &outcome.summary;
    let line = |name: &str, text: String| console.say(format!("  {name:18}{text}"));
    line("Answers", responses.iter().map(|(response, count)| format!("{response}: {count}")).join(", "));
    let summary = &outcome.summary;
    let marked: [(&str, Count); 3] = [
        ("Same person", summary.same_correct),
        ("Different people", summary.different_correct),
        ("Catch trials", summary.catch),
    ];
    for (name, (right, all)) in marked.into_iter().filter(|(_, (_, all))| *all > 0) {
        line(name, format!("{right} of {all} right"));
    }
    if let Some(median) = summary.median_rt_ms {
        line("Response time", format!("median {median:.0} ms; {too_fast} too fast, {timeouts} too slow"));
    }
    line("Not counted", format!("{badly_timed} with a face off its time, {interrupted} interrupted"));
    match outcome.display.refresh_hz {
        Some(hz) => line("Display", format!("{hz:.2} Hz; {dropped_frames} dropped frames")),
        None => console.warn(NO_VSYNC),
    }
}
