//! Starting programs.

use hotproof_api::{
    Caller, ToolError,
    command::LaunchingCommands,
    launch::{ConfigurationFilter, ConfigurationList, LaunchInput, Launched},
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
}
