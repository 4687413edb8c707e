//! Giving a JVM its agent through the debugger, with the agent's channel inside that same connection.

use std::{sync::Arc, time::Duration};

use hotproof_api::{EpochMillis, ErrorCode, ToolError};
use hotproof_debugger::INSTALLER;
use parking_lot::Mutex;
use serde_json::json;

use super::{AgentChannel, Channel, Connection, JvmFacts, agent_error, debugger_error};
use crate::{
    Engine,
    agent::{self, Agent},
    remote::Mirror,
    swap::Ledger,
};

const GREETING_TIMEOUT: Duration = Duration::from_secs(60);

/// Puts a connection with the agent in place of one that has the debugger alone. Call while `connecting` is held.
pub async fn add_agent(engine: &Engine, known: Arc<Connection>) -> Result<Arc<Connection>, ToolError> {
    let Channel::DebuggerOnly { debugger, .. } = &known.channel else { return Ok(known) };
    if debugger.session.holds_all_threads() {
        let message = "The debugger holds all threads, so the agent cannot be loaded.";
        return Err(ToolError::new(ErrorCode::TargetSuspended, message).hint("Call jdwp_resume first.").retryable());
    }
    let _no_reload = known.workbench.lock().await;
    let (mirror, installer) = (Mirror::new(engine)?, agent::class_file(INSTALLER)?);
    let loading = debugger.session.open_tunnel(agent::JAR, &installer);
    let stream = engine.debugging.through_agent_load(&known.id, loading).await.map_err(|error| {
        let error = debugger_error(error, ErrorCode::AttachFailed);
        match known.is_active() {
            true => error.hint("The debugger stays attached, and works without the agent. Swaps are then UNVERIFIED."),
            false => error,
        }
    })?;
    let failed = |error| agent_error(error, ErrorCode::AttachFailed);
    let (capture, project) = (known.capture.clone(), engine.root.to_string_lossy());
    let greeting = Agent::through(stream, &project, GREETING_TIMEOUT, move |records| capture.add(records));
    let (agent, hello) = greeting.await.map_err(failed)?;
    // Its start is compared with the times of files here, and its clock may differ from ours.
    let age = hello.now.map(|now| now.0.saturating_sub(hello.started_at.0));
    let started_at = age.map_or(hello.started_at, |age| EpochMillis(EpochMillis::now().0.saturating_sub(age)));
    let status = match agent.request("status", json!({}), GREETING_TIMEOUT).await {
        Ok(status) => Mutex::new(status),
        Err(error) => {
            agent.close();
            return Err(failed(error));
        }
    };
    let mut ledger = Ledger::from_journal(hello.journal.as_deref(), &known.id);
    ledger.absorb(known.ledger.lock().clone());
    let main_class = hello.main_class.unwrap_or_default();
    let channel = AgentChannel {
        agent,
        port: debugger.port.unwrap_or_default(),
        instance_id: hello.instance_id,
        status,
        debugger: Mutex::new(Ok(debugger.clone())),
        mirror: Some(mirror),
    };
    Ok(engine.add_connection(Connection {
        id: known.id.clone(),
        jvm: JvmFacts { main_class, java_home: None, started_at, ..known.jvm.clone() },
        channel: Channel::Agent(Box::new(channel)),
        capture: known.capture.clone(),
        ledger: Mutex::new(ledger),
        workbench: Default::default(),
        expressions: Default::default(),
        defaults: Mutex::new(known.defaults.lock().clone()),
    }))
}

impl Connection {
    /// Present when the agent's channel runs through the debug port, and no file of the JVM is taken to be here.
    pub fn mirror(&self) -> Option<&Mirror> {
        if let Channel::Agent(channel) = &self.channel { channel.mirror.as_ref() } else { None }
    }

    /// The random id of the JVM's agent.
    pub fn instance_id(&self) -> Option<&str> {
        if let Channel::Agent(channel) = &self.channel { Some(&channel.instance_id) } else { None }
    }
}
