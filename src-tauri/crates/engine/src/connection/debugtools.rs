//! Connecting to a JVM through the DebugTools agent that it already runs.

use std::sync::Arc;

use hotproof_api::{
    Caller, ConnectionId, EpochMillis, ToolError,
    connection::{Attached, DebugToolsInput},
};

use super::{Channel, Connection, JvmFacts, attach};
use crate::{
    Engine,
    capture::Capture,
    debugtools::{DebugTools, HOW_TO_PROVE, ONLY_CALLS, WARNING},
    work,
};

const DEFAULT_TCP_PORT: u16 = 12345;
const DEFAULT_HTTP_PORT: u16 = 22222;

pub async fn connect(engine: &Engine, input: DebugToolsInput, caller: &Caller) -> Result<Attached, ToolError> {
    let host = input.host.unwrap_or_else(|| "localhost".into());
    let tcp_port = input.tcp_port.unwrap_or(DEFAULT_TCP_PORT);
    let http_port = input.http_port.unwrap_or(DEFAULT_HTTP_PORT);
    caller.progress(&format!("Connecting to DebugTools at {host}:{tcp_port}"));
    let _turn = engine.connections.connecting.lock().await;
    let is_same = |known: &Connection| {
        attach::is_same_host(&known.jvm.host, &host)
            && known.debug_tools().is_some_and(|agent| (agent.tcp_port, agent.http_port()) == (tcp_port, http_port))
    };
    let connection = match engine.connections.find(is_same) {
        Some(known) => known,
        None => engine.add_connection(over(engine, DebugTools::connect(&host, tcp_port, http_port).await?, &host)),
    };
    let view = connection.describe();
    Ok(Attached {
        pid: None,
        attach_name: view.application_name,
        message: format!("Warning: {WARNING} {ONLY_CALLS} {HOW_TO_PROVE}"),
        connection_id: view.connection_id,
        session_name: view.session_name,
        host: view.host,
        port: view.port,
        http_port: view.http_port,
    })
}

/// It has no pid even on this machine, so that attaching to that process makes a connection of its own.
fn over(engine: &Engine, agent: DebugTools, host: &str) -> Connection {
    let id = ConnectionId(work::new_id("jvm"));
    let jvm = JvmFacts {
        pid: None,
        host: host.into(),
        // The rest is the program's arguments, which may hold secrets.
        main_class: agent.application.split_whitespace().next().unwrap_or_default().into(),
        java_version: 0,
        java_home: None,
        started_at: EpochMillis::now(),
        given_name: None,
        configuration: None,
    };
    Connection {
        capture: Arc::new(Capture::new(id.clone(), engine.events.clone())),
        id,
        jvm,
        channel: Channel::DebugTools(Box::new(agent)),
        ledger: Default::default(),
        workbench: Default::default(),
        expressions: Default::default(),
        defaults: Default::default(),
    }
}
