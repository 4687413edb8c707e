//! `compare`: making the call before the swap too, and saying what the swap changed about it.

use std::sync::Arc;

use hotproof_api::{
    Caller, ErrorCode, ToolError,
    call::{CallState, Invocation, ResultClassType},
    capture::{LogRecord, SqlRecord},
    compare::{Compared, Comparison},
    run::{Run, RunInput},
    swap::{Step, StepStatus},
};

use super::rows;
use crate::{
    Engine,
    call::Called,
    capture,
    connection::Connection,
    swap::Preview,
    work::{Stopwatch, plural},
};

/// What the agent ends a text with that was too long.
const CUT: &str = "\u{2026} (cut: ";
const NO_EDIT: &str = "The JVM already ran the sources as they are, so nothing was compared. To compare an edit that \
    is swapped in, revert it first.";

pub enum Before {
    Called(Box<Called>),
    /// With the reason.
    NotCalled(String),
}

/// Compiles first, so that the method does not run for an edit that cannot follow.
pub async fn call_before(
    engine: &Engine,
    input: &RunInput,
    connection: &Arc<Connection>,
    steps: &mut Vec<Step>,
    caller: &Caller,
) -> Result<Before, ToolError> {
    let mut clock = Stopwatch::start();
    let may_restart = input.allow_restart == Some(true) && engine.programs.behind(&connection.id).is_some();
    match Preview::of(engine, connection, input.compile_before_reload != Some(false), caller).await {
        Some(preview) if !preview.is_edit => return Ok(Before::NotCalled(NO_EDIT.into())),
        Some(preview) if may_restart || !preview.is_refused => {}
        _ => return Ok(Before::NotCalled("The edit could not be swapped, so nothing was compared.".into())),
    }
    steps.push(clock.step("check", StepStatus::Success, "The edit compiles."));
    caller.progress("Calling the code from before the swap");
    let edit = connection.ledger.lock().judged().cloned();
    let mut called = match super::check(engine, input)?.make(engine, connection, edit, caller).await {
        Ok(called) => called,
        // The method may be one that the edit adds.
        Err(error) if error.code == ErrorCode::InvalidArgument => {
            let why = format!("The call could not be made before the swap, so nothing was compared. {}", error.message);
            return Ok(Before::NotCalled(why));
        }
        Err(error) => return Err(error),
    };
    let id = &called.invocation.invocation_id;
    let unended = |code, state: &str| {
        ToolError::new(code, format!("The call before the swap, {id}, {state}, so nothing was swapped."))
            .detail("invocationId", id)
    };
    match called.invocation.state {
        CallState::Returned | CallState::Threw => {}
        CallState::Running => {
            let hint = "get_invocation waits for it, or cancels it. To compare, give a longer timeoutMillis.";
            return Err(unended(ErrorCode::Timeout, "has not ended").hint(hint));
        }
        CallState::Stopped => {
            let hint = "jdwp_resume lets it end. To compare, clear the breakpoints on its way.";
            return Err(unended(ErrorCode::TargetSuspended, "is held at a breakpoint").hint(hint));
        }
    }
    let records = &mut called.records;
    let (logs, omitted_logs) = capture::newest(records.logs.iter(), capture::MAX_PER_REPLY);
    let (mut sql, omitted_sql) = capture::newest(records.sql.iter(), capture::MAX_PER_REPLY);
    capture::complete(&mut sql, connection);
    (records.logs, records.dropped_logs) = (logs, records.dropped_logs.saturating_add(omitted_logs));
    (records.sql, records.dropped_sql) = (sql, records.dropped_sql.saturating_add(omitted_sql));
    steps.push(clock.step("call before", StepStatus::Success, format!("{id} ran the code from before the swap.")));
    Ok(Before::Called(Box::new(called)))
}

impl Before {
    /// `connection` is the one that the second call went to.
    pub fn against(self, run: &Run, input: &RunInput, connection: &Connection) -> Comparison {
        let (before_invocation_id, result, logs, sql, notes) = Default::default();
        let none = Comparison { summary: String::new(), before_invocation_id, result, logs, sql, notes };
        let before = match self {
            Before::Called(before) => before,
            Before::NotCalled(summary) => return Comparison { summary, ..none },
        };
        let mut comparison = Comparison { before_invocation_id: Some(before.invocation.invocation_id.clone()), ..none };
        let subject = if input.http.is_some() { "The request was sent" } else { "The method ran" };
        let after = match &run.invoke_result {
            Some(after) if matches!(after.state, CallState::Returned | CallState::Threw) => after,
            Some(_) => {
                let summary = format!("{subject} twice. The second call had not ended, so nothing was compared.");
                return Comparison { summary, ..comparison };
            }
            None => {
                let summary = format!("{subject} once, before the swap. No second call gave a result to compare.");
                return Comparison { summary, ..comparison };
            }
        };

        let results = result_lines(&before.invocation).zip(result_lines(after));
        comparison.result = results.map(|(before, after)| rows::compare(&before, &after));
        if input.verify_logs != Some(false) && connection.log_problem().is_none() {
            let lines = |records: &[LogRecord]| records.iter().map(log_line).collect::<Vec<_>>();
            comparison.logs = Some(rows::compare(&lines(&before.records.logs), &lines(&run.logs)));
        }
        if input.verify_sql != Some(false) && connection.sql_problem().is_none() {
            let lines = |records: &[SqlRecord]| records.iter().map(sql_line).collect::<Vec<_>>();
            comparison.sql = Some(rows::compare(&lines(&before.records.sql), &lines(&run.sql)));
        }
        comparison.summary = format!("{subject} twice, before and after the swap.{}", findings(&comparison));
        comparison.notes = notes_on(&before, after, run);
        comparison
    }
}

fn findings(comparison: &Comparison) -> String {
    let parts = [("result", &comparison.result), ("logs", &comparison.logs), ("SQL", &comparison.sql)];
    let sentence = |(label, same): (&str, Option<bool>)| {
        let is_so = |part: &Option<Compared>| part.as_ref().map(|part| part.same) == same;
        let names: Vec<&str> = parts.iter().filter(|(_, part)| is_so(part)).map(|(name, _)| *name).collect();
        if names.is_empty() { String::new() } else { format!(" {label}: {}.", names.join(", ")) }
    };
    [("Different", Some(false)), ("The same", Some(true)), ("Not compared", None)].map(sentence).concat()
}

fn notes_on(before: &Called, after: &Invocation, run: &Run) -> Vec<String> {
    let (first, mut notes) = (&before.invocation, Vec::new());
    match &first.rollback {
        _ if first.connection_id != after.connection_id => {
            notes.push("The program was restarted between the calls, so they began from different states.".into());
        }
        Some(rollback) if rollback.rolled_back && rollback.escaped.is_empty() => {}
        Some(rollback) => {
            notes.push(format!("Not all of the first call was rolled back. {}", rollback.escaped.join(" ")))
        }
        None => notes.push("What the first call changed stands, and the second may have seen it.".into()),
    }
    for (call, which) in [(first, "first"), (after, "second")] {
        if call.cache.as_ref().is_some_and(|cache| !cache.hits.is_empty() && cache.evicted.is_empty()) {
            notes.push(format!(
                "A Spring cache answered in the {which} call. Pass evictCaches: true to compare the code."
            ));
        }
    }
    let is_cut = |call: &Invocation| {
        call.response.as_ref().is_some_and(|response| response.truncated || response.body.is_none())
            || call.result_json.as_ref().or(call.result.as_ref()).is_some_and(|text| text.contains(CUT))
    };
    if is_cut(first) || is_cut(after) {
        notes.push("Only the part of the result that a reply shows was compared.".into());
    }
    let left_out = [before.records.dropped_logs, before.records.dropped_sql, run.dropped_logs, run.dropped_sql];
    match left_out.into_iter().map(|count| count as usize).sum() {
        0 => {}
        count => notes.push(format!("{} not compared.", plural(count, "older record was", "older records were"))),
    }
    notes
}

/// None for a result that was not rendered.
fn result_lines(call: &Invocation) -> Option<Vec<String>> {
    let mut lines = match (&call.throwable, &call.response, call.result_class_type) {
        // The frames differ wherever a line has moved.
        (Some(trace), ..) => {
            let story = trace.lines().filter(|line| !line.starts_with('\t')).collect::<Vec<_>>().join("\n");
            rows::lines(&format!("threw {story}"))
        }
        (_, Some(response), _) => {
            let headers = ["location", "content-type"].into_iter().flat_map(|name| {
                response.headers.get(name).into_iter().flatten().map(move |value| format!("{name}: {value}"))
            });
            let size = || vec![plural(response.body_bytes as usize, "byte", "bytes")];
            let body = response.body.as_deref().map_or_else(size, rows::lines);
            [response.status.to_string()].into_iter().chain(headers).chain(body).collect()
        }
        (.., Some(ResultClassType::Void)) => vec!["void".into()],
        (.., Some(ResultClassType::Null)) => vec!["null".into()],
        _ => rows::lines(call.result_json.as_ref().or(call.result.as_ref())?),
    };
    lines.extend(call.arguments_after.iter().map(|argument| format!("{} is now {}", argument.name, argument.value)));
    Some(lines)
}

/// Without its time and thread, which differ in any two calls.
fn log_line(record: &LogRecord) -> String {
    let logger = if record.logger.starts_with("System.") { None } else { record.logger.rsplit('.').next() };
    let thrown = record.throwable.as_deref().and_then(|trace| trace.lines().next());
    let thrown = thrown.map(|line| format!("\n{line}")).unwrap_or_default();
    format!("{} {}: {}{thrown}", record.level, logger.unwrap_or(&record.logger), record.message)
}

fn sql_line(record: &SqlRecord) -> String {
    let rows = record.rows.and_then(|rows| usize::try_from(rows).ok()).map(|rows| plural(rows, "row", "rows"));
    record.error.clone().or(rows).map_or_else(|| record.sql.clone(), |outcome| format!("{} -- {outcome}", record.sql))
}
