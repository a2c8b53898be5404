//! A protocol's text, kept so that a mistake found at any later stage can name its line.

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::de::DeTable;

use crate::study::{Study, Task, check_format_version, read_text};
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;

macro_rules! shipped {
    ($name:literal) => {
        (
            $name,
            concat!(
                include_str!(concat!("../../protocols/", $name, ".toml")),
                include_str!("../../protocols/parts/wording.toml")
            ),
        )
    };
}

/// The protocols that come with facespace: each one's name and text.
pub const SHIPPED: [(&str, &str); 4] = [
    shipped!("similarity"),
    shipped!("same-different"),
    shipped!("similarity-short"),
    shipped!("same-different-short"),
];

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
    pub is_shipped: bool,
}

impl Source {
    /// The study's own file for this task.
    pub fn own(study: &Study, task: &Task) -> Result<Option<Self>> {
        let path = study.protocols_dir().join(format!("{task}.toml"));
        let read = || Ok(Self { name: path.display().to_string(), text: read_text(&path)?, is_shipped: false });
        path.exists().then(read).transpose()
    }

    pub fn shipped(name: &str) -> Option<Self> {
        let (_, text) = SHIPPED.iter().find(|shipped| shipped.0 == name)?;
        Some(Self { name: format!("the shipped protocol {name}"), text: (*text).to_owned(), is_shipped: true })
    }

    pub fn holds_only_rules(&self) -> bool {
        self.text.parse::<toml::Table>().is_ok_and(|table| {
            table.contains_key("exclusion") && table.keys().all(|key| key == "exclusion" || key == "format_version")
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        // The version comes first, since a later format's settings would be reported as misspelt.
        let table = self.text.parse::<toml::Table>().ok();
        if let Some(version) = table.and_then(|table| table.get("format_version")?.as_integer()?.try_into().ok()) {
            check_format_version(Path::new(&self.name), version, FORMAT_VERSION)?;
        }
        toml::from_str(&self.text).map_err(|error| {
            Error::new(format!("{}: {}", self.name, error.to_string().trim_end()), "Correct that line and try again.")
        })
    }

    /// The line of a setting such as `timing.face_ms`, if the file has it.
    pub fn line(&self, setting: &str) -> Option<usize> {
        let root = DeTable::parse(&self.text).ok()?;
        let mut path = setting.split('.');
        let top = root.get_ref().get(path.next()?)?;
        let value = path.try_fold(top, |table, key| table.get_ref().get(key))?;
        Some(self.text.get(..value.span().start)?.matches('\n').count() + 1)
    }

    pub fn locate(&self, setting: &str, problem: impl Display) -> String {
        match self.line(setting) {
            Some(line) => format!("line {line}, {setting}: {problem}"),
            None => format!("{setting}: {problem}"),
        }
    }

    /// Fails with all of these settings' mistakes, if there are any.
    pub fn refuse(&self, mistakes: Vec<(&'static str, String)>) -> Result<()> {
        let located: Vec<String> = mistakes.iter().map(|(setting, problem)| self.locate(setting, problem)).collect();
        Error::unless_empty(&format!("{} can't be used", self.name), &located, "Correct it and try again.")
    }
}
