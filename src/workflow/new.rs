//! The `new` command.
