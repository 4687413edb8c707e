//! Attaching the debugger to a debug port, and leaving it. No agent is loaded until a tool needs one.

use std::time::Duration;

use hotproof_api::{
    Caller, ClientId, ConnectionId, ErrorCode, ToolError,
    debug::{AttachStatus, Attachment, ConnectInput, Dropped, WaitForAttachInput},
};
use hotproof_debugger::{Debugger, DebuggerError};

use super::diagnose;
use crate::{
    Engine,
    connection::{attach, debugger_error},
    remote, work,
};

const DEFAULT_PORT: u16 = 5005;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// Hotproof leaves a JVM that does not answer too, but cannot say that its threads run.
const DISCONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(10);

struct Address {
    host: String,
    port: u16,
}

impl Address {
    /// That of a connection, where one is named.
    fn new(
        engine: &Engine,
        id: Option<ConnectionId>,
        host: Option<String>,
        port: Option<u16>,
    ) -> Result<Address, ToolError> {
        let Some(id) = id else {
            return Ok(Address {
                host: host.unwrap_or_else(|| "localhost".into()),
                port: port.unwrap_or(DEFAULT_PORT),
            });
        };
        let known = engine.debugging.of(&id).and_then(|seat| seat.address).map(|(host, port)| Address { host, port });
        known.ok_or_else(|| ToolError::invalid(format!("No debug port is known for {id}. Give port in its place.")))
    }

    fn reply(&self, status: AttachStatus, reason: Option<String>) -> Attachment {
        let (address, breakpoints, local_jvms) = (format!("{}:{}", self.host, self.port), Vec::new(), Vec::new());
        Attachment { status, address, reason, connection_id: None, vm: None, stop: None, breakpoints, local_jvms }
    }
}

pub async fn connect(engine: &Engine, input: ConnectInput, caller: &Caller) -> Result<Attachment, ToolError> {
    let address = Address::new(engine, input.connection_id, input.host, input.port)?;
    let reply = dial(engine, &address, CONNECT_TIMEOUT, false, caller).await.map_err(failed)?;
    if let Some(id) = reply.connection_id.as_ref().filter(|_| input.load_agent == Some(true)) {
        remote::load_agent(engine, engine.connections.by_id(id)?, caller).await?;
    }
    Ok(reply)
}

pub async fn wait_for_attach(
    engine: &Engine,
    input: WaitForAttachInput,
    caller: &Caller,
) -> Result<Attachment, ToolError> {
    let address = Address::new(engine, input.connection_id, input.host, input.port)?;
    let timeout = work::wait(input.timeout_ms.filter(|millis| *millis > 0));
    match dial(engine, &address, timeout, input.require_vm_start == Some(true), caller).await {
        Err(silence @ (DebuggerError::Unreachable { .. } | DebuggerError::NoHandshake { .. })) => Ok(Attachment {
            local_jvms: diagnose::local_jvms(engine, false).await?,
            ..address.reply(AttachStatus::StillWaiting, Some(silence.to_string()))
        }),
        outcome => outcome.map_err(failed),
    }
}

pub async fn reconnect(engine: &Engine, id: Option<ConnectionId>, caller: &Caller) -> Result<Attachment, ToolError> {
    let seat = engine.choose_seat(id.as_ref(), caller.client)?;
    let (host, mut port) = seat.address.ok_or_else(|| {
        ToolError::new(ErrorCode::NoDebuggerSession, "There is no debug port to attach to again.")
            .hint("Use jdwp_wait_for_attach, or launch the program again. Either keeps the breakpoints.")
    })?;
    let remote = seat.connection.as_ref().and_then(|id| engine.remotes.leave(id));
    let pid = seat.connection.and_then(|id| engine.connections.by_id(&id).ok()?.jvm.pid);
    work::to_the_end(async move {
        seat.desk.detach().await;
        Ok(())
    })
    .await?;
    // A JVM that chose its own port chooses another after each debugger.
    if let Some(pid) = pid.filter(|pid| hotproof_host::configured_debug_port(*pid) == Some(0)) {
        let listening = async {
            loop {
                match hotproof_host::debug_address(pid, RECONNECT_TIMEOUT).await {
                    Ok(None) => tokio::time::sleep(Duration::from_millis(50)).await,
                    found => return found.ok().flatten(),
                }
            }
        };
        port = tokio::time::timeout(RECONNECT_TIMEOUT, listening).await.ok().flatten().map_or(port, |it| it.1);
    }
    let reply = dial(engine, &Address { host, port }, RECONNECT_TIMEOUT, false, caller).await.map_err(failed)?;
    // The agent's channel went with the debugger that carried it.
    if let Some(target) = remote.filter(|target| target.address.port == port && reply.stop.is_none()) {
        remote::attach_and_tell(engine, target, RECONNECT_TIMEOUT, caller).await?;
    }
    Ok(reply)
}

pub async fn disconnect(engine: &Engine, id: Option<ConnectionId>, caller: &Caller) -> Result<Dropped, ToolError> {
    let owner = engine.clone();
    let connection = engine.choose_seat(id.as_ref(), caller.client)?.connection;
    let leave = |desk: std::sync::Arc<hotproof_debugger::Desk>, client: hotproof_debugger::Client| async move {
        if let Some(id) = connection.filter(|_| client.is_alone) {
            owner.remotes.leave(&id);
        }
        let answered = desk.confirm_within(DISCONNECT_TIMEOUT).await;
        let dropped = desk.disconnect(client).await?;
        if dropped.detached {
            owner.debugging.0.lock().forget(&desk);
            owner.announce_connections();
        }
        answered.map(|()| dropped)
    };
    engine.at_desk_to_the_end(id, caller, leave).await
}

fn failed(error: DebuggerError) -> ToolError {
    debugger_error(error, ErrorCode::AttachFailed)
}

async fn dial(
    engine: &Engine,
    address: &Address,
    timeout: Duration,
    must_be_fresh: bool,
    caller: &Caller,
) -> Result<Attachment, DebuggerError> {
    let not_fresh = |why: &str| Ok(address.reply(AttachStatus::NotFresh, Some(why.to_owned())));
    let known = attach::connected_at(engine, &address.host, address.port);
    let debugger = match known.as_ref().and_then(|connection| connection.debugger().ok()) {
        Some(joined) if must_be_fresh && !joined.session.waits_at_start() => {
            return not_fresh(
                "The JVM that is attached there is past its start. End it, and start it again with suspend=y.",
            );
        }
        Some(_) => None,
        None => {
            caller.progress(&format!("Waiting for a JVM at {}:{}", address.host, address.port));
            Some(work::with_heartbeat(caller, Debugger::connect(&address.host, address.port, timeout)).await?)
        }
    };
    if let Some(debugger) = debugger.as_ref().filter(|it| must_be_fresh && !it.waits_at_start()) {
        debugger.detach().await;
        return not_fresh(
            "The JVM there is past its start, so it was left alone. End it, and start it again with suspend=y.",
        );
    }
    let (engine, client, mut reply) = (engine.clone(), caller.client, address.reply(AttachStatus::Attached, None));
    let (host, port) = (address.host.clone(), address.port);
    let seating = work::to_the_end(async move {
        let _turn = engine.connections.connecting.lock().await;
        let connection = match (debugger, known) {
            (Some(debugger), _) => attach::debugger_first(&engine, debugger, host, port).await?,
            (None, known) => known.ok_or_else(ended)?,
        };
        describe(&engine, &connection, client, &mut reply).await.map(|()| reply)
    });
    Ok(seating.await?)
}

fn ended() -> ToolError {
    ToolError::new(ErrorCode::AttachFailed, "The JVM ended just after the debugger reached it.").retryable()
}

async fn describe(
    engine: &Engine,
    connection: &crate::connection::Connection,
    client: ClientId,
    reply: &mut Attachment,
) -> Result<(), ToolError> {
    let desk = engine.seat(connection, client).await?.ok_or_else(ended)?.desk;
    reply.connection_id = Some(connection.id.clone());
    reply.vm = Some(desk.version().await?);
    reply.breakpoints = desk.breakpoints().await;
    reply.stop = desk.present_start(client).await?;
    Ok(())
}
