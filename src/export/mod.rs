//! Data for repositories and other tools.
