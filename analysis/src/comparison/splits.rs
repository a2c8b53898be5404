//! Random halves of the identities. Pairs that cross the halves are unused, so no face helps to select and to test.

use itertools::Itertools;
use rand::seq::SliceRandom;

use crate::panel::{Pair, Panel};
use crate::random::stream;
use crate::{Error, Result};

/// Three identities a half give the three pairs that a correlation needs.
const FEWEST_IDENTITIES: usize = 6;

/// One half of a split.
#[derive(Clone, Debug)]
pub struct Half {
    /// Positions among the panel's identities.
    pub identities: Vec<usize>,
    /// The judged pairs among them.
    pub pairs: Vec<Pair>,
    /// Those pairs' positions among the panel's.
    pub positions: Vec<usize>,
}

/// The identities that features are selected on, and those that they are scored on.
#[derive(Clone, Debug)]
pub struct Split {
    /// Selects features.
    pub select: Half,
    /// Scores them.
    pub test: Half,
}

/// The identities with a judged pair, in order of label, so that the order they came in changes nothing.
pub(super) fn judged_identities(panel: &Panel) -> Vec<usize> {
    let judged = panel.pairs().iter().filter(|(a, b)| a != b).flat_map(|&(a, b)| [a, b]).unique();
    judged.sorted_by_key(|&identity| &panel.identities()[identity]).collect()
}

pub(super) fn draw(panel: &Panel, count: usize, seed: u64) -> Result<Vec<Split>> {
    let judged = judged_identities(panel);
    if judged.len() < FEWEST_IDENTITIES {
        return Err(Error::TooLittle(format!(
            "only {} identities were judged, and split halves need at least {FEWEST_IDENTITIES}",
            judged.len()
        )));
    }
    let split = |index| {
        let mut order = judged.clone();
        order.shuffle(&mut stream(seed, "split", index as u64));
        let (select, test) = order.split_at(order.len() / 2);
        Split { select: half(panel, select), test: half(panel, test) }
    };
    let splits = (0..count).map(split).collect_vec();
    if splits.iter().any(|split| split.select.pairs.len().min(split.test.pairs.len()) < 3) {
        return Err(Error::TooLittle(format!(
            "only {} pairs of the {} identities were judged, which leaves a split half with fewer than 3",
            panel.pairs().len(),
            judged.len()
        )));
    }
    Ok(splits)
}

fn half(panel: &Panel, identities: &[usize]) -> Half {
    let mut inside = vec![false; panel.identities().len()];
    identities.iter().for_each(|&identity| inside[identity] = true);
    let (positions, pairs) =
        panel.pairs().iter().copied().enumerate().filter(|&(_, (a, b))| a != b && inside[a] && inside[b]).unzip();
    Half { identities: identities.to_vec(), pairs, positions }
}
