//! The class files that the user's own build or IDE has made, and the sources that have changed since.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use super::{Layout, Module, folder_name, memo::Memo, read_sources_of, sources::files_under, walk};
use crate::{Classes, CompiledClass, Diagnostic, Project, ProjectError, error::Result};

const LANGUAGES: [(&str, &str); 3] = [("kotlin", "kt"), ("groovy", "groovy"), ("scala", "scala")];
/// Where IntelliJ IDEA and Eclipse put classes, when they do not use the build's folders.
const IDE_MAIN: [&str; 3] = ["out/production/classes", "bin/main", "bin"];
const IDE_TEST: [&str; 2] = ["out/test/classes", "bin/test"];
/// Eclipse writes a class for a source with errors, whose methods throw this.
const ECLIPSE_ERROR: &[u8] = b"Unresolved compilation problem";

/// Remembers the class files that it has read.
#[derive(Default)]
pub struct BuildOutput {
    files: HashMap<PathBuf, Memo<ClassFile>>,
}

#[derive(Clone)]
struct ClassFile {
    written: SystemTime,
    bytes: Arc<[u8]>,
    source_name: Option<String>,
}

#[derive(Default)]
pub struct Built {
    pub classes: Classes,
    /// The sources whose class files are older than they are, or missing.
    pub behind: Vec<Behind>,
}

pub struct Behind {
    pub source: PathBuf,
    pub saved: SystemTime,
    /// When the newest of its class files was written.
    pub built: Option<SystemTime>,
}

/// By package and file name, which is all that a class file says of its source.
type Sources = BTreeMap<(String, String), (PathBuf, SystemTime)>;

impl BuildOutput {
    /// Every class of the modules that a JVM with this class path runs.
    pub fn all(&mut self, project: &Project, class_path: &[String]) -> Result<Built> {
        let layout = &project.layout;
        let modules = running(layout, class_path);
        let mut sources = in_other_languages(layout, &modules)?;
        for source in read_sources_of(layout, &modules)?.into_iter().filter(|it| !it.stem().ends_with("-info")) {
            add_source(&mut sources, source.package.clone(), source.path.clone());
        }
        self.read(layout, &modules, class_path, &sources, true)
    }

    /// Those of the named modules' classes that Hotproof cannot compile itself.
    pub fn of_other_languages(
        &mut self,
        project: &Project,
        modules: &[String],
        class_path: &[String],
    ) -> Result<Built> {
        let layout = &project.layout;
        let mut modules = layout.with_dependencies(modules);
        let running = running(layout, class_path);
        // A module with no Java at all is not among those that were compiled.
        if running.iter().any(|module| module.is_on(class_path)) || modules.is_empty() {
            modules.extend(running);
        }
        let sources = in_other_languages(layout, &modules)?;
        if sources.is_empty() { Ok(Built::default()) } else { self.read(layout, &modules, class_path, &sources, false) }
    }

    fn read(
        &mut self,
        layout: &Layout,
        modules: &[&Module],
        class_path: &[String],
        sources: &Sources,
        with_generated: bool,
    ) -> Result<Built> {
        let in_use = |folder: &Path| class_path.iter().any(|entry| folder == Path::new(entry));
        let mut best = BTreeMap::new();
        for (folder, is_own) in folders(layout, modules, class_path) {
            for (name, path) in class_files(&folder, sources, is_own && with_generated)? {
                let Some(file) = self.load(&path)? else { continue };
                let (package, simple) = name.rsplit_once('.').unwrap_or(("", &name));
                let outermost = format!("{}.java", simple.split('$').next().unwrap_or(simple));
                let source = sources.get(&(package.to_owned(), file.source_name.clone().unwrap_or(outermost)));
                if source.is_none() && !(is_own && with_generated) {
                    continue;
                }
                // Two compilers differ in what they generate, so the one that the JVM runs on is best while it keeps up.
                let is_current = source.is_none_or(|(_, saved)| *saved <= file.written);
                let rank = (is_current, is_current && in_use(&folder), file.written);
                if best.get(&name).is_none_or(|(known, _)| *known < rank) {
                    let class = CompiledClass { bytes: file.bytes, source: source.map_or(path, |it| it.0.clone()) };
                    best.insert(name, (rank, class));
                }
            }
        }
        let mut built = HashMap::<&PathBuf, SystemTime>::new();
        for ((.., written), class) in best.values() {
            built.entry(&class.source).and_modify(|newest| *newest = (*newest).max(*written)).or_insert(*written);
        }
        let states = sources.values().map(|(source, saved)| Behind {
            source: source.clone(),
            saved: *saved,
            built: built.get(source).copied(),
        });
        let behind = states.filter(|it| it.built.is_none_or(|built| built < it.saved)).collect();
        let classes: Classes = best.into_iter().map(|(name, (_, class))| (name, class)).collect();
        refuse_eclipse_errors(&classes)?;
        Ok(Built { classes, behind })
    }

    fn load(&mut self, path: &Path) -> Result<Option<ClassFile>> {
        let read = |_| {
            let Ok(written) = fs::metadata(path).and_then(|it| it.modified()) else { return Ok(None) };
            let Some(bytes) = walk::read(path)? else { return Ok(None) };
            let source_name = hotproof_java::class::source_file(&bytes)
                .map_err(|error| ProjectError::BadClass { path: path.to_owned(), reason: error.to_string() })?;
            Ok(Some(ClassFile { written, bytes: bytes.into(), source_name }))
        };
        self.files.entry(path.to_owned()).or_default().get(path, |_| true, read)
    }
}

fn running<'a>(layout: &'a Layout, class_path: &[String]) -> Vec<&'a Module> {
    let on_path: Vec<String> =
        layout.modules.iter().filter(|it| it.is_on(class_path)).map(|it| it.name.clone()).collect();
    if on_path.is_empty() {
        layout.modules.iter().filter(|it| !it.is_test).collect()
    } else {
        layout.with_dependencies(&on_path)
    }
}

fn add_source(sources: &mut Sources, package: String, path: PathBuf) {
    if let Ok(saved) = fs::metadata(&path).and_then(|it| it.modified()) {
        sources.entry((package, folder_name(&path))).or_insert((path, saved));
    }
}

fn in_other_languages(layout: &Layout, modules: &[&Module]) -> Result<Sources> {
    let roots = modules.iter().flat_map(|module| &module.source_roots);
    let beside = |root: &PathBuf| LANGUAGES.map(|(folder, _)| root.with_file_name(folder));
    let conventional = roots.clone().filter(|root| root.ends_with("java")).flat_map(beside);
    let mut sources = Sources::new();
    for root in roots.cloned().chain(conventional).collect::<BTreeSet<_>>() {
        let files = files_under(layout, &root)?;
        for file in files.iter().filter(|file| LANGUAGES.iter().any(|(_, ending)| file.has_extension(ending))) {
            let bytes = walk::read(&file.path)?.unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let declared = text.lines().find_map(|line| line.trim_start_matches('\u{feff}').strip_prefix("package "));
            let package = declared.and_then(|rest| rest.trim_start().split([';', ' ', '/']).next()).unwrap_or_default();
            add_source(&mut sources, package.replace('`', ""), file.path.clone());
        }
    }
    Ok(sources)
}

/// Each with whether the build says that it holds the project's classes and no others.
fn folders(layout: &Layout, modules: &[&Module], class_path: &[String]) -> BTreeMap<PathBuf, bool> {
    let mut folders: BTreeMap<PathBuf, bool> = class_path.iter().map(|entry| (entry.into(), false)).collect();
    let of_idea = fs::read_dir(layout.root.join("out/production")).into_iter().flatten().flatten();
    folders.extend(of_idea.map(|entry| (entry.path(), false)));
    for module in modules {
        let of_ide = if module.is_test { &IDE_TEST[..] } else { &IDE_MAIN[..] };
        folders.extend(of_ide.iter().map(|folder| (module.folder.join(folder), false)));
    }
    folders.extend(modules.iter().flat_map(|module| &module.class_folders).map(|folder| (folder.clone(), true)));
    folders.retain(|folder, _| folder.is_dir());
    folders
}

/// By class name. Any folder can be on a class path, so unless it is `whole` only the sources' packages are looked at.
fn class_files(folder: &Path, sources: &Sources, whole: bool) -> Result<Vec<(String, PathBuf)>> {
    let packages: BTreeSet<PathBuf> =
        sources.keys().map(|(package, _)| folder.join(package.replace('.', "/"))).collect();
    let files = match whole {
        true => walk::files(folder, |entry| entry.name != "META-INF")?,
        false => {
            packages.iter().filter_map(|it| fs::read_dir(it).ok()).flatten().flatten().map(|it| it.path()).collect()
        }
    };
    let named = |path: PathBuf| {
        let name = super::resources::name_in(folder, &path).strip_suffix(".class")?.replace('/', ".");
        (!name.ends_with("module-info")).then_some((name, path))
    };
    Ok(files.into_iter().filter_map(named).collect())
}

fn refuse_eclipse_errors(classes: &Classes) -> Result<()> {
    let has_error = |class: &&CompiledClass| {
        // The text is a string constant's start, so its tag and length come before it.
        class
            .bytes
            .windows(ECLIPSE_ERROR.len() + 3)
            .any(|run| run[0] == 1 && run[3] == b'U' && run[3..] == *ECLIPSE_ERROR)
    };
    let files: BTreeSet<&PathBuf> = classes.values().filter(has_error).map(|class| &class.source).collect();
    let message = "the IDE compiled this file with errors";
    let errors =
        files.into_iter().map(|file| Diagnostic { file: file.clone(), line: 1, column: 1, message: message.into() });
    Some(errors.collect::<Vec<_>>())
        .filter(|errors| !errors.is_empty())
        .map_or(Ok(()), |it| Err(ProjectError::Compile(it)))
}
