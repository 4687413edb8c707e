//! The code that each test last ran on, and the code that its last edit started from.

use std::sync::Arc;

use hotproof_api::ToolError;
use hotproof_project::{Build, Checkpoint, Classes, Project, Resource};

use super::not_built;
use crate::{swap, work};

const MAX_TESTS: usize = 200;

#[derive(Clone, Default)]
pub struct Version {
    pub classes: Arc<Classes>,
    pub sources: Option<Checkpoint>,
    /// A hash of them all.
    pub resources: String,
    pub files: Arc<Vec<Resource>>,
}

impl Version {
    pub async fn new(classes: Arc<Classes>, build: &Build, project: &Project) -> Result<Version, ToolError> {
        let modules: Vec<String> = build.modules(project).iter().map(|module| module.name.clone()).collect();
        let project = project.clone();
        let files = work::blocking(move || project.resources_where(|it| modules.contains(&it.name)))
            .await?
            .map_err(not_built)?;
        let listed: Vec<&str> = files.iter().flat_map(|it| [it.name.as_str(), &it.sha256]).collect();
        let resources = work::sha256(listed.join("\0"));
        Ok(Version { classes, sources: Some(build.compiled()), resources, files: Arc::new(files) })
    }
}

struct LastRun {
    test: String,
    before: Option<Version>,
    ran_on: Version,
}

/// Oldest first.
#[derive(Default)]
pub struct Baselines(Vec<LastRun>);

/// A class's run includes its methods and nested classes.
fn includes(whole: &str, part: &str) -> bool {
    part.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || !whole.contains('#') && rest.starts_with(['#', '$']))
}

impl Baselines {
    /// Where the edit to judge starts: at the test's last run or, with no edit since, where that run's edit started.
    pub async fn before(&self, test: &str, now: &Version) -> Result<Option<Version>, ToolError> {
        let last = self.0.iter().rfind(|run| includes(&run.test, test));
        let Some(last) = last.or_else(|| self.0.iter().rfind(|run| includes(test, &run.test))) else { return Ok(None) };
        let (earlier, later) = (last.ran_on.classes.clone(), now.classes.clone());
        let is_edited =
            last.ran_on.resources != now.resources || work::blocking(move || swap::is_edit(&earlier, &later)).await?;
        Ok(if is_edited { Some(last.ran_on.clone()) } else { last.before.clone() })
    }

    pub fn record(&mut self, test: String, before: Option<Version>, ran_on: Version) {
        self.0.retain(|run| run.test != test);
        self.0.push(LastRun { test, before, ran_on });
        self.0.drain(..self.0.len().saturating_sub(MAX_TESTS));
    }
}
