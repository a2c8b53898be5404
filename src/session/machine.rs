//! The state machine that a person at a window, a simulated observer and a test with a fake clock all drive.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::pace::Pace;
use super::script::{DECLINE, STOP, Step};
use super::showing::Showing;
use super::{Input, Page, Screen, Script, Store};
use crate::log::{LogFile, Sitting, Status, TrialRow};
use crate::protocol::{Key, Phrase, Trial};
use crate::{Error, Result};

const LONGEST_TYPED_ANSWER: usize = 200;

/// How a sitting ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every trial of the session is done.
    Finished,
    /// Stopped early; `run` goes on from there.
    Stopped,
    /// The participant did not consent, and nothing was stored.
    Declined,
}

/// Something that takes the screen from a page or a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Interruption {
    FocusLost,
    Escape,
    Close,
}

/// One sitting. Times count from its start.
///
/// For each frame, call [`Self::draw`], show [`Self::screen`], and report with [`Self::presented`] when it appeared.
/// Pass on what the participant does with [`Self::input`]. After an error, show nothing more.
#[derive(Debug)]
pub struct Session {
    script: Script,
    /// What is left to do; the first is being done.
    steps: VecDeque<Step>,
    showing: Option<Showing>,
    /// On screen, or waiting for an answered trial to be saved.
    interruption: Option<Interruption>,
    /// The row of the trial that Escape cut short, which is written only if the session goes on.
    cut_short: Option<TrialRow>,
    screen: Screen,
    picture: u64,
    drawn_picture: u64,
    pace: Pace,
    sitting: Option<Sitting>,
    store: Option<Store>,
    log: Option<LogFile>,
    answers: BTreeMap<String, String>,
    rows: Vec<TrialRow>,
    declined: bool,
}

impl Session {
    /// A sitting that has not started. Without a store its rows are only kept in memory.
    pub fn new(script: Script, store: Option<Store>) -> Self {
        let steps = script.steps();
        // The first page can be shown while the display is still being measured.
        let first = steps.iter().find(|step| !matches!(step, Step::OpenLog)).and_then(Step::page);
        Self {
            screen: first.cloned().map_or(Screen::Blank, Screen::Page),
            rows: Vec::with_capacity(script.trials().len()),
            script,
            steps,
            showing: None,
            interruption: None,
            cut_short: None,
            picture: 1,
            drawn_picture: 0,
            pace: Pace::default(),
            sitting: None,
            store,
            log: None,
            answers: BTreeMap::new(),
            declined: false,
        }
    }

    /// Starts, on a display whose refresh rate has been measured. A simulated observer has none.
    pub fn start(&mut self, sitting: Option<Sitting>) -> Result<()> {
        self.pace.refresh_hz = sitting.as_ref().and_then(|sitting| sitting.display.refresh_hz);
        self.sitting = sitting;
        self.show_step(None)
    }

    /// What is being run, and how far it has come.
    pub fn script(&self) -> &Script {
        &self.script
    }

    /// The display that it started on.
    pub fn sitting(&self) -> Option<&Sitting> {
        self.sitting.as_ref()
    }

    /// What to show.
    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    /// This sitting's rows.
    pub fn rows(&self) -> &[TrialRow] {
        &self.rows
    }

    /// This sitting's rows, to keep.
    pub fn into_rows(self) -> Vec<TrialRow> {
        self.rows
    }

    /// The trial that awaits an answer, and the moment from which the answer is timed.
    pub fn awaited(&self) -> Option<(&Trial, Duration)> {
        let showing = self.showing.as_ref().filter(|showing| !showing.is_answered() && !showing.is_past_its_faces())?;
        Some((&showing.trial, showing.last_face_onset()?))
    }

    /// `Some` once there is nothing more to show.
    pub fn ending(&self) -> Option<Ending> {
        let is_done = self.script.tally.done() >= self.script.trials().len();
        self.steps.is_empty().then_some(match (self.declined, is_done) {
            (true, _) => Ending::Declined,
            (_, true) => Ending::Finished,
            _ => Ending::Stopped,
        })
    }

    /// Moves on if it is time, and says whether to draw a frame: always if frames are counted, else only a new picture.
    pub fn draw(&mut self, now: Duration) -> Result<bool> {
        let protocol = self.script.design.protocol();
        if let Some(showing) = &mut self.showing
            && showing.is_stage_over(protocol, &self.pace, now)
        {
            if !showing.is_resting() {
                showing.go_on(protocol);
                let screen = showing.screen(&self.script);
                self.show(screen);
            } else if showing.is_saved {
                let previous = showing.trial;
                self.show_step(Some(previous))?;
            }
        }
        let draws = self.pace.refresh_hz.is_some() || self.drawn_picture != self.picture;
        if draws {
            self.pace.drawn(self.picture, now);
            self.drawn_picture = self.picture;
        }
        Ok(draws)
    }

    /// When timing by the clock: when [`Self::draw`] next has something to do, unless there is input first.
    pub fn due(&self) -> Option<Duration> {
        if self.drawn_picture != self.picture {
            return Some(Duration::ZERO);
        }
        self.showing.as_ref()?.due(self.script.design.protocol(), &self.pace)
    }

    /// The oldest frame that was drawn has appeared. A trial is saved here, once its faces are off the screen.
    pub fn presented(&mut self, at: Duration) -> Result<()> {
        let Some(((picture, dropped), showing)) = self.pace.presented(at).zip(self.showing.as_mut()) else {
            return Ok(());
        };
        showing.presented(picture, at, dropped);
        if showing.is_ready_to_save() {
            showing.is_saved = true;
            let status = showing.status(self.script.design.protocol(), &self.pace);
            let row = showing.row(&self.script, &self.pace, self.log.as_ref().map_or(1, LogFile::sitting), status);
            self.save(row)?;
            if let Some(waiting) = self.interruption.take() {
                self.interrupt(waiting)?;
            }
        }
        Ok(())
    }

    /// Something happened at this moment.
    pub fn input(&mut self, input: &Input, at: Duration) -> Result<()> {
        match (input, &mut self.showing) {
            (Input::Close, _) => self.interrupt(Interruption::Close),
            (Input::FocusLost, Some(_)) => self.interrupt(Interruption::FocusLost),
            _ if input.keys().contains(&Key::Escape) => self.interrupt(Interruption::Escape),
            (_, Some(showing)) => {
                showing.respond(input, at, &self.script);
                Ok(())
            }
            // A page that nobody has seen yet can't be answered.
            (_, None) if self.drawn_picture != self.picture => Ok(()),
            (_, None) => self.answer_page(input),
        }
    }

    fn show(&mut self, screen: Screen) {
        self.screen = screen;
        self.picture += 1;
    }

    /// Shows the first step that has something to show. `previous` is the trial that has just ended.
    fn show_step(&mut self, previous: Option<Trial>) -> Result<()> {
        self.showing = None;
        while let Some(step) = self.steps.front_mut() {
            if let Some(page) = step.page().cloned() {
                self.show(Screen::Page(page));
                return Ok(());
            }
            match step {
                Step::Block(waiting) if !waiting.is_empty() => {
                    // The plan keeps identities apart; among trials that are shown again, that is done here.
                    let is_apart = |trial: &Trial| previous.is_none_or(|previous| !previous.shares_identity(trial));
                    if self.script.tally.attempts(waiting[0].number) > 0 {
                        let first_apart = waiting.iter().position(is_apart).unwrap_or(0);
                        waiting.swap(0, first_apart);
                    }
                    let showing =
                        Showing::new(waiting[0], self.script.design.protocol(), self.picture + 1, previous.is_none());
                    self.show(showing.screen(&self.script));
                    self.showing = Some(showing);
                    return Ok(());
                }
                Step::OpenLog => {
                    let answers = std::mem::take(&mut self.answers);
                    let store = self.store.take().zip(self.sitting.clone());
                    self.log = store.map(|(store, sitting)| store.open(sitting, answers)).transpose()?;
                }
                _ => {}
            }
            self.steps.pop_front();
        }
        Ok(())
    }

    /// Writes the row of the block's first trial, and sends that trial to the block's end if it must be shown again.
    fn save(&mut self, row: TrialRow) -> Result<()> {
        if let Some(log) = &self.log {
            log.append(&row)?;
        }
        self.script.tally.add(&row);
        if let Some(Step::Block(waiting)) = self.steps.front_mut() {
            let again = waiting.pop_front().filter(|trial| !self.script.tally.is_done(trial.number));
            waiting.extend(again);
        }
        self.rows.push(row);
        require_usable_timing(&self.rows)
    }

    fn interrupt(&mut self, interruption: Interruption) -> Result<()> {
        let spoils_a_face = interruption == Interruption::FocusLost;
        if let Some(showing) = self.showing.as_ref().filter(|showing| !showing.is_saved) {
            if showing.is_past_its_faces() || showing.is_answered() && !spoils_a_face {
                self.interruption = self.interruption.max(Some(interruption));
                return Ok(());
            }
            if showing.has_shown_a_face() {
                let status = if spoils_a_face { Status::FocusLost } else { Status::Interrupted };
                let row = showing.row(&self.script, &self.pace, self.log.as_ref().map_or(1, LogFile::sitting), status);
                if spoils_a_face { self.save(row)? } else { self.cut_short = Some(row) }
            }
        }
        self.showing = None;
        self.interruption = self.interruption.max(Some(interruption));
        // On the closing page there is nothing left to lose, so Escape needs no question.
        match self.interruption {
            Some(Interruption::FocusLost) => self.show(Screen::Page(self.script.paused_page())),
            Some(Interruption::Escape) if self.steps.len() > 1 => {
                self.show(Screen::Page(self.script.confirm_stop_page()))
            }
            _ => self.steps.clear(),
        }
        Ok(())
    }

    fn answer_page(&mut self, input: &Input) -> Result<()> {
        let Screen::Page(page) = &self.screen else { return Ok(()) };
        let offered = |key: &Key| page.choices.iter().find(|choice| choice.key == *key);
        let chosen = input.keys().iter().find_map(offered);
        // Space goes on from any page, and is only a letter once typing has begun.
        let skips = page.typed.as_deref() == Some("") && input.keys().contains(&Key::Space);
        let Some(key) = chosen.map(|choice| choice.key).or(skips.then_some(Key::Space)) else {
            self.type_on_page(input);
            return Ok(());
        };
        match (self.interruption.take(), self.steps.front()) {
            (Some(_), _) if key == STOP => self.steps.clear(),
            (Some(_), _) => self.cut_short.take().map_or(Ok(()), |row| self.save(row))?,
            (None, Some(Step::Consent(_))) if key == DECLINE => {
                self.declined = true;
                self.steps = [Step::Read(self.script.last_page(Phrase::Declined))].into();
            }
            (None, step) => {
                if let Some(Step::Question(question, _)) = step {
                    let answer =
                        page.typed.as_ref().or(chosen.filter(|_| key != Key::Space).map(|choice| &choice.label));
                    let answer = answer.map(|answer| answer.trim().to_owned()).filter(|answer| !answer.is_empty());
                    self.answers.extend(answer.map(|answer| (question.name.clone(), answer)));
                }
                self.steps.pop_front();
            }
        }
        self.show_step(None)
    }

    fn type_on_page(&mut self, input: &Input) {
        let (Input::Press(press), Screen::Page(Page { typed: Some(typed), .. })) = (input, &mut self.screen) else {
            return;
        };
        if press.keys.contains(&Key::Backspace) {
            typed.pop();
        } else if typed.chars().count() < LONGEST_TYPED_ANSWER {
            typed.extend(press.text.chars().filter(|character| !character.is_control()));
        }
    }
}

/// Stops a sitting whose display is spoiling most trials, before it has used up the participant's hour.
fn require_usable_timing(rows: &[TrialRow]) -> Result<()> {
    const WATCHED: usize = 20;
    const MOST_SPOILED: usize = 14;
    let spoiled = rows.iter().rev().take(WATCHED).filter(|row| row.status == Status::BadTiming).count();
    if spoiled <= MOST_SPOILED {
        return Ok(());
    }
    Err(Error::new(
        format!(
            "the session was stopped: the faces of {spoiled} of the last {WATCHED} trials were not shown for their set time"
        ),
        "Close other programs, and see what `facespace check` says of the display. The same command then goes on from here.",
    ))
}
