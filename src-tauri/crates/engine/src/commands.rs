//! Where each command of the table is carried out.

use hotproof_api::{
    Caller, Handler, ToolError,
    call::{Invocation, InvokeInput, Run, RunInput},
    capture::{LogFilter, LogRecord, Page, RecordFilter, SqlRecord},
    connection::{AttachInput, Attached, ConnectionList, JvmList, NoInput, Status},
    event::Snapshot,
    launch::{ConfigurationFilter, ConfigurationList, LaunchInput, Launched},
    swap::{Operation, OperationInput, ReloadInput, Reloaded},
};

use crate::{
    Engine, call, capture,
    connection::{attach, overview},
    launch, prove, swap,
    work::count,
};

impl Handler for Engine {
    async fn run_and_invoke(&self, input: RunInput, caller: &Caller) -> Result<Run, ToolError> {
        prove::run(self, input, caller).await
    }

    async fn get_debug_tools_status(&self, _: NoInput, _: &Caller) -> Result<Status, ToolError> {
        overview::status(self).await
    }

    async fn list_attachable_jvms(&self, _: NoInput, _: &Caller) -> Result<JvmList, ToolError> {
        let jvms = overview::jvms(self).await?;
        Ok(JvmList { count: count(jvms.len()), jvms })
    }

    async fn attach_local_jvm(&self, input: AttachInput, caller: &Caller) -> Result<Attached, ToolError> {
        attach::attach_local_jvm(self, input, caller).await
    }

    async fn list_debug_tools_connections(&self, _: NoInput, _: &Caller) -> Result<ConnectionList, ToolError> {
        let connections = overview::open_connections(self).await;
        Ok(ConnectionList { count: count(connections.len()), connections })
    }

    async fn list_debug_tools_run_configurations(
        &self,
        filter: ConfigurationFilter,
        _: &Caller,
    ) -> Result<ConfigurationList, ToolError> {
        launch::list(self, filter).await
    }

    async fn execute_debug_tools_run_configuration(
        &self,
        input: LaunchInput,
        caller: &Caller,
    ) -> Result<Launched, ToolError> {
        launch::execute(self, input.configuration_name, caller).await
    }

    async fn compile_and_reload_modified_files(
        &self,
        input: ReloadInput,
        caller: &Caller,
    ) -> Result<Reloaded, ToolError> {
        swap::reload_modified_files(self, input, caller).await.map(Reloaded)
    }

    async fn get_hotswap_operation(&self, input: OperationInput, _: &Caller) -> Result<Operation, ToolError> {
        swap::operation(self, &input.operation_id).await
    }

    async fn invoke_java_method(&self, input: InvokeInput, _: &Caller) -> Result<Invocation, ToolError> {
        let call = call::Call::check(input)?;
        let connection = self.connections.choose(call.connection_id())?;
        Ok(call.make(self, &connection).await?.invocation)
    }

    async fn read_target_application_logs(&self, filter: LogFilter, _: &Caller) -> Result<Page<LogRecord>, ToolError> {
        capture::logs(self, filter).await
    }

    async fn get_last_sql_statements(&self, filter: RecordFilter, _: &Caller) -> Result<Page<SqlRecord>, ToolError> {
        capture::sql(self, filter).await
    }

    async fn get_snapshot(&self, _: NoInput, _: &Caller) -> Result<Snapshot, ToolError> {
        let connections = self.connections.all();
        Ok(Snapshot {
            project: overview::project(self).await,
            connections: connections.iter().map(|connection| connection.describe()).collect(),
            operations: self.history.operations(),
            runs: self.history.runs(),
            records: connections.iter().map(|connection| connection.capture.recent()).collect(),
        })
    }
}
