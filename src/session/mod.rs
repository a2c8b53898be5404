//! The trial state machine, and simulated observers.
