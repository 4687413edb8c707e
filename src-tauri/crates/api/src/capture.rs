//! Log records and SQL statements.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ConnectionId, EpochMillis, InvocationId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LogRecord {
    pub timestamp: EpochMillis,
    pub level: String,
    /// `System.out` and `System.err` for what the program printed.
    pub logger: String,
    pub thread: String,
    pub message: String,
    pub throwable: Option<String>,
    /// The mapped diagnostic context of the thread that logged.
    #[serde(default)]
    pub mdc: BTreeMap<String, String>,
    pub invocation_id: Option<InvocationId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum SqlKind {
    #[default]
    Plain,
    Prepared,
    Callable,
    Commit,
    Rollback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct BatchRow {
    /// From 1.
    pub row: u32,
    pub size: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct SqlRecord {
    pub timestamp: EpochMillis,
    #[serde(default)]
    pub kind: SqlKind,
    /// The statement with its values filled in.
    pub sql: String,
    pub template: String,
    pub parameters: Vec<String>,
    #[specta(type = specta_typescript::Number)]
    pub consume_time_millis: f64,
    pub db_type: String,
    pub application_name: Option<String>,
    #[specta(type = Option<specta_typescript::Number>)]
    pub rows: Option<i64>,
    pub error: Option<String>,
    /// The nearest frame of the application.
    pub caller: Option<String>,
    /// The application's next frames outwards, for a statement of a call.
    #[serde(default)]
    pub via: Vec<String>,
    pub batch: Option<BatchRow>,
    /// How often its call ran it from this line, when that is a likely N+1. In an event, how often so far.
    pub repeated: Option<u32>,
    pub thread: String,
    pub invocation_id: Option<InvocationId>,
}

/// A statement that one call ran again and again from one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Repeat {
    pub invocation_id: InvocationId,
    pub template: String,
    pub count: u32,
    #[specta(type = specta_typescript::Number)]
    pub total_millis: f64,
    pub caller: Option<String>,
    pub via: Vec<String>,
}

/// What is being captured, so that an empty list can be told from a blind one.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Coverage {
    pub sources: Vec<String>,
    pub since: EpochMillis,
    /// What is missed in spite of that, and why.
    pub gaps: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Page<T> {
    pub records: Vec<T>,
    pub coverage: Coverage,
    /// Records that a full buffer has lost.
    pub dropped: u32,
    /// Older matches that the limit, or the size of a reply, left out.
    pub omitted: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct SqlPage {
    #[serde(flatten)]
    pub page: Page<SqlRecord>,
    /// In the calls that these records came from.
    pub likely_n_plus_one: Vec<Repeat>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct RecordFilter {
    /// Which JVM; needed when several are connected.
    pub connection_id: Option<ConnectionId>,
    /// Most records to return, from 1 to 200. Default: 100 log records, 50 statements.
    pub limit: Option<i32>,
    /// Only records from this time on, in epoch milliseconds.
    pub since: Option<EpochMillis>,
    /// Only records whose message or SQL holds this text; case matters.
    pub keyword: Option<String>,
    /// Only the records of this call.
    pub invocation_id: Option<InvocationId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
pub struct LogFilter {
    #[serde(flatten)]
    pub records: RecordFilter,
    /// Only this level, not those above it: TRACE, DEBUG, INFO, WARN or ERROR.
    pub level: Option<String>,
}
