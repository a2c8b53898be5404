//! Draws one plot, and a figure's legend.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Drawn, font, rgb, shorten, width_of};
use super::{INK, Mark, Plot, Point, Series, WIDTH};

type Pixel = (i32, i32);

/// Half the side of a face on a map.
const FACE: i32 = 21;

/// Where each key goes, wrapping at the figure's edge.
pub(super) fn lay_out_legend<'a>(series: impl Iterator<Item = &'a Series>) -> Vec<(&'a Series, Pixel)> {
    let (mut x, mut y) = (20, 14);
    let place = |series: &'a Series| {
        let width = 44 + width_of(&series.name) * 15 / 16;
        if x + width > WIDTH {
            (x, y) = (20, y + 20);
        }
        x += width;
        (series, (x - width, y))
    };
    series.map(place).collect()
}

pub(super) fn legend(canvas: &Canvas<'_>, keys: &[(&Series, Pixel)]) -> Drawn {
    keys.iter().try_for_each(|&(series, (x, y))| {
        match series.mark {
            Mark::Bars | Mark::PaleBars => bar(canvas, series, (x + 8, y - 6), (x + 24, y + 6))?,
            Mark::Dots => dot(canvas, series, (x + 18, y), 4)?,
            _ => line(canvas, series, vec![(x, y), (x + 24, y)])?,
        }
        canvas.text(&series.name, (x + 30, y), HPos::Left)
    })
}

/// `names` are the rows' names, if the y axis has names; only the `first` plot shows them.
pub(super) fn plot(canvas: &mut Canvas<'_>, plot: &Plot, names: &[String], first: bool, frame: [i32; 4]) -> Drawn {
    let [left, top, right, bottom] = frame;
    let by_rows = !names.is_empty();
    let (across, up) = ranges(plot, names.len());
    let tick = |value: &f64| format!("{}", ((value * 1e9).round() / 1e9) as f32 + 0.0);
    let ticks = |range: &Range<f64>, most: usize| RangedCoordf64::from(range.clone()).key_points(most);
    let widest = |ticks: &[f64]| ticks.iter().map(|value| width_of(&tick(value))).max().unwrap_or(0);
    // Long numbers beside the plot take their room from it, and along it there are only as many as fit.
    let inset = if by_rows { 0 } else { (widest(&ticks(&up, 7)) - 26).max(0) };
    let (left, beside) = (left + inset, if by_rows { 0 } else { 56 + inset });
    let fits = |ticks: Vec<f64>| ticks.len() as i32 * (widest(&ticks).max(34) + 6) <= right - left;
    let along = (3..=11).rev().find(|&most| fits(ticks(&across, most))).unwrap_or(3);
    let area = canvas.area.clone().shrink((left - beside, top), (right - left + beside, bottom - top + 42));
    let mut chart =
        ChartBuilder::on(&area).x_label_area_size(42).y_label_area_size(beside).build_cartesian_2d(across, up)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(&plot.x).y_desc(&plot.y).axis_desc_style(font(13)).label_style(font(12));
    mesh.x_labels(along).y_labels(7).x_label_formatter(&tick).y_label_formatter(&tick);
    mesh.max_light_lines(0).bold_line_style(RGBColor(235, 235, 235)).axis_style(RGBColor(110, 110, 110));
    if by_rows {
        mesh.disable_y_mesh();
    }
    mesh.draw()?;
    canvas.heading(&plot.title, (left, top - 16))?;

    // Rows count downwards.
    let pixel = |x: f64, y: f64| chart.backend_coord(&(x, if by_rows { -y } else { y }));
    for (row, name) in names.iter().enumerate().filter(|_| first) {
        canvas.text(&shorten(name), (left - 8, pixel(0.0, row as f64).1), HPos::Right)?;
    }
    let mut faces: Vec<Pixel> = Vec::new();
    for series in &plot.series {
        let places = series.points.iter().map(|point| pixel(point.x, point.y)).collect_vec();
        if matches!(series.mark, Mark::Line | Mark::Dashed) {
            line(canvas, series, places.clone())?;
        }
        for (point, (x, y)) in series.points.iter().zip(places) {
            match series.mark {
                Mark::Reference | Mark::Limit if by_rows => line(canvas, series, vec![(x, top), (x, bottom)])?,
                Mark::Reference | Mark::Limit => line(canvas, series, vec![(left, y), (right, y)])?,
                Mark::Bars | Mark::PaleBars => {
                    let half = (pixel(0.0, 0.36).1 - pixel(0.0, 0.0).1).abs();
                    bar(canvas, series, (pixel(0.0, 0.0).0.min(x), y - half), (pixel(0.0, 0.0).0.max(x), y + half))?;
                }
                Mark::Dots => dot(canvas, series, (x, y), if series.points.len() > 100 { 2 } else { 4 })?,
                _ if series.points.len() <= 12 => dot(canvas, series, (x, y), 3)?,
                _ => {}
            }
            if let Some(ends) = point.interval {
                let ends = [ends.0, ends.1].map(|end| if by_rows { pixel(end, point.y) } else { pixel(point.x, end) });
                whisker(canvas, series, ends, by_rows)?;
            }
            let has_room =
                || faces.iter().all(|face| (face.0 - x).abs() > FACE * 3 / 2 || (face.1 - y).abs() > 2 * FACE);
            if let Some(picture) = point.picture.as_ref().filter(|_| has_room()) {
                canvas.picture(picture, [x - FACE, y - 2 * FACE - 4, 2 * FACE, 2 * FACE].map(f64::from), "");
                faces.push((x, y));
            }
        }
    }
    Ok(())
}

fn ranges(plot: &Plot, rows: usize) -> (Range<f64>, Range<f64>) {
    let points = || plot.series.iter().flat_map(|series| series.points.iter().map(move |point| (series.mark, point)));
    let value = |point: &Point| if rows > 0 { point.x } else { point.y };
    let bars_from = points().any(|(mark, _)| matches!(mark, Mark::Bars | Mark::PaleBars)).then_some(0.0);
    let ends = points().filter_map(|(_, point)| point.interval).flat_map(|ends| [ends.0, ends.1]);
    let values =
        span(points().map(|(_, point)| value(point)).chain(ends).chain(bars_from).chain(plot.reach.iter().copied()));
    if rows > 0 {
        return (values, 0.4 - rows as f64..0.6);
    }
    (
        span(points().filter(|(mark, _)| !matches!(mark, Mark::Reference | Mark::Limit)).map(|(_, point)| point.x)),
        values,
    )
}

/// From the least to the most, with a margin.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (least, most) = values.filter(|value| value.is_finite()).minmax().into_option().unwrap_or((0.0, 1.0));
    let margin =
        if most - least > 1e-6 * most.abs().max(1.0) { 0.05 * (most - least) } else { 0.1 * most.abs().max(1.0) };
    least - margin..most + margin
}

fn line(canvas: &Canvas<'_>, series: &Series, places: Vec<Pixel>) -> Drawn {
    let thin = matches!(series.mark, Mark::Reference | Mark::Limit);
    let style = rgb(series.colour).stroke_width(if thin { 1 } else { 2 });
    match series.mark {
        Mark::Dashed | Mark::Reference => canvas.area.draw(&DashedPathElement::new(places, 5, 4, style)),
        _ => canvas.area.draw(&PathElement::new(places, style)),
    }
}

fn dot(canvas: &Canvas<'_>, series: &Series, place: Pixel, radius: i32) -> Drawn {
    let colour = rgb(series.colour).mix(if radius < 3 { 0.45 } else { 1.0 });
    canvas.area.draw(&Circle::new(
        place,
        radius,
        if series.mark == Mark::Dashed { colour.stroke_width(1) } else { colour.filled() },
    ))
}

fn bar(canvas: &Canvas<'_>, series: &Series, from: Pixel, to: Pixel) -> Drawn {
    let colour = rgb(series.colour).mix(if series.mark == Mark::PaleBars { 0.4 } else { 1.0 });
    canvas.area.draw(&Rectangle::new([from, to], colour.filled()))
}

fn whisker(canvas: &Canvas<'_>, series: &Series, ends: [Pixel; 2], horizontal: bool) -> Drawn {
    let colour = rgb(if matches!(series.mark, Mark::Bars | Mark::PaleBars) { INK } else { series.colour });
    let (dx, dy) = if horizontal { (0, 3) } else { (3, 0) };
    let cap = |(x, y): Pixel| [(x, y), (x - dx, y - dy), (x + dx, y + dy), (x, y)];
    canvas.area.draw(&PathElement::new(ends.map(cap).concat(), colour))
}
