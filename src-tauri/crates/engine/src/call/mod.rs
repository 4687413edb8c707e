//! Calling a method in the target.

mod arguments;
mod debugtools;
mod following;
pub mod headers;
mod http;
pub mod remarks;
mod request;
pub mod saved;
pub mod scripts;
mod test;
mod trace;
mod without_agent;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use hotproof_api::{
    Caller, ConnectionId, ErrorCode, InvocationId, ToolError,
    call::{CallState, FetchStatus, Invocation, InvokeInput},
    trace::TraceOptions,
};

use crate::{
    Engine,
    agent::{
        Agent, AgentError,
        messages::{Argument, Counts, Invoked, Records, Thrown},
    },
    connection::{Channel, Connection, agent_error},
    swap::{self, Edit},
    web, work,
};
use following::Tracked;
pub use following::{Calls, follow};
use remarks::Remarks;
use request::{Compiled, ScriptSource};
pub use test::TestCall;
use trace::Tracing;

/// How long a call that has passed its timeout is still followed, so that what it reaches is counted.
const LONGEST_CALL: Duration = Duration::from_secs(24 * 60 * 60);

/// A call whose input has been checked.
pub struct Call {
    id: InvocationId,
    input: InvokeInput,
    arguments: Vec<Argument>,
    script: Option<ScriptSource>,
    compiled: Compiled,
    project_root: PathBuf,
    notes: Vec<String>,
    /// Sent in place of calling a method.
    http: Option<web::Request>,
    test: Option<TestCall>,
}

/// A call that started.
#[derive(Clone)]
pub struct Called {
    pub invocation: Invocation,
    pub counts: Counts,
    pub records: Records,
}

/// A parameter that is given, and that neither a request nor a test can honour.
fn only_for_methods(input: &InvokeInput) -> Option<&'static str> {
    let for_methods = [
        ("parameterTypes", input.parameter_types.as_ref().is_some_and(|types| !types.is_empty())),
        ("argsJson", input.args_json.as_deref().is_some_and(|text| !matches!(text.trim(), "{}" | "[]"))),
        ("beanName", input.bean_name.is_some()),
        ("classLoaderIdentity", input.class_loader_identity.is_some()),
        ("xxlJobParam", input.xxl_job_param.is_some()),
        ("traceMethodDTO", input.trace.is_some()),
        ("methodAroundName", input.method_around_name.is_some()),
        ("methodAroundContent", input.method_around_content.is_some()),
        ("rollback", input.rollback == Some(true)),
    ];
    for_methods.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name)
}

impl Call {
    pub fn check(engine: &Engine, mut input: InvokeInput) -> Result<Call, ToolError> {
        for (name, value) in [("className", &input.class_name), ("methodName", &input.method_name)] {
            if value.is_empty() {
                return Err(ToolError::invalid(format!("A call needs the parameter {name}, or savedCall.")));
            }
        }
        input.headers.iter().try_for_each(headers::check)?;
        input.trace.iter().try_for_each(trace::check)?;
        let script = scripts::source(engine, &mut input)?;
        let arguments = arguments::read(&input.args_json.take().unwrap_or_default())?;
        Ok(Call::new(engine, input, arguments, script))
    }

    fn new(engine: &Engine, input: InvokeInput, arguments: Vec<Argument>, script: Option<ScriptSource>) -> Call {
        let (id, project_root) = (InvocationId(work::new_id("call")), engine.root.clone());
        Call {
            id,
            input,
            arguments,
            script,
            compiled: Compiled::default(),
            project_root,
            notes: Vec::new(),
            http: None,
            test: None,
        }
    }

    /// The class and the method, as the caller named them. A request has its verb and path for a method.
    pub fn names(&self) -> (String, String) {
        (self.input.class_name.clone(), self.input.method_name.clone())
    }

    fn trace(&self) -> Option<&TraceOptions> {
        self.input.trace.as_ref().filter(|options| options.trace_method == Some(true))
    }

    /// Adds what the project and the connection give to every call, and compiles what the call brings along.
    async fn prepare(&mut self, engine: &Engine, connection: &Connection, caller: &Caller) -> Result<(), ToolError> {
        if self.input.trace.is_some() && self.trace().is_none() {
            self.notes.push("Nothing was traced, because traceMethodDTO.traceMethod is not true.".into());
        }
        if matches!(connection.channel, Channel::DebuggerOnly { .. }) {
            return Ok(());
        }
        let given = self.input.headers.take().unwrap_or_default();
        self.input.headers = Some(headers::merged(engine, connection, given, &mut self.notes));
        let default_loader = connection.defaults.lock().loader.clone().map(|loader| loader.identity);
        self.input.class_loader_identity = self.input.class_loader_identity.take().or(default_loader);
        if let Some(agent) = connection.agent().filter(|_| connection.mirror().is_some()) {
            crate::remote::courier::send_files(engine, agent, &mut self.arguments).await?;
        }
        match connection.agent() {
            Some(agent) => self.compiled = self.compile(engine, connection, agent).await?,
            None if self.http.is_none() => self.fit_to_debug_tools(engine, caller).await?,
            None => {}
        }
        Ok(())
    }

    pub fn connection_id(&self) -> Option<&ConnectionId> {
        self.input.connection_id.as_ref()
    }

    /// An error means that the method did not start, or that the JVM went away under it.
    pub async fn make(
        mut self,
        engine: &Engine,
        connection: &Arc<Connection>,
        edit: Option<Edit>,
        caller: &Caller,
    ) -> Result<Called, ToolError> {
        connection.refuse_while_suspended()?;
        work::with_heartbeat(caller, self.prepare(engine, connection, caller)).await?;
        let (timeout, begun) = (work::wait(self.input.timeout_millis), self.begun(connection));
        let tracked = engine.calls.add(Tracked {
            connection: connection.clone(),
            begun,
            began_at: Instant::now(),
            edit,
            outcome: Default::default(),
        });
        let (owner, call) = (engine.clone(), tracked.clone());
        let ended = work::to_the_end({
            let connection = connection.clone();
            async move {
                let called = self.carry_out(&owner, &connection).await?;
                swap::count_call(&owner, &connection, &self.id, &called.counts).await;
                Ok(called)
            }
        });
        tokio::spawn(async move { call.outcome.send_replace(Some(ended.await)) });
        tracked.wait(engine, timeout, caller).await
    }

    async fn carry_out(&self, engine: &Engine, connection: &Connection) -> Result<Called, ToolError> {
        if let Some(test) = &self.test {
            return self.run_test(test, engine, connection).await;
        }
        let invoked = match (&self.http, &connection.channel) {
            (Some(request), _) => return self.exchange(request, connection).await,
            (None, Channel::DebugTools(agent)) => return self.through_debug_tools(agent, engine, connection).await,
            (None, Channel::DebuggerOnly { debugger, .. }) => without_agent::invoke(&debugger.session, self).await?,
            (None, Channel::Agent(channel)) => self.send(engine, connection, &channel.agent).await?,
        };
        Ok(self.ended(connection, invoked))
    }

    async fn send(&self, engine: &Engine, connection: &Connection, agent: &Agent) -> Result<Invoked, ToolError> {
        let Some(options) = self.trace() else { return self.invoke(agent).await };
        let tracing = Tracing::begin(engine, connection, agent, self, options).await?;
        let invoked = self.invoke(agent).await;
        let leftover = tracing.end().await;
        let mut invoked = invoked?;
        invoked.remarks.notes.extend(leftover);
        Ok(invoked)
    }

    async fn invoke(&self, agent: &Agent) -> Result<Invoked, ToolError> {
        agent.request("invoke", self.request(), LONGEST_CALL).await.map_err(|error| match error {
            AgentError::Closed => ToolError::new(
                ErrorCode::ConnectionInactive,
                "The JVM ended, or closed the connection, before the call returned. The method may have run.",
            ),
            other => agent_error(other, ErrorCode::InvocationFailed),
        })
    }

    fn begun(&self, connection: &Connection) -> Invocation {
        Invocation {
            invocation_id: self.id.clone(),
            connection_id: connection.id.clone(),
            state: CallState::Running,
            application_name: connection.application_name(),
            class_name: self.input.class_name.clone(),
            method_name: self.input.method_name.clone(),
            parameter_types: self.input.parameter_types.clone().unwrap_or_default(),
            receiver: None,
            result_class_type: None,
            result: None,
            result_json: None,
            result_fetch_status: FetchStatus::Skipped,
            result_fetch_error: None,
            response: None,
            test: None,
            uncounted: None,
            throwable: None,
            arguments_after: Vec::new(),
            likely_n_plus_one: Vec::new(),
            duration_millis: 0.0,
            offset_path: None,
            trace_offset_path: None,
            trace: None,
            cache: None,
            rollback: None,
            notes: self.notes.clone(),
            stop: None,
            error: None,
        }
    }

    fn ended(&self, connection: &Connection, invoked: Invoked) -> Called {
        let threw = |thrown: &Thrown| {
            let message = thrown.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
            let message = format!("{} threw {}{message}", self.input.method_name, thrown.class_name);
            ToolError::new(ErrorCode::InvocationFailed, message).detail("exception", &thrown.class_name)
        };
        let Remarks { trace, cache, transaction, notes } = invoked.remarks;
        let about_cache = cache.as_ref().and_then(remarks::about_cache);
        let invocation = Invocation {
            notes: self.notes.iter().cloned().chain(about_cache).chain(notes).collect(),
            trace,
            cache,
            rollback: transaction.map(|transaction| transaction.outcome(&invoked.sql)),
            state: if invoked.thrown.is_some() { CallState::Threw } else { CallState::Returned },
            class_name: invoked.class_name,
            parameter_types: invoked.parameter_types,
            receiver: Some(invoked.receiver),
            result_class_type: invoked.result_class_type,
            result: invoked.result,
            result_json: invoked.result_json,
            result_fetch_status: invoked.result_fetch_status,
            result_fetch_error: invoked.result_fetch_error,
            arguments_after: invoked.arguments_after,
            likely_n_plus_one: connection.capture.repeats_of(&self.id),
            duration_millis: invoked.duration_millis,
            error: invoked.thrown.as_ref().map(threw),
            throwable: invoked.thrown.map(|thrown| thrown.stack_trace),
            ..self.begun(connection)
        };
        let Invoked { logs, sql, dropped_logs, dropped_sql, counts, .. } = invoked;
        Called { invocation, counts, records: Records { logs, sql, dropped_logs, dropped_sql } }
    }
}
