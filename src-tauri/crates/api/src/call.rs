//! Calling a method, alone or as the last step of a proof.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ConnectionId, InvocationId, ToolError,
    capture::{LogRecord, Repeat, SqlRecord},
    debug::Stop,
    http::HttpResponse,
    swap::{Caveat, ChangedMethod, ChangedResource, Verdict},
    testing::TestReport,
    trace::{Trace, TraceOptions},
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
    #[serde(default)]
    pub class_name: String,
    /// Name of the method; private and inherited ones work too.
    #[serde(default)]
    pub method_name: String,
    /// Replays this saved call; the other parameters override it.
    pub saved_call: Option<String>,
    /// Which JVM; needed when several are connected.
    pub connection_id: Option<ConnectionId>,
    /// Parameter types in order, to choose among overloads.
    pub parameter_types: Option<Vec<String>>,
    /// The arguments as JSON: an array of plain values such as ["KETTLE", 10], or
    /// {"PARAMETER": {"type": KIND, "content": VALUE}} with KIND simple, enum, json_entity, bean, lambda, file, class,
    /// request, response or unknown (null, or a working Model, Errors or Pageable).
    pub args_json: Option<String>,
    /// Which Spring bean receives the call, when several have this type.
    pub bean_name: Option<String>,
    /// The class loader to find the class in. Default: the connection's.
    pub class_loader_identity: Option<String>,
    /// How long to wait for the result. Default 30000. The call itself runs on.
    pub timeout_millis: Option<i32>,
    /// TO_STRING (default) fills result; JSON and DEBUG also fill resultJson; NONE fills neither.
    pub result_view: Option<ResultView>,
    /// Request headers, seen through Spring's request context.
    pub headers: Option<BTreeMap<String, String>>,
    /// The XXL-JOB job parameter.
    pub xxl_job_param: Option<String>,
    /// With traceMethod true, returns a timed call tree, by default one level deep.
    #[serde(rename = "traceMethodDTO")]
    pub trace: Option<TraceOptions>,
    /// A stored pre/post script.
    pub method_around_name: Option<String>,
    /// Java source of a pre/post script: class RunMethodAround.
    pub method_around_content: Option<String>,
    /// Not needed.
    pub method_around_content_identity: Option<String>,
    /// Run in a Spring transaction that is rolled back.
    pub rollback: Option<bool>,
    /// Clear each Spring cache before the call first reads it.
    pub evict_caches: Option<bool>,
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

/// What Spring's caches did for a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct CacheUse {
    /// The result itself came from a cache, so the method's body did not run.
    pub served_from_cache: bool,
    /// The caches that answered for the method, or for one that it called.
    pub hits: Vec<String>,
    /// The caches that evictCaches cleared.
    pub evicted: Vec<String>,
}

/// How the transaction of a call with `rollback` ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Rollback {
    pub rolled_back: bool,
    /// The beans whose transactions the call ran in.
    pub transaction_managers: Vec<String>,
    /// What this call did that outlasts the rollback.
    pub escaped: Vec<String>,
    /// What a rollback never undoes.
    pub not_covered: String,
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
    /// The answer to an `http` request. Its verb and path are in `methodName`, and `className` is empty.
    pub response: Option<HttpResponse>,
    /// What came of a `test`. For a whole class, `methodName` is empty.
    pub test: Option<TestReport>,
    /// Why what this call ran is unknown, although the agent counts for others.
    pub uncounted: Option<String>,
    /// The stack trace of what the method threw.
    pub throwable: Option<String>,
    pub arguments_after: Vec<ChangedArgument>,
    pub likely_n_plus_one: Vec<Repeat>,
    #[specta(type = specta_typescript::Number)]
    pub duration_millis: f64,
    pub offset_path: Option<String>,
    pub trace_offset_path: Option<String>,
    pub trace: Option<Trace>,
    /// Null when no cache answered or was cleared.
    pub cache: Option<CacheUse>,
    pub rollback: Option<Rollback>,
    /// What else the caller should know, such as that a post script failed.
    pub notes: Vec<String>,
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
    pub changed_resources: Vec<ChangedResource>,
    pub caveats: Vec<Caveat>,
    pub logs: Vec<LogRecord>,
    pub sql: Vec<SqlRecord>,
    pub dropped_logs: u32,
    pub dropped_sql: u32,
}
