//! Stands in for `crate::window` in a build without it, where everything that needs a screen is refused.

use std::time::Duration;

use crate::log::Display;
use crate::session::{Booth, Choice, Ending, Page, Session};
use crate::stimuli::Images;
use crate::{Error, Result};

fn refuse<T>() -> Result<T> {
    Err(Error::new(
        "this facespace was built without the window feature, so it can use no display",
        "On the computer that tests participants, install the ordinary build.",
    ))
}

pub fn require_display() -> Result<()> {
    refuse()
}

pub fn present(_: Session, _: Images, _: Booth, _: Option<String>) -> Result<(Ending, Display)> {
    refuse()
}

pub fn survey(_: Booth, _: Vec<Page>, _: Vec<Choice>) -> Result<(Display, Vec<Duration>)> {
    refuse()
}

pub fn confirm_ruler(_: Booth) -> Result<bool> {
    refuse()
}
