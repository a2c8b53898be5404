//! Who a picture shows, and with what expression, from its file and folder names.
//!
//! ```
//! let paths = ["012_happy.jpg", "012_neutral.jpg"].map(String::from);
//! let naming = facespace::stimuli::naming::understand(&paths, None).unwrap();
//! assert_eq!((naming.labels[0].identity.as_str(), naming.labels[0].expression.as_str()), ("012", "happy"));
//! ```

mod layout;
mod pattern;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::photo::is_picture;
use crate::Result;

/// What one path says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// Never empty.
    pub identity: String,
    /// Empty where the names don't say.
    pub expression: String,
    /// A pattern's other parts, such as `{group}`: name and value.
    pub attributes: Vec<(String, String)>,
}

/// What a list of paths says.
#[derive(Clone, Debug)]
pub struct Naming {
    /// One for each path, in order.
    pub labels: Vec<Label>,
    /// What was understood, as a sentence for the user to check.
    pub summary: String,
}

/// Reads identities and expressions by `pattern`, such as `{identity}_{expression}`, or else from the usual layouts.
/// Names that could be read in two ways are refused. A path may occur more than once.
pub fn understand(paths: &[String], pattern: Option<&str>) -> Result<Naming> {
    let tidy: Vec<String> = paths.iter().map(|path| tidy(path)).collect();
    let distinct: Vec<&str> = tidy.iter().map(String::as_str).unique().collect();
    if distinct.is_empty() {
        return Ok(Naming { labels: Vec::new(), summary: "There are no names to read.".into() });
    }
    let (labels, how) = match pattern {
        Some(pattern) => (pattern::read(&distinct, pattern)?, format!("by the pattern {pattern}")),
        None => layout::read(&distinct)?,
    };
    let Label { identity, expression, .. } = &labels[0];
    let expression = if expression.is_empty() { String::new() } else { format!(", expression {expression}") };
    let summary = format!("Names were read {how}: {} is identity {identity}{expression}.", paths[0]);
    let known: std::collections::HashMap<&str, &Label> = distinct.iter().copied().zip(&labels).collect();
    Ok(Naming { labels: tidy.iter().map(|path| known[path.as_str()].clone()).collect(), summary })
}

/// A path as any system would spell it, without its picture extension.
pub(super) fn tidy(path: &str) -> String {
    let path: String = path.trim().replace('\\', "/").nfc().collect();
    let stem = path.rsplit_once('.').filter(|(stem, _)| is_picture(&path) && !stem.is_empty() && !stem.ends_with('/'));
    stem.map_or(path.as_str(), |(stem, _)| stem).to_owned()
}
