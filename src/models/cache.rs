//! Fitted spaces in `results/spaces/`: for users to open, and so that ICA is fitted once.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::ModelName;
use crate::analysis::spaces::{Convergence, Space};
use crate::stimuli::StimulusSet;
use crate::study::{StagedFolder, Study, write_atomic};
use crate::table::{Cell, Writer, npy};
use crate::{IoContext, Result};

/// What is known of a space beside its coefficients and features.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpaceFacts {
    /// Each feature's excess kurtosis.
    pub sparsity: Vec<f64>,
    /// For PCA, each feature's share of the images' variance.
    pub explained: Option<Vec<f64>>,
    /// For ICA.
    pub convergence: Option<Convergence>,
}

#[derive(Serialize, Deserialize)]
struct Label {
    /// A hash of the program's version, the images and the settings.
    key: String,
    #[serde(flatten)]
    facts: SpaceFacts,
}

/// A space whose features stay on disk.
#[derive(Clone, Debug)]
pub struct FittedSpace {
    /// Such as `ica-lab`.
    pub name: ModelName,
    /// Images x features.
    pub coefficients: DMatrix<f64>,
    /// The rest.
    pub facts: SpaceFacts,
    folder: PathBuf,
}

fn folder(study: &Study, name: ModelName) -> PathBuf {
    study.results_dir().join("spaces").join(name.to_string())
}

impl FittedSpace {
    /// The stored fit, if it is whole and was made from the same inputs.
    pub(super) fn load(study: &Study, set: &StimulusSet, name: ModelName, key: &str) -> Option<Self> {
        let folder = folder(study, name);
        let Label { key: stored, facts } = serde_json::from_slice(&fs::read(folder.join("fit.json")).ok()?).ok()?;
        let (shape, values) = npy::read(&folder.join("coefficients.npy")).ok().filter(|_| stored == key)?;
        let (images, features) = (set.stimuli().len(), facts.sparsity.len());
        let coefficients = (shape == [images, features]).then(|| DMatrix::from_row_slice(images, features, &values))?;
        let space = Self { name, coefficients, facts, folder };
        space.feature(features.checked_sub(1)?).is_ok().then_some(space)
    }

    /// The largest share of a feature's squared coefficients that one person's images have.
    pub fn one_persons_share(&self, set: &StimulusSet, feature: usize) -> f64 {
        let coefficients = self.coefficients.column(feature);
        let own = |identity| set.images_of(identity).iter().map(|&image| coefficients[image].powi(2)).sum::<f64>();
        (0..set.identities().len()).map(own).fold(0.0, f64::max) / coefficients.norm_squared().max(f64::MIN_POSITIVE)
    }

    pub(super) fn save(
        study: &Study,
        set: &StimulusSet,
        name: ModelName,
        key: &str,
        space: Space,
        explained: Option<Vec<f64>>,
    ) -> Result<Self> {
        let facts = SpaceFacts { sparsity: space.sparsity(), explained, convergence: space.convergence };
        let Space { coefficients, features, .. } = space;
        let (folder, count) = (folder(study, name), features.ncols());
        let staged = StagedFolder::new(&folder)?;
        let mut table =
            Writer::new(["image".to_owned()].into_iter().chain((1..=count).map(|number| format!("f{number}"))));
        for (stimulus, row) in set.stimuli().iter().zip(coefficients.row_iter()) {
            table.row([Cell::from(stimulus.image.as_str())].into_iter().chain(row.iter().map(|&value| value.into())));
        }
        table.save(&staged.path().join("coefficients.csv"))?;
        let write = |file: &str, bytes: Vec<u8>| write_atomic(&staged.path().join(file), &bytes);
        write("coefficients.npy", npy::to_bytes(&[coefficients.nrows(), count], coefficients.transpose().as_slice()))?;
        write("features.npy", npy::to_bytes(&[count, features.nrows()], features.as_slice()))?;
        let label = Label { key: key.to_owned(), facts };
        write("fit.json", serde_json::to_vec(&label).cannot("write", &folder)?)?;
        staged.commit()?;
        Ok(Self { name, coefficients, facts: label.facts, folder })
    }

    /// In-mask values x features.
    pub fn features(&self) -> Result<DMatrix<f32>> {
        let (count, values) = (self.coefficients.ncols(), npy::read(&self.folder.join("features.npy"))?.1);
        Ok(DMatrix::from_vec(values.len() / count, count, values).cast())
    }

    /// One feature's in-mask values.
    pub fn feature(&self, index: usize) -> Result<Vec<f32>> {
        let path = self.folder.join("features.npy");
        read_row(&path, index as u64).cannot("read", &path)
    }
}

fn read_row(path: &Path, row: u64) -> std::io::Result<Vec<f32>> {
    let file = npyz::NpyFile::new(BufReader::new(File::open(path)?))?;
    let length = match *file.shape() {
        [rows, length] if row < rows => length,
        _ => return Err(std::io::Error::other("it has another shape than its space")),
    };
    let mut values = file.data::<f32>().map_err(std::io::Error::other)?;
    values.seek_to(row * length)?;
    values.take(length as usize).collect()
}
