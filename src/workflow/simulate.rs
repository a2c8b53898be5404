//! The `simulate` command.
