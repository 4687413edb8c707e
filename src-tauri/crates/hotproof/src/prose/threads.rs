//! Threads, their frames, locks and source.

use hotproof_api::debug::{
    Blocked, Cancelled, Frame, Locals, Locks, Place, Source, Stack, Thread, ThreadHeld, ThreadRef, Threads,
};

use super::{
    Prose,
    text::{Text, counted, listed, name, optional},
    values::{mark, variable},
};

pub fn place(at: &Place) -> String {
    format!("{}.{}{}", at.class_name, at.method_name.as_deref().unwrap_or("<old code>"), optional(":", at.line))
}

pub fn frame(frame: &Frame) -> String {
    format!("#{} {}", frame.index, place(&frame.at))
}

fn named(thread: &str, id: ThreadRef) -> String {
    format!("{} (ID={id})", name(thread))
}

fn awaited(blocked: &Blocked) -> String {
    let owner = blocked.owner_name.as_ref().zip(blocked.owner_id).map(|(owner, id)| named(owner, id));
    format!("waits for {}{}", blocked.lock, optional(", held by ", owner))
}

fn waiter(blocked: &Blocked) -> String {
    let at = optional(" at ", blocked.at.as_ref().map(place));
    format!("{}{at} {}", named(&blocked.thread_name, blocked.thread_id), awaited(blocked))
}

fn thread(thread: &Thread) -> String {
    let facts = [
        Some(thread.state.to_string()),
        thread.is_virtual.then(|| "virtual".into()),
        thread.suspended.then(|| "suspended".into()),
        thread.frame_count.map(|count| counted(count, "frame")),
        thread.at.as_ref().map(|at| format!("at {}", place(at))),
        thread.blocked.as_ref().map(awaited),
    ];
    format!("{} {}", named(&thread.name, thread.thread_id), listed(facts.into_iter().flatten(), ", "))
}

impl Prose for Threads {
    fn write(&self, text: &mut Text) {
        if self.threads.is_empty() {
            text.line("No thread matches.");
        }
        self.threads.iter().for_each(|each| text.line(thread(each)));
        if self.system_threads > 0 {
            text.end_with(format!("includeSystemThreads adds {}.", counted(self.system_threads, "system thread")));
        }
        if self.omitted > 0 {
            text.end_with(format!("{} left out: narrow the list with filter.", counted(self.omitted, "more thread")));
        }
    }
}

impl Prose for Stack {
    fn write(&self, text: &mut Text) {
        let running = if self.running { ", running" } else { "" };
        let thread = named(&self.thread_name, self.thread_id);
        text.line(format!("Thread {thread}, {}{running}", counted(self.frame_count, "frame")));
        text.items(self.frames.iter().map(frame));
        self.blocked.iter().for_each(|blocked| text.line(waiter(blocked)));
        if let Some(first) = self.frames.first() {
            let covered = self.next_frame.unwrap_or(self.frame_count).saturating_sub(first.index);
            if covered as usize > self.frames.len() {
                text.end_with("Missing numbers are folded frames; includeNoise shows them.");
            }
        }
        if let Some(next) = self.next_frame {
            text.end_with(format!("More: startFrame={next}"));
        }
    }
}

impl Prose for Locals {
    fn write(&self, text: &mut Text) {
        let at = place(&self.at);
        if self.variables.is_empty() {
            text.line(format!("No locals at {at}."));
        }
        text.section(&format!("Locals at {at}"), self.variables.iter().map(variable));
        text.section("Marks", self.marks.iter().map(mark));
        text.notes(&self.notes);
    }
}

impl Prose for Locks {
    fn write(&self, text: &mut Text) {
        for cycle in &self.deadlocks {
            let around = cycle.iter().chain(cycle.first()).map(|thread| name(thread));
            text.line(format!("DEADLOCK: {}", listed(around, " -> ")));
        }
        if self.deadlocks.is_empty() {
            text.line(if self.blocked.is_empty() { "No thread waits for a lock." } else { "No deadlock." });
        }
        self.blocked.iter().for_each(|blocked| text.line(waiter(blocked)));
    }
}

impl Prose for ThreadHeld {
    fn write(&self, text: &mut Text) {
        let state = if self.suspended { "suspended" } else { "running" };
        let already = if self.changed { "" } else { "already " };
        text.line(format!("Thread {} is {already}{state}.", named(&self.thread_name, self.thread_id)));
    }
}

impl Prose for Cancelled {
    fn write(&self, text: &mut Text) {
        let id = self.thread_id;
        if self.ended {
            return text.line(format!("The call on thread {id} has ended."));
        }
        text.line(format!("[STILL_RUNNING] The call on thread {id} has not ended."));
        text.items(&self.blocked);
        text.end_with("jdwp_get_events will have its end, as EVALUATION_COMPLETED_LATE.");
    }
}

impl Prose for Source {
    fn write(&self, text: &mut Text) {
        text.line(&self.origin);
        for (number, line) in (self.first_line..).zip(&self.lines) {
            let pointer = if self.current_line == Some(number) { '>' } else { ' ' };
            text.line(format!("{pointer}{number} {line}").trim_end());
        }
        if let Some(warning) = &self.warning {
            text.end_with(format!("Warning: {warning}"));
        }
    }
}
