//! The user's own description of their names, such as `{group}/{identity}_{expression}`.

use itertools::Itertools;
use regex::{Regex, RegexBuilder};

use super::{Label, tidy};
use crate::{Error, Result};

const ADVICE: &str = "A pattern looks like \"{identity}_{expression}\" or \"{group}/{identity}/*\". \
                      * stands for any text, ? for one character, and {identity:4} for four characters.";

pub(super) fn read(paths: &[&str], pattern: &str) -> Result<Vec<Label>> {
    // Where a separator occurs twice (mary_ann_happy, 01_happy_open), the right reading repeats its labels most.
    let [long, short] = [read_with(paths, pattern, "+")?, read_with(paths, pattern, "+?")?];
    let variety = |labels: &[Label]| {
        labels.iter().map(|l| &l.identity).unique().count() + labels.iter().map(|l| &l.expression).unique().count()
    };
    Ok(if variety(&short) < variety(&long) { short } else { long })
}

fn read_with(paths: &[&str], pattern: &str, repeat: &str) -> Result<Vec<Label>> {
    let (regex, fields) = compile(pattern, repeat)?;
    let label = |path: &&str| {
        let found = regex.captures(path).ok_or_else(|| (*path).to_owned())?;
        // A field named twice, as in {identity}/{identity}_*, counts once if both parts agree.
        let value =
            |name: &str| fields.iter().positions(|field| field == name).map(|at| &found[at + 1]).unique().join("_");
        let others = fields.iter().unique().filter(|field| !["identity", "expression"].contains(&field.as_str()));
        let attributes = others.map(|field| (field.clone(), value(field))).collect();
        Ok(Label { identity: value("identity"), expression: value("expression"), attributes })
    };
    let (labels, misfits): (Vec<_>, Vec<String>) = paths.iter().map(label).partition_result();
    Error::unless_empty(&format!("these names don't fit the pattern {pattern}"), &misfits, ADVICE)?;
    Ok(labels)
}

/// An expression that matches the end of a path, and the field that each of its groups fills.
fn compile(pattern: &str, repeat: &str) -> Result<(Regex, Vec<String>)> {
    let refuse = |why: &str| Error::new(format!("the pattern {pattern} {why}"), ADVICE);
    let pieces = Regex::new(r"(?s)\{\s*(\w+)\s*(?::([1-9][0-9]?))?\}|.").expect("a valid expression");
    let (mut expression, mut fields) = (String::from("(?:^|/)"), Vec::new());
    for piece in pieces.captures_iter(tidy(pattern).trim_end_matches(".*")) {
        fields.extend(piece.get(1).map(|field| field.as_str().to_lowercase()));
        expression += &match (&piece[0], piece.get(1), piece.get(2)) {
            (_, _, Some(width)) => format!("([^/]{{{}}})", width.as_str()),
            (_, Some(_), None) => format!("([^/]{repeat})"),
            ("*", ..) => "[^/]*".into(),
            ("?", ..) => "[^/]".into(),
            ("{" | "}", ..) => return Err(refuse("has a brace that belongs to no {name}")),
            (literal, ..) => regex::escape(literal),
        };
    }
    if !fields.iter().any(|field| field == "identity") {
        return Err(refuse("has no {identity}"));
    }
    let regex = RegexBuilder::new(&(expression + "$")).case_insensitive(true).build();
    Ok((regex.map_err(|_| refuse("is too long"))?, fields))
}
