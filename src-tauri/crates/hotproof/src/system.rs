//! Process control that differs between operating systems.

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::{io, os::unix::process::CommandExt, process::Command};

    use tokio::signal::unix::{SignalKind, signal};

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
    use std::{io, os::windows::process::CommandExt, process::Command};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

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
