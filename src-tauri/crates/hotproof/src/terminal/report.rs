//! A run, or an error, as a person reads it.

use anstyle::Style;
use hotproof_api::{
    Choice, ToolError,
    call::{CallState, Invocation, ResultClassType},
    capture::{LogRecord, Repeat, SqlRecord},
    run::Run,
    swap::{Caveat, ChangedMethod, ChangedResource, ClassStatus, Operation, Reenterable, Verdict},
};
use serde::Serialize;
use serde_json::json;

use super::{
    page::{BAD, BOLD, DIM, DOUBT, GOOD, PLAIN, Page},
    remarks, undo,
};
use crate::prose::{self, counted};

const MAX_TRACE_LINES: usize = 12;
const MAX_BODY_LINES: usize = 30;

pub fn run(run: &Run) -> Page {
    let mut page = Page::default();
    headline(&mut page, run);
    refusals(&mut page, &run.hotswap);
    run.restart.iter().for_each(|restart| undo::restart(&mut page, restart));
    match &run.invoke_result {
        Some(call) if call.class_name.is_empty() && call.state == CallState::Returned => response(&mut page, call),
        Some(call) => outcome(&mut page, call),
        None => {}
    }
    if let Some(error) = run.error.as_ref().filter(|_| !threw(run)) {
        problem(&mut page, run, error);
    }
    run.comparison.iter().for_each(|comparison| undo::comparison(&mut page, comparison));
    if run.verdict != Some(Verdict::NotSwapped) {
        run.changed_methods.iter().for_each(|method| changed_method(&mut page, "Changed", method));
        run.changed_resources.iter().for_each(|resource| changed_resource(&mut page, "Changed", resource));
    }
    run.caveats.iter().for_each(|each| caveat(&mut page, "Caveats", each));
    run.hotswap.reenterable.iter().for_each(|frame| old_frame(&mut page, frame));
    for earlier in &run.outstanding {
        earlier.changed_methods.iter().for_each(|method| changed_method(&mut page, "Earlier", method));
        earlier.changed_resources.iter().for_each(|resource| changed_resource(&mut page, "Earlier", resource));
        earlier.caveats.iter().for_each(|each| caveat(&mut page, "Earlier", each));
    }
    run.logs.iter().for_each(|record| log_record(&mut page, record));
    dropped(&mut page, "Logs", run.dropped_logs);
    run.sql.iter().for_each(|record| statement(&mut page, record));
    dropped(&mut page, "SQL", run.dropped_sql);
    run.likely_n_plus_one.iter().for_each(|each| repeat(&mut page, each));
    run.invoke_result.iter().for_each(|call| remarks::show(&mut page, call, &run.reason));
    run.capture_notes.iter().for_each(|note| page.row("Note", &[(DOUBT, note)]));
    page
}

pub fn error(error: &ToolError) -> Page {
    let mut page = Page::default();
    page.line(&[(BAD.bold(), "error: "), (PLAIN, &error.message)]);
    page.table(2, &error.available_options.iter().map(|option| (PLAIN, choice(option))).collect::<Vec<_>>());
    if let Some(hint) = &error.hint {
        page.line(&[(BOLD, "hint: "), (PLAIN, hint)]);
    }
    page
}

fn choice(option: &Choice) -> [String; 4] {
    let name = if option.name == option.id { "" } else { &option.name };
    [option.id.clone(), name.into(), option.state.clone().unwrap_or_default(), option.hint.clone().unwrap_or_default()]
}

fn threw(run: &Run) -> bool {
    run.invoke_result.as_ref().is_some_and(|call| call.state == CallState::Threw)
}

/// The name that the JSON reply and the docs use.
fn wire_name(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}

fn headline(page: &mut Page, run: &Run) {
    let (style, mark) = match run.verdict {
        Some(Verdict::Proven) => (GOOD, "✓"),
        Some(Verdict::PartlyProven | Verdict::NoChanges | Verdict::Unverified | Verdict::Reverted) => (DOUBT, "!"),
        Some(Verdict::NotReached | Verdict::NotSwapped) | None => (BAD, "✗"),
    };
    let verdict = run.verdict.map_or_else(|| "No verdict".into(), wire_name);
    let throw = if threw(run) { ", and the method threw" } else { "" };
    page.line(&[(style.bold(), &format!("{mark} {verdict}")), (BAD.bold(), throw)]);
    page.line(&[(PLAIN, "  "), (PLAIN, &run.reason)]);
}

fn refusals(page: &mut Page, reload: &Operation) {
    for diagnostic in &reload.diagnostics {
        let place = format!("{}:{}:{}: ", diagnostic.file, diagnostic.line, diagnostic.column);
        page.row(
            "Compile",
            &[(BAD, if diagnostic.file.is_empty() { "" } else { &place }), (PLAIN, &diagnostic.message)],
        );
    }
    for class in &reload.class_results {
        if matches!(class.status, ClassStatus::Unsupported | ClassStatus::Failed) {
            page.row("Refused", &[(BAD, &class.class_name), (PLAIN, ": "), (PLAIN, &class.message)]);
        }
    }
}

fn problem(page: &mut Page, run: &Run, error: &ToolError) {
    if !run.reason.contains(&error.message) && run.hotswap.diagnostics.is_empty() {
        page.row("Error", &[(BAD, &error.message)]);
    }
    for option in &error.available_options {
        let cells: Vec<_> = choice(option).into_iter().filter(|cell| !cell.is_empty()).collect();
        page.row("Choices", &[(PLAIN, &cells.join("  "))]);
    }
    if let Some(hint) = &error.hint {
        page.row("Hint", &[(PLAIN, hint)]);
    }
}

fn outcome(page: &mut Page, call: &Invocation) {
    let label = if call.state == CallState::Threw { "Threw" } else { "Result" };
    let value = call.result_json.as_deref().or(call.result.as_deref());
    match (call.state, call.result_class_type, value) {
        (CallState::Threw, ..) => page.row(label, &[(BAD, &trace(call.throwable.as_deref().unwrap_or_default()))]),
        (CallState::Running, ..) => page.row(label, &[(DOUBT, "none yet: the call is still running")]),
        (CallState::Stopped, ..) => stopped(page, call),
        (_, Some(ResultClassType::Void), _) => page.row(label, &[(DIM, "void")]),
        (_, Some(ResultClassType::Null), _) => page.row(label, &[(DIM, "null")]),
        (_, _, Some("")) => page.row(label, &[(DIM, "empty text")]),
        (_, _, Some(value)) => page.row(label, &[(PLAIN, value)]),
        (_, _, None) => page.row(label, &[(DIM, "not shown")]),
    }
    if let Some(error) = &call.result_fetch_error {
        page.row(label, &[(DOUBT, error)]);
    }
    for argument in &call.arguments_after {
        page.row(label, &[(DIM, &format!("{} is now ", argument.name)), (PLAIN, &argument.value)]);
    }
    let dot = if call.class_name.is_empty() { "" } else { "." };
    let method = format!("{}{dot}{} in {}", simple_name(&call.class_name), call.method_name, call.application_name);
    let receiver = call.receiver.as_ref().map(|receiver| format!(" · {}", receiver.description)).unwrap_or_default();
    page.row(label, &[(DIM, &format!("{method} · {}{receiver}", duration(call.duration_millis)))]);
}

fn response(page: &mut Page, call: &Invocation) {
    if let Some(response) = &call.response {
        let style = if response.status < 400 { PLAIN } else { BAD };
        page.row("Result", &[(style.bold(), call.result.as_deref().unwrap_or_default())]);
        for name in ["location", "content-type", "set-cookie"] {
            for value in response.headers.get(name).into_iter().flatten() {
                page.row("Result", &[(DIM, &format!("{name}: {value}"))]);
            }
        }
        let body = response.body.as_deref().unwrap_or_default();
        body.lines().take(MAX_BODY_LINES).for_each(|line| page.row("Result", &[(PLAIN, line)]));
        if response.truncated || response.body.is_none() || body.lines().count() > MAX_BODY_LINES {
            page.row("Result", &[(DIM, &format!("… {} in all", counted(response.body_bytes as usize, "byte")))]);
        }
    }
    let request = format!("{} to {} · {}", call.method_name, call.application_name, duration(call.duration_millis));
    page.row("Result", &[(DIM, &request)]);
}

fn stopped(page: &mut Page, call: &Invocation) {
    page.row("Result", &[(DOUBT, "none yet: the call is stopped in the debugger")]);
    if let Some(stop) = &call.stop {
        page.row("Result", &[(PLAIN, &prose::headline(&stop.summary))]);
    }
    let follow = format!("hotproof call get_invocation '{}'", json!({"invocationId": call.invocation_id}));
    page.row("Result", &[(PLAIN, &format!("Go on with `hotproof call jdwp_resume`, then `{follow}`."))]);
}

pub fn old_frame(page: &mut Page, frame: &Reenterable) {
    let Reenterable { thread_id, thread_name, frame_index, class_name } = frame;
    let story = format!("Frame {frame_index} of {thread_name} still runs the old {}. ", simple_name(class_name));
    let input = json!({"threadId": thread_id, "frameIndex": frame_index});
    page.row("Frames", &[(DOUBT, &story), (PLAIN, &format!("`hotproof call jdwp_pop_frame '{input}'` re-enters it."))]);
}

/// The top of a stack trace, and each of its causes.
fn trace(text: &str) -> String {
    let lines = text.lines().enumerate();
    let kept = lines.filter(|(index, line)| *index < MAX_TRACE_LINES || line.starts_with("Caused by: "));
    let mut kept: Vec<_> = kept.map(|(_, line)| line.trim_start_matches('\t').to_owned()).collect();
    let left_out = text.lines().count() - kept.len();
    if left_out > 0 {
        kept.push(format!("… {}; --json has them", counted(left_out, "more line")));
    }
    kept.join("\n")
}

fn changed_resource(page: &mut Page, label: &'static str, resource: &ChangedResource) {
    let (style, mark, story) = match resource.read {
        None => (DOUBT, "? ", "not counted"),
        Some(false) => (BAD, "✗ ", "was not read"),
        Some(true) => (GOOD, "✓ ", "was read"),
    };
    let part = resource.part.as_ref().map(|part| format!(" ({part})")).unwrap_or_default();
    page.row(label, &[(style, mark), (PLAIN, &format!("{}{part}  ", resource.file)), (style, story)]);
}

fn changed_method(page: &mut Page, label: &'static str, method: &ChangedMethod) {
    let missed = method.lines_not_reached.as_deref().unwrap_or_default();
    let (style, mark, mut story) = match method.ran {
        None => (DOUBT, "? ", "not counted".into()),
        Some(0) => (BAD, "✗ ", "did not run".into()),
        Some(times) if missed.is_empty() => (GOOD, "✓ ", format!("ran {}", counted(times as usize, "time"))),
        Some(times) => (DOUBT, "! ", format!("entered {}", counted(times as usize, "time"))),
    };
    if !missed.is_empty() {
        let lines: Vec<_> = missed.iter().map(u32::to_string).collect();
        story += &format!("; {} {} not reached", if missed.len() == 1 { "line" } else { "lines" }, lines.join(", "));
    }
    let name = format!("{}.{}  ", simple_name(&method.class_name), method.method_name);
    let place =
        if method.line == 0 { format!("  {}", method.file) } else { format!("  {}:{}", method.file, method.line) };
    page.row(label, &[(style, mark), (PLAIN, &name), (style, &story), (DIM, &place)]);
}

pub fn caveat(page: &mut Page, label: &'static str, caveat: &Caveat) {
    page.row(label, &[(DOUBT, &format!("! {}  ", wire_name(caveat.kind))), (PLAIN, &caveat.message)]);
}

fn log_record(page: &mut Page, record: &LogRecord) {
    let style: Style = match record.level.as_str() {
        "ERROR" => BAD,
        "WARN" => DOUBT,
        _ => DIM,
    };
    let (level, logger) = (format!("{:5} ", record.level), format!("{}  ", simple_name(&record.logger)));
    page.row("Logs", &[(style, &level), (DIM, &logger), (PLAIN, &record.message)]);
    if let Some(throwable) = &record.throwable {
        page.row("Logs", &[(PLAIN, "  "), (BAD, &trace(throwable))]);
    }
}

fn statement(page: &mut Page, record: &SqlRecord) {
    page.row("SQL", &[(PLAIN, &record.sql)]);
    let rows = record.rows.and_then(|rows| usize::try_from(rows).ok()).map(|rows| counted(rows, "row"));
    let facts = [Some(duration(record.consume_time_millis)), rows, record.caller.clone()];
    page.row("SQL", &[(DIM, &format!("  {}", facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")))]);
    if let Some(error) = &record.error {
        page.row("SQL", &[(PLAIN, "  "), (BAD, error)]);
    }
}

fn repeat(page: &mut Page, repeat: &Repeat) {
    page.row("N+1?", &[(DOUBT, &format!("! {} times  ", repeat.count)), (PLAIN, &repeat.template)]);
    for frame in repeat.caller.iter().chain(&repeat.via) {
        page.row("N+1?", &[(DIM, &format!("  at {frame}"))]);
    }
}

fn dropped(page: &mut Page, label: &'static str, count: u32) {
    if count > 0 {
        page.row(label, &[(DOUBT, &format!("… and {count} more of this call, not shown"))]);
    }
}

fn simple_name(qualified: &str) -> &str {
    qualified.rsplit('.').next().unwrap_or(qualified)
}

pub fn duration(millis: f64) -> String {
    match millis {
        ..10.0 => format!("{millis:.1} ms"),
        ..1000.0 => format!("{millis:.0} ms"),
        _ => format!("{:.1} s", millis / 1000.0),
    }
}
