//! JVMs that are reached through one debug port: attaching, with the agent where that is asked for, and what is known of
//! each address from one JVM to the next.

pub mod courier;
mod following;
mod losses;
mod mirror;
pub mod saved;

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use hotproof_api::{
    Caller, ClientId, ConnectionId, ErrorCode, ToolError,
    backend::ClientKind,
    debug::{LostSwap, RemoteInput, RemoteState, RemoteTarget, RemoteTargetList},
    run::RunInput,
};
use hotproof_debugger::Debugger;
use parking_lot::Mutex;

use crate::{
    Engine,
    connection::{Connection, attach, debugger_error, tunnel},
    work,
};
pub use mirror::{Mirror, own_class_path};

const MAX_HOST_CHARS: usize = 255;
const MAX_LINKS: usize = 100;

#[derive(Clone, Debug)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl Address {
    pub fn new(host: Option<String>, port: u16) -> Result<Address, ToolError> {
        let host = host.unwrap_or_else(|| "localhost".into());
        let is_plain = host.chars().all(|it| it.is_alphanumeric() || ".-_:[]%".contains(it));
        // An IPv6 address has at least two colons.
        if !is_plain || host.matches(':').count() == 1 || !(1..=MAX_HOST_CHARS).contains(&host.len()) {
            return Err(ToolError::invalid("host must be a name or an IP address, with no port or scheme."));
        }
        if port == 0 { Err(ToolError::invalid("port must be from 1 to 65535.")) } else { Ok(Address { host, port }) }
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.port == other.port && attach::is_same_host(&self.host, &other.host)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

#[derive(Clone)]
pub struct Target {
    pub address: Address,
    pub load_agent: bool,
}

impl Target {
    /// The saved target of this name, or else the address that is given.
    pub fn choose(engine: &Engine, input: RemoteInput) -> Result<Target, ToolError> {
        let RemoteInput { name, host, port, load_agent, .. } = input;
        let chosen = match (name, port) {
            (Some(name), None) if host.is_none() => saved::named(engine, &name)?,
            (None, Some(port)) => Target { address: Address::new(host, port)?, load_agent: false },
            _ => return Err(ToolError::invalid("Give either a saved target's name, or port with an optional host.")),
        };
        Ok(Target { load_agent: load_agent.unwrap_or(chosen.load_agent), ..chosen })
    }
}

#[derive(Default)]
pub struct Remotes {
    links: Mutex<Vec<Link>>,
    /// Held while the file of saved targets is changed.
    saving: Mutex<()>,
    /// Held while a debug port is tried, since it takes one debugger. Other JVMs can be connected meanwhile.
    dialling: tokio::sync::Mutex<()>,
    shutting_down: AtomicBool,
}

/// An address that has been attached in this session.
struct Link {
    target: Target,
    /// The latest, open or not.
    connection: Arc<Connection>,
    /// What the JVM was started from, to tell it from another program at the same address.
    program: String,
    intent: Intent,
    lost: Vec<LostSwap>,
    message: Option<String>,
    /// The clients that have had `message`.
    told: BTreeSet<ClientId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Intent {
    Keep,
    Reconnect,
    /// A client has detached from it, or Hotproof has given up.
    Leave,
}

impl Link {
    fn tell(&mut self, message: Option<String>) {
        (self.message, self.told) = (message, BTreeSet::new());
    }

    fn describe(&self, name: Option<String>) -> RemoteTarget {
        let state = match self.intent {
            _ if self.connection.is_active() => RemoteState::Connected,
            Intent::Reconnect => RemoteState::Reconnecting,
            Intent::Keep | Intent::Leave => RemoteState::Disconnected,
        };
        RemoteTarget {
            state,
            connection_id: (state == RemoteState::Connected).then(|| self.connection.id.clone()),
            lost_swaps: self.lost.clone(),
            message: self.message.clone(),
            ..unconnected(name, &self.target)
        }
    }
}

fn unconnected(name: Option<String>, Target { address, load_agent }: &Target) -> RemoteTarget {
    RemoteTarget {
        name,
        host: address.host.clone(),
        port: address.port,
        load_agent: *load_agent,
        state: RemoteState::Disconnected,
        connection_id: None,
        lost_swaps: Vec::new(),
        message: None,
    }
}

impl Remotes {
    /// The link whose latest connection is this one.
    fn with<T>(&self, id: &ConnectionId, work: impl FnOnce(&mut Link) -> T) -> Option<T> {
        self.links.lock().iter_mut().find(|link| link.connection.id == *id).map(work)
    }

    /// What has happened to the links since this client last heard. A window shows their state instead.
    pub fn pass_on_news(&self, caller: &Caller) {
        for link in self.links.lock().iter_mut().filter(|_| caller.client.kind != ClientKind::Window) {
            if link.told.insert(caller.client) {
                caller.notify(link.message.clone());
            }
        }
    }

    /// Notes that a connection is being closed on purpose, and gives what it was attached as.
    pub fn leave(&self, id: &ConnectionId) -> Option<Target> {
        self.with(id, |link| {
            link.intent = Intent::Leave;
            link.tell(None);
            link.target.clone()
        })
    }
}

/// Puts the saved target's address in place of its name.
pub fn addressed(engine: &Engine, mut input: RunInput) -> Result<RunInput, ToolError> {
    let Some(name) = input.remote_target.clone() else { return Ok(input) };
    let (host, port, load_agent) = (input.host.take(), input.port, input.load_agent);
    let target = Target::choose(engine, RemoteInput { name: Some(name), host, port, load_agent, wait_millis: None })?;
    (input.host, input.port) = (Some(target.address.host), Some(target.address.port));
    Ok(RunInput { load_agent: Some(target.load_agent), ..input })
}

pub fn list(engine: &Engine) -> RemoteTargetList {
    let (saved, problem) = match saved::all(engine) {
        Ok(saved) => (saved, None),
        Err(error) => (Default::default(), Some(error.message)),
    };
    let links = engine.remotes.links.lock();
    let describe =
        |(name, target): (&String, &Target)| match links.iter().find(|it| it.target.address == target.address) {
            Some(link) => RemoteTarget { load_agent: target.load_agent, ..link.describe(Some(name.clone())) },
            None => unconnected(Some(name.clone()), target),
        };
    let is_unsaved = |link: &&Link| saved.values().all(|target| target.address != link.target.address);
    let unsaved = links.iter().filter(is_unsaved).filter(|link| link.connection.is_active());
    RemoteTargetList {
        targets: saved.iter().map(describe).chain(unsaved.map(|it| it.describe(None))).collect(),
        problem,
    }
}

pub async fn attach_remote_jvm(
    engine: &Engine,
    input: RemoteInput,
    caller: &Caller,
) -> Result<RemoteTarget, ToolError> {
    let (wait, name) = (work::wait(input.wait_millis).min(work::LONGEST_WAIT), input.name.clone());
    let target = Target::choose(engine, input)?;
    let name = name.or_else(|| saved::name_of(engine, &target.address));
    let connection = attach(engine, target, wait, caller).await?;
    let how = match connection.status() {
        Ok(_) => format!("Connected to {} through the agent and the debugger.", connection.session_name()),
        Err(why) => format!("Connected through the debugger alone, so swaps will be UNVERIFIED. {why}"),
    };
    let described = engine.remotes.with(&connection.id, |link| {
        link.told.insert(caller.client);
        link.describe(name)
    });
    let described = described.ok_or_else(|| ToolError::new(ErrorCode::AttachFailed, "The link dropped at once."))?;
    let news = described.message.as_ref().filter(|_| !described.lost_swaps.is_empty());
    Ok(RemoteTarget { message: Some(news.map_or(how.clone(), |news| format!("{how} {news}"))), ..described })
}

/// For a tool whose reply is about something else, so that lost swaps come as a notice.
pub async fn attach_and_tell(
    engine: &Engine,
    target: Target,
    wait: Duration,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    let attached = attach(engine, target, wait, caller).await;
    engine.remotes.pass_on_news(caller);
    attached
}

/// Connects unless it is connected, lets a JVM that waits at its start run, and loads the agent if the target says so.
async fn attach(
    engine: &Engine,
    target: Target,
    wait: Duration,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    let (engine, own_caller) = (engine.clone(), caller.clone());
    let attaching = work::to_the_end(async move {
        let _dialling = engine.remotes.dialling.lock().await;
        let (Address { host, port }, mut debugger) = (&target.address, None);
        if attach::connected_at(&engine, host, *port).is_none() {
            own_caller.progress(&format!("Connecting to {}", target.address));
            let dialled = Debugger::connect(host, *port, wait).await;
            debugger = Some(dialled.map_err(|error| debugger_error(error, ErrorCode::AttachFailed))?);
        }
        let _turn = engine.connections.connecting.lock().await;
        let known = match debugger {
            Some(debugger) => arrive(&engine, debugger, &target.address, own_caller.client).await?,
            None => attach::connected_at(&engine, host, *port).ok_or_else(|| dropped("Try again.".into()))?,
        };
        if target.load_agent && known.agent().is_none() {
            own_caller.progress("Sending the agent through the debug port");
        }
        equip(&engine, known, target, own_caller.client).await
    });
    work::with_heartbeat(caller, attaching).await
}

/// Makes a connection of a debugger. It takes over the breakpoints of the JVM that was at this address before.
async fn arrive(
    engine: &Engine,
    debugger: Debugger,
    address: &Address,
    client: ClientId,
) -> Result<Arc<Connection>, ToolError> {
    let connection = attach::debugger_first(engine, debugger, address.host.clone(), address.port).await?;
    if let Some(earlier) = earlier_at(engine, address) {
        engine.debugging.hand_over(&earlier.id, &connection.id);
    }
    let seated = engine.seat(&connection, client).await;
    if let Ok(debugger) = connection.debugger() {
        debugger.session.start();
    }
    seated.map(|_| connection)
}

fn earlier_at(engine: &Engine, address: &Address) -> Option<Arc<Connection>> {
    engine.remotes.links.lock().iter().find(|link| link.target.address == *address).map(|link| link.connection.clone())
}

/// Loads the agent if that is asked for, and makes the connection its address's latest, also when loading fails.
async fn equip(
    engine: &Engine,
    known: Arc<Connection>,
    target: Target,
    client: ClientId,
) -> Result<Arc<Connection>, ToolError> {
    let program = following::program(&known.debugger().map_err(dropped)?.session).await;
    let loaded = if target.load_agent { tunnel::add_agent(engine, known.clone()).await } else { Ok(known.clone()) };
    let connection = loaded.clone().unwrap_or(known);
    let seated = engine.seat(&connection, client).await;
    if !connection.is_active() {
        return Err(loaded.err().unwrap_or_else(|| dropped("The JVM ended or hung up.".into())));
    }
    let earlier = earlier_at(engine, &target.address);
    let is_new = earlier.as_ref().is_none_or(|earlier| earlier.id != connection.id);
    let lost = losses::find(engine, &target.address, earlier.as_deref().filter(|_| is_new), &connection).await;
    {
        let mut links = engine.remotes.links.lock();
        let before = links.iter().position(|link| link.target.address == target.address).map(|at| links.remove(at));
        if links.len() >= MAX_LINKS {
            links.retain(|link| link.connection.is_active() || link.intent == Intent::Reconnect);
        }
        let target = Target { load_agent: target.load_agent || connection.mirror().is_some(), ..target };
        let (intent, connection) = (Intent::Keep, connection.clone());
        let mut link = match before {
            Some(before) => Link { target, connection, program, intent, ..before },
            None => {
                Link { target, connection, program, intent, lost: Vec::new(), message: None, told: BTreeSet::new() }
            }
        };
        if is_new || !lost.is_empty() {
            link.lost.extend(lost);
            link.tell(losses::news(&link));
        }
        links.push(link);
    }
    if is_new {
        following::start(engine.clone(), connection.clone(), client);
    }
    engine.announce_connections();
    seated.and(loaded)
}

fn dropped(why: String) -> ToolError {
    ToolError::new(ErrorCode::AttachFailed, format!("The link dropped while attaching. {why}")).retryable()
}

/// Gives a connection that has the debugger alone its agent, through that debugger's port.
pub async fn load_agent(
    engine: &Engine,
    connection: Arc<Connection>,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    let Some((host, Some(port))) = connection.debugger().ok().map(|joined| (joined.host, joined.port)) else {
        return Ok(connection);
    };
    if connection.agent().is_some() {
        return Ok(connection);
    }
    let target = Target { address: Address { host, port }, load_agent: true };
    attach_and_tell(engine, target, work::DEFAULT_WAIT, caller).await
}
