//! The project as its users see it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    LaunchPlan, ProjectError, RunConfiguration,
    error::At,
    launch,
    layout::{self, Layout},
};

/// The build files as they were when it was opened. Sources and resources are read anew on each call.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) layout: Arc<Layout>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub path: PathBuf,
    /// The declared package and the file's stem.
    pub primary_class: String,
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

impl Project {
    /// Reads the build files and runs nothing.
    pub fn open(root: &Path) -> Result<Project, ProjectError> {
        if !root.is_dir() {
            return Err(ProjectError::NotAFolder(root.to_owned()));
        }
        Ok(Project { layout: Arc::new(Layout::read(dunce::canonicalize(root).at(root)?)?) })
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
        let sources = layout::read_sources(&self.layout)?.into_iter().filter(|source| source.stem() != "package-info");
        Ok(sources
            .map(|source| SourceFile { primary_class: source.qualify(&source.stem()), path: source.path })
            .collect())
    }

    pub fn resources(&self) -> Result<Vec<Resource>, ProjectError> {
        let mut resources = Vec::new();
        for module in &self.layout.modules {
            for file in layout::find_resources(&self.layout, module)? {
                resources.extend(file.describe()?);
            }
        }
        Ok(resources)
    }

    /// One for each class with a `main` method, Spring Boot applications first.
    pub fn run_configurations(&self) -> Result<Vec<RunConfiguration>, ProjectError> {
        launch::configurations(&self.layout)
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
