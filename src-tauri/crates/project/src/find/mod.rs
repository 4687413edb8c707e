//! Finding things in the sources with nothing running: HTTP endpoints, a method's arguments, and tests.

mod blanks;
mod catalog;
mod endpoints;
mod library;
mod spring_settings;
mod templates;
mod tests;

pub use blanks::Expansion;
pub use endpoints::{Endpoint, Endpoints, join_paths};
pub use templates::{Template, TemplateError};
pub use tests::{TestClass, TestMethod};
