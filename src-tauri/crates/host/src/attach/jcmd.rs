//! Attaching on Windows needs code to run inside the target, so the target's own `jcmd` does it.

use std::process::Stdio;

use crate::error::HostError;
use crate::jvm::Jvm;
use crate::ports;

pub async fn load_agent(pid: u32, jar: &str, argument: &str) -> Result<String, HostError> {
    let jvm = Jvm::find_attachable(pid)?;
    let name = format!("jcmd{}", std::env::consts::EXE_SUFFIX);
    let beside_java = jvm.process.executable.map(|java| java.with_file_name(&name)).filter(|tool| tool.is_file());
    // jcmd joins its arguments into one line, which the JVM splits again.
    let output = tokio::process::Command::new(beside_java.unwrap_or_else(|| name.into()))
        .args([&pid.to_string(), "JVMTI.agent_load", &format!("\"{jar}\""), &format!("\"{argument}\"")])
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await
        .map_err(HostError::io(pid, "running the JDK's jcmd"))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Ok(text.trim_start().trim_start_matches(&format!("{pid}:")).to_owned())
}

/// jcmd cannot read agent properties, so a port that the JVM picked itself is known only if it is its only one.
pub async fn debug_port(pid: u32) -> Result<Option<u16>, HostError> {
    let Some((_, configured)) = Jvm::find(pid)?.command_line().debug_address() else { return Ok(None) };
    Ok(match ports::listened_on_by(pid).as_slice() {
        [only] if configured == 0 => Some(*only),
        open => open.contains(&configured).then_some(configured),
    })
}
