//! Finding resources that differ from those in effect in the JVM.

use std::collections::BTreeMap;

use hotproof_api::{EpochMillis, ErrorCode, ToolError, swap::CaveatKind};
use hotproof_project::{Project, Resource};

use super::{caveats::Standing, target};
use crate::{Engine, agent::messages::ResourceReport, connection::Connection, work};

const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];
const CONFIGURATION_ENDINGS: [&str; 4] = [".properties", ".yml", ".yaml", ".conf"];

/// A caveat for each resource that is not in effect, with its file. Those that are go into `in_effect`.
pub async fn not_in_effect(
    engine: &Engine,
    connection: &Connection,
    project: Project,
    in_effect: &mut BTreeMap<String, String>,
) -> Result<Vec<(String, Standing)>, ToolError> {
    let mut resources = list(project).await?;
    let present: std::collections::HashSet<&String> = resources.iter().map(|resource| &resource.name).collect();
    let deleted = in_effect.keys().filter(|name| !present.contains(name));
    let mut found: Vec<_> = deleted.map(|name| (name.clone(), caveat(name, "", "was deleted"))).collect();

    resources.retain(|resource| in_effect.get(&resource.name) != Some(&resource.sha256));
    let names: Vec<String> = resources.iter().map(|resource| resource.name.clone()).collect();
    let has_build = BUILD_FILES.iter().any(|file| engine.root.join(file).is_file());
    for (resource, copy) in resources.iter().zip(target::read_resources(connection, names).await?) {
        // In a plain folder a file may as well be one that the program itself has written.
        let is_input = has_build || CONFIGURATION_ENDINGS.iter().any(|ending| resource.name.ends_with(ending));
        let known_to_differ = in_effect.contains_key(&resource.name) && is_input;
        if known_to_differ || differs(resource, &copy, connection.jvm.started_at, is_input) {
            found.push((engine.shown(&resource.path), caveat(&resource.name, &resource.sha256, "changed")));
        } else if copy.sha256.is_some() && (is_input || resource.modified_at <= connection.jvm.started_at.0) {
            in_effect.insert(resource.name.clone(), resource.sha256.clone());
        }
    }
    Ok(found)
}

pub async fn list(project: Project) -> Result<Vec<Resource>, ToolError> {
    let listed = work::blocking(move || project.resources()).await?;
    listed.map_err(|error| ToolError::new(ErrorCode::HotswapFailed, error.to_string()))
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
