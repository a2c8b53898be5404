//! The faces that trials name, matched to the study's stimuli where it has them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::stimuli::StimulusSet;
use crate::study::Study;
use crate::table::{Names, column_key, has_image_extension};

/// A picture, or a person where the data names no picture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Face {
    /// Who it shows.
    pub identity: String,
    /// Its expression, group and so on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, String>,
    /// Its position in the study's stimuli.
    #[serde(skip)]
    pub image: Option<usize>,
}

impl Face {
    /// The face's value in a column of `stimuli.csv`, or a field of the pattern that it was imported with.
    pub fn attribute(&self, column: &str) -> Option<&str> {
        let key = column_key(column);
        let found = self.attributes.iter().find(|(name, _)| column_key(name) == key).map(|(_, value)| value);
        found.or((key == "identity").then_some(&self.identity)).map(String::as_str)
    }
}

/// The study's stimuli, indexed by name.
pub(super) struct Catalogue {
    pub set: StimulusSet,
    images: Names,
    identities: Names,
}

impl Catalogue {
    pub fn load(study: &Study) -> Result<Option<Self>> {
        let index = |set: StimulusSet| Self {
            images: Names::new(set.stimuli().iter().map(|stimulus| &stimulus.image)),
            identities: Names::new(set.identities()),
            set,
        };
        StimulusSet::exists(study).then(|| StimulusSet::load(study).map(index)).transpose()
    }

    /// The stimulus or the person that a name stands for. An error is a name that could mean several.
    pub fn find(&self, name: &str) -> std::result::Result<Option<Face>, String> {
        let among =
            |names: &Names| if names.candidates(name).is_empty() { Ok(None) } else { names.find(name).map(Some) };
        if !has_image_extension(name)
            && let Some(identity) = among(&self.identities)?
        {
            return Ok(Some(self.describe(self.set.images_of(identity))));
        }
        Ok(among(&self.images)?.map(|image| self.describe(&[image])))
    }

    /// The person of that name, in no particular picture.
    pub fn person(&self, identity: &str) -> Option<Face> {
        self.identities.find(identity).ok().map(|identity| self.describe(self.set.images_of(identity)))
    }

    /// What these images of one person have in common.
    pub fn describe(&self, images: &[usize]) -> Face {
        let columns = ["image", "expression"].into_iter().chain(self.set.attribute_names().iter().map(String::as_str));
        let shared = |column: &str| {
            let value = images.iter().map(|&image| self.set.attribute(image, column)).all_equal_value().ok()??;
            Some((column.to_owned(), value.to_owned()))
        };
        Face {
            identity: self.set.stimuli()[images[0]].identity.clone(),
            attributes: columns.filter_map(shared).collect(),
            image: images.iter().copied().exactly_one().ok(),
        }
    }

    /// An imported face as the stimuli now describe it, since they may have been prepared after the import.
    /// An identity that the user gave by a pattern stands.
    pub fn update(&self, name: &str, imported: &Face, by_pattern: bool) -> Option<Face> {
        let person = self.person(&imported.identity);
        let agrees = |face: &Face| !by_pattern || person.as_ref().is_none_or(|person| person.identity == face.identity);
        let mut face = self.find(name).ok().flatten().filter(agrees).or(person.clone())?;
        for (column, value) in &imported.attributes {
            face.attributes.entry(column.clone()).or_insert_with(|| value.clone());
        }
        Some(face)
    }
}
