//! How photos become stimuli: size, pupil positions, mask and matching.

use std::path::Path;

use serde::Deserialize;

use super::geometry::{Eyes, Point, grid, inside};
use crate::study::{check_format_version, read_text, read_toml};
use crate::{Error, Result};

const SHIPPED: [(&str, &str); 3] = [
    ("colour", include_str!("../../stimuli/colour.toml")),
    ("grey", include_str!("../../stimuli/grey.toml")),
    ("as-is", include_str!("../../stimuli/as-is.toml")),
];
const FORMAT_VERSION: u32 = 1;
const SIDES: std::ops::RangeInclusive<u32> = 8..=2048;

/// What is made alike across a set, inside its mask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Matching {
    /// Each L\*a\*b\* channel gets the set's average mean and SD.
    MeanAndSd,
    /// Each L\*a\*b\* channel gets the set's average histogram.
    Histogram,
    /// Each image's grey levels are spread evenly.
    #[serde(alias = "equalize")]
    Equalise,
    #[default]
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mask {
    Ellipse,
    #[default]
    None,
}

/// The size of aligned images, and where their pupils lie.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Width and height.
    pub size: [u32; 2],
    /// The pupils.
    pub pupils: Eyes,
}

/// A checked recipe.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(super) settings: Settings,
    pub(super) text: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Settings {
    format_version: u32,
    size: Option<[u32; 2]>,
    pupils: Option<[[f32; 2]; 2]>,
    largest_side: Option<u32>,
    padding: Option<[u8; 3]>,
    mask: Mask,
    #[serde(alias = "ellipse_center")]
    ellipse_centre: Option<[f64; 2]>,
    ellipse_semi_axes: Option<[f64; 2]>,
    #[serde(alias = "gray")]
    pub grey: bool,
    pub matching: Matching,
    pub match_within: Option<String>,
}

impl Recipe {
    /// `colour`, `grey`, `as-is`, or the path of a TOML file.
    pub fn load(name: &str) -> Result<Self> {
        let british = name.to_lowercase().replace("color", "colour").replace("gray", "grey");
        if let Some((_, text)) = SHIPPED.iter().find(|(shipped, _)| *shipped == british) {
            return Ok(Self { settings: toml::from_str(text).expect("a valid shipped recipe"), text: (*text).into() });
        }
        let path = Path::new(name);
        if !path.is_file() {
            let advice = "Use colour, grey, as-is, or the path of a TOML file such as a copy of stimuli/recipe.toml.";
            return Err(Error::new(format!("there is no recipe called {name}"), advice));
        }
        let settings: Settings = read_toml(path)?;
        check_format_version(path, settings.format_version, FORMAT_VERSION)?;
        let recipe = Self { settings, text: read_text(path)? };
        Error::unless_empty(
            &format!("the recipe {name} can't be used"),
            &recipe.problems(),
            "Correct it and try again.",
        )?;
        Ok(recipe)
    }

    fn problems(&self) -> Vec<String> {
        let settings = &self.settings;
        let ellipse = [settings.ellipse_centre, settings.ellipse_semi_axes];
        let mut sides = settings.size.into_iter().flatten().chain(settings.largest_side);
        let sides_fit = sides.all(|side| SIDES.contains(&side));
        let frame = self.frame().filter(|_| sides_fit);
        let rules = [
            (self.text.trim().is_empty(), "the file is empty"),
            (!sides_fit, "`size` and `largest_side` must be from 8 to 2048 pixels"),
            (
                settings.size.is_some() != settings.pupils.is_some(),
                "`size` and `pupils` go together: set both or neither",
            ),
            (
                settings.size.is_some() && (settings.largest_side.is_some() || settings.padding.is_some()),
                "`largest_side` and `padding` are for pictures that aren't aligned: remove them, or `size` and `pupils`",
            ),
            (
                frame.is_some_and(|Frame { size, pupils }| !inside(pupils.left, size) || !inside(pupils.right, size)),
                "`pupils` must lie inside `size`",
            ),
            (
                frame.is_some_and(|frame| frame.pupils.right.re - frame.pupils.left.re < 2.0),
                "`pupils` gives the left pupil first, at least 2 pixels left of the right one",
            ),
            (
                settings.mask == Mask::None && ellipse.iter().any(Option::is_some),
                "`ellipse_centre` and `ellipse_semi_axes` need mask = \"ellipse\"",
            ),
            (
                settings.ellipse_semi_axes.is_some_and(|axes| axes.iter().any(|&axis| axis < 1.0)),
                "`ellipse_semi_axes` must be at least 1 pixel",
            ),
            (frame.is_some_and(|frame| !self.mask(frame.size).contains(&true)), "the ellipse lies outside `size`"),
            (settings.matching == Matching::Equalise && !settings.grey, "matching = \"equalise\" needs grey = true"),
            (
                settings.match_within.is_some() && matches!(settings.matching, Matching::Equalise | Matching::None),
                "`match_within` needs matching = \"mean-and-sd\" or \"histogram\"",
            ),
        ];
        rules.into_iter().filter(|(broken, _)| *broken).map(|(_, rule)| rule.to_owned()).collect()
    }

    /// The frame that faces are aligned to, if they are.
    pub fn frame(&self) -> Option<Frame> {
        let [left, right] = self.settings.pupils?.map(|[x, y]| Point::new(x, y));
        Some(Frame { size: self.settings.size?, pupils: Eyes { left, right } })
    }

    pub(super) fn largest_side(&self) -> u32 {
        self.settings.largest_side.unwrap_or(400)
    }

    pub(super) fn padding(&self) -> [u8; 3] {
        self.settings.padding.unwrap_or([128; 3])
    }

    /// Which pixels of an image of this size are kept, row by row.
    pub(super) fn mask(&self, size: [u32; 2]) -> Vec<bool> {
        let [a, b] = self.settings.ellipse_semi_axes.unwrap_or(size.map(|side| f64::from(side) / 2.0));
        let [x, y] = self.settings.ellipse_centre.unwrap_or(size.map(|side| f64::from(side - 1) / 2.0));
        let within =
            |point: Point| ((f64::from(point.re) - x) / a).powi(2) + ((f64::from(point.im) - y) / b).powi(2) < 1.0;
        grid(size).map(|point| self.settings.mask == Mask::None || within(point)).collect()
    }

    /// What was done to images that came out at this size, for a Methods paragraph.
    pub(super) fn describe(&self, [width, height]: [u32; 2]) -> String {
        let settings = &self.settings;
        let mut text = match settings.pupils {
            Some([[lx, ly], [rx, ry]]) => format!(
                "Each face was turned, scaled and shifted to put its pupils at ({lx}, {ly}) and ({rx}, {ry}) \
                 in an image of {width} x {height} pixels"
            ),
            None => format!("Pictures were centred in an image of {width} x {height} pixels, without alignment"),
        };
        text += if settings.mask == Mask::Ellipse { ", and cropped to an ellipse." } else { "." };
        if settings.grey {
            text += " Images were converted to grey by their CIE L*.";
        }
        let channels = if settings.grey { "L*" } else { "each CIE L*a*b* channel" };
        let scope = settings.match_within.as_ref().map_or("the set".into(), |column| format!("each {column}"));
        text + &match settings.matching {
            Matching::MeanAndSd => format!(" The mean and SD of {channels} were set to their average over {scope}."),
            Matching::Histogram => format!(" The histogram of {channels} was matched to its average over {scope}."),
            Matching::Equalise => " Each image's histogram was equalised.".into(),
            Matching::None => String::new(),
        }
    }
}
