//! Before anything is timed: waits for the shaders, tries out every page, and measures the refresh rate.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::text::ComputedTextBlock;
use itertools::Itertools;

use super::Work;
use super::app::{Place, fail};
use super::frames::{Alarm, LastFrame};
use super::page::spawn_page;
use super::theme::{Theme, whole_window};
use crate::log::Display;
use crate::session::{Choice, Page, measure_refresh_hz};
use crate::{Error, Result};

/// There until the display has been measured.
#[derive(Resource)]
pub(super) struct WarmUp {
    pages: Vec<Page>,
    legend: Vec<Choice>,
    is_thorough: bool,
    /// Of the frames since the last one that was incomplete or of another size.
    acquired: Vec<Instant>,
}

impl WarmUp {
    pub fn new(pages: Vec<Page>, legend: Vec<Choice>, is_thorough: bool) -> Self {
        Self { pages, legend, is_thorough, acquired: Vec::new() }
    }
}

/// There once the display has been measured.
#[derive(Resource)]
pub(super) struct Measured {
    /// All but the size of a face.
    pub display: Display,
    pub intervals: Vec<Duration>,
}

/// A page that is laid out and not shown, with its first words.
#[derive(Component)]
struct Rehearsal(String);

pub(super) fn plugin(app: &mut App) {
    let systems = (rehearse.run_if(resource_changed::<Theme>), measure).chain();
    app.add_systems(Update, systems.run_if(resource_exists::<WarmUp>).in_set(Work::Decide));
}

fn rehearse(
    mut warm_up: ResMut<WarmUp>,
    theme: Res<Theme>,
    old: Query<Entity, With<Rehearsal>>,
    mut commands: Commands,
) {
    warm_up.acquired.clear();
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    for page in &warm_up.pages {
        let opening = [&page.heading, &page.body].into_iter().flat_map(|text| text.lines()).next().unwrap_or("");
        let root = (Rehearsal(opening.chars().take(40).collect()), Node { height: Val::Auto, ..whole_window() });
        commands
            .spawn((root, Visibility::Hidden))
            .with_children(|root| spawn_page(root, &theme, page, &warm_up.legend));
    }
}

fn measure(
    mut warm_up: ResMut<WarmUp>,
    (frame, alarm, adapter): (Res<LastFrame>, Res<Alarm>, Res<RenderAdapterInfo>),
    (place, theme): (Res<Place>, Res<Theme>),
    pages: Query<(Entity, &Rehearsal, &ComputedNode)>,
    texts: Query<(&Text, &ComputedTextBlock)>,
    mut commands: Commands,
) {
    /// The first frames fill the swapchain without waiting for a refresh.
    const SETTLING: usize = 4;
    alarm.set(Instant::now());
    if frame.is_incomplete {
        warm_up.acquired.clear();
    }
    warm_up.acquired.push(frame.acquired);
    // Drawing on the processor is never tied to a refresh, so there is nothing to wait for.
    let in_software = adapter.device_type == wgpu::DeviceType::Cpu;
    let wanted = match (warm_up.is_thorough, in_software) {
        (true, false) => 180,
        (true, true) => 30,
        (false, false) => 60,
        (false, true) => 0,
    };
    if warm_up.acquired.len() < SETTLING + wanted {
        return;
    }
    commands.remove_resource::<WarmUp>();
    if let Err(error) = require_glyphs(&texts).and_then(|()| require_fit(&pages, &theme)) {
        return fail(&mut commands, error);
    }
    pages.iter().for_each(|(entity, ..)| commands.entity(entity).despawn());
    let intervals = warm_up.acquired[SETTLING..].iter().tuple_windows().map(|(a, b)| *b - *a).collect_vec();
    let geometry = place.booth.geometry();
    let display = Display {
        monitor: place.monitor.clone(),
        graphics: format!("{}, {} {}", adapter.name, adapter.backend, adapter.driver_info).trim().to_owned(),
        screen_px: place.screen_px,
        window_px: theme.window_px.into(),
        face_px: [0; 2],
        screen_width_cm: geometry.screen_width_cm,
        distance_cm: geometry.distance_cm,
        calibrated: place.booth.calibration.is_some(),
        refresh_hz: measure_refresh_hz(&intervals, place.nominal_hz).filter(|_| !in_software),
    };
    commands.insert_resource(Measured { display, intervals });
}

/// Glyph 0 is a font's empty box, which is what is left when no font on the computer has a character.
fn require_glyphs(texts: &Query<(&Text, &ComputedTextBlock)>) -> Result<()> {
    let mut missing = String::new();
    for (text, block) in texts {
        for line in block.buffer().lines() {
            for run in line.runs() {
                let boxes = run.clusters().filter(|cluster| cluster.glyphs().any(|glyph| glyph.id == 0));
                missing.extend(boxes.filter_map(|cluster| text.get(cluster.text_range())));
            }
        }
    }
    let missing = missing.chars().filter(|character| !character.is_whitespace()).unique().take(12).collect_vec();
    let Some(&first) = missing.first() else { return Ok(()) };
    Err(Error::new(
        format!(
            "no font on this computer has these characters of the protocol: {} (U+{:04X})",
            missing.iter().join(" "),
            u32::from(first)
        ),
        "Install a font for that language, such as one of the Noto family, or change the wording.",
    ))
}

fn require_fit(pages: &Query<(Entity, &Rehearsal, &ComputedNode)>, theme: &Theme) -> Result<()> {
    match pages.iter().find(|(.., node)| node.size.y > theme.window_px.y as f32) {
        None => Ok(()),
        Some((_, Rehearsal(opening), _)) => Err(Error::new(
            format!("the page that begins \"{opening}\" is too long for the screen"),
            "Shorten it. Consent and instructions can be a list of pages: consent = [\"first page\", \"second page\"].",
        )),
    }
}
