//! Draws a session's current screen.

use std::collections::HashMap;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::window::CursorOptions;
use image::RgbaImage;
use itertools::Itertools;
use rayon::prelude::*;

use super::Work;
use super::app::Place;
use super::drive::Running;
use super::page::{spawn_legend, spawn_page};
use super::theme::{Theme, whole_window};
use crate::session::{Screen, face_on_screen, scrambled_face};

/// Every picture of the sitting, on the graphics card from the start so that none is loaded during a trial.
#[derive(Resource)]
pub(super) struct Pictures {
    faces: HashMap<usize, Handle<Image>>,
    mask: Option<Handle<Image>>,
    pub face_px: [u32; 2],
    /// What the trial's face, or two faces and their gap, take up.
    pub extent_px: [u32; 2],
    cross_px: u32,
}

/// What changes from screen to screen.
#[derive(Component)]
struct Content;

/// What stays throughout the trials, so that no text is laid out while one is timed.
#[derive(Component)]
struct Legend;

/// Laid out again only if the window's size changes.
#[derive(Component)]
struct Fixture;

pub(super) fn plugin(app: &mut App) {
    let systems = (lay_out.run_if(resource_changed::<Theme>), show, point).chain();
    app.add_systems(Startup, upload.run_if(resource_exists::<Place>))
        .add_systems(Update, systems.run_if(resource_exists::<Pictures>).in_set(Work::Show));
}

fn upload(
    mut running: ResMut<Running>,
    place: Res<Place>,
    background: Res<ClearColor>,
    mut assets: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    const CROSS_DEG: f64 = 0.5;
    let Some(images) = running.images.take() else { return };
    let script = running.session.script();
    let (protocol, geometry, screen) = (script.design.protocol(), place.booth.geometry(), place.screen_px[0]);
    let face_px = geometry.face_pixels(&protocol.display, [images.width, images.height], screen);
    let extent_px = geometry.trial_pixels(protocol, [images.width, images.height], screen);
    if let Err(error) = crate::session::require_room(extent_px, place.booth.windowed.unwrap_or(place.screen_px)) {
        return super::app::fail(&mut commands, error);
    }
    let texture = |image: &RgbaImage| {
        let size = Extent3d { width: face_px[0], height: face_px[1], depth_or_array_layers: 1 };
        let pixels = face_on_screen(image, &protocol.display, face_px).into_raw();
        Image::new(size, TextureDimension::D2, pixels, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD)
    };
    let used = script.trials().iter().flat_map(|trial| trial.images).unique().collect_vec();
    let textures: Vec<Image> = used.par_iter().map(|&image| texture(&images.images[image])).collect();
    let faces: HashMap<_, _> = used.into_iter().zip(textures.into_iter().map(|texture| assets.add(texture))).collect();
    // A driver prepares more the first time that it draws a picture, so one pixel of one is drawn now, under a cover.
    for face in faces.values().take(1) {
        let (pixel, cover) = (Node { width: px(1), height: px(1), ..whole_window() }, BackgroundColor(background.0));
        commands.spawn((pixel.clone(), ImageNode::new(face.clone()), children![(pixel, cover)]));
    }
    let mask = (protocol.timing.mask_ms > 0.0).then(|| assets.add(texture(&scrambled_face(&script.design, &images))));
    commands.insert_resource(Pictures {
        faces,
        mask,
        face_px,
        extent_px,
        cross_px: geometry.pixels(CROSS_DEG, screen),
    });
}

fn lay_out(
    running: Res<Running>,
    theme: Res<Theme>,
    pictures: Res<Pictures>,
    old: Query<Entity, With<Fixture>>,
    mut commands: Commands,
) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let across = |top: f32| Node { top: px(top), height: Val::Auto, align_items: AlignItems::Start, ..whole_window() };
    let below_faces = (theme.window_px.y + pictures.face_px[1]) as f32 / 2.0 + theme.scaled(24.0);
    let top = (theme.window_px.y as f32 - theme.scaled(150.0)).max(below_faces).round();
    commands
        .spawn((Fixture, Legend, across(top), Visibility::Hidden))
        .with_children(|row| spawn_legend(row, &theme, &running.session.script().legend()));
    if let Some(banner) = &running.banner {
        let strip = Node { padding: UiRect::all(theme.px(3.0)), ..across(0.0) };
        let text = theme.text(banner, 15.0, Color::BLACK);
        commands.spawn((Fixture, strip, BackgroundColor(Color::srgb_u8(0xd9, 0xa4, 0x41)), children![text]));
    }
}

fn show(
    running: Res<Running>,
    (theme, pictures): (Res<Theme>, Res<Pictures>),
    mut shown: Local<Option<Screen>>,
    old: Query<Entity, With<Content>>,
    mut legend: Single<&mut Visibility, With<Legend>>,
    mut commands: Commands,
) {
    let (screen, script) = (running.session.screen(), running.session.script());
    if shown.as_ref() == Some(screen) && !theme.is_changed() {
        return;
    }
    *shown = Some(screen.clone());
    **legend = if matches!(screen, Screen::Page(_)) { Visibility::Hidden } else { Visibility::Inherited };
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let picture = |handle: &Handle<Image>, right: i32| {
        (theme.centred(pictures.face_px, right), ImageNode::new(handle.clone()).with_mode(NodeImageMode::Stretch))
    };
    commands.spawn((Content, whole_window())).with_children(|content| {
        match screen {
            Screen::Blank => {}
            Screen::Page(page) => spawn_page(content, &theme, page, &script.legend()),
            Screen::Cross => {
                // Even lengths, so that the bars cross exactly in the middle.
                let (long, thick) = (pictures.cross_px.max(6) & !1, (pictures.cross_px / 9).max(2) & !1);
                for size in [[long, thick], [thick, long]] {
                    content.spawn((theme.centred(size, 0), BackgroundColor(theme.ink)));
                }
            }
            Screen::Face(image) => _ = content.spawn(picture(&pictures.faces[image], 0)),
            Screen::Mask => _ = pictures.mask.as_ref().map(|mask| content.spawn(picture(mask, 0))),
            Screen::Pair([left, right]) => {
                let apart = (pictures.extent_px[0] - pictures.face_px[0]) as i32;
                content.spawn(picture(&pictures.faces[left], -apart / 2));
                content.spawn(picture(&pictures.faces[right], apart - apart / 2));
            }
            Screen::Feedback(text) => _ = content.spawn(theme.text(text, 26.0, theme.ink)),
        }
        if script.design.protocol().display.photodiode {
            let (side, edge) = (theme.px(56.0), px(0));
            let patch = Node {
                position_type: PositionType::Absolute,
                left: edge,
                bottom: edge,
                width: side,
                height: side,
                ..default()
            };
            let is_lit = matches!(screen, Screen::Face(_) | Screen::Pair(_));
            content.spawn((patch, BackgroundColor(if is_lit { Color::WHITE } else { Color::BLACK })));
        }
    });
}

/// The cursor appears when the mouse moves and there is something to click, and goes at the next key.
fn point(
    running: Res<Running>,
    mut moves: MessageReader<CursorMoved>,
    keys: Res<ButtonInput<KeyCode>>,
    mut cursor: Single<&mut CursorOptions>,
) {
    let session = &running.session;
    let is_useful =
        matches!(session.screen(), Screen::Page(_)) || session.script().design.protocol().response.mouse == Some(true);
    let moved = moves.read().filter(|moved| moved.delta.is_some_and(|delta| delta != Vec2::ZERO)).count() > 0;
    let visible = is_useful && (moved || cursor.visible && keys.get_just_pressed().len() == 0);
    if cursor.visible != visible {
        cursor.visible = visible;
    }
}
