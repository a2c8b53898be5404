//! Recognises the usual layouts of a face set. Each folder level and each part of the file name is a column;
//! the task is to say which columns name the person and which the expression.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use regex::Regex;

use super::Label;
use crate::{Error, Result};

const WORDS: &str = "neutral happy happiness smile smiling sad sadness angry anger fear fearful afraid disgust \
                     disgusted surprise surprised contempt contemptuous calm joy pain";
/// Too short to be believed, unless one of the neutral codes is among them.
const CODES: &str = "h ha hap hc ho s sa sm a an ang f fe af d di dis su sur sp c ca has sas ans afs dis sus";
const NEUTRAL_CODES: &str = "n ne neu neut nt nes";

/// Kinds of people, which are neither people nor expressions.
const KINDS: &str = "f m w female male females males women men woman man girls boys asian black white latino latina hispanic \
                     indian caucasian african chinese japanese korean european young old older younger child children adult adults";

/// The labels, and how they were read.
type Reading = (Vec<Label>, String);

struct Column<'a> {
    values: Vec<&'a str>,
    /// Where each value lies in its file name; `None` for a folder.
    spans: Option<Vec<Range<usize>>>,
}

impl Column<'_> {
    fn distinct(&self) -> usize {
        self.values.iter().unique().count()
    }

    /// Whether `key` fixes this column, as a folder of smiles fixes the `08` that ends all of its names.
    fn follows(&self, key: &[impl AsRef<str>]) -> bool {
        let mut seen = HashMap::new();
        key.iter().zip(&self.values).all(|(key, value)| *seen.entry(key.as_ref()).or_insert(value) == value)
    }

    /// The expressions, if that is what this column holds.
    fn expressions(&self) -> Option<Vec<String>> {
        let words = |value: &str| value.to_lowercase().split(['_', '-', ' ', '.']).map(str::to_owned).collect_vec();
        let kinds = self.values.iter().map(|value| words(value)).unique().collect_vec();
        let count = |list: &str| kinds.iter().filter(|kind| kind.iter().any(|word| listed(list, word))).count();
        let coded =
            kinds.len() > 1 && count(NEUTRAL_CODES) > 0 && count(NEUTRAL_CODES) + count(CODES) > kinds.len() / 2;
        if !coded && count(WORDS) * 2 < kinds.len() {
            return None;
        }
        // neutral_front and smiling_front are neutral and smiling.
        let telling = |word: &String| listed(WORDS, word) || !kinds.iter().all(|kind| kind.contains(word));
        Some(self.values.iter().map(|value| words(value).into_iter().filter(telling).join("_")).collect())
    }
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

pub(super) fn read(paths: &[&str]) -> Result<Reading> {
    let stems = paths.iter().map(|path| path.rsplit('/').next().unwrap_or(path)).collect_vec();
    let depth = paths.iter().map(|path| path.matches('/').count()).max().unwrap_or(0);
    let level = |up: usize| paths.iter().map(|path| path.rsplit('/').nth(up).unwrap_or("")).collect();
    let folders = (1..=depth).rev().map(|up| Column { values: level(up), spans: None });
    let mut columns = folders.filter(|folder| folder.distinct() > 1).collect_vec();
    columns.extend(name_parts(&stems));

    let known = columns.iter().enumerate().filter_map(|(at, column)| Some((at, column.expressions()?)));
    let reading = match known.max_by_key(|(_, expressions)| expressions.iter().unique().count()) {
        Some((at, expressions)) if columns.len() > 1 => with_expressions(&columns, &stems, at, expressions),
        _ => without_known_words(&columns, &stems),
    };
    reading.filter(|(labels, _)| are_believable(labels)).ok_or_else(|| {
        let examples = [0, 1.min(paths.len() - 1), paths.len() - 1].map(|at| paths[at]).into_iter().unique().join(", ");
        Error::new(
            format!("names such as {examples} don't show for certain which pictures are of one person"),
            "Say which part is which with --pattern, such as \"{identity}_{expression}\", \"{expression}/{identity}\" \
             or \"{identity}/*\". If every picture shows another person, use \"{identity}\".",
        )
    })
}

fn are_believable(labels: &[Label]) -> bool {
    let are_kinds =
        |values: Vec<&String>| values.iter().filter(|value| listed(KINDS, value)).count() * 2 > values.len();
    labels.iter().all(|label| !label.identity.is_empty())
        && !are_kinds(labels.iter().map(|label| &label.identity).unique().collect())
        && !are_kinds(labels.iter().map(|label| &label.expression).unique().collect())
}

/// The file names cut at separators and where letters follow digits, as far as they are all cut alike.
fn name_parts<'a>(stems: &[&'a str]) -> Vec<Column<'a>> {
    let part = Regex::new(r"[^_\-. ()0-9]+[0-9]*|[0-9]+").expect("a valid expression");
    let mut cuts = stems.iter().map(|stem| part.find_iter(stem).map(|found| found.range()).collect_vec()).collect_vec();
    if !cuts.iter().map(Vec::len).all_equal() || cuts[0].is_empty() {
        // Names of unequal length, such as mary_ann_happy: what precedes the expression, it, and what follows.
        let around = |(stem, parts): (&&str, &Vec<Range<usize>>)| {
            let at = parts.iter().rposition(|part| listed(WORDS, &stem[part.clone()]))?;
            let join = |parts: &[Range<usize>]| parts.first().zip(parts.last()).map_or(0..0, |(a, b)| a.start..b.end);
            Some(vec![join(&parts[..at]), parts[at].clone(), join(&parts[at + 1..])])
        };
        let before_last = |parts: &Vec<Range<usize>>| match parts.as_slice() {
            [first, .., _] => Some(vec![first.start..parts[parts.len() - 2].end, parts[parts.len() - 1].clone()]),
            _ => None,
        };
        let whole = || stems.iter().map(|stem| std::iter::once(0..stem.len()).collect()).collect();
        let by_word: Option<Vec<_>> = stems.iter().zip(&cuts).map(around).collect();
        cuts = by_word.or_else(|| cuts.iter().map(before_last).collect()).unwrap_or_else(whole);
    }
    let column = |at: usize| Column {
        values: stems.iter().zip(&cuts).map(|(stem, parts)| &stem[parts[at].clone()]).collect(),
        spans: Some(cuts.iter().map(|parts| parts[at].clone()).collect()),
    };
    (0..cuts[0].len()).map(column).filter(|column| column.values.iter().any(|value| !value.is_empty())).collect()
}

/// The identities that these columns spell, with the file names' own separators between neighbouring parts.
fn spell(columns: &[&Column], stems: &[&str]) -> Vec<String> {
    let one = |row: usize| {
        let (mut identity, mut end) = (String::new(), None);
        for column in columns.iter().filter(|column| !column.values[row].is_empty()) {
            let span = column.spans.as_ref().map(|spans| &spans[row]);
            let gap = end.zip(span).and_then(|(end, span)| stems[row].get(end..span.start));
            if !identity.is_empty() {
                identity += gap.filter(|gap| !gap.contains(char::is_alphanumeric)).unwrap_or("_");
            }
            identity += column.values[row];
            end = span.map(|span| span.end);
        }
        identity
    };
    (0..stems.len()).map(one).collect()
}

fn labels(identities: Vec<String>, expressions: impl IntoIterator<Item = String>) -> Vec<Label> {
    let label = |(identity, expression)| Label { identity, expression, attributes: Vec::new() };
    identities.into_iter().zip(expressions).map(label).collect()
}

fn with_expressions(columns: &[Column], stems: &[&str], at: usize, expressions: Vec<String>) -> Option<Reading> {
    let place = |column: &Column| if column.spans.is_some() { "file name" } else { "folder" };
    let several = expressions.iter().unique().count() > 1;
    let restates = |column: &Column| column.distinct() > 1 && column.follows(&expressions);
    let mut key = columns.iter().enumerate().filter(|(index, column)| *index != at && !restates(column)).collect_vec();
    // After the expression in a file name comes the number of the take, if the person was named before it.
    if columns[at].spans.is_some() && key.iter().any(|(index, c)| *index < at && c.spans.is_some() && c.distinct() > 1)
    {
        key.retain(|(index, _)| *index < at);
    }
    let mut key = key.into_iter().map(|(_, column)| column).collect_vec();
    // Drop what changes from shot to shot (a frame number), until people recur across expressions.
    let recur = |key: &[&Column]| {
        let seen = spell(key, stems).into_iter().zip(&expressions).unique().counts_by(|(identity, _)| identity);
        seen.values().filter(|&&expressions| expressions > 1).count() * 2 >= seen.len()
    };
    let varies = |key: &[&Column]| key.iter().any(|column| column.distinct() > 1);
    let one_person = !varies(&key);
    while (several && !recur(&key)) || (key.len() > 1 && key.last()?.distinct() == 1) {
        key.pop()?;
    }
    // A folder that the name already implies is a category (female/012_happy); a name that adds nothing to the
    // folder is no part of the identity (anna/IMG_happy).
    let (folders, parts): (Vec<&Column>, Vec<&Column>) = key.iter().partition(|column| column.spans.is_none());
    let (by_folder, by_name) = (spell(&folders, stems), spell(&parts, stems));
    if !folders.is_empty() && parts.iter().all(|part| part.follows(&by_folder)) {
        let inner = &folders[folders.len() - 1..];
        key = if folders.iter().all(|folder| folder.follows(&inner[0].values)) { inner.to_vec() } else { folders };
    } else if folders.iter().all(|folder| folder.follows(&by_name)) {
        key = parts;
    }
    // happy/012_1 and happy/012_2, or anna/happy_1 and anna/happy_2: two takes, or two people?
    let (last, rest) = key.split_last()?;
    let leading = spell(rest, stems).into_iter().unique().count();
    let takes = last.distinct() <= leading && leading > 1 && spell(&key, stems).into_iter().unique().count() > leading;
    if takes && last.spans.is_some() && rest.iter().all(|column| column.spans.is_none()) && columns[at].spans.is_some()
    {
        key.pop();
    } else if takes || (!one_person && !varies(&key)) {
        return None;
    }
    // AF_happy_01 and AF_happy_02 may be two takes or two people. Only a folder of their own settles it.
    if key.last()?.spans.is_some() && !spell(&key, stems).iter().zip(&expressions).all_unique() {
        return None;
    }
    let how = format!(
        "with the identity from the {} and the expression from the {}",
        place(key.last()?),
        place(&columns[at])
    );
    Some((labels(spell(&key, stems), expressions), how))
}

/// With no word to go by, a set is taken to have more people than pictures of each.
fn without_known_words(columns: &[Column], stems: &[&str]) -> Option<Reading> {
    let (folders, parts): (Vec<&Column>, Vec<&Column>) = columns.iter().partition(|column| column.spans.is_none());
    let none = || std::iter::repeat(String::new());
    let distinct = |values: &[String]| values.iter().unique().count();
    if let Some(inner) = folders.last() {
        let by_folder = spell(&folders, stems);
        let people = distinct(&by_folder);
        if people * people >= stems.len() && people > 2 {
            let identities = if inner.distinct() == people { spell(&[inner], stems) } else { by_folder };
            let shots = stems.iter().unique().count();
            let shared = shots > 1 && shots * people <= 2 * stems.len() && people < stems.len();
            let expressions = stems.iter().map(|&stem| if shared { stem.to_owned() } else { String::new() });
            return Some((labels(identities, expressions), "with a folder for each person".into()));
        }
        // male/01 and female/01 are two people; day1/01 and day2/01 are one.
        return None;
    }
    let varying = parts.iter().positions(|part| part.distinct() > 1).collect_vec();
    let alone =
        || (labels(stems.iter().map(|&stem| stem.to_owned()).collect(), none()), "as one person a picture".into());
    let [first, .., last] = varying[..] else { return Some(alone()) };
    let identities = spell(&parts[..last], stems);
    let (people, shots) = (distinct(&identities), parts[last].distinct());
    // Where nearly nothing repeats, a shared first name is no sign of a shared person.
    if people == stems.len() || (people * 5 > stems.len() * 4 && shots * 5 > stems.len() * 4) {
        let repeats = parts[first].distinct() * 2 <= stems.len() && parts[first].distinct().pow(2) >= stems.len();
        return (!repeats || stems.len() <= 4).then(alone);
    }
    let crossed = people >= shots && people * shots <= 2 * stems.len();
    let expressions = parts[last].values.iter().map(|&value| value.to_owned());
    crossed.then(|| (labels(identities, expressions), "as an identity followed by an expression".into()))
}
