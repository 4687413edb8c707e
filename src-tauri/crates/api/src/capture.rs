//! Log records and SQL statements.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ConnectionId, EpochMillis, InvocationId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LogRecord {
    pub timestamp: EpochMillis,
    pub level: String,
    pub logger: String,
    pub thread: String,
    pub message: String,
    pub throwable: Option<String>,
    pub invocation_id: Option<InvocationId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct SqlRecord {
    pub timestamp: EpochMillis,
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
    pub thread: String,
    pub invocation_id: Option<InvocationId>,
}

/// What is being captured, so that an empty list can be told from a blind one.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Coverage {
    pub sources: Vec<String>,
    pub since: EpochMillis,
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
