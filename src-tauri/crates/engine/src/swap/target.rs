//! Reading from the JVM through whichever channel it has.

use std::{sync::Arc, time::Duration};

use hotproof_api::{ErrorCode, ToolError};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};

use super::class_path::ClassPath;
use crate::{
    agent::{
        Agent,
        messages::{self, Bytes, ClassReport, ClassReports, ClassState, ResourceReport, ResourceReports},
    },
    connection::{Channel, Connection, agent_error, debugger_error},
    debugtools, work,
};

pub const TIMEOUT: Duration = Duration::from_secs(60);
const JOURNAL_TIMEOUT: Duration = Duration::from_secs(5);
/// Few enough for one frame of the agent channel.
pub const CLASSES_PER_READ: usize = 100;

async fn ask<T: DeserializeOwned>(agent: &Agent, op: &str, body: Value) -> Result<T, ToolError> {
    agent.request(op, body, TIMEOUT).await.map_err(|error| agent_error(error, ErrorCode::HotswapFailed))
}

/// Of files on this machine.
pub async fn class_path(connection: &Connection) -> Result<Vec<String>, ToolError> {
    if let Some(mirror) = connection.mirror() {
        return mirror.class_path(connection).await;
    }
    match &connection.channel {
        Channel::Agent(channel) => {
            Ok(ask::<messages::ClassPath>(&channel.agent, "class_path", json!({})).await?.entries)
        }
        Channel::DebuggerOnly { class_path, .. } => Ok(class_path.clone()),
        Channel::DebugTools(_) => Err(debugtools::cannot_swap()),
    }
}

/// One report for each name, in order. With no agent, a loaded class's `bytes` hold only what JDWP shows.
pub async fn read_classes(connection: &Connection, names: &[String]) -> Result<Vec<ClassReport>, ToolError> {
    Ok(read_held(connection, names).await?.into_iter().map(ClassReport::into_written).collect())
}

/// The same, and the agent watches those that are not loaded.
pub async fn read_and_watch(connection: &Connection, names: &[String]) -> Result<Vec<ClassReport>, ToolError> {
    Ok(read(connection, names, true).await?.into_iter().map(ClassReport::into_written).collect())
}

/// The watched classes that have loaded, or whose files may have changed.
pub async fn outdated_classes(agent: &Agent) -> Result<Vec<String>, ToolError> {
    #[derive(Deserialize)]
    struct Reply {
        names: Vec<String>,
    }
    Ok(ask::<Reply>(agent, "outdated_classes", json!({})).await?.names)
}

/// As `read_classes`, but a class whose members a swap has changed is as the JVM holds it, and not as it is written.
pub async fn read_held(connection: &Connection, names: &[String]) -> Result<Vec<ClassReport>, ToolError> {
    read(connection, names, false).await
}

async fn read(connection: &Connection, names: &[String], watch: bool) -> Result<Vec<ClassReport>, ToolError> {
    let (debugger, entries) = match &connection.channel {
        Channel::DebuggerOnly { debugger, class_path, .. } => (&debugger.session, class_path.clone()),
        Channel::DebugTools(_) => return Err(debugtools::cannot_swap()),
        Channel::Agent(channel) => {
            let mut reports = Vec::new();
            for names in names.chunks(CLASSES_PER_READ) {
                let request = json!({"names": names, "watch": watch});
                reports.extend(ask::<ClassReports>(&channel.agent, "read_classes", request).await?.classes);
            }
            return Ok(reports);
        }
    };
    let live = debugger.read_classes(names).await.map_err(|error| debugger_error(error, ErrorCode::HotswapFailed))?;
    let names = names.to_vec();
    work::blocking(move || {
        let mut class_path = ClassPath::open(&entries);
        let report = |(name, live): (String, Option<hotproof_debugger::LiveClass>)| {
            let file_bytes = class_path.class(&name).map(|bytes| Bytes(bytes.into()));
            let initialized = live.as_ref().is_some_and(|live| live.initialized);
            let (state, bytes) = match (live, &file_bytes) {
                (Some(live), _) => (ClassState::Loaded, Some(Bytes(Arc::from(live.class_file)))),
                (None, Some(file)) => (ClassState::OnClassPath, Some(file.clone())),
                (None, None) => (ClassState::Absent, None),
            };
            let (stale, uncounted, lowered, watched) = Default::default();
            ClassReport { name, state, bytes, file_bytes, initialized, stale, uncounted, lowered, watched }
        };
        names.into_iter().zip(live).map(report).collect()
    })
    .await
}

/// The JVM's copy of each resource, in order.
pub async fn read_resources(connection: &Connection, names: Vec<String>) -> Result<Vec<ResourceReport>, ToolError> {
    match &connection.channel {
        _ if names.is_empty() => Ok(Vec::new()),
        Channel::DebugTools(_) => Err(debugtools::cannot_swap()),
        Channel::Agent(channel) => {
            Ok(ask::<ResourceReports>(&channel.agent, "read_resources", json!({"names": names})).await?.resources)
        }
        Channel::DebuggerOnly { class_path, .. } => {
            let entries = class_path.clone();
            work::blocking(move || {
                let mut class_path = ClassPath::open(&entries);
                let report = |name: &String| {
                    let found = class_path.find(name);
                    let modified_at = found.as_ref().and_then(|found| found.modified_at);
                    ResourceReport { sha256: found.map(|found| work::sha256(found.bytes)), modified_at }
                };
                names.iter().map(report).collect()
            })
            .await
        }
    }
}

/// Call with the workbench locked, so that an older journal never follows a newer one.
pub async fn store_journal(connection: &Connection) {
    let Some(agent) = connection.agent() else { return };
    let journal = connection.ledger.lock().journal();
    if let Err(error) = agent.request::<IgnoredAny>("put_journal", json!({"journal": journal}), JOURNAL_TIMEOUT).await {
        tracing::warn!("the journal was not stored: {error}");
    }
}
