//! What the Maven extension and the Gradle init script say about each project, and the modules that follow from it.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    layout::{
        self, ClassPath, CompilerConfiguration, Module, TestJvm, gradle, maven,
        properties::{Delimiters, Properties},
        resources::{Patterns, ResourceRoot},
    },
};

const PROCESSOR_SERVICE: &str = "META-INF/services/javax.annotation.processing.Processor";
/// Where the user's build has processors write. Hotproof runs those itself.
const PROCESSOR_OUTPUT: [&str; 3] = [
    "generated-sources/annotations",
    "generated-test-sources/test-annotations",
    "generated/sources/annotationProcessor",
];

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Answer {
    pub folder: PathBuf,
    /// The user's own.
    pub build_folder: PathBuf,
    /// What stood in for `build_folder` during the run.
    pub diverted: PathBuf,
    /// Maven's effective pom.
    pub pom: Option<String>,
    /// The files and folders that it depends on.
    pub inputs: Vec<PathBuf>,
    /// A Maven plugin generated sources, from files that it need not have named.
    pub generates: bool,
    pub source_sets: Vec<SourceSet>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct SourceSet {
    pub name: String,
    pub source_roots: Vec<PathBuf>,
    /// What stands for it on the class paths of others.
    pub outputs: Vec<PathBuf>,
    pub compile: Vec<PathBuf>,
    pub runtime: Vec<PathBuf>,
    /// Nothing, when they are looked for on the compile path.
    pub processors: Option<Vec<PathBuf>>,
    pub problems: Vec<String>,
    pub gradle: GradleSettings,
}

/// What a pom holds for Maven.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct GradleSettings {
    is_test: bool,
    class_folders: Vec<PathBuf>,
    includes: Vec<String>,
    excludes: Vec<String>,
    resource_roots: Vec<PathBuf>,
    resource_includes: Vec<String>,
    resource_excludes: Vec<String>,
    /// Given when the build rewrites resources as it copies them.
    filter_properties: Option<BTreeMap<String, String>>,
    encoding: Option<String>,
    release: Option<String>,
    target: Option<String>,
    java_home: Option<PathBuf>,
    arguments: Vec<String>,
    automatic_module_name: Option<String>,
    test_options: Vec<String>,
    test_environment: BTreeMap<String, String>,
}

impl Answer {
    /// The place in the user's build folder for one in ours.
    fn undiverted(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.diverted).map_or_else(|_| path.to_owned(), |rest| self.build_folder.join(rest))
    }

    /// Where a generator did not run, the sources that the user's build generated stand in.
    fn source_root(&self, root: &Path) -> Option<PathBuf> {
        let root = if root.exists() { root.to_owned() } else { self.undiverted(root) };
        let overlaps = |output: PathBuf| output.starts_with(&root) || root.starts_with(&output);
        (!PROCESSOR_OUTPUT.iter().any(|output| overlaps(self.build_folder.join(output)))).then_some(root)
    }

    /// One for each source set, in order, and one with no sources for a project that has none.
    fn modules(&self, root: &Path) -> Result<Vec<Module>> {
        let mut modules = match &self.pom {
            Some(pom) => maven::from_effective_pom(&self.folder.join("pom.xml"), pom)?,
            None => self.source_sets.iter().map(|set| self.gradle_module(root, set)).collect(),
        };
        if modules.is_empty() {
            let name = gradle::module_name(root, &self.folder, "main");
            modules.push(Module { name, folder: self.folder.clone(), ..Module::default() });
        }
        for (module, set) in modules.iter_mut().zip(&self.source_sets) {
            module.source_roots = set.source_roots.iter().filter_map(|root| self.source_root(root)).collect();
            module.problem = (!set.problems.is_empty()).then(|| set.problems.join("\n"));
            for resources in module.resource_roots.iter_mut().filter(|resources| !resources.folder.exists()) {
                resources.folder = self.undiverted(&resources.folder);
            }
        }
        Ok(modules)
    }

    fn gradle_module(&self, root: &Path, set: &SourceSet) -> Module {
        let given = &set.gradle;
        let resources = |folder: &PathBuf| ResourceRoot {
            patterns: Patterns::new(&given.resource_includes, &given.resource_excludes),
            filtering: given.filter_properties.as_ref().map(|_| Delimiters { dollar: true, at: true }),
            ..ResourceRoot::whole(folder.clone())
        };
        let mut properties = Properties::default();
        for (name, value) in given.filter_properties.iter().flatten() {
            properties.set(name, value);
            properties.set(&format!("project.{name}"), value);
        }
        let compiler = CompilerConfiguration::new(given.release.as_deref(), given.target.as_deref(), &given.arguments);
        Module {
            name: gradle::module_name(root, &self.folder, &set.name),
            folder: self.folder.clone(),
            is_main: set.name == "main",
            is_test: given.is_test && set.name != "main",
            build_folder: Some(self.build_folder.clone()),
            class_folders: given.class_folders.iter().map(|folder| self.undiverted(folder)).collect(),
            test_jvm: TestJvm {
                options: given.test_options.clone(),
                environment: given.test_environment.clone().into_iter().collect(),
            },
            source_patterns: Patterns::new(&given.includes, &given.excludes),
            resource_roots: given.resource_roots.iter().map(resources).collect(),
            encoding: given.encoding.clone(),
            compiler: CompilerConfiguration { java_home: given.java_home.clone(), ..compiler },
            automatic_name: given.automatic_module_name.clone(),
            properties,
            ..Module::default()
        }
    }
}

pub(super) fn modules(root: &Path, answers: &[Answer]) -> Result<Vec<Module>> {
    let (mut modules, mut sets) = (Vec::new(), Vec::new());
    for answer in answers {
        for (index, module) in answer.modules(root)?.into_iter().enumerate() {
            sets.push(answer.source_sets.get(index).map(|set| (answer, set)));
            modules.push(module);
        }
    }
    layout::make_names_unique(&mut modules);

    let mut owners: HashMap<&Path, String> = HashMap::new();
    for (module, (answer, set)) in modules.iter().zip(&sets).filter_map(|(module, set)| Some((module, (*set)?))) {
        // Any other product of a project, such as a shaded jar, is taken to hold its main classes.
        let whole = module.is_main.then_some(&answer.diverted);
        owners.extend(set.outputs.iter().chain(whole).map(|output| (output.as_path(), module.name.clone())));
    }
    let offers_processor =
        |module: &&Module| module.resource_roots.iter().any(|it| it.folder.join(PROCESSOR_SERVICE).is_file());
    let with_processors: Vec<String> = modules.iter().filter(offers_processor).map(|it| it.name.clone()).collect();
    for (module, (_, set)) in modules.iter_mut().zip(&sets).filter_map(|(module, set)| Some((module, (*set)?))) {
        module.compile = class_path(&set.compile, &owners, &module.name);
        module.runtime = class_path(&set.runtime, &owners, &module.name);
        module.processors = match &set.processors {
            _ if module.compiler.no_processing => ClassPath::default(),
            Some(path) => class_path(path, &owners, &module.name),
            None => {
                let mut path = module.compile.clone();
                path.modules
                    .retain(|name| with_processors.contains(name) || !module.compiler.processor_names.is_empty());
                path
            }
        };
    }
    modules.sort_by_key(|module| (module.folder != root, !module.is_main));
    Ok(modules)
}

fn class_path(entries: &[PathBuf], owners: &HashMap<&Path, String>, user: &str) -> ClassPath {
    let mut path = ClassPath::default();
    for entry in entries {
        match entry.ancestors().find_map(|folder| owners.get(folder)) {
            Some(name) if name == user || path.modules.contains(name) => {}
            Some(name) => path.modules.push(name.clone()),
            None => path.jars.push(entry.clone()),
        }
    }
    path
}
