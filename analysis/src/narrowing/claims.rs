//! Balas's four claims, each tested directly.

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use super::simulation::{Novel, Simulation};
use super::tally::{Tally, contrast};
use super::{Categories, Group, Groups, Rule};
use crate::stats::Estimate;

/// Something that Balas (2012) reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    /// The highest exposure less the lowest.
    Exposure,
    /// Own less other.
    OwnAdvantage,
    /// That gap with categories present, less the gap with them absent.
    CategoriesWiden,
    /// The gap at the lowest exposure with categories present, where only the own group may be above chance.
    Narrowing,
}

impl Claim {
    /// In the order of the paper.
    pub const ALL: [Self; 4] = [Self::Exposure, Self::OwnAdvantage, Self::CategoriesWiden, Self::Narrowing];

    /// The claim in words.
    pub fn statement(self) -> &'static str {
        match self {
            Self::Exposure => "Accuracy grows with exposure",
            Self::OwnAdvantage => "The own group has an advantage",
            Self::CategoriesWiden => "Categories widen that advantage",
            Self::Narrowing => "At low exposure the other group falls to chance while the own group doesn't",
        }
    }
}

/// One claim under one rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The claim.
    pub claim: Claim,
    /// The rule.
    pub rule: Rule,
    /// The difference in accuracy, with a 99% interval over identities and iterations. None if it can't be tested.
    pub difference: Option<Estimate>,
    /// Whether the data support the claim.
    pub supported: bool,
}

impl Finding {
    /// Whether the design allowed a test. One exposure, for instance, can't show growth.
    pub fn is_tested(&self) -> bool {
        self.difference.is_some_and(|difference| difference.interval.is_some())
    }

    /// In two words.
    pub fn outcome(&self) -> &'static str {
        match (self.supported, self.is_tested()) {
            (true, _) => "supported",
            (_, true) => "not supported",
            _ => "not tested",
        }
    }
}

/// The cells of one rule and one kind of novel face, lowest exposure first.
pub(super) struct Cells<'a> {
    pub(super) simulations: &'a [Simulation],
    pub(super) groups: &'a Groups,
    pub(super) novel: Novel,
    pub(super) rule: Rule,
}

impl Cells<'_> {
    /// The sum of accuracies, each weighted by its exposure's position, its categories and its group.
    fn weighted(&self, weight: impl Fn(usize, Categories, Group) -> f64) -> Option<Estimate> {
        let cells = iproduct!(self.simulations.iter().enumerate(), Categories::ALL, Group::ALL);
        let terms = cells.map(|((at, simulation), categories, group)| -> (f64, &Tally) {
            (weight(at, categories, group), simulation.tally(self.novel, self.rule, categories, group))
        });
        contrast(&terms.filter(|term| term.0 != 0.0).collect_vec(), self.groups)
    }

    /// Own less other, over all exposures and both category conditions.
    pub(super) fn gap(&self) -> Option<Estimate> {
        self.weighted(|_, _, group| group.sign() / (2 * self.simulations.len()) as f64)
    }

    pub(super) fn test(&self, claim: Claim) -> Finding {
        let (count, present) = (self.simulations.len(), Categories::Present);
        let lowest = |at, categories| f64::from(at == 0 && categories == present);
        let difference = match claim {
            Claim::Exposure => self.weighted(|at, _, _| (f64::from(at + 1 == count) - f64::from(at == 0)) / 4.0),
            Claim::OwnAdvantage => self.gap(),
            Claim::CategoriesWiden => self.weighted(|_, categories, group| {
                (if categories == present { group.sign() } else { -group.sign() }) / count as f64
            }),
            Claim::Narrowing => self.weighted(|at, categories, group| lowest(at, categories) * group.sign()),
        };
        let positive = |estimate: Option<Estimate>, level| estimate.is_some_and(|estimate| estimate.is_above(level));
        let accuracy = |which| self.weighted(|at, c, group| lowest(at, c) * f64::from(group == which));
        let at_chance = |estimate: Estimate| estimate.interval.is_some_and(|(low, high)| (low..=high).contains(&0.5));
        let gap_with_categories = || self.weighted(|_, c, group| f64::from(c == present) * group.sign() / count as f64);
        let conditions_hold = match claim {
            // A disadvantage that shrinks is no advantage that widens.
            Claim::CategoriesWiden => gap_with_categories().is_some_and(|gap| gap.value > 0.0),
            Claim::Narrowing => positive(accuracy(Group::Own), 0.5) && accuracy(Group::Other).is_some_and(at_chance),
            _ => true,
        };
        Finding { claim, rule: self.rule, difference, supported: positive(difference, 0.0) && conditions_hold }
    }
}
