//! Calling a method, alone or as the last step of a proof.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ConnectionId, EpochMillis, InvocationId, OperationId, ToolError,
    capture::{LogRecord, Repeat, SqlRecord},
    debug::Stop,
    swap::{Caveat, ChangedMethod, Operation, Outstanding, Step, Verdict},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ResultView {
    #[default]
    ToString,
    Json,
    Debug,
    None,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct InvokeInput {
    /// Qualified name of the class.
    pub class_name: String,
    /// Name of the method; private and inherited ones work too.
    pub method_name: String,
    /// Which JVM; needed when several are connected.
    pub connection_id: Option<ConnectionId>,
    /// Parameter types in order, to choose among overloads.
    pub parameter_types: Option<Vec<String>>,
    /// The arguments as JSON: an array of plain values such as ["KETTLE", 10], or
    /// {"PARAMETER": {"type": KIND, "content": VALUE}} with KIND simple, enum or json_entity.
    pub args_json: Option<String>,
    /// Which Spring bean receives the call, when several have this type.
    pub bean_name: Option<String>,
    /// The class loader to find the class in. Default: the application's.
    pub class_loader_identity: Option<String>,
    /// How long to wait for the result. Default 30000. The call itself runs on.
    pub timeout_millis: Option<i32>,
    /// TO_STRING (default) fills result; JSON and DEBUG also fill resultJson; NONE fills neither.
    pub result_view: Option<ResultView>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CallState {
    Returned,
    Threw,
    /// It passed its timeout and has not ended.
    Running,
    /// It is held at a breakpoint.
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReceiverKind {
    Static,
    SpringBean,
    LiveInstance,
    NewInstance,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Receiver {
    pub kind: ReceiverKind,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ResultClassType {
    Void,
    Null,
    Simple,
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum FetchStatus {
    NotRequested,
    Skipped,
    Success,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ChangedArgument {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    pub invocation_id: InvocationId,
    pub connection_id: ConnectionId,
    pub state: CallState,
    pub application_name: String,
    pub class_name: String,
    pub method_name: String,
    pub parameter_types: Vec<String>,
    pub receiver: Option<Receiver>,
    pub result_class_type: Option<ResultClassType>,
    pub result: Option<String>,
    pub result_json: Option<String>,
    pub result_fetch_status: FetchStatus,
    pub result_fetch_error: Option<String>,
    /// The stack trace of what the method threw.
    pub throwable: Option<String>,
    pub arguments_after: Vec<ChangedArgument>,
    pub likely_n_plus_one: Vec<Repeat>,
    #[specta(type = specta_typescript::Number)]
    pub duration_millis: f64,
    pub offset_path: Option<String>,
    pub trace_offset_path: Option<String>,
    /// Where it is held, in the state STOPPED.
    pub stop: Option<Box<Stop>>,
    pub error: Option<ToolError>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct FollowInput {
    /// The id that invoke_java_method or run_and_invoke returned.
    pub invocation_id: InvocationId,
    /// How long to wait for its end. Default 30000.
    pub wait_millis: Option<i32>,
    /// Interrupt the call's thread first.
    pub cancel: Option<bool>,
}

/// A call, as it stands now.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Followed {
    #[serde(flatten)]
    pub invocation: Invocation,
    /// As in `run_and_invoke`, on the edit that was the latest when the call began. Null until it ends.
    pub verdict: Option<Verdict>,
    pub reason: String,
    pub changed_methods: Vec<ChangedMethod>,
    pub caveats: Vec<Caveat>,
    pub logs: Vec<LogRecord>,
    pub sql: Vec<SqlRecord>,
    pub dropped_logs: u32,
    pub dropped_sql: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct RunInput {
    #[serde(flatten)]
    pub call: InvokeInput,
    /// Which JVM to reload. It must be the one that connectionId names.
    pub session_name: Option<String>,
    /// Must be true, the default: Hotproof compiles the sources itself.
    pub compile_before_reload: Option<bool>,
    /// How long to wait for a connection and for Spring to be ready. Default 30000, at most 120000.
    pub wait_millis: Option<i32>,
    /// Allows starting runConfigurationName when it is not running.
    pub allow_start: Option<bool>,
    /// Exact name of the run configuration to use.
    pub run_configuration_name: Option<String>,
    /// Allows attaching to pid, or to host and port, when that JVM is not connected.
    pub allow_attach: Option<bool>,
    /// Process id of the JVM to use.
    pub pid: Option<String>,
    /// Host of the JVM's debug port, in place of pid. Default localhost.
    pub host: Option<String>,
    /// The JVM's debug (JDWP) port, in place of pid.
    pub port: Option<u16>,
    /// Return the call's log records. Default true.
    pub verify_logs: Option<bool>,
    /// Return the call's SQL statements. Default true.
    pub verify_sql: Option<bool>,
}

/// One pass through the whole loop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    /// The reload worked and the method returned. It does not say that the new code ran: the verdict does.
    pub success: bool,
    /// Null when the method could not be called, or has not ended.
    pub verdict: Option<Verdict>,
    /// The verdict in a sentence; for UNVERIFIED, its reason.
    pub reason: String,
    /// The reload whose edit was judged: this one or, when nothing changed, the last one that did.
    pub judged_operation_id: Option<OperationId>,
    pub changed_methods: Vec<ChangedMethod>,
    pub caveats: Vec<Caveat>,
    pub outstanding: Vec<Outstanding>,
    pub invoke_result: Option<Invocation>,
    pub logs: Vec<LogRecord>,
    pub sql: Vec<SqlRecord>,
    /// Records of this call that are not in this reply.
    pub dropped_logs: u32,
    pub dropped_sql: u32,
    pub likely_n_plus_one: Vec<Repeat>,
    /// Why logs or SQL could not be captured, where that is so.
    pub capture_notes: Vec<String>,
    pub connection_id: ConnectionId,
    pub class_name: String,
    pub method_name: String,
    pub started_at: EpochMillis,
    pub steps: Vec<Step>,
    /// This run's reload. Its id also identifies the run.
    pub hotswap: Operation,
    pub error: Option<ToolError>,
}
