//! Errors written for people who don't program: what is wrong, then what to do.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The result of anything that can be refused.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or folder could not be used.
    #[error("cannot {action} {}: {source}", path.display())]
    Io {
        /// A verb, such as "read".
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The input or the state of the study doesn't allow it.
    #[error("{problem}")]
    Refused {
        /// What is wrong, and where.
        problem: String,
        /// What to do about it.
        advice: String,
    },
    /// The data can't carry the analysis.
    #[error(transparent)]
    Analysis(#[from] facespace_analysis::Error),
}

impl Error {
    /// A problem and what to do about it.
    pub fn new(problem: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::Refused { problem: problem.into(), advice: advice.into() }
    }

    /// Fails with every problem at once, so that one round of corrections is enough.
    pub fn unless_empty(heading: &str, problems: &[String], advice: &str) -> Result<()> {
        const SHOWN: usize = 30;
        if problems.is_empty() {
            return Ok(());
        }
        let mut lines = vec![format!("{heading}:")];
        lines.extend(problems.iter().take(SHOWN).map(|problem| format!("  - {problem}")));
        if problems.len() > SHOWN {
            lines.push(format!("  ... and {} more", problems.len() - SHOWN));
        }
        Err(Self::new(lines.join("\n"), advice))
    }

    /// What the user can do about it, where the message doesn't say so itself.
    pub fn advice(&self) -> Option<&str> {
        match self {
            Self::Refused { advice, .. } => Some(advice),
            Self::Analysis(_) => None,
            Self::Io { source, .. } => match source.kind() {
                ErrorKind::NotFound => Some("Check the spelling, and which folder you are in."),
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                    Some("Free some disk space, then run the same command again.")
                }
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                    Some("Check that you may change this folder, and that no other program has the file open.")
                }
                _ => None,
            },
        }
    }
}

/// Names the file in a system error.
pub trait IoContext<T> {
    /// `fs::read(path).cannot("read", path)?`
    fn cannot(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for std::result::Result<T, E> {
    fn cannot(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { action, path: path.to_owned(), source: source.into() })
    }
}
