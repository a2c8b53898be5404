//! TOML to a checked protocol to one participant's plan.
