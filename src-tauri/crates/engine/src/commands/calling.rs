//! Calling methods.

use hotproof_api::{
    Caller, ToolError,
    call::{FollowInput, Followed, Invocation, InvokeInput},
    command::CallingCommands,
    connection::NoInput,
    saved::{
        ConfigureInput, Configured, DeletedCall, NameInput, SaveCallInput, SavedCall, SavedCallList, Script, ScriptList,
    },
};

use crate::{
    Engine,
    call::{self, headers, saved, scripts},
    connection::attach,
};

impl CallingCommands for Engine {
    async fn invoke_java_method(&self, input: InvokeInput, caller: &Caller) -> Result<Invocation, ToolError> {
        let call = call::Call::check(self, saved::replayed_method(self, input)?)?;
        let connection = attach::with_agent(self, self.connections.choose(call.connection_id())?, caller).await?;
        let edit = connection.ledger.lock().judged().cloned();
        Ok(call.make(self, &connection, edit, caller).await?.invocation)
    }

    async fn get_invocation(&self, input: FollowInput, caller: &Caller) -> Result<Followed, ToolError> {
        call::follow(self, input, caller).await
    }

    async fn list_method_around_scripts(&self, _: NoInput, _: &Caller) -> Result<ScriptList, ToolError> {
        Ok(scripts::list(self))
    }

    async fn get_method_around_script(&self, input: NameInput, _: &Caller) -> Result<Script, ToolError> {
        scripts::get(self, &input.name)
    }

    async fn save_call(&self, input: SaveCallInput, caller: &Caller) -> Result<SavedCall, ToolError> {
        Ok(saved::shown_to(caller, saved::save(self, input)?))
    }

    async fn list_saved_calls(&self, _: NoInput, caller: &Caller) -> Result<SavedCallList, ToolError> {
        Ok(saved::list(self, caller))
    }

    async fn delete_saved_call(&self, input: NameInput, _: &Caller) -> Result<DeletedCall, ToolError> {
        saved::delete(self, input.name)
    }

    async fn configure_connection(&self, input: ConfigureInput, _: &Caller) -> Result<Configured, ToolError> {
        let connection = self.connections.choose(input.connection_id.as_ref())?;
        headers::configure(self, &connection, input).await
    }
}
