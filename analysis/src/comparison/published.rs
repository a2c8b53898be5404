//! The paper's own statistics. They treat overlapping splits as independent, so they are shown and never relied on.

use itertools::iproduct;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::stats::{Source, mean, two_sided_p};

/// A paired t test over splits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairedTest {
    /// The mean difference.
    pub difference: f64,
    /// Student's t.
    pub t: f64,
    /// Splits less one.
    pub df: usize,
    /// Two-sided.
    pub p: f64,
}

impl PairedTest {
    /// The test, if the differences vary.
    pub fn of(differences: &[f64]) -> Option<Self> {
        let error = Source::of_mean(differences).filter(|error| error.variance > 1e-24)?;
        let difference = mean(differences.iter().copied())?;
        let t = difference / error.variance.sqrt();
        Some(Self { difference, t, df: differences.len() - 1, p: two_sided_p(t, error.degrees_of_freedom) })
    }
}

/// A line of the ANOVA table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// `architecture`, `colour` or `architecture x colour`.
    pub name: String,
    /// The ratio of mean squares.
    pub f: f64,
    /// The effect's degrees of freedom.
    pub df: usize,
    /// The error's.
    pub df_error: usize,
    /// Uncorrected for sphericity.
    pub p: f64,
    /// Classical: the effect's share of the total sum of squares.
    pub eta_squared: f64,
}

/// The repeated-measures ANOVA of `fits[architecture][colour mode][split]`, with splits as subjects.
pub fn anova(fits: &[[Vec<f64>; 2]]) -> Vec<Effect> {
    let sizes = [fits.len(), 2, fits.first().map_or(0, |modes| modes[0].len())];
    if sizes.iter().any(|&size| size < 2) {
        return Vec::new();
    }
    let cells = || iproduct!(0..sizes[0], 0..sizes[1], 0..sizes[2]).map(<[usize; 3]>::from);
    let flat = |[a, c, s]: [usize; 3]| (a * sizes[1] + c) * sizes[2] + s;
    // A term is what is left after centring along each of its factors and averaging along the others.
    let squares = |factors: [bool; 3]| {
        let mut values: Vec<f64> = cells().map(|[a, c, s]| fits[a][c][s]).collect();
        for (axis, centre) in factors.into_iter().enumerate() {
            let reduce = |cell: [usize; 3]| {
                let line =
                    (0..sizes[axis]).map(|level| std::array::from_fn(|i| if i == axis { level } else { cell[i] }));
                let average = mean(line.map(|other| values[flat(other)])).unwrap_or(0.0);
                if centre { values[flat(cell)] - average } else { average }
            };
            values = cells().map(reduce).collect();
        }
        values.iter().map(|value| value * value).sum::<f64>()
    };
    let terms = iproduct!([false, true], [false, true], [false, true]).skip(1);
    let total: f64 = terms.map(|term| squares(term.into())).sum();
    let effect = |(name, architecture, colour): (&str, bool, bool)| {
        let df = if architecture { sizes[0] - 1 } else { 1 };
        let df_error = df * (sizes[2] - 1);
        let (explained, error) = (squares([architecture, colour, false]), squares([architecture, colour, true]));
        let f = (error > 1e-24).then(|| (explained / df as f64) / (error / df_error as f64))?;
        let p = FisherSnedecor::new(df as f64, df_error as f64).ok()?.sf(f);
        Some(Effect { name: name.to_owned(), f, df, df_error, p, eta_squared: explained / total })
    };
    let effects = [("architecture", true, false), ("colour", false, true), ("architecture x colour", true, true)];
    effects.into_iter().filter_map(effect).collect()
}
