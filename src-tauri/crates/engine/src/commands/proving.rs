//! Reloading, and proving an edit.

use hotproof_api::{
    Caller, ToolError,
    command::ProvingCommands,
    run::{Run, RunInput},
    swap::{Operation, OperationInput, ReloadInput, Reloaded, RevertInput},
};

use crate::{Engine, prove, swap};

impl ProvingCommands for Engine {
    async fn run_and_invoke(&self, input: RunInput, caller: &Caller) -> Result<Run, ToolError> {
        prove::run(self, input, caller).await
    }

    async fn compile_and_reload_modified_files(
        &self,
        input: ReloadInput,
        caller: &Caller,
    ) -> Result<Reloaded, ToolError> {
        swap::reload_modified_files(self, input, caller).await.map(Reloaded)
    }

    async fn revert_hotswap(&self, input: RevertInput, caller: &Caller) -> Result<Reloaded, ToolError> {
        swap::revert(self, input, caller).await.map(Reloaded)
    }

    async fn get_hotswap_operation(&self, input: OperationInput, _: &Caller) -> Result<Operation, ToolError> {
        swap::operation(self, &input.operation_id).await
    }
}
