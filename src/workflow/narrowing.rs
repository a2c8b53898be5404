//! The `narrowing` command.
