//! Reading text, and writing so that an interrupted command leaves the old file or the new, never half.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use serde::de::DeserializeOwned;

use super::limits;
use crate::{Error, IoContext, Result};

/// A user's text file, in whatever encoding it was saved.
pub fn read_text(path: &Path) -> Result<String> {
    limits::TABLE_BYTES.check(fs::metadata(path).cannot("read", path)?.len(), path.display())?;
    let bytes = fs::read(path).cannot("read", path)?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector reads 10 MB a second, so it is only asked about text that isn't UTF-8.
    if std::str::from_utf8(&bytes).is_err() {
        detector.feed(&bytes, true);
    }
    Ok(detector.guess(None, Utf8Detection::Allow).decode(&bytes).0.into_owned())
}

/// A TOML file. A mistake is reported with its line.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path)?).map_err(|error| {
        Error::new(format!("{}: {}", path.display(), error.to_string().trim_end()), "Correct that line and try again.")
    })
}

/// Replaces `path` in one step, creating its folder if need be.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = create_parent(path)?;
    // Made like any other file, since a temporary file's own permissions would shut out the rest of the lab.
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name)).cannot("write", path)?;
    file.write_all(bytes).and_then(|()| file.as_file().sync_all()).cannot("write", path)?;
    file.persist(path).cannot("write", path).map(drop)
}

/// A folder that is filled out of sight and then takes another's place whole.
#[derive(Debug)]
pub struct StagedFolder {
    staging: tempfile::TempDir,
    target: PathBuf,
}

impl StagedFolder {
    /// An empty folder that will become `target`. Dropping it leaves `target` as it was.
    pub fn new(target: &Path) -> Result<Self> {
        let staging = tempfile::tempdir_in(create_parent(target)?).cannot("write in", target)?;
        let staged = Self { staging, target: target.to_owned() };
        fs::create_dir(staged.path()).cannot("write in", target)?;
        Ok(staged)
    }

    /// Where to put the files.
    pub fn path(&self) -> PathBuf {
        self.staging.path().join("new")
    }

    /// Swaps the folder in, and deletes the one that it replaces.
    pub fn commit(self) -> Result<()> {
        let old = self.staging.path().join("old");
        if self.target.exists() {
            fs::rename(&self.target, &old).cannot("replace", &self.target)?;
        }
        let swapped = fs::rename(self.path(), &self.target);
        if swapped.is_err() && old.exists() {
            fs::rename(&old, &self.target).cannot("restore", &self.target)?;
        }
        swapped.cannot("replace", &self.target)
    }
}

/// A folder's entries in order of name, without hidden ones. A missing folder is empty.
pub fn list_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.cannot("read", folder)?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry.cannot("read", folder)?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// Deletes a file or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.cannot("delete", path),
    }
}

pub(super) fn create_parent(path: &Path) -> Result<&Path> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).cannot("create", folder)?;
    Ok(folder)
}
