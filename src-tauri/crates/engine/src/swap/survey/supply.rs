//! Where the new classes come from: Hotproof's compiler, or the user's own build.

use std::{
    collections::{BTreeMap, HashSet},
    ffi::OsStr,
    fs, mem,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use hotproof_api::{Caller, ErrorCode, ToolError, swap::CaveatKind};
use hotproof_project::{Build, Built, Classes, Diagnostic, Project, ProjectError};

use super::{Compiler, Difference, SurveyError, Workbench, settings};
use crate::{
    Engine,
    agent::messages::ClassState,
    connection::Connection,
    launch,
    swap::{caveats::Standing, target},
    work,
};

const MAX_FILES_NAMED: usize = 20;
const BUILD_FILES: [&str; 5] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
/// What Spring Boot leaves out of its jar.
const NOT_PACKAGED: [&str; 5] = ["-starter", "-devtools", "-docker-compose", "-processor", "lombok"];

pub struct Survey {
    pub project: Project,
    pub differences: Vec<Difference>,
    /// For the sources whose edits are in no class file.
    pub not_built: Vec<Standing>,
}

type Found = (Vec<Difference>, Vec<Standing>);

impl Workbench {
    /// Unless it is to `compile`, this runs neither a compiler nor the project's build.
    pub(in crate::swap) async fn survey(
        &mut self,
        engine: &Engine,
        connection: &Connection,
        compile: bool,
        caller: &Caller,
    ) -> Result<Survey, SurveyError> {
        let mut project = engine.project().await?.with_cache(&self.files);
        if !compile {
            let work_dir = launch::work_dir(engine)?;
            let project = work::blocking(move || project.as_last_resolved(&work_dir)).await?;
            let (differences, mut not_built) = self.take_output(engine, connection, &project).await?;
            not_built.extend(self.edited_build(engine, connection, &project).await?);
            return Ok(Survey { project, differences, not_built });
        }
        // Most projects compile against the JVM's own class path, so a build that cannot run is no reason to stop.
        if self.build_failure.is_none() {
            match project.resolve(&launch::work_dir(engine)?, &|message| caller.progress(message)).await {
                Ok(resolved) => project = resolved,
                Err(error) => self.build_failure = Some(error.to_string()),
            }
        }
        match self.compile(engine, connection, &project).await {
            Ok((differences, mut not_built)) => {
                not_built.extend(self.edited_build(engine, connection, &project).await?);
                Ok(Survey { project, differences, not_built })
            }
            Err(SurveyError::Project(ProjectError::Compile(mut errors))) => {
                let module = errors.first().and_then(|error| project.module_of(&error.file));
                let problem = self.build_failure.take().or_else(|| module?.problem.clone());
                let file = BUILD_FILES.iter().map(|name| engine.root.join(name)).find(|file| file.is_file());
                if let Some((problem, file)) = problem.zip(file) {
                    let message = format!("The other errors may follow from this: {problem}");
                    errors.insert(errors.len().min(1), Diagnostic { file, line: 1, column: 1, message });
                }
                Err(ProjectError::Compile(errors).into())
            }
            Err(error) => Err(error),
        }
    }

    /// A JVM keeps the libraries that it started with, so new code may be running against other ones than its build's.
    async fn edited_build(
        &self,
        engine: &Engine,
        connection: &Connection,
        project: &Project,
    ) -> Result<Option<Standing>, ToolError> {
        let (asked, since) = (project.clone(), started(connection));
        let Some(file) = work::blocking(move || asked.build_file_saved_since(since)).await? else { return Ok(None) };
        let held = connection.ledger.lock().modules.clone();
        let modules = match &self.compiler {
            Some(compiler) => compiler.build.modules(project),
            None => project.modules().iter().filter(|module| held.is_empty() || held.contains(&module.name)).collect(),
        };
        let problem = modules.iter().find_map(|module| module.problem.as_ref()).or(self.build_failure.as_ref());
        let detail = match problem {
            Some(problem) => format!("the build fails, so what that changed is not known: {problem}"),
            None if !project.is_resolved() => "the JVM keeps the libraries that it had until a restart.".into(),
            None => {
                let jars = modules.iter().filter(|module| !module.is_test).flat_map(|module| &module.runtime.jars);
                let mut missing = missing_jars(jars, &crate::remote::own_class_path(connection).await?);
                if missing.is_empty() {
                    return Ok(None);
                }
                let more = if missing.len() > MAX_FILES_NAMED { " and more" } else { "" };
                missing.truncate(MAX_FILES_NAMED);
                format!("the JVM lacks {}{more} until a restart.", missing.join(", "))
            }
        };
        let message = format!("{} was saved after the JVM started, and {detail}", engine.shown(&file));
        let standing = Standing::new(CaveatKind::NotBuilt, "the build", detail, message);
        Ok(Some(if problem.is_some() { standing.until_built() } else { standing }))
    }

    async fn take_output(
        &mut self,
        engine: &Engine,
        connection: &Connection,
        project: &Project,
    ) -> Result<Found, SurveyError> {
        self.settled.recheck(connection).await;
        let (class_path, project) = (target::class_path(connection).await?, project.clone());
        connection.ledger.lock().modules = project.modules_on(&class_path).iter().map(|it| it.name.clone()).collect();
        let mut output = mem::take(&mut self.output);
        let built;
        (built, self.output) = work::blocking(move || (output.all(&project, &class_path), output)).await?;
        let built = built?;
        if built.classes.is_empty() {
            let message = format!("No class files of {} were found, so nothing was swapped.", engine.root.display());
            let hint = "Build the project first, or leave compileBeforeReload out to have Hotproof compile its Java.";
            return Err(ToolError::new(ErrorCode::HotswapCompileFailed, message).hint(hint).into());
        }
        let (classes, not_built) = usable(built, engine, connection);
        let differences = self.differences(connection, &classes).await?;
        if !classes.is_empty()
            && differences.iter().filter(|it| it.state == ClassState::Absent).count() == classes.len()
        {
            return Err(settings::mismatch(engine, connection).into());
        }
        Ok((differences, not_built))
    }

    async fn compile(
        &mut self,
        engine: &Engine,
        connection: &Connection,
        project: &Project,
    ) -> Result<Found, SurveyError> {
        let mut differences = match &mut self.compiler {
            Some(compiler) => {
                let (classes, ()) = tokio::join!(compiler.build.refresh(project), self.settled.recheck(connection));
                self.differences(connection, &*classes?).await?
            }
            None => {
                self.settled.recheck(connection).await;
                let listed = project.clone();
                let sources =
                    work::blocking(move || Ok::<_, ProjectError>([listed.sources()?, listed.test_sources()?].concat()));
                match sources.await?? {
                    sources if sources.is_empty() => Vec::new(),
                    sources => {
                        let likely = settings::likely(engine, connection, project, sources).await?;
                        self.choose_compiler(engine, connection, project, likely).await?
                    }
                }
            }
        };
        let build = self.compiler.as_ref().map(|compiler| &compiler.build);
        let modules = build.map(|build| build.modules(project)).unwrap_or_default();
        let descriptors =
            modules.iter().flat_map(|module| &module.source_roots).map(|root| root.join("module-info.java"));
        let mut not_built: Vec<Standing> =
            descriptors.filter_map(|file| edited_descriptor(&file, engine, connection)).collect();

        // Kotlin and the like come from the user's build, even here.
        let class_path = match build {
            Some(build) => build.settings().class_path.clone(),
            None => target::class_path(connection).await?,
        };
        let names: Vec<String> = modules.iter().map(|module| module.name.clone()).collect();
        let running = project.modules_on(&class_path).into_iter().map(|module| module.name.clone());
        connection.ledger.lock().modules = names.iter().cloned().chain(running).collect();
        let (mut output, project) = (mem::take(&mut self.output), project.clone());
        let built;
        (built, self.output) =
            work::blocking(move || (output.of_other_languages(&project, &names, &class_path), output)).await?;
        let built = built?;
        if self.compiler.is_none() && built.classes.is_empty() {
            let message = format!("There are no Java sources in {}.", engine.root.display());
            let hint = "Pass the folder of the program's sources as projectPath, or as --project.";
            return Err(ToolError::new(ErrorCode::NoProject, message).hint(hint).into());
        }
        let (classes, behind) = usable(built, engine, connection);
        not_built.extend(behind);
        if !classes.is_empty() {
            differences.retain(|known| !classes.contains_key(&known.name));
            differences.extend(self.differences(connection, &classes).await?);
        }
        Ok((differences, not_built))
    }

    /// Compilers of different JDKs write different code for the same source, and a program need not run on the one
    /// that built it. The compiler that leaves the least to swap is the one.
    async fn choose_compiler(
        &mut self,
        engine: &Engine,
        connection: &Connection,
        project: &Project,
        likely: settings::Likely,
    ) -> Result<Vec<Difference>, SurveyError> {
        let mut best: Option<(usize, Workbench, Vec<Difference>)> = None;
        let mut first_error = None;
        for settings in likely.settings {
            let folder = engine.scratch()?;
            let mut build = Build::new(settings, folder.path());
            likely.formats.iter().for_each(|(module, format)| build.set_format(module, *format));
            let classes = match build.refresh(project).await {
                Ok(classes) => classes,
                Err(error @ ProjectError::Compile(_)) if best.is_none() => return Err(error.into()),
                // An annotation processor may not know this JDK yet.
                Err(error) => {
                    first_error.get_or_insert(error);
                    continue;
                }
            };
            let compiler = Some(Compiler { build, _folder: folder });
            let mut bench = Workbench { compiler, remembered: self.remembered.clone(), ..Workbench::default() };
            let differences = bench.differences(connection, &classes).await?;
            let known = differences.iter().filter(|it| it.old.is_some());
            let size = known
                .map(|it| 1 + it.refusals().len() + it.methods.iter().map(|it| it.changes.len()).sum::<usize>())
                .sum();
            if best.as_ref().is_none_or(|(least, ..)| size < *least) {
                best = Some((size, bench, differences));
            }
            if size == 0 {
                break;
            }
        }
        let version = connection.jvm.java_version;
        let no_jdk = || ProjectError::NoJdk(format!("No JDK was found that compiles for this Java {version} JVM"));
        let (_, bench, differences) = best.ok_or_else(|| first_error.unwrap_or_else(no_jdk))?;
        (self.compiler, self.settled, self.remembered) = (bench.compiler, bench.settled, bench.remembered);
        Ok(differences)
    }
}

/// The file names of the libraries that a class path has in none of the wanted versions. Modules may each want another.
fn missing_jars<'a>(wanted: impl Iterator<Item = &'a PathBuf>, class_path: &[String]) -> Vec<String> {
    let held: HashSet<&OsStr> = class_path.iter().filter_map(|entry| Path::new(entry).file_name()).collect();
    let mut libraries = BTreeMap::<&str, Vec<&str>>::new();
    for name in wanted.filter_map(|jar| jar.file_name()?.to_str()) {
        let version = name.as_bytes().windows(2).position(|pair| pair[0] == b'-' && pair[1].is_ascii_digit());
        libraries.entry(&name[..version.unwrap_or(name.len())]).or_default().push(name);
    }
    libraries.retain(|library, _| !NOT_PACKAGED.iter().any(|part| library.contains(part)));
    let missing = libraries.into_values().filter(|names| !names.iter().any(|name| held.contains(OsStr::new(name))));
    missing.map(|names| names[0].to_owned()).collect()
}

fn started(connection: &Connection) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(connection.jvm.started_at.0)
}

/// The classes that are worth swapping, and a caveat for each source that the build has not caught up with.
fn usable(
    Built { mut classes, mut behind }: Built,
    engine: &Engine,
    connection: &Connection,
) -> (Classes, Vec<Standing>) {
    let started = started(connection);
    // An outdated class file from before the JVM started could only take it back to older code.
    let ancient = behind.iter().filter(|it| it.built.is_some_and(|built| built < started));
    let ancient: HashSet<&PathBuf> = ancient.map(|it| &it.source).collect();
    classes.retain(|_, class| !ancient.contains(&class.source));

    behind.retain(|it| it.built.is_some() || it.saved > started);
    behind.sort_by_key(|it| std::cmp::Reverse(it.saved));
    let caveat = |it: &hotproof_project::Behind| {
        let file = engine.shown(&it.source);
        let state = if it.built.is_some() { "is newer than its class files" } else { "has no class files" };
        let message = format!("{file} {state}, so its latest edit was not swapped. Build the project and reload.");
        Standing::new(CaveatKind::NotBuilt, &file, format!("{:?}", it.saved), message).until_built()
    };
    let mut caveats: Vec<Standing> = behind.iter().take(MAX_FILES_NAMED).map(caveat).collect();
    if let Some(more) = behind.len().checked_sub(MAX_FILES_NAMED).filter(|more| *more > 0) {
        let message = format!("{more} more sources are newer than their class files.");
        caveats.push(Standing::new(CaveatKind::NotBuilt, "", more.to_string(), message).until_built());
    }
    (classes, caveats)
}

fn edited_descriptor(file: &Path, engine: &Engine, connection: &Connection) -> Option<Standing> {
    let saved = fs::metadata(file).and_then(|it| it.modified()).ok().filter(|saved| *saved > started(connection))?;
    let file = engine.shown(file);
    let message =
        format!("{file} was saved after the JVM started, which keeps its modules as they were until a restart.");
    Some(Standing::new(CaveatKind::NotBuilt, &file, format!("{saved:?}"), message))
}

/// The build may offer a library that the JVM was started without, and code that uses it would fail when it runs.
pub async fn refuse_missing_libraries(connection: &Connection, classes: &[Difference]) -> Result<(), ToolError> {
    if connection.agent().is_none() {
        return Ok(());
    }
    let mut wanted = Vec::new();
    for class in classes {
        let references = &class.new.references;
        // A class also names the nested annotations that it carries, and their outer classes, which need not exist.
        let is_nest = |name: &str| {
            name.contains('$')
                || references.iter().any(|it| it.strip_prefix(name).is_some_and(|rest| rest.starts_with('$')))
        };
        let is_known = |name: &String| class.old.as_ref().is_some_and(|old| old.references.contains(name));
        let is_own = |name: &String| classes.iter().any(|other| other.name == *name);
        let added = references.iter().filter(|name| !name.starts_with("java.") && !name.contains(['[', ';']));
        wanted.extend(
            added
                .filter(|name| !is_known(name) && !is_own(name) && !is_nest(name))
                .map(|name| (name.clone(), &class.name)),
        );
    }
    if wanted.is_empty() {
        return Ok(());
    }
    let names: Vec<String> = wanted.iter().map(|(name, _)| name.clone()).collect();
    let reports = target::read_classes(connection, &names).await?;
    let Some((_, (missing, user))) = reports.iter().zip(&wanted).find(|(report, _)| report.state == ClassState::Absent)
    else {
        return Ok(());
    };
    let message = format!("{user} now uses {missing}, which is not on this JVM's class path, so nothing was swapped.");
    Err(ToolError::new(ErrorCode::HotswapClassStructureChanged, message)
        .hint("A new dependency takes a restart of the program."))
}
