//! The parameters of the synthetic faces, as `stimuli/synthetic.toml` explains them.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;

use super::patch::{Amount, Patch};
use crate::study::{check_format_version, read_text, read_toml};
use crate::{Error, Result};

const SHIPPED: &str = include_str!("../../../stimuli/synthetic.toml");
const FORMAT_VERSION: u32 = 1;

/// How synthetic people vary, and how each trait shows in a face.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {
    format_version: u32,
    /// Each trait, with how far group b's mean lies above group a's.
    pub(super) traits: BTreeMap<String, f32>,
    /// What is drawn afresh for each photo.
    pub(super) per_photo: Vec<String>,
    pub(super) dials: Dials<Amount>,
    pub(super) layers: Layers,
    /// The TOML, which is saved with the set for users to copy.
    #[serde(skip)]
    pub(super) text: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layers {
    pub outward: Vec<Patch>,
    pub downward: Vec<Patch>,
    pub relief: Vec<Patch>,
    pub melanin: Vec<Patch>,
    pub blood: Vec<Patch>,
    pub shadow: Vec<Patch>,
    pub gloss: Vec<Patch>,
    pub brows: Vec<Patch>,
    pub stubble: Vec<Patch>,
}

macro_rules! dials {
    ($($name:ident),*) => {
        /// The numbers that set the eyes, mouth, skin and light.
        #[derive(Clone, Debug, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct Dials<T> {
            $(pub $name: T),*
        }

        impl<T> Dials<T> {
            pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Dials<U> {
                Dials { $($name: change(&self.$name)),* }
            }
        }
    };
}

dials! {
    eye_width, upper_lid, lower_lid, eye_slant, crease_height, crease_depth, lashes, iris_radius, iris_lightness,
    mouth_width, mouth_lift, mouth_opening, upper_lip, lower_lip, lip_bow, lip_colour, tooth_width,
    melanin, blood, gloss, mottle, freckles, hair_lightness, light_x, light_y
}

impl Design {
    /// The design in a TOML file, or else the shipped one.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::shipped()) };
        let design = Self { text: read_text(path)?, ..read_toml(path)? };
        check_format_version(path, design.format_version, FORMAT_VERSION)?;
        let Layers { outward, downward, relief, melanin, blood, shadow, gloss, brows, stubble } = &design.layers;
        let patches = [outward, downward, relief, melanin, blood, shadow, gloss, brows, stubble].into_iter().flatten();
        let mut used = patches.flat_map(|patch| patch.by.0.keys().cloned()).collect_vec();
        design.dials.map(|amount| used.extend(amount.0.keys().cloned()));
        let known = |name: &String| {
            name == "base" || name == "smile" || design.traits.contains_key(name) || design.per_photo.contains(name)
        };
        let unknown = used.into_iter().unique().filter(|name| !known(name)).collect_vec();
        let heading = format!("{} uses traits that it doesn't list", path.display());
        Error::unless_empty(&heading, &unknown, "Correct their spelling, or add them under [traits].")?;
        Ok(design)
    }

    /// The design that `generate` uses unless it is given another.
    pub fn shipped() -> Self {
        Self { text: SHIPPED.into(), ..toml::from_str(SHIPPED).expect("a valid shipped design") }
    }
}
