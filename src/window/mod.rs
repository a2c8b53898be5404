//! Bevy plugins that draw a session and hand it keys and frame times.
