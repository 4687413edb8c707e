//! What the agent is sent and what it answers.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use hotproof_api::{
    EpochMillis, InvocationId,
    call::{ChangedArgument, FetchStatus, Receiver, ResultClassType},
    capture::{LogRecord, SqlRecord},
    connection::ClassLoader,
};
use hotproof_java::diff::Probe;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::value::RawValue;

use crate::call::remarks::Remarks;

/// Bytes, as base64 on the wire.
#[derive(Clone)]
pub struct Bytes(pub Arc<[u8]>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Bytes(BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?.into()))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hello {
    pub instance_id: String,
    pub java_version: u16,
    pub java_home: PathBuf,
    pub started_at: EpochMillis,
    /// By the JVM's own clock.
    pub now: Option<EpochMillis>,
    pub main_class: Option<String>,
    pub journal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Spring {
    Absent,
    Starting,
    Ready,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentStatus {
    pub spring: Spring,
    pub application_name: Option<String>,
    pub web_port: Option<u16>,
    pub loader: ClassLoader,
    pub log_sources: Vec<String>,
    pub sql_sources: Vec<String>,
    pub capturing_since: EpochMillis,
    pub log_problem: Option<String>,
    pub sql_problem: Option<String>,
    /// Why work that a call hands to other threads cannot be followed.
    pub call_problem: Option<String>,
    /// Why a part of the logs is missed, while the rest is captured.
    pub log_gap: Option<String>,
    pub sql_gap: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Records {
    pub logs: Vec<LogRecord>,
    pub sql: Vec<SqlRecord>,
    pub dropped_logs: u32,
    pub dropped_sql: u32,
}

#[derive(Deserialize)]
pub struct ClassPath {
    pub entries: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ClassState {
    Loaded,
    /// Not loaded; an earlier swap has decided what it will load.
    Pending,
    /// Not loaded; it would load from the class path.
    OnClassPath,
    Absent,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClassReport {
    pub name: String,
    pub state: ClassState,
    pub bytes: Option<Bytes>,
    pub file_bytes: Option<Bytes>,
    pub initialized: bool,
    /// `bytes` are what a swap handed to the JVM, not what the JVM answered.
    pub stale: bool,
    pub uncounted: Option<String>,
    /// For a class whose members a swap has changed. `bytes` are then those of its first part.
    pub lowered: Option<Lowered>,
    /// It is not loaded, and the agent will name it as outdated once this report may no longer hold.
    #[serde(default)]
    pub watched: bool,
}

#[derive(Deserialize)]
pub struct Lowered {
    pub written: Bytes,
    /// The class and its companions.
    pub parts: Vec<Part>,
}

#[derive(Deserialize)]
pub struct Part {
    pub given: Bytes,
    pub held: Option<Bytes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClassReports {
    pub classes: Vec<ClassReport>,
    #[serde(default)]
    pub old_frames: Vec<OldFrame>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OldFrame {
    pub thread: String,
    pub class_name: String,
    pub method_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceReport {
    pub sha256: Option<String>,
    pub modified_at: Option<EpochMillis>,
}

#[derive(Deserialize)]
pub struct ResourceReports {
    pub resources: Vec<ResourceReport>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Swap {
    pub classes: Vec<SwapClass>,
    pub watch: Vec<WatchedMethod>,
    pub removed_overrides: Vec<RemovedOverride>,
    pub journal: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RemovedOverride {
    pub class_name: String,
    pub name: String,
    pub descriptor: String,
    #[serde(default)]
    pub counter: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SwapClass {
    pub name: String,
    pub bytes: Bytes,
    pub is_new: bool,
    pub methods: Vec<CountedMethod>,
}

#[derive(Serialize)]
pub struct CountedMethod {
    pub name: String,
    pub descriptor: String,
    pub probes: Vec<CountedProbe>,
}

#[derive(Serialize)]
pub struct CountedProbe {
    pub counter: u32,
    #[serde(flatten)]
    pub probe: Probe,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WatchedMethod {
    pub class_name: String,
    pub method_name: String,
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Argument {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    /// As the caller wrote it, so that no number loses a digit on the way.
    pub content: Box<RawValue>,
    pub class_name: Option<String>,
}

/// How often each counter was hit in one call.
pub type Counts = BTreeMap<u32, u64>;

/// An HTTP request that someone else sent.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EndedRequest {
    pub invocation_id: InvocationId,
    pub counts: Counts,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Invoked {
    pub class_name: String,
    pub parameter_types: Vec<String>,
    pub receiver: Receiver,
    pub result_class_type: Option<ResultClassType>,
    pub result: Option<String>,
    pub result_json: Option<String>,
    pub result_fetch_status: FetchStatus,
    pub result_fetch_error: Option<String>,
    pub thrown: Option<Thrown>,
    pub duration_millis: f64,
    pub arguments_after: Vec<ChangedArgument>,
    pub counts: Counts,
    #[serde(default)]
    pub remarks: Remarks,
    pub logs: Vec<LogRecord>,
    pub sql: Vec<SqlRecord>,
    pub dropped_logs: u32,
    pub dropped_sql: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thrown {
    pub class_name: String,
    pub message: Option<String>,
    pub stack_trace: String,
}
