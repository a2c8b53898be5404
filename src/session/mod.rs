//! A session's rules, apart from any window: the state machine, what it shows, and simulated observers to drive it.

mod geometry;
mod machine;
mod observer;
mod pace;
mod pictures;
mod screen;
mod script;
mod showing;
mod store;
mod summary;

pub use geometry::{Booth, Geometry, require_room};
pub use machine::{Ending, Session};
pub use observer::Observer;
pub use pace::{frames_for, measure_refresh_hz};
pub use pictures::{face_on_screen, scrambled_face};
pub use screen::{Choice, Input, Page, Press, Screen};
pub use script::Script;
pub use store::Store;
pub use summary::{Count, Summary};
