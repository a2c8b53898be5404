//! An SVG page that plotters draws on, with pictures laid over it.

use std::fmt::Write;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Colour, INK, PALETTE, WIDTH};

/// Drawing into a string can't fail, but plotters doesn't know that.
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(super) struct Canvas<'a> {
    pub(super) area: DrawingArea<SVGBackend<'a>, Shift>,
    /// plotters' SVG has no pictures, so they are added as the last elements.
    over: String,
}

impl Canvas<'_> {
    /// A whole SVG file. `stamp` is written underneath, so that simulated data are labelled wherever the figure goes.
    pub(super) fn draw(height: i32, stamp: Option<&str>, contents: impl FnOnce(&mut Canvas<'_>) -> Drawn) -> String {
        let (mut svg, height) = (String::new(), height + if stamp.is_some() { 20 } else { 0 });
        let over = {
            let area = SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32)).into_drawing_area();
            let mut canvas = Canvas { area, over: String::new() };
            let drawn = canvas.area.fill(&WHITE).and_then(|()| contents(&mut canvas)).and_then(|()| {
                let style = font(13).color(&rgb(PALETTE[5])).pos(Pos::new(HPos::Right, VPos::Center));
                stamp
                    .map_or(Ok(()), |stamp| canvas.area.draw_text(&printable(stamp), &style, (WIDTH - 18, height - 12)))
            });
            drawn.and_then(|()| canvas.area.present()).expect("drawing into a string");
            std::mem::take(&mut canvas.over)
        };
        svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &over);
        svg.replacen("<svg ", "<svg xmlns:xlink=\"http://www.w3.org/1999/xlink\" ", 1)
    }

    pub(super) fn text(&self, text: &str, at: (i32, i32), align: HPos) -> Drawn {
        self.area.draw_text(&printable(text), &font(13).color(&rgb(INK)).pos(Pos::new(align, VPos::Center)), at)
    }

    pub(super) fn heading(&self, text: &str, at: (i32, i32)) -> Drawn {
        let style = font(14).style(FontStyle::Bold).color(&rgb(INK)).pos(Pos::new(HPos::Left, VPos::Center));
        self.area.draw_text(&printable(text), &style, at)
    }

    /// `address` is a data address that we made, and `attributes` are ours too: neither holds users' text.
    pub(super) fn picture(&mut self, address: &str, [x, y, width, height]: [f64; 4], attributes: &str) {
        let place = format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#);
        let _ = writeln!(self.over, r#"<image {place} {attributes} xlink:href="{address}"/>"#);
    }
}

/// plotters divides sizes by 1.24.
pub(super) fn font(pixels: i32) -> FontDesc<'static> {
    FontDesc::new(FontFamily::SansSerif, f64::from(pixels) * 1.24, FontStyle::Normal)
}

pub(super) fn rgb([red, green, blue]: Colour) -> RGBColor {
    RGBColor(red, green, blue)
}

/// XML forbids most control characters, even escaped.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Users' names can be of any length. The tables have them whole.
pub fn shorten(name: &str) -> String {
    const MOST: usize = 26;
    if name.chars().count() <= MOST { name.to_owned() } else { name.chars().take(MOST - 1).chain(['…']).collect() }
}

/// A generous guess at a label's width, since the reader's font is unknown.
pub(super) fn width_of(text: &str) -> i32 {
    text.chars()
        .map(|c| {
            if c > '\u{2e7f}' || "MWmw@%".contains(c) {
                13
            } else if c.is_uppercase() {
                10
            } else {
                8
            }
        })
        .sum()
}
