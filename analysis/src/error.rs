//! Why an analysis could not be done.

/// The result of an analysis.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an analysis could not be done. Each message says what is missing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// There are too few images, identities or judgements, or they don't vary.
    #[error("{0}")]
    TooLittle(String),
    /// Inputs that must agree in size or labels don't.
    #[error("{0}")]
    Mismatch(String),
    /// A solver gave up.
    #[error("{0}")]
    Solver(String),
}
