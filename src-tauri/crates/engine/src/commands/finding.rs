//! Finding what to call.

use hotproof_api::command::FindingCommands;

use crate::Engine;

impl FindingCommands for Engine {}
