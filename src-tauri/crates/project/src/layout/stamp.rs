//! Telling that a file or folder has not changed, without reading it.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

/// Two changes that are closer than this may get the same time.
pub(super) const TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    /// The device and the inode.
    identity: (u64, u64),
    length: u64,
    modified: SystemTime,
    /// The inode's change time. Every write moves it, and no program can set it back.
    changed: SystemTime,
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Stamp> {
        use std::os::unix::fs::MetadataExt;

        let file = path.metadata().ok()?;
        let since_epoch = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
        Some(Stamp {
            identity: (file.dev(), file.ino()),
            length: file.len(),
            modified: file.modified().ok()?,
            changed: SystemTime::UNIX_EPOCH.checked_add(since_epoch)?,
        })
    }

    /// A program can set every time that Windows shows, so its files are always read.
    #[cfg(not(unix))]
    pub fn of(_: &Path) -> Option<Stamp> {
        None
    }

    /// Whether any change from now on gives another stamp.
    pub fn will_show_a_change(&self, path: &Path) -> bool {
        self.changed.elapsed().is_ok_and(|age| age >= TICK) && keeps_change_times(path)
    }
}

/// Network and FUSE file systems answer from a cache or by another clock, and FAT has no change time.
#[cfg(target_os = "linux")]
fn keeps_change_times(path: &Path) -> bool {
    const EXT: u32 = 0xEF53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683E;
    const F2FS: u32 = 0xF2F5_2010;
    const ZFS: u32 = 0x2FC1_2FC1;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794C_7630;
    rustix::fs::statfs(path)
        .is_ok_and(|it| matches!(it.f_type as u32, EXT | XFS | BTRFS | F2FS | ZFS | TMPFS | OVERLAY))
}

#[cfg(target_os = "macos")]
fn keeps_change_times(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|it| it.f_fstypename.map(|letter| letter as u8).starts_with(b"apfs\0"))
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn keeps_change_times(_: &Path) -> bool {
    false
}
