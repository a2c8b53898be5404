//! From labelled photos to a finished set.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use image::{DynamicImage, RgbaImage};
use itertools::Itertools;
use rayon::prelude::*;

use super::eyes::{self, Finder};
use super::geometry::{Eyes, inside};
use super::manifest::{Entry, MANIFEST, Manifest};
use super::photo::PhotoFile;
use super::photos::Photos;
use super::recipe::{Frame, Recipe};
use super::resample::{align, rows_needed, shrink_to_fit};
use super::store::NewSet;
use super::{matching, naming, review, sheet, webmorph};
use crate::{Error, Progress, Result};

/// Photos from which the set's own typical face is learnt.
const SAMPLE: usize = 48;
const NO_FACE: &str = "no face was found, so the photo is left out";
const BAD_TEMPLATE: &str = "its .tem file has no pupils that fit the photo, so the eyes were searched for";

/// What the user should know about a prepared set.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// What was understood and done.
    pub notes: Vec<String>,
    /// What concerns the set as a whole.
    pub warnings: Vec<String>,
    /// Photos to look at again, and why.
    pub flagged: Vec<(String, String)>,
    /// How many of those are not in the set.
    pub left_out: usize,
}

/// Where a photo's pupils came from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pupils {
    Manifest,
    Template,
    Search,
    Unused,
}

/// What came of one photo.
struct Made {
    image: Option<RgbaImage>,
    pupils: Pupils,
    hash: blake3::Hash,
}

impl Photos {
    /// Aligns, masks and matches the photos, and looks the results over.
    pub fn prepare(self, recipe: &Recipe, progress: Progress) -> Result<(NewSet, Findings)> {
        let Self { mut manifest, manifest_file, find_eyes, earlier, mut notes, mut warnings } = self;
        matching::pools(recipe, &manifest)?;
        let (frame, total) = (recipe.frame(), manifest.entries.len());
        frame.map_or(Ok(()), |frame| matching::check_room(total, frame.size))?;
        for entry in &mut manifest.entries {
            entry.eyes = entry.eyes.filter(|_| !find_eyes);
            // Doubt about found eyes lasts until someone moves them or clears the cell. Other checks are made afresh.
            let found = earlier.doubtful.get(&entry.image).map(|&eyes| Eyes::new(eyes));
            let untouched =
                frame.is_some() && entry.eyes.is_some() && found.is_none_or(|found| Some(found) == entry.eyes);
            entry.checks.retain(|check| untouched && check.starts_with(eyes::DOUBT));
        }
        let template = |entry: &Entry| if find_eyes { None } else { webmorph::beside(&entry.path) };
        let searching = frame.is_some() && manifest.entries.iter().any(|e| e.eyes.is_none() && template(e).is_none());
        progress("Learning what the set's faces look like");
        let finder = searching.then(|| learn(&manifest.entries));

        let done = AtomicUsize::new(0);
        let make = |entry: &mut Entry| {
            progress(&format!("Preparing photo {} of {total}", done.fetch_add(1, Ordering::Relaxed) + 1));
            let made = PhotoFile::open(&entry.path).and_then(|file| match frame {
                Some(frame) => aligned(file, template(entry), entry, frame, recipe, finder.as_ref()),
                None => unaligned(file, recipe),
            });
            let place = entry.place.as_ref().map_or(String::new(), |place| format!("{place}: "));
            made.map_err(|problem| format!("{place}{}: {problem}", entry.image))
        };
        let (problems, made): (Vec<String>, Vec<Made>) =
            manifest.entries.par_iter_mut().with_max_len(1).partition_map(|entry| make(entry).into());
        Error::unless_empty("some photos can't be used", &problems, "Correct or remove them. Nothing was changed.")?;
        notes.extend(pupils_note(&made));

        progress("Matching colours");
        let used = made.iter().positions(|made| made.image.is_some()).collect_vec();
        if used.is_empty() {
            let advice = "Give the pupils in a manifest, or use --recipe as-is for pictures that need no aligning.";
            return Err(Error::new("no face was found in any photo", advice));
        }
        let mut table =
            Manifest { entries: used.iter().map(|&at| manifest.entries[at].clone()).collect(), ..manifest.clone() };
        let (images, hashes): (Vec<_>, Vec<_>) = made.into_iter().filter_map(|m| Some((m.image?, m.hash))).unzip();
        review::compare_pictures(&mut table.entries, &images, &hashes, recipe);
        let (images, clipped) = matching::finish(images, recipe, &table)?;
        notes.extend(review::note_clipping(&mut table.entries, &clipped));
        warnings.extend(review::missing_expressions(&mut table.entries));
        warnings.extend(review::lost_to_transparency(&images, recipe));
        let (mut results, names) = (vec![None; total], image_names(&table.entries));
        for ((&at, entry), name) in used.iter().zip(&mut table.entries).zip(names) {
            manifest.entries[at].checks = std::mem::take(&mut entry.checks);
            results[at] = Some(name.clone());
            entry.image = name;
        }

        let page = sheet::page(&manifest, &results, [images.width, images.height], frame);
        let mut set = NewSet::new(table, images, recipe);
        let doubtful = manifest.entries.iter().filter(|e| e.checks.iter().any(|check| check.starts_with(eyes::DOUBT)));
        set.record.doubtful =
            doubtful.filter_map(|entry| Some((entry.image.clone(), entry.eyes?.coordinates()))).collect();
        set.files.extend([(MANIFEST, manifest.manifest_csv()), (sheet::CONTACT_SHEET, page.into_bytes())]);
        set.absorbed = manifest_file;
        let flagged = manifest.entries.into_iter().filter(|entry| !entry.checks.is_empty());
        let flagged = flagged.map(|entry| (entry.image, entry.checks.join("; "))).collect();
        Ok((set, Findings { notes, warnings, flagged, left_out: total - used.len() }))
    }
}

/// Learns from photos spread over the set. One that can't be read is reported later, with the rest.
fn learn(entries: &[Entry]) -> Finder {
    // An odd step, so that alternating expressions are both sampled.
    let sample = entries.iter().step_by(entries.len().div_ceil(SAMPLE) | 1).collect_vec();
    Finder::learn(sample.par_iter().filter_map(|entry| PhotoFile::open(&entry.path).and_then(PhotoFile::decode).ok()))
}

type Outcome = std::result::Result<Made, String>;

fn unaligned(file: PhotoFile, recipe: &Recipe) -> Outcome {
    let hash = file.hash();
    let image = shrink_to_fit(&file.decode()?, recipe.largest_side()).into_rgba8();
    Ok(Made { image: Some(image), pupils: Pupils::Unused, hash })
}

fn aligned(
    mut file: PhotoFile,
    template: Option<std::path::PathBuf>,
    entry: &mut Entry,
    frame: Frame,
    recipe: &Recipe,
    finder: Option<&Finder>,
) -> Outcome {
    let (hash, size, mut pupils) = (file.hash(), file.size, Pupils::Manifest);
    if let (None, Some(template)) = (entry.eyes, template) {
        (entry.eyes, pupils) = (webmorph::pupils(&template, size), Pupils::Template);
        entry.checks.extend(entry.eyes.is_none().then(|| BAD_TEMPLATE.to_owned()));
    }
    if let Some(eyes) = entry.eyes {
        if !inside(eyes.left, size) || !inside(eyes.right, size) {
            return Err(format!("the pupils lie outside the photo, which is {} x {} when upright", size[0], size[1]));
        }
        file.need_only(rows_needed(eyes, frame.pupils, frame.size));
    }
    let photo: DynamicImage = file.decode()?;
    if entry.eyes.is_none() {
        let found = finder.map_or_else(|| Finder::drawn().find(&photo), |finder| finder.find(&photo));
        entry.checks.extend(found.as_ref().map_or(Some(NO_FACE.into()), |found| found.doubt.clone()));
        // Rounded as the manifest will show them, so that feeding it back gives the same pixels.
        let rounded = |eyes: Eyes| Eyes::new(eyes.coordinates().map(|value| (value * 10.0).round() / 10.0));
        (entry.eyes, pupils) = (found.map(|found| rounded(found.eyes)), Pupils::Search);
    }
    entry.checks.extend(entry.eyes.and_then(|eyes| review::off_the_photo(eyes, size, frame, recipe)));
    let image = entry.eyes.map(|eyes| align(&photo, eyes, frame.pupils, frame.size));
    Ok(Made { image, pupils, hash })
}

fn pupils_note(made: &[Made]) -> Option<String> {
    let counts = made.iter().filter(|made| made.image.is_some()).counts_by(|made| made.pupils);
    let origins = [
        (Pupils::Manifest, "from the manifest"),
        (Pupils::Template, "from .tem files"),
        (Pupils::Search, "found automatically"),
    ];
    let parts =
        origins.iter().filter_map(|(origin, words)| Some(format!("{} {words}", counts.get(origin)?))).join(", ");
    (!parts.is_empty()).then(|| format!("Eye positions: {parts}."))
}

/// Each image keeps its photo's name, so that other programs' data still refer to it.
fn image_names(entries: &[Entry]) -> Vec<String> {
    let parts = |entry: &Entry| {
        let plain = |part: &&str| !["", ".", ".."].contains(part) && !part.ends_with(':');
        naming::tidy(&entry.image).split('/').filter(plain).map(str::to_owned).collect_vec()
    };
    let paths = entries.iter().map(parts).collect_vec();
    let shared = |&depth: &usize| paths.iter().all(|path| path.len() > depth + 1 && path[depth] == paths[0][depth]);
    let (skipped, mut taken) = ((0..).take_while(shared).count(), HashSet::new());
    let name = |path: &Vec<String>| {
        let stem = format!("images/{}", path[skipped..].join("/"));
        let mut names = [format!("{stem}.png")].into_iter().chain((2..).map(|copy| format!("{stem}-{copy}.png")));
        names.find(|name| taken.insert(name.to_lowercase())).expect("an endless list of names")
    };
    paths.iter().map(name).collect()
}
