//! Finds the programs in a project and builds one into a folder of its own.

mod configurations;
mod declared;

use std::{
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

pub use configurations::{RunConfiguration, RunConfigurations, RunKind};
pub use declared::FREE_PORT;

use crate::{
    Build, Project, ProjectError,
    compile::{ClassFormat, RunPath, Staging},
    error::{At, Result},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchPlan {
    pub java: PathBuf,
    pub class_path: Vec<PathBuf>,
    /// The module path, for sources with a `module-info.java`.
    pub jvm_options: Vec<String>,
    pub main_class: String,
    pub working_dir: PathBuf,
    /// Holds this launch's classes and resources alone. It can be removed once the program has ended.
    pub folder: PathBuf,
    /// The program needs `--enable-preview`.
    pub preview: bool,
}

pub(crate) async fn plan(
    project: &Project,
    configuration: &RunConfiguration,
    work_dir: &Path,
    progress: &(dyn Fn(&str) + Send + Sync),
) -> Result<LaunchPlan> {
    let RunConfiguration { main_class, module, .. } = configuration;
    let work_dir = std::path::absolute(work_dir).at(work_dir)?;
    fs::create_dir_all(&work_dir).at(&work_dir)?;
    let project = project.resolve(&work_dir, progress).await?;
    let mut build = Build::of_module(&project, module, &work_dir)?;
    let modules = build.modules(&project);
    // Spring needs the names of parameters, whether or not the build asks for them.
    for module in modules.iter().filter(|_| configuration.kind == RunKind::SpringBoot) {
        build.set_format(&module.name, ClassFormat { parameters: true, ..build.format_of(module) });
    }

    progress(&format!("Compiling {module}"));
    if !build.refresh(&project).await?.contains_key(main_class) {
        let advice = format!("{module} has no class {main_class}. List the run configurations again.");
        return Err(ProjectError::CannotLaunch(advice));
    }
    let folder = TempDir::with_prefix_in("launch-", &work_dir).at(&work_dir)?;
    let RunPath { class_path, jvm_options } = Staging::new(folder.path()).update(&build, &project).await?;
    Ok(LaunchPlan {
        java: build.java()?,
        class_path,
        jvm_options,
        main_class: main_class.clone(),
        working_dir: modules[0].folder.clone(),
        folder: folder.keep(),
        preview: build.settings().preview,
    })
}
