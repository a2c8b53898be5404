//! Synthetic people, for trying a study out and for checking that an analysis recovers what is known to be true.

mod design;
mod features;
mod patch;
mod render;

use image::RgbaImage;
use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

pub use design::Design;
use patch::Traits;

use super::manifest::{Entry, Manifest};
use super::store::NewSet;
use super::{Frame, Recipe, matching};
use crate::analysis::random::{Stream, stream};
use crate::study::limits;
use crate::table::{Cell, Writer};
use crate::{Error, Result};

/// The table of true parameters, in the set's folder.
pub const PARAMETERS: &str = "parameters.csv";
/// Each person's photos.
pub const EXPRESSIONS: [&str; 2] = ["neutral", "happy"];
const GROUPS: [&str; 2] = ["a", "b"];
/// Millimetres between the pupils, to which every face is scaled.
const INTEROCULAR: f32 = 63.0;

/// Linear light.
type Rgb = [f32; 3];

#[inline]
fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    std::array::from_fn(|c| from[c] + (to[c] - from[c]) * share)
}

#[inline]
fn scale(colour: Rgb, factor: f32) -> Rgb {
    colour.map(|channel| channel * factor)
}

/// A normal draw, without the tails that would make a grotesque face.
fn draw(random: &mut Stream) -> f32 {
    std::iter::repeat_with(|| random.sample::<f32, _>(StandardNormal)).find(|z| z.abs() < 2.3).unwrap_or_default()
}

/// One synthetic person, who is the same however many others are drawn.
#[derive(Clone, Debug)]
pub struct Person<'a> {
    design: &'a Design,
    traits: Traits<'a>,
    skin: [f32; 2],
    seed: u64,
    number: u64,
}

impl Design {
    /// The person of this number (from 0). Even numbers are in group a, odd ones in group b.
    pub fn person(&self, seed: u64, number: usize) -> Person<'_> {
        let mut random = stream(seed, "synthetic person", number as u64);
        let skin = [(); 2].map(|()| random.random_range(0.0..256.0));
        let side = (number % 2) as f32 - 0.5;
        // Rounded, so that the table of parameters holds exactly what was drawn.
        let mut value = |gap: f32| ((draw(&mut random) + side * gap) * 1024.0).round() / 1024.0;
        let traits = self.traits.iter().map(|(name, &gap)| (name.as_str(), value(gap))).collect();
        Person { design: self, traits, skin, seed, number: number as u64 }
    }

    /// A set of this many people, each in both expressions.
    pub fn make_set(&self, identities: usize, seed: u64, recipe: &Recipe) -> Result<NewSet> {
        let images = identities.saturating_mul(EXPRESSIONS.len());
        limits::IMAGES.check(images as u64, format!("--identities {identities}, in two expressions,"))?;
        if identities < 2 {
            return Err(Error::new("a set needs at least 2 identities", "Raise --identities."));
        }
        let Some(frame) = recipe.frame() else {
            return Err(Error::new("synthetic faces need a recipe with `size` and `pupils`", "Use colour or grey."));
        };
        matching::check_room(images, frame.size)?;
        let people = (0..identities).map(|number| self.person(seed, number)).collect_vec();
        let sittings = people.iter().cartesian_product(0..EXPRESSIONS.len()).collect_vec();
        let mut table = Manifest::new(sittings.iter().map(|&(person, expression)| person.entry(expression)).collect());
        let mut parameters = Writer::new(["identity"].into_iter().chain(self.traits.keys().map(String::as_str)));
        for (person, entries) in people.iter().zip(table.entries.chunks_mut(EXPRESSIONS.len())) {
            entries.iter_mut().for_each(|entry| entry.attributes[0] = GROUPS[person.number as usize % 2].into());
            let values = person.traits.values().map(|&value| Cell::from(f64::from(value)));
            parameters.row([Cell::from(entries[0].identity.as_str())].into_iter().chain(values));
        }
        let photos = sittings.par_iter().map(|&(person, expression)| person.photograph(expression, frame)).collect();
        let (images, _) = matching::finish(photos, recipe, &table)?;
        let mut set = NewSet::new(table, images, recipe);
        set.record.synthetic = true;
        let origin = format!("The faces were synthetic, drawn from {} random traits (seed {seed}).", self.traits.len());
        set.record.description = set.record.description.map(|recipe| format!("{origin} {recipe}"));
        set.files.extend([(PARAMETERS, parameters.into_bytes()), ("synthetic.toml", self.text.clone().into_bytes())]);
        Ok(set)
    }
}

impl Person<'_> {
    /// The same person, with these traits raised by so many SDs.
    pub(super) fn altered(mut self, changes: &[(&str, f32)]) -> Self {
        for (name, by) in changes {
            *self.traits.get_mut(*name).expect("a trait of the shipped design") += by;
        }
        self
    }

    /// A head against a plain backdrop, with one of [`EXPRESSIONS`] and its pupils where the frame says.
    pub fn photograph(&self, expression: usize, frame: Frame) -> RgbaImage {
        let mut random = stream(self.seed, "synthetic photo", self.number * 2 + expression as u64);
        let smile = expression as f32 * (1.0 + 0.09 * draw(&mut random));
        let mut traits = self.traits.clone();
        traits.extend(self.design.per_photo.iter().map(|name| (name.as_str(), draw(&mut random))));
        traits.extend([("base", 1.0), ("smile", smile)]);
        render::render(self.design, &traits, frame, self.skin, random.random::<u16>().into())
    }

    fn entry(&self, expression: usize) -> Entry {
        // A letter first, so that a spreadsheet leaves the zeros alone.
        let (identity, expression) = (format!("s{:03}", self.number + 1), EXPRESSIONS[expression].to_owned());
        Entry { image: format!("images/{identity}_{expression}.png"), identity, expression, ..Entry::default() }
    }
}
