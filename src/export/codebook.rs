//! What a task's columns mean, from the same declarations that write them.

use serde_json::{Value, json};

use super::{Contents, Extra};
use crate::behaviour::{IMPORT_COLUMNS, Measure, TaskData};
use crate::log::{COLUMNS, Column};

/// The log's columns, without those that a BIDS file's name gives.
pub(super) fn logged_columns() -> impl Iterator<Item = (usize, &'static Column)> {
    COLUMNS.iter().enumerate().filter(|(_, column)| !["participant", "session"].contains(&column.name))
}

/// The columns of imported trials, before the kept ones.
pub(super) const IMPORTED: [&str; 8] =
    ["trial", "image_a", "image_b", "identity_a", "identity_b", "response", "rt_ms", "source_row"];

/// The task's sidecar, which every one of its tables inherits. `kept` names the imported columns that are written.
pub(super) fn task(data: &TaskData, imported: bool, kept: &[&str], contents: &Contents) -> Value {
    let (asked, response) = match (data.measure, data.scale) {
        (Measure::SameDifferent, _) => ("Do two faces show one person or two?", "same or different".to_owned()),
        (Measure::Similarity, [low, high]) => {
            ("How alike are two faces?", format!("From {low} (least alike) to {high} (most alike)"))
        }
        (Measure::Dissimilarity, [low, high]) => {
            ("How different are two faces?", format!("From {low} (most alike) to {high} (least alike)"))
        }
    };
    let simulated =
        data.observer.as_ref().map(|model| format!("SIMULATED: observers judged by the face space {model}. "));
    let mut sidecar = json!({ "TaskName": data.task, "TaskDescription": simulated.unwrap_or_default() + asked });
    if let Some(design) = &data.design {
        sidecar["StimulusPresentation"] = json!({ "SoftwareName": "facespace" });
        sidecar["Protocol"] = json!(design.protocol);
        if let (Some(protocol), false) = (sidecar["Protocol"].as_object_mut(), contents.has(Extra::Text)) {
            // Consent and debriefing texts name the lab's staff.
            protocol.retain(|table, _| table != "text" && table != "questions");
        }
    }
    let own = IMPORT_COLUMNS.iter().chain(COLUMNS).filter(|column| imported && IMPORTED.contains(&column.name));
    let logged = logged_columns().map(|(_, column)| column).filter(|_| data.design.is_some());
    for column in logged.chain(own) {
        if sidecar.get(column.name).is_none() {
            sidecar[column.name] = json!({ "Description": column.description });
            column.unit.into_iter().for_each(|unit| sidecar[column.name]["Units"] = unit.into());
        }
    }
    if data.design.is_none() {
        sidecar["trial"]["Description"] = "The trial's place among the participant's imported trials, from 1".into();
    }
    sidecar["response"]["Description"] = response.into();
    for name in kept {
        sidecar[name] = json!({ "Description": "A column of the files that the trials were imported from" });
    }
    sidecar
}
