//! The `calibrate` command.
