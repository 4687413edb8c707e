//! Entering calls in the history, and following those that have not ended until they do.

use hotproof_api::{
    Caller, EpochMillis, InvocationId, ToolError,
    call::{CallState, FollowInput, Followed, Invocation},
    run::Run,
    session::PastCall,
    swap::StepStatus,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{Engine, call, work};

impl Engine {
    /// Does nothing for a tool that calls no method, or a call that did not start.
    pub(crate) fn remember_call(&self, tool: &str, input: Value, output: &Value, at: EpochMillis, caller: &Caller) {
        let (run, invocation) = match tool {
            "run_and_invoke" => (Run::deserialize(output).ok(), None),
            "invoke_java_method" => (None, Invocation::deserialize(output).ok()),
            _ => (None, None),
        };
        if run.is_none() && invocation.is_none() {
            return;
        }
        let operation_id = run.as_ref().map(|run| run.hotswap.operation_id.clone());
        let by = caller.client.to_string();
        let mut past = PastCall { id: work::new_id("past"), started_at: at, by, input, operation_id, invocation };
        self.history.add_call(&past);

        let made = run.as_ref().map_or(past.invocation.as_ref(), |run| run.invoke_result.as_ref());
        let unended = made.filter(|call| is_unended(call));
        let Some(id) = unended.map(|call| call.invocation_id.clone()) else { return };
        let (engine, caller) = (self.clone(), Caller::new(caller.client, |_| ()));
        tokio::spawn(async move {
            let end = engine.end_of(id, &caller).await;
            match (run, end) {
                (Some(run), end) => engine.history.add_run(&ended(run, end)),
                (None, Ok(end)) => engine.history.add_call(&PastCall { invocation: Some(end.invocation), ..past }),
                (None, Err(error)) => {
                    past.invocation.iter_mut().for_each(|call| give_up(call, &error));
                    engine.history.add_call(&past);
                }
            }
        });
    }

    /// Waits for the end alone, so that it takes no stop from any client.
    async fn end_of(&self, invocation_id: InvocationId, caller: &Caller) -> Result<Followed, ToolError> {
        self.calls.until_ended(&invocation_id).await;
        call::follow(self, FollowInput { invocation_id, wait_millis: None, cancel: None }, caller).await
    }
}

fn ended(mut run: Run, end: Result<Followed, ToolError>) -> Run {
    match end {
        Ok(end) => {
            (run.verdict, run.reason, run.error) = (end.verdict, end.reason, end.invocation.error.clone());
            (run.changed_methods, run.caveats) = (end.changed_methods, end.caveats);
            run.changed_resources = end.changed_resources;
            (run.logs, run.dropped_logs) = (end.logs, end.dropped_logs);
            (run.sql, run.dropped_sql) = (end.sql, end.dropped_sql);
            run.invoke_result = Some(end.invocation);
        }
        Err(error) => {
            run.invoke_result.iter_mut().for_each(|call| give_up(call, &error));
            (run.reason, run.error) = ("The call gave no result, so there is no verdict.".into(), Some(error));
        }
    }
    run.success = run.error.is_none();
    if let (Some(step), Some(call)) = (run.steps.last_mut(), &run.invoke_result) {
        step.duration_millis = call.duration_millis as u32;
        (step.status, step.message) = match &run.error {
            None => (StepStatus::Success, format!("{} returned.", run.method_name)),
            Some(error) => (StepStatus::Failed, error.message.clone()),
        };
    }
    run
}

pub(super) fn is_unended(call: &Invocation) -> bool {
    matches!(call.state, CallState::Running | CallState::Stopped)
}

/// A call whose JVM has gone is no longer held anywhere, and its error says why it will never end.
pub(super) fn give_up(call: &mut Invocation, error: &ToolError) {
    (call.state, call.stop, call.error) = (CallState::Running, None, Some(error.clone()));
}
