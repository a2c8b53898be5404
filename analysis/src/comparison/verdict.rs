//! One plain sentence on what the data support.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::contrasts::{ALPHA, COLOUR, Contrast};
use super::{Comparison, ModelFit, Role};
use crate::stats::holm;

/// Below this many participants the test's false positives have not been shown to be under control.
pub const FEWEST_PARTICIPANTS: usize = 8;
/// The same for identities.
pub const FEWEST_IDENTITIES: usize = 12;
/// The same for splits.
pub const FEWEST_SPLITS: usize = 5;

/// What a comparison supports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The answer, which may be "can't tell".
    pub sentence: String,
    /// What a reader should know beside it.
    pub cautions: Vec<String>,
    /// Whether the study is large enough for its tests to be believed.
    pub testable: bool,
    /// The sentence's findings, each as the better side and the worse.
    pub wins: Vec<(String, String)>,
}

impl Verdict {
    pub(super) fn of(comparison: &Comparison) -> Self {
        let contenders = comparison.contenders();
        let missing = missing(comparison);
        let (Some(best), true) = (contenders.first(), missing.is_empty()) else {
            let why = if missing.is_empty() { "a model that is not a control".to_owned() } else { list(&missing) };
            return Self {
                sentence: format!("Can't tell which model fits best: the test needs {why}."),
                ..Self::default()
            };
        };
        let chance = holm(&contenders.iter().map(|model| model.p_chance).collect_vec());
        if chance.iter().all(|p| p.is_some_and(|p| p >= ALPHA)) {
            let sentence = "Can't tell which model fits best: none predicts the judgements better than chance.".into();
            return Self { sentence, testable: true, ..Self::default() };
        }
        let mut findings = planned_findings(&comparison.planned);
        let mut wins = comparison.planned.iter().filter_map(Contrast::winner).collect_vec();
        let outside_design = contenders.iter().any(|model| model.role == Role::Rival);
        if findings.is_empty() || outside_design || !covers_all(comparison, &contenders) {
            findings.insert(0, best_finding(comparison, &contenders));
            let beaten = contenders.iter().filter(|other| comparison.beats(&best.name, &other.name));
            wins.extend(beaten.map(|other| (best.name.as_str(), other.name.as_str())));
        }
        let mut sentence = findings.join("; ") + ".";
        if ["can't", "colour", "lightness"].iter().any(|word| sentence.starts_with(&format!("{word} "))) {
            sentence[..1].make_ascii_uppercase();
        }
        let wins = wins.into_iter().map(|(better, worse)| (better.to_owned(), worse.to_owned())).collect();
        Self { sentence, cautions: cautions(comparison, best), testable: true, wins }
    }

    /// Adds a caution if the verdict on some of the pairs, which `part` describes, reverses a finding or loses one.
    pub fn weigh_against(&mut self, other: &Self, part: &str) {
        let reversed = self.wins.iter().any(|(better, worse)| other.wins.contains(&(worse.clone(), better.clone())));
        if reversed || !self.wins.iter().all(|win| other.wins.contains(win)) {
            let what = if reversed { "a finding is reversed" } else { "not every finding is confirmed" };
            self.cautions.push(format!("Among {part}, {what}. {}", other.sentence));
        }
    }
}

fn missing(comparison: &Comparison) -> Vec<String> {
    let needs = [
        ("participants", comparison.participants_with_data, FEWEST_PARTICIPANTS),
        ("identities", comparison.identities(), FEWEST_IDENTITIES),
        ("splits", comparison.splits.len(), FEWEST_SPLITS),
        ("resamples", comparison.settings.resamples, 20),
    ];
    let short = needs.into_iter().filter(|(_, count, fewest)| count < fewest);
    short.map(|(what, count, fewest)| format!("at least {fewest} {what} (this has {count})")).collect()
}

/// Whether the planned contrasts speak for every contender.
fn covers_all(comparison: &Comparison, contenders: &[&ModelFit]) -> bool {
    contenders.len() == 2 * architectures(&comparison.planned).len().max(1)
}

fn architectures(planned: &[Contrast]) -> Vec<&str> {
    let between = planned.iter().filter(|contrast| contrast.a != COLOUR);
    between.flat_map(|contrast| [contrast.a.as_str(), contrast.b.as_str()]).unique().collect()
}

/// What the planned contrasts show, as clauses.
pub fn planned_findings(planned: &[Contrast]) -> Vec<String> {
    let (colour, between): (Vec<_>, Vec<_>) = planned.iter().partition(|contrast| contrast.a == COLOUR);
    let wins = between.iter().filter_map(|contrast| contrast.winner()).collect_vec();
    let names = architectures(planned);
    let upper = |names: Vec<&str>| list(&names.iter().map(|name| name.to_uppercase()).collect_vec());
    let beaten = |name: &str| wins.iter().filter(|win| win.0 == name).map(|win| win.1).collect_vec();
    let unbeaten = names.iter().copied().filter(|name| wins.iter().all(|win| win.1 != *name)).collect_vec();
    let mut findings = Vec::new();
    for name in unbeaten.iter().filter(|name| !beaten(name).is_empty()) {
        findings.push(format!("{} fits better than {}", name.to_uppercase(), upper(beaten(name))));
    }
    if unbeaten.len() > 1 {
        findings.push(format!("can't tell {} apart", upper(unbeaten)));
    }
    findings.extend(colour.iter().map(|contrast| match contrast.winner() {
        Some((COLOUR, _)) => "colour improves the fit".to_owned(),
        Some(_) => "lightness alone fits better than colour".to_owned(),
        None => "can't tell whether colour helps".to_owned(),
    }));
    findings
}

fn best_finding(comparison: &Comparison, contenders: &[&ModelFit]) -> String {
    let (best, others) = (&contenders[0].name, &contenders[1..]);
    let tied = others.iter().filter(|other| !comparison.beats(best, &other.name)).map(|other| other.name.clone());
    match (others.len(), tied.collect_vec()) {
        (0, _) => format!("{best} predicts the judgements better than chance"),
        (_, tied) if tied.is_empty() => format!("{best} fits better than every other model"),
        (_, tied) => format!("can't tell {best}, which has the highest fit, from {}", list(&tied)),
    }
}

fn cautions(comparison: &Comparison, best: &ModelFit) -> Vec<String> {
    let (name, fit) = (&best.name, best.r_test.value);
    let mut cautions = Vec::new();
    if let Some(ceiling) = comparison.ceilings.group.filter(|ceiling| fit * fit < 0.5 * ceiling * ceiling) {
        cautions.push(format!(
            "Even the highest fit outside the controls ({name}, r = {fit:.2}) is far below the noise ceiling of \
             {ceiling:.2}: it leaves most of what participants agree on unexplained."
        ));
    }
    let controls = comparison.models.iter().filter(|model| model.role == Role::Control);
    let unbeaten =
        controls.filter(|control| !comparison.beats(name, &control.name)).map(|control| control.name.clone());
    let unbeaten = unbeaten.collect_vec();
    if !unbeaten.is_empty() {
        cautions.push(format!(
            "{name} does not clearly beat the {} {}, so its own features may not be the reason for its fit.",
            if unbeaten.len() == 1 { "control" } else { "controls" },
            list(&unbeaten)
        ));
    }
    cautions
}

/// "a, b and c".
pub fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
