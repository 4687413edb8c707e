//! Process control that differs between operating systems.

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::{io, os::unix::process::CommandExt, process::Command};

    use tokio::signal::unix::{SignalKind, signal};

    /// A child's own streams take their place.
    pub fn keep_streams_from_children() {}

    /// Puts the child out of reach of whatever ends this process's terminal or process group.
    pub fn in_own_session(command: &mut Command) -> &mut Command {
        // SAFETY: setsid is async-signal-safe, and the closure allocates nothing.
        unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) }
    }

    /// Takes over the signals that ask this process to end. The future waits for one.
    pub fn termination() -> io::Result<impl Future<Output = ()>> {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut hangup = signal(SignalKind::hangup())?;
        Ok(async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
                _ = hangup.recv() => {}
            }
        })
    }
}

#[cfg(windows)]
mod imp {
    use std::{
        io,
        os::windows::{io::AsRawHandle, process::CommandExt},
        process::Command,
    };

    use windows_sys::Win32::{
        Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation},
        System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW},
    };

    /// A child inherits these handles whatever streams it is given. The backend would hold them open, and whoever
    /// reads a command's output to its end would wait until the backend exits.
    pub fn keep_streams_from_children() {
        for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
            // SAFETY: it changes one flag of a handle, and only fails for an invalid one.
            unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
        }
    }

    pub fn in_own_session(command: &mut Command) -> &mut Command {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW)
    }

    pub fn termination() -> io::Result<impl Future<Output = ()>> {
        let mut interrupt = tokio::signal::windows::ctrl_c()?;
        Ok(async move {
            interrupt.recv().await;
        })
    }
}
