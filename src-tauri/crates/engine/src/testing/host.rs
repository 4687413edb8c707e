//! The JVMs that run tests: one that has started ahead and loaded none of the project, and one that is connected.

use std::{path::PathBuf, sync::Arc, time::SystemTime};

use hotproof_api::{Caller, OperationId, ToolError};
use hotproof_debugger::Debugger;
use hotproof_project::{Build, LaunchPlan, Project, ProjectError, RunConfiguration, RunKind, RunPath, Staging};

use super::{baselines::Version, not_built, selection::Selection};
use crate::{
    Engine,
    connection::Connection,
    launch::{self, Program, Spawned},
    swap,
    work::{self, plural},
};

pub const MAIN_CLASS: &str = "dev.hotproof.junit.HotproofTests";
const JAR: &[u8] = include_bytes!(env!("HOTPROOF_JUNIT_JAR"));

/// All that a JVM is started with. One that has started serves a test only if this is the same.
#[derive(Clone, PartialEq)]
pub struct Setup {
    configuration: RunConfiguration,
    java: PathBuf,
    preview: bool,
    modules: Vec<String>,
    /// With the time at which each was saved.
    jars: Vec<(PathBuf, Option<SystemTime>)>,
}

impl Setup {
    pub fn new(build: &mut Build, project: &Project, selection: &Selection) -> Result<Setup, ProjectError> {
        let modules = build.modules(project);
        let (module, given) = (modules[0], &selection.configuration);
        let options = module.test_jvm.options.iter().chain(&given.jvm_options).cloned();
        let configuration = RunConfiguration {
            name: format!("Tests of {}", launch::shown_module(&module.name)),
            kind: RunKind::JUnit,
            main_class: MAIN_CLASS.into(),
            module: module.name.clone(),
            // Builds and IDEs alike run tests with assertions on.
            jvm_options: ["-ea".to_owned()].into_iter().chain(options).collect(),
            environment: module.test_jvm.environment.iter().cloned().chain(given.environment.clone()).collect(),
            profiles: given.profiles.clone(),
            working_dir: Some(given.working_dir.clone().unwrap_or_else(|| module.folder.clone())),
            ..RunConfiguration::default()
        };
        let saved = |jar: &PathBuf| (jar.clone(), jar.metadata().and_then(|it| it.modified()).ok());
        Ok(Setup {
            configuration,
            java: build.java()?,
            preview: build.settings().preview,
            modules: modules.iter().map(|module| module.name.clone()).collect(),
            jars: module.runtime.jars.iter().map(saved).collect(),
        })
    }
}

/// Its JVM ends when it is dropped.
pub struct Spare {
    unused: Unused,
    debugger: Debugger,
    staging: Staging,
    setup: Setup,
    project: Project,
    is_modular: bool,
}

struct Unused(Option<Arc<Program>>);

impl Drop for Unused {
    fn drop(&mut self) {
        self.0.iter().for_each(|program| program.begin_to_stop());
    }
}

impl Spare {
    pub async fn start(engine: &Engine, build: &Build, project: &Project, setup: Setup) -> Result<Spare, ToolError> {
        let work_dir = launch::work_dir(engine)?;
        let folder =
            tempfile::TempDir::with_prefix_in("test-", &work_dir).map_err(|it| work::file_error(&work_dir, it))?;
        let mut staging = Staging::new(folder.path());
        let RunPath { mut class_path, jvm_options } = staging.update(build, project).await.map_err(not_built)?;
        let jar = folder.path().join("hotproof-junit.jar");
        std::fs::write(&jar, JAR).map_err(|error| work::file_error(&jar, error))?;
        class_path.push(jar);
        // A JVM lists a module's packages when it starts.
        let is_modular = !jvm_options.is_empty();
        let plan = LaunchPlan {
            java: setup.java.clone(),
            class_path,
            jvm_options,
            main_class: MAIN_CLASS.into(),
            working_dir: project.root().to_owned(),
            folder: folder.keep(),
            preview: setup.preview,
        };
        let Spawned { program, debugger } = launch::spawn(engine, setup.configuration.clone(), plan).await?;
        debugger.start();
        Ok(Spare { unused: Unused(Some(program)), debugger, staging, setup, project: project.clone(), is_modular })
    }

    pub fn serves(&self, setup: &Setup) -> bool {
        self.setup == *setup && !self.debugger.is_closed()
    }

    pub async fn updated(mut self, build: &Build, project: &Project) -> Result<Spare, ToolError> {
        self.staging.update(build, project).await.map_err(not_built)?;
        Ok(Spare { project: project.clone(), ..self })
    }

    pub async fn connect(self, engine: &Engine, caller: &Caller) -> Result<Host, ToolError> {
        let Spare { mut unused, debugger, staging, setup, project, is_modular } = self;
        let program = unused.0.take().ok_or_else(|| ToolError::internal("The test JVM has been used already."))?;
        let connection = program.unless_it_ends(launch::connect(engine, &program, debugger, caller)).await?;
        let (holds, last_edit, runs) = Default::default();
        Ok(Host { program, connection, staging, setup, project, is_modular, holds, last_edit, runs })
    }
}

pub struct Host {
    pub program: Arc<Program>,
    pub connection: Arc<Connection>,
    pub staging: Staging,
    pub setup: Setup,
    pub project: Project,
    pub is_modular: bool,
    pub holds: Version,
    /// Another one shows that some other tool has swapped code into it.
    pub last_edit: Option<OperationId>,
    pub runs: usize,
}

pub fn last_edit(connection: &Connection) -> Option<OperationId> {
    connection.ledger.lock().judged().map(|edit| edit.id().clone())
}

impl Host {
    /// Why a swap into this JVM would not give what a new one runs.
    pub async fn objection(&self, setup: &Setup, now: &Version) -> Result<Option<String>, ToolError> {
        let objection = match () {
            () if self.setup != *setup => "its module, libraries or options differ",
            () if self.holds.resources != now.resources => "a resource changed",
            () if self.last_edit != last_edit(&self.connection) => "other code has been swapped into it",
            () if self.connection.debugger().is_ok_and(|it| it.session.has_stops()) => "a thread is stopped in it",
            () => {
                let (held, now) = (self.holds.classes.clone(), now.classes.clone());
                return work::blocking(move || swap::beyond_a_swap(&held, &now)).await;
            }
        };
        Ok(Some(objection.into()))
    }

    pub fn kept_state(&self) -> Option<String> {
        (self.runs > 0).then(|| {
            format!(
                "This JVM was kept from {}, with its Spring contexts, their beans and in-memory databases, and all \
                 static fields. Code that runs only at start-up did not run again. freshJvm: true starts anew.",
                plural(self.runs, "earlier run", "earlier runs")
            )
        })
    }
}
