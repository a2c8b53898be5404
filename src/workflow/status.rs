//! The `status` command.
