//! On macOS and Windows a JVM is known by its `hsperfdata` file, if that was made after the process began.

use std::fs;
use std::path::{Path, PathBuf};

use super::Hotspot;
use crate::perf_data::PerfData;
use crate::process::Process;

pub fn candidates() -> Vec<u32> {
    let files = perf_data_folders(&temp_dir()).into_iter().filter_map(|folder| fs::read_dir(folder).ok());
    files.flatten().flatten().filter_map(|file| file.file_name().to_str()?.parse().ok()).collect()
}

pub fn is_thread(_pid: u32) -> bool {
    false
}

pub fn is_another_users(_port: u16, _peer_port: u16) -> bool {
    false
}

pub fn find_hotspot(process: &Process) -> Option<Hotspot> {
    find_in(&temp_dir(), process)
}

#[cfg(unix)]
pub fn attach_place(pid: u32) -> super::AttachPlace {
    super::AttachPlace { folder: temp_dir(), pid }
}

/// A killed JVM leaves its file behind, and its id can go to a process that a signal would end.
fn find_in(temp_dir: &Path, process: &Process) -> Option<Hotspot> {
    let is_current = |file: &PathBuf| {
        let Ok(metadata) = file.metadata() else { return false };
        let written = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        written.is_some_and(|time| time.as_secs() >= process.started_at) && PerfData::read(file).is_some()
    };
    let mut files = perf_data_folders(temp_dir).into_iter().map(|folder| folder.join(process.pid.to_string()));
    Some(Hotspot { perf_data: Some(files.find(is_current)?), ..Hotspot::default() })
}

fn perf_data_folders(temp_dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(temp_dir).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("hsperfdata_"));
    folders.map(|entry| entry.path()).collect()
}

/// On macOS the JVM asks the system for the user's folder, whatever TMPDIR says.
fn temp_dir() -> PathBuf {
    static FOLDER: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let ask = || std::process::Command::new("/usr/bin/getconf").arg("DARWIN_USER_TEMP_DIR").output().ok();
        let answer = cfg!(target_os = "macos").then(ask).flatten().filter(|output| output.status.success());
        answer.map_or_else(std::env::temp_dir, |output| String::from_utf8_lossy(&output.stdout).trim().into())
    });
    FOLDER.clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_older_than_the_process_is_no_evidence() {
        let temp_dir = tempfile::tempdir().unwrap();
        let process = Process::find(std::process::id()).unwrap();
        let file = temp_dir.path().join("hsperfdata_user").join(process.pid.to_string());
        fs::create_dir(file.parent().unwrap()).unwrap();
        fs::write(&file, [&[0xca, 0xfe, 0xc0, 0xc0][..], &[0; 28]].concat()).unwrap();
        let found_when_written_at = |seconds| {
            let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
            fs::File::options().write(true).open(&file).unwrap().set_modified(time).unwrap();
            find_in(temp_dir.path(), &process).is_some()
        };
        assert!(found_when_written_at(process.started_at));
        assert!(!found_when_written_at(process.started_at - 1));
    }
}
