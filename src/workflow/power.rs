//! The `power` command.
