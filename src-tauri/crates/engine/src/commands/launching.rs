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

use crate::{Engine, launch, testing};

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
        launch::execute(self, input, caller).await
    }

    async fn control_launched_program(&self, input: ControlInput, caller: &Caller) -> Result<Controlled, ToolError> {
        launch::control(self, input, caller).await
    }

    async fn read_program_console(&self, input: ConsoleInput, caller: &Caller) -> Result<ProgramConsole, ToolError> {
        launch::read_console(self, input, caller).await
    }

    async fn list_tests(&self, _: NoInput, _: &Caller) -> Result<TestList, ToolError> {
        testing::list(self).await
    }
}
