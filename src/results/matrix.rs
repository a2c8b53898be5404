//! What `matrix` found. Its tables are written with the behaviour that they describe.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Picture, Provenance, Record};
use crate::behaviour::{Summary, TaskData};
use crate::models;
use crate::protocol::Settings;
use crate::stimuli::StimulusSet;
use crate::table::Writer;

/// One task's behaviour.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MatrixRecord {
    /// Whose data.
    pub provenance: Provenance,
    /// The matrix, and its quality.
    pub summary: Summary,
    /// The protocol that the sessions really ran, unless the data were imported.
    pub protocol: Option<Settings>,
    /// A picture of each identity, or none at all.
    pub faces: Vec<Picture>,
    /// Each identity's place on a flat map.
    pub map: Option<Vec<[f64; 2]>>,
}

impl MatrixRecord {
    /// Adds the pictures and the map to a summary.
    pub fn new(data: &TaskData, summary: Summary, set: Option<&StimulusSet>) -> Self {
        // Matrices need no images, so a set that doesn't have these faces is no error here.
        let thumbnails = |set: &StimulusSet| {
            let thumbnail = |identity| Some(Picture::thumbnail(&set.read_image(set.images_of(identity)[0]).ok()?));
            models::locate(set, &data.identities).ok()?.into_par_iter().map(thumbnail).collect()
        };
        let (faces, map) =
            rayon::join(|| set.and_then(thumbnails), || crate::analysis::map::of(&data.dissimilarities()));
        Self {
            provenance: Provenance::of(data, set.filter(|_| faces.is_some())),
            summary,
            protocol: data.design.as_ref().map(|design| design.protocol.clone()),
            faces: faces.unwrap_or_default(),
            map,
        }
    }
}

impl Record for MatrixRecord {
    const NAME: &'static str = "matrix";
    const COMMAND: &'static str = "matrix";
    const TABLES: &'static [&'static str] = &[];

    fn tables(&self) -> Vec<Option<Writer>> {
        Vec::new()
    }

    fn remove_tables(folder: &std::path::Path) -> crate::Result<()> {
        crate::behaviour::tables::remove(folder)
    }
}
