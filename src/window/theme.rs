//! Type, colours and sizes. Text is sized to the window; faces never are.

use bevy::prelude::*;
use bevy::text::LineHeight;

use super::Work;
use crate::protocol::Colour;

/// The smallest window in which text has its nominal size.
const NOMINAL: Vec2 = Vec2::new(1100.0, 720.0);

/// Changes when the window's size does, and everything is then laid out again.
#[derive(Resource, Clone)]
pub(super) struct Theme {
    pub window_px: UVec2,
    pub ink: Color,
    /// For what should be there without drawing the eye.
    pub soft_ink: Color,
    pub line: Color,
    pub panel: Color,
    font: Handle<Font>,
}

impl Theme {
    /// A length given for the nominal window, in whole pixels of this one.
    pub fn scaled(&self, nominal: f32) -> f32 {
        (nominal * (self.window_px.as_vec2() / NOMINAL).min_element().max(0.4)).round().max(1.0)
    }

    pub fn px(&self, nominal: f32) -> Val {
        Val::Px(self.scaled(nominal))
    }

    pub fn text(&self, text: &str, size: f32, colour: Color) -> impl Bundle + use<> {
        let font = TextFont { font: self.font.clone().into(), font_size: FontSize::Px(self.scaled(size)), ..default() };
        (Text::new(text), font, TextColor(colour), LineHeight::RelativeToFont(1.4))
    }

    /// A box on whole pixels, with its centre `right` pixels from the window's.
    pub fn centred(&self, [width, height]: [u32; 2], right: i32) -> Node {
        let corner = self.window_px.as_ivec2() / 2 - UVec2::new(width, height).as_ivec2() / 2 + IVec2::new(right, 0);
        let (left, top, width, height) = (px(corner.x), px(corner.y), px(width), px(height));
        Node { position_type: PositionType::Absolute, left, top, width, height, ..default() }
    }
}

/// The whole window, with its content in the middle.
pub(super) fn whole_window() -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        ..default()
    }
}

pub(super) fn install(app: &mut App, Colour([red, green, blue]): Colour) {
    let background = Srgba::rgb_u8(red, green, blue);
    let opposite = if background.luminance() > 0.3 { Srgba::BLACK } else { Srgba::WHITE };
    let towards = |share| Color::from(background.mix(&opposite, share));
    let font = app.world_mut().resource_mut::<Assets<Font>>().add(Font::from_bytes(dejavu::sans::regular().to_vec()));
    // Only a dark background leaves contrast to spare.
    let [ink, soft_ink] = if background.luminance() < 0.1 { [0.9, 0.68] } else { [1.0, 0.95] }.map(towards);
    let (line, panel) = (towards(0.3), towards(0.07));
    app.insert_resource(ClearColor(background.into()))
        .insert_resource(Theme { window_px: UVec2::ZERO, ink, soft_ink, line, panel, font })
        .add_systems(Update, follow_window.in_set(Work::Listen));
}

fn follow_window(window: Single<&Window>, mut theme: ResMut<Theme>) {
    if theme.window_px != window.physical_size() {
        theme.window_px = window.physical_size();
    }
}
