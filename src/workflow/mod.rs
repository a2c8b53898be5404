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
