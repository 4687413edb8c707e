//! Choosing the JVM of a proof, and waiting until it can take one.

use std::{sync::Arc, time::Duration};

use hotproof_api::{
    Caller, ErrorCode, ToolError,
    run::RunInput,
    swap::{Step, StepStatus},
};

use crate::{
    Engine,
    agent::messages::Spring,
    connection::{
        Connection,
        attach::{self, Local},
    },
    launch, remote,
    work::{self, Stopwatch},
};

pub async fn connect(
    engine: &Engine,
    input: &RunInput,
    caller: &Caller,
) -> Result<(Arc<Connection>, Vec<Step>), ToolError> {
    let mut clock = Stopwatch::start();
    let wait = work::wait(input.wait_millis).min(work::LONGEST_WAIT);
    let mut connection = attach::with_agent(engine, target(engine, input, wait, caller).await?, caller).await?;
    if input.load_agent == Some(true) {
        connection = remote::load_agent(engine, connection, caller).await?;
    }
    connection.refuse_while_suspended()?;
    if connection.spring() == Spring::Starting {
        caller.progress("Waiting for Spring to be ready");
    }
    if !connection.wait_for_spring(engine, wait, |spring| spring == Spring::Starting).await {
        let error = ToolError::new(ErrorCode::SpringNotReady, format!("Spring is still starting after {wait:?}."));
        return Err(error.retryable().next_action("WAIT_FOR_SPRING"));
    }
    let steps = vec![clock.step("connect", StepStatus::Success, connection.session_name())];
    Ok((connection, steps))
}

/// The one JVM that every parameter names. Swapping into one and calling another would prove nothing.
async fn target(
    engine: &Engine,
    input: &RunInput,
    wait: Duration,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    let connections = &engine.connections;
    let may_attach = input.allow_attach == Some(true);
    let mut chosen = Chosen(None);
    if let Some(id) = &input.call.connection_id {
        chosen.agree(format!("connectionId {id}"), connections.choose(Some(id))?)?;
    }
    if let Some(name) = &input.session_name {
        chosen.agree(format!("sessionName {name}"), connections.choose_session(Some(name))?)?;
    }
    if let Some(pid) = input.pid.as_deref().map(attach::parse_pid).transpose()? {
        let named = format!("pid {pid}");
        let connection = match connections.find(|connection| connection.jvm.pid == Some(pid)) {
            Some(connection) => connection,
            None => {
                chosen.allow_another(&named, may_attach, "allowAttach")?;
                attach::local(engine, Local { pid, ..Local::default() }, wait, caller).await?
            }
        };
        chosen.agree(named, connection)?;
    }
    match (input.host.as_deref().unwrap_or("localhost"), input.port) {
        (host, Some(port)) => {
            let named = format!("{host}:{port}");
            let owner = attach::local_owner(host, port).await?;
            let known = attach::connected_at(engine, host, port)
                .or_else(|| connections.find(|connection| owner.is_some() && connection.jvm.pid == owner));
            let connection = match known {
                Some(connection) => connection,
                None => {
                    chosen.allow_another(&named, may_attach, "allowAttach")?;
                    match (&input.remote_target, input.load_agent == Some(true)) {
                        (None, false) => attach::by_port(engine, host.into(), port, wait, caller).await?,
                        (_, load_agent) => {
                            let address = remote::Address::new(Some(host.into()), port)?;
                            remote::attach_and_tell(engine, remote::Target { address, load_agent }, wait, caller)
                                .await?
                        }
                    }
                }
            };
            chosen.agree(named, connection)?;
        }
        _ if input.host.is_some() => return Err(ToolError::invalid("host needs port, the JVM's debug port.")),
        _ => {}
    }
    if let Some((_, connection)) = chosen.0 {
        return Ok(connection);
    }

    let may_start = input.allow_start == Some(true);
    if input.run_configuration_name.is_some() || (may_start && connections.programs().is_empty()) {
        let configuration = launch::named(engine, input.run_configuration_name.as_deref()).await?;
        let mut running = connections.active();
        running.retain(|connection| connection.jvm.main_class == configuration.main_class);
        match &running[..] {
            [only] => return Ok(only.clone()),
            [] => {
                chosen.allow_another(&configuration.name, may_start, "allowStart")?;
                return Ok(launch::start(engine, configuration, wait, caller).await?.0);
            }
            _ => {}
        }
    }
    if may_attach && connections.programs().is_empty() {
        return Err(
            ToolError::invalid("pid, or host and port, is needed to attach.").next_action("LIST_ATTACHABLE_JVMS")
        );
    }
    connections.choose(None)
}

/// The JVM named so far, and the parameter that named it.
struct Chosen(Option<(String, Arc<Connection>)>);

impl Chosen {
    fn agree(&mut self, named: String, connection: Arc<Connection>) -> Result<(), ToolError> {
        match &self.0 {
            Some((_, first)) if first.id == connection.id => {}
            Some((first_named, first)) => {
                return Err(mismatch(first_named, &named).options([first.choice(), connection.choice()]));
            }
            None => self.0 = Some((named, connection)),
        }
        Ok(())
    }

    /// Checks that a JVM that is not connected may be.
    fn allow_another(&self, named: &str, allowed: bool, parameter: &str) -> Result<(), ToolError> {
        match &self.0 {
            Some((first_named, first)) => Err(mismatch(first_named, named).options([first.choice()])),
            None if allowed => Ok(()),
            None => Err(ToolError::new(ErrorCode::NoConnection, format!("{named} is not connected."))
                .hint(format!("Pass {parameter}: true to connect it."))),
        }
    }
}

fn mismatch(first: &str, second: &str) -> ToolError {
    ToolError::new(
        ErrorCode::TargetMismatch,
        format!("{first} and {second} are different JVMs. Nothing was swapped or called."),
    )
    .hint("Name the JVM once, with connectionId.")
}
