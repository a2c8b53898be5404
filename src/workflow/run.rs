//! The `run` command.
