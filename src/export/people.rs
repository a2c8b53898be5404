//! BIDS's table of participants.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::bids::Tsv;
use super::ids::{Ids, label};
use super::{Contents, Part};
use crate::Result;
use crate::behaviour::{ParticipantTable, participant_attributes};
use crate::study::Study;
use crate::table::column_key;

/// Columns of `participants.csv` that describe people without naming them.
const USUAL: [&str; 5] = ["group", "age", "sex", "gender", "handedness"];

/// The table and its codebook. Columns that could hold anything are added to `withheld` instead.
pub(super) fn table(
    study: &Study,
    parts: &[Part],
    labels: &[String],
    contents: &Contents,
    ids: &Ids,
    withheld: &mut Vec<String>,
) -> Result<(Tsv, Value)> {
    let everyone = ids.originals();
    let listed = ParticipantTable::load(study)?;
    let questions =
        parts.iter().flat_map(|(_, data)| &data.design).flat_map(|design| &design.protocol.questions).collect_vec();
    let names = listed.iter().flat_map(ParticipantTable::columns).chain(questions.iter().map(|q| q.name.as_str()));
    let mut columns: Vec<(String, String, Vec<Option<String>>)> = Vec::new();
    for name in names.unique_by(|name| column_key(name)) {
        let mut values = vec![None; everyone.len()];
        for (recorded, _) in parts {
            let own = participant_attributes(study, recorded, &everyone, name)?;
            values = values.into_iter().zip(own).map(|(known, own)| known.or(own)).collect();
        }
        let key = column_key(name);
        let question = questions.iter().find(|question| column_key(&question.name) == key);
        let is_safe = |value: &String| match question {
            _ if key == "age" => value.parse::<f64>().is_ok_and(|age| age < 130.0),
            Some(question) => question.choices.0.contains(value),
            None => USUAL.contains(&key.as_str()),
        };
        if contents.wants(name) || values.iter().flatten().all(is_safe) {
            let description = question.map_or(format!("The column {name} of the lab's table of participants"), |q| {
                format!("The answer to: {}", q.text)
            });
            columns.push((if USUAL.contains(&key.as_str()) { key } else { name.to_owned() }, description, values));
        } else {
            withheld.push(name.to_owned());
        }
    }
    for ((_, data), label) in parts.iter().zip(labels) {
        let reason = |id: &String| data.quality.iter().find(|quality| quality.participant == *id)?.excluded.clone();
        let description =
            format!("Why the participant is left out of the analyses of {}; n/a if they are not", data.task);
        columns.push((format!("excluded_{label}"), description, everyone.iter().map(reason).collect()));
    }
    columns.retain(|(_, _, values)| values.iter().any(Option::is_some));

    let mut table = Tsv::new(["participant_id"].into_iter().chain(columns.iter().map(|column| column.0.as_str())));
    for (row, id) in everyone.iter().enumerate() {
        let subject = format!("sub-{}", label(ids.of(id).unwrap_or_default()));
        table.row(
            [subject.as_str()].into_iter().chain(columns.iter().map(|column| column.2[row].as_deref().unwrap_or(""))),
        );
    }
    let entry = |(name, description, values): &(String, String, Vec<Option<String>>)| {
        let mut entry = json!({ "Description": description });
        // BIDS has its own levels for these two, which a lab's may differ from.
        if name == "sex" || name == "handedness" {
            entry["Levels"] = values.iter().flatten().map(|value| (value.clone(), value.clone())).collect();
        }
        (name.clone(), entry)
    };
    Ok((table, columns.iter().map(entry).collect::<Map<_, _>>().into()))
}
