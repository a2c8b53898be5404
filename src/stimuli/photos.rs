//! Gathers what is known about a folder of photos before any of them is opened.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::folder::{check_count, pictures, relative};
use super::manifest::{MANIFEST, Manifest};
use super::record::Record;
use super::{attributes, some_of};
use crate::study::{Study, list_folder};
use crate::table::Table;
use crate::{Error, IoContext, Result};

/// Where the photos are, and what says who they show.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Source {
    /// The folder of photos; folders inside it are searched too
    pub photos: PathBuf,
    /// A table with the columns image and identity, and optionally expression, group, left_x, left_y, right_x
    /// and right_y [default: manifest.csv among the photos, if there is one]
    #[arg(long, value_name = "FILE", conflicts_with = "pattern")]
    pub manifest: Option<PathBuf>,
    /// How to read the photos' names, such as "{identity}_{expression}" or "{group}/{identity}/*"
    #[arg(long, value_name = "P")]
    pub pattern: Option<String>,
    /// A table with a row for each identity or photo, whose columns are added to the stimuli
    #[arg(long, value_name = "FILE")]
    pub attributes: Option<PathBuf>,
    /// The column that holds each face's group [default: group, or else a column of ethnicity]
    #[arg(long, value_name = "COL")]
    pub group: Option<String>,
    /// Find the eyes in every photo, ignoring positions in the manifest and in .tem files
    #[arg(long)]
    pub find_eyes: bool,
}

/// Labelled photos.
pub struct Photos {
    pub(super) manifest: Manifest,
    pub(super) manifest_file: Option<PathBuf>,
    pub(super) find_eyes: bool,
    /// Of the set that this one will replace.
    pub(super) earlier: Record,
    /// What was understood.
    pub(super) notes: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl Photos {
    /// Reads the manifest or the names, and the attributes.
    pub fn gather(study: &Study, source: &Source) -> Result<Self> {
        let folder = &source.photos;
        check_folder(study, folder)?;
        let (names, earlier) = (pictures(folder)?, Record::read(&study.stimuli_dir())?);
        let (mut notes, mut warnings) = (Vec::new(), Vec::new());
        let beside = Some(folder.join(MANIFEST)).filter(|path| source.pattern.is_none() && is_manifest(path));
        let manifest_file = source.manifest.clone().or(beside);
        let mut manifest = if let Some(path) = &manifest_file {
            let manifest = Manifest::read_photos(path, folder, &earlier)?;
            notes.push(format!("Identities were read from {}.", path.display()));
            let listed: HashSet<String> =
                manifest.entries.iter().map(|e| relative(folder, &e.path).to_lowercase()).collect();
            let unlisted = some_of(names.iter().filter(|name| !listed.contains(&name.to_lowercase())));
            warnings.extend(unlisted.map(|unlisted| format!("Not in the manifest, and so left out: {unlisted}.")));
            manifest
        } else if names.is_empty() {
            let advice = "Give a folder of JPEG, PNG, TIFF, WebP, BMP or PGM files.";
            return Err(Error::new(format!("there are no photos in {}", folder.display()), advice));
        } else {
            check_count(names.len(), folder)?;
            let (manifest, summary) = Manifest::from_names(folder, names, source.pattern.as_deref())?;
            notes.push(summary);
            manifest
        };
        if let Some(path) = &source.attributes {
            let (note, warning) = attributes::join(&mut manifest, path)?;
            notes.push(note);
            warnings.extend(warning);
        } else if manifest_file.is_none() {
            let is_table = |path: &PathBuf| path.extension().is_some_and(|end| end == "csv" || end == "xlsx");
            let table = list_folder(folder)?.into_iter().filter(is_table).find(|path| !path.ends_with(MANIFEST));
            notes.extend(
                table.map(|path| format!("If {} describes the people, add it with --attributes.", path.display())),
            );
        }
        notes.extend(attributes::choose_group(&mut manifest, source.group.as_deref())?);
        manifest.unify_spellings();
        let people = manifest.entries.iter().map(|entry| (&entry.identity, &entry.attributes[0])).unique();
        let torn = some_of(people.map(|(identity, _)| identity).duplicates());
        warnings.extend(torn.map(|torn| format!("The photos of one identity disagree about its group: {torn}.")));
        Ok(Self { manifest, manifest_file, find_eyes: source.find_eyes, earlier, notes, warnings })
    }
}

/// Other programs have files of this name too. One that can't be read is taken for ours, so that its fault is shown.
fn is_manifest(path: &Path) -> bool {
    let has_ours = |table: Table| table.column("image").or(table.column("identity")).is_some();
    path.is_file() && Table::read(path, &["image", "identity"]).map_or(true, has_ours)
}

fn check_folder(study: &Study, folder: &Path) -> Result<()> {
    let real = folder.canonicalize().cannot("open the folder", folder)?;
    if !real.is_dir() {
        return Err(Error::new(format!("{} is a file", folder.display()), "Give the folder that holds the photos."));
    }
    if study.stimuli_dir().canonicalize().is_ok_and(|stimuli| real.starts_with(stimuli)) {
        return Err(Error::new(
            format!("the photos are in {}, where the prepared images go", study.stimuli_dir().display()),
            "Move or rename that folder (to photos, say), or choose another study with --study.",
        ));
    }
    Ok(())
}
