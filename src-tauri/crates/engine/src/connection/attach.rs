//! Connecting to a JVM through as many channels as it allows.

use std::{net::IpAddr, sync::Arc, time::Duration};

use hotproof_api::{
    Caller, ClientId, ConnectionId, EpochMillis, ErrorCode, ToolError,
    connection::{AttachInput, Attached},
};
use hotproof_debugger::Debugger;
use hotproof_host::HostError;
use parking_lot::Mutex;
use serde_json::json;

use super::{AgentChannel, Channel, Connection, JoinedDebugger, JvmFacts, agent_error, debugger_error};
use crate::{
    Engine,
    agent::{self, Agent, AgentError, Endpoint},
    capture::Capture,
    swap::Ledger,
    work,
};

const LOOPBACK: &str = "127.0.0.1";
/// The debugger is an extra beside the agent, and not worth a long wait.
const DEBUGGER_TIMEOUT: Duration = Duration::from_secs(5);

/// A JVM on this machine to connect to.
#[derive(Default)]
pub struct Local {
    pub pid: u32,
    pub given_name: Option<String>,
    pub configuration: Option<String>,
    /// The debugger that a launched JVM has connected back to.
    pub debugger: Option<Debugger>,
}

pub fn parse_pid(text: &str) -> Result<u32, ToolError> {
    let pid = text.trim().parse().ok().filter(|pid| *pid > 0);
    pid.ok_or_else(|| ToolError::invalid(format!("pid must be a process id, not {text:?}.")))
}

pub async fn attach_local_jvm(engine: &Engine, input: AttachInput, caller: &Caller) -> Result<Attached, ToolError> {
    let target = Local { pid: parse_pid(&input.pid)?, given_name: input.attach_name, ..Local::default() };
    let pid = Some(target.pid.to_string());
    let timeout = work::wait(input.wait_for_connection_millis).min(work::LONGEST_WAIT);
    let connection = local(engine, target, timeout, caller).await?;
    let message = match (connection.status(), connection.debugger()) {
        (Ok(_), Ok(_)) => "Connected through the agent and the debugger.".into(),
        (Ok(_), Err(why)) => {
            let offer = connection.offer_to_relaunch(engine).await;
            format!("Connected through the agent, which is all that a proof needs. {why}{offer}")
        }
        (Err(why), _) => format!("Connected through the debugger alone, so swaps will be UNVERIFIED. {why}"),
    };
    let view = connection.describe();
    Ok(Attached {
        pid,
        attach_name: view.application_name,
        message,
        connection_id: view.connection_id,
        session_name: view.session_name,
        host: view.host,
        port: view.port,
        http_port: None,
    })
}

pub async fn local(
    engine: &Engine,
    target: Local,
    timeout: Duration,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    caller.progress(&format!("Connecting to JVM {}", target.pid));
    let (engine, client) = (engine.clone(), caller.client);
    work::to_the_end(async move {
        let _turn = engine.connections.connecting.lock().await;
        seated(&engine, connect_local(&engine, target, timeout).await?, client).await
    })
    .await
}

/// Connects to whichever JVM has this debug port, and lets it run if it waits at its start.
pub async fn by_port(
    engine: &Engine,
    host: String,
    port: u16,
    timeout: Duration,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    caller.progress(&format!("Connecting to {host}:{port}"));
    let (engine, client) = (engine.clone(), caller.client);
    work::to_the_end(async move {
        let _turn = engine.connections.connecting.lock().await;
        if let Some(known) = connected_at(&engine, &host, port) {
            return Ok(known);
        }
        let debugger = connect_debugger(&host, port, timeout).await?;
        seated(&engine, debugger_first(&engine, debugger, host, port).await?, client).await
    })
    .await
}

/// Makes a connection of a debugger that has reached its port. A JVM of this machine gets the agent when it needs it.
pub async fn debugger_first(
    engine: &Engine,
    debugger: Debugger,
    host: String,
    port: u16,
) -> Result<Arc<Connection>, ToolError> {
    let is_local = is_loopback(&host);
    let owner = move || hotproof_host::jvm_occupied_on(port).or_else(|| hotproof_host::jvm_listening_on(port));
    let pid = if is_local { work::blocking(owner).await? } else { None };
    let why = match pid {
        Some(_) => "The agent is loaded when a tool first needs it, which it cannot be while all threads are held.",
        None => {
            "This JVM is not a local one, so it gets the agent only when you ask. \
             Call attach_remote_jvm with loadAgent: true."
        }
    };
    let debugger = JoinedDebugger { session: Arc::new(debugger), host, port: Some(port) };
    debugger_only(engine, debugger, Local { pid: pid.unwrap_or(0), ..Local::default() }, why.into(), pid.is_some())
        .await
}

/// The connection with its agent, where that was put off and can be loaded now.
pub async fn with_agent(
    engine: &Engine,
    connection: Arc<Connection>,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    match (&connection.channel, connection.jvm.pid) {
        (Channel::DebuggerOnly { agent_deferred: true, .. }, Some(pid)) if connection.is_active() => {
            local(engine, Local { pid, ..Local::default() }, work::DEFAULT_WAIT, caller).await
        }
        // The agent may be on its way through the debug port.
        (Channel::DebuggerOnly { .. }, None) => {
            drop(engine.connections.connecting.lock().await);
            engine.connections.by_id(&connection.id)
        }
        _ => Ok(connection),
    }
}

async fn seated(engine: &Engine, connection: Arc<Connection>, client: ClientId) -> Result<Arc<Connection>, ToolError> {
    match engine.seat(&connection, client).await {
        Err(error) if connection.debugger().is_ok() => Err(error),
        _ => Ok(connection),
    }
}

/// Puts a connection with the agent, or with the reason for having none, in place of one that put it off.
async fn add_agent(
    engine: &Engine,
    known: Arc<Connection>,
    target: Local,
    timeout: Duration,
) -> Result<Arc<Connection>, ToolError> {
    let Channel::DebuggerOnly { debugger, class_path, agent_deferred: true, .. } = &known.channel else {
        return Ok(known);
    };
    if debugger.session.holds_all_threads() {
        return Ok(known);
    }
    let _no_reload = known.workbench.lock().await;
    let swapped = known.ledger.lock().clone();
    let loading = through_agent(engine, known.id.clone(), &target, timeout);
    let connection = match engine.debugging.through_agent_load(&known.id, loading).await {
        Ok(connection) => {
            if let Channel::Agent(channel) = &connection.channel {
                let joined = join(channel, Ok(debugger.clone())).await;
                *channel.debugger.lock() = joined;
            }
            connection.ledger.lock().absorb(swapped);
            connection
        }
        Err(NoAgent::Final(error)) => return Err(error),
        Err(NoAgent::NotLoadable(error)) => {
            let (debugger, class_path, why_no_agent) = (debugger.clone(), class_path.clone(), error.to_string());
            Connection {
                id: known.id.clone(),
                jvm: known.jvm.clone(),
                channel: Channel::DebuggerOnly { debugger, class_path, why_no_agent, agent_deferred: false },
                capture: known.capture.clone(),
                ledger: Mutex::new(swapped),
                workbench: Default::default(),
                expressions: Default::default(),
                defaults: Default::default(),
            }
        }
    };
    Ok(engine.add_connection(connection))
}

/// The open connection whose debugger is at this address.
pub fn connected_at(engine: &Engine, host: &str, port: u16) -> Option<Arc<Connection>> {
    engine
        .connections
        .find(|it| is_same_host(&it.jvm.host, host) && it.debugger().is_ok_and(|it| it.port == Some(port)))
}

pub fn is_same_host(one: &str, other: &str) -> bool {
    one == other || (is_loopback(one) && is_loopback(other))
}

/// The JVM of this machine that listens at this address.
pub async fn local_owner(host: &str, port: u16) -> Result<Option<u32>, ToolError> {
    if is_loopback(host) { work::blocking(move || hotproof_host::jvm_listening_on(port)).await } else { Ok(None) }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

async fn connect_local(engine: &Engine, mut target: Local, timeout: Duration) -> Result<Arc<Connection>, ToolError> {
    let pid = target.pid;
    if let Some(known) = engine.connections.find(|connection| connection.jvm.pid == Some(pid)) {
        if let Channel::Agent(channel) = &known.channel
            && known.debugger().is_err()
        {
            let joined = join(channel, open_debugger(&mut target).await).await;
            *channel.debugger.lock() = joined;
            engine.announce_connections();
        }
        return add_agent(engine, known, target, timeout).await;
    }
    match through_agent(engine, ConnectionId(work::new_id("jvm")), &target, timeout).await {
        Ok(connection) => {
            if let Channel::Agent(channel) = &connection.channel {
                let joined = join(channel, open_debugger(&mut target).await).await;
                *channel.debugger.lock() = joined;
            }
            Ok(engine.add_connection(connection))
        }
        Err(NoAgent::Final(error)) => Err(error),
        Err(NoAgent::NotLoadable(error)) => match open_debugger(&mut target).await {
            Ok(debugger) => debugger_only(engine, debugger, target, error.to_string(), false).await,
            Err(_) => Err(ToolError::new(ErrorCode::AttachFailed, error.to_string())
                .hint("`hotproof agent` prints the JVM option that loads the agent at launch.")),
        },
    }
}

enum NoAgent {
    /// This JVM takes no agent, but may still take a debugger.
    NotLoadable(HostError),
    Final(ToolError),
}

impl From<AgentError> for NoAgent {
    fn from(error: AgentError) -> Self {
        NoAgent::Final(agent_error(error, ErrorCode::AttachFailed))
    }
}

impl From<HostError> for NoAgent {
    fn from(error: HostError) -> Self {
        let message = error.to_string();
        match error {
            HostError::AttachDisabled { .. } | HostError::DynamicLoadingDisabled { .. } | HostError::Refused { .. } => {
                NoAgent::NotLoadable(error)
            }
            HostError::NoSuchProcess { .. } | HostError::NotAJvm { .. } => {
                NoAgent::Final(ToolError::invalid(message).next_action("LIST_ATTACHABLE_JVMS"))
            }
            HostError::Timeout { .. } => NoAgent::Final(ToolError::new(ErrorCode::Timeout, message).retryable()),
            _ => NoAgent::Final(ToolError::new(ErrorCode::AttachFailed, message)),
        }
    }
}

async fn through_agent(
    engine: &Engine,
    id: ConnectionId,
    target: &Local,
    timeout: Duration,
) -> Result<Connection, NoAgent> {
    let capture = Arc::new(Capture::new(id.clone(), engine.events.clone()));
    let project = engine.root.to_string_lossy();
    let greet = async || {
        let endpoint = Endpoint::of(target.pid, &engine.home).ok_or(AgentError::Closed)?;
        let capture = capture.clone();
        let (agent, hello) = Agent::connect(&endpoint, &project, timeout, move |records| capture.add(records)).await?;
        Ok((agent, hello, endpoint.port))
    };
    let (agent, hello, port) = match greet().await {
        Err(AgentError::Closed) => {
            Endpoint::forget(target.pid, &engine.home);
            let jar = agent::install(&engine.home).map_err(NoAgent::Final)?;
            agent::check_room(&engine.home).map_err(NoAgent::Final)?;
            let folder = agent::endpoint_folder(&engine.home);
            hotproof_host::load_agent(target.pid, &jar, &folder.to_string_lossy(), timeout).await?;
            greet().await.map_err(|error| match error {
                AgentError::Closed => NoAgent::Final(
                    ToolError::new(ErrorCode::AttachFailed, format!("The agent did not start in JVM {}.", target.pid))
                        .hint("The JVM's standard error may say why."),
                ),
                other => other.into(),
            })?
        }
        greeted => greeted?,
    };
    let status = Mutex::new(agent.request("status", json!({}), timeout).await?);
    let jvm = JvmFacts {
        pid: Some(target.pid),
        host: LOOPBACK.into(),
        main_class: hello.main_class.unwrap_or_default(),
        java_version: hello.java_version,
        java_home: Some(hello.java_home),
        started_at: hello.started_at,
        given_name: target.given_name.clone(),
        configuration: target.configuration.clone(),
    };
    let debugger = Mutex::new(Err("The debugger has not been attached.".into()));
    let channel = Channel::Agent(Box::new(AgentChannel {
        agent,
        port,
        instance_id: hello.instance_id,
        status,
        debugger,
        mirror: None,
    }));
    let ledger = Mutex::new(Ledger::from_journal(hello.journal.as_deref(), &id));
    Ok(Connection {
        id,
        jvm,
        channel,
        capture,
        ledger,
        workbench: Default::default(),
        expressions: Default::default(),
        defaults: Default::default(),
    })
}

async fn connect_debugger(host: &str, port: u16, timeout: Duration) -> Result<Debugger, ToolError> {
    let debugger = Debugger::connect(host, port, timeout).await;
    debugger.inspect(Debugger::start).map_err(|error| debugger_error(error, ErrorCode::AttachFailed))
}

async fn open_debugger(target: &mut Local) -> Result<JoinedDebugger, String> {
    if let Some(debugger) = target.debugger.take() {
        return Ok(JoinedDebugger { session: Arc::new(debugger), host: LOOPBACK.into(), port: None });
    }
    let address =
        hotproof_host::debug_address(target.pid, DEBUGGER_TIMEOUT).await.map_err(|error| error.to_string())?;
    let Some((host, port)) = address else { return Err(super::held::why_no_debugger(target.pid).await) };
    let debugger = connect_debugger(&host, port, DEBUGGER_TIMEOUT).await.map_err(|error| error.message)?;
    Ok(JoinedDebugger { session: Arc::new(debugger), host, port: Some(port) })
}

/// Joins the two channels only once the debugger has read the agent's own random id out of the JVM.
async fn join(channel: &AgentChannel, debugger: Result<JoinedDebugger, String>) -> Result<JoinedDebugger, String> {
    let debugger = debugger?;
    let problem = match debugger.session.instance_id().await {
        Ok(id) if id.as_ref() == Some(&channel.instance_id) => return Ok(debugger),
        Ok(_) => "Its debug port leads to another JVM than the one with the agent.".into(),
        Err(error) => error.to_string(),
    };
    debugger.session.detach().await;
    Err(problem)
}

async fn debugger_only(
    engine: &Engine,
    debugger: JoinedDebugger,
    target: Local,
    why_no_agent: String,
    agent_deferred: bool,
) -> Result<Arc<Connection>, ToolError> {
    let failed = |error| debugger_error(error, ErrorCode::AttachFailed);
    // A forwarded port can lead to a JVM whose agent is connected already.
    let instance_id = debugger.session.instance_id().await.map_err(failed)?;
    for known in engine.connections.active() {
        if let Channel::Agent(channel) = &known.channel
            && instance_id.as_ref() == Some(&channel.instance_id)
        {
            *channel.debugger.lock() = Ok(debugger);
            engine.announce_connections();
            return Ok(known);
        }
    }
    let facts = debugger.session.facts().await.map_err(failed)?;
    let id = ConnectionId(work::new_id("jvm"));
    let pid = Some(target.pid).filter(|pid| *pid != 0);
    let started_at = match pid {
        _ if debugger.session.waits_at_start() => None,
        Some(pid) => hotproof_host::started_at(pid),
        None => debugger.session.started_at().await,
    };
    let jvm = JvmFacts {
        pid,
        host: debugger.host.clone(),
        main_class: facts.main_class.unwrap_or_default(),
        java_version: facts.java_version,
        java_home: facts.java_home,
        started_at: started_at.map_or_else(EpochMillis::now, EpochMillis),
        given_name: target.given_name,
        configuration: target.configuration,
    };
    Ok(engine.add_connection(Connection {
        capture: Arc::new(Capture::new(id.clone(), engine.events.clone())),
        id,
        jvm,
        channel: Channel::DebuggerOnly { debugger, class_path: facts.class_path, why_no_agent, agent_deferred },
        ledger: Mutex::default(),
        workbench: Default::default(),
        expressions: Default::default(),
        defaults: Default::default(),
    }))
}
