//! A study with tiny stimuli, and a participant at a screen with a fake clock.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use facespace::log::{Display, RtMethod, Sitting, TrialRow, read_runs};
use facespace::protocol::{Design, Key, Protocol, Trial};
use facespace::session::{Ending, Input, Page, Screen, Session};
use facespace::stimuli::StimulusSet;
use facespace::study::{Lock, Origin, Study, Task, list_folder};
use facespace::workflow::run::{self, Options};
use image::{Rgba, RgbaImage};

use crate::common::Lab;

pub const SIMILARITY: &str = "task = 'similarity'\n[faces]\ncount = 8\n[design]\ntrials = 28\nsame_share = 0\n";
pub const SAME_DIFFERENT: &str = "task = 'same-different'\n[faces]\ncount = 8\n[design]\ntrials = 28\nsame_share = 0\n";

/// A set of flat pictures with these expressions, in two groups, beside a protocol called `t`.
pub fn lab_with(identities: usize, expressions: &[&str], protocol: &str) -> Lab {
    let lab = Lab::new();
    let mut table = String::from("image,identity,expression,group\n");
    for identity in 0..identities {
        for (look, expression) in expressions.iter().enumerate() {
            let image = format!("{identity:03}_{look}.png");
            let colour = Rgba([identity as u8, 200, 100 * look as u8, 255]);
            lab.write(&format!("stimuli/{image}"), facespace::stimuli::png_bytes(&RgbaImage::from_pixel(4, 6, colour)));
            table += &format!("{image},{identity:03},{expression},{}\n", ["a", "b"][identity % 2]);
        }
    }
    lab.write("stimuli/stimuli.csv", table);
    lab.write("protocols/t.toml", protocol);
    lab
}

pub fn lab(protocol: &str) -> Lab {
    lab_with(12, &["neutral", "happy"], protocol)
}

pub fn task(name: &str) -> Task {
    name.parse().unwrap()
}

pub fn study(lab: &Lab) -> Study {
    Study::open(lab.path("")).unwrap()
}

pub fn design(lab: &Lab, protocol: &str) -> facespace::Result<Design> {
    Design::new(&study(lab), Protocol::parse(&task("t"), protocol)?, StimulusSet::load(&study(lab))?)
}

pub fn options(participant: &str) -> Options {
    Options::new(task("t"), participant)
}

/// An error with its advice.
#[track_caller]
pub fn message<T>(result: facespace::Result<T>) -> String {
    let error = result.err().expect("it should be refused");
    format!("{error}\n{}", error.advice().unwrap_or(""))
}

pub fn saved_rows(lab: &Lab) -> Vec<TrialRow> {
    read_runs(&study(lab), Origin::Real, &task("t")).unwrap().into_iter().flat_map(|run| run.rows).collect()
}

pub fn logs_in(lab: &Lab, folder: &str) -> Vec<PathBuf> {
    let files = list_folder(&lab.path(folder)).unwrap();
    files.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "csv")).collect()
}

pub fn copy_files(from: &Lab, to: &Lab, folder: &str) {
    for path in list_folder(&from.path(folder)).unwrap() {
        to.write(&format!("{folder}/{}", path.file_name().unwrap().to_str().unwrap()), fs::read(&path).unwrap());
    }
}

/// Drives a session as the window does: with vsync, a frame's time is known one frame late.
pub struct Seat {
    pub session: Session,
    pub now: Duration,
    /// The time from one frame to the next.
    pub frame: Duration,
    /// Each screen that was drawn, and in how many frames.
    pub seen: Vec<(Screen, usize)>,
    has_vsync: bool,
    in_flight: Option<Duration>,
    _lock: Lock,
}

impl Seat {
    pub fn take(lab: &Lab, participant: &str) -> Self {
        Self::with(&study(lab), &options(participant), Some(60.0))
    }

    pub fn with(study: &Study, options: &Options, refresh_hz: Option<f64>) -> Self {
        let (mut session, _lock) = run::prepare(study, options).unwrap().into_session();
        let display = Display { refresh_hz, ..Display::default() };
        session
            .start(Some(Sitting { started: jiff::Timestamp::now(), program_version: "test".into(), display }))
            .unwrap();
        let frame = Duration::from_secs_f64(1.0 / refresh_hz.unwrap_or(2000.0));
        Self {
            session,
            now: Duration::ZERO,
            frame,
            seen: Vec::new(),
            has_vsync: refresh_hz.is_some(),
            in_flight: None,
            _lock,
        }
    }

    pub fn try_tick(&mut self) -> facespace::Result<()> {
        let drew = self.session.draw(self.now)?;
        match self.seen.last_mut() {
            Some((screen, frames)) if screen == self.session.screen() => *frames += usize::from(drew),
            _ => self.seen.push((self.session.screen().clone(), 1)),
        }
        self.now += self.frame;
        let appeared = drew.then_some(self.now);
        let known = if self.has_vsync { std::mem::replace(&mut self.in_flight, appeared) } else { appeared };
        known.map_or(Ok(()), |at| self.session.presented(at))
    }

    pub fn tick(&mut self) {
        self.try_tick().unwrap();
    }

    #[track_caller]
    pub fn until(&mut self, is_reached: impl Fn(&Session) -> bool) {
        for _ in 0..100_000 {
            self.tick();
            if is_reached(&self.session) {
                return;
            }
        }
        panic!("stuck at {:?}", self.session.screen());
    }

    pub fn give(&mut self, input: Input) {
        self.session.input(&input, self.now).unwrap();
    }

    pub fn press(&mut self, key: impl Into<Pressed>) {
        self.give(Input::press(key.into().0, RtMethod::WindowEvent));
    }

    /// Waits for a page and returns it.
    pub fn page(&mut self) -> Page {
        self.until(|session| matches!(session.screen(), Screen::Page(_)));
        self.tick();
        let Screen::Page(page) = self.session.screen() else { unreachable!() };
        page.clone()
    }

    /// Goes through any pages to the next trial that awaits an answer.
    pub fn next_trial(&mut self) -> Option<Trial> {
        while self.session.ending().is_none() {
            self.until(|session| session.awaited().is_some() || matches!(session.screen(), Screen::Page(_)));
            if let Some((trial, _)) = self.session.awaited() {
                return Some(*trial);
            }
            self.press(' ');
        }
        None
    }

    /// Answers up to this many trials, each with a key that depends on its number, and waits for each row.
    pub fn answer(&mut self, trials: usize) {
        for _ in 0..trials {
            let Some(trial) = self.next_trial() else { return };
            let (keys, saved) = (&self.session.script().plan.keys, self.session.rows().len());
            self.press(keys[trial.number % keys.len()]);
            self.until(|session| session.rows().len() > saved);
        }
    }

    pub fn finish(mut self) -> Vec<TrialRow> {
        self.answer(usize::MAX);
        assert_eq!(self.session.ending(), Some(Ending::Finished));
        self.session.into_rows()
    }
}

pub struct Pressed(Key);

impl From<char> for Pressed {
    fn from(character: char) -> Self {
        Self(Key::typing(character))
    }
}

impl From<Key> for Pressed {
    fn from(key: Key) -> Self {
        Self(key)
    }
}

/// The same cases on every run.
pub fn cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Replaces a few bytes at each of these places.
pub fn mangle(text: &[u8], edits: &[(proptest::sample::Index, usize, String)]) -> Vec<u8> {
    let mut bytes = text.to_vec();
    for (place, removed, inserted) in edits {
        let start = place.index(bytes.len() + 1);
        bytes.splice(start..(start + removed).min(bytes.len()), inserted.bytes());
    }
    bytes
}

pub fn edits() -> impl proptest::strategy::Strategy<Value = Vec<(proptest::sample::Index, usize, String)>> {
    let inserted = "[-0-9.,\"=\n\\[\\]{}é]{0,3}|9{19}|nan|inf|0";
    proptest::collection::vec((proptest::prelude::any::<proptest::sample::Index>(), 0..4_usize, inserted), 1..3)
}
