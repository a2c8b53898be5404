//! The options of `compare`.

use itertools::Itertools;

use crate::analysis::comparison::{self, Fit, Metric, Selection};
use crate::behaviour;
use crate::models::{self, ModelName, NamedFile, Scaling};
use crate::study::{Study, Task};
use crate::workflow::within;
use crate::{Error, Result};

/// What to compare, and how.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The task [default: every task that has trials]
    pub task: Option<Task>,
    /// Any of pca-, lda-, ica-, fastica-, bayes-, pixels- and rotated- with l or lab, and category
    /// [default: pca, lda and ica, with the controls]
    #[arg(long, value_name = "M,M", value_delimiter = ',')]
    pub models: Vec<ModelName>,
    /// Add a model from a table of features: a row for each image or identity, or a .npy in stimuli.csv order
    #[arg(long, value_name = "NAME=FILE")]
    pub features: Vec<NamedFile>,
    /// Add a model from a square matrix of distances
    #[arg(long, value_name = "NAME=FILE")]
    pub distances: Vec<NamedFile>,
    /// The most features of a space, or "all"
    #[arg(long, value_name = "N", default_value_t = models::Settings::default().components, value_parser = components)]
    pub components: usize,
    /// Random halvings of the identities
    #[arg(long, value_name = "N", default_value_t = comparison::Settings::default().splits, value_parser = within(1..=500_usize))]
    pub splits: usize,
    /// Also rank the models under the other scaling, and restart ICA
    #[arg(long)]
    pub robustness: bool,
    /// The seed of the splits and resamples [default: the study's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Bootstrap samples of participants, and as many permutations
    #[arg(long, value_name = "N", default_value_t = comparison::Settings::default().resamples, value_parser = within(200..=100_000_usize), help_heading = VARIANTS)]
    pub resamples: usize,
    /// Euclidean distance in place of city-block
    #[arg(long, help_heading = VARIANTS)]
    pub euclidean: bool,
    /// Spearman's correlation in place of Pearson's
    #[arg(long, help_heading = VARIANTS)]
    pub spearman: bool,
    /// Reweight features by an elastic net in place of eliminating them
    #[arg(long, help_heading = VARIANTS)]
    pub elastic_net: bool,
    /// The net's penalty, as a share of the one that would leave no feature
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, value_parser = within(0.001..=0.99), requires = "elastic_net", help_heading = VARIANTS)]
    pub penalty: f64,
    /// What is held equal across a model's features
    #[arg(long, value_enum, default_value_t, help_heading = VARIANTS)]
    pub scaling: Scaling,
    /// Build the spaces without the tested identities
    #[arg(long, help_heading = VARIANTS)]
    pub without_tested: bool,
    /// LDA by reduction to images less identities, in place of shrinkage
    #[arg(long, help_heading = VARIANTS)]
    pub textbook_lda: bool,
    /// The filters.
    #[command(flatten, next_help_heading = "Filters")]
    pub selection: behaviour::Selection,
}

const VARIANTS: &str = "Variants of the analysis";

pub(in crate::workflow) fn components(text: &str) -> std::result::Result<usize, String> {
    let most = crate::study::limits::IMAGES.most as usize;
    if text.eq_ignore_ascii_case("all") { Ok(most) } else { within(1..=most)(text).map_err(|why| why + ", or all") }
}

impl Options {
    pub(super) fn files(&self) -> impl Iterator<Item = &NamedFile> {
        self.features.iter().chain(&self.distances)
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.files().map(|file| &file.name).duplicates().next() {
            Some(name) => Err(Error::new(format!("two models are called {name}"), "Give each its own name.")),
            None => Ok(()),
        }
    }

    pub(super) fn model_settings(&self) -> models::Settings {
        let Self { components, textbook_lda, without_tested, scaling, .. } = *self;
        let metric = if self.euclidean { Metric::Euclidean } else { Metric::CityBlock };
        models::Settings { components, textbook_lda, without_tested, scaling, metric }
    }

    pub(super) fn settings(&self, study: &Study) -> comparison::Settings {
        comparison::Settings {
            splits: self.splits,
            resamples: self.resamples,
            permutations: self.resamples,
            seed: self.seed.unwrap_or(study.seed()),
            selection: if self.elastic_net {
                Selection::ElasticNet { penalty: self.penalty }
            } else {
                Selection::Elimination
            },
            fit: if self.spearman { Fit::Spearman } else { Fit::Pearson },
        }
    }
}
