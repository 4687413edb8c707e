//! Who owns a TCP port, read from the system's tables without connecting.

use std::net::{Ipv4Addr, SocketAddr};

use listeners::{Listener, Protocol, SocketState};

use crate::jvm::Jvm;

/// The JVM of this user that listens on `port`.
pub fn jvm_listening_on(port: u16) -> Option<u32> {
    owner(&tcp_sockets(), port, SocketState::Listen)
}

/// The JVM of this user that has a connection on `port` and does not listen there, as when it has a debugger.
pub fn jvm_occupied_on(port: u16) -> Option<u32> {
    let sockets = tcp_sockets();
    owner(&sockets, port, SocketState::Established).filter(|_| owner(&sockets, port, SocketState::Listen).is_none())
}

/// Where to reach the socket on which this process listens at `port`. A JVM's IPv6 wildcard takes IPv4 too.
pub fn address_served_by(pid: u32, port: u16) -> Option<SocketAddr> {
    let is_it = |found: &Listener| found.process.pid == pid && found.socket.port() == port;
    let found = tcp_sockets().into_iter().find(|found| is_it(found) && found.state == SocketState::Listen)?;
    let bound = found.socket.ip().to_canonical();
    Some(SocketAddr::new(if bound.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { bound }, port))
}

/// Whether the socket on `port` that is connected to `peer_port`, or else listens, is known to be another user's.
/// Only Linux tells.
pub fn is_another_users(port: u16, peer_port: Option<u16>) -> bool {
    crate::os::is_another_users(port, peer_port.unwrap_or(0))
}

#[cfg(any(test, windows))]
pub fn listened_on_by(pid: u32) -> Vec<u16> {
    let own = tcp_sockets().into_iter().filter(|found| found.process.pid == pid && found.state == SocketState::Listen);
    std::collections::BTreeSet::from_iter(own.map(|found| found.socket.port())).into_iter().collect()
}

fn owner(sockets: &[Listener], port: u16, state: SocketState) -> Option<u32> {
    let matching = sockets.iter().filter(|found| found.socket.port() == port && found.state == state);
    matching.map(|found| found.process.pid).find(|&pid| Jvm::find(pid).is_ok())
}

fn tcp_sockets() -> Vec<Listener> {
    listeners::get_all().into_iter().flatten().filter(|found| found.protocol == Protocol::TCP).collect()
}
