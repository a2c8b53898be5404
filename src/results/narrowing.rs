//! What `narrowing` found, and its tables.

use serde::{Deserialize, Serialize};

use super::provenance::cells;
use super::store::NARROWING;
use super::{Picture, Provenance, Record};
use crate::analysis::narrowing::sweep::Point;
use crate::analysis::narrowing::{Accuracy, Narrowing, Rule};
use crate::analysis::stats::Estimate;
use crate::table::Writer;

/// One run of the narrowing model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NarrowingRecord {
    /// Which faces.
    pub provenance: Provenance,
    /// The column of the stimulus table that holds the groups.
    pub column: String,
    /// The own group and the other, each with its number of identities.
    pub groups: [(String, usize); 2],
    /// The one expression that was kept.
    pub expression: Option<String>,
    /// In pixels; 0 for none.
    pub jitter: f64,
    /// The results.
    pub narrowing: Narrowing,
    /// If asked for.
    pub sweep: Vec<Point>,
    /// From the first iteration: some differences within one person, and some between two.
    pub differences: [Vec<Picture>; 2],
    /// Its intra-personal axes, and its extra-personal ones with categories absent and present.
    pub axes: [Vec<Picture>; 3],
}

impl Record for NarrowingRecord {
    const NAME: &'static str = "narrowing";
    const COMMAND: &'static str = NARROWING;
    const TABLES: &'static [&'static str] = &["accuracy", "no-exposure", "same-expression", "claims", "sweep"];

    fn tables(&self) -> Vec<Option<Writer>> {
        let result = &self.narrowing;
        let claims = result.findings.iter().map(|finding| {
            let (low, high) = finding.difference.and_then(|difference| difference.interval).unzip();
            let difference = finding.difference.map(|difference| difference.value);
            cells![finding.rule.name(), finding.claim.statement(), difference, low, high, finding.outcome()]
        });
        let sweep = self.sweep.iter().map(|Point { swept, value, rule, categories, group, accuracy }| {
            cells![swept.name(), *value, rule.name(), categories.name(), group.name(), *accuracy]
        });
        vec![
            Some(self.accuracy(&result.accuracy)),
            Some(self.accuracy(&result.no_exposure)),
            Some(self.accuracy(&result.same_expression)),
            Some(self.provenance.table("rule,claim,difference,ci_low,ci_high,result", claims)),
            (!self.sweep.is_empty())
                .then(|| self.provenance.table("swept,value,rule,categories,group,accuracy", sweep)),
        ]
    }
}

impl NarrowingRecord {
    fn accuracy(&self, accuracies: &[Accuracy]) -> Writer {
        let rows =
            accuracies.iter().map(|Accuracy { rule, exposure, categories, group, accuracy, over_iterations }| {
                let ((low, high), (wide_low, wide_high)) = (*over_iterations, accuracy.interval.unzip());
                cells![
                    rule.name(),
                    *exposure,
                    categories.name(),
                    group.name(),
                    accuracy.value,
                    low,
                    high,
                    wide_low,
                    wide_high
                ]
            });
        self.provenance
            .table("rule,exposure,categories,group,accuracy,ci_low,ci_high,identities_low,identities_high", rows)
    }
}

/// Participants beside the narrowing model, on the same same/different trials.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SensitivityRecord {
    /// Whose data.
    pub provenance: Provenance,
    /// The model's exposure.
    pub exposure: usize,
    /// For each group of faces that has both kinds of trial.
    pub groups: Vec<GroupSensitivity>,
}

/// Sensitivity for one group's faces.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupSensitivity {
    /// Such as "own (white)".
    pub faces: String,
    /// How many trials.
    pub trials: usize,
    /// Participants' mean d′, with a 95% interval over them.
    pub participants: Estimate,
    /// Each rule's d′, from the area under its ROC curve.
    pub model: [f64; 3],
}

impl Record for SensitivityRecord {
    const NAME: &'static str = "model-sensitivity";
    const COMMAND: &'static str = NARROWING;
    const TABLES: &'static [&'static str] = &["model-sensitivity"];

    fn tables(&self) -> Vec<Option<Writer>> {
        let rows = self.groups.iter().flat_map(|GroupSensitivity { faces, trials, participants, model }| {
            let (low, high) = participants.interval.unzip();
            let rules = Rule::ALL
                .map(|rule| cells![&**faces, rule.name(), *trials, model[rule as usize], None::<f64>, None::<f64>]);
            [cells![&**faces, "participants", *trials, participants.value, low, high]].into_iter().chain(rules)
        });
        vec![Some(self.provenance.table("faces,observer,trials,d_prime,ci_low,ci_high", rows))]
    }
}
