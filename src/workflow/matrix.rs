//! The `matrix` command.
