//! The contact sheet: every result with its eye marks, and the doubtful ones first, beside their photos.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::codecs::jpeg::JpegEncoder;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::manifest::{Entry, Manifest};
use super::photo::PhotoFile;
use super::recipe::Frame;
use super::resample::shrink_to_fit;

/// The contact sheet, in a set's folder.
pub const CONTACT_SHEET: &str = "contact-sheet.html";
const PAGE: &str = include_str!("sheet.html");
/// Photos are embedded for this many flagged results, which keeps the page quick to open.
const MOST_PHOTOS: usize = 300;
const PHOTO_SIDE: u32 = 900;

/// The page. `results` names each photo's image, if it has one.
pub(super) fn page(manifest: &Manifest, results: &[Option<String>], size: [u32; 2], frame: Option<Frame>) -> String {
    let mut order: Vec<usize> = (0..results.len()).collect();
    order.sort_by_key(|&row| (results[row].is_some(), manifest.entries[row].checks.is_empty()));
    let card = |(position, &row): (usize, &usize)| {
        let entry = &manifest.entries[row];
        let correctable = frame.is_some() && !entry.checks.is_empty() && position < MOST_PHOTOS;
        json!({
            "row": row, "name": entry.image, "identity": entry.identity, "expression": entry.expression,
            "checks": entry.checks, "result": results[row], "eyes": entry.eyes.map(|eyes| eyes.coordinates()),
            "photo": correctable.then(|| photo(entry)).flatten(),
        })
    };
    let data = json!({
        "cards": order.par_iter().enumerate().map(card).collect::<Vec<_>>(),
        "size": size,
        "pupils": frame.map(|frame| frame.pupils.coordinates()),
        "manifest": String::from_utf8_lossy(&manifest.manifest_csv()),
    });
    // With no `<` in it, no name can end the script that holds the data.
    PAGE.replace("{{data}}", &data.to_string().replace('<', "\\u003c"))
}

fn photo(entry: &Entry) -> Option<Value> {
    let photo = PhotoFile::open(&entry.path).and_then(PhotoFile::decode).ok()?;
    let mut small = shrink_to_fit(&photo, PHOTO_SIDE).into_rgba8();
    small.pixels_mut().filter(|pixel| pixel[3] <= 127).for_each(|pixel| pixel.0 = [128; 4]);
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 75).encode_image(&small).ok()?;
    Some(json!({ "size": [photo.width(), photo.height()], "jpeg": STANDARD.encode(jpeg) }))
}
