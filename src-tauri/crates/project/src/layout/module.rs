//! One set of sources that is compiled together, with what its build says about it.

use std::path::{Path, PathBuf};

use super::{
    properties::Properties,
    resources::{Patterns, ResourceRoot},
};
use crate::jdk::feature_release;

/// javac options that take a value, either after `=` or as the next argument.
const MODULE_OPTIONS: [&str; 3] = ["--add-exports", "--add-modules", "--add-reads"];

/// A Maven module's main or test sources, or a Gradle source set. Jars are known once the project is resolved.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Unique in the project: `app` for main sources, and `app.test` and the like for others.
    pub name: String,
    pub folder: PathBuf,
    /// A Gradle source set can be neither.
    pub is_main: bool,
    pub is_test: bool,
    pub source_roots: Vec<PathBuf>,
    /// `target`, or Gradle's `build`.
    pub build_folder: Option<PathBuf>,
    /// Where the user's own build puts its classes.
    pub class_folders: Vec<PathBuf>,
    pub compile: ClassPath,
    /// For tests this includes JUnit's launcher.
    pub runtime: ClassPath,
    pub processors: ClassPath,
    pub test_jvm: TestJvm,
    /// What the build could not resolve or generate for it.
    pub problem: Option<String>,
    pub(crate) source_patterns: Patterns,
    pub(crate) resource_roots: Vec<ResourceRoot>,
    /// Java's name for the encoding of its sources; UTF-8 if none is given.
    pub(crate) encoding: Option<String>,
    pub(crate) compiler: CompilerConfiguration,
    /// The name that its jar's manifest gives it on a module path.
    pub(crate) automatic_name: Option<String>,
    pub(crate) properties: Properties,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClassPath {
    /// The names of other modules of the project.
    pub modules: Vec<String>,
    pub jars: Vec<PathBuf>,
}

/// What the build gives the JVM that runs a module's tests.
#[derive(Clone, Debug, Default)]
pub struct TestJvm {
    pub options: Vec<String>,
    pub environment: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CompilerConfiguration {
    pub release: Option<u16>,
    /// The build gives `-source` and `-target` with no `--release`, so it links against the compiling JDK's library.
    pub links_to_own_jdk: bool,
    pub parameters: bool,
    pub preview: bool,
    /// Those of the build's javac arguments that decide what compiles or what comes out.
    pub arguments: Vec<String>,
    pub no_processing: bool,
    /// Empty to run every processor on the path.
    pub processor_names: Vec<String>,
    /// The JDK of its toolchain.
    pub java_home: Option<PathBuf>,
}

impl Module {
    /// The JDK that the build is told to compile it with.
    pub fn toolchain(&self) -> Option<&Path> {
        self.compiler.java_home.as_deref()
    }

    /// Whether a class path has its class folder, or for main sources a jar that its build made.
    pub(crate) fn is_on(&self, class_path: &[String]) -> bool {
        class_path.iter().map(Path::new).any(|entry| {
            let is_its_jar = |build: &Path| self.is_main && entry.starts_with(build) && !entry.is_dir();
            self.class_folders.iter().any(|it| entry == it) || self.build_folder.as_deref().is_some_and(is_its_jar)
        })
    }
}

impl CompilerConfiguration {
    pub(crate) fn new(release: Option<&str>, target: Option<&str>, given: &[String]) -> CompilerConfiguration {
        let mut compiler =
            CompilerConfiguration { release: release.and_then(feature_release), ..CompilerConfiguration::default() };
        for (at, argument) in given.iter().enumerate() {
            let (option, value) = match argument.split_once('=') {
                Some((option, value)) => (option, value),
                None => (argument.as_str(), given.get(at + 1).map_or("", String::as_str)),
            };
            match option {
                "-parameters" => compiler.parameters = true,
                "--enable-preview" => compiler.preview = true,
                "-proc:none" => compiler.no_processing = true,
                "--release" => compiler.release = feature_release(value),
                "-processor" => compiler.processor_names = value.split(',').map(str::to_owned).collect(),
                _ if option.starts_with("-A") || option.starts_with("-XD") => compiler.arguments.push(argument.clone()),
                _ if MODULE_OPTIONS.contains(&option) => compiler.arguments.push(format!("{option}={value}")),
                _ => {}
            }
        }
        if compiler.release.is_none() {
            compiler.release = target.and_then(feature_release);
            compiler.links_to_own_jdk = compiler.release.is_some();
        }
        compiler
    }
}
