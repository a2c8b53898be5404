//! Data for repositories and other tools. A new format is a file here and a line in [`Format`].

mod arrays;
mod bids;
mod codebook;
mod ids;
mod people;

pub use ids::Key;

use std::path::Path;

use itertools::Itertools;

use crate::Result;
use crate::behaviour::{Recorded, TaskData};
use crate::study::Study;

/// What to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A BIDS behavioural data set: a folder with every trial, and a codebook
    Bids,
    /// The matrices, for MATLAB and SciPy
    Mat,
    /// The matrices, for NumPy and rsatoolbox
    Npz,
}

/// What can identify someone, and so is left out unless it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Extra {
    /// The prepared images
    Photos,
    /// When each session began
    Dates,
    /// The names of computers and monitors
    Computers,
    /// Typed answers, the protocol's wording, and all columns of participants.csv and imported files
    Text,
}

/// What goes into an export, beside the responses.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Contents {
    /// For BIDS: also write these
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub include: Vec<Extra>,
    /// For BIDS: also write these columns of participants.csv or of imported files
    #[arg(long, value_name = "COL[,COL]", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// Give the participants new numbers in place of their ids
    #[arg(long)]
    pub recode: bool,
}

impl Contents {
    fn has(&self, extra: Extra) -> bool {
        self.include.contains(&extra)
    }

    /// Whether a column that could hold anything was asked for.
    fn wants(&self, column: &str) -> bool {
        let key = crate::table::column_key;
        self.has(Extra::Text) || self.columns.iter().any(|name| key(name) == key(column))
    }
}

/// One task: all that was recorded, and what counts of it.
pub type Part = (Recorded, TaskData);

/// What an export holds.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// How many participants.
    pub participants: usize,
    /// Where the [`Key`] is, if ids were recoded.
    pub key: Option<std::path::PathBuf>,
    /// The columns and answers that were left out because they could hold anything.
    pub withheld: Vec<String>,
    /// For several tasks in one file: what each one's variables start with.
    pub prefixes: Vec<String>,
}

/// Writes `out` in one step. `replace` allows it to take the place of an earlier BIDS export.
pub fn write(
    study: &Study,
    parts: &[Part],
    format: Format,
    contents: &Contents,
    out: &Path,
    replace: bool,
) -> Result<Written> {
    let everyone =
        parts.iter().flat_map(|(_, data)| &data.quality).map(|quality| quality.participant.as_str()).unique();
    let ids = ids::Ids::new(study, everyone.collect(), contents.recode)?;
    let written = match format {
        Format::Bids => bids::write(study, parts, contents, &ids, out, replace),
        Format::Mat => arrays::write_mat(parts, &ids, out),
        Format::Npz => arrays::write_npz(parts, &ids, out),
    };
    Ok(Written { key: ids.key, ..written? })
}
