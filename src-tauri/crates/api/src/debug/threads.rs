//! Threads, their frames, locks and source.

use std::fmt;

use super::{Mark, Variable};

crate::scalar::number_id!(
    /// A thread of one JVM. Threads and objects share their ids, and none is given out twice.
    ThreadRef
);

inputs! {
    ThreadsInput {
        /// Also the JVM's and the test runner's own threads.
        include_system_threads: Option<bool>,
        /// Also virtual threads that are not stopped. The JVM pauses to find them.
        include_virtual_threads: Option<bool>,
        /// Also the top frame of each, and the lock that it waits for.
        verbose: Option<bool>,
        /// Only names that hold this text.
        filter: Option<String>,
    }

    LocksInput {
        /// Also the JVM's and the test runner's own threads.
        include_system_threads: Option<bool>,
    }

    StackInput {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Default 10.
        max_frames: Option<i32>,
        /// Also test-runner and reflection frames.
        include_noise: Option<bool>,
        /// Start at this frame.
        start_frame: Option<u32>,
    }

    FrameChoice {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Default 0, the top.
        frame_index: Option<u32>,
    }

    ThreadChoice {
        /// The thread's id.
        thread_id: ThreadRef,
    }

    CancelInput {
        /// Default: the only thread with a running evaluation.
        thread_id: Option<ThreadRef>,
    }

    SourceInput {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Default 0, the top.
        frame_index: Option<u32>,
        /// A class, in place of a frame.
        class_name: Option<String>,
        /// The line to centre on. Default: the frame's.
        line_number: Option<u32>,
        /// Lines on each side. Default 10, at most 100.
        context_lines: Option<u32>,
    }
}

choices! {
    ThreadState in "SCREAMING_SNAKE_CASE" { Running, Sleeping, Blocked, Waiting, Ended, }
}

outputs! {
    Place {
        class_name: String,
        /// Null in a frame that still runs the code from before a swap.
        method_name: Option<String>,
        line: Option<u32>,
    }

    Frame {
        /// Its true depth, whatever frames are folded.
        index: u32,
        at: Place,
    }

    /// A lock that a thread cannot get.
    Blocked {
        thread_id: ThreadRef,
        thread_name: String,
        /// The monitor, or the synchroniser of a java.util.concurrent lock.
        lock: String,
        owner_id: Option<ThreadRef>,
        owner_name: Option<String>,
        at: Option<Place>,
    }

    Thread {
        thread_id: ThreadRef,
        name: String,
        state: ThreadState,
        suspended: bool,
        is_virtual: bool,
        /// Known while it is suspended.
        frame_count: Option<u32>,
        at: Option<Place>,
        blocked: Option<Blocked>,
    }

    Threads {
        threads: Vec<Thread>,
        system_threads: u32,
        /// Matches beyond the most that one reply lists.
        omitted: u32,
    }

    Stack {
        thread_id: ThreadRef,
        thread_name: String,
        frames: Vec<Frame>,
        frame_count: u32,
        /// The first frame that this reply did not get to.
        next_frame: Option<u32>,
        /// The thread was paused for this look alone, and runs on.
        running: bool,
        /// What it waits for, then what that lock's owner waits for, and so on.
        blocked: Vec<Blocked>,
    }

    Locals {
        at: Place,
        variables: Vec<Variable>,
        marks: Vec<Mark>,
        notes: Vec<String>,
    }

    Locks {
        blocked: Vec<Blocked>,
        /// Each cycle, by thread name.
        deadlocks: Vec<Vec<String>>,
    }

    ThreadHeld {
        thread_id: ThreadRef,
        thread_name: String,
        /// False when it was so already.
        changed: bool,
        suspended: bool,
    }

    Cancelled {
        thread_id: ThreadRef,
        ended: bool,
        /// What keeps the call from ending.
        blocked: Option<String>,
    }

    Source {
        /// A path in the project, or a file in a jar.
        origin: String,
        first_line: u32,
        lines: Vec<String>,
        current_line: Option<u32>,
        warning: Option<String>,
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.class_name, self.method_name.as_deref().unwrap_or("(old code)"))?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}

impl fmt::Display for Blocked {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Thread {} waits for {}", self.thread_name, self.lock)?;
        match self.owner_name.as_ref().zip(self.owner_id) {
            Some((name, id)) => write!(out, ", which thread {name} (ID={id}) holds."),
            None => out.write_str("."),
        }
    }
}
