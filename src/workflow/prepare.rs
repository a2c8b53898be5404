//! The `prepare` command.
