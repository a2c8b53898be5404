//! The categories that faces fall into, such as group and sex.

use itertools::Itertools;
use nalgebra::DMatrix;

use crate::analysis::comparison::Fixed;
use crate::analysis::panel::Pair;
use crate::stimuli::StimulusSet;

/// A column with more values than this is a measurement, such as age.
const MOST_LEVELS: usize = 8;

/// The columns of the stimulus table that divide some identities into a few kinds.
#[derive(Clone, Debug)]
pub struct Categories {
    /// The columns' names.
    pub columns: Vec<String>,
    /// For each column, a number for each identity's kind.
    levels: Vec<Vec<usize>>,
}

impl Categories {
    /// Finds the columns that divide these identities of the set. Two that divide them alike count once.
    pub fn of(set: &StimulusSet, identities: &[usize]) -> Self {
        let divide = |column: &String| {
            let value = |&identity: &usize| {
                let values = set.images_of(identity).iter().filter_map(|&image| set.attribute(image, column));
                values.map(str::to_lowercase).dedup().at_most_one().ok()
            };
            let values = identities.iter().map(value).collect::<Option<Vec<_>>>()?;
            let kinds = values.iter().unique().collect_vec();
            let most = if column == "group" { usize::MAX } else { MOST_LEVELS }.min(identities.len() / 2);
            let levels =
                || values.iter().filter_map(|value| kinds.iter().position(|&kind| kind == value)).collect_vec();
            (2..=most).contains(&kinds.len()).then(|| (column.clone(), levels()))
        };
        let (columns, levels) =
            set.attribute_names().iter().filter_map(divide).unique_by(|column| column.1.clone()).unzip();
        Self { columns, levels }
    }

    /// Whether two identities are of the same kind in every column.
    pub fn alike(&self, (a, b): Pair) -> bool {
        self.levels.iter().all(|levels| levels[a] == levels[b])
    }

    /// A feature for each column: 1 where two identities differ. None for a homogeneous set.
    pub(super) fn model(&self) -> Option<Fixed> {
        let differ = |levels: &Vec<usize>| {
            DMatrix::from_fn(levels.len(), levels.len(), |a, b| f64::from(levels[a] != levels[b]))
        };
        (!self.levels.is_empty()).then(|| Fixed(self.levels.iter().map(differ).collect()))
    }
}
