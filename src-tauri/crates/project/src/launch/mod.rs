//! Finds the programs in a project and builds one into a folder of its own.

mod configurations;
mod dependencies;

use std::{
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

pub(crate) use configurations::configurations;
pub use configurations::{RunConfiguration, RunKind};

use crate::{
    Build, Classes, CompileSettings, Project, ProjectError, compiler_homes,
    error::{At, Result},
    jdk::Jdk,
    layout::{self, Layout, Module, Tool},
};
use dependencies::Dependencies;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchPlan {
    pub java: PathBuf,
    pub class_path: Vec<PathBuf>,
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
    let layout = &project.layout;
    let RunConfiguration { main_class, module: module_name, .. } = configuration;
    let module = layout.modules.iter().find(|module| module.name == *module_name).ok_or_else(|| {
        ProjectError::CannotLaunch(format!(
            "The project has no module {module_name}. List its run configurations again."
        ))
    })?;
    let modules = layout.with_dependencies(vec![module]);
    let work_dir = std::path::absolute(work_dir).at(work_dir)?;
    fs::create_dir_all(&work_dir).at(&work_dir)?;
    let jdk = Jdk::for_launch().ok_or_else(|| ProjectError::NoJdk("Neither JAVA_HOME nor the PATH has Java".into()))?;
    let mut settings = settings(&jdk, module, configuration.kind)?;

    let dependencies = match layout.tool {
        Tool::Maven => Dependencies::of_maven(layout, &modules, &work_dir, progress).await?,
        Tool::None => Dependencies::of_plain_folder(&layout.root),
        Tool::Gradle => {
            let advice = "Hotproof cannot launch a Gradle project. Start the program with Gradle, then attach to it.";
            return Err(ProjectError::CannotLaunch(advice.into()));
        }
    };

    progress(&format!("Compiling {module_name}"));
    settings.class_path = dependencies.compile.iter().map(|jar| jar.to_string_lossy().into_owned()).collect();
    let mut build = Build::new(settings, &work_dir);
    build.keep_only(layout, &modules);
    let classes = build.refresh(project).await?;
    if !classes.contains_key(main_class) {
        let advice = format!("{module_name} has no class {main_class}. List the run configurations again.");
        return Err(ProjectError::CannotLaunch(advice));
    }

    let folders: Vec<PathBuf> = modules.iter().map(|module| module.folder.clone()).collect();
    let (folder, mut class_path) =
        project.off_thread(move |layout| write(layout, &folders, &classes, &work_dir)).await?;
    class_path.extend(dependencies.runtime);
    Ok(LaunchPlan {
        java: jdk.java(),
        class_path,
        main_class: main_class.clone(),
        working_dir: module.folder.clone(),
        folder: folder.keep(),
        preview: module.compiler.preview,
    })
}

fn settings(jdk: &Jdk, module: &Module, kind: RunKind) -> Result<CompileSettings> {
    let release = module.compiler.release.unwrap_or(jdk.version);
    let java_home = compiler_homes(Some(&jdk.home), release).into_iter().next().filter(|_| release <= jdk.version);
    let Some(java_home) = java_home else {
        let (name, home, version) = (&module.name, jdk.home.display(), jdk.version);
        return Err(ProjectError::NoJdk(format!(
            "{name} needs a JDK for Java {release}, and {home} is Java {version}"
        )));
    };
    Ok(CompileSettings {
        java_home,
        class_path: Vec::new(),
        release,
        preview: module.compiler.preview,
        lines: true,
        variables: true,
        parameters: module.compiler.parameters || kind == RunKind::SpringBoot,
    })
}

/// Writes a class folder for each module, since two may have a resource of the same name. The first has all classes.
fn write(layout: &Layout, modules: &[PathBuf], classes: &Classes, work_dir: &Path) -> Result<(TempDir, Vec<PathBuf>)> {
    let launch = TempDir::with_prefix_in("launch-", work_dir).at(work_dir)?;
    let mut class_path = Vec::new();
    for module in modules.iter().filter_map(|folder| layout.modules.iter().find(|module| module.folder == *folder)) {
        let name = if class_path.is_empty() { "classes".into() } else { format!("resources-{}", class_path.len()) };
        let folder = launch.path().join(name);
        fs::create_dir(&folder).at(&folder)?;
        for resource in layout::find_resources(layout, module)? {
            resource.copy_into(&folder, module)?;
        }
        class_path.push(folder);
    }
    for (name, class) in classes {
        let file = class_path[0].join(format!("{}.class", name.replace('.', "/")));
        fs::create_dir_all(file.parent().unwrap_or(&class_path[0])).at(&file)?;
        fs::write(&file, &class.bytes).at(&file)?;
    }
    Ok((launch, class_path))
}
