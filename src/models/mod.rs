//! Stimuli or feature tables to candidate models; the cache of fitted spaces.

mod cache;
mod category;
mod library;
mod looks;
mod name;
mod pixels;
mod supplied;

use std::collections::HashMap;

use itertools::Itertools;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

pub use cache::{FittedSpace, SpaceFacts};
pub use category::Categories;
pub use library::{Built, Library};
pub use looks::{Choice, TwoGroups};
pub use name::{Channels, ModelName};
pub use pixels::Outline;
pub use supplied::{NamedFile, Tested};

use crate::analysis::comparison::{Faces, Features, Metric};
use crate::analysis::{spaces, stats};
use crate::stimuli::StimulusSet;
use crate::study::Study;
use crate::table::Names;
use crate::{Error, Progress, Result};

/// What is held equal across a model's features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// Each feature has unit length in image space; a table's columns stay in their own units
    #[default]
    UnitLength,
    /// Each feature's coefficients have unit variance
    UnitVariance,
}

impl Scaling {
    /// The one that this isn't.
    pub fn other(self) -> Self {
        [Self::UnitVariance, Self::UnitLength][self as usize]
    }

    /// In a Methods paragraph.
    pub fn describe(self) -> &'static str {
        ["features of unit length", "coefficients of unit variance"][self as usize]
    }
}

/// How models are built.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The most features of a space.
    pub components: usize,
    /// LDA without shrinkage, after reduction to images less identities.
    pub textbook_lda: bool,
    /// Whether spaces are built without the tested identities.
    pub without_tested: bool,
    /// What is held equal across features.
    pub scaling: Scaling,
    /// How they add up to a distance.
    pub metric: Metric,
}

impl Default for Settings {
    fn default() -> Self {
        let spaces::Settings { components, textbook_lda, .. } = spaces::Settings::default();
        Self { components, textbook_lda, without_tested: false, scaling: Scaling::default(), metric: Metric::default() }
    }
}

impl Settings {
    /// The model that images x features make under these settings.
    pub fn features(&self, coefficients: DMatrix<f64>, faces: Faces) -> Features {
        Features::new(&self.scaled(coefficients), faces, self.metric)
    }

    fn scaled(&self, mut coefficients: DMatrix<f64>) -> DMatrix<f64> {
        for mut feature in coefficients.column_iter_mut().filter(|_| self.scaling == Scaling::UnitVariance) {
            let (variance, count) = (feature.variance(), feature.len() as f64);
            if stats::varies(variance * count, count, feature.mean()) {
                feature /= variance.sqrt();
            }
        }
        coefficients
    }
}

/// Images x images: how far apart a simulated observer who judges by the named model sees them.
pub fn observer_distances(
    study: &Study,
    set: &StimulusSet,
    model: &str,
    progress: Progress<'_>,
) -> Result<DMatrix<f64>> {
    let name = model.parse().map_err(|why: String| Error::new(why, "Name one of them with --observer."))?;
    Library::new(study, set, &Settings::default(), progress).observer_distances(name)
}

/// The positions in the set of a panel's identities.
pub fn locate(set: &StimulusSet, identities: &[String]) -> Result<Vec<usize>> {
    let names = Names::new(set.identities());
    let (found, problems): (Vec<_>, Vec<_>) = identities.iter().map(|identity| names.find(identity)).partition_result();
    let advice =
        "Prepare the photos that were shown, or import again with a --pattern that gives the stimuli's identities.";
    Error::unless_empty("some judged identities are not among the stimuli", &problems, advice)?;
    Ok(found)
}

/// The images of these identities of the set.
pub fn faces(set: &StimulusSet, identities: &[usize]) -> Faces {
    let expressions = expressions(set);
    let images = |&identity: &usize| set.images_of(identity).iter().map(|&image| (image, expressions[image])).collect();
    Faces { images: identities.iter().map(images).collect() }
}

/// A number for each image's expression.
fn expressions(set: &StimulusSet) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |stimulus: &crate::stimuli::Stimulus| {
        let next = numbers.len();
        *numbers.entry(stimulus.expression.to_lowercase()).or_insert(next)
    };
    set.stimuli().iter().map(number).collect()
}

/// A hash of all that a space is fitted from: each image's name, identity and contents.
pub fn digest(set: &StimulusSet) -> Result<String> {
    let rows =
        set.stimuli().iter().map(|stimulus| (&stimulus.image, &stimulus.identity)).zip(set.hashes()?).collect_vec();
    Ok(blake3::hash(format!("{rows:?}").as_bytes()).to_string())
}
