//! Stops, waits and resumes.

use hotproof_api::debug::{CurrentThread, Resumed, Stop, StopCause, StopSummary, WaitStatus, Waited};

use super::{
    Prose,
    text::{Text, counted, name, optional},
    threads::{frame, place},
    values::{mark, variable},
};

/// A stop in one line. Prompts match on its form.
pub fn headline(stop: &StopSummary) -> String {
    let at = match &stop.at {
        Some(at) => format!("{}:{}", at.class_name, at.line.map_or_else(|| "?".into(), |line| line.to_string())),
        None if stop.cause == StopCause::VmStart => "VM start".into(),
        None => "an unknown place".into(),
    };
    let tag = match (stop.cause, stop.breakpoint_id) {
        (StopCause::Breakpoint, Some(id)) => format!("breakpoint={id}"),
        (StopCause::FieldBreakpoint, Some(id)) => format!("field_breakpoint={id}"),
        (StopCause::FastBreakpoint, Some(id)) => format!("fast_breakpoint={id}"),
        (StopCause::Exception, Some(id)) => format!("id={id}, via=exception"),
        (cause, _) => format!("via={cause}"),
    };
    let held = if stop.all_threads { "all" } else { "thread" };
    format!("Event fired at {at}. Thread: {} (ID={}, suspended={held}, {tag})", name(&stop.thread_name), stop.thread_id)
}

fn unseen(count: u32, text: &mut Text) {
    if count > 0 {
        text.end_with(format!("{}: jdwp_resume_until_event shows the next.", counted(count, "unseen stop")));
    }
}

impl Prose for Stop {
    fn write(&self, text: &mut Text) {
        text.line(headline(&self.summary));
        if let Some(source) = &self.source_line {
            text.line(format!("> {}", source.trim()));
        }
        self.details.iter().for_each(|detail| text.line(variable(detail)));
        if self.summary.cause == StopCause::Exception {
            let site = self.catch_site.as_ref();
            text.line(site.map_or_else(|| "Uncaught.".into(), |site| format!("Caught at {}", place(site))));
        }
        let partial = self.frames.len() < self.frame_count as usize;
        let share = optional(" ", partial.then(|| format!("({} of {})", self.frames.len(), self.frame_count)));
        text.section(&format!("Frames{share}"), self.frames.iter().map(frame));
        text.section("Locals", self.locals.iter().map(variable));
        text.section("Fields of this", self.this_fields.iter().map(variable));
        text.section("Marks", self.marks.iter().map(mark));
        text.notes(&self.notes);
        if let Some(id) = &self.invocation_id {
            text.end_with(format!("This thread runs the call {id}. After jdwp_resume, get_invocation has its result."));
        } else if self.unseen_stops == 0 && !matches!(self.summary.cause, StopCause::Step | StopCause::VmStart) {
            text.end_with("Next: jdwp_evaluate_expression, jdwp_step_over or jdwp_resume_until_event.");
        }
        unseen(self.unseen_stops, text);
    }
}

impl Prose for Waited {
    fn write(&self, text: &mut Text) {
        let (status, next) = match (&self.stop, self.status) {
            (Some(stop), _) => {
                stop.write(text);
                return text.notes(&self.reasons);
            }
            (None, WaitStatus::Stopped) => ("Stopped.", "jdwp_get_breakpoint_context shows where."),
            (None, WaitStatus::StillWaiting) => {
                ("Status: still_waiting [TIMEOUT] Nothing stopped.", "jdwp_resume_until_event waits on.")
            }
            (None, WaitStatus::Stepping) => ("Stepping.", "jdwp_resume_until_event returns the landing."),
            (None, WaitStatus::NoEvent) => ("[NO_EVENT] A reset ended the wait.", "Set breakpoints, then wait again."),
            (None, WaitStatus::VmDeath) => ("[VM_DEATH] The JVM has gone.", AFTER_DEATH),
            (None, WaitStatus::VmGone) => ("[VM_GONE] The JVM was unreachable before this call.", AFTER_DEATH),
        };
        text.line(status);
        text.items(&self.reasons);
        text.end_with(next);
    }
}

const AFTER_DEATH: &str = "jdwp_get_events still has the history. After a restart, call jdwp_reconnect.";

impl Prose for Resumed {
    fn write(&self, text: &mut Text) {
        text.line(match (self.stops, self.holds) {
            (0, 0) => "Nothing to release.".into(),
            (stops, 0) => format!("Released {}.", counted(stops, "stop")),
            (0, holds) => format!("Released {}.", counted(holds, "hold")),
            (stops, holds) => format!("Released {} and {}.", counted(stops, "stop"), counted(holds, "hold")),
        });
        let held = |stop: &StopSummary| {
            let at = optional(" at ", stop.at.as_ref().map(place));
            format!("{} (ID={}){at}", name(&stop.thread_name), stop.thread_id)
        };
        text.section("Still held", self.unseen.iter().map(held));
        unseen(self.unseen.len() as u32, text);
    }
}

impl Prose for CurrentThread {
    fn write(&self, text: &mut Text) {
        text.line(self.stop.as_ref().map_or_else(|| "No current stop.".into(), headline));
        if self.stop.is_none() && self.unseen_stops == 0 {
            text.end_with("jdwp_resume_until_event waits for one.");
        }
        unseen(self.unseen_stops, text);
    }
}
