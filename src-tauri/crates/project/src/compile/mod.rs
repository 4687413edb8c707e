//! Keeps the classes of a project's sources up to date, in memory.

mod affected;
mod choice;
mod helper;
mod module;
mod options;
mod single_file;
mod staging;
mod standby;
mod units;
mod versions;
mod weaving;
mod wire;
mod workshop;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;
use tempfile::TempDir;

use crate::{
    Project, ProjectError, compiler_homes,
    error::{At, Result},
    jdk::Jdk,
    layout::{self, Layout, Module, model},
};
use helper::{Helper, Job, Outcome};
use module::{Compiled, Round};
pub use single_file::FileOutcome;
pub use staging::{RunPath, Staging};
use standby::Standby;
use units::{Unit, Units};
pub use versions::Checkpoint;
pub use workshop::Workshop;

/// By binary name: `a.b.Outer$Inner`.
pub type Classes = BTreeMap<String, CompiledClass>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompiledClass {
    pub bytes: Arc<[u8]>,
    pub source: PathBuf,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CompileSettings {
    /// The JDK to compile with.
    pub java_home: PathBuf,
    /// The target's: folders, jars, and entries inside a jar such as `app.jar!/BOOT-INF/lib/x.jar`.
    pub class_path: Vec<String>,
    pub release: u16,
    pub preview: bool,
    /// Line numbers and the source file's name.
    pub lines: bool,
    pub variables: bool,
    pub parameters: bool,
}

/// The part of the settings in which one module can differ from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassFormat {
    pub release: u16,
    pub preview: bool,
    pub lines: bool,
    pub variables: bool,
    pub parameters: bool,
}

/// The last compile that succeeded. It is replaced whole, so one that fails or is cancelled loses no edit.
#[derive(Default)]
struct Snapshot {
    units: Units,
    modules: HashMap<String, Arc<Compiled>>,
    classes: Arc<Classes>,
}

/// An incremental build. Its compiler JVM starts when there is something to compile, and ends when it is idle or this
/// is dropped.
pub struct Build {
    settings: CompileSettings,
    work_dir: PathBuf,
    jdk: Option<Jdk>,
    standby: Standby,
    /// The modules that the program is made of, less those that they need. Empty until that is known.
    program: Vec<String>,
    formats: HashMap<String, ClassFormat>,
    /// Every top-level class that a source has declared. The target's copies of these are stale.
    declared: BTreeSet<String>,
    /// Counts the compiles of modules.
    revision: u64,
    /// Holds generated sources, and the modules that javac must find on disk.
    scratch: Option<(TempDir, Staging)>,
    last: Arc<Snapshot>,
}

impl Build {
    /// A build of the modules that are on the settings' class path.
    pub fn new(settings: CompileSettings, work_dir: &Path) -> Build {
        Build {
            settings,
            work_dir: std::path::absolute(work_dir).unwrap_or_else(|_| work_dir.to_owned()),
            jdk: None,
            standby: Standby::default(),
            program: Vec::new(),
            formats: HashMap::new(),
            declared: BTreeSet::new(),
            revision: 0,
            scratch: None,
            last: Arc::default(),
        }
    }

    /// A build of one module of a resolved project and of those that it needs, as the project's own build has it.
    pub fn of_module(project: &Project, name: &str, work_dir: &Path) -> Result<Build> {
        let layout = &project.layout;
        let program = vec![name.to_owned()];
        let modules = layout.in_build_order(&program);
        let Some(top) = layout.module(name) else {
            let advice = format!("The project has no module {name}. List its run configurations again.");
            return Err(ProjectError::CannotLaunch(advice));
        };
        if let Some((name, problem)) = modules.iter().find_map(|it| Some((&it.name, it.problem.as_ref()?))) {
            model::forget(layout);
            return Err(ProjectError::CannotLaunch(format!("The build cannot prepare {name}: {problem}")));
        }
        let jdk = top.toolchain().and_then(Jdk::at).or_else(Jdk::for_launch);
        let jdk = jdk.ok_or_else(|| ProjectError::NoJdk("Neither JAVA_HOME nor the PATH has Java".into()))?;
        let format = |module: &Module| ClassFormat {
            release: module.compiler.release.unwrap_or(jdk.version),
            preview: module.compiler.preview,
            lines: true,
            variables: true,
            parameters: module.compiler.parameters,
        };
        let newest = modules.iter().max_by_key(|module| format(module).release).map_or(top, |module| module);
        let ClassFormat { release, lines, variables, parameters, .. } = format(newest);
        let java_home = compiler_homes(Some(&jdk.home), release).into_iter().next().filter(|_| release <= jdk.version);
        let Some(java_home) = java_home else {
            let (name, home, version) = (&newest.name, jdk.home.display(), jdk.version);
            return Err(ProjectError::NoJdk(format!(
                "{name} needs a JDK for Java {release}, and {home} is Java {version}"
            )));
        };
        let preview = modules.iter().any(|module| module.compiler.preview);
        let settings =
            CompileSettings { java_home, class_path: Vec::new(), release, preview, lines, variables, parameters };
        let formats = modules.iter().map(|module| (module.name.clone(), format(module))).collect();
        Ok(Build { program, formats, ..Build::new(settings, work_dir) })
    }

    pub fn settings(&self) -> &CompileSettings {
        &self.settings
    }

    /// The `java` of the JDK that it compiles with.
    pub fn java(&mut self) -> Result<PathBuf> {
        Ok(self.jdk()?.java())
    }

    pub fn format_of(&self, module: &Module) -> ClassFormat {
        let CompileSettings { release, preview, lines, variables, parameters, .. } = self.settings;
        self.formats.get(&module.name).copied().unwrap_or(ClassFormat {
            release,
            preview,
            lines,
            variables,
            parameters,
        })
    }

    pub fn set_format(&mut self, module: &str, format: ClassFormat) {
        self.formats.insert(module.to_owned(), format);
    }

    /// The modules whose classes the last refresh gave, in the order of a class path.
    pub fn modules<'a>(&self, project: &'a Project) -> Vec<&'a Module> {
        project.layout.with_dependencies(&self.program)
    }

    /// All classes of the program's sources as they are on disk now. When nothing has changed it returns the same `Arc`
    /// as before, and a class that was not compiled again keeps its `bytes`.
    pub async fn refresh(&mut self, project: &Project) -> Result<Arc<Classes>> {
        let layout = &project.layout;
        if self.program.iter().any(|name| layout.module(name).is_none()) {
            self.program.clear();
        }
        let (last, program) = (self.last.clone(), self.program.clone());
        let units = project.off_thread(move |layout| read_units(layout, &program, &last.units)).await?;
        if self.program.is_empty() {
            self.program = self.choose_modules(layout, &units).await?;
        }
        self.bring_up_to(project, units).await
    }

    async fn bring_up_to(&mut self, project: &Project, units: Units) -> Result<Arc<Classes>> {
        let layout = &project.layout;
        let order = layout.in_build_order(&self.program);
        let units = units.those(|unit| order.iter().any(|module| module.name == unit.source.module));

        let last = self.last.clone();
        let changes = units.since(&last.units);
        self.declared.extend(changes.came.iter().flat_map(|unit| unit.top_level_classes()));
        let mut round = Round::new(project, &last, &units, changes);
        for module in order {
            let refreshed = round.refresh(self, module).await;
            if refreshed.is_err() && module.problem.is_some() {
                model::forget(layout);
            }
            refreshed?;
        }
        let modules = round.done;
        let is_same =
            |(name, now): (&String, &Arc<Compiled>)| last.modules.get(name).is_some_and(|it| Arc::ptr_eq(it, now));
        let classes = if modules.len() == last.modules.len() && modules.iter().all(is_same) {
            last.classes.clone()
        } else {
            let of_program = self.modules(project).into_iter().filter_map(|module| modules.get(&module.name));
            match of_program.map(|module| &module.classes).exactly_one() {
                Ok(only) => only.clone(),
                Err(several) => {
                    let classes = as_on_a_class_path(several.map(|classes| &**classes));
                    Arc::new(classes.into_iter().map(|(name, class)| (name.clone(), class.clone())).collect())
                }
            }
        };
        self.last = Arc::new(Snapshot { units, modules, classes });
        Ok(self.last.classes.clone())
    }

    async fn choose_modules(&mut self, layout: &Layout, units: &Units) -> Result<Vec<String>> {
        let first = units.first().map(|unit| &unit.source.module);
        if let Some(only) = first.filter(|first| units.iter().all(|unit| unit.source.module == **first)) {
            return Ok(vec![only.clone()]);
        }
        let mut helper = self.standby.take().map_or_else(|| self.start_helper(), Ok)?;
        let found = helper.find(&units.iter().flat_map(|unit| unit.top_level_classes()).collect::<Vec<_>>()).await?;
        self.standby.put(helper);
        Ok(choice::held_modules(layout, units, &found, &self.settings.class_path))
    }

    fn scratch(&mut self) -> Result<PathBuf> {
        Ok(self.open_scratch()?.0.path().to_owned())
    }

    fn staging(&mut self) -> Result<&mut Staging> {
        Ok(&mut self.open_scratch()?.1)
    }

    fn open_scratch(&mut self) -> Result<&mut (TempDir, Staging)> {
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => {
                fs::create_dir_all(&self.work_dir).at(&self.work_dir)?;
                let folder = TempDir::with_prefix_in("build-", &self.work_dir).at(&self.work_dir)?;
                let staging = Staging::new(&folder.path().join("modules"));
                (folder, staging)
            }
        };
        Ok(self.scratch.insert(scratch))
    }

    async fn compile(&mut self, job: &Job<'_>) -> Result<Outcome> {
        loop {
            let (mut helper, may_be_dead) = match self.standby.take() {
                Some(helper) => (helper, true),
                None => (self.start_helper()?, false),
            };
            match helper.compile(job, &self.declared).await {
                Ok(outcome) => {
                    self.standby.put(helper);
                    return outcome;
                }
                Err(helper::Failure::Ended(_)) if may_be_dead => {}
                Err(failure) => return Err(failure.into()),
            }
        }
    }

    fn start_helper(&mut self) -> Result<Helper> {
        let jdk = self.jdk()?;
        self.standby.start(&jdk, &self.settings.class_path, &self.work_dir)
    }

    fn jdk(&mut self) -> Result<Jdk> {
        let CompileSettings { java_home, release, .. } = &self.settings;
        if self.jdk.is_none() {
            self.jdk = Jdk::at(java_home).filter(|jdk| jdk.compiles(*release));
        }
        let problem = || format!("{} is not a JDK that compiles Java {release}", java_home.display());
        self.jdk.clone().ok_or_else(|| ProjectError::NoJdk(problem()))
    }
}

/// Reads the sources that a program takes, or all when there is none yet.
fn read_units(layout: &Layout, program: &[String], before: &Units) -> Result<Units> {
    let modules = if program.is_empty() { layout.modules.iter().collect() } else { layout.in_build_order(program) };
    Ok(before.renewed(layout::read_sources_of(layout, &modules)?))
}

/// In name order. Of two classes with one name, a JVM loads the first on its class path.
fn as_on_a_class_path<'a>(entries: impl Iterator<Item = &'a Classes>) -> Vec<(&'a String, &'a CompiledClass)> {
    let mut classes: Vec<_> = entries.flatten().collect();
    classes.sort_by_key(|(name, _)| *name);
    classes.dedup_by_key(|(name, _)| *name);
    classes
}
