//! The agent's jar, and the file in which a running agent says where it listens.

use std::{
    fs,
    io::{Cursor, Read, Write},
    path::{Path, PathBuf},
};

use hotproof_api::ToolError;
use serde::Deserialize;

use crate::work::{file_error, sha256};

pub const JAR: &[u8] = include_bytes!(env!("HOTPROOF_AGENT_JAR"));

/// Writes the jar under `home`. Its name holds its hash, since JVMs keep it open across upgrades of Hotproof.
pub fn install(home: &Path) -> Result<PathBuf, ToolError> {
    let folder = home.join("lib");
    let jar = folder.join(format!("hotproof-agent-{}.jar", &sha256(JAR)[..12]));
    if fs::read(&jar).is_ok_and(|bytes| bytes == JAR) {
        return Ok(jar);
    }
    let write = || -> std::io::Result<()> {
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(JAR)?;
        file.persist(&jar)?;
        Ok(())
    };
    write().map_err(|error| file_error(&jar, error))?;
    Ok(jar)
}

/// One of the jar's classes, for a JVM that is to have it without the agent.
pub fn class_file(name: &str) -> Result<Vec<u8>, ToolError> {
    let read = || -> std::io::Result<Vec<u8>> {
        let (mut jar, mut bytes) = (zip::ZipArchive::new(Cursor::new(JAR))?, Vec::new());
        jar.by_name(&format!("{}.class", name.replace('.', "/")))?.read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| ToolError::internal(format!("The agent's jar does not give {name}: {error}.")))
}

pub fn endpoint_folder(home: &Path) -> PathBuf {
    home.join("agents")
}

/// An agent that cannot write its address has only the JVM's standard error to say so.
pub fn check_room(home: &Path) -> Result<(), ToolError> {
    tempfile::tempfile_in(home).and_then(|mut file| file.write_all(b"room")).map_err(|error| file_error(home, error))
}

/// The JVM option that loads the agent at launch.
pub fn agent_option(home: &Path) -> Result<String, ToolError> {
    Ok(format!("-javaagent:{}={}", install(home)?.display(), endpoint_folder(home).display()))
}

#[derive(Deserialize)]
pub struct Endpoint {
    pub port: u16,
    pub secret: String,
}

impl Endpoint {
    pub fn of(pid: u32, home: &Path) -> Option<Endpoint> {
        serde_json::from_slice(&fs::read(Self::file(pid, home)).ok()?).ok()
    }

    /// Removes what a killed JVM left behind, so that the next one with its pid is not mistaken for it.
    pub fn forget(pid: u32, home: &Path) {
        let _ = fs::remove_file(Self::file(pid, home));
    }

    fn file(pid: u32, home: &Path) -> PathBuf {
        endpoint_folder(home).join(format!("{pid}.json"))
    }
}
