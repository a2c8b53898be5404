//! Models that users bring: tables of features, and matrices of distances.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use itertools::Itertools;
use nalgebra::DMatrix;

use super::{ModelName, Settings};
use crate::analysis::comparison::{Candidate, Faces, Fixed, Model, Role};
use crate::analysis::panel::Pair;
use crate::stimuli::StimulusSet;
use crate::table::{Names, Table, npy, read_squares};
use crate::{Error, Result};

/// Elimination keeps a square matrix of the features, and its time grows with their square too.
const MOST_FEATURES: usize = 5_000;
/// Past this, products of distances would overflow single precision.
const LARGEST_VALUE: f64 = 1e15;

/// `NAME=FILE`.
#[derive(Clone, Debug)]
pub struct NamedFile {
    /// The model's name.
    pub name: String,
    /// Its file.
    pub path: PathBuf,
}

impl FromStr for NamedFile {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        match text.split_once('=').filter(|(name, path)| !name.trim().is_empty() && !path.is_empty()) {
            None => Err("give the model a name and a file, such as vgg=embeddings.csv".into()),
            Some((name, _)) if name.parse::<ModelName>().is_ok() => {
                Err(format!("{name} is a built-in model: choose another name"))
            }
            Some((name, path)) => Ok(Self { name: name.trim().to_owned(), path: path.into() }),
        }
    }
}

/// The faces that a supplied model has to cover.
#[derive(Clone, Copy, Debug)]
pub struct Tested<'a> {
    /// The study's stimuli, if it has any.
    pub set: Option<&'a StimulusSet>,
    /// The panel's identities.
    pub identities: &'a [String],
    /// The pairs of them that were judged.
    pub pairs: &'a [Pair],
}

impl Tested<'_> {
    /// A table whose first column names an image or an identity, or a `.npy` in the order of `stimuli.csv`.
    pub fn features(&self, file: &NamedFile, settings: &Settings) -> Result<Candidate> {
        let path = file.path.as_path();
        let is_npy = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"));
        let (labels, coefficients) = if is_npy { (None, read_array(path)?) } else { self.read_table(path)? };
        let faces = self.rows(path, labels, coefficients.nrows())?;
        check_values(path, coefficients.iter().copied())?;
        self.validated(file, Box::new(settings.features(coefficients, faces)))
    }

    /// A square or triangular matrix of images or identities; without labels, in the order of `stimuli.csv`.
    pub fn distances(&self, file: &NamedFile) -> Result<Candidate> {
        let path = file.path.as_path();
        let square = read_squares(path)?.into_iter().exactly_one().map_err(|several| {
            Error::new(
                format!("{} holds {} matrices", path.display(), several.count()),
                "Save one matrix to a file of its own.",
            )
        })?;
        let faces = self.rows(path, square.labels.clone(), square.size)?;
        // Either triangle will do, and where both are there they are averaged.
        let cell = |a, b| crate::analysis::stats::mean([square.get(a, b), square.get(b, a)].into_iter().flatten());
        let (mut distances, mut gaps) = (DMatrix::zeros(self.identities.len(), self.identities.len()), Vec::new());
        for &pair in self.pairs {
            distances[pair] = faces.average(pair, |a, b| cell(a, b).unwrap_or(f64::NAN));
            if distances[pair].is_nan() {
                gaps.push(format!("{} and {}", self.identities[pair.0], self.identities[pair.1]));
            }
        }
        Error::unless_empty(
            &format!("{} has no distance for judged pairs", path.display()),
            &gaps,
            "Fill in those cells.",
        )?;
        check_values(path, distances.iter().copied())?;
        self.validated(file, Box::new(Fixed(vec![distances])))
    }

    fn validated(&self, file: &NamedFile, model: Box<dyn Model>) -> Result<Candidate> {
        let some = self.pairs.iter().copied().step_by(self.pairs.len().div_ceil(5_000).max(1)).collect_vec();
        if model.distances(&some)?.column_iter().all(|feature| feature.iter().all_equal()) && some.len() > 1 {
            let problem = format!("{} puts every tested pair the same distance apart", file.path.display());
            return Err(Error::new(problem, "Check that it is the right file."));
        }
        Ok(Candidate { name: file.name.clone(), role: Role::Rival, model })
    }

    /// Which of a file's rows belong to each tested identity.
    fn rows(&self, path: &Path, labels: Option<Vec<String>>, count: usize) -> Result<Faces> {
        let labels = match labels {
            Some(labels) => labels,
            None => self.implied_labels(path, count)?,
        };
        // Without stimuli each identity is its own only image.
        let everyone = self.set.map_or(self.identities, StimulusSet::identities);
        let images = Names::new(self.set.iter().flat_map(|set| set.stimuli()).map(|stimulus| &stimulus.image));
        let (people, expressions) = (Names::new(everyone), self.set.map(super::expressions).unwrap_or_default());
        let matches = |names: &Names| labels.iter().filter(|label| names.find(label).is_ok()).count();
        let by_image = self.set.filter(|_| matches(&images) >= matches(&people));
        let (mut rows, mut owners, mut problems) = (vec![Vec::new(); everyone.len()], Vec::new(), Vec::new());
        for (row, label) in labels.iter().enumerate() {
            let names = if by_image.is_some() { &images } else { &people };
            match (names.find(label), by_image) {
                (Ok(image), Some(set)) => rows[set.identity_of(image)].push((row, expressions[image])),
                (Ok(person), None) => rows[person].push((row, 0)),
                // A table may describe faces that this study doesn't have.
                (Err(_), _) if names.candidates(label).is_empty() => {}
                (Err(why), _) => problems.push(why),
            }
            owners.extend(names.find(label).ok().map(|owner| (owner, label)));
        }
        problems
            .extend(owners.iter().duplicates_by(|owner| owner.0).map(|(_, label)| format!("{label} is there twice")));
        let mut faces = Faces { images: Vec::new() };
        let judged = self.pairs.iter().flat_map(|&(a, b)| [a, b]).collect::<std::collections::HashSet<_>>();
        for (at, identity) in self.identities.iter().enumerate() {
            let person = people.find(identity).ok();
            let own = person.map(|person| rows[person].clone()).unwrap_or_default();
            let needed = by_image.zip(person).map_or(1, |(set, person)| set.images_of(person).len());
            if own.len() < needed && judged.contains(&at) {
                problems.push(format!("identity {identity} has {} of its {needed} rows", own.len()));
            }
            faces.images.push(own);
        }
        let advice = "Name each tested image, or each tested identity, once in the first column.";
        Error::unless_empty(&format!("{} doesn't fit the tested faces", path.display()), &problems, advice)?;
        Ok(faces)
    }

    fn read_table(&self, path: &Path) -> Result<(Option<Vec<String>>, DMatrix<f64>)> {
        let table = Table::read(path, &[])?;
        let images = self.set.iter().flat_map(|set| set.stimuli()).map(|stimulus| &stimulus.image);
        let faces = Names::new(self.set.map_or(self.identities, StimulusSet::identities).iter().chain(images));
        let names_faces = |column| {
            table.rows().filter_map(|row| faces.candidates(row.text(column)).pop()).unique().count() * 2
                > self.identities.len()
        };
        let numbered = table.has_row_numbers();
        let label = table
            .column("image")
            .or(table.column("identity"))
            .unwrap_or_else(|| usize::from(numbered && names_faces(1)));
        // A stimulus table's own columns are no features.
        let described = ["identity", "expression", "group"].map(|name| table.column(name));
        let is_feature = |&column: &usize| column != label && !described.contains(&Some(column));
        let features = (usize::from(numbered)..table.headers().len()).filter(is_feature).collect_vec();
        check_width(path, features.len())?;
        let (mut values, mut problems) = (Vec::new(), Vec::new());
        for (row, &column) in table.rows().cartesian_product(&features) {
            match row.number(column) {
                Ok(Some(value)) => values.push(value),
                Ok(None) => problems.push(format!("{} is empty", row.locate(column))),
                Err(problem) => problems.push(problem),
            }
        }
        Error::unless_empty("features must be numbers", &problems, "Correct those cells, or remove their columns.")?;
        let labels = table.rows().map(|row| row.text(label).to_owned()).collect_vec();
        Ok((Some(labels), DMatrix::from_row_slice(table.len(), features.len(), &values)))
    }

    fn implied_labels(&self, path: &Path, count: usize) -> Result<Vec<String>> {
        let problem = match self.set {
            Some(set) if count == set.stimuli().len() => {
                return Ok(set.stimuli().iter().map(|s| s.image.clone()).collect());
            }
            Some(set) if count == set.identities().len() => return Ok(set.identities().to_vec()),
            Some(set) => {
                format!("stimuli.csv has {} images of {} identities", set.stimuli().len(), set.identities().len())
            }
            None => "the study has no stimuli.csv to give their order".to_owned(),
        };
        let problem = format!("{} has {count} rows without names, and {problem}", path.display());
        Err(Error::new(problem, "Save it as a table whose first column names each image or identity."))
    }
}

fn check_width(path: &Path, features: usize) -> Result<()> {
    if (1..=MOST_FEATURES).contains(&features) {
        return Ok(());
    }
    let problem = format!("{} has {features} features, and the limit is 1 to {MOST_FEATURES}", path.display());
    Err(Error::new(problem, "Give a column for each feature, or give the model's matrix with --distances."))
}

fn check_values(path: &Path, mut values: impl Iterator<Item = f64>) -> Result<()> {
    match values.find(|value| value.is_nan() || value.abs() > LARGEST_VALUE) {
        None => Ok(()),
        Some(value) => Err(Error::new(
            format!("{} holds the value {value:e}", path.display()),
            "Give an ordinary number for every cell.",
        )),
    }
}

fn read_array(path: &Path) -> Result<DMatrix<f64>> {
    let (shape, values) = npy::read(path)?;
    let (rows, features) = (shape.first().copied().unwrap_or(1), shape.iter().skip(1).product());
    check_width(path, features)?;
    Ok(DMatrix::from_row_slice(rows, features, &values))
}
