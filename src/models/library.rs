//! Builds the built-in models from a study's stimuli, reading and fitting only what isn't cached.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::{Categories, Channels, FittedSpace, ModelName, Settings, faces, looks, pixels};
use crate::analysis::comparison::{Candidate, Fixed, Model};
use crate::analysis::linalg::column;
use crate::analysis::narrowing::{Bayes, Looks, Trained};
use crate::analysis::panel::Pair;
use crate::analysis::spaces::{self, ARCHITECTURES, Pca, Space};
use crate::stimuli::{Images, StimulusSet};
use crate::study::Study;
use crate::{Error, Progress, Result, VERSION};

/// The models that could be built, and why the others couldn't.
#[derive(Default)]
pub struct Built {
    /// In the order asked for.
    pub candidates: Vec<Candidate>,
    /// The face spaces among them.
    pub spaces: Vec<FittedSpace>,
    /// Each with its reason.
    pub left_out: Vec<String>,
}

/// A study's models under one choice of settings. The caller holds the lock on results.
pub struct Library<'a> {
    study: &'a Study,
    set: &'a StimulusSet,
    settings: &'a Settings,
    progress: Progress<'a>,
    images: OnceLock<Images>,
}

impl<'a> Library<'a> {
    /// Reads nothing yet.
    pub fn new(study: &'a Study, set: &'a StimulusSet, settings: &'a Settings, progress: Progress<'a>) -> Self {
        Self { study, set, settings, progress, images: OnceLock::new() }
    }

    /// The stimuli.
    pub fn set(&self) -> &StimulusSet {
        self.set
    }

    /// The set's images, decoded once.
    pub fn images(&self) -> Result<&Images> {
        if let Some(images) = self.images.get() {
            return Ok(images);
        }
        (self.progress)("Reading the images");
        let images = self.set.read_images()?;
        Ok(self.images.get_or_init(|| images))
    }

    fn all_values(&self, channels: Channels) -> Result<DMatrix<f32>> {
        Ok(pixels::values(self.images()?, &(0..self.set.stimuli().len()).collect_vec(), channels))
    }

    /// The models for a panel whose identities are these of the set, and which judged `pairs` of them.
    pub fn build(&self, names: &[ModelName], identities: &[usize], pairs: &[Pair]) -> Result<Built> {
        let mut built = Built::default();
        let mut spaces = self.spaces(names, identities)?;
        for &name in names.iter().unique() {
            let model: std::result::Result<Box<dyn Model>, String> = match name {
                ModelName::Space(..) => {
                    let at = spaces.iter().position(|space| space.0 == name).expect("every named space was tried");
                    spaces.swap_remove(at).1.map(|space| {
                        let model = self.settings.features(space.coefficients.clone(), faces(self.set, identities));
                        built.spaces.push(space);
                        Box::new(model) as _
                    })
                }
                ModelName::Bayes(channels) => self.bayes(channels, identities)?.map(|model| Box::new(model) as _),
                ModelName::Pixels(channels) => Ok(Box::new(self.pixels(channels, identities, pairs)?)),
                ModelName::Category => match Categories::of(self.set, identities).model() {
                    Some(model) => Ok(Box::new(model)),
                    None => Err("no column of the stimulus table divides the tested faces".into()),
                },
            };
            match model {
                Ok(model) => built.candidates.push(Candidate { name: name.to_string(), role: name.role(), model }),
                Err(why) => built.left_out.push(format!("{name} is left out: {why}")),
            }
        }
        Ok(built)
    }

    /// Each named space, or why the images don't allow it.
    fn spaces(
        &self,
        names: &[ModelName],
        tested: &[usize],
    ) -> Result<Vec<(ModelName, std::result::Result<FittedSpace, String>)>> {
        let wanted = names.iter().unique().filter_map(|&name| match name {
            ModelName::Space(index, channels) => Some((name, &ARCHITECTURES[index], channels)),
            _ => None,
        });
        let (settings, training) = (self.space_settings(), self.training(tested));
        let inputs = format!("{VERSION} {} {settings:?} {training:?}", super::digest(self.set)?);
        let key = blake3::hash(inputs.as_bytes()).to_hex();
        let mut spaces = Vec::new();
        // One set of channels at a time, since a large set's pixels take most of the memory.
        for (channels, wanted) in &wanted.sorted_by_key(|space| space.2 as usize).chunk_by(|space| space.2) {
            let mut pca = None;
            for (name, architecture, _) in wanted {
                if let Some(space) = FittedSpace::load(self.study, self.set, name, &key) {
                    spaces.push((name, Ok(space)));
                    continue;
                }
                (self.progress)(&format!("Fitting {name}"));
                let pca = match &pca {
                    Some(pca) => pca,
                    None => pca.insert(self.pca(channels, &training)?),
                };
                let space = match architecture.fit(pca, &settings) {
                    Ok(space) => {
                        let explained = (architecture.name == "pca").then(|| pca.explained());
                        Ok(FittedSpace::save(self.study, self.set, name, &key, space, explained)?)
                    }
                    Err(why) => Err(why.to_string()),
                };
                spaces.push((name, space));
            }
        }
        Ok(spaces)
    }

    /// Spaces follow the study's seed and not a command's, so that every command means the same by a name.
    fn space_settings(&self) -> spaces::Settings {
        let Settings { components, textbook_lda, .. } = *self.settings;
        spaces::Settings { components, textbook_lda, seed: self.study.seed(), ..spaces::Settings::default() }
    }

    fn training(&self, tested: &[usize]) -> Vec<usize> {
        let allowed = |&image: &usize| !(self.settings.without_tested && tested.contains(&self.set.identity_of(image)));
        (0..self.set.stimuli().len()).filter(allowed).collect()
    }

    fn pca(&self, channels: Channels, training: &[usize]) -> Result<Pca> {
        if training.is_empty() {
            let advice = "Prepare more faces than you test, or leave out --without-tested.";
            return Err(Error::new("every identity was tested, so none is left to build the spaces from", advice));
        }
        let identities = (0..self.set.stimuli().len()).map(|image| self.set.identity_of(image)).collect_vec();
        Ok(Pca::fit(self.all_values(channels)?, &identities, training)?)
    }

    /// One space from `count` random starts, where they converge. Nothing is cached.
    pub fn restarts(&self, name: ModelName, tested: &[usize], count: u64) -> Result<Vec<Space>> {
        let ModelName::Space(index, channels) = name else { return Ok(Vec::new()) };
        let pca = self.pca(channels, &self.training(tested))?;
        let fit = |restart| {
            (self.progress)(&format!("Fitting {name} from random start {restart} of {count}"));
            ARCHITECTURES[index].fit(&pca, &spaces::Settings { restart, ..self.space_settings() }).ok()
        };
        Ok((1..=count).filter_map(fit).collect())
    }

    fn looks(&self, channels: Channels) -> Result<Looks> {
        let all = (0..self.set.stimuli().len()).collect_vec();
        Ok(Looks::new(&mut self.all_values(channels)?, looks::describe(self.set, &all, 1))?)
    }

    fn bayes(&self, channels: Channels, identities: &[usize]) -> Result<std::result::Result<Bayes, String>> {
        let (looks, seed) = (Arc::new(self.looks(channels)?), self.study.seed());
        // It must be able to learn without the larger half of a split.
        let half = &identities[..identities.len().div_ceil(2)];
        let trained = Trained::new(&looks, |person| !half.contains(&person), seed).map(drop);
        Ok(trained.map(|()| Bayes { looks, faces: faces(self.set, identities), seed }).map_err(|why| why.to_string()))
    }

    fn pixels(&self, channels: Channels, identities: &[usize], pairs: &[Pair]) -> Result<Fixed> {
        (self.progress)("Measuring the distances between images");
        let mut faces = faces(self.set, identities);
        // Only the tested images are converted, and renumbered in that order.
        let shown =
            faces.images.iter_mut().flatten().enumerate().map(|(at, image)| std::mem::replace(&mut image.0, at));
        let values = pixels::values(self.images()?, &shown.collect_vec(), channels);
        let between = |a, b| self.between(column(&values, a), column(&values, b));
        let distances: Vec<f64> = pairs.par_iter().map(|&pair| faces.average(pair, between)).collect();
        let mut square = DMatrix::zeros(identities.len(), identities.len());
        pairs.iter().zip(distances).for_each(|(&pair, distance)| square[pair] = distance);
        Ok(Fixed(vec![square]))
    }

    fn between<T: Copy + Into<f64>>(&self, a: &[T], b: &[T]) -> f64 {
        self.settings.metric.finish(self.settings.metric.sum(a, b))
    }

    /// Images x images: how far apart a simulated observer who judges by this model sees them.
    pub fn observer_distances(&self, name: ModelName) -> Result<DMatrix<f64>> {
        let count = self.set.stimuli().len();
        let everyone = (0..self.set.identities().len()).collect_vec();
        let refuse =
            |why: String| Error::new(format!("no observer can judge by {name}: {why}"), "Choose another model.");
        match name {
            ModelName::Space(..) => {
                let space = self.spaces(&[name], &[])?.remove(0).1.map_err(refuse)?;
                let points = self.settings.scaled(space.coefficients).transpose();
                Ok(symmetric(count, |a, b| self.between(column(&points, a), column(&points, b))))
            }
            ModelName::Pixels(channels) => {
                let values = self.all_values(channels)?;
                Ok(symmetric(count, |a, b| self.between(column(&values, a), column(&values, b))))
            }
            ModelName::Bayes(channels) => {
                let looks = self.looks(channels)?;
                let mut trained = Trained::new(&looks, |_| true, self.study.seed())?;
                Ok(DMatrix::from_fn(count, count, |a, b| trained.log_odds((a, b))))
            }
            ModelName::Category => {
                let model = Categories::of(self.set, &everyone).model();
                let Fixed(columns) =
                    model.ok_or_else(|| refuse("no column of the stimulus table divides the faces".into()))?;
                let people = |a, b| (self.set.identity_of(a), self.set.identity_of(b));
                Ok(symmetric(count, |a, b| columns.iter().map(|differ| differ[people(a, b)]).sum()))
            }
        }
    }
}

fn symmetric(size: usize, distance: impl Fn(usize, usize) -> f64 + Sync) -> DMatrix<f64> {
    let mut square = DMatrix::zeros(size, size);
    square.as_mut_slice().par_chunks_mut(size).enumerate().for_each(|(a, column)| {
        column.iter_mut().enumerate().skip(a + 1).for_each(|(b, cell)| *cell = distance(a, b));
    });
    square.fill_upper_triangle_with_lower_triangle();
    square
}
