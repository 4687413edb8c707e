//! Finding what to call: the handler of a URL, and the arguments of a method.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::ConnectionId;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct UrlQuery {
    /// Part of a mapping's path, or a concrete URL such as /orders/7?x=1.
    pub path: Option<String>,
    /// HTTP verb. Mappings that name none always match.
    pub method: Option<String>,
    /// Only this module.
    pub module_name: Option<String>,
    /// Default 50, at most 200.
    pub limit: Option<i32>,
    /// Only this JVM's live mappings.
    pub connection_id: Option<ConnectionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum MappingOrigin {
    /// Read from the sources; no connected JVM is known to serve it.
    Sources,
    /// A connected JVM serves it.
    Live,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct HttpMapping {
    /// The verb, or REQUEST for a mapping that takes any.
    pub method: String,
    /// With the context path.
    pub path: String,
    pub module_name: Option<String>,
    pub class_name: String,
    pub method_name: String,
    pub parameter_types: Vec<String>,
    /// `a.b.Class#method(java.lang.String,int)`.
    pub target_method_identity: String,
    /// The first sentence of its Javadoc, or its OpenAPI summary.
    pub comment: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub origin: MappingOrigin,
    pub connection_id: Option<ConnectionId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct UrlMatches {
    pub count: u32,
    /// Matches past the limit.
    pub omitted: u32,
    pub index_state: String,
    /// The best match first.
    pub items: Vec<HttpMapping>,
    /// What could not be read.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum GenParamType {
    Simple,
    Current,
    #[default]
    All,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct TemplateInput {
    /// Qualified name of the class.
    pub class_name: String,
    /// Name of the method.
    pub method_name: String,
    /// Parameter types in order, to choose among overloads.
    pub parameter_types: Option<Vec<String>>,
    /// Fields of objects: SIMPLE none, CURRENT own, ALL (default) inherited too.
    pub gen_param_type: Option<GenParamType>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ArgsTemplate {
    pub class_name: String,
    pub method_name: String,
    pub parameter_names: Vec<String>,
    pub parameter_types: Vec<String>,
    pub args_json: String,
    pub gen_param_type: GenParamType,
    pub file: String,
    pub line: u32,
}
