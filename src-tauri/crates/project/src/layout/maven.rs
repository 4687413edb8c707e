//! Works out Maven's modules from the poms alone, without running Maven.

use std::path::{Component, Path, PathBuf};

use super::{
    CompilerConfiguration, Layout, Module, Tool,
    pom::{self, Element, Pom},
    properties::{Delimiters, Properties},
    resolve,
    resources::{self, ResourceRoot},
};
use crate::{error::Result, jdk::feature_release};

const MAX_MODULES: usize = 1000;
const MAX_PARENTS: usize = 20;
const COMPILER: &str = "maven-compiler-plugin";
const RESOURCES: &str = "maven-resources-plugin";
const BOOT_CONFIGURATION: [&str; 3] = ["**/application*.yml", "**/application*.yaml", "**/application*.properties"];
/// javac options that take a value, either after `=` or as the next argument.
const MODULE_OPTIONS: [&str; 2] = ["--add-exports", "--add-modules"];

pub(super) fn read(root: PathBuf) -> Result<Layout> {
    let mut layout = Layout { tool: Tool::Maven, modules: Vec::new(), poms: Vec::new(), root };
    let mut paths = vec![layout.root.join("pom.xml")];
    while let Some(path) = paths.get(layout.modules.len()).cloned() {
        if paths.len() > MAX_MODULES {
            return Err(pom::bad(&path, format!("the project has more than {MAX_MODULES} modules")));
        }
        let model = Model::read(&path)?;
        for listed in layers(&model.chain[0]).flat_map(|layer| layer.all("modules/module")) {
            let module = pom_at(model.folder(), &model.properties.expand(&listed.text));
            if !module.is_file() {
                return Err(pom::bad(&path, format!("its module {} has no pom.xml", listed.text)));
            }
            if !paths.contains(&module) {
                paths.push(module);
            }
        }
        layout.poms.extend(model.chain.iter().map(|pom| pom.path.clone()));
        layout.modules.push(model.into_module());
    }
    layout.poms.sort();
    layout.poms.dedup();
    Ok(layout)
}

fn pom_at(folder: &Path, relative: &str) -> PathBuf {
    let path = resolve(folder, relative);
    if path.is_dir() { path.join("pom.xml") } else { path }
}

/// The parts of a pom that apply, the strongest first. Which other profiles are active only Maven knows.
fn layers(pom: &Pom) -> impl Iterator<Item = &Element> {
    let profiles = pom.project.all("profiles/profile").into_iter().rev();
    profiles.filter(|profile| profile.value("activation/activeByDefault") == Some("true")).chain([&pom.project])
}

fn local_parent(child: &Pom) -> Result<Option<Pom>> {
    let Some(artifact) = child.project.value("parent/artifactId") else { return Ok(None) };
    let relative = child.project.value("parent/relativePath").unwrap_or("../pom.xml");
    let path = pom_at(child.folder(), relative);
    if relative.is_empty() || !path.is_file() {
        return Ok(None);
    }
    Ok(Some(Pom::read(&path)?).filter(|parent| parent.project.value("artifactId") == Some(artifact)))
}

/// A pom with its local parents.
struct Model {
    chain: Vec<Pom>,
    /// The chain ends in Spring Boot's parent, which is not on disk but whose settings are known.
    boot: bool,
    properties: Properties,
}

impl Model {
    fn read(path: &Path) -> Result<Model> {
        let mut chain = vec![Pom::read(path)?];
        while let Some(parent) = local_parent(&chain[chain.len() - 1])? {
            if chain.len() > MAX_PARENTS {
                return Err(pom::bad(path, format!("its parents form a loop, or number more than {MAX_PARENTS}")));
            }
            chain.push(parent);
        }
        let boot = chain[chain.len() - 1].project.value("parent/artifactId") == Some("spring-boot-starter-parent");
        let mut model = Model { chain, boot, properties: Properties::default() };
        model.properties = model.read_properties();
        Ok(model)
    }

    fn read_properties(&self) -> Properties {
        let mut properties = Properties::default();
        if self.boot {
            let version = self.chain[self.chain.len() - 1].project.value("parent/version").unwrap_or_default();
            let gives_release = !["1.", "2.", "3.0."].iter().any(|old| version.starts_with(old));
            let setting = if gives_release { "maven.compiler.release" } else { "maven.compiler.target" };
            properties.set("java.version", if version.starts_with(['1', '2']) { "1.8" } else { "17" });
            properties.set(setting, "${java.version}");
            properties.set("maven.compiler.parameters", "true");
        }
        for layer in self.layers().collect::<Vec<_>>().into_iter().rev() {
            for property in layer.all("properties/*") {
                properties.set(&property.name, &property.text);
            }
        }
        let project = &self.chain[0].project;
        for field in ["groupId", "artifactId", "version", "name", "description"] {
            let of_parent = project.value(&format!("parent/{field}"));
            let own = project.value(field).or(if field == "name" { project.value("artifactId") } else { of_parent });
            for (name, value) in [(format!("project.{field}"), own), (format!("project.parent.{field}"), of_parent)] {
                value.inspect(|value| properties.set(&name, value));
            }
        }
        let folder = self.folder().to_string_lossy();
        properties.set("basedir", &folder);
        properties.set("project.basedir", &folder);
        for (field, default) in [
            ("directory", "${basedir}/target"),
            ("outputDirectory", "${project.build.directory}/classes"),
            ("sourceDirectory", "${basedir}/src/main/java"),
        ] {
            let written = self.layers().find_map(|layer| layer.value(&format!("build/{field}")));
            properties.set(&format!("project.build.{field}"), written.unwrap_or(default));
        }
        properties
    }

    fn folder(&self) -> &Path {
        self.chain[0].folder()
    }

    fn layers(&self) -> impl Iterator<Item = &Element> {
        self.chain.iter().flat_map(layers)
    }

    fn path(&self, written: &str) -> PathBuf {
        resolve(self.folder(), &self.properties.expand(written))
    }

    fn values(&self, element: &Element, path: &str) -> Vec<String> {
        element.all(path).into_iter().map(|found| self.properties.expand(&found.text)).collect()
    }

    /// A plugin's declarations, the strongest first.
    fn plugins(&self, artifact: &str) -> Vec<&Element> {
        ["build/plugins/plugin", "build/pluginManagement/plugins/plugin"]
            .into_iter()
            .flat_map(|path| self.layers().flat_map(move |layer| layer.all(path)))
            .filter(|plugin| plugin.value("artifactId") == Some(artifact))
            .collect()
    }

    /// The strongest values at a path in a plugin's configuration.
    fn configured(&self, artifact: &str, path: &str) -> Vec<String> {
        let owners = self.plugins(artifact).into_iter().flat_map(|plugin| {
            let executions = plugin.all("executions/execution").into_iter();
            executions.filter(|execution| execution.value("id") == Some("default-compile")).chain([plugin])
        });
        let mut values = owners.map(|owner| self.values(owner, &format!("configuration/{path}")));
        values.find(|values| !values.is_empty()).unwrap_or_default()
    }

    fn compiler_setting(&self, name: &str, property: &str) -> Option<String> {
        let value = self.configured(COMPILER, name).pop().or_else(|| self.properties.get(property));
        // A name that is still unknown here is defined in a parent that is not on disk.
        value.filter(|value| !value.is_empty() && !value.contains("${"))
    }

    fn compiler(&self) -> CompilerConfiguration {
        let setting = |name: &str| self.compiler_setting(name, &format!("maven.compiler.{name}"));
        let level = |name: &str| setting(name).and_then(|value| feature_release(&value));
        let mut given = self.configured(COMPILER, "compilerArgs/*");
        given.extend(self.configured(COMPILER, "compilerArgument"));
        let is_on = |name: &str, option: &str| {
            setting(name).is_some_and(|value| value == "true") || given.iter().any(|argument| argument == option)
        };
        let mut arguments = Vec::new();
        for (at, argument) in given.iter().enumerate() {
            let (option, value) = match argument.split_once('=') {
                Some((option, value)) => (option, Some(value)),
                None => (argument.as_str(), given.get(at + 1).map(String::as_str)),
            };
            if let Some(value) = value.filter(|_| MODULE_OPTIONS.contains(&option) || option == "-XDstringConcat") {
                // The sources are compiled outside any named module.
                let exported = value.split_once('=').map(|(package, _)| format!("{package}=ALL-UNNAMED"));
                arguments.push(format!("{option}={}", exported.as_deref().unwrap_or(value)));
            }
        }
        let target = level("target").or_else(|| level("source"));
        CompilerConfiguration {
            release: level("release").or(target),
            links_to_own_jdk: level("release").is_none() && target.is_some(),
            parameters: is_on("parameters", "-parameters"),
            preview: is_on("enablePreview", "--enable-preview"),
            arguments,
        }
    }

    fn resource_roots(&self) -> Vec<ResourceRoot> {
        let defaults = self.configured(RESOURCES, "useDefaultDelimiters").pop().map_or(!self.boot, |on| on == "true");
        let extra = self.configured(RESOURCES, "delimiters/*");
        let delimiters = Delimiters { dollar: defaults || extra.iter().any(|mark| mark.starts_with('$')), at: true };
        // A pom's list replaces its parent's, while a profile adds to its pom's.
        let listed = self.chain.iter().map(|pom| layers(pom).flat_map(|layer| layer.all("build/resources/resource")));
        if let Some(resources) = listed.map(Vec::from_iter).find(|resources| !resources.is_empty()) {
            return resources.into_iter().filter_map(|resource| self.resource_root(resource, delimiters)).collect();
        }
        let whole = || ResourceRoot::whole(self.path("src/main/resources"));
        let includes = BOOT_CONFIGURATION.into_iter().filter_map(resources::pattern).collect();
        let filtered = ResourceRoot { includes, filtering: Some(delimiters), ..whole() };
        [whole()].into_iter().chain(self.boot.then_some(filtered)).collect()
    }

    /// Nothing, for one that is copied to somewhere outside the class folder.
    fn resource_root(&self, resource: &Element, delimiters: Delimiters) -> Option<ResourceRoot> {
        let patterns = |path| self.values(resource, path).iter().filter_map(|ant| resources::pattern(ant)).collect();
        let class_folder = self.path("${project.build.outputDirectory}");
        let target = resolve(&class_folder, &self.values(resource, "targetPath").pop().unwrap_or_default());
        let folder = |part: Component| format!("{}/", part.as_os_str().to_string_lossy());
        Some(ResourceRoot {
            folder: self.path(resource.value("directory")?),
            prefix: target.strip_prefix(&class_folder).ok()?.components().map(folder).collect(),
            includes: patterns("includes/*"),
            excludes: patterns("excludes/*"),
            filtering: (self.values(resource, "filtering") == ["true"]).then_some(delimiters),
        })
    }

    fn source_roots(&self, build_folder: &Path) -> Vec<PathBuf> {
        let added = (self.plugins("build-helper-maven-plugin").into_iter())
            .flat_map(|plugin| plugin.all("executions/execution"))
            .filter(|execution| execution.all("goals/goal").iter().any(|goal| goal.text == "add-source"))
            .flat_map(|execution| execution.all("configuration/sources/*"))
            .map(|source| self.path(&source.text))
            .filter(|root| !root.starts_with(build_folder));
        [self.path("${project.build.sourceDirectory}")].into_iter().chain(added).collect()
    }

    fn into_module(self) -> Module {
        let build_folder = self.path("${project.build.directory}");
        let has_code = self.chain[0].project.value("packaging") != Some("pom");
        let folder_name = || self.folder().file_name().unwrap_or_default().to_string_lossy().into_owned();
        Module {
            name: self.values(&self.chain[0].project, "artifactId").pop().unwrap_or_else(folder_name),
            folder: self.folder().to_owned(),
            source_roots: if has_code { self.source_roots(&build_folder) } else { Vec::new() },
            resource_roots: if has_code { self.resource_roots() } else { Vec::new() },
            class_folder: Some(self.path("${project.build.outputDirectory}")),
            build_folder: Some(build_folder),
            encoding: self.compiler_setting("encoding", "project.build.sourceEncoding"),
            compiler: self.compiler(),
            dependencies: (self.layers().flat_map(|layer| layer.all("dependencies/dependency")))
                .filter(|dependency| dependency.value("scope") != Some("test"))
                .flat_map(|dependency| self.values(dependency, "artifactId"))
                .collect(),
            properties: self.properties,
        }
    }
}
