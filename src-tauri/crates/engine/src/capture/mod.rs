//! The log records and SQL statements that a JVM has sent, and queries on them.

mod repeats;
mod ring;

use std::sync::Arc;

use hotproof_api::{
    Caller, ConnectionId, ErrorCode, Event, InvocationId, ToolError,
    capture::{Coverage, LogFilter, LogRecord, Page, RecordFilter, Repeat, SqlPage, SqlRecord},
    event::Records,
};
use parking_lot::Mutex;
use tokio::sync::broadcast;

use crate::{
    Engine,
    agent::messages,
    connection::{Connection, attach},
};
use repeats::Repeats;
pub use ring::{MAX_PER_REPLY, newest};
use ring::{Record, Ring};

const LEVELS: [&str; 5] = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR"];
const DEFAULT_LOGS: i32 = 100;
const DEFAULT_STATEMENTS: i32 = 50;

pub struct Capture {
    connection_id: ConnectionId,
    events: broadcast::Sender<Event>,
    stored: Mutex<Stored>,
}

#[derive(Default)]
struct Stored {
    application_name: Option<String>,
    logs: Ring<LogRecord>,
    sql: Ring<SqlRecord>,
    repeats: Repeats,
}

impl Capture {
    pub fn new(connection_id: ConnectionId, events: broadcast::Sender<Event>) -> Self {
        Self { connection_id, events, stored: Mutex::default() }
    }

    pub fn name_application(&self, name: String) {
        self.stored.lock().application_name = Some(name);
    }

    pub fn add(&self, mut records: messages::Records) {
        let mut stored = self.stored.lock();
        for statement in &mut records.sql {
            statement.application_name = stored.application_name.clone();
            stored.repeats.count(statement);
        }
        let first_log = stored.logs.extend(&records.logs, records.dropped_logs);
        let first_sql = stored.sql.extend(&records.sql, records.dropped_sql);
        let connection_id = self.connection_id.clone();
        let _ = self.events.send(Event::Records(Records {
            connection_id,
            first_log,
            logs: records.logs,
            first_sql,
            sql: records.sql,
        }));
    }

    pub fn recent(&self) -> Records {
        let stored = self.stored.lock();
        let ((first_log, logs), (first_sql, mut sql)) = (stored.logs.recent(), stored.sql.recent());
        sql.iter_mut().for_each(|statement| stored.repeats.mark(statement));
        Records { connection_id: self.connection_id.clone(), first_log, logs, first_sql, sql }
    }

    /// The likely N+1 statements of a call. Its records arrive before its reply does.
    pub fn repeats_of(&self, call: &InvocationId) -> Vec<Repeat> {
        self.stored.lock().repeats.of(|id| id == call)
    }
}

pub async fn logs(engine: &Engine, filter: LogFilter, caller: &Caller) -> Result<Page<LogRecord>, ToolError> {
    let level = filter.level.as_deref().map(level).transpose()?;
    let connection = source(engine, &filter.records, caller).await?;
    if let Some(agent) = connection.debug_tools() {
        return agent.logs(&filter.records, level, DEFAULT_LOGS).await;
    }
    let coverage =
        coverage(&connection, ErrorCode::LogsUnavailable, connection.log_problem(), |it| (it.log_sources, it.log_gap))?;
    let stored = connection.capture.stored.lock();
    let wanted = |record: &LogRecord| level.is_none_or(|level| record.level == level);
    Ok(page(&stored.logs, &filter.records, DEFAULT_LOGS, coverage, wanted))
}

pub async fn sql(engine: &Engine, filter: RecordFilter, caller: &Caller) -> Result<SqlPage, ToolError> {
    let connection = source(engine, &filter, caller).await?;
    if let Some(agent) = connection.debug_tools() {
        return Ok(SqlPage { page: agent.sql(&filter, DEFAULT_STATEMENTS).await?, likely_n_plus_one: Vec::new() });
    }
    let coverage = coverage(&connection, ErrorCode::SqlHistoryUnavailable, connection.sql_problem(), |it| {
        (it.sql_sources, it.sql_gap)
    })?;
    let mut page = page(&connection.capture.stored.lock().sql, &filter, DEFAULT_STATEMENTS, coverage, |_| true);
    complete(&mut page.records, &connection);
    let is_shown = |id: &InvocationId| page.records.iter().any(|record| record.invocation_id.as_ref() == Some(id));
    let likely_n_plus_one = connection.capture.stored.lock().repeats.of(is_shown);
    Ok(SqlPage { page, likely_n_plus_one })
}

/// Adds what may have become known after the statements were sent.
pub fn complete(statements: &mut [SqlRecord], connection: &Connection) {
    let name = connection.application_name();
    let stored = connection.capture.stored.lock();
    for statement in statements {
        statement.application_name = Some(name.clone());
        stored.repeats.mark(statement);
    }
}

/// Why a call's records may be incomplete although they are being captured.
pub fn gaps(connection: &Connection) -> Vec<String> {
    let Ok(status) = connection.status() else { return Vec::new() };
    [handoff_gap(&status), status.log_gap, status.sql_gap].into_iter().flatten().collect()
}

fn handoff_gap(status: &messages::AgentStatus) -> Option<String> {
    let why = status.call_problem.as_ref()?;
    Some(format!("Work that a call hands to other threads may not be credited to it. {why}"))
}

fn level(text: &str) -> Result<&'static str, ToolError> {
    let known = LEVELS.into_iter().find(|level| level.eq_ignore_ascii_case(text));
    known.ok_or_else(|| ToolError::invalid(format!("level must be one of {}.", LEVELS.join(", "))))
}

/// A closed connection still serves its records when it is named.
async fn source(engine: &Engine, filter: &RecordFilter, caller: &Caller) -> Result<Arc<Connection>, ToolError> {
    let connection = match &filter.connection_id {
        Some(id) => engine.connections.by_id(id)?,
        None => engine.connections.choose(None)?,
    };
    let connection = attach::with_agent(engine, connection, caller).await?;
    connection.refresh(engine).await;
    Ok(connection)
}

fn coverage(
    connection: &Connection,
    code: ErrorCode,
    problem: Option<String>,
    sources: fn(messages::AgentStatus) -> (Vec<String>, Option<String>),
) -> Result<Coverage, ToolError> {
    match (connection.status(), problem) {
        (Ok(status), None) => {
            let (since, handoffs) = (status.capturing_since, handoff_gap(&status));
            let (sources, gap) = sources(status);
            Ok(Coverage { since, sources, gaps: gap.into_iter().chain(handoffs).collect() })
        }
        (_, problem) => {
            Err(ToolError::new(code, format!("Nothing is being captured. {}", problem.unwrap_or_default())))
        }
    }
}

fn page<T: Record>(
    ring: &Ring<T>,
    filter: &RecordFilter,
    default_limit: i32,
    coverage: Coverage,
    wanted: impl Fn(&T) -> bool,
) -> Page<T> {
    let matching: Vec<&T> = ring.iter().filter(|record| record.matches(filter) && wanted(record)).collect();
    let limit = (filter.limit.unwrap_or(default_limit).max(1) as usize).min(MAX_PER_REPLY);
    let (records, omitted) = newest(matching.into_iter(), limit);
    Page { records, coverage, dropped: ring.dropped(), omitted }
}
