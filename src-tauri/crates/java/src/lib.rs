//! Pure code about Java classes: what one holds, and how two versions of it differ.

pub mod class;
pub mod diff;

pub use class::{Class, ClassError, Method};
