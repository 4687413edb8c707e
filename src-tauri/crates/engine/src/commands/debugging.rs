//! The debugger's tools.

use futures_util::FutureExt;
use hotproof_api::{Caller, ToolError, command::DebuggingCommands, debug::*};

use crate::{Engine, debug};

/// Declares commands that go to the desk which their `connectionId` means. A name after the input's type is the field
/// that holds it.
macro_rules! desk_commands {
    ($run:ident; $(
        $name:ident($type:ty $(, $part:ident)?) -> $output:ty = |$desk:ident, $input:ident, $client:pat_param| $command:expr;
    )+) => {$(
        async fn $name(&self, $input: $type, caller: &Caller) -> Result<$output, ToolError> {
            let id = $input$(.$part)?.connection_id.clone();
            self.$run(id, caller, |$desk, $client| async move { $command.await }).await
        }
    )+};
}

impl DebuggingCommands for Engine {
    async fn jdwp_connect(&self, input: ConnectInput, caller: &Caller) -> Result<Attachment, ToolError> {
        debug::attach::connect(self, input, caller).await
    }

    async fn jdwp_wait_for_attach(&self, input: WaitForAttachInput, caller: &Caller) -> Result<Attachment, ToolError> {
        debug::attach::wait_for_attach(self, input, caller).await
    }

    async fn jdwp_reconnect(&self, input: OnConnection, caller: &Caller) -> Result<Attachment, ToolError> {
        debug::attach::reconnect(self, input.connection_id, caller).await
    }

    async fn jdwp_disconnect(&self, input: OnConnection, caller: &Caller) -> Result<Dropped, ToolError> {
        debug::attach::disconnect(self, input.connection_id, caller).await
    }

    async fn jdwp_evaluate_expression(&self, input: EvaluateInput, caller: &Caller) -> Result<Evaluated, ToolError> {
        debug::console::evaluate(self, input, caller).await
    }

    async fn jdwp_diagnose(&self, input: DiagnoseInput, caller: &Caller) -> Result<Diagnosis, ToolError> {
        debug::diagnose::diagnose(self, input, caller).await
    }

    desk_commands! {
        at_desk_to_the_end;
        jdwp_set_breakpoint(BreakpointInput) -> Breakpoint = |desk, input, client| desk.set_breakpoint(input, client);
        jdwp_set_logpoint(LogpointInput) -> Breakpoint = |desk, input, client| desk.set_logpoint(input, client);
        jdwp_set_exception_breakpoint(ExceptionBreakpointInput, exception) -> Breakpoint =
            |desk, input, client| desk.set_exception_breakpoint(input, client);
        jdwp_set_exception_logpoint(ExceptionLogpointInput, exception) -> Breakpoint =
            |desk, input, client| desk.set_exception_logpoint(input, client);
        jdwp_set_field_breakpoint(FieldInput) -> Breakpoint =
            |desk, input, client| desk.set_field_breakpoint(input, client);
        jdwp_set_field_logpoint(FieldLogpointInput, field) -> Breakpoint =
            |desk, input, client| desk.set_field_logpoint(input, client);
        jdwp_set_fast_logpoint(FastLogpointInput) -> Probed =
            |desk, input, client| desk.set_fast_logpoint(input, client);
        jdwp_set_fast_breakpoint(FastBreakpointInput) -> Probed =
            |desk, input, client| desk.set_fast_breakpoint(input, client);
        jdwp_restore_fast_logpoints(RestoreInput) -> Probed = |desk, input, _| desk.restore_leftover(input);
        jdwp_set_breakpoint_dependency(DependencyInput) -> Breakpoint = |desk, input, _| desk.set_dependency(input);
        jdwp_clear_breakpoint_dependency(DependentChoice) -> Breakpoint =
            |desk, input, _| desk.clear_dependency(input.dependent_id);
        jdwp_disarm_until_trigger(DependentChoice) -> Breakpoint = |desk, input, _| desk.disarm(input.dependent_id);
        jdwp_set_field(SetFieldInput) -> Assigned = |desk, input, client| desk.set_field(input, client);
    }

    desk_commands! {
        at_desk_confirmed;
        jdwp_clear_breakpoint(BreakpointChoice) -> Cleared = |desk, input, _| desk.clear_breakpoint(input.breakpoint_id);
        jdwp_clear(ClearInput) -> Cleared = |desk, input, client| desk.clear(input, client);
        jdwp_reset(OnConnection) -> Dropped = |desk, _input, client| desk.reset(client);
        jdwp_resume(OnConnection) -> Resumed = |desk, _input, client| desk.resume(client);
        jdwp_resume_thread(ThreadChoice) -> ThreadHeld = |desk, input, client| desk.resume_thread(input.thread_id, client);
        jdwp_suspend_thread(ThreadChoice) -> ThreadHeld =
            |desk, input, client| desk.suspend_thread(input.thread_id, client);
    }

    desk_commands! {
        at_desk;
        jdwp_get_version(OnConnection) -> VmVersion = |desk, _input, _| desk.version();
        jdwp_overview(OverviewInput) -> Overview = |desk, input, _| desk.overview(input);
        jdwp_resume_until_event(WaitInput) -> Waited = |desk, input, client| desk.resume_until_event(input, client);
        jdwp_step_over(StepInput) -> Waited = |desk, input, client| desk.step_over(input, client);
        jdwp_step_into(StepIntoInput) -> Waited = |desk, input, client| desk.step_into(input, client);
        jdwp_step_out(StepInput) -> Waited = |desk, input, client| desk.step_out(input, client);
        jdwp_pop_frame(PopFrameInput) -> Waited = |desk, input, client| desk.pop_frame(input, client);
        jdwp_force_return(ForceReturnInput) -> Waited = |desk, input, client| desk.force_return(input, client);
        jdwp_get_current_thread(OnConnection) -> CurrentThread = |desk, _input, client| desk.current_thread(client);
        jdwp_get_breakpoint_context(ContextInput) -> Stop = |desk, input, client| desk.current_stop(input, client);
        jdwp_get_threads(ThreadsInput) -> Threads = |desk, input, _| desk.threads(input);
        jdwp_get_stack(StackInput) -> Stack = |desk, input, client| desk.stack(input, client);
        jdwp_get_locals(FrameChoice) -> Locals = |desk, input, client| desk.locals(input, client);
        jdwp_get_source(SourceInput) -> Source = |desk, input, client| desk.source(input, client);
        jdwp_dump_locks(LocksInput) -> Locks = |desk, input, _| desk.locks(input);
        jdwp_get_fields(FieldsInput) -> Fields = |desk, input, _| desk.fields(input);
        jdwp_get_instances(InstancesInput) -> Instances = |desk, input, _| desk.instances(input);
        jdwp_to_string(ToStringInput) -> Evaluated = |desk, input, client| desk.to_string(input, client);
        jdwp_assert_expression(AssertInput) -> Asserted = |desk, input, client| desk.assert(input, client);
        jdwp_cancel_evaluation(CancelInput) -> Cancelled = |desk, input, _| desk.cancel_evaluation(input);
        jdwp_set_local(SetLocalInput) -> Assigned = |desk, input, client| desk.set_local(input, client);
        jdwp_get_events(EventsInput) -> Events = |desk, input, _| desk.events(input).map(Ok);
        jdwp_clear_events(OnConnection) -> EventsCleared = |desk, _input, _| desk.clear_events().map(Ok);
        jdwp_attach_watcher(WatcherInput) -> Watcher = |desk, input, client| desk.attach_watcher(input, client);
        jdwp_detach_watcher(WatcherChoice) -> Cleared = |desk, input, _| desk.detach_watcher(&input.watcher_id);
        jdwp_list_watchers_for_breakpoint(BreakpointChoice) -> Watchers =
            |desk, input, _| desk.watchers(input.breakpoint_id);
        jdwp_evaluate_watchers(WatchInput) -> WatchResults = |desk, input, client| desk.evaluate_watchers(input, client);
        jdwp_mark_instance(MarkInput) -> Mark = |desk, input, _| desk.mark(input);
        jdwp_unmark_instance(MarkChoice) -> Cleared = |desk, input, _| desk.unmark(&input.label);
        jdwp_rename_mark(RenameMarkInput) -> Mark = |desk, input, _| desk.rename_mark(input);
    }
}
