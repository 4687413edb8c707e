//! The log records and statements that the DebugTools agent keeps. Each query goes to the agent.

use hotproof_api::{
    EpochMillis, ErrorCode, ToolError,
    capture::{Coverage, LogRecord, Page, RecordFilter, SqlRecord},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::DebugTools;
use crate::capture::{MAX_PER_REPLY, newest};

pub(super) const LOGS: &str = "/logs/recent";
pub(super) const SQL: &str = "/sql/recent";

impl DebugTools {
    pub fn log_problem(&self) -> Option<String> {
        (!self.has_logs).then(|| format!("DebugTools {} does not serve log records.", self.version))
    }

    pub fn sql_problem(&self) -> Option<String> {
        (!self.has_sql).then(|| format!("DebugTools {} does not serve SQL statements.", self.version))
    }

    pub async fn logs(
        &self,
        filter: &RecordFilter,
        level: Option<&str>,
        limit: i32,
    ) -> Result<Page<LogRecord>, ToolError> {
        let blank = json!({"level": "", "logger": "", "thread": "", "message": ""});
        let (query, limit) = query(filter, level, limit)?;
        let records: Vec<LogRecord> =
            self.recent(LOGS, query, blank, self.log_problem(), ErrorCode::LogsUnavailable).await?;
        let gap = "DebugTools keeps only its own messages, not the application's.";
        Ok(page(newest(records.iter(), limit), records.first().map(|first| first.timestamp), gap))
    }

    pub async fn sql(&self, filter: &RecordFilter, limit: i32) -> Result<Page<SqlRecord>, ToolError> {
        let blank = json!({"template": "", "parameters": [], "consumeTimeMillis": 0, "dbType": "", "thread": ""});
        let (query, limit) = query(filter, None, limit)?;
        let records: Vec<SqlRecord> =
            self.recent(SQL, query, blank, self.sql_problem(), ErrorCode::SqlHistoryUnavailable).await?;
        let gap = "DebugTools records statements only when its printSql option is on, for the drivers that it knows.";
        Ok(page(newest(records.iter(), limit), records.first().map(|first| first.timestamp), gap))
    }

    /// Oldest first. `blank` has the fields that our records need and the agent's may lack.
    async fn recent<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Value,
        blank: Value,
        problem: Option<String>,
        code: ErrorCode,
    ) -> Result<Vec<T>, ToolError> {
        if let Some(problem) = problem {
            return Err(ToolError::new(code, problem).hint("attach_local_jvm captures logs and SQL in any JVM."));
        }
        let failed = |why: String| ToolError::new(code, format!("DebugTools gave no records: {why}."));
        let given = self.routes.json::<Vec<Map<String, Value>>>(path, Some(query)).await.map_err(failed)?;
        let mut given = given.ok_or_else(|| failed(format!("it no longer knows {path}")))?;
        given.sort_by_key(|record| record.get("timestamp").and_then(Value::as_u64));
        let complete = |record: Map<String, Value>| {
            let mut whole = blank.as_object().cloned().unwrap_or_default();
            whole.extend(record.into_iter().filter(|(_, value)| !value.is_null()));
            serde_json::from_value(whole.into()).map_err(|error| failed(error.to_string()))
        };
        given.into_iter().map(complete).collect()
    }
}

fn query(filter: &RecordFilter, level: Option<&str>, default_limit: i32) -> Result<(Value, usize), ToolError> {
    if filter.invocation_id.is_some() {
        return Err(ToolError::invalid(
            "DebugTools does not tie its records to calls, so invocationId cannot be used.",
        )
        .hint("Filter with since instead."));
    }
    let limit = (filter.limit.unwrap_or(default_limit).max(1) as usize).min(MAX_PER_REPLY);
    let since = filter.since.unwrap_or_default();
    Ok((json!({"limit": limit, "since": since, "keyword": filter.keyword, "level": level}), limit))
}

/// The agent does not say since when it has kept records, so the oldest one stands for that.
fn page<T>((records, omitted): (Vec<T>, u32), oldest: Option<EpochMillis>, gap: &str) -> Page<T> {
    let since = oldest.unwrap_or_else(EpochMillis::now);
    let coverage = Coverage { sources: vec!["DebugTools".into()], since, gaps: vec![gap.into()] };
    Page { records, coverage, dropped: 0, omitted }
}
