//! What calls reuse: saved calls, pre/post scripts, and a connection's headers and class loader.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use specta::Type;

use crate::{ConnectionId, EpochMillis, connection::ClassLoader, run::RunInput};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
pub struct NameInput {
    /// The name, as listed.
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
pub struct SaveCallInput {
    /// Its name.
    pub name: String,
    /// Parameters of run_and_invoke.
    #[specta(type = RunInput)]
    pub input: Map<String, Value>,
    /// What it shows.
    pub description: Option<String>,
    /// Replace a call of that name.
    pub overwrite: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct SavedCall {
    pub name: String,
    pub description: Option<String>,
    pub file: String,
    /// Only the parameters that were given, less those that name one run of a JVM, such as pid.
    #[specta(type = RunInput)]
    pub input: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SavedCallList {
    pub count: u32,
    pub calls: Vec<SavedCall>,
    /// Files that cannot be used, each with the reason.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct DeletedCall {
    pub name: String,
    pub file: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ScriptInfo {
    pub name: String,
    pub file: String,
    pub size_bytes: u32,
    pub modified_at: EpochMillis,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ScriptList {
    pub count: u32,
    pub scripts: Vec<ScriptInfo>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Script {
    #[serde(flatten)]
    pub info: ScriptInfo,
    pub content: String,
    /// The MD5 of the content.
    pub identity: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConfigureInput {
    /// Which JVM; needed when several are connected.
    pub connection_id: Option<ConnectionId>,
    /// Replaces the headers that every call gets.
    pub headers: Option<BTreeMap<String, String>>,
    /// The default class loader; "application" resets it.
    pub class_loader_identity: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Configured {
    pub connection_id: ConnectionId,
    /// With masked values, as are projectHeaders.
    pub headers: BTreeMap<String, String>,
    /// From `.hotproof/settings.json`.
    pub project_headers: BTreeMap<String, String>,
    pub default_class_loader: Option<ClassLoader>,
    pub class_loaders: Vec<LoaderInfo>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LoaderInfo {
    #[serde(flatten)]
    pub loader: ClassLoader,
    pub parent: Option<String>,
    /// How many loaded classes it defined.
    pub classes: u32,
    /// The jar or folder of one of them.
    pub location: Option<String>,
}
