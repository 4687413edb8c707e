//! Works out Maven's modules from poms: those on disk, with no run of Maven, or the effective ones that it gives.

use std::path::{Component, Path, PathBuf};

use super::{
    ClassPath, CompilerConfiguration, Layout, Module, TestJvm, Tool, folder_name,
    pom::{self, Element, Pom},
    properties::{Delimiters, Properties},
    resolve,
    resources::{Patterns, ResourceRoot},
};
use crate::error::Result;

const MAX_MODULES: usize = 1000;
const MAX_PARENTS: usize = 20;
const COMPILER: &str = "maven-compiler-plugin";
const RESOURCES: &str = "maven-resources-plugin";
const BOOT_CONFIGURATION: [&str; 3] = ["**/application*.yml", "**/application*.yaml", "**/application*.properties"];
const SUREFIRE: &str = "maven-surefire-plugin";

/// What a pom calls the same things for main sources and for tests.
struct Words {
    set: &'static str,
    execution: &'static str,
    sources: &'static str,
    output: &'static str,
    resources: &'static str,
    added: &'static str,
    includes: &'static str,
    excludes: &'static str,
}

const MAIN: Words = Words {
    set: "main",
    execution: "default-compile",
    sources: "${project.build.sourceDirectory}",
    output: "${project.build.outputDirectory}",
    resources: "build/resources/resource",
    added: "add-source",
    includes: "includes/*",
    excludes: "excludes/*",
};
const TEST: Words = Words {
    set: "test",
    execution: "default-testCompile",
    sources: "${project.build.testSourceDirectory}",
    output: "${project.build.testOutputDirectory}",
    resources: "build/testResources/testResource",
    added: "add-test-source",
    includes: "testIncludes/*",
    excludes: "testExcludes/*",
};

pub(super) fn read(root: PathBuf) -> Result<Layout> {
    let mut layout = Layout::empty(root, Tool::Maven);
    let (mut paths, mut next) = (vec![layout.root.join("pom.xml")], 0);
    while let Some(path) = paths.get(next).cloned() {
        next += 1;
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
        layout.build_files.extend(model.chain.iter().map(|pom| pom.path.clone()));
        layout.modules.extend(model.modules());
    }
    layout.build_files.sort();
    layout.build_files.dedup();
    super::make_names_unique(&mut layout.modules);
    Ok(layout)
}

/// The main module, and the test module unless it is an aggregator.
pub(crate) fn from_effective_pom(path: &Path, text: &str) -> Result<Vec<Module>> {
    let mut model = Model { chain: vec![Pom::parse(path, text)?], boot: false, properties: Properties::default() };
    model.properties = model.read_properties();
    Ok(model.modules())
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
            ("testOutputDirectory", "${project.build.directory}/test-classes"),
            ("testSourceDirectory", "${basedir}/src/test/java"),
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

    /// The strongest elements at a path in a plugin's configuration.
    fn configuration(&self, artifact: &str, execution: &str, path: &str) -> Vec<&Element> {
        let owners = self.plugins(artifact).into_iter().flat_map(|plugin| {
            let executions = plugin.all("executions/execution").into_iter();
            executions.filter(|it| it.value("id") == Some(execution)).chain([plugin])
        });
        let mut found = owners.map(|owner| owner.all(&format!("configuration/{path}")));
        found.find(|elements| !elements.is_empty()).unwrap_or_default()
    }

    fn configured(&self, artifact: &str, execution: &str, path: &str) -> Vec<String> {
        self.configuration(artifact, execution, path).iter().map(|found| self.properties.expand(&found.text)).collect()
    }

    fn compiler_setting(&self, words: &Words, name: &str, property: &str) -> Option<String> {
        let value = self.configured(COMPILER, words.execution, name).pop().or_else(|| self.properties.get(property));
        // A name that is still unknown here is defined in a parent that is not on disk.
        value.filter(|value| !value.is_empty() && !value.contains("${"))
    }

    fn compiler(&self, words: &Words) -> CompilerConfiguration {
        let configured = |path: &str| self.configured(COMPILER, words.execution, path);
        let setting = |name: &str| self.compiler_setting(words, name, &format!("maven.compiler.{name}"));
        let level =
            |name: &str, of_tests: &str| setting(of_tests).filter(|_| words.set == "test").or_else(|| setting(name));
        let mut given = configured("compilerArgs/*");
        given.extend(configured("compilerArgument").iter().flat_map(|line| split_arguments(line)));
        for (name, value, option) in [
            ("parameters", "true", "-parameters"),
            ("enablePreview", "true", "--enable-preview"),
            ("proc", "none", "-proc:none"),
        ] {
            given.extend(setting(name).filter(|it| it == value).map(|_| option.to_owned()));
        }
        let names = configured("annotationProcessors/*");
        given.extend((!names.is_empty()).then(|| format!("-processor={}", names.join(","))));
        let target = level("target", "testTarget").or_else(|| level("source", "testSource"));
        CompilerConfiguration::new(level("release", "testRelease").as_deref(), target.as_deref(), &given)
    }

    fn resource_roots(&self, words: &Words) -> Vec<ResourceRoot> {
        let configured = |path| self.configured(RESOURCES, "default-resources", path);
        let defaults = configured("useDefaultDelimiters").pop().map_or(!self.boot, |on| on == "true");
        let extra = configured("delimiters/*");
        let delimiters = Delimiters { dollar: defaults || extra.iter().any(|mark| mark.starts_with('$')), at: true };
        // A pom's list replaces its parent's, while a profile adds to its pom's.
        let listed = self.chain.iter().map(|pom| layers(pom).flat_map(|layer| layer.all(words.resources)));
        if let Some(resources) = listed.map(Vec::from_iter).find(|resources| !resources.is_empty()) {
            return resources.into_iter().filter_map(|it| self.resource_root(words, it, delimiters)).collect();
        }
        let whole = || ResourceRoot::whole(self.path(&format!("src/{}/resources", words.set)));
        let patterns = Patterns::new(&BOOT_CONFIGURATION, &[]);
        let filtered = ResourceRoot { patterns, filtering: Some(delimiters), ..whole() };
        [whole()].into_iter().chain((self.boot && words.set == "main").then_some(filtered)).collect()
    }

    /// Nothing, for one that is copied to somewhere outside the class folder.
    fn resource_root(&self, words: &Words, resource: &Element, delimiters: Delimiters) -> Option<ResourceRoot> {
        let class_folder = self.path(words.output);
        let target = resolve(&class_folder, &self.values(resource, "targetPath").pop().unwrap_or_default());
        let folder = |part: Component| format!("{}/", part.as_os_str().to_string_lossy());
        Some(ResourceRoot {
            folder: self.path(resource.value("directory")?),
            prefix: target.strip_prefix(&class_folder).ok()?.components().map(folder).collect(),
            patterns: Patterns::new(&self.values(resource, "includes/*"), &self.values(resource, "excludes/*")),
            filtering: (self.values(resource, "filtering") == ["true"]).then_some(delimiters),
        })
    }

    fn source_roots(&self, words: &Words, build_folder: &Path) -> Vec<PathBuf> {
        let added = (self.plugins("build-helper-maven-plugin").into_iter())
            .flat_map(|plugin| plugin.all("executions/execution"))
            .filter(|execution| execution.all("goals/goal").iter().any(|goal| goal.text == words.added))
            .flat_map(|execution| execution.all("configuration/sources/*"))
            .map(|source| self.path(&source.text))
            .filter(|root| !root.starts_with(build_folder));
        [self.path(words.sources)].into_iter().chain(added).collect()
    }

    fn test_jvm(&self) -> TestJvm {
        let pairs = |path| {
            let elements = self.configuration(SUREFIRE, "default-test", path).into_iter();
            elements.map(|element| (element.name.clone(), self.properties.expand(&element.text)))
        };
        let line =
            self.configured(SUREFIRE, "default-test", "argLine").pop().or_else(|| self.properties.get("argLine"));
        let mut options = split_arguments(&self.properties.expand(&line.unwrap_or_default().replace("@{", "${")));
        options.extend(pairs("systemPropertyVariables/*").map(|(name, value)| format!("-D{name}={value}")));
        // Plugins that do not run here, such as JaCoCo's, would have filled these in.
        options.retain(|option| !option.contains("${"));
        TestJvm { options, environment: pairs("environmentVariables/*").collect() }
    }

    fn modules(&self) -> Vec<Module> {
        let name =
            self.values(&self.chain[0].project, "artifactId").pop().unwrap_or_else(|| folder_name(self.folder()));
        let main = Module { name: name.clone(), is_main: true, ..self.module(&MAIN) };
        if self.chain[0].project.value("packaging") == Some("pom") {
            return vec![Module { source_roots: Vec::new(), resource_roots: Vec::new(), ..main }];
        }
        let mut test = self.module(&TEST);
        [&mut test.compile, &mut test.runtime].into_iter().for_each(|path| path.modules.insert(0, name.clone()));
        vec![main, Module { name: format!("{name}.test"), is_test: true, test_jvm: self.test_jvm(), ..test }]
    }

    fn module(&self, words: &Words) -> Module {
        let build_folder = self.path("${project.build.directory}");
        let dependencies = (self.layers().flat_map(|layer| layer.all("dependencies/dependency")))
            .filter(|dependency| words.set == "test" || dependency.value("scope") != Some("test"))
            .flat_map(|dependency| {
                let of_tests =
                    dependency.value("type") == Some("test-jar") || dependency.value("classifier") == Some("tests");
                let ending = if of_tests { ".test" } else { "" };
                self.values(dependency, "artifactId").into_iter().map(move |name| name + ending)
            });
        let path = ClassPath { modules: dependencies.collect(), jars: Vec::new() };
        let patterns = |path| self.configured(COMPILER, words.execution, path);
        let manifest_entry = "archive/manifestEntries/Automatic-Module-Name";
        Module {
            folder: self.folder().to_owned(),
            source_roots: self.source_roots(words, &build_folder),
            source_patterns: Patterns::new(&patterns(words.includes), &patterns(words.excludes)),
            resource_roots: self.resource_roots(words),
            class_folders: vec![self.path(words.output)],
            build_folder: Some(build_folder),
            encoding: self.compiler_setting(words, "encoding", "project.build.sourceEncoding"),
            compiler: self.compiler(words),
            compile: path.clone(),
            runtime: path,
            automatic_name: self.configured("maven-jar-plugin", "default-jar", manifest_entry).pop(),
            properties: self.properties.clone(),
            ..Module::default()
        }
    }
}

/// Splits at white space outside quotes.
fn split_arguments(line: &str) -> Vec<String> {
    let (mut arguments, mut quote) = (vec![String::new()], None);
    for next in line.chars() {
        match next {
            _ if quote == Some(next) => quote = None,
            '"' | '\'' if quote.is_none() => quote = Some(next),
            _ if next.is_whitespace() && quote.is_none() => arguments.push(String::new()),
            _ => arguments.last_mut().into_iter().for_each(|last| last.push(next)),
        }
    }
    arguments.retain(|argument| !argument.is_empty());
    arguments
}
