//! The trial row and its sidecar: written and read back.
