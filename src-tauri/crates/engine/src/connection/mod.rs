//! A connection is one JVM, reached through the agent, the debugger or both, or else through DebugTools.

pub mod attach;
pub mod debugtools;
mod describe;
mod held;
pub mod overview;
mod registry;
pub mod tunnel;

use std::{path::PathBuf, sync::Arc, time::Duration};

use hotproof_api::{ConnectionId, EpochMillis, ErrorCode, ToolError};
use hotproof_debugger::{Debugger, DebuggerError};
use parking_lot::Mutex;
use serde_json::json;

use crate::{
    Engine,
    agent::{
        Agent, AgentError,
        messages::{AgentStatus, Spring},
    },
    call::headers::Defaults,
    capture::Capture,
    debug::Expressions,
    debugtools::{DebugTools, ONLY_CALLS},
    remote::Mirror,
    swap::{Ledger, Workbench},
};
pub use registry::Registry;

const STATUS_TIMEOUT: Duration = Duration::from_secs(3);
const STARTUP_POLL: Duration = Duration::from_millis(250);
/// A JVM this young with no Spring context may be about to make one.
const STARTUP_WINDOW_MILLIS: u64 = 20_000;

pub struct Connection {
    pub id: ConnectionId,
    pub jvm: JvmFacts,
    pub channel: Channel,
    pub capture: Arc<Capture>,
    /// What has been swapped into this JVM, and what calls have reached of it.
    pub ledger: Mutex<Ledger>,
    /// Held for the whole of a reload.
    pub workbench: tokio::sync::Mutex<Workbench>,
    pub expressions: Expressions,
    pub defaults: Mutex<Defaults>,
}

#[derive(Clone)]
pub struct JvmFacts {
    pub pid: Option<u32>,
    pub host: String,
    pub main_class: String,
    pub java_version: u16,
    pub java_home: Option<PathBuf>,
    pub started_at: EpochMillis,
    /// The name that the caller gave it.
    pub given_name: Option<String>,
    /// The run configuration that Hotproof started it from.
    pub configuration: Option<String>,
}

pub enum Channel {
    Agent(Box<AgentChannel>),
    DebuggerOnly { debugger: JoinedDebugger, class_path: Vec<String>, why_no_agent: String, agent_deferred: bool },
    DebugTools(Box<DebugTools>),
}

pub struct AgentChannel {
    pub agent: Agent,
    port: u16,
    instance_id: String,
    status: Mutex<AgentStatus>,
    /// Or why there is none.
    debugger: Mutex<Result<JoinedDebugger, String>>,
    /// Only for a channel that runs through the debug port.
    mirror: Option<Mirror>,
}

#[derive(Clone)]
pub struct JoinedDebugger {
    pub session: Arc<Debugger>,
    pub host: String,
    /// None for a launched JVM, which connected back to us.
    pub port: Option<u16>,
}

impl Connection {
    pub fn agent(&self) -> Option<&Agent> {
        match &self.channel {
            Channel::Agent(channel) => Some(&channel.agent),
            Channel::DebuggerOnly { .. } | Channel::DebugTools(_) => None,
        }
    }

    pub fn debug_tools(&self) -> Option<&DebugTools> {
        if let Channel::DebugTools(agent) = &self.channel { Some(agent) } else { None }
    }

    /// Whether the agent or the debugger listens on this port of the JVM.
    pub fn is_channel_port(&self, port: u16) -> bool {
        self.port() == Some(port) || self.debugger().is_ok_and(|debugger| debugger.port == Some(port))
    }

    /// The debugger, or why there is none.
    pub fn debugger(&self) -> Result<JoinedDebugger, String> {
        let debugger = match &self.channel {
            Channel::Agent(channel) => channel.debugger.lock().clone()?,
            Channel::DebuggerOnly { debugger, .. } => debugger.clone(),
            Channel::DebugTools(_) => return Err("The DebugTools agent is no debugger.".into()),
        };
        if debugger.session.is_closed() { Err("The debugger's connection has closed.".into()) } else { Ok(debugger) }
    }

    /// A call needs a new thread, which would be suspended with the rest.
    pub fn refuse_while_suspended(&self) -> Result<(), ToolError> {
        if !self.debugger().is_ok_and(|debugger| debugger.session.holds_all_threads()) {
            return Ok(());
        }
        Err(ToolError::new(ErrorCode::TargetSuspended, "The debugger holds all threads, so nothing was called.")
            .hint("Call jdwp_resume first, or call the method in the stopped thread with jdwp_evaluate_expression.")
            .retryable())
    }

    pub fn is_active(&self) -> bool {
        match &self.channel {
            Channel::Agent(channel) => !channel.agent.is_closed(),
            Channel::DebuggerOnly { .. } => self.debugger().is_ok(),
            Channel::DebugTools(agent) => !agent.wire.is_closed(),
        }
    }

    /// What the agent last said about the application, or why there is no agent.
    pub fn status(&self) -> Result<AgentStatus, &str> {
        match &self.channel {
            Channel::Agent(channel) => Ok(channel.status.lock().clone()),
            Channel::DebuggerOnly { why_no_agent, .. } => Err(why_no_agent),
            Channel::DebugTools(_) => Err(ONLY_CALLS),
        }
    }

    /// Asks the agent again. A JVM that does not answer keeps its last status.
    pub async fn refresh(&self, engine: &Engine) {
        if let Some(agent) = self.debug_tools()
            && self.is_active()
            && agent.refresh().await
        {
            engine.announce_connections();
        }
        let Channel::Agent(channel) = &self.channel else { return };
        if let Ok(status) = channel.agent.request::<AgentStatus>("status", json!({}), STATUS_TIMEOUT).await {
            self.capture.name_application(self.name_with(Some(&status)));
            if std::mem::replace(&mut *channel.status.lock(), status.clone()) != status {
                engine.announce_connections();
            }
        }
    }

    pub fn spring(&self) -> Spring {
        match self.debug_tools() {
            Some(agent) => agent.spring(),
            None => self.status().map_or(Spring::Absent, |status| status.spring),
        }
    }

    /// Waits while `waiting` holds for the state of Spring, and says whether that ended in time.
    pub async fn wait_for_spring(&self, engine: &Engine, timeout: Duration, waiting: fn(Spring) -> bool) -> bool {
        let ended = async {
            self.refresh(engine).await;
            while waiting(self.spring()) && self.is_active() {
                tokio::time::sleep(STARTUP_POLL).await;
                self.refresh(engine).await;
            }
        };
        tokio::time::timeout(timeout, ended).await.is_ok() || !waiting(self.spring())
    }

    /// Keeps clients up to date while the application starts, and tells them when the JVM has gone.
    async fn watch(self: Arc<Self>, engine: Engine) {
        let young = || EpochMillis::now().0.saturating_sub(self.jvm.started_at.0) < STARTUP_WINDOW_MILLIS;
        while self.is_active() && (self.spring() == Spring::Starting || (self.spring() == Spring::Absent && young())) {
            tokio::select! {
                () = self.closed() => {}
                () = tokio::time::sleep(STARTUP_POLL * 2) => self.refresh(&engine).await,
            }
        }
        tokio::select! {
            () = self.closed() => {}
            () = crate::swap::watch_restarts(&engine, &self) => {}
        }
        self.close().await;
        engine.announce_connections();
        *self.workbench.lock().await = Workbench::default();
        self.expressions.close().await;
        // A tunnel can drop while its JVM runs on. Only the next one to that address tells.
        if self.jvm.pid.is_none() && engine.connections.by_id(&self.id).is_ok_and(|latest| latest.mirror().is_some()) {
            return;
        }
        // Its sockets close a moment before a process is gone.
        for _ in 0..20 {
            if self.jvm.pid.is_none_or(|pid| !hotproof_host::is_alive(pid)) {
                return engine.history.lose(&self.id);
            }
            tokio::time::sleep(STARTUP_POLL).await;
        }
    }

    pub async fn closed(&self) {
        match &self.channel {
            Channel::Agent(channel) => channel.agent.closed().await,
            Channel::DebuggerOnly { debugger, .. } => debugger.session.closed().await,
            Channel::DebugTools(agent) => agent.wire.closed().await,
        }
    }

    pub async fn close(&self) {
        if let Ok(debugger) = self.debugger() {
            debugger.session.detach().await;
        }
        if let Some(agent) = self.agent() {
            agent.close();
        }
        if let Some(agent) = self.debug_tools() {
            agent.wire.close();
        }
    }
}

/// The error for a request that the agent did not carry out; `otherwise` is the code for a refusal that names none.
pub fn agent_error(error: AgentError, otherwise: ErrorCode) -> ToolError {
    let message = error.to_string();
    match error {
        AgentError::Refused { code, options, .. } => {
            let code = serde_json::from_value(code.into()).unwrap_or(otherwise);
            let error = ToolError::new(code, message).options(options.into_iter().map(choice));
            if code == ErrorCode::SpringNotReady { error.retryable().next_action("WAIT_FOR_SPRING") } else { error }
        }
        AgentError::Closed => ToolError::new(ErrorCode::ConnectionInactive, message),
        AgentError::Timeout(_) => ToolError::new(ErrorCode::Timeout, message),
        AgentError::TooLarge => ToolError::invalid(message),
        AgentError::Unreadable(_) => ToolError::internal(message),
    }
}

pub fn debugger_error(error: DebuggerError, otherwise: ErrorCode) -> ToolError {
    let message = error.to_string();
    match error {
        DebuggerError::InvalidCall { options, .. } => {
            ToolError::invalid(message).options(options.into_iter().map(choice))
        }
        DebuggerError::Refused { structural: true, .. } => {
            ToolError::new(ErrorCode::HotswapClassStructureChanged, message)
        }
        DebuggerError::Tool(error) => error,
        _ if error.is_timeout() => error.into(),
        DebuggerError::Closed { .. } => ToolError::new(ErrorCode::ConnectionInactive, message),
        _ => ToolError::new(otherwise, message),
    }
}

fn choice(name: String) -> hotproof_api::Choice {
    hotproof_api::Choice::named("candidate", name)
}
