//! The places at which the agent counts.

use serde::{Deserialize, Serialize};

/// One piece of an edit. It has run when any of its probes has fired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The instruction on whose line it is shown.
    pub anchor: usize,
    pub probes: Vec<Probe>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    /// An instruction of the new code.
    pub index: usize,
    #[serde(flatten)]
    pub when: When,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "when", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum When {
    /// The method is entered.
    Entry,
    /// The instruction is about to run.
    Before,
    /// It has run, and the next one follows.
    After,
    /// It jumps.
    Taken,
    /// It switches on this value.
    Case { key: i32 },
    /// It switches on none of these.
    Default { keys: Vec<i32> },
}

impl Probe {
    pub const ENTRY: Probe = Probe { index: 0, when: When::Entry };
}

impl Change {
    pub(super) fn before(index: usize) -> Change {
        Change { anchor: index, probes: vec![Probe { index, when: When::Before }] }
    }
}
