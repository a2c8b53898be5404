//! Numbers as people and spreadsheets write them. One that could mean two things is refused.

use unicode_normalization::UnicodeNormalization;

/// What a file's numbers use for decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalMark {
    Unknown,
    Point,
    Comma,
    /// No number shows it, but semicolons separate the values.
    LikelyComma,
    Both,
}

impl DecimalMark {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, mark) | (mark, Self::Unknown) => mark,
            _ if self == other => self,
            _ => Self::Both,
        }
    }
}

const NOT_A_NUMBER: &str = "is not a number";
const AMBIGUOUS: &str =
    "could have decimals or thousands: write it without a thousands mark, and decimals with a point";

/// Whether a cell is empty, or holds what R, Python, JavaScript, MATLAB or Excel write for nothing.
pub fn is_missing(text: &str) -> bool {
    let words = ["na", "n/a", "#n/a", "nan", "<na>", "none", "null", "undefined", "[]"];
    text.is_empty() || (text.len() > 1 && words.iter().any(|word| text.eq_ignore_ascii_case(word)))
}

/// Reads a cell. `mark` is only asked about a number such as 1,234.
pub(super) fn parse(text: &str, mark: impl FnOnce() -> DecimalMark) -> Result<Option<f64>, &'static str> {
    if let Ok(value) = text.parse::<f64>()
        && value.is_finite()
    {
        let in_doubt = is_grouped(text, '.') && mark() == DecimalMark::Comma;
        return if in_doubt { Err(AMBIGUOUS) } else { Ok(Some(value)) };
    }
    if is_missing(text) {
        return Ok(None);
    }
    let text: String = text.nfkc().map(|c| if c == '\u{2212}' { '-' } else { c }).collect();
    let decimal = match mark_shown(&text) {
        DecimalMark::Unknown if is_grouped(&text, ',') => match mark() {
            DecimalMark::Point => '.',
            DecimalMark::Comma | DecimalMark::LikelyComma => ',',
            DecimalMark::Unknown | DecimalMark::Both => return Err(AMBIGUOUS),
        },
        DecimalMark::Comma => ',',
        _ => '.',
    };
    with_decimal(&text, decimal).map(Some).ok_or(NOT_A_NUMBER)
}

/// The mark that this cell alone proves.
pub(super) fn mark_shown(text: &str) -> DecimalMark {
    if !text.contains([',', '.']) || !text.ends_with(|c: char| c.is_ascii_digit()) {
        return DecimalMark::Unknown;
    }
    match (with_decimal(text, '.'), with_decimal(text, ',')) {
        (Some(_), None) => DecimalMark::Point,
        (None, Some(_)) => DecimalMark::Comma,
        _ => DecimalMark::Unknown,
    }
}

fn with_decimal(text: &str, decimal: char) -> Option<f64> {
    let (whole, fraction) = text.split_once(decimal).map_or((text, None), |(whole, rest)| (whole, Some(rest)));
    let thousands = [',', '.', ' ', '\u{a0}', '\u{202f}', '\''].into_iter().find(|&mark| whole.contains(mark));
    let value = match (thousands, fraction) {
        (Some(mark), _) if !is_grouped(whole, mark) => return None,
        (None, _) if decimal == '.' => text.parse::<f64>(),
        (_, None) => whole.replace(thousands.as_slice(), "").parse(),
        (_, Some(fraction)) => format!("{}.{fraction}", whole.replace(thousands.as_slice(), "")).parse(),
    };
    value.ok().filter(|value| value.is_finite())
}

/// Whether `mark` sets off thousands, as in 12,345.
fn is_grouped(text: &str, mark: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(first, rest)| {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first);
        leads && rest.split(mark).all(|group| group.len() == 3 && digits(group))
    })
}
