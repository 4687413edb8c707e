//! `hotproof mcp`: the command table as MCP tools, over standard input and output.

use std::path::PathBuf;

use hotproof_api::{Audience, COMMANDS, CommandSpec, Effect, Reply, ToolError, backend::ClientKind};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::{backends::Backends, envelope::envelope};

const INSTRUCTIONS: &str = "\
Hotproof proves that a Java edit works in the running program, with no restart.
1. Call get_debug_tools_status and follow its nextAction: attach_local_jvm for a running JVM, or \
execute_debug_tools_run_configuration to start one.
2. Edit the source files and save them. Do not build.
3. Call run_and_invoke with a method that reaches the edit. It compiles, swaps, calls, and returns the result with \
that call's logs and SQL.
4. Read data.verdict. Only PROVEN means that all of the edit ran. Otherwise data.reason, caveats and linesNotReached \
say what is missing: call again with arguments that reach it. Then check the result, for a verdict says which code \
ran, not that it is right.
Calls are real and their effects stay. A JVM takes changed method bodies; a new field, method or lambda needs a \
restart. A failure has error.hint and error.availableOptions.";

const PROGRESS_BACKLOG: usize = 64;

/// Serves until standard input closes.
pub async fn run(project: PathBuf) -> Result<(), ToolError> {
    let failed = |error: &dyn std::error::Error| ToolError::internal(format!("The MCP session failed: {error}."));
    let server = Server { backends: Backends::new(project, ClientKind::Mcp) };
    match server.serve(rmcp::transport::stdio()).await {
        Ok(session) => session.waiting().await.map(drop).map_err(|error| failed(&error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(failed(&error)),
    }
}

/// The commands that agents and the terminal may use.
pub fn public_commands() -> impl Iterator<Item = &'static CommandSpec> {
    COMMANDS.iter().filter(|command| command.audience == Audience::Everyone)
}

pub fn tools() -> Vec<Tool> {
    let tool = |command: &CommandSpec| {
        Tool::new(command.name, command.description.clone(), command.input_schema.clone())
            .with_annotations(ToolAnnotations::new().read_only(command.effect == Effect::Reads))
    };
    public_commands().map(tool).collect()
}

struct Server {
    backends: Backends,
}

impl Server {
    /// Every progress notification is out before this returns: none may follow the reply.
    async fn call_with_progress(&self, name: &str, input: Value, context: &RequestContext<RoleServer>) -> Reply {
        let (progress, mut messages) = mpsc::channel(PROGRESS_BACKLOG);
        let calling = self.backends.call(name, input, move |message| drop(progress.try_send(message.to_owned())));
        let notifying = async move {
            let Some(token) = context.meta.get_progress_token() else { return };
            let mut step = 0.0;
            while let Some(message) = messages.recv().await {
                step += 1.0;
                let notification = ProgressNotificationParam::new(token.clone(), step).with_message(message);
                context.peer.notify_progress(notification).await.ok();
            }
        };
        tokio::join!(calling, notifying).0
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("hotproof", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let calling = self.call_with_progress(&request.name, request.arguments.unwrap_or_default().into(), &context);
        let Some(reply) = context.ct.run_until_cancelled(calling).await else {
            return Err(ErrorData::internal_error("The request was cancelled.", None));
        };
        let result = if reply.error.is_some() { CallToolResult::structured_error } else { CallToolResult::structured };
        Ok(result(envelope(&request.name, &reply)).into())
    }
}
