//! Reading the target without running any of its code: classes, objects and frames, and the ids that clients see.

mod added;
pub mod budget;
mod classes;
mod frames;
mod glance;
mod handles;
mod heap;
mod objects;
mod running_calls;
mod virtual_threads;

pub use added::{AddedValue, Directory, written_in};
pub use classes::{ClassCache, ClassInfo, Field, Method, modifier};
pub use frames::{FrameVariables, Local};
pub use glance::{Glance, ONE_RESUME, TopFrames};
pub use handles::{Handles, Marked};
pub use objects::{Pin, PinCounts};
pub use running_calls::RunningCalls;
pub use virtual_threads::DeathWatches;
