//! What the window shows of the work in a session: edits as text, past calls, and what other clients do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use crate::{
    EpochMillis, InvocationId, OperationId, ToolError,
    call::{CallState, Invocation},
    swap::{ChangedMethod, Verdict},
};

/// The sources of one reload.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct EditText {
    /// Those of the reload's changed files that are Java sources, up to a number and a size.
    pub files: Vec<FileEdit>,
    /// The changed methods with their lines in these texts. Later edits move the lines in the reload's own record.
    pub changed_methods: Vec<ChangedMethod>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct FileEdit {
    pub file: String,
    pub new_text: String,
    /// Null when no text was found that compiles to what the JVM ran.
    pub old: Option<OldText>,
    /// The first and last line of each changed method in the new text.
    pub method_lines: Vec<(u32, u32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct OldText {
    pub text: String,
    pub origin: OldOrigin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", content = "revision", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum OldOrigin {
    Snapshot,
    Git(String),
    /// The JVM had none of its classes.
    NewFile,
}

/// A call or a proof that some client asked for.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct PastCall {
    pub id: String,
    pub started_at: EpochMillis,
    pub by: String,
    /// The parameters as that client sent them.
    #[specta(type = specta_typescript::Unknown)]
    pub input: Value,
    /// Of a proof, whose run has the outcome.
    pub operation_id: Option<OperationId>,
    /// Of a call alone.
    pub invocation: Option<Invocation>,
}

/// One tool call of an MCP client or the terminal.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    pub number: u32,
    pub started_at: EpochMillis,
    pub by: String,
    pub tool: String,
    /// Whether it does more than read.
    pub changes: bool,
    /// Each parameter as text, shortened, with secrets masked.
    pub parameters: Vec<(String, String)>,
    pub state: ActivityState,
    pub duration_millis: u32,
    pub error: Option<String>,
    pub verdict: Option<Verdict>,
    pub call_state: Option<CallState>,
    pub operation_id: Option<OperationId>,
    pub invocation_id: Option<InvocationId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ActivityState {
    Running,
    Done,
    Failed,
    /// The person had paused the agent.
    Refused,
    /// Its client gave it up, or left.
    Cancelled,
}

/// Who is at the controls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Control {
    /// How many MCP clients are connected.
    pub agents: u32,
    /// Their calls may only read.
    pub paused: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
pub struct PauseInput {
    /// True takes over; false hands back.
    pub paused: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct ReplayInput {
    /// The saved call to prove after each save. Without it, watching stops.
    pub saved_call: Option<String>,
    /// Which JVM; needed when several are connected.
    pub connection_id: Option<crate::ConnectionId>,
}

/// Watch mode.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Replaying {
    /// Null while it is off.
    pub saved_call: Option<String>,
    /// Why the last replay left no entry in the timeline.
    pub problem: Option<ToolError>,
}
