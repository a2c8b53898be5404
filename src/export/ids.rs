//! The ids that participants have in an export.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;
use rand::seq::SliceRandom;
use regex::Regex;

use crate::Result;
use crate::study::Study;
use crate::table::{Table, Writer};

/// Who has which number in exports. It isn't derived, since only it can find a person in what has been published.
#[derive(Debug)]
pub struct Key {
    path: PathBuf,
    /// Each id, or nothing once they have withdrawn, with a number that is never given again.
    rows: Vec<(String, String)>,
}

const COLUMNS: [&str; 2] = ["participant", "exported_as"];

impl Key {
    /// The study's key, which may be empty.
    pub fn load(study: &Study) -> Result<Self> {
        let mut key = Self { path: study.root().join("exported-ids.csv"), rows: Vec::new() };
        if key.path.exists() {
            let table = Table::read(&key.path, &COLUMNS)?;
            let (id, number) = (table.require(COLUMNS[0])?, table.require(COLUMNS[1])?);
            key.rows = table.rows().map(|row| (row.text(id).to_owned(), row.text(number).to_owned())).collect();
        }
        Ok(key)
    }

    /// A participant's number, if they have been exported under one.
    pub fn number(&self, participant: &str) -> Option<&str> {
        self.rows.iter().find(|(id, _)| id == participant).map(|(_, number)| number.as_str())
    }

    /// Erases a participant's id.
    pub fn erase(mut self, participant: &str) -> Result<()> {
        let Some((id, _)) = self.rows.iter_mut().find(|(id, _)| id == participant) else { return Ok(()) };
        id.clear();
        self.save()
    }

    /// Numbers the newcomers. Their order isn't drawn from the seed, or anyone could work out the order of testing.
    fn admit(&mut self, ids: &[&str]) -> Result<()> {
        let mut newcomers = ids.iter().filter(|id| self.number(id).is_none()).collect_vec();
        newcomers.shuffle(&mut rand::rng());
        let last = self.rows.iter().filter_map(|(_, number)| number.strip_prefix('r')?.parse::<usize>().ok()).max();
        let numbered = newcomers.into_iter().zip(last.unwrap_or(0) + 1..);
        self.rows.extend(numbered.map(|(&id, number)| (id.to_owned(), format!("r{number:03}"))));
        self.save()
    }

    fn save(&self) -> Result<()> {
        let mut writer = Writer::new(COLUMNS);
        self.rows.iter().for_each(|(id, number)| writer.row([id.into(), number.into()]));
        writer.save(&self.path)
    }
}

pub(super) struct Ids {
    exported: BTreeMap<String, String>,
    /// Where the key is, if they were recoded.
    pub key: Option<PathBuf>,
}

impl Ids {
    /// Short codes are kept. Anything else is recoded unasked: an id taken from a file's name often holds the
    /// date of the session, and a long one is often a recruitment site's.
    pub fn new(study: &Study, ids: Vec<&str>, recode: bool) -> Result<Self> {
        let dated = Regex::new(r"(19|20)\d\d[-_.]?(\d\d|[A-Za-z]{3})[-_.]?\d\d|\d\d[-_.]\d\d[-_.]\d\d")
            .expect("a valid pattern");
        let is_code = |id: &&str| {
            let plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            plain && id.len() <= 12 && !label(id).is_empty() && !dated.is_match(id)
        };
        let recoded = recode || !ids.iter().all(is_code) || !ids.iter().map(|id| label(id).to_lowercase()).all_unique();
        let mut key = recoded.then(|| Key::load(study)).transpose()?;
        key.iter_mut().try_for_each(|key| key.admit(&ids))?;
        let exported =
            |&id: &&str| (id.to_owned(), key.as_ref().and_then(|key| key.number(id)).unwrap_or(id).to_owned());
        Ok(Self { exported: ids.iter().map(exported).collect(), key: key.map(|key| key.path) })
    }

    /// `None` for someone who isn't exported.
    pub fn of(&self, id: &str) -> Option<&str> {
        self.exported.get(id).map(String::as_str)
    }

    /// The study's own ids, in the order of the exported ones.
    pub fn originals(&self) -> Vec<String> {
        self.exported.iter().sorted_by_key(|(_, exported)| *exported).map(|(id, _)| id.clone()).collect()
    }
}

/// Only the letters and digits that BIDS allows in a label.
pub(super) fn label(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}

/// A name for each task that only has ASCII letters and digits, starts with a letter, and is its own.
pub(super) fn task_labels<'a>(tasks: impl Iterator<Item = &'a str>) -> Vec<String> {
    let labels = tasks.map(label).collect_vec();
    let usable = |own: &String| {
        let is_own = labels.iter().filter(|other| other.eq_ignore_ascii_case(own)).count() == 1;
        is_own && own.len() <= 40 && own.starts_with(char::is_alphabetic)
    };
    labels
        .iter()
        .zip(1..)
        .map(|(own, number)| if usable(own) { own.clone() } else { format!("task{number}{own:.30}") })
        .collect()
}
