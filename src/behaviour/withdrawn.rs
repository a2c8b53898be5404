//! Who has withdrawn, so that the next merge or import doesn't bring them back.

use std::path::PathBuf;

use itertools::Itertools;
use jiff::Timestamp;

use crate::log::Run;
use crate::study::Study;
use crate::table::{Table, Writer};
use crate::{Error, Result};

const COLUMNS: [&str; 2] = ["id_hash", "withdrawn_at"];

/// The study's withdrawals. Ids are kept only as hashes.
#[derive(Debug)]
pub struct Withdrawn {
    path: PathBuf,
    rows: Vec<(String, Timestamp)>,
}

impl Withdrawn {
    /// The study's list, which may be empty.
    pub fn load(study: &Study) -> Result<Self> {
        let mut list = Self { path: study.root().join("withdrawn.csv"), rows: Vec::new() };
        if list.path.exists() {
            let table = Table::read(&list.path, &COLUMNS)?;
            let (id, time) = (table.require(COLUMNS[0])?, table.require(COLUMNS[1])?);
            for row in table.rows() {
                let no_time = |_| {
                    let problem = format!("{} is not a time such as 2027-01-31T14:00:00Z", row.locate(time));
                    Error::new(problem, "Correct it, or restore the file from a copy of the study.")
                };
                list.rows.push((row.text(id).to_owned(), row.text(time).parse().map_err(no_time)?));
            }
        }
        Ok(list)
    }

    /// Records that a participant withdraws now.
    pub fn record(mut self, participant: &str) -> Result<()> {
        self.rows.push((hash(participant), Timestamp::now()));
        let mut writer = Writer::new(COLUMNS);
        self.rows.iter().for_each(|(id, time)| writer.row([id.into(), time.to_string().into()]));
        writer.save(&self.path)
    }

    /// When someone with this id last withdrew.
    pub fn when(&self, participant: &str) -> Option<Timestamp> {
        let hash = hash(participant);
        self.rows.iter().filter(|(id, _)| *id == hash).map(|&(_, time)| time).max()
    }

    /// Refuses runs whose participant has withdrawn since. A later run is a newcomer's, who was given the id.
    pub(super) fn refuse_returned(&self, runs: &[Run]) -> Result<()> {
        let returned = runs.iter().filter(|Run { sidecar, .. }| {
            let started = sidecar.sittings.first().map(|sitting| sitting.started);
            self.when(&sidecar.participant).is_some_and(|withdrew| started.is_none_or(|started| started < withdrew))
        });
        Error::unless_empty(
            "these logs are of someone who has withdrawn their consent",
            &returned.map(|run| run.path.display().to_string()).collect_vec(),
            "Delete them with their .json files, here and on the booth or backup that they came from.",
        )
    }
}

fn hash(participant: &str) -> String {
    blake3::hash(participant.as_bytes()).to_string()
}
