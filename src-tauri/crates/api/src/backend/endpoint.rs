//! Where a project's backend is found: a folder under Hotproof's home with its lock, its address and its log.

use std::{
    env,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

pub use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, tokio::prelude::*};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::system;
use crate::ToolError;

/// `HOTPROOF_HOME`, else `~/.hotproof`, created for this user alone.
pub fn home() -> Result<PathBuf, ToolError> {
    let hint = "Set HOTPROOF_HOME to a folder of your own that only you can write to.";
    let chosen = env::var_os("HOTPROOF_HOME").filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = chosen
        .or_else(|| Some(env::home_dir()?.join(".hotproof")))
        .ok_or_else(|| ToolError::internal("This user has no home folder.").hint(hint))?;
    let made = system::create_private_folder(&home).and_then(|()| system::check_own_folder(&home));
    made.and_then(|()| dunce::canonicalize(&home)).map_err(|error| {
        ToolError::internal(format!("Hotproof cannot use {} for its files: {error}.", home.display())).hint(hint)
    })
}

/// The content of `backend.json`, which exists while a backend listens, or after it was killed.
#[derive(Serialize, Deserialize)]
struct Record {
    pid: u32,
    project: String,
    address: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    root: PathBuf,
    folder: PathBuf,
}

impl Endpoint {
    pub fn new(home: &Path, root: &Path) -> Self {
        let digest = Sha256::digest(root.as_os_str().as_encoded_bytes());
        let name: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Self { root: root.into(), folder: home.join("backends").join(name) }
    }

    pub fn log_file(&self) -> PathBuf {
        self.folder.join("backend.log")
    }

    fn lock_file(&self) -> PathBuf {
        self.folder.join("lock")
    }

    fn record_file(&self) -> PathBuf {
        self.folder.join("backend.json")
    }

    fn record(&self) -> io::Result<Record> {
        Ok(serde_json::from_slice(&fs::read(self.record_file())?)?)
    }

    /// The process that listens here, or did until it was killed.
    pub fn pid(&self) -> Option<u32> {
        self.record().ok().map(|record| record.pid)
    }

    pub fn create_folder(&self) -> io::Result<()> {
        system::create_private_folder(&self.folder)
    }

    /// Fails where a backend could write neither its address nor its log, as on a full disk.
    pub fn check_room(&self) -> io::Result<()> {
        self.create_folder()?;
        tempfile::tempfile_in(&self.folder)?.write_all(b"room")
    }

    /// Whether a backend is starting, serving or shutting down.
    pub fn is_held(&self) -> bool {
        File::open(self.lock_file()).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Takes the right to be this project's backend, until the file is closed. `None` when another process has it.
    pub fn try_hold(&self) -> io::Result<Option<File>> {
        self.create_folder()?;
        let file = File::options().create(true).truncate(false).write(true).open(self.lock_file())?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Listens, in place of whatever a killed backend left. Only the holder of the lock may.
    pub fn listen(&self, _held: &File) -> io::Result<Listener> {
        self.withdraw();
        let address = system::new_address(&self.folder)?;
        let name = address.as_path().to_fs_name::<GenericFilePath>()?;
        let socket = ListenerOptions::new().name(name).create_tokio()?;
        let record = Record { pid: std::process::id(), project: self.root.display().to_string(), address };
        let draft = self.folder.join("backend.json.new");
        fs::write(&draft, serde_json::to_vec(&record)?)?;
        fs::rename(draft, self.record_file())?;
        Ok(Listener { socket, endpoint: self.clone() })
    }

    fn withdraw(&self) {
        if let Ok(record) = self.record() {
            system::release_address(&self.folder, &record.address);
        }
        fs::remove_file(self.record_file()).ok();
    }

    pub async fn dial(&self) -> io::Result<Stream> {
        let stream = Stream::connect(self.record()?.address.to_fs_name::<GenericFilePath>()?).await?;
        system::check_peer(&stream)?;
        Ok(stream)
    }
}

/// Dropping it takes the backend's address away, so that a client that comes later starts a new one.
#[derive(Debug)]
pub struct Listener {
    socket: interprocess::local_socket::tokio::Listener,
    endpoint: Endpoint,
}

impl Listener {
    /// Hangs up on other users.
    pub async fn accept(&self) -> io::Result<Stream> {
        loop {
            let stream = self.socket.accept().await?;
            if system::check_peer(&stream).is_ok() {
                return Ok(stream);
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.endpoint.withdraw();
    }
}
