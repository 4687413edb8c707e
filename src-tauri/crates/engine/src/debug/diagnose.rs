//! What to look at when the debugger does not do what was expected.

use std::time::Duration;

use hotproof_api::{
    Caller, ToolError,
    debug::{DebugJvm, DiagnoseInput, Diagnosis},
};

use super::sources::JvmSources;
use crate::{
    Engine,
    connection::{attach::parse_pid, overview},
    work,
};

const MAX_CLASS_PATH_SHOWN: usize = 5;
const INSPECT_TIMEOUT: Duration = Duration::from_secs(3);

pub async fn local_jvms(engine: &Engine, inspect: bool) -> Result<Vec<DebugJvm>, ToolError> {
    let mut described = Vec::new();
    for jvm in overview::jvms(engine).await? {
        let pid = parse_pid(&jvm.pid)?;
        let joined = engine.connections.find(|it| it.jvm.pid == Some(pid)).and_then(|it| it.debugger().ok()?.port);
        let mut debug_port = joined.or(work::blocking(move || hotproof_host::configured_debug_port(pid)).await?);
        if inspect && debug_port == Some(0) {
            let asked = hotproof_host::debug_address(pid, INSPECT_TIMEOUT).await;
            debug_port = asked.ok().flatten().map(|(_, port)| port).or(debug_port);
        }
        let (pid, display_name, java_version, connection_id) =
            (jvm.pid, jvm.display_name, jvm.java_version, jvm.connection_id);
        described.push(DebugJvm { pid, display_name, java_version, debug_port, connection_id });
    }
    Ok(described)
}

pub async fn diagnose(engine: &Engine, input: DiagnoseInput, caller: &Caller) -> Result<Diagnosis, ToolError> {
    let seat = engine.choose_seat(input.connection_id.as_ref(), caller.client);
    let seat = if input.connection_id.is_some() { Some(seat?) } else { seat.ok() };
    let mut session = None;
    if let Some(seat) = seat
        && (seat.connection.is_some() || seat.desk.has_breakpoints().await)
    {
        let class_path = &seat.sources.class_path;
        session = Some(hotproof_api::debug::SessionHealth {
            connection_id: seat.connection.clone(),
            address: seat.address.as_ref().map(|(host, port)| format!("{host}:{port}")),
            class_path: class_path.iter().take(MAX_CLASS_PATH_SHOWN).cloned().collect(),
            class_path_entries: work::count(class_path.len()),
            ..seat.desk.health(caller.client).await
        });
    }
    let clients = engine.debugging.0.lock().clients.iter().map(ToString::to_string).collect();
    Ok(Diagnosis {
        version: env!("CARGO_PKG_VERSION").into(),
        backend_pid: std::process::id(),
        project: engine.root.to_string_lossy().into_owned(),
        source_files: JvmSources::new(engine, Vec::new(), None, None).count().await?,
        local_jvms: local_jvms(engine, input.inspect_all == Some(true)).await?,
        clients,
        session,
    })
}
