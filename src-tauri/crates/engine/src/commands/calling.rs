//! Calling methods.

use hotproof_api::{
    Caller, ToolError,
    call::{FollowInput, Followed, Invocation, InvokeInput},
    command::CallingCommands,
};

use crate::{Engine, call, connection::attach};

impl CallingCommands for Engine {
    async fn invoke_java_method(&self, input: InvokeInput, caller: &Caller) -> Result<Invocation, ToolError> {
        let call = call::Call::check(input)?;
        let connection = attach::with_agent(self, self.connections.choose(call.connection_id())?, caller).await?;
        let edit = connection.ledger.lock().judged().cloned();
        Ok(call.make(self, &connection, edit, caller).await?.invocation)
    }

    async fn get_invocation(&self, input: FollowInput, caller: &Caller) -> Result<Followed, ToolError> {
        call::follow(self, input, caller).await
    }
}
