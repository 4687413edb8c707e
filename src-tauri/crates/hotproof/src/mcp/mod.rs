//! `hotproof mcp`: the command table as MCP tools, over standard input and output.

mod offer;
mod resources;
mod stdio;

use std::path::PathBuf;

use hotproof_api::{Reply, ToolError, backend::ClientKind};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult, ErrorCode,
        Implementation, ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
        ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use serde_json::Value;
use tokio::sync::mpsc;

pub use self::offer::{Offer, public_commands};
use crate::{backends::Backends, debug_port::DebugPort, envelope::envelope, prose};

const PROGRESS_BACKLOG: usize = 64;
/// The methods that take parameters. The library takes one whose parameters are malformed for an unknown method.
const METHODS: [&str; 5] = ["initialize", "tools/list", "tools/call", "resources/list", "resources/read"];

/// Serves until standard input closes.
pub async fn run(project: PathBuf, offer: Offer, port: Option<u16>) -> Result<(), ToolError> {
    let failed = |error: &dyn std::error::Error| ToolError::internal(format!("The MCP session failed: {error}."));
    let server = Server { backends: Backends::new(project, ClientKind::Mcp, DebugPort::new(port)), offer };
    match server.serve(stdio::Stdio::open()).await {
        Ok(session) => session.waiting().await.map(drop).map_err(|error| failed(&error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(failed(&error)),
    }
}

struct Server {
    backends: Backends,
    offer: Offer,
}

impl Server {
    /// Every progress notification is out before this returns: none may follow the reply.
    async fn call_with_progress(&self, name: &str, input: Value, context: &RequestContext<RoleServer>) -> Reply {
        if let Err(refusal) = self.offer.admit(name) {
            return refusal.into();
        }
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
        let tools = ServerCapabilities::builder().enable_tools();
        ServerConfig::new(if self.offer.has_debugger() { tools.enable_resources().build() } else { tools.build() })
            .with_server_info(Implementation::new("hotproof", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.offer.instructions())
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        check_first(page)?;
        Ok(ListToolsResult::with_all_items(self.offer.tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.offer.check_known(&request.name)?;
        let calling = self.call_with_progress(&request.name, request.arguments.unwrap_or_default().into(), &context);
        let Some(reply) = context.ct.run_until_cancelled(calling).await else {
            return Err(ErrorData::internal_error("The request was cancelled.", None));
        };
        let result = if reply.error.is_some() { CallToolResult::structured_error } else { CallToolResult::structured };
        let mut result = result(envelope(&request.name, &reply));
        if let Some(text) = prose::render(&request.name, &reply) {
            result.content = vec![ContentBlock::text(text)];
        }
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        check_first(page)?;
        Ok(ListResourcesResult::with_all_items(if self.offer.has_debugger() { resources::list() } else { Vec::new() }))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if !self.offer.has_debugger() {
            let message = "This server has no resources, because it was started with --tools workflow.";
            return Err(ErrorData::resource_not_found(message, None));
        }
        resources::read(&request.uri, &self.backends).await.map(Into::into)
    }

    async fn on_custom_request(
        &self,
        CustomRequest { method, .. }: CustomRequest,
        _context: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(if METHODS.contains(&method.as_str()) {
            ErrorData::invalid_params(format!("The params of {method} do not have the form that MCP gives them."), None)
        } else {
            ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("There is no method {method}."), None)
        })
    }
}

/// Every list fits on one page, so no cursor is one of ours.
fn check_first(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page.and_then(|page| page.cursor) {
        Some(_) => Err(ErrorData::invalid_params("This list has one page. Ask for it without a cursor.", None)),
        None => Ok(()),
    }
}
