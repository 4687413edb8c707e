//! The two ways to a session: connecting to a JVM that listens, and listening for one that is launched.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use hotproof_jdwp::JdwpError;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use crate::error::{DebuggerError, Result};
use crate::session::Session;
use crate::{Debugger, inspect};

const MAX_GREETINGS: usize = 32;
const RETRY_INTERVAL: Duration = Duration::from_millis(50);
/// Between attempts that cost someone something: a look at all local sockets, or a connection that gets accepted.
const SLOW_INTERVAL: Duration = Duration::from_millis(500);

/// A one-shot loopback listener that a launched JVM connects back to, so that it has no open debug port.
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    pub async fn bind() -> Result<Listener> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(DebuggerError::Listen)?;
        Ok(Listener { address: socket.local_addr().map_err(DebuggerError::Listen)?, socket })
    }

    pub fn jvm_option(&self) -> String {
        format!("-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address={}", self.address)
    }

    /// The JVM waits at its start until [`Debugger::start`].
    pub async fn accept(self, limit: Duration) -> Result<Debugger> {
        let launched = async {
            // Something else, such as a port scanner, may get here first, and say nothing.
            let mut greetings = JoinSet::new();
            loop {
                tokio::select! {
                    accepted = self.socket.accept(), if greetings.len() < MAX_GREETINGS => {
                        let (stream, peer) = accepted.map_err(DebuggerError::Listen)?;
                        if !hotproof_host::is_another_users(peer.port(), Some(self.address.port())) {
                            greetings.spawn(Session::start(stream, limit));
                        }
                    }
                    Some(greeted) = greetings.join_next() => if let Ok(Ok(session)) = greeted {
                        session.suspensions.wait_until(|ledger| ledger.vm_started).await?;
                        session.learn_of_virtual_threads().await?;
                        return Ok(Debugger { session: session.into() });
                    },
                }
            }
        };
        timeout(limit, launched).await.unwrap_or(Err(DebuggerError::NotLaunched(limit)))
    }
}

async fn look_up(host: &str, port: u16, limit: Duration) -> Result<(Target, Vec<SocketAddr>)> {
    let host = host.trim_matches(['[', ']']);
    let address = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    let target = Target { address, deadline: Instant::now() + limit };
    let found = timeout_at(target.deadline, tokio::net::lookup_host((host, port))).await;
    let found = found.map_err(|_| target.unreachable("looking up its name took too long"))?;
    let mut sockets: Vec<_> = found.map_err(|error| target.unreachable(error))?.collect();
    // A hosts file need not list both.
    for loopback in [SocketAddr::from((Ipv4Addr::LOCALHOST, port)), (Ipv6Addr::LOCALHOST, port).into()] {
        if host.eq_ignore_ascii_case("localhost") && !sockets.contains(&loopback) {
            sockets.push(loopback);
        }
    }
    Ok((target, sockets))
}

pub(crate) async fn dial_once(host: &str, port: u16, limit: Duration) -> Result<Session> {
    let (target, sockets) = look_up(host, port, limit).await?;
    await_start_report(target.try_each(&sockets).await?).await
}

pub(crate) async fn dial(host: &str, port: u16, limit: Duration) -> Result<Session> {
    let (target, sockets) = look_up(host, port, limit).await?;
    let is_local = sockets.iter().any(|socket| socket.ip().is_loopback());
    let (mut holder, mut next_look) = (None, Instant::now());
    loop {
        let (failure, pause) = match target.try_each(&sockets).await {
            Ok(session) => return await_start_report(session).await,
            Err(failure @ DebuggerError::Unreachable { .. }) => (failure, RETRY_INTERVAL),
            Err(failure @ DebuggerError::NoHandshake { .. }) => (failure, SLOW_INTERVAL),
            Err(failure) => return Err(failure),
        };
        // A JVM stops listening while it has a debugger. Seeing that twice rules out one that is just leaving.
        let mut confirmed = false;
        if is_local && Instant::now() >= next_look {
            let seen = tokio::task::spawn_blocking(move || hotproof_host::jvm_occupied_on(port)).await.ok().flatten();
            confirmed = seen.is_some() && seen == holder;
            (holder, next_look) = (seen, Instant::now() + SLOW_INTERVAL);
        }
        let next_attempt = Instant::now() + pause;
        if confirmed || next_attempt + RETRY_INTERVAL >= target.deadline {
            return Err(holder.map_or(failure, |pid| DebuggerError::Occupied { address: target.address, pid }));
        }
        sleep_until(next_attempt).await;
    }
}

/// A JVM that waited for us answers commands before it reports its start, and suspends itself to report it. Leaving
/// before that report could freeze it. Its launcher's class is loaded only afterwards.
async fn await_start_report(session: Session) -> Result<Session> {
    /// What a JVM that is embedded in another program costs, as it never has that class.
    const START_REPORT_TIMEOUT: Duration = Duration::from_secs(2);
    let launcher = inspect::prepared_class(&session, "sun.launcher.LauncherHelper");
    if tokio::try_join!(launcher, session.learn_of_virtual_threads())?.0.is_none() {
        let reported = session.suspensions.wait_until(|ledger| ledger.vm_started);
        timeout(START_REPORT_TIMEOUT, reported).await.unwrap_or(Ok(()))?;
    }
    Ok(session)
}

struct Target {
    address: String,
    deadline: Instant,
}

impl Target {
    /// Fails with what the most talkative address did.
    async fn try_each(&self, sockets: &[SocketAddr]) -> Result<Session> {
        let mut failure = self.unreachable("its name has no address");
        for (tried, socket) in sockets.iter().enumerate() {
            let share = self.time_left() / (sockets.len() - tried) as u32;
            match self.try_one(*socket, share).await {
                Ok(session) => return Ok(session),
                Err(DebuggerError::Unreachable { .. }) if tried > 0 => {}
                Err(error) if matches!(failure, DebuggerError::Unreachable { .. }) => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }

    async fn try_one(&self, socket: SocketAddr, limit: Duration) -> Result<Session> {
        let connected = timeout(limit, TcpStream::connect(socket)).await;
        let stream = connected.map_err(|_| self.unreachable("no answer"))?.map_err(|error| self.unreachable(error))?;
        // Retrying a free local port can be given that very port as its own, and then talks to itself.
        if stream.local_addr().is_ok_and(|own| own == socket) {
            return Err(self.unreachable("connection refused"));
        }
        let address = self.address.clone();
        Session::start(stream, self.time_left()).await.map_err(|error| match error {
            JdwpError::HandshakeClosed | JdwpError::Closed { .. } => {
                DebuggerError::NoHandshake { address, behaviour: "closes them at once" }
            }
            JdwpError::Timeout { .. } => DebuggerError::NoHandshake { address, behaviour: "does not answer" },
            other => DebuggerError::NotJdwp { address, reason: other.to_string() },
        })
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn unreachable(&self, reason: impl ToString) -> DebuggerError {
        DebuggerError::Unreachable { address: self.address.clone(), reason: reason.to_string() }
    }
}
