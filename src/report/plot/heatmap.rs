//! A square matrix as coloured cells, with pictures or names along its edges.

use image::{Rgba, RgbaImage};
use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Drawing;
use super::canvas::{Canvas, Drawn, font, shorten};
use crate::results::Picture;
use crate::table::{Cell, Writer};

const SIDE: i32 = 690;
const EDGE: i32 = 150;
/// Faces are staggered over this many lines, so that each can be that many cells wide.
const LINES: usize = 3;

/// What a matrix figure shows.
#[derive(Debug)]
pub struct Heatmap<'a> {
    /// Of rows and columns alike.
    pub names: Vec<String>,
    /// A picture for each, or none to show the names.
    pub faces: Vec<&'a str>,
    /// Row by row.
    pub values: Vec<Option<f64>>,
    /// What the values are.
    pub scale: &'a str,
}

impl Heatmap<'_> {
    /// The cells are one picture with the class `cells`, which the page's script finds.
    pub fn draw(&self, stamp: Option<&str>) -> Drawing {
        let size = self.names.len();
        // A face with itself is far from the rest, and would leave them only a few colours.
        let between = self.values.iter().enumerate().filter_map(|(at, value)| value.filter(|_| at % (size + 1) != 0));
        let (least, most) = between.minmax().into_option().filter(|(least, most)| most > least).unwrap_or_else(|| {
            let only = self.values.iter().flatten().next().unwrap_or(&0.0);
            (only - 1.0, only + 1.0)
        });
        // Enlarged here, since not every viewer can be told to keep pixels square.
        let zoom = (SIDE as usize / size).max(1);
        let cells = RgbaImage::from_fn((size * zoom) as u32, (size * zoom) as u32, |x, y| {
            let value = self.values[y as usize / zoom * size + x as usize / zoom];
            let RGBColor(red, green, blue) =
                value.map_or(RGBColor(235, 235, 235), |v| shade((v - least) / (most - least)));
            Rgba([red, green, blue, 255])
        });
        let svg = Canvas::draw(EDGE + SIDE + 10, stamp, |canvas| {
            let attributes = r#"class="cells" style="image-rendering:pixelated""#;
            canvas.picture(Picture::exact(&cells).address(), [EDGE, EDGE, SIDE, SIDE].map(f64::from), attributes);
            if self.faces.is_empty() {
                self.write_names(canvas)?
            } else {
                self.place_faces(canvas)?
            }
            colour_bar(canvas, least, most, self.scale)
        });
        let mut numbers = Writer::new(["identity"].into_iter().chain(self.names.iter().map(String::as_str)));
        for (name, row) in self.names.iter().zip(self.values.chunks(size)) {
            numbers.row([Cell::from(name.as_str())].into_iter().chain(row.iter().map(|&value| value.into())));
        }
        Drawing { svg, numbers }
    }

    /// At most `most` evenly spaced rows, each with the middle of its cells.
    fn marked(&self, most: usize) -> impl Iterator<Item = (usize, i32)> {
        let size = self.names.len();
        (0..size)
            .step_by(size.div_ceil(most))
            .map(move |row| (row, EDGE + ((2 * row + 1) * SIDE as usize / (2 * size)) as i32))
    }

    fn place_faces(&self, canvas: &mut Canvas<'_>) -> Drawn {
        let spacing = self.marked(60).tuple_windows().next().map_or(SIDE, |(a, b)| b.1 - a.1);
        let (depth, along) = ((EDGE - 6) / LINES as i32, (spacing * LINES as i32).min(46));
        for (count, (row, middle)) in self.marked(60).enumerate() {
            let out = EDGE - 4 - depth * (count % LINES + 1) as i32;
            let face = self.faces[row];
            canvas.picture(face, [middle - along / 2, out, along, depth - 2].map(f64::from), "");
            canvas.picture(face, [out, middle - along / 2, depth - 2, along].map(f64::from), "");
        }
        Ok(())
    }

    fn write_names(&self, canvas: &Canvas<'_>) -> Drawn {
        let style = TextStyle::from(font(10)).pos(Pos::new(HPos::Right, VPos::Center));
        let upright = style.transform(FontTransform::Rotate90);
        self.marked(60).try_for_each(|(row, middle)| {
            let name = shorten(&self.names[row]).replace(char::is_control, " ");
            canvas.area.draw_text(&name, &style, (EDGE - 5, middle))?;
            canvas.area.draw_text(&name, &upright, (middle, EDGE - 5))
        })
    }
}

fn shade(share: f64) -> RGBColor {
    let (red, green, blue) = colorous::VIRIDIS.eval_continuous(share.clamp(0.0, 1.0)).into_tuple();
    RGBColor(red, green, blue)
}

fn colour_bar(canvas: &Canvas<'_>, least: f64, most: f64, scale: &str) -> Drawn {
    const STEPS: i32 = 60;
    let area = canvas.area.clone().shrink((EDGE + SIDE + 18, EDGE), (90, 300));
    let mut chart = ChartBuilder::on(&area).right_y_label_area_size(72).build_cartesian_2d(0.0..1.0, least..most)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh().y_labels(6).y_desc(scale).axis_desc_style(font(13)).label_style(font(12)).draw()?;
    let level = |step: i32| least + (most - least) * f64::from(step) / f64::from(STEPS);
    let band = |step| {
        Rectangle::new(
            [(0.0, level(step)), (1.0, level(step + 1))],
            shade(f64::from(step) / f64::from(STEPS - 1)).filled(),
        )
    };
    chart.draw_series((0..STEPS).map(band)).map(drop)
}
