//! An X server of the test's own, with a keyboard, a mouse and eyes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt, ImageFormat, InputFocus, MapState};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use crate::booth::logs_in;
use crate::common::{Lab, Row};

// Places on the keyboard, by what an American one has there.
pub const ESCAPE: u8 = 9;
pub const DIGITS: [u8; 5] = [10, 11, 12, 13, 14];
pub const Q: u8 = 24;
pub const Y: u8 = 29;
pub const S: u8 = 39;
pub const D: u8 = 40;
pub const N: u8 = 57;
pub const SPACE: u8 = 65;
pub const CAPS_LOCK: u8 = 66;
pub const NUM_LOCK: u8 = 77;
pub const PAD: [u8; 5] = [87, 88, 89, 83, 84];

pub const GEOMETRY: [&str; 4] = ["--screen-width-cm", "53.1", "--distance-cm", "57"];

/// Drawing in software takes every core, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());

/// A process that ends with the test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Process {
    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    /// Waits for the end, and returns whether it succeeded and all that it printed.
    pub fn end(mut self) -> (bool, String) {
        wait_for("the program to end", || self.has_ended().then_some(()));
        let out = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        let printed = out + &std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        assert!(!printed.contains("panic"), "{printed}");
        (self.0.wait().unwrap().success(), printed)
    }
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(30), "waited in vain for {what}");
        sleep(Duration::from_millis(10));
    }
}

pub struct Desktop {
    x: RustConnection,
    root: u32,
    display: String,
    _server: Process,
    _turn: MutexGuard<'static, ()>,
}

impl Desktop {
    pub fn new(size: &str) -> Self {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", &format!("{size}x24")]);
        let mut server =
            Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let display =
            format!(":{}", BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap());
        let (x, screen) = x11rb::connect(Some(&display)).unwrap();
        Self { root: x.setup().roots[screen].root, x, display, _server: server, _turn }
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        let piped =
            command.env("DISPLAY", &self.display).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Process(piped.spawn().unwrap())
    }

    /// Starts a command, and gives its window the keyboard.
    pub fn open(&self, command: &mut Command) -> Process {
        wait_for("the last window to go", || self.window().is_none().then_some(()));
        let mut process = self.spawn(command);
        if !wait_for("a window", || if process.has_ended() { Some(false) } else { self.window().map(|_| true) }) {
            panic!("no window opened: {}", process.end().1);
        }
        self.focus(true);
        process
    }

    /// Runs task `t` in a small window.
    pub fn run(&self, lab: &Lab, participant: &str) -> Process {
        self.open(lab.command(&["run", "t", "--participant", participant, "--windowed", "640x480"]).args(GEOMETRY))
    }

    fn window(&self) -> Option<u32> {
        let is_shown = |&window: &u32| {
            self.x
                .get_window_attributes(window)
                .unwrap()
                .reply()
                .is_ok_and(|window| window.map_state == MapState::VIEWABLE)
        };
        self.x.query_tree(self.root).unwrap().reply().unwrap().children.into_iter().find(is_shown)
    }

    pub fn focus(&self, has_it: bool) {
        let window = if has_it { self.window().unwrap() } else { x11rb::NONE };
        self.x.set_input_focus(InputFocus::NONE, window, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    }

    fn fake(&self, event: u8, detail: u8, (x, y): (i16, i16)) {
        self.x.xtest_fake_input(event, detail, 0, self.root, x, y, 0).unwrap().check().unwrap();
    }

    pub fn hold(&self, key: u8, down: bool) {
        self.fake(if down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT }, key, (0, 0));
    }

    pub fn press(&self, key: u8) {
        self.hold(key, true);
        self.hold(key, false);
    }

    pub fn click(&self, at: (i16, i16)) {
        self.fake(xproto::MOTION_NOTIFY_EVENT, 0, at);
        self.fake(xproto::BUTTON_PRESS_EVENT, 1, at);
        self.fake(xproto::BUTTON_RELEASE_EVENT, 1, at);
    }

    pub fn layout(&self, name: &str) {
        assert!(self.spawn(Command::new("setxkbmap").arg(name)).end().0);
    }

    /// What the window shows, or the screen if there is none.
    pub fn look(&self) -> RgbImage {
        let window = self.window().unwrap_or(self.root);
        let size = self.x.get_geometry(window).unwrap().reply().unwrap();
        let image = self
            .x
            .get_image(ImageFormat::Z_PIXMAP, window, 0, 0, size.width, size.height, !0)
            .unwrap()
            .reply()
            .unwrap();
        let pixels = image.data.chunks(4).flat_map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect();
        RgbImage::from_raw(size.width.into(), size.height.into(), pixels).unwrap()
    }

    /// Presses Space until a face is on the screen, and returns that screen.
    pub fn go_to_a_face(&self) -> RgbImage {
        wait_for("a face", || {
            self.press(SPACE);
            Some(self.look()).filter(|screen| coloured_area(screen).is_some())
        })
    }

    /// Presses Space and this key by turns until the log has one more row. `false` if the program ends first.
    pub fn answer(&self, process: &mut Process, lab: &Lab, task: &str, key: u8) -> bool {
        let lines =
            || logs_in(lab, &format!("data/{task}")).iter().map(|log| lab.read(log).lines().count() - 1).sum::<usize>();
        let before = lines();
        wait_for("a row", || {
            if lines() > before || process.has_ended() {
                return Some(lines() > before);
            }
            self.press(SPACE);
            self.press(key);
            None
        })
    }
}

/// The left, top, width and height of all that is not grey. Text is grey, and faces are not.
pub fn coloured_area(screen: &RgbImage) -> Option<[u32; 4]> {
    let coloured = screen.enumerate_pixels().filter(|(.., Rgb([red, green, blue]))| red != green || green != blue);
    let corners = coloured.map(|(x, y, _)| [x, y, x, y]);
    let [left, top, right, bottom] =
        corners.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])?;
    Some([left, top, right - left + 1, bottom - top + 1])
}

pub fn logged(lab: &Lab, task: &str) -> Vec<Row> {
    logs_in(lab, &format!("data/{task}")).iter().flat_map(|log| lab.rows(log)).collect()
}
