//! Simulated studies in which the truth is known.

use facespace_analysis::comparison::{Candidate, Faces, Features, Metric, Role};
use facespace_analysis::nalgebra::DMatrix;
use facespace_analysis::panel::{Judgement, Panel};
use facespace_analysis::random::stream;
use facespace_analysis::stats::quantile;
use itertools::Itertools;
use rand::RngExt;

use crate::{labels, normal, normals};

/// Models A and B each have 40 features, of which 10 matter, and 10 more matter that neither has.
#[derive(Clone, Copy, Debug)]
pub struct World {
    pub identities: usize,
    pub participants: usize,
    /// The SD of participants' weights for A and B.
    pub heterogeneity: f64,
    /// Their means.
    pub weights: [f64; 2],
    /// Answers are "different" on the 90% of trials with the largest distance, and "same" on the rest.
    pub binary: bool,
    /// The share of pairs that each participant judges.
    pub coverage: f64,
}

pub const NULL: World =
    World { identities: 60, participants: 22, heterogeneity: 0.3, weights: [1.0, 1.0], binary: false, coverage: 1.0 };

pub fn candidate(name: &str, role: Role, coefficients: DMatrix<f64>, metric: Metric) -> Candidate {
    let faces = Faces::one_each(0..coefficients.nrows());
    Candidate { name: name.into(), role, model: Box::new(Features::new(&coefficients, faces, metric)) }
}

impl World {
    pub fn judgements(&self, seed: u64) -> (Vec<Judgement>, [DMatrix<f64>; 2]) {
        let random = &mut stream(seed, "world", 0);
        let [a, b, unknown] = [40, 40, 10].map(|features| normals(self.identities, features, random));
        let pairs: Vec<(usize, usize)> = (0..self.identities).tuple_combinations().collect();
        let distances = [&a, &b, &unknown].map(|features| {
            pairs
                .iter()
                .map(|&(i, j)| (0..10).map(|k| (features[(i, k)] - features[(j, k)]).abs()).sum())
                .collect::<Vec<f64>>()
        });
        let mut judgements = Vec::new();
        for participant in 0..self.participants {
            let [wa, wb] = self.weights.map(|weight| weight + self.heterogeneity * normal(random));
            let mut values = (0..pairs.len())
                .map(|at| wa * distances[0][at] + wb * distances[1][at] + distances[2][at] + 6.4 * normal(random))
                .collect_vec();
            if let Some(criterion) = self.binary.then(|| quantile(&values, 0.1).unwrap()) {
                values.iter_mut().for_each(|value| *value = f64::from(*value > criterion));
            }
            let seen = pairs.iter().zip(values).filter(|_| random.random_bool(self.coverage));
            judgements.extend(seen.map(|(&(a, b), value)| Judgement { participant, a, b, value }));
        }
        (judgements, [a, b])
    }

    pub fn study(&self, seed: u64) -> (Panel, Vec<Candidate>) {
        let (judgements, features) = self.judgements(seed);
        let models = ["a", "b"].into_iter().zip(features);
        (
            Panel::new(labels("face", self.identities), labels("p", self.participants), judgements),
            models.map(|(name, features)| candidate(name, Role::Rival, features, Metric::CityBlock)).collect(),
        )
    }
}
