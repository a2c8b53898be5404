//! How often the test calls two equivalent models different.

use facespace_analysis::comparison::contrasts::{ALPHA, model_pairs};
use facespace_analysis::comparison::verdict::{FEWEST_IDENTITIES, FEWEST_PARTICIPANTS};
use facespace_analysis::comparison::{HeldOut, Settings};
use rayon::prelude::*;

use crate::worlds::{NULL, World};

/// The share of worlds with a significant difference: by our test, and as published.
fn significant(world: World, seeds: std::ops::Range<u64>, resamples: usize) -> (f64, f64) {
    let count = seeds.clone().count() as f64;
    let test = |seed| {
        let (panel, candidates) = world.study(seed);
        let settings = Settings { resamples, permutations: 0, seed, ..Settings::default() };
        let contrast = &model_pairs(&HeldOut::fit(&panel, &candidates, &settings).unwrap(), &candidates)[0];
        (f64::from(contrast.winner().is_some()), f64::from(contrast.as_published.unwrap().p < ALPHA))
    };
    let (ours, published) = seeds.into_par_iter().map(test).reduce(|| (0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    (ours / count, published / count)
}

#[test]
fn equivalent_models_are_rarely_called_different_though_the_published_test_often_does() {
    let (ours, published) = significant(World { heterogeneity: 1.0, ..NULL }, 0..80, 50);
    assert!(ours <= 0.125 && published > 0.6, "{ours}, {published}");
    let (found, _) = significant(World { weights: [1.0, 0.4], ..NULL }, 0..20, 50);
    assert!(found >= 0.75, "{found}");
}

#[test]
#[ignore = "takes about ten minutes"]
fn soak_false_positives_and_power_over_a_thousand_worlds_each() {
    let smallest = World { identities: FEWEST_IDENTITIES, participants: FEWEST_PARTICIPANTS, ..NULL };
    let worlds = [
        (NULL, 0.0..=0.08),
        (World { heterogeneity: 1.0, ..NULL }, 0.0..=0.08),
        (World { identities: 24, ..NULL }, 0.0..=0.08),
        (World { binary: true, ..NULL }, 0.0..=0.08),
        (World { heterogeneity: 1.0, coverage: 0.2, ..NULL }, 0.0..=0.08),
        (World { participants: 8, heterogeneity: 1.0, ..NULL }, 0.0..=0.10),
        (World { heterogeneity: 1.0, ..smallest }, 0.0..=0.10),
        (World { weights: [1.0, 0.7], ..NULL }, 0.35..=1.0),
    ];
    let mut all_hold = true;
    for (world, allowed) in worlds {
        let (ours, published) = significant(world, 0..1_000, Settings::default().resamples);
        println!("{world:?}: {:.1}%, as published {:.1}%", 100.0 * ours, 100.0 * published);
        all_hold &= allowed.contains(&ours);
    }
    assert!(all_hold);
}
