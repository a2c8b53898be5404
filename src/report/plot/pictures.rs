//! Rows of labelled pictures.

use plotters::style::text_anchor::HPos;

use super::WIDTH;
use super::canvas::{Canvas, shorten, width_of};

/// One row of a figure of pictures.
#[derive(Clone, Debug)]
pub struct PictureRow {
    /// At its left.
    pub name: String,
    /// Each picture's address, with a few words to go above it.
    pub pictures: Vec<(String, String)>,
}

/// The SVG of these rows.
pub fn pictures(rows: &[PictureRow], stamp: Option<&str>) -> String {
    const HEIGHT: i32 = 112;
    let left = 24 + rows.iter().map(|row| width_of(&shorten(&row.name))).max().unwrap_or(0);
    let step = (WIDTH - left - 10) / rows.iter().map(|row| row.pictures.len()).max().unwrap_or(1).max(1) as i32;
    let headroom = |row: &PictureRow| if row.pictures.iter().any(|picture| !picture.1.is_empty()) { 28 } else { 4 };
    Canvas::draw(rows.iter().map(|row| headroom(row) + HEIGHT).sum::<i32>() + 8, stamp, |canvas| {
        let mut top = 0;
        for row in rows {
            top += headroom(row);
            canvas.text(&shorten(&row.name), (left - 12, top + HEIGHT / 2), HPos::Right)?;
            for (x, (address, words)) in (left..).step_by(step as usize).zip(&row.pictures) {
                canvas.picture(address, [x + 3, top, step - 6, HEIGHT].map(f64::from), "");
                if !words.is_empty() {
                    canvas.text(words, (x + step / 2, top - 11), HPos::Center)?;
                }
            }
            top += HEIGHT;
        }
        Ok(())
    })
}
