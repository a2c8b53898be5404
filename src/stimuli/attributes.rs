//! Joins a table of attributes, such as a face set's own list of ages and groups, to the pictures.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::manifest::{Manifest, is_reserved, same_column};
use super::some_of;
use crate::table::{Names, Table};
use crate::{Error, Result};

/// A column of the table that names pictures or their people.
struct Key {
    column: usize,
    /// For each row, the entries that it is about.
    entries: Vec<Vec<usize>>,
    /// Entries reached; whether the header says so; cells spelled exactly.
    merit: (usize, bool, usize),
}

/// Adds the table's columns. Returns what was done, and a warning about those it left out.
pub(super) fn join(manifest: &mut Manifest, path: &Path) -> Result<(String, Option<String>)> {
    let table = Table::read(path, &[])?;
    let key = find_key(manifest, &table)?.ok_or_else(|| {
        Error::new(
            format!("no column of {} holds the identities or the photos' names", path.display()),
            format!("Give it a column called identity, with values such as {}.", manifest.entries[0].identity),
        )
    })?;
    let columns = table
        .headers()
        .iter()
        .enumerate()
        .skip(table.has_row_numbers().into())
        .filter(|&(at, name)| at != key.column && !is_reserved(name));
    let (mut problems, mut names) = (Vec::new(), Vec::new());
    for (column, name) in columns {
        table.require(name)?;
        let (at, mut given) = (manifest.attribute(name), HashMap::new());
        for (row, entries) in table.rows().zip(&key.entries).filter(|(row, _)| !row.text(column).is_empty()) {
            let value = row.text(column);
            let earlier = entries.first().and_then(|&entry| given.insert(entry, value));
            if let Some(earlier) = earlier.filter(|&earlier| earlier != value) {
                let (place, who) = (row.locate(column), row.text(key.column));
                problems.push(format!("{place}: {who} is \"{value}\" here and \"{earlier}\" in an earlier row"));
            }
            entries.iter().for_each(|&entry| manifest.entries[entry].attributes[at] = value.nfc().collect());
        }
        names.push(name);
    }
    Error::unless_empty("the attributes contradict each other", &problems, "Keep one row for each, and try again.")?;
    let mut reached = vec![false; manifest.entries.len()];
    key.entries.iter().flatten().for_each(|&entry| reached[entry] = true);
    let missed = manifest.entries.iter().zip(reached).filter(|(_, reached)| !reached).map(|(entry, _)| &entry.identity);
    let warning = some_of(missed.unique()).map(|missed| format!("{} has no row for {missed}.", path.display()));
    let by = &table.headers()[key.column];
    Ok((format!("Joined from {} by its column {by}: {}.", path.display(), names.iter().join(", ")), warning))
}

fn find_key(manifest: &Manifest, table: &Table) -> Result<Option<Key>> {
    let mut keys = Vec::new();
    for by_image in [true, false] {
        let labels = manifest.entries.iter().map(|entry| if by_image { &entry.image } else { &entry.identity });
        let (distinct, members) = (labels.clone().unique().collect_vec(), labels.zip(0..).into_group_map());
        let names = Names::new(&distinct);
        for (column, header) in table.headers().iter().enumerate().rev() {
            let found = table.rows().map(|row| Some(distinct[names.find(row.text(column)).ok()?])).collect_vec();
            let reached: usize = found.iter().flatten().unique().map(|label| members[label].len()).sum();
            let exact = table.rows().zip(&found).filter(|(row, label)| label.is_some_and(|l| l == row.text(column)));
            let named = same_column(header, "identity") || same_column(header, "image");
            // A few ages that happen to equal ids don't make a key.
            if reached > 0 && (named || reached * 2 > manifest.entries.len() || exact.clone().count() == table.len()) {
                let entries = found.iter().map(|label| label.map_or(Vec::new(), |l| members[l].clone())).collect();
                keys.push(Key { column, entries, merit: (reached, named, exact.count()) });
            }
        }
    }
    let mut best =
        keys.into_iter().max_set_by_key(|key| (key.merit.1, key.column > 0 || !table.has_row_numbers(), key.merit));
    if !best.iter().map(|key| &key.entries).all_equal() {
        let columns = best.iter().map(|key| &table.headers()[key.column]).unique().join(" and ");
        return Err(Error::new(
            format!("the attributes {columns} could each be the identities"),
            "Rename the right column to identity.",
        ));
    }
    Ok(best.pop())
}

/// Fills `group` from the `chosen` column, or else from the only one that holds ethnicity. Says which it was.
pub(super) fn choose_group(manifest: &mut Manifest, chosen: Option<&str>) -> Result<Option<String>> {
    let is_ethnicity = |name: &&String| {
        let known = |word: &str| ["eth", "ethnic", "ethnicity", "race"].contains(&word);
        name.to_lowercase().split(['_', ' ', '-', '.']).any(known)
    };
    let ungrouped = manifest.entries.iter().all(|entry| entry.attributes[0].is_empty());
    let usual = manifest.attribute_names.iter().filter(is_ethnicity).exactly_one().ok().filter(|_| ungrouped);
    let Some(name) = chosen.map(str::to_owned).or(usual.cloned()) else { return Ok(None) };
    let Some(groups) = manifest.column(&name) else {
        let advice = format!("Choose from {}, or add --attributes FILE.", manifest.attribute_names.join(", "));
        return Err(Error::new(format!("there is no column {name} to take groups from"), advice));
    };
    let groups = groups.into_iter().map(str::to_owned).collect_vec();
    manifest.entries.iter_mut().zip(groups).for_each(|(entry, group)| entry.attributes[0] = group);
    Ok(Some(format!(
        "Groups come from {name}{}.",
        if chosen.is_none() { " (choose another with --group)" } else { "" }
    )))
}
