//! JVMs behind a debug port.

use hotproof_api::{
    Caller, ToolError,
    command::RemoteCommands,
    connection::NoInput,
    debug::{RemoteInput, RemoteNameInput, RemoteTarget, RemoteTargetList, SaveRemoteInput},
};

use crate::{
    Engine,
    remote::{self, saved},
};

impl RemoteCommands for Engine {
    async fn attach_remote_jvm(&self, input: RemoteInput, caller: &Caller) -> Result<RemoteTarget, ToolError> {
        remote::attach_remote_jvm(self, input, caller).await
    }

    async fn list_remote_targets(&self, _: NoInput, _: &Caller) -> Result<RemoteTargetList, ToolError> {
        Ok(remote::list(self))
    }

    async fn save_remote_target(&self, input: SaveRemoteInput, _: &Caller) -> Result<RemoteTargetList, ToolError> {
        saved::save(self, input).map(|()| remote::list(self))
    }

    async fn delete_remote_target(&self, input: RemoteNameInput, _: &Caller) -> Result<RemoteTargetList, ToolError> {
        saved::delete(self, &input.name).map(|()| remote::list(self))
    }
}
