//! Finding resources that differ from those in effect in the JVM.

use std::collections::BTreeMap;

use hotproof_api::{EpochMillis, ErrorCode, ToolError, swap::CaveatKind};
use hotproof_project::{Project, Resource};
use serde_json::{Value, json};

use super::{caveats::Standing, target};
use crate::{Engine, agent::messages::ResourceReport, connection::Connection, work};

const RESTART_LOADER: &str = ".RestartClassLoader";
const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];
const CONFIGURATION_ENDINGS: [&str; 4] = [".properties", ".yml", ".yaml", ".conf"];
/// In place of a hash: the file is an edit, however old it is, unless the JVM has just that.
const SUSPECT: &str = "?";

impl super::Ledger {
    /// Notes a resource that was served in the JVM which this one has replaced.
    pub fn suspect_resource(&mut self, name: &str) {
        self.resources_in_effect.entry(name.to_owned()).or_insert_with(|| SUSPECT.into());
    }
}

/// A caveat for each resource that is not in effect, with its file. Those that are go into `in_effect`.
pub async fn not_in_effect(
    engine: &Engine,
    connection: &Connection,
    project: Project,
    in_effect: &mut BTreeMap<String, String>,
) -> Result<Vec<(String, Standing)>, ToolError> {
    let all = of_program(connection, project).await?;
    let started_at = connection.jvm.started_at;
    let present: std::collections::HashSet<&String> = all.iter().map(|resource| &resource.name).collect();
    let deleted = in_effect.keys().filter(|name| !present.contains(name));
    let mut found: Vec<_> = deleted.map(|name| (name.clone(), caveat(name, "", "was deleted"))).collect();

    let resources: Vec<&Resource> = all.iter().filter(|it| in_effect.get(&it.name) != Some(&it.sha256)).collect();
    let names: Vec<String> = resources.iter().map(|resource| resource.name.clone()).collect();
    let has_build = BUILD_FILES.iter().any(|file| engine.root.join(file).is_file());
    let restarted_at = restarted_at(connection, names.first()).await;
    for (resource, copy) in resources.into_iter().zip(target::read_resources(connection, names).await?) {
        if resource.modified_at <= started_at.0 && all.iter().any(|other| hides(other, resource, &copy, started_at)) {
            continue;
        }
        // In a plain folder a file may as well be one that the program itself has written.
        let is_input = has_build || CONFIGURATION_ENDINGS.iter().any(|ending| resource.name.ends_with(ending));
        let is_held = copy.sha256.as_ref() == Some(&resource.sha256);
        let known_to_differ = in_effect.get(&resource.name).is_some_and(|it| it != SUSPECT || !is_held) && is_input;
        let is_current = resource.filtered || is_held;
        let built_before = |restart| copy.modified_at.is_some_and(|at| resource.modified_at <= at.0 && at <= restart);
        let read_by_restart = is_current && restarted_at.is_some_and(built_before);
        if !read_by_restart && (known_to_differ || differs(resource, &copy, started_at, is_input)) {
            found.push((engine.shown(&resource.path), caveat(&resource.name, &resource.sha256, "changed")));
        } else if copy.sha256.is_some() && (is_input || resource.modified_at <= started_at.0) {
            in_effect.insert(resource.name.clone(), resource.sha256.clone());
        }
    }
    Ok(found)
}

/// Whether the JVM's copy may be that of another module's file of the same name.
fn hides(other: &Resource, resource: &Resource, copy: &ResourceReport, started_at: EpochMillis) -> bool {
    other.name == resource.name
        && other.path != resource.path
        && (other.filtered || other.modified_at > started_at.0 || copy.sha256.as_ref() == Some(&other.sha256))
}

/// When Spring Boot's devtools last started the application, and so had it read its configuration.
async fn restarted_at(connection: &Connection, any_name: Option<&String>) -> Option<EpochMillis> {
    let agent = connection.agent().filter(|_| may_restart(connection))?;
    let reply: Value = agent.request("read_resources", json!({"names": [any_name?]}), target::TIMEOUT).await.ok()?;
    reply["resources"][0]["restartedAt"].as_u64().map(EpochMillis)
}

pub fn may_restart(connection: &Connection) -> bool {
    connection.status().is_ok_and(|status| status.loader.name.ends_with(RESTART_LOADER))
}

pub async fn list(project: Project) -> Result<Vec<Resource>, ToolError> {
    of_modules(project, Vec::new()).await
}

/// Those of the modules that the JVM runs. A project may hold other programs, with files of the same names.
pub async fn of_program(connection: &Connection, project: Project) -> Result<Vec<Resource>, ToolError> {
    let modules = connection.ledger.lock().modules.clone();
    of_modules(project, modules).await
}

/// With none of these in the project, those of all its main modules.
async fn of_modules(project: Project, names: Vec<String>) -> Result<Vec<Resource>, ToolError> {
    let listed = work::blocking(move || match project.modules().iter().any(|module| names.contains(&module.name)) {
        true => project.resources_where(|module| names.contains(&module.name)),
        false => project.resources(),
    });
    listed.await?.map_err(|error| ToolError::new(ErrorCode::HotswapFailed, error.to_string()))
}

pub fn caveat(name: &str, sha256: &str, what: &str) -> Standing {
    let message = format!("The resource {name} {what}. That is not in effect until a rebuild and a restart.");
    Standing::new(CaveatKind::Resources, name, sha256.into(), message)
}

fn differs(resource: &Resource, copy: &ResourceReport, started_at: EpochMillis, is_input: bool) -> bool {
    let saved_since_start = is_input && resource.modified_at > started_at.0;
    match &copy.sha256 {
        // A build may have copied the edit onto the class path after the application had read it.
        Some(hash) if *hash == resource.sha256 => {
            saved_since_start && copy.modified_at.is_none_or(|at| at > started_at)
        }
        Some(_) if !resource.filtered => true,
        _ => saved_since_start,
    }
}
