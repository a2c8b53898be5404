//! From the window's events to a session's inputs, each with the best time that there is for it.

use std::time::Instant;

use bevy::prelude::*;
use bevy::winit::RawWinitWindowEvent;
use winit::event::{ElementState, KeyEvent, MouseButton, WindowEvent};
use winit::keyboard::{Key as Typed, NamedKey, PhysicalKey};

use super::Work;
use super::page::Clickable;
#[cfg(target_os = "linux")]
use super::raw_keys::RawKeys;
use crate::log::RtMethod;
use crate::protocol::Key;
use crate::session::{Input, Press};

/// What has happened and not yet been dealt with.
#[derive(Resource, Default)]
pub(super) struct Heard(pub Vec<(Input, Instant)>);

/// The sources of key times.
pub(super) struct KeyClock {
    /// When this update began, which is as soon as the event loop had an event.
    woke: Instant,
    #[cfg(target_os = "linux")]
    raw: Option<RawKeys>,
}

impl KeyClock {
    /// Whether keys are timed even while this thread is busy drawing.
    pub fn is_independent(&self) -> bool {
        cfg_select! {
            target_os = "linux" => { self.raw.is_some() }
            _ => { false }
        }
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn time_of(&mut self, key: PhysicalKey) -> (Instant, RtMethod) {
        #[cfg(target_os = "linux")]
        if let Some((raw, code)) =
            self.raw.as_mut().zip(winit::platform::scancode::PhysicalKeyExtScancode::to_scancode(key))
            && let Some(at) = raw.time_of(code)
        {
            return (at.min(self.woke), RtMethod::X11Raw);
        }
        (self.woke, RtMethod::WindowEvent)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Heard>()
        .insert_non_send(KeyClock {
            woke: Instant::now(),
            #[cfg(target_os = "linux")]
            raw: RawKeys::listen(),
        })
        .add_systems(First, |mut clock: NonSendMut<KeyClock>| clock.woke = Instant::now())
        .add_systems(Update, listen.in_set(Work::Listen));
}

fn listen(
    mut events: MessageReader<RawWinitWindowEvent>,
    mut clock: NonSendMut<KeyClock>,
    mut heard: ResMut<Heard>,
    window: Single<&Window>,
    choices: Query<(&Clickable, &ComputedNode, &UiGlobalTransform, &InheritedVisibility)>,
) {
    let clicked = || {
        let cursor = window.physical_cursor_position()?;
        let mut shown = choices.iter().filter(|(.., visibility)| visibility.get());
        shown.find(|(_, node, transform, _)| node.contains_point(**transform, cursor)).map(|(choice, ..)| choice.0)
    };
    for RawWinitWindowEvent { event, .. } in events.read() {
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat =>
            {
                let (at, timed) = clock.time_of(event.physical_key);
                let text = event.text.as_deref().unwrap_or("").to_owned();
                heard.0.push((Input::Press(Press { keys: meanings(event), text, timed }), at));
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Left, .. } => {
                heard.0.extend(clicked().map(|key| (Input::Click(key), clock.woke)));
            }
            WindowEvent::Focused(false) | WindowEvent::Occluded(true) => heard.0.push((Input::FocusLost, clock.woke)),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => heard.0.push((Input::Close, clock.woke)),
            _ => {}
        }
    }
    #[cfg(target_os = "linux")]
    if let KeyClock { woke, raw: Some(raw) } = &mut *clock {
        raw.forget_old(*woke);
    }
}

/// What is printed on a key: what it types, and its digit, whatever Shift, NumLock or the layout make of that.
fn meanings(event: &KeyEvent) -> Vec<Key> {
    let typed = match &event.logical_key {
        Typed::Character(text) => text.chars().next().map(Key::typing),
        Typed::Named(NamedKey::Space) => Some(Key::Space),
        Typed::Named(NamedKey::Enter) => Some(Key::Enter),
        Typed::Named(NamedKey::Backspace) => Some(Key::Backspace),
        Typed::Named(NamedKey::Escape) => Some(Key::Escape),
        Typed::Named(NamedKey::ArrowLeft) => Some(Key::Left),
        Typed::Named(NamedKey::ArrowRight) => Some(Key::Right),
        Typed::Named(NamedKey::ArrowUp) => Some(Key::Up),
        Typed::Named(NamedKey::ArrowDown) => Some(Key::Down),
        _ => None,
    };
    let place = match event.physical_key {
        PhysicalKey::Code(code) => format!("{code:?}"),
        PhysicalKey::Unidentified(_) => String::new(),
    };
    // Keyboards for other scripts also carry the Latin letters, in their American places.
    let is_latin = matches!(typed, Some(Key::Char(character)) if character < '\u{250}');
    let printed = place
        .strip_prefix("Digit")
        .or(place.strip_prefix("Numpad"))
        .or(place.strip_prefix("Key").filter(|_| !is_latin));
    typed.into_iter().chain(printed.and_then(|name| name.parse().ok()).map(Key::typing)).collect()
}
