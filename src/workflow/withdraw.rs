//! The `withdraw` command.
