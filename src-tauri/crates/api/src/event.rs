//! What the backend tells every watching client, and the snapshot that a new one starts from.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ConnectionId, EpochMillis,
    capture::{LogRecord, SqlRecord},
    connection::{Connection, ProjectInfo},
    run::Run,
    session::{Activity, Control, PastCall, Replaying},
    swap::Operation,
};

/// Consecutive records of one JVM. They are numbered, so that a client can join events to a snapshot with no repeat.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Records {
    pub connection_id: ConnectionId,
    /// How many log records this connection had before the first of these.
    pub first_log: u32,
    pub logs: Vec<LogRecord>,
    /// How many statements this connection had before the first of these.
    pub first_sql: u32,
    pub sql: Vec<SqlRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "kind", content = "data", rename_all = "camelCase")]
pub enum Event {
    /// The whole list, whenever any of it changes.
    Connections(Vec<Connection>),
    /// A reload began or changed; it replaces the record with the same id.
    Operation(Box<Operation>),
    /// A proof has its reply, or its call has ended after that.
    Run(Box<Run>),
    /// Likewise for the list of calls.
    Call(Box<PastCall>),
    /// A tool call began or ended; it replaces the record with the same number.
    Activity(Box<Activity>),
    Control(Control),
    Replaying(Replaying),
    Records(Records),
    /// All stops and breakpoints, whenever any of them changes.
    Workbench(Box<crate::debug::Workbench>),
}

/// The session so far, oldest first.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub project: ProjectInfo,
    /// When this backend started. Older operations, runs and calls are from the stored history.
    pub began_at: EpochMillis,
    pub connections: Vec<Connection>,
    pub operations: Vec<Operation>,
    pub runs: Vec<Run>,
    pub calls: Vec<PastCall>,
    /// Why some of the stored history is missing, or none is being stored.
    pub history_problem: Option<String>,
    pub activity: Vec<Activity>,
    pub control: Control,
    pub replaying: Replaying,
    pub records: Vec<Records>,
}
