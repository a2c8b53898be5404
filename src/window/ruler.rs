//! A ruler and a bank card's outline, to check a screen's stated width against.

use bevy::prelude::*;

use super::Work;
use super::app::{Exit, Place};
use super::frames::Alarm;
use super::input::Heard;
use super::page::spawn_page;
use super::theme::{Theme, whole_window};
use crate::protocol::Key;
use crate::session::{Choice, Input, Page};

const RULER_CM: u32 = 10;
/// ISO/IEC 7810, ID-1.
const CARD_CM: [f32; 2] = [8.56, 5.398];
const WRONG: Key = Key::Char('n');

#[derive(Component)]
struct Ruler;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (decide.in_set(Work::Decide), draw.run_if(resource_changed::<Theme>).in_set(Work::Show)));
}

fn decide(mut heard: ResMut<Heard>, alarm: Res<Alarm>, mut exit: Exit<bool>) {
    alarm.set(std::time::Instant::now() + std::time::Duration::from_millis(100));
    for (input, _) in heard.0.drain(..) {
        if input.keys().contains(&Key::Space) {
            exit.with(Ok(true));
        } else if input == Input::Close || input.keys().iter().any(|key| [WRONG, Key::Escape].contains(key)) {
            exit.with(Ok(false));
        }
    }
}

fn draw(place: Res<Place>, theme: Res<Theme>, old: Query<Entity, With<Ruler>>, mut commands: Commands) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let geometry = place.booth.geometry();
    let cm = |length: f32| px((length * geometry.pixels_per_cm(place.screen_px[0]) as f32).round());
    let text = format!(
        "# Check the size\nHold a ruler or a bank card against the screen. The scale should be {RULER_CM} cm long, and the \
         outline should fit the card. The eyes should be {} cm from the screen.",
        geometry.distance_cm
    );
    let choice = |key, cap: &str, label: &str| Choice { key, cap: cap.to_owned(), label: label.to_owned() };
    let page =
        Page::new(&text, vec![choice(Key::Space, "Space", "It fits: save"), choice(WRONG, "N", "It doesn't fit")]);
    let root = Node { flex_direction: FlexDirection::Column, row_gap: theme.px(36.0), ..whole_window() };
    let fixed = |width, height| Node { width, height, flex_shrink: 0.0, ..default() };
    commands.spawn((Ruler, root)).with_children(|root| {
        let scale = Node { border: UiRect::top(px(1)), ..fixed(cm(RULER_CM as f32), theme.px(44.0)) };
        root.spawn((scale, BorderColor::all(theme.ink))).with_children(|scale| {
            for mark in 0..=RULER_CM {
                let at = Node {
                    position_type: PositionType::Absolute,
                    left: cm(mark as f32),
                    ..fixed(px(1), theme.px(16.0))
                };
                let below = Node { position_type: PositionType::Absolute, top: theme.px(18.0), ..default() };
                let number = (below, theme.text(&mark.to_string(), 14.0, theme.ink), TextLayout::no_wrap());
                scale.spawn((
                    Node { justify_content: JustifyContent::Center, ..at },
                    BackgroundColor(theme.ink),
                    children![number],
                ));
            }
        });
        let (border, border_radius) = (UiRect::all(px(1)), BorderRadius::all(cm(0.3)));
        let card = Node { border, border_radius, ..fixed(cm(CARD_CM[0]), cm(CARD_CM[1])) };
        root.spawn((card, BorderColor::all(theme.ink), BackgroundColor(theme.panel)));
        spawn_page(root, &theme, &page, &[]);
    });
}
