//! What there is to connect to, what is connected, and what to do next.

use std::path::Path;

use hotproof_api::{
    ToolError,
    connection::{Capability, Connection, DebuggerSession, Jvm, NextAction, ProjectInfo, Status},
};
use hotproof_host::LocalJvm;
use hotproof_project::Project;

use super::describe::short_name;
use crate::{Engine, history::secrets::masked_words, work};

/// Arguments are shown to tell JVMs apart, and a class path among them can run to pages.
const MAX_DISPLAY_NAME: usize = 200;

pub async fn project(engine: &Engine) -> ProjectInfo {
    let folder_name = || engine.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = engine.project().await.map_or_else(|_| folder_name(), |project| project.name().to_owned());
    ProjectInfo { name, path: engine.root.to_string_lossy().into_owned() }
}

pub async fn open_connections(engine: &Engine) -> Vec<Connection> {
    let mut connections = Vec::new();
    for connection in engine.connections.active() {
        connection.refresh(engine).await;
        connections.push(connection.describe());
    }
    connections
}

pub async fn jvms(engine: &Engine) -> Result<Vec<Jvm>, ToolError> {
    let engine = engine.clone();
    work::blocking(move || {
        let project = Project::open(&engine.root).ok();
        let configurations = project.as_ref().and_then(|it| it.run_configurations().ok()).unwrap_or_default();
        let describe = |jvm: LocalJvm| {
            let configuration = configurations.iter().find(|it| it.main_class == jvm.main_class);
            let ours = configuration.is_some() || runs_a_jar_under(&jvm, &engine.root);
            let shown =
                format!("{} {}", jvm.main_class, masked_words(jvm.arguments.iter().map(String::as_str)).join(" "));
            Jvm {
                pid: jvm.pid.to_string(),
                display_name: shown.trim().chars().take(MAX_DISPLAY_NAME).collect(),
                attach_name: short_name(&jvm.main_class).to_owned(),
                configuration_name: configuration.map(|it| it.name.clone()),
                module_name: configuration.map(|it| it.module.clone()),
                project_name: project.as_ref().filter(|_| ours).map(|it| it.name().to_owned()),
                connection_id: engine.connections.find(|it| it.jvm.pid == Some(jvm.pid)).map(|it| it.id.clone()),
                java_version: jvm.java_version,
            }
        };
        let others = hotproof_host::list_jvms().into_iter().filter(|jvm| !is_hotproofs_own(jvm));
        let mut jvms: Vec<Jvm> = others.map(describe).collect();
        jvms.sort_by_key(|jvm| jvm.project_name.is_none());
        jvms
    })
    .await
}

fn is_hotproofs_own(jvm: &LocalJvm) -> bool {
    jvm.main_class == crate::testing::MAIN_CLASS
        || jvm.main_class.starts_with("dev.hotproof.compiler.")
        || short_name(&jvm.main_class).starts_with("hotproof-compiler")
}

pub fn runs_a_jar_under(jvm: &LocalJvm, root: &Path) -> bool {
    let jar = jvm.working_dir.clone().unwrap_or_default().join(&jvm.main_class);
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    jar.is_file() && jar.canonicalize().is_ok_and(|jar| jar.starts_with(root))
}

pub async fn status(engine: &Engine) -> Result<Status, ToolError> {
    let connections = open_connections(engine).await;
    let attachable_jvms = jvms(engine).await?;
    let programs = engine.connections.programs();
    let of_programs = connections.iter().filter(|it| programs.iter().any(|program| program.id == it.connection_id));
    let next_action = match &of_programs.collect::<Vec<_>>()[..] {
        [only] if only.spring_ready == Some(false) => NextAction::WaitForSpring,
        [_] => NextAction::Invoke,
        [_, _, ..] => NextAction::SelectConnection,
        [] if attachable_jvms.iter().any(|jvm| jvm.project_name.is_some()) => NextAction::AttachJvm,
        [] if crate::launch::configurations(engine).await.is_ok_and(|it| !it.is_empty()) => {
            NextAction::StartRunConfiguration
        }
        [] => NextAction::AttachJvm,
    };
    let session = |connection: &Connection| DebuggerSession {
        name: connection.session_name.clone(),
        connection_id: connection.connection_id.clone(),
        hot_swap: connection.capabilities.hot_swap,
        debugger_attached: connection.capabilities.debugger == Capability::Available,
    };
    let debugger_sessions = connections.iter().map(session).collect();
    Ok(Status { project: project(engine).await, connections, attachable_jvms, debugger_sessions, next_action })
}
