//! The JVMs of this machine: finding them, and attaching to one without a JDK.

mod attach;
mod command_line;
mod error;
mod examine;
mod jvm;
mod os;
mod perf_data;
mod ports;
mod process;

pub use attach::{debug_address, load_agent};
pub use error::HostError;
pub use examine::{DebugAgent, Examined, examine};
pub use jvm::LocalJvm;
pub use ports::{address_served_by, is_another_users, jvm_listening_on, jvm_occupied_on};

/// This user's live HotSpot JVMs, by process id. Nothing is signalled.
pub fn list_jvms() -> Vec<LocalJvm> {
    let pids = std::collections::BTreeSet::from_iter(os::candidates());
    pids.into_iter().filter_map(|pid| Some(jvm::Jvm::find(pid).ok()?.describe())).collect()
}

/// False for a zombie, and for the id of a thread.
pub fn is_alive(pid: u32) -> bool {
    process::Process::find(pid).is_some()
}

/// When a local JVM started, in epoch milliseconds.
pub fn started_at(pid: u32) -> Option<u64> {
    Some(jvm::Jvm::find(pid).ok()?.started_at())
}

/// The debug port on a local JVM's command line, where 0 stands for any free one. Nothing is signalled.
pub fn configured_debug_port(pid: u32) -> Option<u16> {
    Some(jvm::Jvm::find(pid).ok()?.command_line().debug_address()?.1)
}

/// Whether the JVM was started with the JDWP agent, be it to listen or to connect to its debugger.
pub fn has_debug_agent(pid: u32) -> bool {
    jvm::Jvm::find(pid).is_ok_and(|jvm| jvm.command_line().debug_settings().is_some())
}

/// What a local JVM was started with: its environment as `NAME=value`, its options and its arguments.
pub fn started_with(pid: u32) -> Vec<String> {
    let Some(process) = process::Process::find(pid) else { return Vec::new() };
    let line = process.command_line();
    [process.environment, line.options, line.arguments].concat()
}
