//! The window's editor and debugger panels.

use hotproof_api::command::WorkbenchCommands;

use crate::Engine;

impl WorkbenchCommands for Engine {}
