//! The ids that participants have in an export.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::SliceRandom;
use regex::Regex;

use crate::analysis::random::stream;

pub(super) struct Ids {
    exported: BTreeMap<String, String>,
    recoded: bool,
}

impl Ids {
    /// Short codes are kept. Anything else is recoded unasked: an id taken from a file's name often holds the
    /// date of the session, and a long one is often a recruitment site's.
    pub fn new(mut ids: Vec<&str>, recode: bool, seed: u64) -> Self {
        let dated = Regex::new(r"(19|20)\d\d[-_.]?(\d\d|[A-Za-z]{3})[-_.]?\d\d|\d\d[-_.]\d\d[-_.]\d\d")
            .expect("a valid pattern");
        let is_code = |id: &&str| {
            let plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            plain && id.len() <= 12 && !label(id).is_empty() && !dated.is_match(id)
        };
        let recoded = recode || !ids.iter().all(is_code) || !ids.iter().map(|id| label(id).to_lowercase()).all_unique();
        // Shuffled, so that the numbers don't give away the order of testing.
        ids.shuffle(&mut stream(seed, "exported ids", 0));
        let exported = |(number, id): (usize, &str)| {
            (id.to_owned(), if recoded { format!("r{number:03}") } else { id.to_owned() })
        };
        Self { exported: (1..).zip(ids).map(exported).collect(), recoded }
    }

    /// `None` for someone who isn't exported.
    pub fn of(&self, id: &str) -> Option<&str> {
        self.exported.get(id).map(String::as_str)
    }

    /// The study's own ids, in the order of the exported ones.
    pub fn originals(&self) -> Vec<String> {
        self.exported.iter().sorted_by_key(|(_, exported)| *exported).map(|(id, _)| id.clone()).collect()
    }

    pub fn key(&self) -> Vec<(String, String)> {
        if self.recoded { self.exported.clone().into_iter().collect() } else { Vec::new() }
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
