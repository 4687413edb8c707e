//! Finding what to call.

use hotproof_api::{
    Caller, ToolError,
    command::FindingCommands,
    finding::{ArgsTemplate, TemplateInput, UrlMatches, UrlQuery},
};

use crate::Engine;

impl FindingCommands for Engine {
    async fn search_http_url(&self, _: UrlQuery, _: &Caller) -> Result<UrlMatches, ToolError> {
        Err(ToolError::internal("This tool is not built yet."))
    }

    async fn generate_method_args_template(&self, _: TemplateInput, _: &Caller) -> Result<ArgsTemplate, ToolError> {
        Err(ToolError::internal("This tool is not built yet."))
    }
}
