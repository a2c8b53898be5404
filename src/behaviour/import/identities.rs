//! Works out who each imported name shows.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use crate::behaviour::Face;
use crate::behaviour::faces::Catalogue;
use crate::stimuli::naming;
use crate::table::{Names, Square, has_image_extension};
use crate::{Error, Result};

#[derive(Debug, Default)]
pub(super) struct Understanding {
    pub faces: BTreeMap<String, Face>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// `files` holds each file's names. A matrix's labels are people, unless they are pictures' names.
pub(super) fn understand(
    files: &[Vec<&str>],
    pattern: Option<&str>,
    from_matrices: bool,
    catalogue: Option<&Catalogue>,
) -> Result<Understanding> {
    const ADVICE: &str = "Correct the names, or leave their rows out with --drop COLUMN=VALUE. To keep faces that \
                          aren't among the stimuli, say how names give identities with --pattern.";
    let names = files.iter().flatten().unique().map(|&name| name.to_owned()).collect_vec();
    let mut understood = Understanding::default();
    if let (Some(catalogue), None) = (catalogue, pattern) {
        let (found, ambiguous): (Vec<_>, Vec<_>) = names.iter().map(|name| catalogue.find(name)).partition_result();
        Error::unless_empty("some names fit more than one stimulus", &ambiguous, ADVICE)?;
        if found.iter().any(Option::is_some) {
            let unknown = names.iter().zip(&found).filter(|(_, face)| face.is_none()).map(|(name, _)| name.clone());
            Error::unless_empty("these names are not in stimuli/stimuli.csv", &unknown.collect_vec(), ADVICE)?;
            // Attributes are looked up afresh each time, so that edits to stimuli.csv take effect.
            let bare = |face: Face| Face { identity: face.identity, ..Face::default() };
            understood.faces = names.into_iter().zip(found.into_iter().flatten().map(bare)).collect();
            understood.notes.push("Names were matched to the study's stimuli.".into());
            return Ok(understood);
        }
    }
    let mut faces = if from_matrices && pattern.is_none() && !names.iter().any(|name| has_image_extension(name)) {
        names.iter().map(|name| Face { identity: name.clone(), ..Face::default() }).collect_vec()
    } else {
        let spellings = one_spelling(files, |name| name.rsplit(['/', '\\']).nth(1).unwrap_or_default().to_lowercase());
        let naming =
            naming::understand(&names.iter().map(|name| spellings[name.as_str()].to_owned()).collect_vec(), pattern)?;
        understood.notes.push(naming.summary);
        let face = |label: naming::Label| {
            let attributes = label.attributes.into_iter().chain([("expression".to_owned(), label.expression)]);
            Face {
                identity: label.identity,
                attributes: attributes.filter(|(_, v)| !v.is_empty()).collect(),
                image: None,
            }
        };
        naming.labels.into_iter().map(face).collect()
    };
    unify(files, &names, &mut faces, &mut understood.warnings);
    if let Some(catalogue) = catalogue {
        let mut unknown = Vec::new();
        for (name, face) in names.iter().zip(&mut faces) {
            match catalogue.update(name, face, pattern.is_some()) {
                Some(known) => face.identity = known.identity,
                None => unknown.push(name),
            }
        }
        understood.warnings.extend(unknown.first().map(|example| {
            let count = unknown.len();
            format!("{count} of the {} names, such as {example}, are not among the study's stimuli, so no model can be compared on them", names.len())
        }));
    }
    understood.faces = names.into_iter().zip(faces).collect();
    Ok(understood)
}

/// One spelling for texts that differ only as files from different computers do: `007` and `7`, `a.JPG` and
/// `a.jpg`. Where one file uses two of them, they may be two faces, and stay apart.
fn one_spelling<'a>(files: &[Vec<&'a str>], context: impl Fn(&str) -> String) -> HashMap<&'a str, &'a str> {
    let key = |text: &&str| (Names::key(text), context(text));
    let apart = files.iter().flat_map(|file| file.iter().unique().map(key).duplicates()).collect_vec();
    let alike = files.iter().flatten().copied().unique().into_group_map_by(key);
    let spell = |(key, texts): (_, Vec<&'a str>)| {
        let fullest = texts.iter().copied().max_by_key(|text| (text.len(), *text)).filter(|_| !apart.contains(&key));
        texts.into_iter().map(move |text| (text, fullest.unwrap_or(text)))
    };
    alike.into_iter().flat_map(spell).collect()
}

fn unify(files: &[Vec<&str>], names: &[String], faces: &mut [Face], warnings: &mut Vec<String>) {
    let identities = faces.iter().map(|face| face.identity.clone()).collect_vec();
    let identity_of: HashMap<&str, &str> =
        names.iter().zip(&identities).map(|(n, i)| (n.as_str(), i.as_str())).collect();
    let files = files.iter().map(|file| file.iter().map(|name| identity_of[name]).collect()).collect_vec();
    let spellings = one_spelling(&files, |_| String::new());
    faces.iter_mut().zip(&identities).for_each(|(face, old)| spellings[old.as_str()].clone_into(&mut face.identity));
    let alike = spellings.into_values().unique().sorted().into_group_map_by(|identity| Names::key(identity));
    let alike = alike.into_values().filter(|alike| alike.len() > 1).sorted();
    warnings.extend(alike.map(|alike| {
        format!("the identities {} look alike, and are counted as different people", alike.join(" and "))
    }));
}

/// Labels for a matrix that has none, and a sentence that says where they came from.
pub(super) fn default_labels(square: &Square, catalogue: Option<&Catalogue>) -> Result<(Vec<String>, String)> {
    let how = |what: &str| format!("The matrix has no labels, so its rows were taken as {what}.");
    match catalogue.map(|catalogue| &catalogue.set) {
        None => Ok((square.row_names(), how("identities numbered from 1"))),
        Some(set) if set.identities().len() == square.size => {
            Ok((set.identities().to_vec(), how("the identities in the order of stimuli.csv")))
        }
        Some(set) if set.stimuli().len() == square.size => {
            let images = set.stimuli().iter().map(|stimulus| stimulus.image.clone()).collect();
            Ok((images, how("the images in the order of stimuli.csv")))
        }
        Some(set) => Err(Error::new(
            format!(
                "{} has {} rows and no labels, and the study has {} identities in {} images",
                square.name,
                square.size,
                set.identities().len(),
                set.stimuli().len()
            ),
            "Save it as a table with the faces' names in its first row and column.",
        )),
    }
}
