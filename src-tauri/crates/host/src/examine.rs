//! What a JVM would allow, told from its command line. Nothing is signalled.

use std::net::IpAddr;

use crate::{HostError, LocalJvm, command_line::CommandLine, jvm::Jvm};

pub struct Examined {
    pub jvm: LocalJvm,
    pub debug_agent: DebugAgent,
}

#[derive(Debug, PartialEq)]
pub enum DebugAgent {
    Absent,
    /// It connects to the debugger that started it.
    ConnectsOut,
    Listens {
        to_other_machines: bool,
    },
}

/// Fails with the reason where Hotproof's agent could not be loaded.
pub fn examine(pid: u32) -> Result<Examined, HostError> {
    let found = Jvm::find_attachable(pid)?;
    let (jvm, line) = (found.describe(), found.command_line());
    const LOADING: &str = "EnableDynamicAgentLoading";
    if line.options.iter().any(|option| option.ends_with(LOADING)) && !line.is_on(LOADING) {
        return Err(HostError::DynamicLoadingDisabled { pid });
    }
    let is_java_8 = jvm.java_version.as_ref().is_some_and(|version| version.starts_with("1."));
    Ok(Examined { debug_agent: debug_agent(&line, is_java_8), jvm })
}

fn debug_agent(line: &CommandLine, is_java_8: bool) -> DebugAgent {
    let Some((host, _)) = line.written_debug_address() else {
        return if line.debug_settings().is_some() { DebugAgent::ConnectsOut } else { DebugAgent::Absent };
    };
    let to_other_machines = match host {
        "" => is_java_8,
        "localhost" => false,
        host => !host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback()),
    };
    DebugAgent::Listens { to_other_machines }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command_line::split_words;

    #[test]
    fn a_bare_port_is_open_to_other_machines_only_on_java_8() {
        let cases = [
            ("5005", false, false),
            ("5005", true, true),
            ("*:5005", false, true),
            ("[::1]:5005", true, false),
            ("build-host:5005", false, true),
        ];
        for (address, is_java_8, to_other_machines) in cases {
            let line = CommandLine::parse(
                &split_words(&format!("java -agentlib:jdwp=server=y,address={address} Main")),
                &[],
                None,
            );
            assert_eq!(debug_agent(&line, is_java_8), DebugAgent::Listens { to_other_machines }, "{address}");
        }
    }
}
