//! Where a project keeps its sources and resources, and how its build treats them.

pub(crate) mod encoding;
mod maven;
mod pom;
mod properties;
mod resources;
mod sources;
pub(crate) mod walk;

use std::path::{Path, PathBuf};

pub(crate) use pom::Pom;
pub(crate) use resources::find_resources;
pub(crate) use sources::{Source, generated_names, read_sources};

use crate::error::Result;
use properties::Properties;
use resources::ResourceRoot;

const GRADLE_FILES: [&str; 4] = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Maven,
    Gradle,
    /// A plain folder of sources.
    None,
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub root: PathBuf,
    pub tool: Tool,
    /// The root module comes first.
    pub modules: Vec<Module>,
    /// Every pom that was read, parents too.
    pub poms: Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) struct Module {
    pub name: String,
    pub folder: PathBuf,
    pub source_roots: Vec<PathBuf>,
    pub resource_roots: Vec<ResourceRoot>,
    /// `target`, or Gradle's `build`.
    pub build_folder: Option<PathBuf>,
    pub class_folder: Option<PathBuf>,
    /// Java's name for the encoding of its sources; UTF-8 if none is given.
    pub encoding: Option<String>,
    pub compiler: CompilerConfiguration,
    /// The artifact ids that its main code depends on.
    pub dependencies: Vec<String>,
    pub properties: Properties,
}

#[derive(Debug, Default)]
pub(crate) struct CompilerConfiguration {
    pub release: Option<u16>,
    /// The build gives `-source` and `-target` with no `--release`, so it links against the compiling JDK's library.
    pub links_to_own_jdk: bool,
    pub parameters: bool,
    pub preview: bool,
    /// Those of the build's javac arguments that decide what compiles or what comes out.
    pub arguments: Vec<String>,
}

impl Layout {
    pub fn read(root: PathBuf) -> Result<Layout> {
        if root.join("pom.xml").is_file() {
            return maven::read(root);
        }
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned();
        let mut module = Module { name, folder: root.clone(), source_roots: vec![root.clone()], ..Module::default() };
        let mut tool = Tool::None;
        if GRADLE_FILES.iter().any(|file| root.join(file).is_file()) {
            tool = Tool::Gradle;
            module.source_roots = vec![resolve(&root, "src/main/java")];
            module.resource_roots = vec![ResourceRoot::whole(resolve(&root, "src/main/resources"))];
            module.build_folder = Some(root.join("build"));
            module.class_folder = Some(resolve(&root, "build/classes/java/main"));
        }
        Ok(Layout { root, tool, modules: vec![module], poms: Vec::new() })
    }

    /// The given modules, followed by the project's modules that they need.
    pub fn with_dependencies<'a>(&'a self, mut modules: Vec<&'a Module>) -> Vec<&'a Module> {
        let mut next = 0;
        while let Some(&user) = modules.get(next) {
            for module in self.modules.iter().filter(|module| user.dependencies.contains(&module.name)) {
                if !modules.iter().any(|known| known.folder == module.folder) {
                    modules.push(module);
                }
            }
            next += 1;
        }
        modules
    }
}

/// Joins a path as a build file spells it, with either separator, and takes out `.` and `..`.
fn resolve(base: &Path, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in base.join(path.replace('\\', "/")).components() {
        match part {
            std::path::Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(part),
        }
    }
    resolved
}
