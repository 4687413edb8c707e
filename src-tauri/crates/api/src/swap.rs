//! Reloads, and what is known about the code they changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ConnectionId, EpochMillis, ErrorCode, InvocationId, OperationId, ToolError, debug::ThreadRef};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct ReloadInput {
    /// Which JVM, by session name or connection id; needed when several are connected.
    pub session_name: Option<String>,
    /// False swaps the class files that your own build or IDE wrote. Default true.
    pub compile_before_reload: Option<bool>,
    /// How long to wait for the end before returning the running record. Default 30000.
    pub wait_millis: Option<i32>,
    /// Not used.
    pub operation_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct OperationInput {
    /// The id that a reload returned.
    pub operation_id: OperationId,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct RevertInput {
    /// It and all later ones are undone. Default: the latest swap in effect.
    pub operation_id: Option<OperationId>,
    /// Which JVM, when several are connected.
    pub session_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum OperationStatus {
    Compiling,
    Reloading,
    Success,
    NoChanges,
    Failed,
    /// The JVM cannot take this edit.
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReadBack {
    /// Everything, through the agent.
    Full,
    /// Instructions only: JDWP shows no bootstrap arguments, exception tables or annotations.
    Partial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ClassStatus {
    Reloaded,
    /// Not loaded yet; it gets the new code when it loads.
    PendingLoad,
    Skipped,
    Unsupported,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ClassResult {
    pub class_name: String,
    pub status: ClassStatus,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Diagnostic {
    /// Relative to the project.
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CaveatKind {
    StaticInitializer,
    ExistingInstances,
    OldFrames,
    Annotations,
    /// A member was added or removed where a framework may look for it by reflection.
    Reflection,
    Resources,
    NotLoaded,
    /// A source is newer than its class file.
    NotBuilt,
}

/// A part of an edit that is not in effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Caveat {
    pub kind: CaveatKind,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ChangedMethod {
    pub class_name: String,
    pub method_name: String,
    pub descriptor: String,
    /// Relative to the project.
    pub file: String,
    /// Its first changed line; 0 in a class with no line numbers.
    pub line: u32,
    /// How often its new code was entered; null where that cannot be counted.
    pub ran: Option<u32>,
    pub changed_lines: Vec<u32>,
    /// Changed lines with code that did not run; null where that cannot be counted.
    pub lines_not_reached: Option<Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ResourceKind {
    Template,
    Messages,
    StaticFile,
    Mapper,
}

/// An edited resource that the JVM serves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ChangedResource {
    /// As a class loader takes it.
    pub name: String,
    /// Relative to the project.
    pub file: String,
    pub kind: ResourceKind,
    /// The changed statement, fragment or result map of a mapper; null for a whole file.
    pub part: Option<String>,
    /// Whether its new content was read; null where that cannot be counted.
    pub read: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    Proven,
    PartlyProven,
    NotReached,
    NoChanges,
    NotSwapped,
    Unverified,
    /// Of an edit that was reverted, and of the revert.
    Reverted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum StepStatus {
    Success,
    Skipped,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub name: String,
    pub status: StepStatus,
    pub message: String,
    pub duration_millis: u32,
}

/// The record of one reload. Its verdict and counts are summed over every call since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Operation {
    pub operation_id: OperationId,
    pub connection_id: ConnectionId,
    pub session_name: String,
    pub available_session_names: Vec<String>,
    pub compile_before_reload: bool,
    pub started_at: EpochMillis,
    pub status: OperationStatus,
    /// False once it has failed.
    pub success: bool,
    pub message: String,
    pub error_code: Option<ErrorCode>,
    pub error: Option<ToolError>,
    pub steps: Vec<Step>,
    pub changed_files: Vec<String>,
    pub compiled_classes: Vec<String>,
    pub reloaded_classes: Vec<String>,
    pub skipped_classes: Vec<String>,
    pub class_results: Vec<ClassResult>,
    pub diagnostics: Vec<Diagnostic>,
    pub read_back: Option<ReadBack>,
    pub changed_methods: Vec<ChangedMethod>,
    #[serde(default)]
    pub changed_resources: Vec<ChangedResource>,
    pub caveats: Vec<Caveat>,
    /// Frames of stopped threads that still run the old code. `jdwp_pop_frame` enters one anew.
    pub reenterable: Vec<Reenterable>,
    /// Null while it runs, and when it changed no code.
    pub verdict: Option<Verdict>,
    /// The newest calls that the counts cover.
    pub invocation_ids: Vec<InvocationId>,
    /// The JVM, or its class loader, has gone, and this swap with it.
    pub lost: bool,
    /// For a revert: the operation before which its code is from.
    pub reverts: Option<OperationId>,
    /// The revert that undid it.
    pub reverted_by: Option<OperationId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Reenterable {
    pub thread_id: ThreadRef,
    pub thread_name: String,
    pub frame_index: u32,
    pub class_name: String,
}

/// The reply to a reload: its operation, failing as that does.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Reloaded(pub Operation);

/// What an earlier edit still lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Outstanding {
    pub operation_id: OperationId,
    /// Its changes that no call has reached.
    pub changed_methods: Vec<ChangedMethod>,
    #[serde(default)]
    pub changed_resources: Vec<ChangedResource>,
    /// Its caveats that are still in force.
    pub caveats: Vec<Caveat>,
}
