//! Breakpoints of every kind, their chains and watchers.

use super::{Mark, ObjectRef, Place, ThreadRef};

crate::scalar::number_id!(
    /// One id space for breakpoints of every kind.
    BreakpointId
);

choices! {
    Suspend in "lowercase" { All, Thread, None, }

    BreakpointKind in "snake_case" {
        Breakpoint, ExceptionBreakpoint, FieldBreakpoint, Logpoint, FastBreakpoint, FastLogpoint,
    }

    BindingState in "SCREAMING_SNAKE_CASE" { Bound, Pending, Failed, Recovered, }
}

inputs! {
    #[derive(Default)]
    BreakpointInput {
        /// Binary name of the class. The outer class also covers those nested in it.
        class_name: Option<String>,
        /// The source file's path or name, in place of className.
        file: Option<String>,
        /// Line in the source file.
        line_number: Option<i32>,
        /// Stop at the start of this method, in place of lineNumber.
        method_name: Option<String>,
        /// Only the Nth lambda on the line; 0 for none of them.
        lambda: Option<u32>,
        /// Default all. none only records hits.
        suspend_policy: Option<Suspend>,
        /// Boolean Java expression or block.
        condition: Option<String>,
        /// Stop from the Nth hit on.
        hit_count: Option<u32>,
        /// Stay off until that breakpoint is hit.
        trigger_breakpoint_id: Option<BreakpointId>,
        /// With a trigger: go off again after each hit.
        one_shot: Option<bool>,
        /// Load and initialise the class now. Needs a stop.
        force_load: Option<bool>,
    }

    LogpointInput {
        /// Binary name of the class.
        class_name: Option<String>,
        /// The source file's path or name, in place of className.
        file: Option<String>,
        /// Line in the source file.
        line_number: i32,
        /// Only the Nth lambda on the line; 0 for none of them.
        lambda: Option<u32>,
        /// Java expression or block to record.
        expression: String,
        /// Boolean Java expression or block.
        condition: Option<String>,
        /// Load and initialise the class now. Needs a stop.
        force_load: Option<bool>,
    }

    ExceptionInput {
        /// The exception's type; subtypes match. Required.
        class_name: Option<String>,
        /// The same as className.
        exception_class: Option<String>,
        /// Match throws that have a handler. Default true.
        caught: Option<bool>,
        /// Match throws that have none. Default true.
        uncaught: Option<bool>,
        /// Boolean Java expression or block, with $exception.
        condition: Option<String>,
        /// Only throws in this class; * may start or end it.
        thrown_in: Option<String>,
        /// Comma-separated patterns of throwing classes to skip.
        not_thrown_in: Option<String>,
        /// Stay off until that breakpoint is hit.
        trigger_breakpoint_id: Option<BreakpointId>,
        /// With a trigger: go off again after each hit.
        one_shot: Option<bool>,
        /// Load and initialise the class now. Needs a stop.
        force_load: Option<bool>,
    }

    FieldInput {
        /// Binary name of the class.
        class_name: String,
        /// The field to watch.
        field_name: String,
        /// access, modification or both.
        mode: String,
        /// Boolean Java expression or block, with $oldValue, $newValue, $object, $fieldName and $mode.
        condition: Option<String>,
        /// Only this thread.
        thread_filter_id: Option<ThreadRef>,
        /// Only this object.
        object_filter_id: Option<ObjectRef>,
        /// Ignore writes by the class's own constructors and static initialiser.
        exclude_constructors: Option<bool>,
        /// Stay off until that breakpoint is hit.
        trigger_breakpoint_id: Option<BreakpointId>,
        /// With a trigger: go off again after each hit.
        one_shot: Option<bool>,
        /// Load and initialise the class now. Needs a stop.
        force_load: Option<bool>,
    }

    BreakpointChoice {
        /// The breakpoint's id.
        breakpoint_id: BreakpointId,
    }

    DependencyInput {
        /// The breakpoint to gate.
        dependent_id: BreakpointId,
        /// The breakpoint whose hit opens the gate.
        trigger_id: BreakpointId,
        /// Go off again after each hit.
        one_shot: Option<bool>,
    }

    DependentChoice {
        /// The gated breakpoint.
        dependent_id: BreakpointId,
    }

    WatcherInput {
        /// The breakpoint's id.
        breakpoint_id: BreakpointId,
        /// Shown beside the result.
        label: String,
        /// Java expression or block.
        expression: String,
    }

    WatcherChoice {
        /// From jdwp_attach_watcher.
        watcher_id: String,
    }

    WatchInput {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// current_frame (default), or full_stack for each frame on a breakpoint's line.
        scope: Option<String>,
        /// Whose watchers to run in current_frame. Default: the breakpoint hit last.
        breakpoint_id: Option<BreakpointId>,
    }

    OverviewInput {
        /// Comma-separated: breakpoint, exception_breakpoint, field_breakpoint, logpoint, fast_logpoint,
        /// fast_breakpoint, watcher, mark. Default all.
        types: Option<String>,
        /// Text to find in class, label, expression or type.
        filter: Option<String>,
        /// Also show empty groups.
        show_empty: Option<bool>,
    }

    ClearInput {
        /// Comma-separated kinds, as in jdwp_overview, or all.
        types: String,
        /// Text to find in class, label, expression or type.
        filter: Option<String>,
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct ExceptionBreakpointInput {
    #[serde(flatten)]
    pub exception: ExceptionInput,
    /// thread (default) or all.
    pub suspend_policy: Option<Suspend>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema, specta::Type)]
pub struct ExceptionLogpointInput {
    #[serde(flatten)]
    pub exception: ExceptionInput,
    /// Java expression or block to record, with $exception.
    pub expression: String,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema, specta::Type)]
pub struct FieldLogpointInput {
    #[serde(flatten)]
    pub field: FieldInput,
    /// Java expression or block to record, with the condition's $ names.
    pub expression: String,
}

outputs! {
    BoundPlace {
        at: Place,
        /// Which lambda of its line this is, from 1.
        lambda: Option<u32>,
        /// More than 1 for the copies of a `finally` block, and for a class in several loaders.
        copies: u32,
    }

    Chain {
        trigger_id: BreakpointId,
        one_shot: bool,
        armed: bool,
    }

    Breakpoint {
        breakpoint_id: BreakpointId,
        kind: BreakpointKind,
        class_name: String,
        line: Option<u32>,
        /// What it waits for, in words: a line, method, exception or field, with its filters.
        target: String,
        state: BindingState,
        /// Why it is pending or has failed.
        reason: Option<String>,
        locations: Vec<BoundPlace>,
        source_line: Option<String>,
        suspend_policy: Suspend,
        condition: Option<String>,
        expression: Option<String>,
        hit_count: Option<u32>,
        hits: u32,
        false_conditions: u32,
        chain: Option<Chain>,
        /// The client that set it.
        owner: String,
        warnings: Vec<String>,
    }

    Watcher {
        watcher_id: String,
        breakpoint_id: BreakpointId,
        label: String,
        expression: String,
    }

    Watchers {
        watchers: Vec<Watcher>,
    }

    Watched {
        watcher: Watcher,
        frame_index: u32,
        value: Option<String>,
        error: Option<String>,
    }

    WatchResults {
        results: Vec<Watched>,
        /// Evaluating passed 20 s. The results go to the event history.
        still_running: Option<String>,
    }

    Overview {
        breakpoints: Vec<Breakpoint>,
        watchers: Vec<Watcher>,
        marks: Vec<Mark>,
        /// The kinds that were asked for and have no entry, when those are to be shown.
        empty: Vec<String>,
    }

    #[derive(Default)]
    Cleared {
        breakpoints: Vec<Breakpoint>,
        watchers: Vec<Watcher>,
        marks: Vec<Mark>,
        /// Breakpoints that depended on a cleared one, and are now on.
        armed: Vec<BreakpointId>,
        /// Matches that belong to other clients, and stay.
        kept: u32,
    }
}
