//! Finding what to call.

use hotproof_api::{
    Caller, ToolError,
    command::FindingCommands,
    finding::{ArgsTemplate, TemplateInput, UrlMatches, UrlQuery},
};

use crate::{Engine, find};

impl FindingCommands for Engine {
    async fn search_http_url(&self, query: UrlQuery, _: &Caller) -> Result<UrlMatches, ToolError> {
        find::search(self, query).await
    }

    async fn generate_method_args_template(&self, input: TemplateInput, _: &Caller) -> Result<ArgsTemplate, ToolError> {
        find::template(self, input).await
    }
}
