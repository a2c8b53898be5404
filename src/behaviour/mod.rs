//! Logs and imported files to judgements to matrices; quality.
