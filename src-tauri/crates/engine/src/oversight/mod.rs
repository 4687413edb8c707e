//! The way in for every command. A person at the window sees what other clients do, and can pause coding agents.

mod activity;
mod replay;
pub mod saves;

use std::collections::BTreeMap;

use hotproof_api::{
    Caller, ClientId, CommandSpec, Effect, EpochMillis, ErrorCode, Event, Reply, ToolError, backend::ClientKind,
    session::Control,
};
use parking_lot::Mutex;
use serde_json::Value;

use crate::Engine;

const HANDED_BACK: &str = "The person at the Hotproof window took over for a while, and has handed back. \
                           Threads, breakpoints and sources may have changed.";

#[derive(Default)]
pub struct Oversight {
    controls: Mutex<Controls>,
    pub activity: activity::Log,
    pub replay: replay::Replay,
}

#[derive(Default)]
struct Controls {
    /// Each MCP client, and whether it has yet to hear that the person handed back.
    agents: BTreeMap<ClientId, bool>,
    /// The window that has taken over.
    holder: Option<ClientId>,
}

impl Controls {
    fn describe(&self) -> Control {
        Control { agents: crate::work::count(self.agents.len()), paused: self.holder.is_some() }
    }

    fn hand_back(&mut self) {
        if self.holder.take().is_some() {
            self.agents.values_mut().for_each(|is_due| *is_due = true);
        }
    }
}

impl Oversight {
    pub fn control(&self) -> Control {
        self.controls.lock().describe()
    }

    fn admit(&self, tool: &str, changes: bool, caller: &Caller) -> Result<(), ToolError> {
        let mut controls = self.controls.lock();
        if controls.holder.is_none() {
            if controls.agents.get_mut(&caller.client).is_some_and(std::mem::take) {
                caller.notify([HANDED_BACK.to_owned()]);
            }
        } else if changes && caller.client.kind == ClientKind::Mcp {
            let message = format!("The person at the Hotproof window has taken over, so {tool} did not run.");
            return Err(ToolError::new(ErrorCode::AgentPaused, message)
                .hint("Send the same call again once they hand back. Tools that only read still work.")
                .next_action("WAIT_FOR_USER")
                .retryable());
        }
        Ok(())
    }
}

impl Engine {
    /// Runs the command `tool` on input as a client sent it.
    pub async fn serve(&self, tool: &str, input: Value, caller: &Caller) -> Reply {
        let (started_at, changes) = (EpochMillis::now(), changes(tool, &input));
        self.history.archive.secrets.lock().learn(&input);
        let entry =
            (caller.client.kind != ClientKind::Window).then(|| self.begin_activity(tool, &input, changes, caller));
        self.remotes.pass_on_news(caller);
        let reply = match self.oversight.admit(tool, changes, caller) {
            Ok(()) => hotproof_api::dispatch(self, tool, input.clone(), caller).await,
            Err(refusal) => refusal.into(),
        };
        if let Some(output) = &reply.output {
            self.remember_call(tool, input, output, started_at, caller);
        }
        if let Some(entry) = entry {
            entry.end(&reply);
        }
        self.snapshot_for_new_connections().await;
        reply
    }

    pub fn oversee(&self, client: ClientId) {
        if client.kind == ClientKind::Mcp {
            self.change_controls(|controls| {
                controls.agents.insert(client, false);
            });
        }
    }

    /// A window's pause and its watch mode go with it.
    pub fn stop_overseeing(&self, client: ClientId) {
        self.stop_replaying(Some(client));
        self.change_controls(|controls| {
            controls.agents.remove(&client);
            if controls.holder == Some(client) {
                controls.hand_back();
            }
        });
    }

    pub(crate) fn set_paused(&self, paused: bool, window: ClientId) -> Control {
        self.change_controls(|controls| if paused { controls.holder = Some(window) } else { controls.hand_back() })
    }

    fn change_controls(&self, change: impl FnOnce(&mut Controls)) -> Control {
        let mut controls = self.oversight.controls.lock();
        change(&mut controls);
        let _ = self.events.send(Event::Control(controls.describe()));
        controls.describe()
    }
}

fn changes(tool: &str, input: &Value) -> bool {
    let cancels = !matches!(input["cancel"], Value::Null | Value::Bool(false));
    match CommandSpec::find(tool) {
        Ok(_) if tool == "get_invocation" => cancels,
        Ok(command) => command.effect != Effect::Reads,
        Err(_) => false,
    }
}
