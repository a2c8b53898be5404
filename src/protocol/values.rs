//! The small values of a protocol, read as people type them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A name, which may have been typed without quotes if it is a number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text in quotes")]
enum Word {
    Text(String),
    Number(i64),
}

impl From<Word> for String {
    fn from(word: Word) -> Self {
        match word {
            Word::Text(text) => text,
            Word::Number(number) => number.to_string(),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text in quotes, or a list of such texts in [brackets]")]
enum OneOrMany {
    One(Word),
    Many(Vec<Word>),
}

/// A list of texts. A single one needs no brackets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "OneOrMany")]
pub struct Texts(pub Vec<String>);

impl From<OneOrMany> for Texts {
    fn from(texts: OneOrMany) -> Self {
        let words = match texts {
            OneOrMany::One(word) => vec![word],
            OneOrMany::Many(words) => words,
        };
        Self(words.into_iter().map(|word| String::from(word).replace("\r\n", "\n")).collect())
    }
}

impl std::ops::Deref for Texts {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// A key on the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Word", into = "String")]
#[allow(missing_docs, reason = "the names of keys")]
pub enum Key {
    /// A letter in lower case, a digit or a sign.
    Char(char),
    Left,
    Right,
    Up,
    Down,
    Space,
    Enter,
    Backspace,
    Escape,
}

impl Key {
    /// The key that types this character, with or without Shift or Caps Lock.
    pub fn typing(character: char) -> Self {
        if character == ' ' { Self::Space } else { Self::Char(character.to_lowercase().next().unwrap_or(character)) }
    }
}

impl TryFrom<Word> for Key {
    type Error = String;

    fn try_from(word: Word) -> Result<Self, String> {
        let name = String::from(word).trim().to_lowercase();
        let arrow = [Self::Left, Self::Right, Self::Up, Self::Down].into_iter().find(|key| key.to_string() == name);
        let character = name.parse().ok().filter(|character: &char| !character.is_control()).map(Self::Char);
        arrow
            .or(character)
            .ok_or(format!("\"{name}\" can't be a response key: use one character, or left, right, up or down"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Char(character) => write!(f, "{character}"),
            named => f.write_str(&format!("{named:?}").to_lowercase()),
        }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

/// An sRGB colour, written `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub [u8; 3]);

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = match text.trim().to_lowercase().as_str() {
            "black" => "000000".to_owned(),
            "grey" | "gray" => "808080".to_owned(),
            "white" => "ffffff".to_owned(),
            other => other.trim_start_matches('#').to_owned(),
        };
        let well_formed = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let colour = u32::from_str_radix(&digits, 16).ok().filter(|_| well_formed).map(u32::to_be_bytes);
        colour
            .map(|[_, red, green, blue]| Self([red, green, blue]))
            .ok_or(format!("\"{text}\" is not a colour: write black, grey, white or six digits such as \"#808080\""))
    }
}

impl From<Colour> for String {
    fn from(Colour([red, green, blue]): Colour) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
