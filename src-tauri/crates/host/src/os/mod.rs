//! What differs between operating systems in recognising a JVM. Each one provides `candidates`, `is_thread`,
//! `find_hotspot`, `is_another_users` and, where there are signals, `attach_place`.

use std::path::PathBuf;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
#[cfg_attr(target_os = "linux", allow(dead_code))]
mod portable;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use portable::*;

/// The evidence that a process is a HotSpot JVM. `None` means that this system cannot tell.
#[derive(Debug, Default)]
pub struct Hotspot {
    pub perf_data: Option<PathBuf>,
    pub catches_quit: Option<bool>,
    /// It is seen to have a thread that is started only once the JVM can load classes of its own.
    pub has_late_thread: bool,
}

/// Where a JVM looks for the request to attach and opens its socket, and the id by which it knows itself.
#[cfg(unix)]
pub struct AttachPlace {
    pub folder: PathBuf,
    pub pid: u32,
}
