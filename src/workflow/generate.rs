//! The `generate` command.
