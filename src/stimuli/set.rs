//! A study's stimuli, as every later stage sees them.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use image::{DynamicImage, RgbaImage};
use rayon::prelude::*;

use super::manifest::{Manifest, TABLE, same_column};
use super::photo::PhotoFile;
use super::record::Record;
use crate::study::Study;
use crate::{Error, IoContext, Result};

const ADVICE: &str = "Restore the files, or prepare the stimuli again (`--recipe as-is` gives pictures one size).";

/// One image of one person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stimulus {
    /// The file, relative to `stimuli/`.
    pub image: String,
    /// Who it shows.
    pub identity: String,
    /// Empty where the set doesn't say.
    pub expression: String,
    /// The file.
    pub path: PathBuf,
    attributes: Vec<String>,
}

impl Stimulus {
    fn decode(&self) -> std::result::Result<RgbaImage, String> {
        let image = PhotoFile::open(&self.path).and_then(PhotoFile::decode);
        image.map(DynamicImage::into_rgba8).map_err(|problem| format!("{}: {problem}", self.path.display()))
    }
}

/// The rows of `stimuli/stimuli.csv`. Images and identities are numbered in the order of that table.
#[derive(Clone, Debug)]
pub struct StimulusSet {
    stimuli: Vec<Stimulus>,
    identities: Vec<String>,
    identity_of: Vec<usize>,
    images_of: Vec<Vec<usize>>,
    attribute_names: Vec<String>,
    pub(super) record: Record,
}

/// A set's pixels, the same for the screen and the models.
#[derive(Clone, Debug)]
pub struct Images {
    /// Of every image.
    pub width: u32,
    /// Of every image.
    pub height: u32,
    /// Row by row: where alpha is above 127 in all images.
    pub mask: Vec<bool>,
    /// Opaque inside the mask, and all zeros outside it.
    pub images: Vec<RgbaImage>,
}

impl StimulusSet {
    /// Whether the study has stimuli.
    pub fn exists(study: &Study) -> bool {
        study.stimuli_dir().join(TABLE).is_file()
    }

    /// Reads the table, and none of the images.
    pub fn load(study: &Study) -> Result<Self> {
        let folder = study.stimuli_dir();
        if !Self::exists(study) {
            return Err(Error::new(
                format!("this study has no stimuli yet ({} is missing)", folder.join(TABLE).display()),
                "Run `facespace prepare PHOTOS` on a folder of photos, or `facespace generate` for synthetic faces.",
            ));
        }
        let record = Record::read(&folder)?;
        let table = Manifest::read_stimuli(&folder, &record)?;
        let (mut identities, mut identity_of, mut images_of) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = HashMap::new();
        for (image, entry) in table.entries.iter().enumerate() {
            let identity = *numbers.entry(&entry.identity).or_insert_with(|| {
                identities.push(entry.identity.clone());
                images_of.push(Vec::new());
                identities.len() - 1
            });
            identity_of.push(identity);
            images_of[identity].push(image);
        }
        let stimuli = table.entries.into_iter().map(|entry| Stimulus {
            image: entry.image,
            identity: entry.identity,
            expression: entry.expression,
            path: entry.path,
            attributes: entry.attributes,
        });
        let stimuli = stimuli.collect();
        Ok(Self { stimuli, identities, identity_of, images_of, attribute_names: table.attribute_names, record })
    }

    /// The images.
    pub fn stimuli(&self) -> &[Stimulus] {
        &self.stimuli
    }

    /// The people.
    pub fn identities(&self) -> &[String] {
        &self.identities
    }

    /// Who an image shows.
    pub fn identity_of(&self, image: usize) -> usize {
        self.identity_of[image]
    }

    /// One person's images.
    pub fn images_of(&self, identity: usize) -> &[usize] {
        &self.images_of[identity]
    }

    /// The columns beside `image`, `identity` and `expression`. The first is always `group`, which may be empty.
    pub fn attribute_names(&self) -> &[String] {
        &self.attribute_names
    }

    /// An image's value in any column, named in any case. An empty cell or an unknown column is `None`.
    pub fn attribute(&self, image: usize, column: &str) -> Option<&str> {
        let stimulus = &self.stimuli[image];
        let own = [("image", &stimulus.image), ("identity", &stimulus.identity), ("expression", &stimulus.expression)];
        let mut cells =
            own.into_iter().chain(self.attribute_names.iter().map(String::as_str).zip(&stimulus.attributes));
        let (_, value) = cells.find(|(name, _)| same_column(name, column))?;
        (!value.is_empty()).then_some(value.as_str())
    }

    /// Whether `generate` drew the faces.
    pub fn is_synthetic(&self) -> bool {
        self.record.synthetic
    }

    /// How the images were made, in whole sentences for a Methods paragraph.
    pub fn description(&self) -> String {
        self.record.description.clone().unwrap_or_else(|| "The images were prepared outside facespace.".into())
    }

    /// In pixels, if the faces were aligned.
    pub fn interocular_distance(&self) -> Option<f64> {
        self.record.interocular_distance
    }

    /// The BLAKE3 hash of each image file, in hexadecimal.
    pub fn hashes(&self) -> Result<Vec<String>> {
        let hash =
            |Stimulus { path, .. }: &Stimulus| Ok(blake3::hash(&fs::read(path).cannot("read", path)?).to_string());
        self.stimuli.par_iter().map(hash).collect::<Vec<_>>().into_iter().collect()
    }

    /// Decodes one image, with its own transparency rather than the set's mask.
    pub fn read_image(&self, image: usize) -> Result<RgbaImage> {
        self.stimuli[image].decode().map_err(|problem| Error::new(problem, ADVICE))
    }

    /// Decodes every image.
    pub fn read_images(&self) -> Result<Images> {
        let (problems, images): (Vec<String>, Vec<RgbaImage>) =
            self.stimuli.par_iter().partition_map(|stimulus| stimulus.decode().into());
        Error::unless_empty("some stimuli can't be read", &problems, ADVICE)?;
        let (width, height) = images[0].dimensions();
        let odd = images.iter().zip(&self.stimuli).filter(|(image, _)| image.dimensions() != (width, height));
        let odd: Vec<_> =
            odd.map(|(image, s)| format!("{} is {} x {}", s.image, image.width(), image.height())).collect();
        let heading = format!("stimuli must be of one size, and {} is {width} x {height}", self.stimuli[0].image);
        Error::unless_empty(&heading, &odd, ADVICE)?;
        Images::under_common_mask(images, vec![true; width as usize * height as usize])
    }
}

impl Images {
    /// Narrows `mask` to what is opaque in all of the images, which are of one size, and blanks the rest.
    pub(super) fn under_common_mask(mut images: Vec<RgbaImage>, mut mask: Vec<bool>) -> Result<Self> {
        for image in &images {
            mask.iter_mut().zip(image.as_chunks::<4>().0).for_each(|(shown, pixel)| *shown &= pixel[3] > 127);
        }
        if !mask.contains(&true) {
            let advice = "Look for an image that is wholly transparent, or whose face lies apart from the others'.";
            return Err(Error::new("no pixel is opaque in all of the images", advice));
        }
        images.par_iter_mut().for_each(|image| {
            for (pixel, &shown) in image.as_chunks_mut::<4>().0.iter_mut().zip(&mask) {
                *pixel = if shown { [pixel[0], pixel[1], pixel[2], 255] } else { [0; 4] };
            }
        });
        Ok(Self { width: images[0].width(), height: images[0].height(), mask, images })
    }
}
