//! Guesses a Gradle build's projects and source sets from its folders, for as long as Gradle has not been asked.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{ClassPath, Layout, Module, Tool, folder_name, resources::ResourceRoot, walk};
use crate::error::Result;

const BUILD_FILES: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SETTINGS_FILES: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const NO_PROJECTS: [&str; 7] = ["src", "build", "out", "bin", "gradle", "buildSrc", "node_modules"];
const MAX_NESTING: usize = 5;

pub(super) fn is_build(root: &Path) -> bool {
    BUILD_FILES.iter().chain(&SETTINGS_FILES).any(|file| root.join(file).is_file())
}

/// Named for its folder, which is all that is known both before and after Gradle has been asked.
pub(crate) fn module_name(root: &Path, folder: &Path, source_set: &str) -> String {
    let project = match folder.strip_prefix(root) {
        Ok(path) if folder != root => path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join(":"),
        _ => folder_name(folder),
    };
    if source_set == "main" { project } else { format!("{project}.{source_set}") }
}

pub(super) fn read(root: PathBuf) -> Result<Layout> {
    let mut folders = vec![root.clone()];
    if SETTINGS_FILES.iter().any(|file| root.join(file).is_file()) {
        let may_hold_projects = |entry: &walkdir::DirEntry| {
            let named = NO_PROJECTS.iter().any(|name| entry.file_name() == *name);
            entry.file_type().is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b".") && !named
        };
        let below = walkdir::WalkDir::new(&root).min_depth(1).max_depth(MAX_NESTING).sort_by_file_name();
        let found = below.into_iter().filter_entry(may_hold_projects).flatten().map(|entry| entry.into_path());
        folders.extend(found.filter(|folder| is_build(folder) || folder.join("src/main").is_dir()));
    }
    let names: Vec<String> = folders.iter().map(|folder| module_name(&root, folder, "main")).collect();
    let (mut modules, mut build_files) = (Vec::new(), Vec::new());
    for folder in &folders {
        let mut script = String::new();
        for file in BUILD_FILES.map(|file| folder.join(file)) {
            script += &String::from_utf8_lossy(&walk::read(&file)?.unwrap_or_default()).replace('\'', "\"");
            build_files.push(file);
        }
        let main = module_name(&root, folder, "main");
        let used: Vec<String> =
            names.iter().filter(|name| **name != main && script.contains(&format!("\":{name}\""))).cloned().collect();
        let sets = fs::read_dir(folder.join("src")).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut others: Vec<String> =
            sets.filter(|set| set.join("java").is_dir()).map(|set| folder_name(&set)).collect();
        others.retain(|set| set != "main");
        others.sort();
        modules.push(source_set(&root, folder, "main", used));
        modules.extend(others.iter().map(|set| source_set(&root, folder, set, vec![main.clone()])));
    }
    Ok(Layout { modules, build_files, ..Layout::empty(root, Tool::Gradle) })
}

fn source_set(root: &Path, folder: &Path, set: &str, dependencies: Vec<String>) -> Module {
    let (sources, build) = (folder.join("src").join(set), folder.join("build"));
    let path = ClassPath { modules: dependencies, jars: Vec::new() };
    // A build that moves its sources mostly moves them to `src` itself.
    let moved = set == "main" && !sources.is_dir() && !folder.join("src/test").is_dir();
    Module {
        name: module_name(root, folder, set),
        folder: folder.to_owned(),
        is_main: set == "main",
        is_test: set.to_ascii_lowercase().contains("test"),
        source_roots: vec![if moved { folder.join("src") } else { sources.join("java") }],
        resource_roots: vec![ResourceRoot::whole(sources.join("resources"))],
        class_folders: ["java", "kotlin", "groovy", "scala"].map(|it| build.join("classes").join(it).join(set)).into(),
        build_folder: Some(build),
        compile: path.clone(),
        runtime: path,
        ..Module::default()
    }
}
