//! What differs between a call before a swap and the same call after it.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::InvocationId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// How often the method ran, and what differs.
    pub summary: String,
    /// The call before the swap; null when there was none.
    pub before_invocation_id: Option<InvocationId>,
    /// Each of these three is null when it could not be compared.
    pub result: Option<Compared>,
    pub logs: Option<Compared>,
    pub sql: Option<Compared>,
    /// What else may have made a difference, or hidden one.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Compared {
    pub same: bool,
    /// The lines that differ, with a few around them.
    pub rows: Vec<Row>,
    /// Differing lines that did not fit.
    pub omitted: u32,
}

/// A line on both sides. It is null on the side that lacks it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Row {
    pub before: Option<String>,
    pub after: Option<String>,
    /// Equal lines above this one that are left out.
    pub skipped: u32,
}
