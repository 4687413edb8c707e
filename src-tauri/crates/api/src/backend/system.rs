//! The parts of reaching a backend that differ between operating systems.

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::{
        fs::{self, DirBuilder, Permissions},
        io,
        os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
        path::{Path, PathBuf},
    };

    use interprocess::local_socket::{tokio::Stream, traits::StreamCommon};

    /// macOS allows 103 bytes, Linux 107.
    const MAX_SOCKET_PATH: usize = 100;

    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)
    }

    /// An unused socket address that only this user can reach: in `folder`, unless that path is too long.
    pub fn new_address(folder: &Path) -> io::Result<PathBuf> {
        fs::set_permissions(folder, Permissions::from_mode(0o700))?;
        let beside = folder.join("socket");
        if beside.as_os_str().len() <= MAX_SOCKET_PATH {
            release_address(folder, &beside);
            return Ok(beside);
        }
        let private = Permissions::from_mode(0o700);
        Ok(tempfile::Builder::new().prefix("hotproof-").permissions(private).tempdir_in("/tmp")?.keep().join("socket"))
    }

    /// Removes what is left of an address from `new_address`.
    pub fn release_address(folder: &Path, address: &Path) {
        fs::remove_file(address).ok();
        if let Some(temporary) = address.parent().filter(|parent| *parent != folder) {
            fs::remove_dir(temporary).ok();
        }
    }

    /// A stale address in /tmp could have been taken by another user since.
    pub fn check_peer(stream: &Stream, own_file: &Path) -> io::Result<()> {
        if stream.peer_creds()?.euid() == Some(fs::metadata(own_file)?.uid()) {
            return Ok(());
        }
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "the socket belongs to another user"))
    }
}

/// A folder in the user's profile is private, and by default only a pipe's creator and administrators may write to it.
#[cfg(windows)]
mod imp {
    use std::{
        fs,
        hash::{BuildHasher, RandomState},
        io,
        path::{Path, PathBuf},
    };

    use interprocess::local_socket::tokio::Stream;

    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    /// The name is random, so that no other user can create the pipe first.
    pub fn new_address(folder: &Path) -> io::Result<PathBuf> {
        Ok(format!(r"\\.\pipe\hotproof-{:016x}", RandomState::new().hash_one(folder)).into())
    }

    pub fn release_address(_folder: &Path, _address: &Path) {}

    pub fn check_peer(_stream: &Stream, _own_file: &Path) -> io::Result<()> {
        Ok(())
    }
}
