//! The pictures in a folder, and which of them a table's cell means.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::photo::is_picture;
use super::record;
use crate::study::limits;
use crate::table::Names;
use crate::{IoContext, Result};

/// A path below `folder`, with `/` between its parts on every system.
pub(super) fn relative(folder: &Path, path: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy()).join("/")
}

/// The pictures in a folder and below it, in natural order. Hidden files and a study's own output are passed over.
pub(super) fn pictures(folder: &Path) -> Result<Vec<String>> {
    let wanted = |entry: &DirEntry| {
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let ours =
            || path.join(record::FILE).exists() || (name == "results" && path.with_file_name("study.toml").exists());
        entry.depth() == 0 || !(name.starts_with('.') || name == "__MACOSX" || (entry.file_type().is_dir() && ours()))
    };
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(wanted) {
        let entry = entry.cannot("read", folder)?;
        if entry.file_type().is_file() && is_picture(&entry.file_name().to_string_lossy()) {
            names.push(relative(folder, entry.path()));
        }
    }
    names.sort_by(|a, b| natord::compare(a, b).then_with(|| a.cmp(b)));
    Ok(names)
}

/// Refuses more images than a set may have.
pub(super) fn check_count(count: usize, source: &Path) -> Result<()> {
    limits::IMAGES.check(count as u64, source.display())
}

/// Finds the files that a table names, however another system spelled them.
pub(super) struct Locator<'a> {
    folder: &'a Path,
    listing: OnceCell<(Vec<String>, Names)>,
}

impl<'a> Locator<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, listing: OnceCell::new() }
    }

    /// The file's name relative to the folder, and its path.
    pub fn find(&self, written: &str) -> std::result::Result<(String, PathBuf), String> {
        let name = written.replace('\\', "/");
        let name = name.trim_start_matches("./");
        let path = self.folder.join(name);
        if path.is_file() {
            return Ok((name.to_owned(), path));
        }
        let (listing, names) = self.listing.get_or_init(|| {
            let listing = pictures(self.folder).unwrap_or_default();
            (listing.clone(), Names::new(listing))
        });
        let found = &listing[names.find(name).map_err(|reason| format!("{reason} in {}", self.folder.display()))?];
        Ok((found.clone(), self.folder.join(found)))
    }
}
