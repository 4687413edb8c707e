//! Breakpoints of every kind, their chains and watchers.

use std::collections::BTreeMap;

use hotproof_api::debug::{
    BindingState, BoundPlace, Breakpoint, BreakpointKind, Chain, Cleared, Overview, Suspend, WatchResults, Watcher,
    Watchers,
};

use super::{
    Prose,
    text::{Text, code, counted, listed, name, optional},
    threads::place,
    values::{mark, still_running},
};

const MAX_LOCATIONS: usize = 10;

fn title(breakpoint: &Breakpoint) -> String {
    let kind = match breakpoint.kind {
        BreakpointKind::Breakpoint => "Breakpoint",
        BreakpointKind::ExceptionBreakpoint => "Exception breakpoint",
        BreakpointKind::FieldBreakpoint => "Field breakpoint",
        BreakpointKind::Logpoint => "Logpoint",
        BreakpointKind::FastBreakpoint => "Fast breakpoint",
        BreakpointKind::FastLogpoint => "Fast logpoint",
    };
    format!("{kind} #{} {}", breakpoint.breakpoint_id, breakpoint.target)
}

/// A breakpoint in one line, with only what sets it apart from a plain one.
fn summary(breakpoint: &Breakpoint) -> String {
    let reason = breakpoint.reason.as_deref();
    let state = match breakpoint.state {
        BindingState::Bound => String::new(),
        BindingState::Pending => format!(" [PENDING]{}", optional(" ", reason.map(|reason| format!("({reason})")))),
        BindingState::Recovered => format!(" [RECOVERED] ({})", reason.unwrap_or_default()),
        BindingState::Failed => format!(" [FAILED: {}]", reason.unwrap_or("it cannot be bound")),
    };
    let usual_policy = match breakpoint.kind {
        BreakpointKind::Breakpoint | BreakpointKind::FastBreakpoint => Suspend::All,
        BreakpointKind::ExceptionBreakpoint | BreakpointKind::FieldBreakpoint => Suspend::Thread,
        BreakpointKind::Logpoint | BreakpointKind::FastLogpoint => breakpoint.suspend_policy,
    };
    let facts = [
        Some(title(breakpoint) + &state),
        breakpoint.chain.as_ref().map(chain),
        breakpoint.expression.as_ref().map(|expression| format!("logs {}", code(expression))),
        breakpoint.condition.as_ref().map(|condition| format!("if {}", code(condition))),
        breakpoint.hit_count.map(|count| format!("from hit {count}")),
        (breakpoint.suspend_policy != usual_policy).then(|| format!("suspends {}", breakpoint.suspend_policy)),
        (breakpoint.hits > 0).then(|| counted(breakpoint.hits, "hit")),
        (breakpoint.false_conditions > 0).then(|| counted(breakpoint.false_conditions, "false condition")),
    ];
    listed(facts.into_iter().flatten(), "; ")
}

/// One line each, and then each warning once. Owners are named when there are several.
pub fn summaries(breakpoints: &[Breakpoint]) -> impl Iterator<Item = String> {
    let shared = breakpoints.windows(2).any(|pair| pair[0].owner != pair[1].owner);
    let mut warned: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for breakpoint in breakpoints {
        for warning in &breakpoint.warnings {
            warned.entry(warning).or_default().push(format!("#{}", breakpoint.breakpoint_id));
        }
    }
    let line = move |each: &Breakpoint| summary(each) + &optional("; set by ", shared.then_some(&each.owner));
    let warnings = warned.into_iter().map(|(warning, ids)| format!("Warning for {}: {warning}", ids.join(", ")));
    breakpoints.iter().map(line).chain(warnings)
}

fn chain(chain: &Chain) -> String {
    let state = if chain.armed { "ARMED by" } else { "WAITING for" };
    format!("{state} #{}{}", chain.trigger_id, if chain.one_shot { ", one-shot" } else { "" })
}

fn location(bound: &BoundPlace) -> String {
    let copies = (bound.copies > 1).then(|| format!("{} copies", bound.copies));
    format!("at {}{}{}", place(&bound.at), optional(", lambda ", bound.lambda), optional(", ", copies))
}

fn watcher(watcher: &Watcher) -> String {
    let Watcher { watcher_id, breakpoint_id, label, expression } = watcher;
    format!("Watcher {watcher_id} on #{breakpoint_id}, {}: {}", name(label), code(expression))
}

impl Prose for Breakpoint {
    fn write(&self, text: &mut Text) {
        text.line(summary(self));
        if let Some(source) = &self.source_line {
            text.line(format!("> {}", source.trim()));
        }
        text.items(self.locations.iter().take(MAX_LOCATIONS).map(location));
        if self.locations.len() > MAX_LOCATIONS {
            text.items([format!("and {} more", self.locations.len() - MAX_LOCATIONS)]);
        }
        self.warnings.iter().for_each(|warning| text.end_with(format!("Warning: {warning}")));
        let only_records = self.kind == BreakpointKind::Logpoint || self.suspend_policy == Suspend::None;
        if only_records && self.state != BindingState::Failed {
            text.end_with(format!("Read its hits with jdwp_get_events breakpointId={}.", self.breakpoint_id));
        } else if self.state != BindingState::Failed {
            text.end_with("jdwp_resume_until_event waits for a hit.");
        }
    }
}

impl Prose for Watcher {
    fn write(&self, text: &mut Text) {
        text.line(watcher(self));
        text.end_with("At a stop, jdwp_evaluate_watchers runs it.");
    }
}

impl Prose for Watchers {
    fn write(&self, text: &mut Text) {
        if self.watchers.is_empty() {
            text.line("No watchers.");
        }
        self.watchers.iter().for_each(|each| text.line(watcher(each)));
    }
}

impl Prose for WatchResults {
    fn write(&self, text: &mut Text) {
        match &self.still_running {
            Some(doing) => still_running("A watcher", Some(doing), text),
            None if self.results.is_empty() => text.line("No watchers here. jdwp_attach_watcher adds one."),
            None => {}
        }
        for result in &self.results {
            let frame = optional(" in frame ", Some(result.frame_index).filter(|index| *index > 0));
            let outcome = optional(" = ", result.value.as_ref()) + &optional(" failed: ", result.error.as_ref());
            text.line(format!("{}{frame}: {}{outcome}", name(&result.watcher.label), code(&result.watcher.expression)));
        }
    }
}

impl Prose for Overview {
    fn write(&self, text: &mut Text) {
        let watchers = self.watchers.iter().map(watcher);
        let marks = self.marks.iter().map(|each| format!("Mark {}", mark(each)));
        let empty = self.empty.iter().map(|kind| format!("{kind}: none"));
        let lines: Vec<_> = summaries(&self.breakpoints).chain(watchers).chain(marks).chain(empty).collect();
        if lines.is_empty() {
            text.line("No breakpoint, logpoint, watcher or mark matches.");
        }
        lines.iter().for_each(|line| text.line(line));
    }
}

impl Prose for Cleared {
    fn write(&self, text: &mut Text) {
        let marks = self.marks.iter().map(|mark| format!("Mark ${}", mark.label));
        let watchers = self.watchers.iter().map(watcher);
        let removed: Vec<_> = self.breakpoints.iter().map(title).chain(watchers).chain(marks).collect();
        match &removed[..] {
            [] => text.line("Nothing was removed."),
            [only] => text.line(format!("Removed: {only}")),
            several => text.section("Removed", several),
        }
        if !self.armed.is_empty() {
            let ids = listed(self.armed.iter().map(|id| format!("#{id}")), ", ");
            text.end_with(format!("ARMED, as the trigger is gone: {ids}"));
        }
        if self.kept > 0 {
            text.end_with(format!("Kept {} that other clients set.", self.kept));
        }
    }
}
