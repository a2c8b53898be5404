//! Applies the protocol's `[exclusion]` table. Nothing is deleted.

use itertools::Itertools;

use super::Quality;
use super::trials::Trials;
use crate::protocol::Exclusion;
use crate::table::Names;

/// Marks who is left out and why, and returns warnings about rules that could do nothing.
///
/// Rules look at all of a participant's trials, so that no filter changes who is in. Consistency is
/// taken once, against everyone who isn't left out by name.
pub(super) fn apply(rules: &Exclusion, trials: &Trials, quality: &mut [Quality]) -> Vec<String> {
    let mut warnings = Vec::new();
    let names = Names::new(&trials.participants);
    for name in &rules.participants {
        match names.find(name) {
            Ok(participant) => quality[participant].excluded = Some("named in the protocol".into()),
            Err(problem) => warnings.push(format!("among the participants to exclude, {problem}")),
        }
    }
    let consistency = trials.panel(|participant| quality[participant].excluded.is_none()).consistency();
    quality.iter_mut().zip(consistency).for_each(|(quality, consistency)| quality.consistency = consistency);

    type Score = fn(&Quality) -> Option<f64>;
    let table: [(&str, &str, Option<f64>, Score); 5] = [
        ("min_consistency", "consistency", rules.min_consistency, |q| q.consistency),
        ("min_catch_accuracy", "catch accuracy", rules.min_catch_accuracy, |q| q.catch_accuracy),
        ("min_d_prime", "d'", rules.min_d_prime, |q| q.detection.map(|detection| detection.d_prime)),
        ("max_too_fast_share", "too-fast share", rules.max_too_fast_share, |q| q.too_fast_share),
        ("max_same_key_run", "same-key run", rules.max_same_key_run.map(|run| run as f64), |q| {
            Some(q.longest_same_key_run as f64)
        }),
    ];
    for (rule, _, limit, score) in table {
        if limit.is_some() && quality.iter().all(|quality| score(quality).is_none()) {
            warnings.push(format!("the rule {rule} can't be applied: the trials don't give that measure"));
        }
    }
    for quality in quality.iter_mut().filter(|quality| quality.excluded.is_none()) {
        let broken = table.iter().filter_map(|&(rule, name, limit, score)| {
            let (limit, score) = (limit?, score(quality)?);
            let (fails, side) =
                if rule.starts_with("min") { (score < limit, "below") } else { (score > limit, "above") };
            fails.then(|| format!("{name} {} is {side} {rule} = {limit}", (score * 1000.0).round() / 1000.0))
        });
        let unvaried = rules.min_consistency.filter(|_| quality.one_answer_only);
        let reasons =
            broken.chain(unvaried.map(|_| "gave one answer only, so can't meet min_consistency".into())).join("; ");
        quality.excluded = Some(reasons).filter(|reasons| !reasons.is_empty());
    }
    warnings
}
