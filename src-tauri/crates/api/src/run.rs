//! One pass through the whole loop: connect, reload, call and judge.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ConnectionId, EpochMillis, OperationId, ToolError,
    call::{Invocation, InvokeInput},
    capture::{LogRecord, Repeat, SqlRecord},
    compare::Comparison,
    http::HttpRequest,
    swap::{Caveat, ChangedMethod, ChangedResource, Operation, Outstanding, Step, Verdict},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct RunInput {
    #[serde(flatten)]
    pub call: InvokeInput,
    /// In place of a method: a real request to the JVM's own web server. invokeResult.response has the answer.
    pub http: Option<HttpRequest>,
    /// In place of a method: a JUnit Class or Class#method, run in a JVM of its own with nothing else needed. The edit
    /// judged is the one since it last ran. invokeResult.test has the outcome.
    pub test: Option<String>,
    /// With test: do not reuse a JVM that was kept for its Spring context.
    pub fresh_jvm: Option<bool>,
    /// Which JVM to reload. It must be the one that connectionId names.
    pub session_name: Option<String>,
    /// False swaps the class files that your own build or IDE wrote. Default true.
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
    /// A saved remote target, in place of host and port.
    pub remote_target: Option<String>,
    /// Send the agent in through the debug port, for a JVM that is not local.
    pub load_agent: Option<bool>,
    /// Return the call's log records. Default true.
    pub verify_logs: Option<bool>,
    /// Return the call's SQL statements. Default true.
    pub verify_sql: Option<bool>,
    /// Also call before the swap, so the method RUNS TWICE (see rollback), and return what differs in comparison.
    pub compare: Option<bool>,
    /// After a refusal or a caveat, restart a program that Hotproof launched, and call then.
    pub allow_restart: Option<bool>,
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
    #[serde(default)]
    pub changed_resources: Vec<ChangedResource>,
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
    /// Null without `compare`.
    pub comparison: Option<Comparison>,
    /// Null unless `allowRestart` was given and the swap was not enough.
    pub restart: Option<Restart>,
    pub error: Option<ToolError>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Restart {
    pub restarted: bool,
    /// Why it was, or why not.
    pub message: String,
    /// The JVM that was stopped. The run's own `connectionId` is the new one.
    pub previous_connection_id: Option<ConnectionId>,
}
