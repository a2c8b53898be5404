//! Puts a new set in the study, in one step, without losing the user's files or orphaning their data.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use image::RgbaImage;
use itertools::Itertools;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::folder::relative;
use super::manifest::{Entry, MANIFEST, Manifest, TABLE};
use super::photo::png_bytes;
use super::recipe::Recipe;
use super::record::{self, Record};
use super::set::{Images, Stimulus, StimulusSet};
use super::some_of;
use crate::study::{Origin, StagedFolder, Study};
use crate::{Error, IoContext, Result};

/// A finished set that isn't on disk yet.
pub struct NewSet {
    /// A row for each image, named relative to the set's folder.
    pub(super) table: Manifest,
    pub(super) images: Images,
    pub(super) record: Record,
    /// Other files, by name.
    pub(super) files: Vec<(&'static str, Vec<u8>)>,
    /// A file whose contents the set has taken up, so that no copy of it need be kept.
    pub(super) absorbed: Option<PathBuf>,
}

/// What a saved set holds.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The number of images.
    pub images: usize,
    /// The number of people.
    pub identities: usize,
    /// Width and height.
    pub size: [u32; 2],
    /// Each expression with its number of images.
    pub expressions: BTreeMap<String, usize>,
    /// Each group with its number of people.
    pub groups: BTreeMap<String, usize>,
    /// What the user should know about the set that was replaced.
    pub warnings: Vec<String>,
}

impl NewSet {
    pub(super) fn new(table: Manifest, images: Images, recipe: &Recipe) -> Self {
        let record = Record {
            format_version: record::FORMAT_VERSION,
            description: Some(recipe.describe([images.width, images.height])),
            interocular_distance: recipe.frame().map(|frame| frame.pupils.distance().into()),
            identities: table.entries.iter().map(|entry| entry.identity.clone()).collect(),
            ..Record::default()
        };
        Self { table, images, record, files: vec![("recipe.toml", recipe.text.clone().into_bytes())], absorbed: None }
    }

    /// Replaces the study's stimuli, unless that would change what real data refer to.
    pub fn save(mut self, study: &Study) -> Result<Saved> {
        let (folder, mut warnings) = (study.stimuli_dir(), Vec::new());
        let real = study.tasks(&[Origin::Real])?;
        let rehearsed = study.tasks(&[Origin::Pilot, Origin::Simulated])?;
        let referred_to = StimulusSet::exists(study) && !(real.is_empty() && rehearsed.is_empty());
        if let Some(change) = referred_to.then(|| self.change_from(study)).flatten() {
            if let Some(tasks) = some_of(&real) {
                return Err(Error::new(
                    format!("data collected in {tasks} refer to the present stimuli, and {change}"),
                    "Nothing was changed. Make the new stimuli in another study, with --study NEW-FOLDER.",
                ));
            }
            let tasks = rehearsed.iter().join(", ");
            warnings
                .push(format!("The pilot or simulated trials of {tasks} used the earlier stimuli: make them again."));
        }

        let staged = StagedFolder::new(&folder)?;
        let write = |name: &str, bytes: &[u8]| {
            let path = staged.path().join(name);
            fs::write(&path, bytes).cannot("write", &folder.join(name))?;
            Ok((name.to_owned(), blake3::hash(bytes).to_string()))
        };
        for parent in self.table.entries.iter().filter_map(|entry| Path::new(&entry.image).parent()).unique() {
            fs::create_dir_all(staged.path().join(parent)).cannot("write in", &folder)?;
        }
        let images = self.table.entries.par_iter().zip(&self.images.images);
        self.record.files =
            images.map(|(entry, image)| write(&entry.image, &png_bytes(image))).collect::<Result<_>>()?;
        self.files.push((TABLE, self.table.stimuli_csv()));
        for (name, bytes) in &self.files {
            self.record.files.extend([write(name, bytes)?]);
        }
        let given = self.absorbed.as_ref().and_then(|path| path.canonicalize().ok());
        self.record.corrected = given.is_some() && given == folder.join(MANIFEST).canonicalize().ok();
        write(record::FILE, &serde_json::to_vec_pretty(&self.record).expect("plain data"))?;
        if let Some(moved) = some_of(self.keep_users_files(&folder, &staged.path())?) {
            warnings.push(format!("Files of yours were in the way, and are kept in {}: {moved}.", folder.display()));
        }
        staged.commit()?;

        let entries = &self.table.entries;
        let tally = |values: Vec<&String>| values.into_iter().filter(|v| !v.is_empty()).cloned().counts().into_iter();
        Ok(Saved {
            images: entries.len(),
            identities: self.record.identities.len(),
            size: [self.images.width, self.images.height],
            expressions: tally(entries.iter().map(|entry| &entry.expression).collect()).collect(),
            groups: tally(entries.iter().unique_by(|e| &e.identity).map(|e| &e.attributes[0]).collect()).collect(),
            warnings,
        })
    }

    /// The first way in which this set differs from the study's, attributes apart.
    fn change_from(&self, study: &Study) -> Option<String> {
        let Ok(old) = StimulusSet::load(study) else { return Some(format!("their table, {TABLE}, can't be read")) };
        let (before, after) = (old.stimuli(), &self.table.entries);
        if before.len() != after.len() {
            return Some(format!("there would be {} images in place of {}", after.len(), before.len()));
        }
        let written = &old.record.files;
        let change = |((old, new), image): ((&Stimulus, &Entry), &RgbaImage)| {
            if old.image != new.image {
                return Some(format!("{} would take the place of {}", new.image, old.image));
            }
            if (&old.identity, &old.expression) != (&new.identity, &new.expression) {
                return Some(format!("{} would get another identity or expression", old.image));
            }
            // A file that was lost may be made again as it first was.
            let bytes = png_bytes(image);
            let restored = || written.get(&old.image) == Some(&blake3::hash(&bytes).to_string());
            let same = fs::read(&old.path).map_or_else(|_| restored(), |present| present == bytes);
            (!same).then(|| format!("{} would change", old.image))
        };
        before.par_iter().zip(after).zip(&self.images.images).find_map_first(change)
    }

    /// Carries over whatever the user added or edited. Returns the new names of the files that had to move aside.
    fn keep_users_files(&self, old: &Path, new: &Path) -> Result<Vec<String>> {
        if !old.is_dir() {
            return Ok(Vec::new());
        }
        let Record { files: mut written, corrected, .. } = Record::read(old)?;
        written.retain(|name, _| !(corrected && name == MANIFEST));
        let absorbed = self.absorbed.as_ref().and_then(|path| path.canonicalize().ok());
        let files: Vec<_> =
            WalkDir::new(old).follow_links(true).sort_by_file_name().into_iter().try_collect().cannot("read", old)?;
        let files = files.iter().filter(|file| file.file_type().is_file()).map(|file| relative(old, file.path()));
        let files: HashSet<String> = files.filter(|name| name != record::FILE).collect();
        let is_users = |name: &&String| {
            let hash = fs::read(old.join(name)).map(|bytes| blake3::hash(&bytes).to_string()).ok();
            let ours =
                hash.is_some() && [&written, &self.record.files].iter().any(|set| set.get(*name) == hash.as_ref());
            let replaced = self.record.files.contains_key(*name);
            !(ours || (replaced && absorbed.is_some() && old.join(name).canonicalize().ok() == absorbed))
        };
        let mut moved = Vec::new();
        for name in files.par_iter().filter(is_users).collect::<Vec<_>>().into_iter().sorted() {
            let aside = (1..).map(|round| format!("kept-{round}/{name}")).filter(|aside| !files.contains(aside));
            let free = std::iter::once(name.clone()).chain(aside).find(|name| !new.join(name).exists());
            let free = free.expect("an endless list of names");
            let target = new.join(&free);
            fs::create_dir_all(target.parent().unwrap_or(new)).cannot("write in", old)?;
            fs::copy(old.join(name), &target).cannot("keep", &old.join(name))?;
            moved.extend((free != *name).then_some(free));
        }
        Ok(moved)
    }
}
