//! The times of key presses under X11, taken on a thread that drawing never holds up.
//!
//! These events come from every window, so they are used only to time the presses that ours receives, and are not kept.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt, Device, XIEventMask};
use x11rb::rust_connection::{PollMode, RustConnection, Stream};

/// X numbers keys from 8, and Linux from 0.
const KEYCODE_OFFSET: u32 = 8;

pub(super) struct RawKeys {
    presses: Receiver<(u32, Instant)>,
    recent: Vec<(u32, Instant)>,
}

impl RawKeys {
    /// `None` under Wayland, or if the X server has no XInput 2.
    pub fn listen() -> Option<Self> {
        if std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty()) {
            return None;
        }
        let (connection, screen) = x11rb::connect(None).ok()?;
        connection.xinput_xi_query_version(2, 1).ok()?.reply().ok()?;
        let mask = xinput::EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![XIEventMask::RAW_KEY_PRESS] };
        connection.xinput_xi_select_events(connection.setup().roots[screen].root, &[mask]).ok()?.check().ok()?;
        let (sender, presses) = channel();
        thread::spawn(move || forward(&connection, &sender));
        Some(Self { presses, recent: Vec::new() })
    }

    /// When the key that the window has just heard went down.
    pub fn time_of(&mut self, scancode: u32) -> Option<Instant> {
        const PATIENCE: Duration = Duration::from_millis(5);
        self.recent.extend(self.presses.try_iter());
        loop {
            if let Some(index) = self.recent.iter().rposition(|&(code, _)| code == scancode + KEYCODE_OFFSET) {
                return Some(self.recent.remove(index).1);
            }
            self.recent.push(self.presses.recv_timeout(PATIENCE).ok()?);
        }
    }

    /// Forgets the presses that the window would have heard by now if they had been meant for it.
    pub fn forget_old(&mut self, heard_until: Instant) {
        const LATEST_DELIVERY: Duration = Duration::from_millis(100);
        self.recent.extend(self.presses.try_iter());
        self.recent.retain(|&(_, at)| at + LATEST_DELIVERY > heard_until);
    }
}

/// The server stamps each press to the millisecond, and arrival is finer but can be late. The quickest recent delivery
/// ties the two clocks together, which puts a ceiling on how late a press can have been.
fn forward(connection: &RustConnection, presses: &Sender<(u32, Instant)>) -> Option<()> {
    const REMEMBERED: usize = 64;
    ask_for_priority();
    let mut earlier: VecDeque<(u32, Instant)> = VecDeque::new();
    loop {
        connection.stream().poll(PollMode::Readable).ok()?;
        let mut woke = Some(Instant::now());
        while let Some(event) = connection.poll_for_event().ok()? {
            // Only the first event is known to have been there on waking.
            let arrived = woke.take().unwrap_or_else(Instant::now);
            let Event::XinputRawKeyPress(press) = event else { continue };
            let ceiling = |&(stamp, at): &(u32, Instant)| {
                at + Duration::from_millis(u64::from(press.time.wrapping_sub(stamp)) + 1)
            };
            presses.send((press.detail, earlier.iter().map(ceiling).fold(arrived, Instant::min))).ok()?;
            earlier.push_front((press.time, arrived));
            earlier.truncate(REMEMBERED);
        }
    }
}

/// Lets this thread run ahead of the drawing that the same key sets off. The system refuses most users, which is harmless.
#[expect(unsafe_code, reason = "the standard library can't set a thread's priority")]
fn ask_for_priority() {
    const THIS_THREAD: c_int = 0;
    const SCHED_FIFO: c_int = 1;
    // SAFETY: Linux reads `sched_param` as a single int, which the reference keeps valid for the call.
    unsafe extern "C" {
        safe fn sched_setscheduler(thread: c_int, policy: c_int, priority: &c_int) -> c_int;
    }
    sched_setscheduler(THIS_THREAD, SCHED_FIFO, &1);
}
