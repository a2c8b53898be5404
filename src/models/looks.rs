//! The faces that the narrowing model learns from and is tested on.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::{Channels, Outline, pixels};
use crate::analysis::narrowing::{Groups, Look, Looks};
use crate::stimuli::StimulusSet;
use crate::table::Names;
use crate::{Error, Result};

/// Jittered looks at each photo.
const LOOKS: usize = 4;
/// The Gram matrix of more looks than this would be slow to make, so large sets get two a photo.
const MOST_LOOKS: usize = 6_000;

/// Which faces to use, and how they are seen.
#[derive(Clone, Copy, Debug)]
pub struct Choice<'a> {
    /// The column of the stimulus table that holds the groups.
    pub column: &'a str,
    /// Its values for the own group and the other.
    pub groups: [&'a str; 2],
    /// Only photos with this expression.
    pub expression: Option<&'a str>,
    /// In pixels; 0 for none.
    pub jitter: f64,
    /// For the jitter.
    pub seed: u64,
}

/// Two groups' faces, ready for the model.
#[derive(Debug)]
pub struct TwoGroups {
    /// The groups' names, as the stimulus table spells them.
    pub names: [String; 2],
    /// Their identities.
    pub groups: Groups,
    /// Their looks.
    pub looks: Looks,
    /// Standardised lightness values x looks.
    pub values: DMatrix<f32>,
    /// Where those values lie in a picture.
    pub outline: Outline,
    /// How many of the groups' identities were left out for having a single look.
    pub single: usize,
}

impl TwoGroups {
    /// Reads the chosen faces.
    pub fn load(set: &StimulusSet, choice: Choice<'_>) -> Result<Self> {
        let names = [value_of(set, choice.column, choice.groups[0])?, value_of(set, choice.column, choice.groups[1])?];
        if names[0].to_lowercase() == names[1].to_lowercase() {
            return Err(Error::new(format!("--own and --other are both {}", names[0]), "Name two different groups."));
        }
        let expression = choice.expression.map(|name| value_of(set, "expression", name)).transpose()?;
        let kept = |&image: &usize| expression.as_ref().is_none_or(|name| has(set, image, "expression", name));
        let photos_of = |identity| set.images_of(identity).iter().copied().filter(kept).collect_vec();
        let members = |name: &String| {
            let is_member =
                |&identity: &usize| set.images_of(identity).iter().any(|&image| has(set, image, choice.column, name));
            (0..set.identities().len()).filter(is_member).collect_vec()
        };
        let everyone = names.each_ref().map(members);
        if let Some(&both) = everyone[0].iter().find(|identity| everyone[1].contains(identity)) {
            return Err(Error::new(
                format!("identity {} has images in both groups of column {}", set.identities()[both], choice.column),
                "Choose a column that describes people, such as group or sex.",
            ));
        }
        let fewest = if choice.jitter > 0.0 { 1 } else { 2 };
        let groups = everyone
            .clone()
            .map(|group| group.into_iter().filter(|&person| photos_of(person).len() >= fewest).collect_vec());
        if groups.iter().any(Vec::is_empty) {
            return Err(Error::new(
                "the model needs two looks at each person, and one group has nobody with two photos",
                "Add --jitter 1, which takes several slightly shifted looks at each photo.",
            ));
        }
        let photos = groups.iter().flatten().flat_map(|&identity| photos_of(identity)).collect_vec();
        let images = set.read_images()?;
        let (outline, mut values) = (Outline::of(&images), pixels::values(&images, &photos, Channels::Lightness));
        let mut each = 1;
        if choice.jitter > 0.0 {
            each = if photos.len() * LOOKS <= MOST_LOOKS { LOOKS } else { 2 };
            let eyes = set.interocular_distance().unwrap_or(f64::from(images.width) / 2.0);
            values = outline.jitter(&values, each, choice.jitter, eyes, choice.seed);
        }
        let looks = Looks::new(&mut values, describe(set, &photos, each))?;
        let single = everyone.concat().len() - groups.concat().len();
        Ok(Self { names, groups, looks, values, outline, single })
    }
}

fn has(set: &StimulusSet, image: usize, column: &str, value: &str) -> bool {
    set.attribute(image, column).is_some_and(|own| own.to_lowercase() == value.to_lowercase())
}

/// The table's own spelling of a value that the user typed.
fn value_of(set: &StimulusSet, column: &str, typed: &str) -> Result<String> {
    let values = (0..set.stimuli().len()).filter_map(|image| set.attribute(image, column));
    let values = values.unique_by(|value| value.to_lowercase()).collect_vec();
    if values.is_empty() {
        return Err(Error::new(
            format!(
                "the stimuli have no values in a column {column}; their columns are {}",
                set.attribute_names().join(", ")
            ),
            "Name another with --column, or add one with `prepare --attributes FILE`.",
        ));
    }
    let listed = format!("The values are: {}.", values.iter().take(30).join(", "));
    let found =
        Names::new(&values).find(typed).map_err(|why| Error::new(format!("in column {column}, {why}"), listed))?;
    Ok(values[found].to_owned())
}

/// `each` looks at each of these images.
pub(super) fn describe(set: &StimulusSet, photos: &[usize], each: usize) -> Vec<Look> {
    let expressions = super::expressions(set);
    let look = |&photo: &usize| Look { identity: set.identity_of(photo), photo, expression: expressions[photo] };
    photos.iter().flat_map(|photo| std::iter::repeat_n(look(photo), each)).collect()
}
