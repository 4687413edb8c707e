//! The crate against real JDKs and real Maven.

mod fixture;
mod incremental;
mod launch;
mod layouts;
mod processors;
mod random_edits;
mod saved_files;
mod shop;
mod stale_classes;
#[cfg(unix)]
mod unseen_edits;
