//! Typed records of what was computed.
