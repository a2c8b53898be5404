//! Small statistics. What is undefined is `None`, never NaN.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The mean, if there is any value.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// The sample variance, from two values up.
pub fn variance(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied()).filter(|_| values.len() > 1)?;
    Some(values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
}

/// The quantile at `share` (0 to 1), interpolated as R and NumPy do by default.
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let position = share * values.len().checked_sub(1)? as f64;
    let mut values = values.to_vec();
    let (_, &mut low, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
    Some(low + (high - low) * position.fract())
}

/// Pearson's r, from three points up, if both sides vary.
pub fn pearson(points: impl IntoIterator<Item = (f64, f64), IntoIter: Clone>) -> Option<f64> {
    let points = points.into_iter();
    let (n, sum_x, sum_y) = points.clone().fold((0.0, 0.0, 0.0), |(n, sx, sy), (x, y)| (n + 1.0, sx + x, sy + y));
    let (mean_x, mean_y) = (sum_x / n, sum_y / n);
    let (xx, yy, xy) = points
        .map(|(x, y)| (x - mean_x, y - mean_y))
        .fold((0.0, 0.0, 0.0), |(xx, yy, xy), (x, y)| (xx + x * x, yy + y * y, xy + x * y));
    (n >= 3.0 && varies(xx, n, mean_x) && varies(yy, n, mean_y)).then(|| (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
}

/// Whether a sum of squares about `mean` is more than rounding would leave of `n` equal values.
pub fn varies(sum_of_squares: f64, n: f64, mean: f64) -> bool {
    sum_of_squares > 1e-20 * n * mean * mean
}

/// Ranks from 1, with ties sharing their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let order = (0..values.len()).sorted_by(|&a, &b| values[a].total_cmp(&values[b])).collect_vec();
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tie in order.chunk_by(|&a, &b| values[a] == values[b]) {
        for &index in tie {
            ranks[index] = below as f64 + (tie.len() + 1) as f64 / 2.0;
        }
        below += tie.len();
    }
    ranks
}

/// Spearman's rank correlation.
pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(ranks(x).into_iter().zip(ranks(y)))
}

/// The reliability of a mean of `times` parts that each have reliability `r`.
pub fn spearman_brown(r: f64, times: f64) -> f64 {
    let r = r.max(0.0);
    times * r / (1.0 + (times - 1.0) * r)
}

/// The standard normal quantile, for a share strictly between 0 and 1.
pub fn probit(share: f64) -> f64 {
    Normal::standard().inverse_cdf(share)
}

/// The d′ of equal normal distributions with the same area under the ROC curve as these scores, if there are both kinds.
/// Perfect separation counts as half a trial short of it, as a perfect hit rate usually does.
pub fn d_prime_from_scores(noise: &[f64], signal: &[f64]) -> Option<f64> {
    let signal_rank =
        mean(ranks(&[signal, noise].concat()).into_iter().take(signal.len())).filter(|_| !noise.is_empty())?;
    let area = (signal_rank - (signal.len() + 1) as f64 / 2.0) / noise.len() as f64;
    let margin = 0.5 / (noise.len() * signal.len()) as f64;
    Some(std::f64::consts::SQRT_2 * probit(area.clamp(margin, 1.0 - margin)))
}

/// Holm's correction of a family of p values. Missing ones don't count.
pub fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let present = p_values.iter().enumerate().filter_map(|(index, p)| Some((index, (*p)?)));
    let rising = present.sorted_by(|a, b| a.1.total_cmp(&b.1)).collect_vec();
    let (mut corrected, mut highest) = (vec![None; p_values.len()], 0.0_f64);
    for (rank, &(index, p)) in rising.iter().enumerate() {
        highest = highest.max(p * (rising.len() - rank) as f64).min(1.0);
        corrected[index] = Some(highest);
    }
    corrected
}

/// The two-sided p of Student's t.
pub fn two_sided_p(t: f64, degrees_of_freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, degrees_of_freedom).map_or(1.0, |student| 2.0 * student.sf(t.abs()))
}

/// One source of an estimate's error.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// The variance that it adds.
    pub variance: f64,
    /// How well that variance is known.
    pub degrees_of_freedom: f64,
}

impl Source {
    /// The error of the mean of independent values.
    pub fn of_mean(values: &[f64]) -> Option<Self> {
        let count = values.len() as f64;
        Some(Self { variance: variance(values)? / count, degrees_of_freedom: count - 1.0 })
    }
}

/// A value, with its interval and its test against zero where the data allow them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The value.
    pub value: f64,
    /// The lower and upper ends of the interval.
    pub interval: Option<(f64, f64)>,
    /// Two-sided.
    pub p: Option<f64>,
}

impl Estimate {
    /// Adds the sources' variances, with Satterthwaite's degrees of freedom. One missing source leaves only the value.
    pub fn new(value: f64, sources: &[Option<Source>], confidence: f64) -> Self {
        let Some(sources) = sources.iter().copied().collect::<Option<Vec<_>>>() else {
            return Self { value, interval: None, p: None };
        };
        let variance: f64 = sources.iter().map(|source| source.variance).sum();
        let spread: f64 = sources.iter().map(|source| source.variance.powi(2) / source.degrees_of_freedom).sum();
        let freedom = variance * variance / spread;
        // Two models that are the same differ by rounding alone, however consistently.
        let Some(student) = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| variance > 1e-18) else {
            return Self { value, interval: Some((value, value)), p: Some(f64::from(value.abs() < 1e-6)) };
        };
        let margin = student.inverse_cdf(0.5 + confidence / 2.0) * variance.sqrt();
        let p = two_sided_p(value / variance.sqrt(), freedom);
        Self { value, interval: Some((value - margin, value + margin)), p: Some(p) }
    }

    /// The same, with its interval cut to the values that are possible.
    pub fn within(self, least: f64, most: f64) -> Self {
        Self { interval: self.interval.map(|(low, high)| (low.max(least), high.min(most))), ..self }
    }

    /// Whether the whole interval lies above `level`.
    pub fn is_above(&self, level: f64) -> bool {
        self.interval.is_some_and(|(low, _)| low > level + 1e-12)
    }
}
