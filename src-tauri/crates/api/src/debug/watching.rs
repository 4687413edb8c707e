//! What a window shows of the debugger, and what it keeps between runs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Breakpoint, BreakpointId, ObjectRef, StopCause, Suspend, ThreadRef, Watcher};
use crate::ConnectionId;

crate::scalar::number_id!(
    /// One stop in one session with a JVM.
    StopId
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum KeptTarget {
    /// A line of a file in the project, which it follows through edits.
    Line { file: String, line: i32, lambda: Option<u32> },
    /// A line in a library's source.
    #[serde(rename_all = "camelCase")]
    ClassLine { class_name: String, line: i32, lambda: Option<u32> },
    #[serde(rename_all = "camelCase")]
    Method { class_name: String, method_name: String },
    #[serde(rename_all = "camelCase")]
    Exception { class_name: String, caught: bool, uncaught: bool, thrown_in: String, not_thrown_in: String },
    #[serde(rename_all = "camelCase")]
    Field { class_name: String, field_name: String, mode: String, exclude_constructors: bool },
}

/// A breakpoint of the person's. It belongs to the project, and is set in every JVM while a window is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct KeptBreakpoint {
    /// 0 for one that is not kept yet.
    pub key: u32,
    pub enabled: bool,
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub target: KeptTarget,
    pub suspend_policy: Suspend,
    /// Empty for none.
    pub condition: String,
    /// Where it is not empty, it is recorded in place of stopping.
    pub expression: String,
    pub hit_count: Option<u32>,
    /// The key of the breakpoint that must be hit first.
    pub after: Option<u32>,
    pub one_shot: bool,
}

/// Each part that is given is applied.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
pub struct KeepInput {
    /// Breakpoints to add, or to put in place of those with the same keys.
    pub put: Option<Vec<KeptBreakpoint>>,
    /// The keys of breakpoints to remove.
    pub remove: Option<Vec<u32>>,
    /// Whether all of them are off for now.
    pub muted: Option<bool>,
    /// The whole list of watches.
    pub watches: Option<Vec<String>>,
}

inputs! {
    ViewStopInput {
        /// From the workbench's list of stops.
        stop_id: StopId,
    }

    ObjectMembersInput {
        /// From Object#N.
        object_id: ObjectRef,
    }
}

outputs! {
    #[derive(Default)]
    Workbench {
        /// Rises with each change, for one backend.
        revision: u32,
        desks: Vec<DeskState>,
        kept: Vec<KeptBreakpoint>,
        muted: bool,
        watches: Vec<String>,
        /// Why breakpoints and watches are not being stored.
        problem: Option<String>,
        /// The files that an editor has read of late. A stamp changes when its file does.
        stamps: Vec<FileStamp>,
    }

    FileStamp {
        file: String,
        stamp: String,
    }

    /// The debugger's side of one JVM.
    #[derive(Default)]
    DeskState {
        /// None while its breakpoints wait for a first JVM.
        connection_id: Option<ConnectionId>,
        attached: bool,
        /// Counts attaches. Ids of stops, threads and objects hold for one.
        session: u32,
        /// Oldest first.
        stops: Vec<StandingStop>,
        /// The threads that a client has suspended by hand.
        held_threads: Vec<ThreadRef>,
        /// The threads that are running an evaluation.
        busy_threads: Vec<ThreadRef>,
        breakpoints: Vec<Breakpoint>,
        watchers: Vec<Watcher>,
        placements: Vec<Placement>,
        mark_labels: Vec<String>,
        /// The number of the newest entry in its history.
        last_event: u32,
    }

    StandingStop {
        stop_id: StopId,
        thread_id: ThreadRef,
        thread_name: String,
        cause: StopCause,
        breakpoint_id: Option<BreakpointId>,
        all_threads: bool,
        /// The client whose breakpoint or step it is.
        owner: Option<String>,
        by_window: bool,
    }

    /// What became of a kept breakpoint at one desk.
    Placement {
        key: u32,
        breakpoint_id: Option<BreakpointId>,
        problem: Option<String>,
    }

    ObjectMembers {
        members: Vec<ObjectMember>,
    }

    ObjectMember {
        name: String,
        /// None for a field.
        parameter_types: Option<Vec<String>>,
        type_name: String,
    }
}
