//! The layout of text pages, and of the row of response keys.

use bevy::prelude::*;

use super::theme::Theme;
use crate::protocol::Key;
use crate::session::{Choice, Page};

const COLUMN: f32 = 760.0;

/// Clicking this is like pressing that key.
#[derive(Component)]
pub(super) struct Clickable(pub Key);

/// One column of text, with what can be done beneath it.
pub(super) fn spawn_page(parent: &mut ChildSpawnerCommands, theme: &Theme, page: &Page, legend: &[Choice]) {
    let column =
        Node { width: theme.px(COLUMN), flex_direction: FlexDirection::Column, row_gap: theme.px(16.0), ..default() };
    let apart = UiRect::top(theme.px(14.0));
    parent.spawn(column).with_children(|column| {
        if !page.heading.is_empty() {
            column.spawn(theme.text(&page.heading, 32.0, theme.ink));
        }
        for paragraph in page.body.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty()) {
            column.spawn(theme.text(paragraph, 20.0, theme.ink));
        }
        if let Some(share) = page.progress {
            let bar = |width| Node { width, height: theme.px(8.0), border_radius: BorderRadius::MAX, ..default() };
            let done = (bar(percent(100.0 * share)), BackgroundColor(theme.ink));
            column.spawn((Node { margin: apart, ..bar(percent(100)) }, BackgroundColor(theme.line), children![done]));
        }
        if let Some(typed) = &page.typed {
            column.spawn((boxed(theme, 12.0), children![theme.text(&format!("{typed}|"), 20.0, theme.ink)]));
        }
        if page.shows_keys {
            let row = Node { margin: apart, justify_content: JustifyContent::Center, ..default() };
            column.spawn(row).with_children(|row| spawn_legend(row, theme, legend));
        }
        let flex_direction = if page.choices.len() > 2 { FlexDirection::Column } else { FlexDirection::Row };
        let choices =
            Node { flex_direction, margin: apart, row_gap: theme.px(8.0), column_gap: theme.px(44.0), ..default() };
        column.spawn(choices).with_children(|choices| {
            for choice in &page.choices {
                let row = Node { align_items: AlignItems::Center, column_gap: theme.px(14.0), ..default() };
                let label = theme.text(&choice.label, 18.0, theme.soft_ink);
                choices.spawn((row, Clickable(choice.key), children![key_cap(theme, &choice.cap), label]));
            }
        });
    });
}

/// The response keys side by side, each above its label.
pub(super) fn spawn_legend(parent: &mut ChildSpawnerCommands, theme: &Theme, legend: &[Choice]) {
    let width = theme.px((COLUMN / legend.len() as f32).min(if legend.len() == 2 { 220.0 } else { 130.0 }));
    for choice in legend {
        let (flex_direction, align_items) = (FlexDirection::Column, AlignItems::Center);
        let cell = Node { width, flex_direction, align_items, row_gap: theme.px(8.0), ..default() };
        let label = (theme.text(&choice.label, 15.0, theme.soft_ink), TextLayout::justify(Justify::Center));
        parent.spawn((cell, Clickable(choice.key), children![key_cap(theme, &choice.cap), label]));
    }
}

fn key_cap(theme: &Theme, cap: &str) -> impl Bundle + use<> {
    (boxed(theme, 6.0), children![(theme.text(cap, 18.0, theme.soft_ink), TextLayout::no_wrap())])
}

fn boxed(theme: &Theme, padding: f32) -> impl Bundle + use<> {
    let node = Node {
        padding: UiRect::axes(theme.px(14.0), theme.px(padding)),
        border: UiRect::all(theme.px(1.0)),
        border_radius: BorderRadius::all(theme.px(6.0)),
        flex_shrink: 0.0,
        ..default()
    };
    (node, BackgroundColor(theme.panel), BorderColor::all(theme.line))
}
