//! What a run of the model shows, in words that follow from its numbers.

use itertools::Itertools;

use super::{Accuracy, Claim, Narrowing, Rule};
use crate::comparison::verdict::list;
use crate::stats::mean;

/// A distance is given as a reason only if it is this many times the other.
const CLEARLY: f64 = 1.1;

/// One rule's mean accuracy over a table of cells, as a percentage.
fn overall(cells: &[Accuracy], rule: Rule) -> Option<f64> {
    mean(cells.iter().filter(|cell| cell.rule == rule).map(|cell| 100.0 * cell.accuracy.value))
}

impl Narrowing {
    /// The result under Balas's own rule, in a sentence.
    pub fn sentence(&self) -> String {
        let tested =
            self.findings.iter().filter(|finding| finding.rule == Rule::Balas && finding.is_tested()).collect_vec();
        let supported = tested.iter().filter(|finding| finding.supported);
        let supported = supported.map(|finding| finding.claim.statement().to_lowercase()).collect_vec();
        let accuracy = overall(&self.accuracy, Rule::Balas).unwrap_or(0.0);
        let opening =
            format!("Balas's rule is right on {accuracy:.0}% of trials (chance is 50%), and these faces support");
        let claims = match tested.len() {
            count if count == Claim::ALL.len() => format!("his {count} claims"),
            count => format!("the {count} of his claims that could be tested"),
        };
        match supported.len() {
            0 => format!("{opening} none of {claims}."),
            count => format!("{opening} {count} of {claims}: {}.", list(&supported)),
        }
    }

    /// Why his rule fails, if any of its cells is not above chance: a paragraph each.
    pub fn explanation(&self) -> Vec<String> {
        let his = self.accuracy.iter().filter(|cell| cell.rule == Rule::Balas).collect_vec();
        let failing = his.iter().filter(|cell| !cell.accuracy.is_above(0.5)).count();
        if failing == 0 {
            return Vec::new();
        }
        let [one, two] = self.placements;
        let mut paragraphs = vec![format!(
            "His rule is not clearly above chance in {failing} of {} cells. It sees only what lies inside the two subspaces, \
             and takes a difference for two people when it is far from the centre of the intra-personal one and near the centre \
             of the extra-personal one. At the lowest exposure, the mean squared Mahalanobis distance in the intra-personal \
             subspace is {:.1} for two looks at one person and {:.1} for two people; in the extra-personal one it is {:.1} and {:.1}.",
            his.len(),
            one.distance_intra,
            two.distance_intra,
            one.distance_extra,
            two.distance_extra
        )];
        let mut reasons = Vec::new();
        if one.distance_intra > CLEARLY * two.distance_intra {
            reasons.push(format!(
                "The way that one person's images differ fills the intra-personal axes ({:.0}% of such a difference lies along \
                 them, against {:.0}% for two people), so the same person seems the less typical there.",
                100.0 * one.inside_intra,
                100.0 * two.inside_intra
            ));
        }
        if two.distance_extra > CLEARLY * one.distance_extra {
            reasons.push(
                "Two people lie further out along the extra-personal axes, which the rule counts against them."
                    .to_owned(),
            );
        }
        reasons.extend(overall(&self.same_expression, Rule::Balas).map(|accuracy| {
            format!("When the novel face has the familiar one's expression, the rule scores {accuracy:.0}%.")
        }));
        reasons.extend(overall(&self.accuracy, Rule::Moghaddam).map(|accuracy| {
            format!(
                "It can't see the {:.0}% of a difference between two people that lies outside the extra-personal axes; \
                 with what lies outside, Moghaddam's rule scores {accuracy:.0}%.",
                100.0 * (1.0 - two.inside_extra)
            )
        }));
        paragraphs.push(reasons.join(" "));
        paragraphs
    }
}
