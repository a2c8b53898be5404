//! The `export` command.
