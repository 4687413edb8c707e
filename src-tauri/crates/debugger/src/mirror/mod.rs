//! Reading the target without running any of its code: classes, objects and frames, and the ids that clients see.

mod added;
mod classes;
mod frames;
mod handles;
mod objects;

pub use added::{AddedValue, Directory, written_in};
pub use classes::{ClassCache, ClassInfo, Field, Method, modifier};
pub use frames::Local;
pub use handles::{Handles, Marked};
pub use objects::{Pin, PinCounts};
