//! The MCP resources: two views of one diagnosis.

use hotproof_api::debug::Diagnosis;
use rmcp::{
    ErrorData,
    model::{ReadResourceResult, Resource, ResourceContents},
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{backends::Backends, prose};

const TOOL: &str = "jdwp_diagnose";
const DIAGNOSE: &str = "jdwp://diagnose";
const JVMS: &str = "jdwp://jvms";

pub fn list() -> Vec<Resource> {
    let resource = |uri, name, about| Resource::new(uri, name).with_description(about).with_mime_type("text/plain");
    vec![
        resource(DIAGNOSE, "diagnose", "The debugger's connection, breakpoints and recent events, and local JVMs."),
        resource(JVMS, "jvms", "Local JVMs with their debug ports."),
    ]
}

pub async fn read(uri: &str, backends: &Backends) -> Result<ReadResourceResult, ErrorData> {
    if uri != DIAGNOSE && uri != JVMS {
        let message = format!("There is no resource {uri}. Read {DIAGNOSE} or {JVMS}.");
        return Err(ErrorData::resource_not_found(message, Some(json!({"uri": uri}))));
    }
    let reply = backends.call(TOOL, Value::Null, |_| ()).await;
    let whole = prose::render(TOOL, &reply).unwrap_or_default();
    let text = match reply.output.as_ref().and_then(|output| Diagnosis::deserialize(output).ok()) {
        None => return Err(ErrorData::internal_error(whole, None)),
        // The backend gives out a notice once, so the narrower view must pass it on too.
        Some(diagnosis) if uri == JVMS => prose::local_jvms(&diagnosis, &reply.notices),
        Some(_) => whole,
    };
    Ok(ReadResourceResult::new(vec![ResourceContents::text(text, uri)]))
}
