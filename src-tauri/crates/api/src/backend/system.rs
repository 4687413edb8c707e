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
    use nix::unistd::geteuid;

    /// macOS allows 103 bytes, Linux 107.
    const MAX_SOCKET_PATH: usize = 100;

    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)
    }

    /// Whoever can change the folder can replace the agent's jar, and so run code in this user's programs.
    pub fn check_own_folder(folder: &Path) -> io::Result<()> {
        // Without its parts put together again, a trailing slash would lead through a link.
        let (link, found) = (fs::symlink_metadata(folder.components().as_path())?, fs::metadata(folder)?);
        let user = geteuid().as_raw();
        if found.uid() != user || ![user, 0].contains(&link.uid()) {
            return Err(refusal("it belongs to another user"));
        }
        if found.mode() & 0o002 != 0 { Err(refusal("every user can write to it")) } else { Ok(()) }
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
        let temporary = address.parent().filter(|parent| *parent != folder);
        // Once /tmp has been cleared, another user can put a link in that folder's place.
        let is_own = |it: &Path| fs::symlink_metadata(it).is_ok_and(|it| it.is_dir() && it.uid() == geteuid().as_raw());
        if !temporary.is_none_or(is_own) {
            return;
        }
        fs::remove_file(address).ok();
        if let Some(temporary) = temporary {
            fs::remove_dir(temporary).ok();
        }
    }

    /// For both ends: a stale address in /tmp could have been taken by another user, and a folder's mode been changed.
    pub fn check_peer(stream: &Stream) -> io::Result<()> {
        let is_own = stream.peer_creds()?.euid() == Some(geteuid().as_raw());
        if is_own { Ok(()) } else { Err(refusal("the socket's other end belongs to another user")) }
    }

    fn refusal(why: &str) -> io::Error {
        io::Error::new(io::ErrorKind::PermissionDenied, why)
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

    pub fn check_own_folder(_folder: &Path) -> io::Result<()> {
        Ok(())
    }

    /// The name is random, so that no other user can create the pipe first.
    pub fn new_address(folder: &Path) -> io::Result<PathBuf> {
        Ok(format!(r"\\.\pipe\hotproof-{:016x}", RandomState::new().hash_one(folder)).into())
    }

    pub fn release_address(_folder: &Path, _address: &Path) {}

    pub fn check_peer(_stream: &Stream) -> io::Result<()> {
        Ok(())
    }
}
