//! The timed tree of what a call ran.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct TraceOptions {
    pub trace_method: Option<bool>,
    pub trace_max_depth: Option<i32>,
    pub trace_my_batis: Option<bool>,
    #[serde(rename = "traceSQL")]
    pub trace_sql: Option<bool>,
    pub trace_skip_start_get_set_check_box: Option<bool>,
    pub trace_business_package_regexp: Option<String>,
    pub trace_ignore_package_regexp: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    /// The method that was called.
    pub root: TraceNode,
    /// Calls and statements that the limit on a tree's size left out.
    pub dropped: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TraceKind {
    Method,
    /// A MyBatis mapper's method.
    Mapper,
    Sql,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TraceNode {
    pub kind: TraceKind,
    /// `a.b.Orders.list`, or the statement with its values filled in.
    pub name: String,
    /// Set where it is not the parent's.
    pub thread: Option<String>,
    /// Since the call began.
    #[specta(type = specta_typescript::Number)]
    pub start_millis: f64,
    /// Summed over `calls`.
    #[specta(type = specta_typescript::Number)]
    pub duration_millis: f64,
    /// Over 1 where calls of one method in a row, none with children, are shown as one.
    pub calls: u32,
    /// The class of what it threw, or a statement's error.
    pub thrown: Option<String>,
    pub children: Vec<TraceNode>,
}
