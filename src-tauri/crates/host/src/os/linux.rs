//! Linux shows what a process has mapped, so a JVM is known by its library, and no stale file can pass for one.

use std::fs;
use std::path::{Path, PathBuf};

use super::{AttachPlace, Hotspot};
use crate::process::Process;

const SIGQUIT_BIT: u64 = 1 << 2;

pub fn candidates() -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    // A JVM has many threads, and counting them is far cheaper than reading what a process has mapped.
    pids.filter(|&pid| status(pid, "Threads").is_some_and(|threads| threads != "1")).collect()
}

pub fn is_thread(pid: u32) -> bool {
    status(pid, "Tgid").is_some_and(|group| group != pid.to_string())
}

pub fn find_hotspot(process: &Process) -> Option<Hotspot> {
    let pid = process.pid;
    let maps = read(format!("/proc/{pid}/maps"))?;
    // OpenJ9 has a libjvm.so too, and answers SIGQUIT by writing a dump.
    if !maps.contains("/libjvm.so") || maps.contains("/libj9vm") {
        return None;
    }
    // A monitoring tool also maps the files of other JVMs.
    let own_name = format!("/{}", inner_pid(pid));
    let mut files = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    let perf_data = files.find(|file| file.contains("/hsperfdata_") && file.ends_with(&own_name));
    let caught = status(pid, "SigCgt").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
    let mut threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let is_late = |name: String| name.starts_with("JDWP ") || name.starts_with("Notification Th");
    Some(Hotspot {
        perf_data: perf_data.map(|file| seen_by(pid, file)),
        catches_quit: Some(caught.is_some_and(|mask| mask & SIGQUIT_BIT != 0)),
        has_late_thread: threads.any(|thread| read(thread.path().join("comm")).is_some_and(is_late)),
    })
}

pub fn attach_place(pid: u32) -> AttachPlace {
    AttachPlace { folder: seen_by(pid, "/tmp"), pid: inner_pid(pid) }
}

pub fn is_another_users(port: u16, peer_port: u16) -> bool {
    let (own, user) = (format!(":{port:04X}"), nix::unistd::geteuid().to_string());
    let peer = format!(":{peer_port:04X}");
    let mut is_found = false;
    // A JVM's sockets are IPv6 ones where they can be.
    for table in ["/proc/net/tcp6", "/proc/net/tcp"].into_iter().filter_map(read) {
        for row in table.lines().filter(|row| row.contains(&own)) {
            let columns: Vec<_> = row.split_whitespace().collect();
            let [_, from, to, _, _, _, _, owner, _, inode, ..] = columns[..] else { continue };
            // What is left of a closed socket has no inode, and names no true owner.
            if from.ends_with(&own) && to.ends_with(&peer) && inode != "0" {
                if owner == user {
                    return false;
                }
                is_found = true;
            }
        }
    }
    is_found
}

/// A container or a service can have files of its own under the same names as ours.
fn seen_by(pid: u32, path: &str) -> PathBuf {
    let inside = PathBuf::from(format!("/proc/{pid}/root{path}"));
    if inside.exists() { inside } else { PathBuf::from(path) }
}

fn inner_pid(pid: u32) -> u32 {
    status(pid, "NSpid").and_then(|ids| ids.split_whitespace().last()?.parse().ok()).unwrap_or(pid)
}

fn status(pid: u32, field: &str) -> Option<String> {
    let text = read(format!("/proc/{pid}/status"))?;
    text.lines().find_map(|line| Some(line.strip_prefix(field)?.strip_prefix(':')?.trim().to_owned()))
}

fn read(file: impl AsRef<Path>) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
}
