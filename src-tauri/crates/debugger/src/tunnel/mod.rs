//! Bringing the agent into a JVM through JDWP, and carrying its channel there.

mod pump;

use std::time::Duration;

use hotproof_api::{ErrorCode, ToolError};
use hotproof_jdwp::Value;
use hotproof_jdwp::commands::reference_type;
use tokio::io::DuplexStream;

use crate::Debugger;
use crate::agent_classes::{INSTALLER, TUNNEL};
use crate::calls::Runner;
use crate::compiled::{byte_array, define_alone, trusted_lookup};
use crate::error::{DebuggerError, Result};
use crate::inspect;
use crate::session::Session;

const LOAD_TIMEOUT: Duration = Duration::from_secs(120);
const LOAD_POLL: Duration = Duration::from_millis(50);

impl Debugger {
    /// The agent's channel, which ends with this session. A JVM that has no agent is sent `jar` first, with
    /// `installer`, the class file of [`INSTALLER`]. Code runs only on a clean-up thread of the JVM, and on new ones.
    pub async fn open_tunnel(&self, jar: &[u8], installer: &[u8]) -> Result<DuplexStream> {
        let session = &self.session;
        if self.instance_id().await?.is_none() {
            install(session, jar, installer).await?;
        } else if inspect::prepared_class(session, TUNNEL).await?.is_none() {
            return Err(not_loaded("it holds the agent of an older Hotproof. Restart the program"));
        }
        let not_started = || not_loaded("the agent failed to start, and the JVM's standard error may say why");
        inspect::prepared_class(session, TUNNEL).await?.ok_or_else(not_started)?;
        let runner = Runner::new(session);
        let tunnel = runner.run(&format!("{TUNNEL}.open()"), &[]).await?;
        runner.give_thread_back().await;
        pump::start(session, tunnel.object().ok_or_else(not_started)?).await
    }
}

fn not_loaded(why: &str) -> DebuggerError {
    let message = format!("The JVM did not take the agent: {}.", why.trim_end_matches('.'));
    ToolError::new(ErrorCode::AttachFailed, message).into()
}

async fn install(session: &Session, jar: &[u8], installer: &[u8]) -> Result<()> {
    let runner = Runner::new(session);
    // The jar may take a while on a slow link, so it goes before a thread is borrowed.
    let jar = byte_array(&runner, jar).await?;
    let (class, _loader) = define_alone(&runner, INSTALLER, installer).await?;
    let methods = session.send(reference_type::Methods { class }).await?;
    let start = methods.iter().find(|method| method.name == "start");
    let start = start.ok_or_else(|| not_loaded("its installer has no method start"))?.id;
    let started = match runner.try_static(class, start, &[jar, trusted_lookup(&runner).await?]).await? {
        Ok(started) => Value::object(started).ok_or_else(|| not_loaded("its installer did not start"))?,
        Err(exception) => return Err(not_loaded(&runner.summary(exception).await?)),
    };
    runner.give_thread_back().await;

    let ended = async {
        loop {
            if let Some(problem) = inspect::text(session, session.fields(started, ["problem"]).await?[0]).await? {
                return if problem.is_empty() { Ok(()) } else { Err(not_loaded(&problem)) };
            }
            tokio::time::sleep(LOAD_POLL).await;
        }
    };
    let late = |_| Err(not_loaded(&format!("it was still loading after {LOAD_TIMEOUT:?}")));
    tokio::time::timeout(LOAD_TIMEOUT, ended).await.unwrap_or_else(late)
}
