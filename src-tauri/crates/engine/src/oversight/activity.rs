//! The newest tool calls of MCP clients and the terminal.

use std::{collections::VecDeque, time::Instant};

use hotproof_api::{
    Caller, EpochMillis, ErrorCode, Event, Reply,
    session::{Activity, ActivityState},
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Engine;

const MAX_ENTRIES: usize = 1000;
const MAX_PARAMETERS: usize = 20;
const MAX_CHARACTERS: usize = 500;

#[derive(Default)]
pub struct Log(Mutex<VecDeque<Activity>>);

impl Log {
    pub fn all(&self) -> Vec<Activity> {
        self.0.lock().iter().cloned().collect()
    }
}

/// A call under way. One that is dropped before its end was cancelled.
pub struct Entry {
    engine: Engine,
    activity: Activity,
    began: Instant,
}

impl Engine {
    pub(super) fn begin_activity(&self, tool: &str, input: &Value, changes: bool, caller: &Caller) -> Entry {
        let given = self.masked(input.clone());
        let given = given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let parameters = given.take(MAX_PARAMETERS).map(|(name, value)| (shortened(name), text(value))).collect();
        let mut entries = self.oversight.activity.0.lock();
        let activity = Activity {
            number: entries.back().map_or(0, |last| last.number + 1),
            started_at: EpochMillis::now(),
            by: caller.client.to_string(),
            tool: tool.into(),
            changes,
            parameters,
            state: ActivityState::Running,
            duration_millis: 0,
            error: None,
            verdict: None,
            call_state: None,
            operation_id: None,
            invocation_id: None,
        };
        if entries.len() == MAX_ENTRIES {
            entries.pop_front();
        }
        entries.push_back(activity.clone());
        let _ = self.events.send(Event::Activity(Box::new(activity.clone())));
        Entry { engine: self.clone(), activity, began: Instant::now() }
    }

    fn masked(&self, mut value: Value) -> Value {
        self.history.archive.secrets.lock().mask(&mut value);
        value
    }
}

impl Entry {
    pub fn end(mut self, reply: &Reply) {
        let activity = &mut self.activity;
        activity.state = match &reply.error {
            None => ActivityState::Done,
            Some(error) if error.code == ErrorCode::AgentPaused => ActivityState::Refused,
            Some(_) => ActivityState::Failed,
        };
        activity.error = reply.error.as_ref().map(|error| text(&self.engine.masked(error.message.as_str().into())));
        let Some(output) = &reply.output else { return };
        // A run holds its reload and its call; other replies are one or the other.
        let (reload, call) = (output.get("hotswap").unwrap_or(output), output.get("invokeResult").unwrap_or(output));
        activity.operation_id = field(reload, "operationId");
        activity.invocation_id = field(call, "invocationId");
        if activity.invocation_id.is_some() {
            activity.call_state = field(call, "state");
        }
        // A reload's own verdict is about calls that have yet to come.
        if output.get("operationId").is_none() {
            activity.verdict = field(output, "verdict");
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if self.activity.state == ActivityState::Running {
            self.activity.state = ActivityState::Cancelled;
        }
        self.activity.duration_millis = self.began.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        let mut entries = self.engine.oversight.activity.0.lock();
        if let Some(entry) = entries.iter_mut().rfind(|entry| entry.number == self.activity.number) {
            *entry = self.activity.clone();
            let _ = self.engine.events.send(Event::Activity(Box::new(entry.clone())));
        }
    }
}

fn field<T: DeserializeOwned>(object: &Value, name: &str) -> Option<T> {
    T::deserialize(object.get(name)?).ok()
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| shortened(&value.to_string()), shortened)
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(MAX_CHARACTERS).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
