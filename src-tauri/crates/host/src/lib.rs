//! The JVMs of this machine: finding them, and attaching to one without a JDK.

mod attach;
mod command_line;
mod error;
mod jvm;
mod os;
mod perf_data;
mod ports;
mod process;

pub use attach::{debug_address, load_agent};
pub use error::HostError;
pub use jvm::LocalJvm;
pub use ports::{jvm_listening_on, jvm_occupied_on};

/// This user's live HotSpot JVMs, by process id. Nothing is signalled.
pub fn list_jvms() -> Vec<LocalJvm> {
    let pids = std::collections::BTreeSet::from_iter(os::candidates());
    pids.into_iter().filter_map(|pid| Some(jvm::Jvm::find(pid).ok()?.describe())).collect()
}

/// False for a zombie, and for the id of a thread.
pub fn is_alive(pid: u32) -> bool {
    process::Process::find(pid).is_some()
}
