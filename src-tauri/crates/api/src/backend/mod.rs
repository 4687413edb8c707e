//! Finding a project's backend and talking to it.

mod client;
pub mod endpoint;
mod project;
mod system;
pub mod wire;

use std::{ffi::OsString, path::Path};

pub use client::{Client, stop};
pub use endpoint::home;
pub use project::{find_project, find_project_near};
pub use system::create_private_folder;
pub use wire::ClientKind;

/// Arguments with which `hotproof` starts a detached backend for `root`, and returns.
pub fn serve_arguments(root: &Path) -> Vec<OsString> {
    vec!["serve".into(), "--detach".into(), "--root".into(), root.into()]
}
