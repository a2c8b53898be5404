//! What `power` found, and its tables.

use serde::{Deserialize, Serialize};

use super::provenance::cells;
use super::{Provenance, Record};
use crate::table::Writer;

/// Simulated studies of one task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PowerRecord {
    /// Which faces, and which observers.
    pub provenance: Provenance,
    /// The true model.
    pub observer: String,
    /// Each observer's agreement with the rest.
    pub consistency: f64,
    /// If that came from pilot data, from how many people.
    pub pilots: Option<usize>,
    /// Studies of each design.
    pub studies: usize,
    /// For all of them.
    pub seed: u64,
    /// The models compared.
    pub models: Vec<String>,
    /// Each design.
    pub cells: Vec<PowerCell>,
    /// Designs that couldn't be run, each with its reason.
    pub left_out: Vec<String>,
    /// The participants and trials of the recovery studies.
    pub recovery_design: (usize, usize),
    /// For observers who judge by each model: the share of studies that each model won.
    pub recovery: Vec<Vec<f64>>,
}

/// One design's studies.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PowerCell {
    /// In each study.
    pub participants: usize,
    /// For each of them.
    pub trials: usize,
    /// The share of studies in which the true model had the highest held-out fit.
    pub wins: f64,
    /// The share in which it was also significantly better than every other.
    pub wins_clearly: f64,
    /// The share in which the verdict would put its architecture above all others, where architectures compete.
    pub architecture_wins: Option<f64>,
}

impl PowerRecord {
    /// What the studies show, in a sentence.
    pub fn sentence(&self) -> String {
        let cost = |cell: &&PowerCell| cell.participants * cell.trials;
        let smallest =
            |enough: fn(&PowerCell) -> bool| match self.cells.iter().filter(|cell| enough(cell)).min_by_key(cost) {
                Some(cell) => format!("from {} participants with {} trials each", cell.participants, cell.trials),
                None => "in none of the designs tried".to_owned(),
            };
        let verdict = self.cells.iter().any(|cell| cell.architecture_wins.is_some()).then(|| {
            let designs = smallest(|cell| cell.architecture_wins >= Some(0.8));
            format!("; the verdict names its architecture {designs}")
        });
        format!(
            "If people judge by {}, then in at least 80% of studies it fits best {}{}; and it is significantly \
             better than every other model {}.",
            self.observer,
            smallest(|cell| cell.wins >= 0.8),
            verdict.unwrap_or_default(),
            smallest(|cell| cell.wins_clearly >= 0.8)
        )
    }
}

impl Record for PowerRecord {
    const NAME: &'static str = "power";
    const COMMAND: &'static str = "power";
    const TABLES: &'static [&'static str] = &["power", "recovery"];

    fn tables(&self) -> Vec<Option<Writer>> {
        let power =
            self.cells.iter().map(|&PowerCell { participants, trials, wins, wins_clearly, architecture_wins }| {
                cells![&*self.observer, participants, trials, self.studies, wins, wins_clearly, architecture_wins]
            });
        let recovery = self.models.iter().zip(&self.recovery).flat_map(|(observer, shares)| {
            self.models.iter().zip(shares).map(move |(winner, &share)| cells![&**observer, &**winner, share])
        });
        vec![
            Some(
                self.provenance
                    .table("observer,participants,trials,studies,wins,wins_clearly,architecture_wins", power),
            ),
            Some(self.provenance.table("observer,winner,share", recovery)),
        ]
    }
}
