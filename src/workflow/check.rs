//! `check`: audits stimuli, protocols, plans and the display before anyone is tested.

use std::time::Duration;

use super::calibrate::ScreenOptions;
use super::run::{has_display, require_unchanged, window};
use crate::Result;
use crate::log::{Display, FrozenDesign, Tally, read_runs};
use crate::protocol::{Audit, Design, Protocol};
use crate::session::{Booth, Script, require_room};
use crate::stimuli::StimulusSet;
use crate::study::{Origin, Study, Task};

/// What to check.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// One protocol [default: all of the study's own, or else the paper's two]
    pub task: Option<Task>,
    /// Don't open a window to measure the display
    #[arg(long)]
    pub no_display: bool,
    /// The screen.
    #[command(flatten)]
    pub screen: ScreenOptions,
}

/// What was found.
#[derive(Debug)]
pub struct Outcome {
    /// The stimuli, every one of which was read.
    pub set: StimulusSet,
    /// Their width and height.
    pub image_px: [u32; 2],
    /// Each task, or why it can't be run.
    pub tasks: Vec<(Task, Result<Checked>)>,
    /// The monitor and its calibration.
    pub booth: Booth,
    /// The display.
    pub screen: Screen,
}

/// A task that can be run.
#[derive(Debug)]
pub struct Checked {
    /// Its design.
    pub design: Design,
    /// What its plans hold.
    pub audit: Audit,
    /// Whether it has real data, which the design still matches.
    pub is_frozen: bool,
}

/// What became of measuring the display.
#[derive(Debug)]
pub enum Screen {
    /// Not asked for, or this computer has none.
    NotMeasured,
    /// The display, and the times between its frames.
    Measured(Display, Vec<Duration>),
    /// A session would not start, for this reason.
    Unusable(crate::Error),
}

/// Checks everything, and changes nothing.
pub fn run(study: &Study, options: &Options) -> Result<Outcome> {
    let (protocols, set) = (protocols(study, options)?, StimulusSet::load(study)?);
    let image_px = set.read_images().map(|images| [images.width, images.height])?;
    let check = |protocol: Result<Protocol>| {
        let design = Design::new(study, protocol?, set.clone())?;
        let runs = read_runs(study, Origin::Real, design.protocol().task())?;
        let is_frozen = runs.iter().any(|run| !run.rows.is_empty());
        if is_frozen {
            require_unchanged(design.protocol().task(), &runs, &FrozenDesign::of(&design)?)?;
        }
        Ok(Checked { audit: design.audit()?, design, is_frozen })
    };
    let mut tasks: Vec<_> = protocols.into_iter().map(|(task, protocol)| (task, check(protocol))).collect();
    let booth = options.screen.booth()?;
    let mut screen = Screen::NotMeasured;
    if !options.no_display && has_display() {
        let (mut pages, mut legend) = (Vec::new(), Vec::new());
        for Checked { design, .. } in tasks.iter().filter_map(|(_, checked)| checked.as_ref().ok()) {
            let (design, plan, tally) = (design.clone(), design.plan(1)?, Tally::default());
            let script = Script { design, plan, participant: String::new(), session: 1, tally, is_first_visit: true };
            pages.extend(script.pages());
            legend = script.legend();
        }
        screen = window::survey(booth, pages, legend)
            .map_or_else(Screen::Unusable, |(display, frames)| Screen::Measured(display, frames));
    }
    if let Screen::Measured(display, _) = &screen {
        for (_, checked) in &mut tasks {
            let needed =
                |ok: &Checked| booth.geometry().trial_pixels(ok.design.protocol(), image_px, display.screen_px[0]);
            if let Ok(Err(error)) = checked.as_ref().map(|ok| require_room(needed(ok), display.window_px)) {
                *checked = Err(error);
            }
        }
    }
    Ok(Outcome { set, image_px, tasks, booth, screen })
}

fn protocols(study: &Study, options: &Options) -> Result<Vec<(Task, Result<Protocol>)>> {
    if let Some(task) = &options.task {
        return Ok(vec![(task.clone(), Ok(Protocol::load(study, task)?))]);
    }
    let all = Protocol::tasks(study)?
        .into_iter()
        .filter_map(|task| Some((task.clone(), Protocol::find(study, &task).transpose()?)));
    let collected = study.tasks(&[Origin::Real])?;
    let is_own = |task: &Task| collected.contains(task) || study.protocols_dir().join(format!("{task}.toml")).exists();
    let (own, mut shipped): (Vec<_>, Vec<_>) = all.partition(|(task, _)| is_own(task));
    shipped.retain(|(task, protocol)| protocol.as_ref().is_ok_and(|protocol| protocol.kind.as_str() == task.as_str()));
    Ok(if own.is_empty() { shipped } else { own })
}
