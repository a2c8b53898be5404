//! `run`: a participant's next or unfinished session.

#[cfg(not(feature = "window"))]
#[path = "no_window.rs"]
pub(super) mod window;
#[cfg(feature = "window")]
pub(super) use crate::window;

mod participant;

use std::path::PathBuf;

use itertools::Itertools;

use super::calibrate::ScreenOptions;
use crate::log::{Display, FrozenDesign, Run, Sidecar, Tally, read_runs, read_sidecars};
use crate::protocol::{Design, Phase, Phrase};
use crate::session::{Booth, Ending, Script, Session, Store, Summary};
use crate::study::{Access, Lock, Origin, Study, Task};
use crate::{Error, IoContext, Result};

/// Who is tested on what.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The protocol's name, such as similarity or same-different
    pub task: Task,
    /// The participant's id, such as P07
    #[arg(long, value_name = "ID")]
    pub participant: String,
    /// Which of the design's plans they get [default: the number that their id ends in, or the lowest unused]
    #[arg(long, value_name = "N")]
    pub slot: Option<u64>,
    /// Which session [default: their unfinished or next one]
    #[arg(long, value_name = "N")]
    pub session: Option<usize>,
    /// A try-out: marked on screen, stored apart, never analysed, and allowed without calibration
    #[arg(long)]
    pub pilot: bool,
    /// Use the id as typed, although it looks like another participant's
    #[arg(long)]
    pub new_participant: bool,
    /// The screen.
    #[command(flatten)]
    pub screen: ScreenOptions,
}

impl Options {
    /// This participant's next session, with nothing else set.
    pub fn new(task: Task, participant: &str) -> Self {
        let (participant, screen) = (participant.to_owned(), ScreenOptions::default());
        Self { task, participant, slot: None, session: None, pilot: false, new_participant: false, screen }
    }
}

/// A sitting that is ready to start. It holds the participant's lock, and has stored nothing yet.
#[derive(Debug)]
pub struct Appointment {
    /// Who and what, and how much of it is done.
    pub script: Script,
    /// Where it will be shown.
    pub booth: Booth,
    /// Whether it is a pilot.
    pub origin: Origin,
    /// Ids in this study that the new one may be a slip for.
    pub look_alikes: Vec<String>,
    /// The other tasks that this participant has done.
    pub other_tasks: Vec<Task>,
    /// Who else has this slot, and so the same plan.
    pub same_slot: Vec<String>,
    study: Study,
    store: Store,
    lock: Lock,
}

/// How a sitting went.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// What it was shown on.
    pub display: Display,
    /// Where the logs are.
    pub folder: PathBuf,
    /// The session, and how many the task has.
    pub session: (usize, usize),
    /// The session's trials that are done, and how many it has.
    pub trials: (usize, usize),
    /// The quality of the session so far.
    pub summary: Summary,
}

/// Runs the session in a window. An id that looks like another's is refused, unless `new_participant` is set.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    let appointment = prepare(study, options)?;
    appointment.require_distinct_id()?;
    appointment.present()
}

/// Whether this computer, and this build, can open a window.
pub fn has_display() -> bool {
    window::require_display().is_ok()
}

/// Works out what the participant is due for, and refuses whatever would spoil the data.
pub fn prepare(study: &Study, options: &Options) -> Result<Appointment> {
    let (task, id) = (&options.task, participant::checked_id(&options.participant)?);
    let design = Design::load(study, task)?;
    let booth = options.screen.booth()?;
    let lock = study.lock(Access::Session(&id))?;
    let origin = if options.pilot { Origin::Pilot } else { Origin::Real };
    let (frozen, sessions) = (FrozenDesign::of(&design)?, design.protocol().design.sessions);
    let mut runs = read_runs(study, origin, task)?;
    if !options.pilot {
        require_unchanged(task, &runs, &frozen)?;
    }
    runs.retain(|run| run.sidecar.design.changes(&frozen).is_empty());
    // A pilot may be done again and again.
    if options.pilot && participant::session(&id, options, &runs, sessions).is_err() {
        runs.clear();
    }
    let session = participant::session(&id, options, &runs, sessions)?;
    let plan = design.plan(participant::slot(&id, options, &runs)?)?;

    let is_first_visit = runs.iter().all(|run| run.sidecar.participant != id);
    let tally = Tally::of(&runs, &id, session);
    let others = runs.iter().map(|run| &run.sidecar).filter(|other| other.participant != id && !options.pilot);
    let same_slot =
        others.filter(|other| other.slot == plan.slot).map(|other| other.participant.clone()).dedup().collect();
    let known = if options.pilot { Vec::new() } else { participants_by_task(study)? };
    let other_tasks = known
        .iter()
        .filter(|(other, known)| *known == id && other != task)
        .map(|(other, _)| other.clone())
        .collect_vec();
    let is_new = is_first_visit && other_tasks.is_empty() && !options.new_participant;
    let alike = known.into_iter().map(|(_, known)| known).filter(|known| is_new && participant::look_alike(known, &id));
    let look_alikes = alike.unique().collect();

    let computer = gethostname::gethostname().to_string_lossy().into_owned();
    let sidecar = Sidecar { computer, ..Sidecar::new(&design, frozen, origin, &id, &plan, session) };
    let script = Script { design, plan, participant: id, session, tally, is_first_visit };
    runs.retain(|run| run.sidecar.participant == script.participant && run.sidecar.session == session);
    runs.iter().try_for_each(|run| require_same_plan(run, &script))?;
    // Added stimuli can change the practice faces, which the old run's sidecar would not list.
    let can_go_on = |old: &Sidecar| old.computer == sidecar.computer && old.design.images == sidecar.design.images;
    let unfinished = runs.into_iter().rfind(|run| can_go_on(&run.sidecar));
    let store = Store { folder: study.trials_dir(origin, task), sidecar, unfinished };
    if let Some(folder) = store.folder.ancestors().find(|folder| folder.is_dir()) {
        tempfile::tempfile_in(folder).cannot("write in", folder)?;
    }
    Ok(Appointment { script, booth, origin, look_alikes, other_tasks, same_slot, study: study.clone(), store, lock })
}

/// Refuses a design that differs from the one under which these runs were collected, naming what changed.
pub(super) fn require_unchanged(task: &Task, runs: &[Run], now: &FrozenDesign) -> Result<()> {
    let collected = runs.iter().filter(|run| !run.rows.is_empty()).map(|run| &run.sidecar.design);
    let changes = collected.unique_by(|design| &design.fingerprint).flat_map(|design| design.changes(now)).unique();
    Error::unless_empty(
        &format!("{task} has data, so its design is frozen, but this has changed"),
        &changes.collect_vec(),
        "Put it back as it was, or copy the protocol to a new name and collect that as a task of its own.",
    )
}

fn require_same_plan(run: &Run, script: &Script) -> Result<()> {
    let planned = |number: usize| {
        let trial = script.trials().get(number.checked_sub(1)?)?;
        Some(trial.images.map(|image| &script.design.set().stimuli()[image].image))
    };
    let mut shown = run.rows.iter().filter(|row| row.phase != Phase::Practice);
    let Some(row) = shown.find(|row| planned(row.trial) != Some([&row.image_a, &row.image_b])) else { return Ok(()) };
    Err(Error::new(
        format!("trial {} in {} is not the one in this participant's plan", row.trial, run.path.display()),
        format!(
            "Finish this session with the log as it was written, and with facespace {}.",
            run.sidecar.program_version
        ),
    ))
}

fn participants_by_task(study: &Study) -> Result<Vec<(Task, String)>> {
    let mut known = Vec::new();
    for task in study.tasks(&[Origin::Real])? {
        // This only feeds notes, so damage in another task mustn't keep a participant waiting. `status` names it.
        known.extend(
            read_sidecars(study, Origin::Real, &task)
                .unwrap_or_default()
                .into_iter()
                .map(|run| (task.clone(), run.participant)),
        );
    }
    Ok(known.into_iter().unique().collect())
}

impl Appointment {
    /// Refuses an id that may be a slip for a known one.
    pub fn require_distinct_id(&self) -> Result<()> {
        let Some(first) = self.look_alikes.first() else { return Ok(()) };
        Err(Error::new(
            format!(
                "the new id {} looks like {}, already in this study",
                self.script.participant,
                self.look_alikes.join(" and ")
            ),
            format!("For the same person, give --participant {first}. For someone else, add --new-participant."),
        ))
    }

    /// The state machine, for driving without a window. Keep the lock for as long as it runs.
    pub fn into_session(self) -> (Session, Lock) {
        (Session::new(self.script, Some(self.store)), self.lock)
    }

    /// Refuses a computer without a display, or a real session on a monitor that isn't calibrated.
    pub fn require_booth(&self) -> Result<()> {
        window::require_display()?;
        if self.booth.calibration.is_some() || self.origin != Origin::Real {
            return Ok(());
        }
        let monitor = self.booth.monitor;
        Err(Error::new(
            format!("monitor {monitor} of this computer is not calibrated, so the faces' size would be unknown"),
            "Run `facespace calibrate` once, or give --screen-width-cm and --distance-cm. A --pilot needs neither.",
        ))
    }

    /// Opens the window, and returns when the sitting is over.
    pub fn present(self) -> Result<Outcome> {
        self.require_booth()?;
        let (study, origin, booth, folder) = (self.study.clone(), self.origin, self.booth, self.store.folder.clone());
        let script = self.script.clone();
        let (protocol, id) = (script.design.protocol(), &script.participant);
        let banner = (origin == Origin::Pilot).then(|| script.say(Phrase::Pilot));
        let new_run = self.store.sidecar.run.clone();
        let (session, _lock) = self.into_session();
        let (ending, display) = window::present(session, script.design.set().read_images()?, booth, banner)?;

        let mut runs = read_runs(&study, origin, protocol.task())?;
        runs.retain(|run| run.sidecar.participant == *id && run.sidecar.session == script.session);
        if origin == Origin::Pilot && script.tally.done() == 0 && runs.iter().any(|run| run.sidecar.run == new_run) {
            runs.retain(|run| run.sidecar.run == new_run);
        }
        Ok(Outcome {
            ending,
            display,
            folder,
            session: (script.session, protocol.design.sessions),
            trials: (Tally::of(&runs, id, script.session).done(), script.trials().len()),
            summary: Summary::of(runs.iter().flat_map(|run| &run.rows), protocol),
        })
    }
}
