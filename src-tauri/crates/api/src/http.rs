//! A request to the target's own web server, and its answer.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
pub struct HttpRequest {
    /// Default GET, or POST with form or body.
    pub method: Option<String>,
    /// With context path and query. http://localhost:PORT/… chooses among the JVM's ports.
    #[serde(default)]
    pub path: String,
    pub headers: Option<BTreeMap<String, String>>,
    /// Fields, sent URL-encoded.
    pub form: Option<BTreeMap<String, String>>,
    /// Text or JSON.
    pub body: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct HttpResponse {
    pub status: u16,
    /// By lower-case name.
    pub headers: BTreeMap<String, Vec<String>>,
    /// Null when it is not text.
    pub body: Option<String>,
    /// The size of the whole body.
    pub body_bytes: u32,
    /// `body` is only its start.
    pub truncated: bool,
}
