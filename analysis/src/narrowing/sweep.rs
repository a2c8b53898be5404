//! Accuracy as one setting varies and the others stay at the main design's.

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use super::simulation::{Novel, Simulation};
use super::{Categories, Design, Group, Groups, Looks, Rule};
use crate::Result;

/// The setting that a sweep varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Swept {
    /// People trained on.
    Exposure,
    /// The other group's share of them.
    OtherShare,
    /// Axes of each subspace.
    Components,
}

impl Swept {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Exposure, Self::OtherShare, Self::Components];

    /// As in tables and on axes.
    pub fn name(self) -> &'static str {
        ["exposure", "other-group share", "components"][self as usize]
    }
}

/// One point of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// What varies.
    pub swept: Swept,
    /// Its value here.
    pub value: f64,
    /// The rule.
    pub rule: Rule,
    /// The category condition.
    pub categories: Categories,
    /// The faces tested.
    pub group: Group,
    /// From 0 to 1.
    pub accuracy: f64,
}

/// All three sweeps around `base`, at the values that the groups are large enough for.
pub fn sweep(looks: &Looks, groups: &Groups, base: &Design) -> Result<Vec<Point>> {
    let exposures = [8, 12, 16, 24, 32, 48, 64, 96, 128]
        .map(|exposure| (Swept::Exposure, exposure as f64, Design { exposure, ..base.clone() }));
    let shares = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5]
        .map(|other_share| (Swept::OtherShare, other_share, Design { other_share, ..base.clone() }));
    let components = [1, 2, 3, 5, 8, 12, 20].into_iter().filter(|&components| components < base.exposure);
    let components =
        components.map(|components| (Swept::Components, components as f64, Design { components, ..base.clone() }));
    let designs = exposures.into_iter().chain(shares).chain(components);
    let mut points = Vec::new();
    for (swept, value, design) in designs.filter(|(.., design)| design.check(groups).is_ok()).collect_vec() {
        let simulation = Simulation::run(looks, groups, &design)?;
        for (rule, &categories, group) in iproduct!(Rule::ALL, design.conditions(), Group::ALL) {
            let accuracy = simulation.tally(Novel::Any, rule, categories, group).accuracy();
            points.extend(accuracy.map(|accuracy| Point { swept, value, rule, categories, group, accuracy }));
        }
    }
    Ok(points)
}
