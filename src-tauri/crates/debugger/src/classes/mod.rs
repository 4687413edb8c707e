//! The classes of the target: finding their copies, reading them and swapping them.

mod class_file;
mod index;
mod old_frames;
mod read;
mod redefine;
mod restarts;

pub use index::{ClassIndex, copies};
pub use old_frames::{OldFrame, old_frames};
pub use read::{LiveClass, read, read_copy};
pub use redefine::redefine;
pub use restarts::keep_live;
