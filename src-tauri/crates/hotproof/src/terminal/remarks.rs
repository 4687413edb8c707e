//! A call's trace, rollback and notes, as a person reads them.

use hotproof_api::{
    call::{Invocation, Rollback},
    trace::{TraceKind, TraceNode},
};

use super::{
    page::{BAD, DIM, DOUBT, GOOD, PLAIN, Page},
    report::duration,
};
use crate::prose::counted;

/// `reason` is the verdict's, which may hold a note already.
pub fn show(page: &mut Page, call: &Invocation, reason: &str) {
    if let Some(trace) = &call.trace {
        node(page, &trace.root, 0);
        if trace.dropped > 0 {
            page.row("Trace", &[(DOUBT, &format!("… and {} not shown", counted(trace.dropped as usize, "more call")))]);
        }
    }
    if let Some(outcome) = &call.rollback {
        rollback(page, outcome);
    }
    if let Some(cache) = call.cache.as_ref().filter(|cache| !cache.evicted.is_empty()) {
        page.row("Caches", &[(PLAIN, &format!("Cleared {}.", cache.evicted.join(", ")))]);
    }
    for note in call.notes.iter().filter(|note| !reason.contains(*note)) {
        page.row("Note", &[(DOUBT, note)]);
    }
}

fn node(page: &mut Page, shown: &TraceNode, depth: usize) {
    let time = format!("{:>8}  {}", duration(shown.duration_millis), "  ".repeat(depth));
    let (style, name) = match shown.kind {
        TraceKind::Sql => (DIM, shown.name.split_whitespace().collect::<Vec<_>>().join(" ")),
        _ => {
            (PLAIN, shown.name.rmatch_indices('.').nth(1).map_or(&*shown.name, |(at, _)| &shown.name[at + 1..]).into())
        }
    };
    let calls = (shown.calls > 1).then(|| format!(" ×{}", shown.calls));
    let thread = shown.thread.as_ref().map(|thread| format!(" on {thread}"));
    let facts: String = calls.into_iter().chain(thread).collect();
    let thrown = shown.thrown.as_ref().map(|thrown| format!(" threw {thrown}")).unwrap_or_default();
    page.row("Trace", &[(DIM, &time), (style, &name), (DIM, &facts), (BAD, &thrown)]);
    shown.children.iter().for_each(|child| node(page, child, depth + 1));
}

fn rollback(page: &mut Page, outcome: &Rollback) {
    let (style, story) = match (outcome.rolled_back, outcome.escaped.is_empty()) {
        (true, true) => (GOOD, "Rolled back."),
        (true, false) => (DOUBT, "Rolled back, except for this:"),
        (false, _) => (BAD, "Not rolled back."),
    };
    page.row("Rollback", &[(style, story)]);
    outcome.escaped.iter().for_each(|what| page.row("Rollback", &[(DOUBT, what)]));
    page.row("Rollback", &[(DIM, "Never covered: "), (DIM, &outcome.not_covered)]);
}
