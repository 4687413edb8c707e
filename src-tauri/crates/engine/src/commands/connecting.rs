//! Finding JVMs and connecting to them.

use hotproof_api::{
    Caller, ToolError,
    command::ConnectingCommands,
    connection::{AttachInput, Attached, ConnectionList, DebugToolsInput, JvmList, NoInput, Status},
};

use crate::{
    Engine,
    connection::{attach, debugtools, overview},
    work::count,
};

impl ConnectingCommands for Engine {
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

    async fn connect_debug_tools_agent(&self, input: DebugToolsInput, caller: &Caller) -> Result<Attached, ToolError> {
        debugtools::connect(self, input, caller).await
    }

    async fn list_debug_tools_connections(&self, _: NoInput, _: &Caller) -> Result<ConnectionList, ToolError> {
        let connections = overview::open_connections(self).await;
        Ok(ConnectionList { count: count(connections.len()), connections })
    }
}
