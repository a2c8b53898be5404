//! Numbers as a paper prints them. What is missing is a dash.

const MISSING: &str = "–";

/// To this many decimals, and never "-0.00".
pub fn number(value: impl Into<Option<f64>>, decimals: usize) -> String {
    let scale = 10_f64.powi(decimals as i32);
    value.into().map_or(MISSING.into(), |value| format!("{:.decimals$}", (value * scale).round() / scale + 0.0))
}

/// A share as a whole percentage.
pub fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map_or(MISSING.into(), |share| format!("{}%", number(100.0 * share, 0)))
}

/// "0.12 to 0.34".
pub fn interval(ends: Option<(f64, f64)>, decimals: usize) -> String {
    ends.map_or(MISSING.into(), |(low, high)| format!("{} to {}", number(low, decimals), number(high, decimals)))
}

/// A p value.
pub fn p(value: impl Into<Option<f64>>) -> String {
    match value.into() {
        Some(p) if p < 0.001 => "< 0.001".into(),
        p => number(p, 3),
    }
}
