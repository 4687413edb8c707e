//! JVMs, the connections to them, and the overview of both.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::ConnectionId;

/// The input of a command that needs nothing but its project.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
pub struct NoInput {}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct AttachInput {
    /// Process id of the JVM, from list_attachable_jvms.
    pub pid: String,
    /// A name for the application. Default: its Spring name or main class.
    pub attach_name: Option<String>,
    /// How long to wait for the connection. Default 30000, at most 120000.
    pub wait_for_connection_millis: Option<i32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct DebugToolsInput {
    /// Default localhost.
    pub host: Option<String>,
    /// Default 12345.
    pub tcp_port: Option<u16>,
    /// Default 22222.
    pub http_port: Option<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Attached {
    /// Null for a JVM that is reached through DebugTools.
    pub pid: Option<String>,
    pub attach_name: String,
    pub message: String,
    pub connection_id: ConnectionId,
    pub session_name: String,
    pub host: String,
    pub port: Option<u16>,
    pub http_port: Option<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Jvm {
    pub pid: String,
    pub display_name: String,
    pub attach_name: String,
    pub configuration_name: Option<String>,
    pub module_name: Option<String>,
    /// Set when the JVM's main class, or its jar, belongs to this project.
    pub project_name: Option<String>,
    pub java_version: Option<String>,
    pub connection_id: Option<ConnectionId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct JvmList {
    pub count: u32,
    pub jvms: Vec<Jvm>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename = "ConnectionSource", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Source {
    Local,
    Remote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ConnectionState {
    Connected,
    Disconnected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Capability {
    Available,
    Unavailable,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub invoke_java_method: Capability,
    pub class_loader_query: Capability,
    pub result_fetch: Capability,
    pub logs: Capability,
    pub sql: Capability,
    pub hot_swap: Capability,
    /// Counting which code a call ran. Without it every verdict on a swap is UNVERIFIED.
    pub proof: Capability,
    pub debugger: Capability,
    /// Why, for each capability that is not available.
    pub reasons: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ClassLoader {
    pub name: String,
    pub identity: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    pub connection_id: ConnectionId,
    /// What `sessionName` parameters take for this JVM.
    pub session_name: String,
    pub application_name: String,
    pub pid: Option<String>,
    pub source: Source,
    pub host: String,
    pub port: Option<u16>,
    pub http_port: Option<u16>,
    pub http_probe: Option<String>,
    pub remark: Option<String>,
    pub state: ConnectionState,
    pub active: bool,
    pub default_class_loader: Option<ClassLoader>,
    pub headers: BTreeMap<String, String>,
    pub print_sql_type: Option<String>,
    /// Null when the application has no Spring context, or that is unknown.
    pub spring_ready: Option<bool>,
    /// The port of the application's own web server.
    pub web_port: Option<u16>,
    /// 0 when it is unknown.
    pub java_version: u16,
    /// Whether Hotproof started this JVM, and so stops it when the backend ends.
    pub launched: bool,
    /// It runs tests, so a call or a reload goes to it only where it is named.
    pub runs_tests: bool,
    pub capabilities: Capabilities,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ConnectionList {
    pub count: u32,
    pub connections: Vec<Connection>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ProjectInfo {
    pub name: String,
    pub path: String,
}

/// A JVM that can be reloaded, through either channel.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct DebuggerSession {
    pub name: String,
    pub connection_id: ConnectionId,
    pub hot_swap: Capability,
    pub debugger_attached: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum NextAction {
    Invoke,
    SelectConnection,
    WaitForSpring,
    AttachJvm,
    StartRunConfiguration,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub project: ProjectInfo,
    pub connections: Vec<Connection>,
    pub attachable_jvms: Vec<Jvm>,
    pub debugger_sessions: Vec<DebuggerSession>,
    pub next_action: NextAction,
}
