//! Attaching, the event history, and diagnosis.

use super::{Breakpoint, BreakpointId, Stop, ThreadRef};
use crate::{ConnectionId, EpochMillis};

inputs! {
    OnConnection {}

    WaitForAttachInput {
        /// Default localhost.
        host: Option<String>,
        /// Default: --port, else JVM_JDWP_PORT, else 5005.
        port: Option<u16>,
        /// Default 30000.
        timeout_ms: Option<i32>,
        /// Accept only a new JVM that waits at VM start.
        require_vm_start: Option<bool>,
    }

    ConnectInput {
        /// Default localhost.
        host: Option<String>,
        /// Default: --port, else JVM_JDWP_PORT, else 5005.
        port: Option<u16>,
        /// Send the agent in through this port, for a JVM that is not local.
        load_agent: Option<bool>,
    }

    EventsInput {
        /// How many. Default 20, at most 100.
        count: Option<i32>,
        /// Only entries before this number, to page back.
        before: Option<u32>,
        /// Only those of this breakpoint.
        breakpoint_id: Option<BreakpointId>,
    }

    DiagnoseInput {
        /// Also ask JVMs for a debug port that their command line does not show. They can notice.
        inspect_all: Option<bool>,
    }
}

choices! {
    AttachStatus in "snake_case" { Attached, StillWaiting, NotFresh, }

    EventType in "SCREAMING_SNAKE_CASE" {
        Breakpoint, Step, Exception, Logpoint, ExceptionLog, FieldAccess, FieldModification, FieldLogpoint,
        ClassPrepare, ChainArmed, ChainDisarmed, ChainBroken, Reconnect, VmStart, VmDeath, StepInterrupted,
        ConditionError, LogpointError, BreakpointSuppressed, ExceptionSuppressed, FieldSuppressed,
        EvaluationCompletedLate, EvaluationUnblocked, EventCancelled,
        FastBreakpoint, FastLogpoint, FastLogpointDropped, FastProbeError,
    }
}

outputs! {
    DebugJvm {
        pid: String,
        display_name: String,
        java_version: Option<String>,
        /// 0 when the JVM chose a free one, and it was not asked which.
        debug_port: Option<u16>,
        connection_id: Option<ConnectionId>,
    }

    Attachment {
        status: AttachStatus,
        address: String,
        /// Why it is not attached, or not fresh.
        reason: Option<String>,
        connection_id: Option<ConnectionId>,
        vm: Option<VmVersion>,
        /// The stop at VM start, when the JVM waits there.
        stop: Option<Stop>,
        /// Those kept from before, as they stand in this JVM.
        breakpoints: Vec<Breakpoint>,
        /// Listed when nothing answered.
        local_jvms: Vec<DebugJvm>,
    }

    VmVersion {
        name: String,
        version: String,
    }

    /// What a reset, or a disconnect, has removed.
    Dropped {
        breakpoints: u32,
        watchers: u32,
        marks: u32,
        stops: u32,
        events: u32,
        detached: bool,
        /// Another client is connected, so only the caller's own went.
        shared: bool,
    }

    HistoryEntry {
        number: u32,
        /// Counts attaches.
        session: u32,
        event_type: EventType,
        summary: String,
        time: EpochMillis,
        breakpoint_id: Option<BreakpointId>,
        thread_id: Option<ThreadRef>,
    }

    Events {
        events: Vec<HistoryEntry>,
        /// Earlier matches that this reply leaves out.
        earlier: u32,
        /// Entries that the full history has lost.
        dropped: u32,
    }

    EventsCleared {
        cleared: u32,
    }

    SessionHealth {
        connection_id: Option<ConnectionId>,
        address: Option<String>,
        /// Null when the JVM did not answer.
        vm: Option<VmVersion>,
        round_trip_micros: Option<u32>,
        problem: Option<String>,
        stops: u32,
        unseen_stops: u32,
        /// The threads that an evaluation is using.
        busy_threads: Vec<ThreadRef>,
        breakpoints: Vec<Breakpoint>,
        events: Vec<HistoryEntry>,
        class_path: Vec<String>,
        class_path_entries: u32,
    }

    Diagnosis {
        version: String,
        backend_pid: u32,
        project: String,
        source_files: u32,
        clients: Vec<String>,
        /// Null when no debugger is attached and none was.
        session: Option<SessionHealth>,
        local_jvms: Vec<DebugJvm>,
    }
}
