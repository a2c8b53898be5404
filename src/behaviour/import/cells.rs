//! Values as experiment programs wrap them: `['z']`, `{"Q0":3}`, `<img src="a.png">`.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::table::is_missing;

/// The one value in a list or record of one. Anything else is left as it is.
#[inline]
pub fn unwrap(cell: &str) -> &str {
    let inner = match cell.as_bytes() {
        [b'[', .., b']'] => &cell[1..cell.len() - 1],
        [b'{', .., b'}'] => cell[1..cell.len() - 1].split_once("\":").map_or(cell, |(_, value)| value),
        _ => return cell,
    };
    match inner.split(',').map(unquote).all_equal_value() {
        Ok(only) => only,
        Err(_) => cell,
    }
}

/// Whether [`unwrap`] left a list of different values.
pub fn is_list(value: &str) -> bool {
    value.starts_with('[') && value.ends_with(']')
}

fn unquote(item: &str) -> &str {
    let item = item.trim();
    ['\'', '"'].into_iter().find_map(|quote| item.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(item)
}

/// The faces that a cell names: a name, a list of names, or HTML with images.
pub fn faces(cell: &str) -> impl Iterator<Item = Cow<'_, str>> {
    static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)<img\b[^>]*?\bsrc\s*=\s*(?:\\?"([^"]*?)\\?"|\\?'([^']*?)\\?'|([^\s>]+))"#)
            .expect("a valid pattern")
    });
    let (mut one, mut several) = (None, Vec::new());
    if cell.contains('<') && SOURCE.is_match(cell) {
        several.extend(
            SOURCE.captures_iter(cell).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str())),
        );
    } else if is_list(cell) {
        several.extend(cell[1..cell.len() - 1].split(',').map(unquote));
    } else if !(cell.starts_with('<') && cell.contains("</")) {
        one = Some(cell);
    }
    one.into_iter().chain(several).filter(|name| !is_missing(name)).map(tidy)
}

/// A name in one Unicode form, and an address without its query, which can hold an access key.
fn tidy(name: &str) -> Cow<'_, str> {
    let name = if name.starts_with("http") { name.split('?').next().unwrap_or(name) } else { name };
    if name.is_ascii() { Cow::Borrowed(name) } else { Cow::Owned(name.nfc().collect()) }
}

/// A key's digit, where PsychoPy calls it `num_3` or Psychtoolbox `3#`.
pub fn digit_key(key: &str) -> &str {
    let shifted = ["1!", "2@", "3#", "4$", "5%", "6^", "7&", "8*", "9(", "0)"];
    if key.len() == 2 && shifted.contains(&key) { &key[..1] } else { key.strip_prefix("num_").unwrap_or(key) }
}
