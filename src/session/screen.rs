//! What a session shows and what it is told: all that passes between it and a window.

use crate::log::RtMethod;
use crate::protocol::Key;

/// What is on the screen.
#[derive(Clone, Debug, PartialEq)]
pub enum Screen {
    /// Text to read, between trials.
    Page(Page),
    /// Nothing but the reminder of the keys, which stays throughout the trials.
    Blank,
    /// The fixation cross.
    Cross,
    /// One image of the stimulus set.
    Face(usize),
    /// A scrambled face.
    Mask,
    /// Two images, left and right.
    Pair([usize; 2]),
    /// A word on a practice trial's answer.
    Feedback(String),
}

/// A screen of text that waits for a key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// May be empty.
    pub heading: String,
    /// Paragraphs.
    pub body: String,
    /// What can be pressed or clicked.
    pub choices: Vec<Choice>,
    /// Whether the task's response keys are shown too.
    pub shows_keys: bool,
    /// The answer so far, where one is typed.
    pub typed: Option<String>,
    /// The share of the session that is done.
    pub progress: Option<f32>,
}

impl Page {
    /// A first line that starts with `# ` is the heading.
    pub fn new(text: &str, choices: Vec<Choice>) -> Self {
        let (heading, body) = match text.trim().strip_prefix("# ") {
            Some(rest) => rest.split_once('\n').unwrap_or((rest, "")),
            None => ("", text),
        };
        Self { heading: heading.trim().to_owned(), body: body.trim().to_owned(), choices, ..Self::default() }
    }
}

/// A key and what it means.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The key.
    pub key: Key,
    /// Its name on screen.
    pub cap: String,
    /// Its meaning; may be empty.
    pub label: String,
}

/// Something that the participant or the computer did.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// A key went down. Repeats of a held key are not passed on.
    Press(Press),
    /// The choice with this key was clicked.
    Click(Key),
    /// The window lost the keyboard.
    FocusLost,
    /// The window is being closed.
    Close,
}

/// One key going down.
#[derive(Clone, Debug, PartialEq)]
pub struct Press {
    /// What the key may stand for, the likeliest first: on a French keyboard one key is both & and 1.
    pub keys: Vec<Key>,
    /// What it types.
    pub text: String,
    /// Where its time came from.
    pub timed: RtMethod,
}

impl Input {
    /// A key that stands for one thing only.
    pub fn press(key: Key, timed: RtMethod) -> Self {
        let text = match key {
            Key::Char(character) => character.to_string(),
            Key::Space => " ".to_owned(),
            _ => String::new(),
        };
        Self::Press(Press { keys: vec![key], text, timed })
    }

    /// The keys that it may stand for.
    pub fn keys(&self) -> &[Key] {
        match self {
            Self::Press(press) => &press.keys,
            Self::Click(key) => std::slice::from_ref(key),
            Self::FocusLost | Self::Close => &[],
        }
    }
}
