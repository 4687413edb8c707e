//! Attaching, the event history, and diagnosis.

use hotproof_api::debug::{
    AttachStatus, Attachment, DebugJvm, Diagnosis, Dropped, Events, EventsCleared, HistoryEntry, SessionHealth,
    VmVersion,
};

use super::{
    Prose,
    breakpoints::summaries,
    text::{Text, clipped, counted, listed, optional},
};

const MAX_PROGRAM_CHARS: usize = 80;

/// The part of a diagnosis that is a resource of its own.
pub fn local_jvms(diagnosis: &Diagnosis, notices: &[String]) -> String {
    let mut text = Text::default();
    jvms(&diagnosis.local_jvms, &mut text);
    text.notes(notices);
    text.to_string()
}

fn jvms(jvms: &[DebugJvm], text: &mut Text) {
    if jvms.is_empty() {
        text.line("No local JVM was found.");
    }
    text.section("Local JVMs", jvms.iter().map(jvm));
}

fn jvm(jvm: &DebugJvm) -> String {
    let port = match jvm.debug_port {
        None => "no debug port known".into(),
        Some(0) => "a debug port that jdwp_diagnose inspectAll finds".into(),
        Some(port) => format!("debug port {port}"),
    };
    let (java, connection) = (optional(", Java ", jvm.java_version.as_ref()), jvm.connection_id.as_ref());
    let program = clipped(&jvm.display_name, MAX_PROGRAM_CHARS);
    format!("pid {}{java}, {port}{}: {program}", jvm.pid, optional(", connectionId ", connection))
}

fn version(vm: &VmVersion) -> String {
    format!("{} {}", vm.name, vm.version)
}

fn entry(entry: &HistoryEntry) -> String {
    let (seconds, millis) = (entry.time.0 / 1000, entry.time.0 % 1000);
    let utc = format!("{:02}:{:02}:{:02}.{millis:03}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    format!("{}. [s{}] [{}] {} ({utc})", entry.number, entry.session, entry.event_type, entry.summary)
}

impl Prose for Attachment {
    fn write(&self, text: &mut Text) {
        let address = &self.address;
        let vm = optional(": ", self.vm.as_ref().map(version));
        let connection = optional(", connectionId ", self.connection_id.as_ref());
        text.line(match self.status {
            AttachStatus::Attached => format!("Attached to {address}{vm}{connection}"),
            AttachStatus::NotFresh => format!("[NOT_FRESH] No new JVM waits at VM start on {address}{vm}{connection}"),
            AttachStatus::StillWaiting => format!("Status: still_waiting [TIMEOUT] Not attached to {address}."),
        });
        text.items(&self.reason);
        if let Some(stop) = &self.stop {
            stop.write(text);
            text.end_with("Set breakpoints, then call jdwp_resume_until_event.");
        }
        text.section("Kept", summaries(&self.breakpoints));
        if self.status == AttachStatus::StillWaiting {
            jvms(&self.local_jvms, text);
            text.end_with("Start the JVM with that debug port, or name another, and call again.");
        }
    }
}

impl Prose for VmVersion {
    fn write(&self, text: &mut Text) {
        text.line(version(self));
    }
}

impl Prose for Dropped {
    fn write(&self, text: &mut Text) {
        let counts = [
            (self.breakpoints, "breakpoint"),
            (self.watchers, "watcher"),
            (self.marks, "mark"),
            (self.stops, "stop"),
            (self.events, "event"),
        ];
        let some = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun));
        let dropped = Some(listed(some, ", ")).filter(|list| !list.is_empty()).unwrap_or_else(|| "nothing".into());
        text.line(format!("Dropped {dropped}. {}", if self.detached { "Detached." } else { "Not detached." }));
        if self.shared {
            text.end_with("Another client is connected, so only your own were dropped.");
        }
    }
}

impl Prose for Events {
    fn write(&self, text: &mut Text) {
        if self.events.is_empty() {
            text.line("No events.");
        }
        self.events.iter().for_each(|each| text.line(entry(each)));
        if self.dropped > 0 {
            text.end_with(format!("The history was full, and lost its oldest {}.", counted(self.dropped, "event")));
        }
        if let Some(first) = self.events.first().filter(|_| self.earlier > 0) {
            text.end_with(format!("{} earlier: before={}", self.earlier, first.number));
        }
    }
}

impl Prose for EventsCleared {
    fn write(&self, text: &mut Text) {
        text.line(format!("Cleared {}.", counted(self.cleared, "event")));
    }
}

impl Prose for Diagnosis {
    fn write(&self, text: &mut Text) {
        text.line(format!("Hotproof {}, backend pid {}", self.version, self.backend_pid));
        text.line(format!("Project: {} ({})", self.project, counted(self.source_files, "source file")));
        text.line(format!("Clients: {}", listed(&self.clients, ", ")));
        match &self.session {
            Some(session) => health(session, text),
            None => text.line("Debugger: not attached. jdwp_connect or jdwp_wait_for_attach attaches it."),
        }
        jvms(&self.local_jvms, text);
    }
}

fn health(session: &SessionHealth, text: &mut Text) {
    let facts = [
        session.address.clone(),
        session.connection_id.as_ref().map(|id| format!("connectionId {id}")),
        Some(session.vm.as_ref().map_or_else(|| "no JVM answers".into(), version)),
        session.round_trip_micros.map(|micros| format!("round trip {:.1} ms", f64::from(micros) / 1000.0)),
    ];
    text.line(format!("Debugger: {}", listed(facts.into_iter().flatten(), ", ")));
    text.items(&session.problem);
    text.line(format!("Stops: {} held, {} unseen", session.stops, session.unseen_stops));
    if !session.busy_threads.is_empty() {
        text.line(format!("Threads in an evaluation: {}", listed(&session.busy_threads, ", ")));
    }
    text.section("Breakpoints", summaries(&session.breakpoints));
    text.section("Recent events", session.events.iter().map(entry));
    let share = format!("{} of {}", session.class_path.len(), session.class_path_entries);
    text.section(&format!("Class path ({share})"), &session.class_path);
}
