//! What the backend tells every watching client, and the snapshot that a new one starts from.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ConnectionId,
    capture::{LogRecord, SqlRecord},
    connection::{Connection, ProjectInfo},
    run::Run,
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
    Run(Box<Run>),
    Records(Records),
    /// All stops and breakpoints, whenever any of them changes.
    Workbench(Box<crate::debug::Workbench>),
}

/// The session so far, oldest first.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Snapshot {
    pub project: ProjectInfo,
    pub connections: Vec<Connection>,
    pub operations: Vec<Operation>,
    pub runs: Vec<Run>,
    pub records: Vec<Records>,
}
