//! Where a project keeps its sources and resources, and how its build treats them.

pub(crate) mod encoding;
pub(crate) mod gradle;
pub(crate) mod maven;
mod memo;
pub(crate) mod model;
mod module;
mod output;
mod pom;
pub(crate) mod properties;
pub(crate) mod resources;
mod sources;
mod stamp;
pub(crate) mod walk;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

pub(crate) use module::CompilerConfiguration;
pub use module::{ClassPath, Module, TestJvm};
pub use output::{Behind, BuildOutput, Built};
pub(crate) use resources::find_resources;
pub(crate) use sources::{Source, generated_names, read_sources, read_sources_of};
pub use walk::FileCache;

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Maven,
    Gradle,
    /// A plain folder of sources.
    None,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub root: PathBuf,
    pub tool: Tool,
    /// The root module comes first.
    pub modules: Vec<Module>,
    /// Every build file that was read, parents too.
    pub build_files: Vec<PathBuf>,
    /// The file that holds the build's own answer, when the layout comes from that and not from reading build files.
    pub answered_in: Option<PathBuf>,
    pub files: FileCache,
}

impl Layout {
    pub fn read(root: PathBuf) -> Result<Layout> {
        if root.join("pom.xml").is_file() {
            return maven::read(root);
        }
        if gradle::is_build(&root) {
            return gradle::read(root);
        }
        let libraries = ClassPath { modules: Vec::new(), jars: jars_in_lib(&root) };
        let module = Module {
            name: folder_name(&root),
            folder: root.clone(),
            is_main: true,
            source_roots: vec![root.clone()],
            compile: libraries.clone(),
            runtime: libraries.clone(),
            processors: libraries,
            ..Module::default()
        };
        Ok(Layout { modules: vec![module], ..Layout::empty(root, Tool::None) })
    }

    fn empty(root: PathBuf, tool: Tool) -> Layout {
        let (modules, build_files, answered_in, files) = Default::default();
        Layout { root, tool, modules, build_files, answered_in, files }
    }

    pub fn module(&self, name: &str) -> Option<&Module> {
        self.modules.iter().find(|module| module.name == name)
    }

    /// The named modules, followed by the project's modules that they need.
    pub fn with_dependencies(&self, names: &[String]) -> Vec<&Module> {
        self.reachable(names, |module| module.compile.modules.iter().chain(&module.runtime.modules).collect())
    }

    /// The other modules whose classes a module's sources can use.
    pub fn upstream(&self, module: &Module) -> Vec<&Module> {
        let mut modules = self.reachable(&module.compile.modules, |module| module.compile.modules.iter().collect());
        modules.retain(|other| other.name != module.name);
        modules
    }

    /// The named modules and all that it takes to compile and run them, each after those that compiling it needs.
    pub fn in_build_order(&self, names: &[String]) -> Vec<&Module> {
        let mut waiting = self.reachable(names, |module| {
            [&module.compile, &module.runtime, &module.processors].into_iter().flat_map(|path| &path.modules).collect()
        });
        let mut order = Vec::new();
        while !waiting.is_empty() {
            let left: HashSet<&String> = waiting.iter().map(|module| &module.name).collect();
            let is_ready = |module: &&Module| {
                !module.compile.modules.iter().chain(&module.processors.modules).any(|name| left.contains(name))
            };
            // A cycle, which no build accepts, shows as compile errors.
            let next = waiting.iter().position(is_ready).unwrap_or(0);
            order.push(waiting.remove(next));
        }
        order
    }

    fn reachable<'a>(&'a self, names: &[String], needs: fn(&Module) -> Vec<&String>) -> Vec<&'a Module> {
        let mut seen = HashSet::new();
        let mut first_sight = |name: &String| self.module(name).filter(|module| seen.insert(&module.name));
        let mut modules: Vec<&Module> = names.iter().filter_map(&mut first_sight).collect();
        let mut next = 0;
        while let Some(&user) = modules.get(next) {
            modules.extend(needs(user).into_iter().filter_map(&mut first_sight));
            next += 1;
        }
        modules
    }
}

/// Two Maven modules of different groups may share an artifact id.
pub(crate) fn make_names_unique(modules: &mut [Module]) {
    let mut taken = HashSet::new();
    for module in modules {
        let (name, mut number) = (module.name.clone(), 1);
        while !taken.insert(module.name.clone()) {
            number += 1;
            module.name = format!("{name}~{number}");
        }
    }
}

fn jars_in_lib(root: &Path) -> Vec<PathBuf> {
    let entries = ["lib", "libs"].into_iter().filter_map(|folder| fs::read_dir(root.join(folder)).ok());
    let mut jars: Vec<PathBuf> = entries.flatten().flatten().map(|entry| entry.path()).collect();
    jars.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")));
    jars.sort();
    jars
}

pub(crate) fn folder_name(folder: &Path) -> String {
    folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned()
}

/// Joins a path as a build file spells it, with either separator, and takes out `.` and `..`.
pub(crate) fn resolve(base: &Path, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in base.join(path.replace('\\', "/")).components() {
        match part {
            std::path::Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(part),
        }
    }
    resolved
}
