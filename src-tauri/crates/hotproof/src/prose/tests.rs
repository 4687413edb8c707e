use hotproof_api::{COMMANDS, Payload};
use serde_json::json;

use super::*;

fn text_of(tool: &str, output: Value) -> String {
    render(tool, &output.into()).unwrap()
}

#[track_caller]
fn check(tool: &str, output: Value, expected: &[&str]) {
    assert_eq!(text_of(tool, output), expected.join("\n"));
}

fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

fn at(method: &str, line: u32) -> Value {
    json!({"className": "a.Cart", "methodName": method, "line": line})
}

fn summary(changes: Value) -> Value {
    let base = json!({"threadId": 1, "threadName": "main", "cause": "step", "allThreads": true, "at": at("add", 12)});
    with(base, changes)
}

fn breakpoint(changes: Value) -> Value {
    let base = json!({
        "breakpointId": 3, "kind": "breakpoint", "className": "a.Cart", "target": "a.Cart:12", "state": "BOUND",
        "locations": [], "suspendPolicy": "all", "hits": 0, "falseConditions": 0, "owner": "MCP client 1",
        "warnings": [],
    });
    with(base, changes)
}

#[test]
fn the_prose_tools_and_no_others_have_a_text() {
    for command in COMMANDS.iter() {
        assert_eq!(writer_of(command.name).is_some(), command.payload == Payload::Prose, "{}", command.name);
    }
}

#[test]
fn a_stop_has_all_that_one_call_needs_and_a_thread_name_cannot_forge_a_line() {
    let stop = json!({
        "summary": summary(json!({"cause": "breakpoint", "breakpointId": 3, "threadName": "a\nOK\u{2028}"})),
        "sourceLine": "    total += price;", "details": [], "frameCount": 9,
        "frames": [{"index": 0, "at": at("add", 12)}, {"index": 4, "at": at("main", 3)}],
        "locals": [{"name": "price", "value": "5"}], "thisFields": [], "marks": [], "notes": [], "unseenStops": 2,
    });
    check(
        "jdwp_resume_until_event",
        json!({"status": "stopped", "stop": stop, "reasons": []}),
        &[
            r"Event fired at a.Cart:12. Thread: a\nOK\u2028 (ID=1, suspended=all, breakpoint=3)",
            "> total += price;",
            "Frames (2 of 9):",
            "  #0 a.Cart.add:12",
            "  #4 a.Cart.main:3",
            "Locals:",
            "  price = 5",
            "2 unseen stops: jdwp_resume_until_event shows the next.",
        ],
    );
}

#[test]
fn each_cause_of_a_stop_has_its_tag() {
    for (changes, end) in [
        (json!({"cause": "field_breakpoint", "breakpointId": 2}), ", field_breakpoint=2)"),
        (json!({"cause": "exception", "breakpointId": 2}), ", id=2, via=exception)"),
        (json!({"cause": "step"}), ", via=step)"),
        (json!({"cause": "vm_start", "at": null}), "at VM start. Thread: main (ID=1, suspended=all, via=vm_start)"),
    ] {
        let text = text_of("jdwp_get_current_thread", json!({"stop": summary(changes), "unseenStops": 0}));
        assert!(text.ends_with(end), "{text}");
    }
}

#[test]
fn a_wait_without_a_stop_starts_with_its_marker_and_gives_the_reasons() {
    for (status, marker) in [
        ("still_waiting", "Status: still_waiting [TIMEOUT]"),
        ("no_event", "[NO_EVENT]"),
        ("vm_death", "[VM_DEATH]"),
        ("vm_gone", "[VM_GONE]"),
    ] {
        let text = text_of("jdwp_step_over", json!({"status": status, "reasons": ["No breakpoints."]}));
        assert!(text.starts_with(marker) && text.contains("\n  No breakpoints.\n"), "{text}");
    }
}

#[test]
fn an_evaluation_fills_one_line_and_an_assertion_leads_with_its_outcome() {
    let result = json!({"expression": "{\r\n  return 1;\n}", "value": "1"});
    check("jdwp_evaluate_expression", result.clone(), &["Result of { return 1; }: 1"]);
    let asserted = |result: &Value, expected: &str| {
        text_of("jdwp_assert_expression", json!({"result": result, "expected": expected, "matches": expected == "1"}))
    };
    assert_eq!(asserted(&result, "1"), "OK { return 1; } is 1");
    assert_eq!(asserted(&result, "2"), "MISMATCH { return 1; } is 1, expected 2");
    let late = asserted(&json!({"expression": "slow()", "stillRunning": "It sleeps."}), "2");
    assert!(late.starts_with("[STILL_RUNNING] slow() has not ended.\n  It sleeps.\n"), "{late}");
}

#[test]
fn breakpoints_show_their_binding_and_chain_states() {
    let chain = |armed: bool| json!({"triggerId": 1, "oneShot": armed, "armed": armed});
    let breakpoints = [
        breakpoint(json!({"state": "PENDING", "chain": chain(false), "condition": "n > 1", "warnings": ["Old."]})),
        breakpoint(json!({"state": "FAILED", "reason": "no code", "breakpointId": 4, "warnings": ["Old."]})),
        breakpoint(json!({"chain": chain(true), "hits": 2, "suspendPolicy": "thread", "owner": "the terminal"})),
    ];
    check(
        "jdwp_overview",
        json!({"breakpoints": breakpoints, "watchers": [], "marks": [], "empty": ["mark"]}),
        &[
            "Breakpoint #3 a.Cart:12 [PENDING]; WAITING for #1; if n > 1; set by MCP client 1",
            "Breakpoint #4 a.Cart:12 [FAILED: no code]; set by MCP client 1",
            "Breakpoint #3 a.Cart:12; ARMED by #1, one-shot; suspends thread; 2 hits; set by the terminal",
            "Warning for #3, #4: Old.",
            "mark: none",
        ],
    );
}

#[test]
fn history_is_timed_in_utc_and_says_how_to_page_back() {
    let entry = json!({"number": 7, "session": 2, "eventType": "LOGPOINT", "summary": "n = 1", "time": 90_123_004});
    check(
        "jdwp_get_events",
        json!({"events": [entry], "earlier": 6, "dropped": 0}),
        &["7. [s2] [LOGPOINT] n = 1 (01:02:03.004)", "6 earlier: before=7"],
    );
}

#[test]
fn a_deadlock_closes_its_cycle() {
    check("jdwp_dump_locks", json!({"blocked": [], "deadlocks": [["a", "b"]]}), &["DEADLOCK: a -> b -> a"]);
}

#[test]
fn a_huge_reply_is_cut_and_keeps_its_next_step() {
    let entries = vec![json!({"name": "[0]", "value": "é".repeat(9_000)}); 500];
    let text = text_of("jdwp_get_fields", json!({"object": "x", "entries": entries, "total": 900, "nextOffset": 500}));
    assert!(text.len() < 33_000);
    assert!(text.ends_with("…\n… 498 lines left out. Ask for less, or read the JSON reply.\nMore: offset=500 of 900"));
}

#[test]
fn a_failure_has_its_code_marker_hint_options_and_notices() {
    let gone = ToolError::new(ErrorCode::ConnectionInactive, "It ended.\nOK");
    let option = Choice { name: "shop".into(), state: Some("CONNECTED".into()), ..Choice::named("connection", "c1") };
    let died = gone.clone().detail("during", "call").hint("Reconnect.").options([option, Choice::named("", "c2")]);
    let reply = Reply { notices: vec!["The window resumed.".into()], ..died.into() };
    let expected = [
        "Error (CONNECTION_INACTIVE): [VM_DEATH] It ended.",
        "  OK",
        "Hint: Reconnect.",
        "Options: c1 (shop; CONNECTED), c2",
        "Note: The window resumed.",
    ];
    assert_eq!(render("jdwp_resume", &reply).unwrap(), expected.join("\n"));
    assert!(render("jdwp_resume", &gone.into()).unwrap().starts_with("Error (CONNECTION_INACTIVE): [VM_GONE] It"));
}
