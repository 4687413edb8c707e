//! The project as its users see it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use crate::{
    LaunchPlan, ProjectError, RunConfiguration,
    error::At,
    launch,
    layout::{self, FileCache, Layout, Module, Source, model},
};

/// The build files as they were when it was opened. Sources and resources are as they are at each call.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) layout: Arc<Layout>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub path: PathBuf,
    /// The declared package and the file's stem.
    pub primary_class: String,
    pub module: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// As a class loader takes it: `config/app.yml`.
    pub name: String,
    pub path: PathBuf,
    pub sha256: String,
    /// Epoch milliseconds.
    pub modified_at: u64,
    /// The build may rewrite it, so the target's copy can differ with no edit.
    pub filtered: bool,
}

impl From<Layout> for Project {
    fn from(layout: Layout) -> Project {
        Project { layout: Arc::new(layout) }
    }
}

impl Project {
    /// Reads the build files and runs nothing.
    pub fn open(root: &Path) -> Result<Project, ProjectError> {
        if !root.is_dir() {
            return Err(ProjectError::NotAFolder(root.to_owned()));
        }
        Ok(Layout::read(dunce::canonicalize(root).at(root)?)?.into())
    }

    /// For a project that is opened again and again: it then reads only the files that have changed.
    pub fn with_cache(self, files: &FileCache) -> Project {
        Layout { files: files.clone(), ..Arc::unwrap_or_clone(self.layout) }.into()
    }

    /// The project as its build describes it. Runs Maven or Gradle, unless an answer in `work_dir` still holds.
    pub async fn resolve(
        &self,
        work_dir: &Path,
        progress: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Project, ProjectError> {
        model::resolve(self, work_dir, progress).await
    }

    /// Resolved if that takes no run of the build, and otherwise as it is.
    pub fn as_last_resolved(self, work_dir: &Path) -> Project {
        model::remembered(&self.layout, work_dir).map_or(self, Project::from)
    }

    /// Whether its modules are as the build describes them, with their jars.
    pub fn is_resolved(&self) -> bool {
        self.layout.answered_in.is_some()
    }

    pub fn build_file_saved_since(&self, moment: SystemTime) -> Option<PathBuf> {
        model::saved_since(&self.layout, moment)
    }

    pub fn modules(&self) -> &[Module] {
        &self.layout.modules
    }

    /// The modules whose class folder or jar is on a class path, and those that they need.
    pub fn modules_on(&self, class_path: &[String]) -> Vec<&Module> {
        let on_path = self.modules().iter().filter(|module| module.is_on(class_path));
        self.layout.with_dependencies(&on_path.map(|module| module.name.clone()).collect::<Vec<_>>())
    }

    /// The module that has the file under one of its source roots.
    pub fn module_of(&self, source: &Path) -> Option<&Module> {
        self.modules().iter().find(|module| module.source_roots.iter().any(|root| source.starts_with(root)))
    }

    pub fn name(&self) -> &str {
        &self.layout.modules[0].name
    }

    /// The canonical path, which every source and resource path is built on.
    pub fn root(&self) -> &Path {
        &self.layout.root
    }

    /// The main sources, less `package-info.java` and `module-info.java`.
    pub fn sources(&self) -> Result<Vec<SourceFile>, ProjectError> {
        Ok(with_classes(layout::read_sources(&self.layout)?))
    }

    pub fn test_sources(&self) -> Result<Vec<SourceFile>, ProjectError> {
        let modules: Vec<&Module> = self.modules().iter().filter(|module| module.is_test).collect();
        Ok(with_classes(layout::read_sources_of(&self.layout, &modules)?))
    }

    pub fn resources(&self) -> Result<Vec<Resource>, ProjectError> {
        self.resources_where(|module| !module.is_test)
    }

    pub fn resources_where(&self, wanted: impl Fn(&Module) -> bool) -> Result<Vec<Resource>, ProjectError> {
        let mut resources = Vec::new();
        for module in self.modules().iter().filter(|module| wanted(module)) {
            for file in layout::find_resources(&self.layout, module)? {
                resources.extend(file.describe()?);
            }
        }
        Ok(resources)
    }

    /// Builds the program into a new folder under `work_dir`, which is the caller's to remove.
    pub async fn launch_plan(
        &self,
        configuration: &RunConfiguration,
        work_dir: &Path,
        progress: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<LaunchPlan, ProjectError> {
        launch::plan(self, configuration, work_dir, progress).await
    }

    /// Runs work that reads many files away from the threads that serve requests.
    pub(crate) async fn off_thread<T: Send + 'static>(&self, work: impl FnOnce(&Layout) -> T + Send + 'static) -> T {
        let layout = self.layout.clone();
        match tokio::task::spawn_blocking(move || work(&layout)).await {
            Ok(done) => done,
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            // The runtime is shutting down, and drops this future next.
            Err(_) => std::future::pending().await,
        }
    }
}

fn with_classes(sources: Vec<Arc<Source>>) -> Vec<SourceFile> {
    let file = |source: Arc<Source>| SourceFile {
        primary_class: source.qualify(&source.stem()),
        path: source.path.clone(),
        module: source.module.clone(),
    };
    sources.into_iter().filter(|source| !source.stem().ends_with("-info")).map(file).collect()
}
