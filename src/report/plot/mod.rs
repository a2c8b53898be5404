//! Figures described as data. One description gives both the picture and the table of its numbers.

mod axes;
mod canvas;
mod heatmap;
mod pictures;

use itertools::Itertools;

pub use heatmap::Heatmap;
pub use pictures::{PictureRow, pictures};

pub use self::canvas::shorten;

use self::canvas::Canvas;
use crate::table::{Cell, Writer};

/// Red, green and blue.
pub type Colour = [u8; 3];

/// Okabe and Ito's colours, which people with any kind of colour blindness can tell apart.
pub const PALETTE: [Colour; 7] =
    [[0, 114, 178], [230, 159, 0], [0, 158, 115], [204, 121, 167], [86, 180, 233], [213, 94, 0], [60, 60, 60]];
/// For controls and references.
pub const GREY: Colour = [150, 150, 150];
/// For text and lines that must stand out.
pub const INK: Colour = [30, 30, 30];

/// A finished figure.
#[derive(Debug)]
pub struct Drawing {
    /// A whole SVG file.
    pub svg: String,
    /// What it shows.
    pub numbers: Writer,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// A line with a dot at each point, if there are few.
    Line,
    /// The same, dashed and with open dots.
    Dashed,
    /// Separate points.
    Dots,
    /// A horizontal bar from zero.
    Bars,
    /// The same, paler.
    PaleBars,
    /// A dashed line across the plot, at `x` where the y axis has names and otherwise at `y`.
    Reference,
    /// The same, unbroken.
    Limit,
}

/// One value.
#[derive(Clone, Debug, Default)]
pub struct Point {
    /// Across.
    pub x: f64,
    /// Up; or the row, where the axis has names.
    pub y: f64,
    /// Along x where the y axis has names, and otherwise along y.
    pub interval: Option<(f64, f64)>,
    /// For the table of numbers.
    pub label: String,
    /// A picture's address, drawn above the dot where there is room.
    pub picture: Option<String>,
}

impl Point {
    /// A plain point.
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, ..Self::default() }
    }

    /// A value in a named row.
    pub fn in_row(row: usize, x: f64) -> Self {
        Self::at(x, row as f64)
    }

    /// The same with an error bar.
    pub fn with(self, interval: Option<(f64, f64)>) -> Self {
        Self { interval, ..self }
    }
}

/// Points that are drawn alike.
#[derive(Clone, Debug)]
pub struct Series {
    /// In the legend, unless it is empty.
    pub name: String,
    /// How.
    pub mark: Mark,
    /// In what colour.
    pub colour: Colour,
    /// The points.
    pub points: Vec<Point>,
}

impl Series {
    /// A series.
    pub fn new(name: impl Into<String>, mark: Mark, colour: Colour, points: impl IntoIterator<Item = Point>) -> Self {
        Self { name: name.into(), mark, colour, points: points.into_iter().collect() }
    }

    /// A line across the plot, if there is a value for it.
    pub fn across(name: &str, mark: Mark, value: Option<f64>) -> Self {
        Self::new(name, mark, INK, value.map(|value| Point::at(value, value)))
    }
}

/// One pair of axes.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    /// Above it.
    pub title: String,
    /// Below it.
    pub x: String,
    /// Beside it, unless the figure has row names.
    pub y: String,
    /// Values that the axis of values must reach, such as 0 and 1.
    pub reach: Vec<f64>,
    /// What is drawn, the first underneath.
    pub series: Vec<Series>,
}

impl Plot {
    /// A plot whose axes just hold its series.
    pub fn new(title: impl Into<String>, x: &str, y: &str, series: impl IntoIterator<Item = Series>) -> Self {
        let series = series.into_iter().filter(|series| !series.points.is_empty()).collect();
        Self { title: title.into(), x: x.into(), y: y.into(), reach: Vec::new(), series }
    }

    /// Whether it has anything but lines across it.
    pub fn has_data(&self) -> bool {
        self.series.iter().any(|series| !matches!(series.mark, Mark::Reference | Mark::Limit))
    }

    /// The same, with the axis of values stretched to these.
    pub fn reaching(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self { reach: values.into_iter().collect(), ..self }
    }
}

/// The width of every figure, in pixels.
const WIDTH: i32 = 960;

/// Plots in a grid, with one legend.
pub fn grid(plots: &[Plot], columns: usize, height: i32, stamp: Option<&str>) -> Drawing {
    let rows = plots.len().div_ceil(columns) as i32;
    let width = WIDTH / columns as i32;
    draw(plots, &[], rows * height, stamp, |index| {
        let (left, top) = ((index % columns) as i32 * width, (index / columns) as i32 * height);
        [left + 62, top + 30, left + width - 18, top + height - 48]
    })
}

/// Plots side by side that share named rows, the first at the top.
pub fn rows(plots: &[Plot], names: &[String], stamp: Option<&str>) -> Drawing {
    let longest = names.iter().map(|name| canvas::width_of(&canvas::shorten(name))).max().unwrap_or(0);
    let height = 84 + names.len() as i32 * if names.len() > 14 { 16 } else { 26 };
    let width = (WIDTH - longest - 20) / plots.len().max(1) as i32;
    draw(plots, names, height, stamp, |index| {
        let left = longest + 20 + index as i32 * width;
        [left, 30, left + width - 28, height - 48]
    })
}

/// `place` gives each plot's left, top, right and bottom, below the legend.
fn draw(
    plots: &[Plot],
    names: &[String],
    height: i32,
    stamp: Option<&str>,
    place: impl Fn(usize) -> [i32; 4],
) -> Drawing {
    let keys = plots.iter().flat_map(|plot| &plot.series).filter(|series| !series.name.is_empty());
    let keys = axes::lay_out_legend(keys.unique_by(|series| &series.name));
    let below = keys.last().map_or(0, |(_, (_, y))| y + 14);
    let svg = Canvas::draw(height + below, stamp, |canvas| {
        axes::legend(canvas, &keys)?;
        plots.iter().enumerate().try_for_each(|(index, plot)| {
            let [left, top, right, bottom] = place(index);
            axes::plot(canvas, plot, names, index == 0, [left, top + below, right, bottom + below])
        })
    });
    Drawing { svg, numbers: numbers(plots, names) }
}

fn numbers(plots: &[Plot], names: &[String]) -> Writer {
    let mut table = Writer::new(["panel", "series", "row", "label", "x", "y", "low", "high"]);
    for (plot, series) in plots.iter().flat_map(|plot| plot.series.iter().map(move |series| (plot, series))) {
        let across = matches!(series.mark, Mark::Reference | Mark::Limit);
        for point in &series.points {
            let row = names.get(point.y.round() as usize).filter(|_| !across);
            let texts = [&*plot.title, &series.name, row.map_or("", String::as_str), &point.label].map(Cell::from);
            let (x, y) = ((!across || !names.is_empty()).then_some(point.x), names.is_empty().then_some(point.y));
            let values = [x, y, point.interval.map(|ends| ends.0), point.interval.map(|ends| ends.1)];
            table.row(texts.into_iter().chain(values.map(Cell::from)));
        }
    }
    table
}
