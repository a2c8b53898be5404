//! The names of the built-in models.

use std::fmt;
use std::str::FromStr;

use itertools::{Itertools, iproduct};

use crate::analysis::comparison::Role;
use crate::analysis::spaces::{ARCHITECTURES, Standing};

/// Which channels of an image a model sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    /// L\* alone.
    Lightness,
    /// L\*, a\* and b\*, joined without reweighting.
    Colour,
}

impl Channels {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Lightness, Self::Colour];

    /// The channels' names.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Lightness => &["L*"],
            Self::Colour => &["L*", "a*", "b*"],
        }
    }
}

/// A built-in model, such as `ica-lab`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ModelName {
    /// A face space, by its position in [`ARCHITECTURES`].
    Space(usize, Channels),
    /// Moghaddam's log-odds of "different person".
    Bayes(Channels),
    /// The distance between the images themselves.
    Pixels(Channels),
    /// Same or different group, sex and so on.
    Category,
}

impl ModelName {
    /// Every one.
    pub fn all() -> Vec<Self> {
        let spaces =
            iproduct!(0..ARCHITECTURES.len(), Channels::ALL).map(|(index, channels)| Self::Space(index, channels));
        spaces
            .chain(Channels::ALL.map(Self::Bayes))
            .chain(Channels::ALL.map(Self::Pixels))
            .chain([Self::Category])
            .collect()
    }

    /// The paper's six.
    pub fn published() -> Vec<Self> {
        Self::all().into_iter().filter(|name| matches!(name.role(), Role::Published { .. })).collect()
    }

    /// The paper's six, and the controls.
    pub fn defaults() -> Vec<Self> {
        Self::all().into_iter().filter(|name| name.role() != Role::Rival).collect()
    }

    /// Its part in a verdict.
    pub fn role(self) -> Role {
        match self {
            Self::Space(index, channels) => match ARCHITECTURES[index].standing {
                Standing::Published => Role::Published {
                    architecture: ARCHITECTURES[index].name.into(),
                    colour: channels == Channels::Colour,
                },
                Standing::OnRequest => Role::Rival,
                Standing::Control => Role::Control,
            },
            Self::Bayes(_) => Role::Rival,
            Self::Pixels(_) | Self::Category => Role::Control,
        }
    }

    /// What it sees of the images, if anything.
    pub fn channels(self) -> Option<Channels> {
        match self {
            Self::Space(_, channels) | Self::Bayes(channels) | Self::Pixels(channels) => Some(channels),
            Self::Category => None,
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Space(index, _) => ARCHITECTURES[index].name,
            Self::Bayes(_) => "bayes",
            Self::Pixels(_) => "pixels",
            Self::Category => "category",
        })?;
        f.write_str(self.channels().map_or("", |channels| ["-l", "-lab"][channels as usize]))
    }
}

impl FromStr for ModelName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::all().into_iter().find(|name| name.to_string().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| format!("there is no model \"{text}\"; the models are {}", Self::all().iter().join(", ")))
    }
}
