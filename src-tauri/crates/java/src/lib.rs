//! Pure code about Java: class files and their differences, types, expressions, and how Java prints values.

pub mod bytecode;
pub mod class;
pub mod diff;
#[cfg(test)]
mod fuzz;
pub mod print;
pub mod snippet;
pub mod syntax;
pub mod types;

pub use class::{Class, ClassError, Method};
