//! Calls that outlast their request: one that is held at a breakpoint, or that runs past its timeout.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use hotproof_api::{
    Caller, Choice, ErrorCode, ToolError,
    call::{CallState, FollowInput, Followed, Invocation},
};
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::sync::watch;

use super::Called;
use crate::{
    Engine, capture,
    connection::{Connection, agent_error},
    debug::stalls,
    prove,
    swap::Edit,
    work,
};

const MAX_ENDED: usize = 20;

#[derive(Default)]
pub struct Calls(Mutex<VecDeque<Arc<Tracked>>>);

pub struct Tracked {
    pub connection: Arc<Connection>,
    /// What is known of it before it ends.
    pub begun: Invocation,
    pub began_at: Instant,
    /// The edit that it is judged on.
    pub edit: Option<Edit>,
    pub outcome: watch::Sender<Option<Result<Called, ToolError>>>,
}

impl Calls {
    pub fn add(&self, call: Tracked) -> Arc<Tracked> {
        let (mut calls, call) = (self.0.lock(), Arc::new(call));
        let has_ended = |call: &Arc<Tracked>| call.outcome.borrow().is_some();
        if calls.iter().filter(|call| has_ended(call)).count() >= MAX_ENDED
            && let Some(oldest) = calls.iter().position(has_ended)
        {
            calls.remove(oldest);
        }
        calls.push_back(call.clone());
        call
    }

    /// Returns at once for a call that is not kept.
    pub async fn until_ended(&self, id: &hotproof_api::InvocationId) {
        let call = self.0.lock().iter().find(|call| call.begun.invocation_id == *id).cloned();
        if let Some(call) = call {
            call.outcome.subscribe().wait_for(Option::is_some).await.ok();
        }
    }
}

impl Tracked {
    /// Waits until the call ends, a stop holds it, or the time is up.
    pub async fn wait(&self, engine: &Engine, timeout: Duration, caller: &Caller) -> Result<Called, ToolError> {
        let mut outcome = self.outcome.subscribe();
        let ended = async { outcome.wait_for(Option::is_some).await.ok()?.clone() };
        let id = self.connection.agent().map(|_| &self.begun.invocation_id);
        let stopped =
            async { engine.debugging.of(&self.connection.id)?.desk.stop_of_call(id, caller.client).await.ok() };
        // An agent of this machine answers whatever becomes of the debugger's link.
        let needs_link = id.is_none() || self.connection.mirror().is_some();
        let unfinished = tokio::select! {
            biased;
            Some(outcome) = ended => return outcome,
            Some(stop) = stopped => Invocation { state: CallState::Stopped, stop: Some(stop.into()), ..self.begun.clone() },
            error = stalls::stalled(engine, &self.connection.id), if needs_link => {
                Invocation { error: Some(error), ..self.begun.clone() }
            }
            () = work::with_heartbeat(caller, tokio::time::sleep(timeout)) => {
                let error = ToolError::new(ErrorCode::Timeout, format!("The call has not ended after {timeout:?}, and runs on."))
                    .hint("get_invocation waits for it, or cancels it. Calling again runs the method a second time.");
                Invocation { error: Some(error), ..self.begun.clone() }
            }
        };
        let invocation = Invocation { duration_millis: self.began_at.elapsed().as_secs_f64() * 1000.0, ..unfinished };
        Ok(Called { invocation, counts: Default::default(), records: Default::default() })
    }

    async fn interrupt(&self) -> Result<(), ToolError> {
        let agent = self
            .connection
            .agent()
            .ok_or_else(|| ToolError::invalid("Cancelling needs the agent, which this JVM does not have."))?;
        let request = agent.request::<IgnoredAny>(
            "interrupt",
            json!({"invocationId": self.begun.invocation_id}),
            work::DEFAULT_WAIT,
        );
        request.await.map(drop).map_err(|error| agent_error(error, ErrorCode::InvocationFailed))
    }
}

pub async fn follow(engine: &Engine, input: FollowInput, caller: &Caller) -> Result<Followed, ToolError> {
    let known: Vec<_> = engine.calls.0.lock().iter().cloned().collect();
    let call = known.iter().find(|call| call.begun.invocation_id == input.invocation_id).ok_or_else(|| {
        ToolError::invalid(format!("There is no call {}.", input.invocation_id))
            .hint(format!("Calls that have not ended are kept, and the newest {MAX_ENDED} that have."))
            .options(
                known
                    .iter()
                    .rev()
                    .take(10)
                    .map(|call| Choice::named("invocation", call.begun.invocation_id.to_string())),
            )
    })?;
    if input.cancel == Some(true) && call.outcome.borrow().is_none() {
        call.interrupt().await?;
    }
    let called = call.wait(engine, work::wait(input.wait_millis), caller).await;
    let ruling = prove::judge(&call.connection, call.edit.clone(), &called);
    let Called { invocation, records, .. } = called?;
    let (logs, omitted_logs) = capture::newest(records.logs.iter(), capture::MAX_PER_REPLY);
    let (mut sql, omitted_sql) = capture::newest(records.sql.iter(), capture::MAX_PER_REPLY);
    capture::complete(&mut sql, &call.connection);
    Ok(Followed {
        verdict: ruling.verdict,
        reason: ruling.reason,
        changed_methods: ruling.methods,
        changed_resources: ruling.resources,
        caveats: ruling.caveats,
        dropped_logs: omitted_logs.saturating_add(records.dropped_logs),
        dropped_sql: omitted_sql.saturating_add(records.dropped_sql),
        invocation,
        logs,
        sql,
    })
}
