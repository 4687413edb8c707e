//! Starting programs.

use hotproof_api::{
    Caller, ToolError,
    command::LaunchingCommands,
    connection::NoInput,
    launch::{
        ConfigurationFilter, ConfigurationList, ConsoleInput, ControlInput, Controlled, LaunchInput, Launched,
        ProgramConsole,
    },
    testing::TestList,
};

use crate::{Engine, launch};

impl LaunchingCommands for Engine {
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

    async fn control_launched_program(&self, _: ControlInput, _: &Caller) -> Result<Controlled, ToolError> {
        Err(ToolError::internal("This tool is not built yet."))
    }

    async fn read_program_console(&self, _: ConsoleInput, _: &Caller) -> Result<ProgramConsole, ToolError> {
        Err(ToolError::internal("This tool is not built yet."))
    }

    async fn list_tests(&self, _: NoInput, _: &Caller) -> Result<TestList, ToolError> {
        Err(ToolError::internal("This tool is not built yet."))
    }
}
