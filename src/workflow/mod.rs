//! A module per command, joining the stages. Each has a `run` that prints nothing and returns what it did.

pub mod calibrate;
pub mod check;
pub mod compare;
pub mod demo;
pub mod export;
pub mod generate;
pub mod import;
pub mod matrix;
pub mod narrowing;
pub mod new;
pub mod power;
pub mod prepare;
pub mod report;
pub mod run;
pub mod simulate;
pub mod status;
pub mod withdraw;

use crate::{Error, Result};

/// A command's options from the words that would follow it, with the defaults for the rest.
///
/// ```
/// use facespace::workflow::{self, compare};
///
/// let options: compare::Options = workflow::options(&["similarity", "--splits", "40"])?;
/// assert_eq!((options.splits, options.components), (40, 200));
/// # Ok::<(), facespace::Error>(())
/// ```
pub fn options<T: clap::Args>(words: &[&str]) -> Result<T> {
    let matches = T::augment_args(clap::Command::new("facespace").no_binary_name(true)).try_get_matches_from(words);
    let options = matches.and_then(|matches| T::from_arg_matches(&matches));
    options.map_err(|error| Error::new(error.to_string(), "See the command's --help."))
}

/// Parses a number that must lie in a range.
fn within<T>(range: std::ops::RangeInclusive<T>) -> impl Fn(&str) -> std::result::Result<T, String> + Clone
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display + Clone,
{
    move |text| {
        let value = text.trim().parse().ok().filter(|value| range.contains(value));
        value.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
    }
}
