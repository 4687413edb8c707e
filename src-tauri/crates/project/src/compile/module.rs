//! Brings one module up to date, with what its annotation processors generate.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;

use super::{
    Build, Classes, Snapshot, Unit, Units,
    affected::{self, Forced},
    as_on_a_class_path,
    helper::{Job, Outcome},
    options, staging,
    units::{Changes, DESCRIPTOR},
};
use crate::{
    Project,
    error::Result,
    layout::{self, ClassPath, Module, Tool},
    syntax::{Name, name},
};

/// All but the sources that a module's classes depend on. When it changes, every source is compiled again.
#[derive(PartialEq)]
struct Recipe {
    options: Vec<String>,
    compile: ClassPath,
    processors: ClassPath,
    processor_names: Vec<String>,
    /// Of the project's modules that hold its processors.
    processor_revisions: Vec<u64>,
    lombok_settings: Vec<u8>,
    descriptor: Option<Vec<u8>>,
}

pub(super) struct Compiled {
    recipe: Recipe,
    revision: u64,
    pub classes: Arc<Classes>,
    /// `module-info.class`.
    pub descriptor: Option<Arc<[u8]>>,
    /// What its `module-info.java` requires.
    pub module_path: ClassPath,
    pub generated_folder: PathBuf,
    /// Those of its classes that processors wrote.
    generated: BTreeSet<String>,
    /// The simple names of the annotations that make its processors write; nothing, if any may.
    triggers: Option<HashSet<Name>>,
}

impl Compiled {
    fn is_triggered_by(&self, unit: &Unit) -> bool {
        !self.generated.is_empty() && self.triggers.as_ref().is_none_or(|names| !unit.outline.names.is_disjoint(names))
    }
}

/// One refresh, as it goes through the modules.
pub(super) struct Round<'a> {
    project: &'a Project,
    last: &'a Snapshot,
    units: &'a Units,
    changes: Changes,
    forced: Forced,
    outdated: Units,
    /// Modules whose classes may have changed in ways that their sources do not show.
    rebuilt: HashSet<&'a str>,
    pub done: HashMap<String, Arc<Compiled>>,
}

/// What is compiled in one run of javac.
struct Selection {
    sources: Units,
    /// The module's other classes.
    kept: Classes,
}

impl<'a> Round<'a> {
    pub fn new(project: &'a Project, last: &'a Snapshot, units: &'a Units, changes: Changes) -> Round<'a> {
        let forced = Forced::default();
        let outdated = affected::to_compile(&changes, units, &forced);
        Round { project, last, units, changes, forced, outdated, rebuilt: HashSet::new(), done: HashMap::new() }
    }

    pub async fn refresh(&mut self, build: &mut Build, module: &'a Module) -> Result<()> {
        let own = units_of(self.units, module);
        let descriptor = self.descriptor(&own, build, module);
        let recipe = self.recipe(build, module, &own, descriptor.as_deref())?;
        let is_stale = self.project.layout.upstream(module).iter().any(|it| self.rebuilt.contains(it.name.as_str()));
        let previous = self.last.modules.get(&module.name).filter(|it| it.recipe == recipe && !is_stale);
        let folder = build.scratch()?.join("generated").join(staging::file_name(&module.name));

        let mut partial = None;
        if let Some(previous) = previous {
            let Some((selection, regenerates)) = self.select(module, &own, previous) else {
                self.done.insert(module.name.clone(), previous.clone());
                return Ok(());
            };
            let outcome = self.run(build, module, &recipe, &selection, descriptor.as_deref(), &folder).await?;
            // When other classes come out than before, the rest of the module may take part in that.
            let expected = previous.generated.iter().filter(|_| regenerates);
            partial = generated_in(&outcome.classes, &folder).iter().eq(expected).then_some((selection.kept, outcome));
        }
        let (mut classes, mut outcome) = match partial {
            Some(partial) => partial,
            None => {
                self.rebuilt.insert(&module.name);
                // Nothing reads what is left of it, and javac overwrites files.
                let _ = fs::remove_dir_all(&folder);
                let whole = Selection { sources: own, kept: Classes::new() };
                (Classes::new(), self.run(build, module, &recipe, &whole, descriptor.as_deref(), &folder).await?)
            }
        };
        let descriptor = outcome.classes.remove(DESCRIPTOR).map(|class| class.bytes);
        let mut generated = generated_in(&outcome.classes, &folder);
        let earlier = previous.iter().flat_map(|previous| &previous.generated);
        generated.extend(earlier.filter(|it| classes.contains_key(*it) && !outcome.classes.contains_key(*it)).cloned());
        classes.extend(outcome.classes);
        build.declared.extend(generated.iter().cloned());
        build.revision += 1;
        let simple = |annotation: &String| annotation.rsplit(['.', '$']).next().filter(|it| *it != "*").map(name);
        let compiled = Compiled {
            recipe,
            revision: build.revision,
            classes: Arc::new(classes),
            descriptor,
            module_path: outcome.module_path,
            generated_folder: folder,
            generated,
            triggers: match previous {
                Some(previous) if !self.rebuilt.contains(module.name.as_str()) => previous.triggers.clone(),
                _ => outcome.triggers.iter().map(simple).collect(),
            },
        };
        self.done.insert(module.name.clone(), Arc::new(compiled));
        Ok(())
    }

    /// Tests are compiled on the class path, and so is a plain folder that holds more than one module's sources.
    fn descriptor(&self, own: &Units, build: &Build, module: &Module) -> Option<Arc<Unit>> {
        let found = self.units.those(|unit| unit.is_descriptor && unit.source.module == module.name);
        let [descriptor] = &found[..] else { return None };
        let root = descriptor.source.path.parent()?;
        let covers_all =
            self.project.layout.tool != Tool::None || own.iter().all(|it| it.source.path.starts_with(root));
        (covers_all && !module.is_test && build.format_of(module).release > 8).then(|| descriptor.clone())
    }

    fn recipe(&self, build: &mut Build, module: &Module, own: &Units, descriptor: Option<&Unit>) -> Result<Recipe> {
        let holders = self.project.layout.with_dependencies(&module.processors.modules);
        let has_lombok = module.processors.jars.iter().any(|jar| layout::folder_name(jar).contains("lombok"));
        Ok(Recipe {
            options: options::javac_options(build.format_of(module), &build.jdk()?, module, descriptor.is_some()),
            compile: module.compile.clone(),
            processors: module.processors.clone(),
            processor_names: module.compiler.processor_names.clone(),
            processor_revisions: holders.iter().filter_map(|it| Some(self.done.get(&it.name)?.revision)).collect(),
            lombok_settings: if has_lombok { lombok_settings(own) } else { Vec::new() },
            descriptor: descriptor.map(|unit| unit.source.bytes.clone()),
        })
    }

    /// What an edit makes necessary, if anything, and whether that generates the module's generated classes anew.
    fn select(&mut self, module: &Module, own: &Units, previous: &Compiled) -> Option<(Selection, bool)> {
        let mut sources = units_of(&self.outdated, module);
        let replaced = units_of(&self.changes.went, module);
        if sources.is_empty() && replaced.is_empty() {
            return None;
        }
        // A processor may gather from all annotated classes, so it is shown all of them or none.
        let regenerates = sources.iter().chain(replaced.iter()).any(|unit| previous.is_triggered_by(unit));
        if regenerates {
            let annotated = own.iter().filter(|unit| previous.is_triggered_by(unit));
            self.forced.files.extend(affected::seen_by_processors(annotated, own));
            self.forced.classes.extend(previous.generated.iter().filter_map(|it| it.rsplit('.').next()).map(name));
            self.outdated = affected::to_compile(&self.changes, self.units, &self.forced);
            sources = units_of(&self.outdated, module);
        }
        let renewed: BTreeSet<_> = sources.iter().chain(replaced.iter()).map(|it| it.source.path.as_os_str()).collect();
        let mut kept = Classes::clone(&previous.classes);
        kept.retain(|name, class| match previous.generated.contains(name) {
            true => !regenerates,
            false => !renewed.contains(class.source.as_os_str()),
        });
        Some((Selection { sources, kept }, regenerates))
    }

    async fn run(
        &self,
        build: &mut Build,
        module: &Module,
        recipe: &Recipe,
        selection: &Selection,
        descriptor: Option<&Unit>,
        generated_folder: &Path,
    ) -> Result<Outcome> {
        let (project, layout) = (self.project, &self.project.layout);
        let sources: Vec<_> =
            selection.sources.iter().map(|unit| &**unit).chain(descriptor).map(|it| &*it.source).collect();
        if sources.is_empty() {
            return Ok(Outcome::default());
        }
        let (mut visible, mut modules, mut processor_path) = (Vec::new(), Vec::new(), Vec::new());
        for (name, compiled) in self.compiled(layout.upstream(module)).into_iter().rev() {
            match descriptor {
                Some(_) => {
                    modules.push((name.clone(), build.staging()?.write_as_module(project, name, compiled).await?))
                }
                None => visible.push(&*compiled.classes),
            }
        }
        visible.push(&selection.kept);
        for (name, compiled) in self.compiled(layout.with_dependencies(&module.processors.modules)) {
            processor_path.push(build.staging()?.write(project, name, compiled).await?.0);
        }
        processor_path.extend(module.processors.jars.iter().cloned());
        // A required module's own requirements may be among the jars that are needed only at run time.
        let at_run_time =
            module.runtime.jars.iter().filter(|jar| descriptor.is_some() && !module.compile.jars.contains(jar));
        let job = Job {
            options: &recipe.options,
            generated: project.off_thread(layout::generated_names).await?,
            class_folders: layout
                .in_build_order(&build.program)
                .iter()
                .flat_map(|it| it.class_folders.clone())
                .collect(),
            libraries: module.compile.jars.iter().chain(at_run_time).cloned().collect(),
            processor_path,
            processor_names: &recipe.processor_names,
            processor_revision: format!("{:?}", recipe.processor_revisions),
            generated_folder,
            modules,
            classes: as_on_a_class_path(visible.into_iter().rev()),
            sources,
        };
        build.compile(&job).await
    }

    fn compiled(&self, modules: Vec<&Module>) -> Vec<(&String, &Arc<Compiled>)> {
        modules.into_iter().filter_map(|module| self.done.get_key_value(&module.name)).collect()
    }
}

/// Less its `module-info.java`.
fn units_of(units: &Units, module: &Module) -> Units {
    units.those(|unit| unit.source.module == module.name && !unit.is_descriptor)
}

fn generated_in(classes: &Classes, folder: &Path) -> BTreeSet<String> {
    classes.iter().filter(|(_, class)| class.source.starts_with(folder)).map(|(name, _)| name.clone()).collect()
}

/// Every `lombok.config` above the sources, with its place.
fn lombok_settings(units: &Units) -> Vec<u8> {
    let parents = units.iter().filter_map(|unit| unit.source.path.parent()).dedup();
    let folders: BTreeSet<&Path> = parents.flat_map(Path::ancestors).collect();
    let read = |folder: &Path| {
        Some([folder.as_os_str().as_encoded_bytes(), &fs::read(folder.join("lombok.config")).ok()?].concat())
    };
    folders.into_iter().filter_map(read).flatten().collect()
}
