//! JVMs that are reached through one debug port, and the targets that a project saves for them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ConnectionId, EpochMillis, OperationId};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct RemoteInput {
    /// A saved target, in place of host and port.
    pub name: Option<String>,
    /// Default localhost.
    pub host: Option<String>,
    /// The debug (JDWP) port.
    pub port: Option<u16>,
    /// Send the agent in through that port, as verdicts, logs and SQL need. Default false, or as saved.
    pub load_agent: Option<bool>,
    /// Default 30000, at most 120000.
    pub wait_millis: Option<i32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct SaveRemoteInput {
    /// Replaces a target of this name.
    pub name: String,
    /// Default localhost.
    pub host: Option<String>,
    /// The debug (JDWP) port.
    pub port: u16,
    /// Default false.
    pub load_agent: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
pub struct RemoteNameInput {
    /// From list_remote_targets.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RemoteState {
    Connected,
    /// Its link has dropped, and Hotproof keeps trying.
    Reconnecting,
    Disconnected,
}

/// A swap that went with the JVM which was at this address before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LostSwap {
    pub operation_id: OperationId,
    pub started_at: EpochMillis,
    pub changed_files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct RemoteTarget {
    /// Null when it is not saved.
    pub name: Option<String>,
    pub host: String,
    pub port: u16,
    pub load_agent: bool,
    pub state: RemoteState,
    /// Null unless it is connected.
    pub connection_id: Option<ConnectionId>,
    /// Oldest first. The next reload swaps the sources in again, and empties this.
    pub lost_swaps: Vec<LostSwap>,
    /// What last happened to its link.
    pub message: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct RemoteTargetList {
    pub targets: Vec<RemoteTarget>,
    /// Why the saved ones cannot be read.
    pub problem: Option<String>,
}
