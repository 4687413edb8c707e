//! A project in a temporary folder, and the JDK's own tools to compare with.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use hotproof_project::{Build, Classes, CompileSettings, Diagnostic, FileCache, LaunchPlan, Project, ProjectError};
use tempfile::TempDir;
use walkdir::WalkDir;

pub type ClassBytes = BTreeMap<String, Vec<u8>>;

pub fn jdk(version: u16) -> PathBuf {
    let variable = format!("HOTPROOF_TEST_JDK{version}");
    env::var_os(&variable).unwrap_or_else(|| panic!("set {variable} to the home of a JDK {version}")).into()
}

pub fn settings(class_path: &[&Path]) -> CompileSettings {
    CompileSettings {
        java_home: jdk(17),
        class_path: class_path.iter().map(|entry| entry.display().to_string()).collect(),
        release: 17,
        preview: false,
        lines: true,
        variables: true,
        parameters: false,
    }
}

pub fn pom(artifact: &str, body: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>dev.hotproof.test</groupId>\
         <artifactId>{artifact}</artifactId><version>1.2</version>{body}</project>"
    )
}

pub struct Fixture {
    pub root: PathBuf,
    pub work: PathBuf,
    files: FileCache,
    _folder: TempDir,
}

impl Fixture {
    pub fn with(files: &[(&str, &str)]) -> Fixture {
        let folder = TempDir::new().unwrap();
        let real = dunce::canonicalize(folder.path()).unwrap();
        let fixture = Fixture {
            root: real.join("my project"),
            work: real.join("work dir"),
            files: FileCache::default(),
            _folder: folder,
        };
        fs::create_dir(&fixture.root).unwrap();
        fs::create_dir(&fixture.work).unwrap();
        files.iter().for_each(|(path, text)| fixture.write(path, text));
        fixture
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert!(text.contains(old), "{path} has no {old}");
        self.write(path, text.replace(old, new));
    }

    pub fn delete(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    pub fn project(&self) -> Project {
        Project::open(&self.root).unwrap().with_cache(&self.files)
    }

    pub fn build(&self, class_path: &[&Path]) -> Build {
        Build::new(settings(class_path), &self.work)
    }

    pub async fn refresh(&self, build: &mut Build) -> Arc<Classes> {
        build.refresh(&self.project()).await.unwrap_or_else(|error| panic!("{error}"))
    }

    pub async fn errors(&self, build: &mut Build) -> Vec<Diagnostic> {
        match build.refresh(&self.project()).await {
            Err(ProjectError::Compile(diagnostics)) => diagnostics,
            other => panic!("expected compile errors: {:?}", other.map(|classes| classes.len())),
        }
    }

    pub async fn plan(&self, name: &str) -> Result<LaunchPlan, ProjectError> {
        let project = self.project();
        let configuration = project.run_configurations()?.into_iter().find(|run| run.name == name).unwrap();
        project.launch_plan(&configuration, &self.work, &|_| {}).await
    }

    /// Compiles every source with the `javac` command, into a new folder.
    pub fn javac(&self, home: &Path, options: &[&str]) -> PathBuf {
        let output = TempDir::new_in(&self.work).unwrap().keep();
        let sources = files(&self.root).into_iter().filter(|file| file.extension().is_some_and(|end| end == "java"));
        let mut javac = Command::new(home.join("bin/javac"));
        run(javac.arg("-J-XX:TieredStopAtLevel=1").args(options).arg("-d").arg(&output).args(sources));
        output
    }
}

pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    assert!(output.status.success(), "{command:?}\n{printed}\n{}", String::from_utf8_lossy(&output.stderr));
    printed
}

pub fn java(plan: &LaunchPlan) -> Command {
    let mut java = Command::new(&plan.java);
    java.current_dir(&plan.working_dir).arg("-XX:TieredStopAtLevel=1");
    java.args(&plan.jvm_options).arg("-cp").arg(env::join_paths(&plan.class_path).unwrap()).arg(&plan.main_class);
    java
}

pub fn jar(folder: &Path, file: &Path) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    run(Command::new(jdk(17).join("bin/jar")).arg("cf").arg(file).arg("-C").arg(folder).arg("."));
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub fn classes_in(folder: &Path) -> ClassBytes {
    let classes = files(folder).into_iter().filter_map(|file| {
        let name = file.strip_prefix(folder).ok()?.to_str()?.strip_suffix(".class")?.replace(['/', '\\'], ".");
        Some((name, fs::read(&file).unwrap()))
    });
    classes.collect()
}

pub fn bytes_of(classes: &Classes) -> ClassBytes {
    classes.iter().map(|(name, class)| (name.clone(), class.bytes.to_vec())).collect()
}

#[track_caller]
pub fn assert_same(actual: &Classes, expected: &ClassBytes, context: &str) {
    assert_eq!(Vec::from_iter(actual.keys()), Vec::from_iter(expected.keys()), "{context}");
    let different: Vec<_> = expected.keys().filter(|name| *actual[*name].bytes != expected[*name]).collect();
    assert!(different.is_empty(), "{different:?} differ: {context}");
}

/// Whether the class file holds the text, as its constant pool would.
pub fn holds(classes: &Classes, class: &str, text: &str) -> bool {
    classes[class].bytes.windows(text.len()).any(|run| run == text.as_bytes())
}

pub fn compiled_again<'a>(before: &Classes, after: &'a Classes) -> Vec<&'a str> {
    let is_new = |name: &&String| before.get(*name).is_none_or(|old| !Arc::ptr_eq(&old.bytes, &after[*name].bytes));
    after.keys().filter(is_new).map(String::as_str).collect()
}
