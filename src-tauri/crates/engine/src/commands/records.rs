//! Reading logs and SQL.

use hotproof_api::{
    Caller, ToolError,
    capture::{LogFilter, LogRecord, Page, RecordFilter, SqlPage},
    command::RecordsCommands,
};

use crate::{Engine, capture};

impl RecordsCommands for Engine {
    async fn read_target_application_logs(
        &self,
        filter: LogFilter,
        caller: &Caller,
    ) -> Result<Page<LogRecord>, ToolError> {
        capture::logs(self, filter, caller).await
    }

    async fn get_last_sql_statements(&self, filter: RecordFilter, caller: &Caller) -> Result<SqlPage, ToolError> {
        capture::sql(self, filter, caller).await
    }
}
