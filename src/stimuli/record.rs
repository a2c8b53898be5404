//! `stimuli/set.json`: how a set was made. A set written by hand has none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::study::{check_format_version, read_text};
use crate::{Error, Result};

pub(super) const FILE: &str = "set.json";
pub(super) const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    pub format_version: u32,
    pub synthetic: bool,
    pub description: Option<String>,
    pub interocular_distance: Option<f64>,
    /// As first written, before any spreadsheet dropped their leading zeros.
    pub identities: BTreeSet<String>,
    /// Pupils that were found with doubt, by photo.
    pub doubtful: BTreeMap<String, [f32; 4]>,
    /// Whether the manifest was fed back, and so may hold corrections that exist nowhere else.
    pub corrected: bool,
    /// The hash of each file as it was written, to tell the user's own work from what can be made again.
    pub files: BTreeMap<String, String>,
}

impl Record {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        let record: Self = serde_json::from_str(&read_text(&path)?).map_err(|error| {
            let advice = "Restore it from a backup, or delete it and prepare the stimuli again.";
            Error::new(format!("{} is damaged: {error}", path.display()), advice)
        })?;
        check_format_version(&path, record.format_version, FORMAT_VERSION)?;
        Ok(record)
    }

    /// `007` for `7`, if that is the only identity that a spreadsheet could have turned into it.
    pub fn restore<'a>(&'a self, identity: &'a str) -> &'a str {
        if identity.is_empty() || self.identities.contains(identity) || !identity.bytes().all(|b| b.is_ascii_digit()) {
            return identity;
        }
        let number = identity.trim_start_matches('0');
        let padded = self.identities.range("0".to_owned().."1".to_owned());
        let mut fits = padded.filter(|known| known.len() > identity.len() && known.trim_start_matches('0') == number);
        fits.next().filter(|_| fits.next().is_none()).map_or(identity, String::as_str)
    }
}
