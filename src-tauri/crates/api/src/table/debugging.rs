//! The debugger's tools.

#[doc(hidden)]
#[macro_export]
macro_rules! debugging_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Attaches the debugger to a JVM's debug port, at once or not at all.
            jdwp_connect($crate::debug::ConnectInput) -> $crate::debug::Attachment [Everyone, Connects, Prose];

            /// Tries a debug port until a JVM answers, as after `mvn test -Dmaven.surefire.debug`. A JVM that waits at
            /// VM start stays there: set breakpoints, then call jdwp_resume_until_event.
            jdwp_wait_for_attach($crate::debug::WaitForAttachInput) -> $crate::debug::Attachment
                [Everyone, Connects, Prose];

            /// Detaches, lets the program run, and drops breakpoints, marks and history.
            jdwp_disconnect($crate::debug::OnConnection) -> $crate::debug::Dropped [Everyone, Connects, Prose];

            /// Attaches again to the last address, also after a restart. Breakpoints keep their ids; marks, object ids
            /// and stops are lost.
            jdwp_reconnect($crate::debug::OnConnection) -> $crate::debug::Attachment [Everyone, Connects, Prose];

            /// Gives the JVM's name and version.
            jdwp_get_version($crate::debug::OnConnection) -> $crate::debug::VmVersion [Everyone, Reads, Prose];

            /// Reports on the server, the connection, breakpoints, recent events, and local JVMs with their debug
            /// ports.
            jdwp_diagnose($crate::debug::DiagnoseInput) -> $crate::debug::Diagnosis [Everyone, Reads, Prose];

            /// Adds a breakpoint on a line or method, by class or file. It waits for a class that is not loaded, and
            /// follows its line through a hot swap.
            jdwp_set_breakpoint($crate::debug::BreakpointInput) -> $crate::debug::Breakpoint
                [Everyone, Controls, Prose];

            /// Records an expression at each pass of a line, without stopping. Read the values with jdwp_get_events.
            jdwp_set_logpoint($crate::debug::LogpointInput) -> $crate::debug::Breakpoint [Everyone, Controls, Prose];

            /// Stops where an exception is thrown, before it unwinds.
            jdwp_set_exception_breakpoint($crate::debug::ExceptionBreakpointInput) -> $crate::debug::Breakpoint
                [Everyone, Controls, Prose];

            /// Records an expression at each matching throw, without stopping.
            jdwp_set_exception_logpoint($crate::debug::ExceptionLogpointInput) -> $crate::debug::Breakpoint
                [Everyone, Controls, Prose];

            /// Stops the thread that reads or writes a field.
            jdwp_set_field_breakpoint($crate::debug::FieldInput) -> $crate::debug::Breakpoint
                [Everyone, Controls, Prose];

            /// Records an expression at each read or write of a field, without stopping.
            jdwp_set_field_logpoint($crate::debug::FieldLogpointInput) -> $crate::debug::Breakpoint
                [Everyone, Controls, Prose];

            /// A logpoint that runs inside the target, at full speed, by rewriting its class. Without userApproved it
            /// only says what it would do. Read the values with jdwp_get_events.
            jdwp_set_fast_logpoint($crate::debug::FastLogpointInput) -> $crate::debug::Probed
                [Everyone, Changes, Prose];

            /// A breakpoint whose condition runs inside the target, by rewriting its class: for hot lines and races.
            /// Without userApproved it only says what it would do.
            jdwp_set_fast_breakpoint($crate::debug::FastBreakpointInput) -> $crate::debug::Probed
                [Everyone, Changes, Prose];

            /// Takes out a fast probe that a crashed session left in a class.
            jdwp_restore_fast_logpoints($crate::debug::RestoreInput) -> $crate::debug::Probed
                [Everyone, Changes, Prose];

            /// Removes a breakpoint or logpoint with its watchers, and arms what depended on it.
            jdwp_clear_breakpoint($crate::debug::BreakpointChoice) -> $crate::debug::Cleared
                [Everyone, Controls, Prose];

            /// Switches a breakpoint off until another is hit.
            jdwp_set_breakpoint_dependency($crate::debug::DependencyInput) -> $crate::debug::Breakpoint
                [Everyone, Controls, Prose];

            /// Removes a breakpoint's gate, which switches it on.
            jdwp_clear_breakpoint_dependency($crate::debug::DependentChoice) -> $crate::debug::Breakpoint
                [Everyone, Controls, Prose];

            /// Switches a gated breakpoint off until its trigger's next hit.
            jdwp_disarm_until_trigger($crate::debug::DependentChoice) -> $crate::debug::Breakpoint
                [Everyone, Controls, Prose];

            /// Lists breakpoints, logpoints, watchers and marks with their state.
            jdwp_overview($crate::debug::OverviewInput) -> $crate::debug::Overview [Everyone, Reads, Prose];

            /// Removes the breakpoints, logpoints, watchers or marks that match.
            jdwp_clear($crate::debug::ClearInput) -> $crate::debug::Cleared [Everyone, Controls, Prose];

            /// Removes breakpoints, watchers, object ids and history, and releases every stop. Stays attached, and
            /// keeps marks.
            jdwp_reset($crate::debug::OnConnection) -> $crate::debug::Dropped [Everyone, Controls, Prose];

            /// Returns the oldest stop that you have not seen. If there is none, it resumes and waits for the next. The
            /// reply has the source line, frames and locals.
            jdwp_resume_until_event($crate::debug::WaitInput) -> $crate::debug::Waited [Everyone, Controls, Prose];

            /// Releases the stops that you have seen, and manual holds, without waiting. Unseen stops stay.
            jdwp_resume($crate::debug::OnConnection) -> $crate::debug::Resumed [Everyone, Controls, Prose];

            /// Releases one thread, also out of a stop of all threads.
            jdwp_resume_thread($crate::debug::ThreadChoice) -> $crate::debug::ThreadHeld [Everyone, Controls, Prose];

            /// Holds one thread so that its frames can be read. Methods cannot be called on it.
            jdwp_suspend_thread($crate::debug::ThreadChoice) -> $crate::debug::ThreadHeld [Everyone, Controls, Prose];

            /// Runs a thread to its next line. Without wait, jdwp_resume_until_event returns the landing.
            jdwp_step_over($crate::debug::StepInput) -> $crate::debug::Waited [Everyone, Controls, Prose];

            /// Runs a thread into the next call. From application code it skips the JDK.
            jdwp_step_into($crate::debug::StepIntoInput) -> $crate::debug::Waited [Everyone, Controls, Prose];

            /// Runs a thread until its method returns, and shows the returned value.
            jdwp_step_out($crate::debug::StepInput) -> $crate::debug::Waited [Everyone, Controls, Prose];

            /// Leaves a method and enters it again from the top, as after a hot swap. What it has done stays done.
            jdwp_pop_frame($crate::debug::PopFrameInput) -> $crate::debug::Waited [Everyone, Changes, Prose];

            /// Returns from the top frame at once, skipping its finally blocks, and stops in the caller.
            jdwp_force_return($crate::debug::ForceReturnInput) -> $crate::debug::Waited [Everyone, Changes, Prose];

            /// Names the thread and cause of the current stop, which then counts as seen.
            jdwp_get_current_thread($crate::debug::OnConnection) -> $crate::debug::CurrentThread
                [Everyone, Reads, Prose];

            /// Shows the current stop with frames, locals, the fields of this and marks. It then counts as seen.
            jdwp_get_breakpoint_context($crate::debug::ContextInput) -> $crate::debug::Stop [Everyone, Reads, Prose];

            /// Lists threads with their ids and states.
            jdwp_get_threads($crate::debug::ThreadsInput) -> $crate::debug::Threads [Everyone, Reads, Prose];

            /// Shows a thread's frames, and who holds the lock it waits for. A running thread is paused for the look.
            jdwp_get_stack($crate::debug::StackInput) -> $crate::debug::Stack [Everyone, Reads, Prose];

            /// Shows this and the locals of a frame.
            jdwp_get_locals($crate::debug::FrameChoice) -> $crate::debug::Locals [Everyone, Reads, Prose];

            /// Shows the source around a frame or line, from the project, a sources jar or the JDK.
            jdwp_get_source($crate::debug::SourceInput) -> $crate::debug::Source [Everyone, Reads, Prose];

            /// Pauses the JVM for a moment to show who waits for whose monitor or java.util.concurrent lock, and any
            /// deadlock.
            jdwp_dump_locks($crate::debug::LocksInput) -> $crate::debug::Locks [Everyone, Reads, Prose];

            /// Shows an object's fields, or a page of an array, collection, map or string. Runs no code.
            jdwp_get_fields($crate::debug::FieldsInput) -> $crate::debug::Fields [Everyone, Reads, Prose];

            /// Lists live instances of a class. The JVM pauses to walk its heap.
            jdwp_get_instances($crate::debug::InstancesInput) -> $crate::debug::Instances [Everyone, Reads, Prose];

            /// Calls an object's toString.
            jdwp_to_string($crate::debug::ToStringInput) -> $crate::debug::Evaluated [Everyone, Changes, Prose];

            /// Evaluates Java in a suspended frame, with private access and $marks. After 20 s it answers
            /// [STILL_RUNNING], and the result goes to jdwp_get_events. With the agent it needs no stop, and has
            /// bean(Type.class) and bean("name").
            jdwp_evaluate_expression($crate::debug::EvaluateInput) -> $crate::debug::Evaluated
                [Everyone, Changes, Prose];

            /// Evaluates Java and compares the value with a text: OK or MISMATCH.
            jdwp_assert_expression($crate::debug::AssertInput) -> $crate::debug::Asserted [Everyone, Changes, Prose];

            /// Ends a call that is [STILL_RUNNING], by interrupting it and then by throwing an error into it.
            jdwp_cancel_evaluation($crate::debug::CancelInput) -> $crate::debug::Cancelled [Everyone, Changes, Prose];

            /// Changes a local variable.
            jdwp_set_local($crate::debug::SetLocalInput) -> $crate::debug::Assigned [Everyone, Changes, Prose];

            /// Changes a field of an object.
            jdwp_set_field($crate::debug::SetFieldInput) -> $crate::debug::Assigned [Everyone, Changes, Prose];

            /// Returns the newest entries of the event history, logpoint values among them, oldest first.
            jdwp_get_events($crate::debug::EventsInput) -> $crate::debug::Events [Everyone, Reads, Prose];

            /// Empties the event history.
            jdwp_clear_events($crate::debug::OnConnection) -> $crate::debug::EventsCleared [Everyone, Controls, Prose];

            /// Stores a labelled expression on a breakpoint, for jdwp_evaluate_watchers.
            jdwp_attach_watcher($crate::debug::WatcherInput) -> $crate::debug::Watcher [Everyone, Controls, Prose];

            /// Removes a watcher.
            jdwp_detach_watcher($crate::debug::WatcherChoice) -> $crate::debug::Cleared [Everyone, Controls, Prose];

            /// Lists a breakpoint's watchers.
            jdwp_list_watchers_for_breakpoint($crate::debug::BreakpointChoice) -> $crate::debug::Watchers
                [Everyone, Reads, Prose];

            /// Evaluates watchers on a stopped thread. Each fails on its own.
            jdwp_evaluate_watchers($crate::debug::WatchInput) -> $crate::debug::WatchResults [Everyone, Changes, Prose];

            /// Names an object, so that any expression can use it as $label.
            jdwp_mark_instance($crate::debug::MarkInput) -> $crate::debug::Mark [Everyone, Controls, Prose];

            /// Removes a mark.
            jdwp_unmark_instance($crate::debug::MarkChoice) -> $crate::debug::Cleared [Everyone, Controls, Prose];

            /// Renames a mark.
            jdwp_rename_mark($crate::debug::RenameMarkInput) -> $crate::debug::Mark [Everyone, Controls, Prose];
        }
    };
}
