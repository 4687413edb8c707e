//! The files on which a build's answer depends: its build files, and what its generators read.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use sha2::{Digest, Sha256};

use super::{answer::Answer, tool};
use crate::layout::{Layout, Module, walk};

const IN_ROOT: [&str; 9] = [
    ".mvn/maven.config",
    ".mvn/jvm.config",
    ".mvn/extensions.xml",
    ".mvn/wrapper/maven-wrapper.properties",
    "settings.gradle",
    "settings.gradle.kts",
    "gradle.properties",
    "gradle",
    "buildSrc",
];
const IN_HOME: [&str; 5] =
    [".m2/settings.xml", ".m2/toolchains.xml", ".gradle/gradle.properties", ".gradle/init.gradle", ".gradle/init.d"];
/// Folders of `src/main` and `src/test` that generators do not read unless they are told to.
const ORDINARY: [&str; 6] = ["java", "kotlin", "groovy", "scala", "resources", "webapp"];
const SCHEMAS: [&str; 7] = ["xsd", "xjb", "wsdl", "proto", "avsc", "graphqls", "thrift"];

pub(super) fn of(answers: &[Answer], modules: &[Module]) -> Vec<PathBuf> {
    let mut inputs = BTreeSet::new();
    for answer in answers {
        inputs.extend(answer.inputs.iter().cloned());
        for set in ["main", "test"].map(|set| answer.folder.join("src").join(set)).iter().filter(|_| answer.generates) {
            let beside = fs::read_dir(set).into_iter().flatten().flatten().map(|entry| entry.path());
            inputs.extend(beside.filter(|folder| !ORDINARY.iter().any(|name| folder.ends_with(name))));
            let is_schema = |file: &PathBuf| file.extension().is_some_and(|it| SCHEMAS.iter().any(|kind| it == *kind));
            inputs.extend(files_in(&set.join("resources")).into_iter().filter(is_schema));
        }
    }
    // A folder that holds the Java sources changes with every edit.
    let roots: Vec<&PathBuf> = modules.iter().flat_map(|module| &module.source_roots).collect();
    inputs.retain(|input| {
        let is_output =
            |answer: &Answer| input.starts_with(&answer.diverted) || input.starts_with(&answer.build_folder);
        !roots.iter().any(|root| root.starts_with(input)) && !answers.iter().any(is_output)
    });
    inputs.into_iter().collect()
}

pub(super) fn stamp(layout: &Layout, inputs: &[PathBuf]) -> String {
    let mut digest = Sha256::new_with_prefix(tool::identity());
    // Profiles and a build's default release depend on the JDK.
    digest.update(env::var_os("JAVA_HOME").unwrap_or_default().as_encoded_bytes());
    let home = env::home_dir().unwrap_or_default();
    let fixed = IN_ROOT.map(|name| layout.root.join(name)).into_iter().chain(IN_HOME.map(|name| home.join(name)));
    for input in fixed.chain(layout.build_files.iter().chain(inputs).cloned()) {
        digest.update(input.as_os_str().as_encoded_bytes());
        if !input.is_dir()
            && let Ok(bytes) = walk::read(&input)
        {
            digest.update(Sha256::digest(bytes.unwrap_or_default()));
            continue;
        }
        for file in files_in(&input) {
            let state = fs::metadata(&file).ok().map(|it| (it.len(), it.modified().ok()));
            digest.update(format!("{file:?}{state:?}"));
        }
    }
    format!("{:x}", digest.finalize())
}

pub(super) fn build_files(layout: &Layout) -> Vec<PathBuf> {
    layout.build_files.iter().cloned().chain(IN_ROOT.map(|name| layout.root.join(name))).collect()
}

pub(super) fn saved_since(inputs: &[PathBuf], moment: SystemTime) -> Option<PathBuf> {
    let since = moment..SystemTime::now();
    let mut files = inputs.iter().flat_map(|input| files_in(input));
    files.find(|file| fs::metadata(file).and_then(|it| it.modified()).is_ok_and(|at| since.contains(&at)))
}

/// A file's list is itself.
fn files_in(input: &Path) -> Vec<PathBuf> {
    let is_input = |entry: &walk::Entry| {
        let is_output = entry.depth == 1 && entry.name == "build" || entry.name == "node_modules";
        !entry.is_hidden() && !is_output
    };
    walk::files(input, is_input).unwrap_or_default()
}
