//! HotSpot's attach protocol on Linux and macOS: a marker file and SIGQUIT make the JVM open a Unix socket.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use crate::error::HostError;
use crate::jvm::Jvm;
use crate::os;

const MAX_REPLY_SIZE: u64 = 4 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// A marker that is younger belongs to an attempt in progress; a second signal would print a thread dump.
const PATIENCE: Duration = Duration::from_secs(5);

pub async fn load_agent(pid: u32, jar: &str, argument: &str) -> Result<String, HostError> {
    let agent = if argument.is_empty() { jar.to_owned() } else { format!("{jar}={argument}") };
    Ok(request(pid, ["load", "instrument", "false", &agent]).await?.text)
}

pub async fn debug_port(pid: u32) -> Result<Option<u16>, HostError> {
    let reply = request(pid, ["agentProperties", "", "", ""]).await?;
    if !reply.succeeded {
        return Err(HostError::Refused { pid, reason: reply.text });
    }
    let address = reply.text.lines().find_map(|line| line.strip_prefix("sun.jdwp.listenerAddress=dt_socket"));
    Ok(address.and_then(|address| address.rsplit(':').next()?.parse().ok()))
}

struct Reply {
    succeeded: bool,
    text: String,
}

async fn request(pid: u32, words: [&str; 4]) -> Result<Reply, HostError> {
    let mut stream = connect(pid).await?;
    let message = format!("1\0{}\0", words.join("\0"));
    stream.write_all(message.as_bytes()).await.map_err(HostError::io(pid, "sending the request"))?;
    let mut bytes = Vec::new();
    stream.take(MAX_REPLY_SIZE).read_to_end(&mut bytes).await.map_err(HostError::io(pid, "reading its reply"))?;
    let reply = String::from_utf8_lossy(&bytes);
    let Some((status, text)) = reply.split_once('\n') else {
        return Err(HostError::Refused { pid, reason: "it closed the connection without a reply".to_owned() });
    };
    let succeeded = status == "0";
    // A failure's text must never read as an agent's return code.
    Ok(Reply { succeeded, text: if succeeded { text.to_owned() } else { format!("error {status}, {}", text.trim()) } })
}

async fn connect(pid: u32) -> Result<UnixStream, HostError> {
    while !Jvm::find_attachable(pid)?.is_up() {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    let began = Instant::now();
    let mut marker = None;
    loop {
        // Checked anew on every round, because the process can end or stop at any time.
        let jvm = Jvm::find_attachable(pid)?;
        let place = os::attach_place(pid);
        if let Some(stream) = open_socket(pid, &place.folder.join(format!(".java_pid{}", place.pid))).await? {
            return Ok(stream);
        }
        if jvm.leaves_signals_alone() {
            // Such a JVM opens its socket by itself, once, as it starts.
            if began.elapsed() > PATIENCE {
                return Err(HostError::AttachDisabled { pid, cause: "it runs with -Xrs and its socket is gone" });
            }
        } else if jvm.handles_quit() && marker.is_none() {
            marker = Marker::create(pid, place.folder.join(format!(".attach_pid{}", place.pid)))?;
            if marker.is_some() {
                let sent = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGQUIT);
                sent.map_err(|errno| HostError::io(pid, "signalling it")(errno.into()))?;
            }
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Anyone can put a socket into the temporary folder, so the process behind it is checked before anything is sent.
async fn open_socket(pid: u32, file: &Path) -> Result<Option<UnixStream>, HostError> {
    let Ok(stream) = UnixStream::connect(file).await else { return Ok(None) };
    let peer = stream.peer_cred().map_err(HostError::io(pid, "checking its socket"))?;
    if peer.uid() != geteuid().as_raw() || peer.pid().is_some_and(|owner| owner != pid.cast_signed()) {
        let cause = std::io::Error::other(format!("another process owns {}", file.display()));
        return Err(HostError::io(pid, "checking its socket")(cause));
    }
    Ok(Some(stream))
}

/// The file that makes SIGQUIT mean "open the socket" instead of "print a thread dump".
struct Marker(PathBuf);

impl Marker {
    /// `None` while another attempt is in progress.
    fn create(pid: u32, file: PathBuf) -> Result<Option<Marker>, HostError> {
        let age = file.symlink_metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
        if age.is_ok_and(|age| age.is_ok_and(|age| age > PATIENCE)) {
            let _ = fs::remove_file(&file);
        }
        match fs::File::create_new(&file) {
            Ok(_) => Ok(Some(Marker(file))),
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(None),
            Err(error) => Err(HostError::io(pid, "writing to its temporary folder")(error)),
        }
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
