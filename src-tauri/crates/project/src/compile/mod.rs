//! Keeps the classes of a project's sources up to date, in memory.

mod affected;
mod helper;
mod options;
mod single_file;
mod weaving;
mod wire;
mod workshop;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    Project, ProjectError,
    error::Result,
    jdk::Jdk,
    layout::{self, Layout, Module, Source},
    syntax::Outline,
};
use helper::{Helper, Job};
pub use single_file::FileOutcome;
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

/// A source file with what is known of it without compiling.
struct Unit {
    source: Source,
    outline: Outline,
}

type Units = BTreeMap<PathBuf, Arc<Unit>>;

impl Unit {
    fn top_level_classes(&self) -> impl Iterator<Item = String> {
        self.outline.top_level.iter().map(|class| self.source.qualify(class))
    }
}

/// The last compile that succeeded. It is replaced whole, so one that fails or is cancelled loses no edit.
#[derive(Default)]
struct Snapshot {
    options: Vec<String>,
    units: Units,
    classes: Arc<Classes>,
}

/// An incremental build. Its compiler JVM starts with the first refresh and ends when this is dropped.
pub struct Build {
    settings: CompileSettings,
    work_dir: PathBuf,
    jdk: Option<Jdk>,
    helper: Option<Helper>,
    /// The folders of the modules that are no part of the target, once that is known.
    left_out: Option<HashSet<PathBuf>>,
    /// Every top-level class that a source has declared. The target's copies of these are stale.
    declared: BTreeSet<String>,
    last: Arc<Snapshot>,
}

impl Build {
    pub fn new(settings: CompileSettings, work_dir: &Path) -> Build {
        Build {
            settings,
            work_dir: std::path::absolute(work_dir).unwrap_or_else(|_| work_dir.to_owned()),
            jdk: None,
            helper: None,
            left_out: None,
            declared: BTreeSet::new(),
            last: Arc::default(),
        }
    }

    pub fn settings(&self) -> &CompileSettings {
        &self.settings
    }

    pub(crate) fn keep_only(&mut self, layout: &Layout, modules: &[&Module]) {
        let folders = layout.modules.iter().map(|module| module.folder.clone());
        self.left_out = Some(folders.filter(|folder| modules.iter().all(|kept| kept.folder != *folder)).collect());
    }

    /// All classes of the main sources as they are on disk now. When nothing has changed it returns the same `Arc` as
    /// before, and a class that was not compiled again keeps its `bytes`.
    pub async fn refresh(&mut self, project: &Project) -> Result<Arc<Classes>> {
        let last = self.last.clone();
        let mut units = project.off_thread(move |layout| read_units(layout, &last.units)).await?;
        if self.left_out.is_none() {
            self.choose_modules(&project.layout, &units).await?;
        }
        let left_out = self.left_out.clone().unwrap_or_default();
        units.retain(|_, unit| !left_out.contains(&unit.source.module));
        let modules: Vec<&Module> =
            project.layout.modules.iter().filter(|module| !left_out.contains(&module.folder)).collect();
        let jdk = self.jdk()?;
        let options = options::javac_options(&self.settings, &jdk, &modules);

        let unchanged = Units::new();
        let before = if options == self.last.options { &self.last.units } else { &unchanged };
        let to_compile = affected::to_compile(before, &units);
        if to_compile.is_empty() && units.len() == self.last.units.len() {
            return Ok(self.last.classes.clone());
        }
        self.declared.extend(to_compile.values().flat_map(|unit| unit.top_level_classes()));
        let mut classes = Classes::clone(&self.last.classes);
        classes.retain(|_, class| units.contains_key(&class.source) && !to_compile.contains_key(&class.source));
        if !to_compile.is_empty() {
            let job = Job {
                options: &options,
                declared: &self.declared.iter().cloned().collect::<Vec<_>>(),
                generated: &project.off_thread(layout::generated_names).await?,
                class_folders: modules.iter().filter_map(|module| module.class_folder.as_deref()).collect(),
                classes: &classes,
                sources: to_compile.values().map(|unit| &unit.source).collect(),
            };
            let compiled = self.compile(&job).await?;
            classes.extend(compiled);
        }
        self.last = Arc::new(Snapshot { options, units, classes: Arc::new(classes) });
        Ok(self.last.classes.clone())
    }

    /// A module of which the target holds no class is another program, with dependencies that the target lacks.
    async fn choose_modules(&mut self, layout: &Layout, units: &Units) -> Result<()> {
        let mut held = Vec::new();
        if layout.modules.len() > 1 {
            let mut helper = self.take_helper()?;
            let found =
                helper.find(&units.values().flat_map(|unit| unit.top_level_classes()).collect::<Vec<_>>()).await?;
            self.helper = Some(helper);
            let in_target = units.values().filter(|unit| unit.top_level_classes().any(|class| found.contains(&class)));
            let folders: HashSet<&PathBuf> = in_target.map(|unit| &unit.source.module).collect();
            held.extend(layout.modules.iter().filter(|module| folders.contains(&module.folder)));
        }
        if held.is_empty() {
            held.extend(&layout.modules);
        }
        self.keep_only(layout, &layout.with_dependencies(held));
        Ok(())
    }

    async fn compile(&mut self, job: &Job<'_>) -> Result<Classes> {
        let mut may_be_dead = self.helper.is_some();
        loop {
            let mut helper = self.take_helper()?;
            match helper.compile(job).await {
                Ok(outcome) => {
                    self.helper = Some(helper);
                    return outcome;
                }
                Err(helper::Failure::Ended(_)) if may_be_dead => may_be_dead = false,
                Err(failure) => return Err(failure.into()),
            }
        }
    }

    /// The caller puts it back after a whole exchange. One that is cancelled halfway drops it, which ends it.
    fn take_helper(&mut self) -> Result<Helper> {
        match self.helper.take() {
            Some(helper) => Ok(helper),
            None => Helper::start(&self.jdk()?, &self.settings.class_path, &self.work_dir),
        }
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

/// Reads every source. One whose content is as before keeps its unit, so identity tells what changed.
fn read_units(layout: &Layout, before: &Units) -> Result<Units> {
    let units = layout::read_sources(layout)?.into_iter().map(|source| {
        let path = source.path.clone();
        let same = before.get(&path).filter(|unit| unit.source == source).cloned();
        (path, same.unwrap_or_else(|| Arc::new(Unit { outline: Outline::of(&source.text(), &source.stem()), source })))
    });
    Ok(units.collect())
}
