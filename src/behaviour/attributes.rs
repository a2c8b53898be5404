//! The attributes that participants and faces are filtered and grouped by.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Face, Recorded, Selection};
use crate::study::Study;
use crate::table::{Names, Table, Writer, column_key};
use crate::{Error, Result};

const ID_COLUMNS: [&str; 4] = ["participant", "participant_id", "subject", "id"];

/// The study's `participants.csv`.
#[derive(Debug)]
pub struct ParticipantTable {
    table: Table,
    id: usize,
    ids: Names,
}

impl ParticipantTable {
    /// `None` if the study has no such file.
    pub fn load(study: &Study) -> Result<Option<Self>> {
        if !study.participants_file().exists() {
            return Ok(None);
        }
        let table = Table::read(&study.participants_file(), &[&ID_COLUMNS[..], &["group"]].concat())?;
        let id =
            table.require(ID_COLUMNS.into_iter().find(|name| table.column(name).is_some()).unwrap_or(ID_COLUMNS[0]))?;
        Ok(Some(Self { ids: Names::new(table.rows().map(|row| row.text(id))), table, id }))
    }

    /// The names of its attributes.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        let named =
            self.table.headers().iter().enumerate().filter(|(column, name)| *column != self.id && !name.is_empty());
        named.map(|(_, name)| name.as_str())
    }

    /// The id in a row.
    pub fn id(&self, row: usize) -> &str {
        self.table.row(row).text(self.id)
    }

    /// A participant's rows. A spreadsheet may have turned 007 into 7, unless 7 is one of `everyone` too.
    pub fn rows_of(&self, participant: &str, everyone: &[String]) -> Vec<usize> {
        let mut rows = self.ids.candidates(participant);
        rows.retain(|&row| self.id(row) == participant || !everyone.iter().any(|other| other == self.id(row)));
        rows
    }

    /// Saves the table without these rows.
    pub fn erase(&self, study: &Study, rows: &[usize]) -> Result<()> {
        let mut writer = Writer::new(self.table.headers());
        for (_, row) in self.table.rows().enumerate().filter(|(position, _)| !rows.contains(position)) {
            writer.row((0..self.table.headers().len()).map(|column| row.text(column).into()));
        }
        writer.save(&study.participants_file())
    }

    fn value(&self, participant: &str, everyone: &[String], column: &str) -> Result<Option<&str>> {
        let Some(column) = self.table.column(column) else { return Ok(None) };
        let rows = self.rows_of(participant, everyone).into_iter().map(|row| self.table.row(row));
        let filled = rows.filter(|row| !row.text(column).is_empty()).unique_by(|row| row.text(column)).collect_vec();
        match filled[..] {
            [one, other, ..] => Err(Error::new(
                format!("{} and row {} disagree about participant {participant}", one.locate(column), other.line()),
                "Keep one row for each participant.",
            )),
            _ => Ok(filled.first().map(|row| row.text(column))),
        }
    }
}

/// Each participant's value in a column: from `participants.csv`, else from their answers to the
/// protocol's questions, else from an imported column that is the same in all their trials.
pub fn participant_attributes(
    study: &Study,
    recorded: &Recorded,
    participants: &[String],
    column: &str,
) -> Result<Vec<Option<String>>> {
    let key = column_key(column);
    let mut known: HashMap<&str, Option<&str>> = HashMap::new();
    for table in recorded.imports.iter().map(|import| &import.table) {
        for (column, row) in table.column(column).into_iter().cartesian_product(table.rows()) {
            let cell = Some(row.text(column)).filter(|cell| !cell.is_empty());
            if cell.is_some() {
                known.entry(row.text(0)).and_modify(|same| *same = same.filter(|_| *same == cell)).or_insert(cell);
            }
        }
    }
    for sidecar in recorded.runs.iter().map(|run| &run.sidecar) {
        let answer = sidecar.answers.iter().find(|(name, _)| column_key(name) == key);
        known.extend(answer.map(|(_, answer)| (sidecar.participant.as_str(), Some(answer.as_str()))));
    }
    let table = ParticipantTable::load(study)?;
    let value = |id: &String| {
        let listed = table.as_ref().map(|table| table.value(id, participants, column)).transpose()?.flatten();
        let own = (key == "participant").then_some(id.as_str());
        Ok(own.or(listed).or(known.get(id.as_str()).copied().flatten()).map(str::to_owned))
    };
    participants.iter().map(value).collect()
}

/// Looks attributes up for one task.
pub(super) struct Attributes<'a> {
    pub study: &'a Study,
    pub recorded: &'a Recorded,
    pub participants: Vec<String>,
    pub faces: Vec<(String, Face)>,
}

type Values = Vec<Option<String>>;

impl Attributes<'_> {
    /// Refuses a column in which nobody has a value.
    pub fn of_participants(&self, column: &str) -> Result<Values> {
        let values = participant_attributes(self.study, self.recorded, &self.participants, column)?;
        let advice = format!("Put a table with the columns participant and {column} in participants.csv.");
        require_some(values, format!("no participant of {} has a value for \"{column}\"", self.recorded.task), advice)
    }

    /// Refuses a column in which no face has a value.
    pub fn of_faces(&self, column: &str) -> Result<Values> {
        let values = self.faces.iter().map(|(_, face)| face.attribute(column).map(str::to_owned)).collect();
        let advice =
            format!("Add that column to stimuli/stimuli.csv, or import with a --pattern that has {{{column}}}.");
        require_some(values, format!("no face of {} has a value for \"{column}\"", self.recorded.task), advice)
    }

    pub fn participant_groups(&self, selection: &Selection) -> Result<Values> {
        let groups = match &selection.participants_by {
            Some(column) => self.of_participants(column)?,
            None => participant_attributes(self.study, self.recorded, &self.participants, "group")?,
        };
        Ok(one_spelling(groups))
    }

    /// Each identity's group, where all of its images agree.
    pub fn identity_groups(&self, selection: &Selection, identities: &[String]) -> Result<Values> {
        let column = selection.faces_by.as_deref();
        column.map(|column| self.of_faces(column)).transpose()?;
        let groups = self.faces.iter().map(|(_, face)| (&face.identity, face.attribute(column.unwrap_or("group"))));
        let groups = groups.into_group_map();
        let agreed = |identity| Some((*groups.get(identity)?.iter().flatten().all_equal_value().ok()?).to_owned());
        Ok(one_spelling(identities.iter().map(agreed).collect()))
    }
}

fn require_some(values: Values, problem: String, advice: String) -> Result<Values> {
    if values.iter().all(Option::is_none) { Err(Error::new(problem, advice)) } else { Ok(values) }
}

/// `Asian` and `asian` are one group.
fn one_spelling(groups: Values) -> Values {
    let mut first = HashMap::new();
    let mut spell = |group: String| first.entry(group.to_lowercase()).or_insert(group).clone();
    groups.into_iter().map(|group| group.map(&mut spell)).collect()
}
