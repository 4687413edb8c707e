//! `run_and_invoke`: connect, reload, call, and judge what the call ran.

mod compare;
mod restart;
mod rows;

use std::{sync::Arc, time::Duration};

use hotproof_api::{
    Caller, EpochMillis, ErrorCode, ToolError,
    call::CallState,
    run::{Run, RunInput},
    swap::{Caveat, ChangedMethod, ChangedResource, Operation, Step, StepStatus, Verdict},
};

use crate::{
    Engine,
    agent::messages::Spring,
    call::{Call, Called, remarks, saved},
    capture,
    connection::{
        Connection,
        attach::{self, Local},
    },
    launch, remote,
    swap::{self, Edit, Judgement, Reload},
    testing,
    work::{self, Stopwatch},
};

pub async fn run(engine: &Engine, input: RunInput, caller: &Caller) -> Result<Run, ToolError> {
    let input = remote::addressed(engine, saved::replayed(engine, input)?)?;
    if input.test.is_some() {
        if input.compare == Some(true) {
            return Err(ToolError::invalid(
                "compare is for a method or a request. Run a test before and after the edit.",
            ));
        }
        return testing::run(engine, input, caller).await;
    }
    let (call, started_at) = (check(engine, &input)?, EpochMillis::now());
    let (connection, mut steps) = connect(engine, &input, caller).await?;
    let before = match input.compare {
        Some(true) => Some(compare::call_before(engine, &input, &connection, &mut steps, caller).await?),
        _ => None,
    };
    let reload = swap::start(engine, &connection, input.compile_before_reload, caller).1.await?;
    let mut reloaded = Reloaded { connection, reload, started_at, steps };
    let restart = match input.allow_restart {
        Some(true) => restart::if_needed(engine, &mut reloaded, caller).await?,
        _ => None,
    };
    let connection = reloaded.connection.clone();
    let mut run = call_and_judge(engine, &input, call, reloaded, caller).await;
    if let Some(restart) = restart {
        restart.add_to(&mut run);
    }
    run.comparison = before.map(|before| before.against(&run, &input, &connection));
    if run.comparison.as_ref().is_some_and(|it| it.before_invocation_id.is_some()) {
        run.reason = run.reason.replace("Nothing was called.", "Nothing was called after the swap.");
    }
    engine.history.add_run(&run);
    Ok(run)
}

fn check(engine: &Engine, input: &RunInput) -> Result<Call, ToolError> {
    let names_method = !input.call.class_name.is_empty() || !input.call.method_name.is_empty();
    match (names_method, &input.http) {
        (true, None) => Call::check(engine, input.call.clone()),
        (false, Some(http)) => Call::check_http(engine, input.call.clone(), http.clone()),
        _ => Err(ToolError::invalid("run_and_invoke needs exactly one of: className with methodName, http, test.")),
    }
}

/// A JVM whose reload has ended, well or not.
pub struct Reloaded {
    pub connection: Arc<Connection>,
    pub reload: Reload,
    pub started_at: EpochMillis,
    /// Those before the reload's own.
    pub steps: Vec<Step>,
}

async fn connect(
    engine: &Engine,
    input: &RunInput,
    caller: &Caller,
) -> Result<(Arc<Connection>, Vec<Step>), ToolError> {
    let mut clock = Stopwatch::start();
    let wait = work::wait(input.wait_millis).min(work::LONGEST_WAIT);
    let mut connection = attach::with_agent(engine, target(engine, input, wait, caller).await?, caller).await?;
    if input.load_agent == Some(true) {
        connection = remote::load_agent(engine, connection, caller).await?;
    }
    connection.refuse_while_suspended()?;
    if connection.spring() == Spring::Starting {
        caller.progress("Waiting for Spring to be ready");
    }
    if !connection.wait_for_spring(engine, wait, |spring| spring == Spring::Starting).await {
        let error = ToolError::new(ErrorCode::SpringNotReady, format!("Spring is still starting after {wait:?}."));
        return Err(error.retryable().next_action("WAIT_FOR_SPRING"));
    }
    let steps = vec![clock.step("connect", StepStatus::Success, connection.session_name())];
    Ok((connection, steps))
}

/// A run as it stands after its reload.
pub fn uncalled(
    operation: Operation,
    (class_name, method_name): (String, String),
    started_at: EpochMillis,
    mut steps: Vec<Step>,
) -> Run {
    steps.extend(operation.steps.iter().cloned());
    Run {
        success: false,
        verdict: Some(Verdict::NotSwapped),
        reason: format!("Nothing was called. {}", operation.message),
        judged_operation_id: None,
        changed_methods: Vec::new(),
        changed_resources: Vec::new(),
        caveats: Vec::new(),
        outstanding: Vec::new(),
        invoke_result: None,
        logs: Vec::new(),
        sql: Vec::new(),
        dropped_logs: 0,
        dropped_sql: 0,
        likely_n_plus_one: Vec::new(),
        capture_notes: Vec::new(),
        connection_id: operation.connection_id.clone(),
        class_name,
        method_name,
        started_at,
        steps,
        comparison: None,
        restart: None,
        error: operation.error.clone(),
        hotswap: operation,
    }
}

pub async fn call_and_judge(engine: &Engine, input: &RunInput, call: Call, reloaded: Reloaded, caller: &Caller) -> Run {
    let Reloaded { connection, reload: Reload { operation, judged }, started_at, steps } = reloaded;
    let mut run = uncalled(operation, call.names(), started_at, steps);
    let mut clock = Stopwatch::start();
    if run.error.is_some() {
        run.steps.push(clock.step("call", StepStatus::Skipped, "Nothing was swapped."));
    } else {
        let name = if run.method_name.is_empty() { &run.class_name } else { &run.method_name }.clone();
        caller.progress(&format!("Calling {name}"));
        let called = call.make(engine, &connection, judged.clone(), caller).await;
        run.judged_operation_id = judged.as_ref().map(|edit| edit.id().clone());
        let ruling = judge(&connection, judged, &called);
        (run.verdict, run.reason) = (ruling.verdict, ruling.reason);
        (run.changed_methods, run.changed_resources, run.caveats) = (ruling.methods, ruling.resources, ruling.caveats);
        if let Some(id) = run.judged_operation_id.as_ref().filter(|id| **id != run.hotswap.operation_id) {
            run.reason.push_str(&format!(" No code has changed since {id}, so that edit was judged."));
        }
        match called {
            Ok(called) => show_call(&mut run, called, &connection, input),
            Err(error) => run.error = Some(error),
        }
        let is_stopped = run.invoke_result.as_ref().is_some_and(|call| call.state == CallState::Stopped);
        run.success = run.error.is_none() && !is_stopped;
        run.steps.push(match &run.error {
            None if is_stopped => clock.step("call", StepStatus::Success, "It is held at a breakpoint."),
            None => clock.step("call", StepStatus::Success, format!("{name} returned.")),
            Some(error) => clock.step("call", StepStatus::Failed, &error.message),
        });
        run.hotswap = engine.history.operation(&run.hotswap.operation_id).unwrap_or(run.hotswap);
    }
    run.outstanding = connection.ledger.lock().outstanding(run.judged_operation_id.as_ref());
    run
}

/// The verdict on one call, or why there is none.
pub struct Ruling {
    pub verdict: Option<Verdict>,
    pub reason: String,
    pub methods: Vec<ChangedMethod>,
    pub resources: Vec<ChangedResource>,
    pub caveats: Vec<Caveat>,
}

pub fn judge(connection: &Connection, edit: Option<Edit>, called: &Result<Called, ToolError>) -> Ruling {
    let counts = match called.as_ref().map(|called| (called.invocation.state, &called.counts)) {
        Ok((CallState::Running, _)) => {
            Err("The call has not ended, so there is no verdict yet. get_invocation waits for it.")
        }
        Ok((CallState::Stopped, _)) => Err(
            "The call is held at a breakpoint, so there is no verdict yet. After jdwp_resume, get_invocation gives it.",
        ),
        Ok((_, counts)) => Ok(counts),
        Err(_) => Err("The call gave no result, so there is no verdict."),
    };
    let reason = "Nothing has been swapped into this JVM.".into();
    let (methods, resources, caveats) = Default::default();
    let mut ruling = Ruling { verdict: Some(Verdict::NoChanges), reason, methods, resources, caveats };
    if let Some(mut edit) = edit {
        // A class that this call loaded has only now been read back, and the edit may have been reverted meanwhile.
        connection.ledger.lock().update(&mut edit);
        edit.doubt = edit.doubt.or_else(|| called.as_ref().ok()?.invocation.uncounted.clone());
        let Judgement { verdict, reason, methods, resources, caveats } =
            edit.judge(counts.unwrap_or(&Default::default()));
        ruling = Ruling { verdict: Some(verdict), reason, methods, resources, caveats };
    }
    let cache = called.as_ref().ok().and_then(|called| remarks::about_cache(called.invocation.cache.as_ref()?));
    let status = called.as_ref().ok().and_then(|called| Some(called.invocation.response.as_ref()?.status));
    let turned_away = status.filter(|status| *status >= 300).map(|status| format!("The server answered {status}."));
    if matches!(ruling.verdict, Some(Verdict::NotReached | Verdict::PartlyProven)) {
        cache.into_iter().chain(turned_away).for_each(|why| ruling.reason = format!("{} {why}", ruling.reason));
    }
    if let Err(reason) = counts {
        (ruling.verdict, ruling.reason) = (None, reason.into());
        for method in &mut ruling.methods {
            (method.ran, method.lines_not_reached) = (None, None);
        }
        ruling.resources.iter_mut().for_each(|resource| resource.read = None);
    }
    ruling
}

fn show_call(run: &mut Run, called: Called, connection: &Connection, input: &RunInput) {
    let records = called.records;
    if input.verify_logs != Some(false) {
        let (logs, omitted) = capture::newest(records.logs.iter(), capture::MAX_PER_REPLY);
        (run.logs, run.dropped_logs) = (logs, omitted.saturating_add(records.dropped_logs));
        run.capture_notes.extend(connection.log_problem().map(|why| format!("Logs are not captured. {why}")));
    }
    if input.verify_sql != Some(false) {
        let (sql, omitted) = capture::newest(records.sql.iter(), capture::MAX_PER_REPLY);
        (run.sql, run.dropped_sql) = (sql, omitted.saturating_add(records.dropped_sql));
        capture::complete(&mut run.sql, connection);
        run.likely_n_plus_one = called.invocation.likely_n_plus_one.clone();
        run.capture_notes.extend(connection.sql_problem().map(|why| format!("SQL is not captured. {why}")));
    }
    run.capture_notes.extend(capture::gaps(connection));
    if run.dropped_logs > 0 || run.dropped_sql > 0 {
        let how = "This reply leaves out some of the call's records. Query the logs or SQL by its invocationId and a keyword.";
        run.capture_notes.push(how.into());
    }
    run.error = called.invocation.error.clone();
    run.invoke_result = Some(called.invocation);
}

/// The one JVM that every parameter names. Swapping into one and calling another would prove nothing.
async fn target(
    engine: &Engine,
    input: &RunInput,
    wait: Duration,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    let connections = &engine.connections;
    let may_attach = input.allow_attach == Some(true);
    let mut chosen = Chosen(None);
    if let Some(id) = &input.call.connection_id {
        chosen.agree(format!("connectionId {id}"), connections.choose(Some(id))?)?;
    }
    if let Some(name) = &input.session_name {
        chosen.agree(format!("sessionName {name}"), connections.choose_session(Some(name))?)?;
    }
    if let Some(pid) = input.pid.as_deref().map(attach::parse_pid).transpose()? {
        let named = format!("pid {pid}");
        let connection = match connections.find(|connection| connection.jvm.pid == Some(pid)) {
            Some(connection) => connection,
            None => {
                chosen.allow_another(&named, may_attach, "allowAttach")?;
                attach::local(engine, Local { pid, ..Local::default() }, wait, caller).await?
            }
        };
        chosen.agree(named, connection)?;
    }
    match (input.host.as_deref().unwrap_or("localhost"), input.port) {
        (host, Some(port)) => {
            let named = format!("{host}:{port}");
            let owner = attach::local_owner(host, port).await?;
            let known = attach::connected_at(engine, host, port)
                .or_else(|| connections.find(|connection| owner.is_some() && connection.jvm.pid == owner));
            let connection = match known {
                Some(connection) => connection,
                None => {
                    chosen.allow_another(&named, may_attach, "allowAttach")?;
                    match (&input.remote_target, input.load_agent == Some(true)) {
                        (None, false) => attach::by_port(engine, host.into(), port, wait, caller).await?,
                        (_, load_agent) => {
                            let address = remote::Address::new(Some(host.into()), port)?;
                            remote::attach_and_tell(engine, remote::Target { address, load_agent }, wait, caller)
                                .await?
                        }
                    }
                }
            };
            chosen.agree(named, connection)?;
        }
        _ if input.host.is_some() => return Err(ToolError::invalid("host needs port, the JVM's debug port.")),
        _ => {}
    }
    if let Some((_, connection)) = chosen.0 {
        return Ok(connection);
    }

    let may_start = input.allow_start == Some(true);
    if input.run_configuration_name.is_some() || (may_start && connections.programs().is_empty()) {
        let configuration = launch::named(engine, input.run_configuration_name.as_deref()).await?;
        let mut running = connections.active();
        running.retain(|connection| connection.jvm.main_class == configuration.main_class);
        match &running[..] {
            [only] => return Ok(only.clone()),
            [] => {
                chosen.allow_another(&configuration.name, may_start, "allowStart")?;
                return Ok(launch::start(engine, configuration, wait, caller).await?.0);
            }
            _ => {}
        }
    }
    if may_attach && connections.programs().is_empty() {
        return Err(
            ToolError::invalid("pid, or host and port, is needed to attach.").next_action("LIST_ATTACHABLE_JVMS")
        );
    }
    connections.choose(None)
}

/// The JVM named so far, and the parameter that named it.
struct Chosen(Option<(String, Arc<Connection>)>);

impl Chosen {
    fn agree(&mut self, named: String, connection: Arc<Connection>) -> Result<(), ToolError> {
        match &self.0 {
            Some((_, first)) if first.id == connection.id => {}
            Some((first_named, first)) => {
                return Err(mismatch(first_named, &named).options([first.choice(), connection.choice()]));
            }
            None => self.0 = Some((named, connection)),
        }
        Ok(())
    }

    /// Checks that a JVM that is not connected may be.
    fn allow_another(&self, named: &str, allowed: bool, parameter: &str) -> Result<(), ToolError> {
        match &self.0 {
            Some((first_named, first)) => Err(mismatch(first_named, named).options([first.choice()])),
            None if allowed => Ok(()),
            None => Err(ToolError::new(ErrorCode::NoConnection, format!("{named} is not connected."))
                .hint(format!("Pass {parameter}: true to connect it."))),
        }
    }
}

fn mismatch(first: &str, second: &str) -> ToolError {
    ToolError::new(
        ErrorCode::TargetMismatch,
        format!("{first} and {second} are different JVMs. Nothing was swapped or called."),
    )
    .hint("Name the JVM once, with connectionId.")
}
