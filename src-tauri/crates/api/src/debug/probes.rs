//! Fast probes, which run inside the target.

use super::{Breakpoint, BreakpointId, Suspend};

inputs! {
    FastLogpointInput {
        /// Binary name of the class.
        class_name: String,
        /// Line in the source file.
        line_number: i32,
        /// Java expression or block to record.
        expression: String,
        /// Boolean Java expression or block.
        condition: Option<String>,
        /// The user has agreed, after seeing the briefing.
        user_approved: Option<bool>,
        /// Records kept between reads: a power of two from 16 to 65536. Default 4096.
        buffer_size: Option<i32>,
        /// Load and initialise the class now. Needs a stop.
        force_load: Option<bool>,
    }

    FastBreakpointInput {
        /// Binary name of the class.
        class_name: String,
        /// Line in the source file.
        line_number: i32,
        /// Boolean Java expression or block, run unsynchronised on the program's threads.
        condition: String,
        /// The user has agreed, after seeing the briefing.
        user_approved: Option<bool>,
        /// all (default) or thread.
        suspend_policy: Option<Suspend>,
        /// Default true. Repeating the call arms it again.
        stop_once: Option<bool>,
        /// Load and initialise the class now. Needs a stop.
        force_load: Option<bool>,
        /// Expression or block evaluated before anything is suspended, and shown with the stop.
        capture: Option<String>,
    }

    RestoreInput {
        /// A probe that jdwp_overview lists as RECOVERED.
        id: BreakpointId,
        /// The user has agreed, after seeing the briefing.
        user_approved: Option<bool>,
    }
}

outputs! {
    #[derive(Default)]
    Probed {
        /// What the call would do. It has done nothing, for want of `userApproved`.
        consent_required: Option<String>,
        breakpoint_id: Option<BreakpointId>,
        breakpoint: Option<Breakpoint>,
        /// The classes that have their own code again.
        restored: Vec<String>,
    }
}
