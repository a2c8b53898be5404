//! What `compare` found, and its tables.

use itertools::iproduct;
use serde::{Deserialize, Serialize};

use super::provenance::cells;
use super::{Picture, Provenance, Record};
use crate::analysis::comparison::contrasts::Contrast;
use crate::analysis::comparison::{Comparison, ModelFit, Role};
use crate::models::{self, SpaceFacts};
use crate::table::Writer;

/// One comparison of models on one task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ComparisonRecord {
    /// Whose data.
    pub provenance: Provenance,
    /// How the models were built.
    pub settings: models::Settings,
    /// The results.
    pub comparison: Comparison,
    /// The models that couldn't enter, each with its reason.
    pub left_out: Vec<String>,
    /// The face spaces that did.
    pub spaces: Vec<SpaceRecord>,
    /// For a set that mixes categories.
    pub within_category: Option<WithinCategory>,
    /// If asked for.
    pub robustness: Option<Robustness>,
}

/// One face space in a comparison.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpaceRecord {
    /// Such as `ica-lab`.
    pub name: String,
    /// Sparsity and convergence.
    pub facts: SpaceFacts,
    /// The median of its features' sparsity.
    pub median_sparsity: Option<f64>,
    /// Its most important features.
    pub top_features: Vec<TopFeature>,
}

/// A feature that the report pictures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TopFeature {
    /// Its place in the space, from 0.
    pub index: usize,
    /// One for each channel.
    pub pictures: Vec<Picture>,
    /// The largest share of its squared coefficients that one person has.
    pub one_persons_share: f64,
}

/// The comparison again, on pairs of faces that share every category.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WithinCategory {
    /// The columns of the stimulus table that make the categories.
    pub columns: Vec<String>,
    /// The results, or why those pairs can't carry them.
    pub comparison: Result<Comparison, String>,
}

/// How much the result depends on choices that the paper leaves open.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Robustness {
    /// Each model's held-out fit under the scaling that wasn't used.
    pub other_scaling: Vec<(String, f64)>,
    /// Each ICA from random starts.
    pub restarts: Vec<Stability>,
}

/// One ICA from one random start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stability {
    /// The model.
    pub model: String,
    /// The mean absolute cosine of its features with the nearest of those reported.
    pub agreement: f64,
    /// The held-out fit.
    pub r_test: f64,
}

impl Record for ComparisonRecord {
    const NAME: &'static str = "comparison";
    const COMMAND: &'static str = "compare";
    const TABLES: &'static [&'static str] = &[
        "splits",
        "fits",
        "summary",
        "contrasts",
        "planned",
        "anova",
        "features",
        "participant-fits",
        "within-category",
        "robustness",
    ];

    fn tables(&self) -> Vec<Option<Writer>> {
        let all = &self.comparison;
        let within = self.within_category.as_ref().and_then(|within| within.comparison.as_ref().ok());
        vec![
            Some(self.splits()),
            Some(self.fits()),
            Some(self.summary(all)),
            Some(self.contrasts(&all.contrasts)),
            Some(self.contrasts(&all.planned)),
            Some(self.anova()),
            Some(self.features()),
            Some(self.participant_fits()),
            within.map(|within| self.summary(within)),
            self.robustness.as_ref().map(|robustness| self.robustness(robustness)),
        ]
    }
}

impl ComparisonRecord {
    /// The face space behind a model, if it is one.
    pub fn space(&self, model: &ModelFit) -> Option<&SpaceRecord> {
        self.spaces.iter().find(|space| space.name == model.name)
    }

    fn splits(&self) -> Writer {
        let halves = (1_usize..)
            .zip(&self.comparison.splits)
            .flat_map(|(n, split)| [(n, "select", &split.select), (n, "test", &split.test)]);
        let rows = halves.flat_map(|(split, half, identities)| {
            identities.iter().map(move |identity| cells![split, &**identity, half])
        });
        self.provenance.table("split,identity,half", rows)
    }

    fn fits(&self) -> Writer {
        let rows = iproduct!(&self.comparison.models, 0..self.comparison.splits.len()).map(|(model, split)| {
            let (fit, consistency) = (model.splits[split], self.comparison.ceilings.consistency[split]);
            cells![
                &*model.name,
                split + 1,
                fit.r_select,
                fit.r_test,
                fit.r_test_all,
                fit.features_kept,
                model.features.len(),
                consistency
            ]
        });
        self.provenance.table("model,split,r_select,r_test,r_test_all,features_kept,features_total,consistency", rows)
    }

    fn summary(&self, comparison: &Comparison) -> Writer {
        let rows = comparison.models.iter().map(|model| {
            let (low, high) = model.r_test.interval.unzip();
            let (kept, ceilings) = (model.mean(|fit| fit.features_kept as f64), &comparison.ceilings);
            cells![
                &*model.name,
                model.r_test.value,
                low,
                high,
                model.r_all,
                kept,
                model.features.len(),
                model.r_test_all.value,
                model.p_chance,
                ceilings.mean_consistency(),
                ceilings.group,
                if model.role == Role::Control { "control" } else { "model" },
            ]
        });
        let header = "model,r_test,ci_low,ci_high,r_all,features_kept,features_total,r_test_all,p_chance,consistency,ceiling,role";
        self.provenance.table(header, rows)
    }

    fn contrasts(&self, contrasts: &[Contrast]) -> Writer {
        let rows = contrasts.iter().map(|Contrast { a, b, difference, p_holm, as_published }| {
            let ((low, high), (t, p)) =
                (difference.interval.unzip(), as_published.map(|test| (test.t, test.p)).unzip());
            cells![&**a, &**b, difference.value, low, high, difference.p, *p_holm, p, t]
        });
        self.provenance.table("model_a,model_b,difference,ci_low,ci_high,p,p_holm,p_as_published,t_as_published", rows)
    }

    fn anova(&self) -> Writer {
        let rows = self
            .comparison
            .anova
            .iter()
            .map(|line| cells![&*line.name, line.f, line.df, line.df_error, line.p, line.eta_squared]);
        self.provenance.table("effect,f,df,df_error,p_as_published,eta_squared", rows)
    }

    fn features(&self) -> Writer {
        let rows = self.comparison.models.iter().flat_map(|model| {
            let facts = self.space(model).map(|space| &space.facts);
            model.ranking().into_iter().map(move |feature| {
                let (used, sparsity) = (model.features[feature], facts.map(|facts| facts.sparsity[feature]));
                let explained = facts.and_then(|facts| Some(facts.explained.as_ref()?[feature]));
                cells![&*model.name, feature + 1, used.mean_rank, used.selected, sparsity, explained]
            })
        });
        self.provenance.table("model,feature,mean_rank,selected,kurtosis,variance_explained", rows)
    }

    fn participant_fits(&self) -> Writer {
        let cells = iproduct!(self.comparison.participants.iter().enumerate(), &self.comparison.models);
        let rows = cells.map(|((at, participant), model)| cells![&**participant, &*model.name, model.participants[at]]);
        self.provenance.table("participant,model,r_test", rows)
    }

    fn robustness(&self, robustness: &Robustness) -> Writer {
        let scaling = self.settings.scaling.other().describe();
        let scaled = robustness.other_scaling.iter().map(|(model, fit)| cells![&**model, scaling, *fit, None::<f64>]);
        let restarted =
            robustness.restarts.iter().map(|run| cells![&*run.model, "random start", run.r_test, run.agreement]);
        self.provenance.table("model,variant,r_test,agreement", scaled.chain(restarted))
    }
}
