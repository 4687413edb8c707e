//! `run_and_invoke`: connect, reload, call, and judge what the call ran.

mod compare;
mod restart;
mod rows;
mod ruling;
mod target;

use std::sync::Arc;

use hotproof_api::{
    Caller, EpochMillis, ToolError,
    call::CallState,
    run::{Run, RunInput},
    swap::{Operation, Step, StepStatus, Verdict},
};

use crate::{
    Engine,
    call::{Call, Called, saved},
    capture,
    connection::Connection,
    remote,
    swap::{self, Reload},
    testing,
    work::Stopwatch,
};
pub use ruling::judge;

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
    let (connection, mut steps) = target::connect(engine, &input, caller).await?;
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
