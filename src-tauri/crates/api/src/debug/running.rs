//! Stops, and letting the program run on.

use super::{BreakpointId, Frame, Mark, Place, ThreadRef, Variable};
use crate::InvocationId;

inputs! {
    WaitInput {
        /// Default 30000.
        timeout_ms: Option<i32>,
        /// Release, and wait for, this thread only.
        thread_id: Option<ThreadRef>,
        /// Run to this line, unless something else stops first.
        line_number: Option<i32>,
        /// The class of that line. Default: that of the current stop.
        class_name: Option<String>,
    }

    StepInput {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Wait up to 30 s, and return the stop.
        wait: Option<bool>,
    }

    StepIntoInput {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Wait up to 30 s, and return the stop.
        wait: Option<bool>,
        /// Enter this call of the line, and pass over the others and any proxy.
        method_name: Option<String>,
    }

    PopFrameInput {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Pops this frame and those above it. Default 0.
        frame_index: Option<u32>,
        /// false stays in the caller, before the call. Default true.
        reenter: Option<bool>,
    }

    ForceReturnInput {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Java expression to return; none for a void method.
        value: Option<String>,
    }

    ContextInput {
        /// Default 5.
        max_frames: Option<i32>,
        /// Also show the fields of this. Default true.
        include_this_fields: Option<bool>,
    }
}

choices! {
    StopCause in "snake_case" { Breakpoint, FieldBreakpoint, FastBreakpoint, Step, Exception, VmStart, }

    WaitStatus in "snake_case" {
        Stopped,
        /// The wait ran out.
        StillWaiting,
        /// The step has begun, and was not waited for.
        Stepping,
        /// A reset happened during the wait.
        NoEvent,
        VmDeath,
        VmGone,
    }
}

outputs! {
    StopSummary {
        thread_id: ThreadRef,
        thread_name: String,
        cause: StopCause,
        breakpoint_id: Option<BreakpointId>,
        /// Whether every thread is held, or this one alone.
        all_threads: bool,
        /// Null at VM start.
        at: Option<Place>,
    }

    Stop {
        summary: StopSummary,
        source_line: Option<String>,
        /// The exception, the field's values, or what a method has just returned.
        details: Vec<Variable>,
        /// For an exception: where it will be caught.
        catch_site: Option<Place>,
        frames: Vec<Frame>,
        frame_count: u32,
        locals: Vec<Variable>,
        this_fields: Vec<Variable>,
        marks: Vec<Mark>,
        notes: Vec<String>,
        /// The call of `invoke_java_method` that this thread works for.
        invocation_id: Option<InvocationId>,
        /// Further stops that wait to be presented.
        unseen_stops: u32,
    }

    Waited {
        status: WaitStatus,
        stop: Option<Stop>,
        /// Why nothing stopped.
        reasons: Vec<String>,
    }

    Resumed {
        stops: u32,
        holds: u32,
        /// These stay held.
        unseen: Vec<StopSummary>,
    }

    CurrentThread {
        stop: Option<StopSummary>,
        unseen_stops: u32,
    }
}
