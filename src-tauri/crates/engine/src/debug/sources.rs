//! The source of one JVM's classes: from the project, from a sources jar, or from its JDK.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};
use hotproof_api::{Choice, EpochMillis, ErrorCode, ToolError};
use hotproof_debugger::{Compiler, SourceFile, Sources, nearest};
use hotproof_project::{Project, SourceIndex, SourceText};
use parking_lot::Mutex;

use super::{compiler::JvmCompiler, source_archive};
use crate::{Engine, connection::Connection, work};

/// A class that is not in the project makes it be listed again, at most this often.
const RELIST_INTERVAL: Duration = Duration::from_secs(2);
const MAX_CACHED: usize = 200;

pub struct JvmSources {
    this: Weak<JvmSources>,
    root: PathBuf,
    pub class_path: Vec<String>,
    java_home: Option<PathBuf>,
    /// None with no JVM.
    started_at: Option<EpochMillis>,
    state: Mutex<State>,
    compiler: JvmCompiler,
}

#[derive(Default)]
struct State {
    index: SourceIndex,
    listed_at: Option<Instant>,
    /// When a reload last found, or made, the JVM's code equal to the sources.
    reloaded_at: Option<EpochMillis>,
    /// Files whose edits a revert has taken out of the JVM since then.
    reverted: HashSet<PathBuf>,
    /// During a revert, the texts that the JVM goes back to.
    stand_ins: HashMap<PathBuf, String>,
    /// By path, with the time at which each was saved.
    project_files: HashMap<PathBuf, (u64, Arc<SourceText>)>,
    /// By their path in an archive.
    library_files: HashMap<String, Option<Arc<SourceFile>>>,
}

fn modified(path: &Path) -> Option<u64> {
    hotproof_api::EpochMillis::modified(path).map(|at| at.0)
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

impl JvmSources {
    pub fn new(
        engine: &Engine,
        class_path: Vec<String>,
        java_home: Option<PathBuf>,
        connection: Option<&Connection>,
    ) -> Arc<Self> {
        let started_at = connection.map(|connection| connection.jvm.started_at);
        let compiler = JvmCompiler::new(engine, connection.map(|connection| connection.id.clone()));
        let (root, state) = (engine.root.clone(), Mutex::default());
        Arc::new_cyclic(|this| Self { this: this.clone(), root, class_path, java_home, started_at, state, compiler })
    }

    pub fn set_current(&self, at: EpochMillis) {
        let mut state = self.state.lock();
        state.reloaded_at = Some(at);
        state.reverted.clear();
    }

    pub fn set_reverted(&self, files: impl Iterator<Item = PathBuf>) {
        self.state.lock().reverted.extend(files);
    }

    pub fn stand_in(&self, texts: HashMap<PathBuf, String>) {
        self.state.lock().stand_ins = texts;
    }

    pub async fn count(&self) -> Result<u32, ToolError> {
        self.off_thread(|sources, state| work::count(sources.listed(state, Duration::ZERO).paths().count())).await
    }

    async fn off_thread<T: Send + 'static>(
        &self,
        find: impl FnOnce(&Self, &mut State) -> T + Send + 'static,
    ) -> Result<T, ToolError> {
        let sources = self.this.upgrade().ok_or_else(|| ToolError::internal("The sources are no longer in use."))?;
        work::blocking(move || find(&sources, &mut sources.state.lock())).await
    }

    fn listed<'a>(&self, state: &'a mut State, max_age: Duration) -> &'a SourceIndex {
        if state.listed_at.is_none_or(|at| at.elapsed() >= max_age) {
            state.index = Project::open(&self.root).and_then(|project| project.source_index()).unwrap_or_default();
            state.listed_at = Some(Instant::now());
        }
        &state.index
    }

    fn read(&self, state: &mut State, path: &Path) -> Option<(u64, Arc<SourceText>)> {
        let saved_at = modified(path)?;
        if state.project_files.get(path).is_none_or(|known| known.0 != saved_at) {
            if state.project_files.len() >= MAX_CACHED {
                state.project_files.clear();
            }
            state.project_files.insert(path.to_owned(), (saved_at, state.index.read(path).ok()??.into()));
        }
        state.project_files.get(path).cloned()
    }

    fn project_file(&self, state: &mut State, path: &Path) -> Option<Arc<SourceFile>> {
        let (saved_at, source) = self.read(state, path)?;
        // A class file that is older than its source was built before the edit, whenever the JVM started.
        let class_file = source.classes.first().map(|name| format!("{}.class", name.replace('.', "/")));
        let built_at = class_file
            .and_then(|file| self.class_path.iter().find_map(|entry| modified(&Path::new(entry).join(&file))));
        let loaded_at = self.started_at.map(|at| built_at.map_or(at.0, |built_at| built_at.min(at.0)));
        let is_newer = state.reloaded_at.map(|at| at.0).or(loaded_at).is_some_and(|at| saved_at > at);
        let origin =
            path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let (text, is_newer) = match state.stand_ins.get(path) {
            Some(earlier) => (earlier.clone(), false),
            None => (source.text.clone(), is_newer || state.reverted.contains(path)),
        };
        Some(Arc::new(SourceFile { origin, text, classes: source.classes.clone(), is_newer }))
    }

    /// A class that is not named after its file is looked for among the files of its package's folders.
    fn in_project(
        &self,
        state: &mut State,
        outer: &str,
        file_name: &str,
        max_age: Duration,
    ) -> Option<Arc<SourceFile>> {
        let package = outer.rsplit_once('.').map_or("", |(package, _)| package);
        let (index, folder) = (self.listed(state, max_age), package.replace('.', "/"));
        let neighbours = index.paths().filter(|path| path.parent().is_some_and(|it| it.ends_with(&folder)));
        let mut candidates = index.named(file_name).to_vec();
        if candidates.len() > 1 {
            // Build output can hold copies of sources. Of several modules, the one that the JVM runs comes first.
            let class_file = format!("{}.class", outer.replace('.', "/"));
            let output = self.class_path.iter().map(Path::new).find(|entry| entry.join(&class_file).is_file());
            let shared = |path: &Path| output.map(|it| it.iter().zip(path).take_while(|(a, b)| a == b).count());
            let is_copy = |path: &Path| path.iter().any(|part| part == "target" || part == "build");
            candidates.sort_by_key(|path| (is_copy(path), Reverse(shared(path))));
        }
        candidates.extend(neighbours.take(MAX_CACHED).cloned());
        let declares =
            |path: &&PathBuf| self.read(state, path).is_some_and(|(_, it)| it.classes.iter().any(|name| name == outer));
        let path = candidates.iter().find(declares)?;
        self.project_file(state, path)
    }

    fn in_libraries(&self, inner_path: &str) -> Option<Arc<SourceFile>> {
        let jars = self
            .class_path
            .iter()
            .filter_map(|entry| Some(PathBuf::from(format!("{}-sources.jar", entry.strip_suffix(".jar")?))));
        let of_jdk =
            self.java_home.iter().flat_map(|home| ["lib/src.zip", "src.zip", "../src.zip"].map(|it| home.join(it)));
        jars.chain(of_jdk).find_map(|path| {
            let (name, bytes) = source_archive::find(&path, inner_path)?;
            let SourceText { text, classes, .. } = SourceText::decode(&bytes, None, name.rsplit('/').next()?);
            let origin = format!("{}!/{name}", path.file_name()?.to_string_lossy());
            Some(Arc::new(SourceFile { origin, text, classes, is_newer: false }))
        })
    }

    fn find_class(&self, state: &mut State, class_name: &str, file_name: Option<String>) -> Option<Arc<SourceFile>> {
        let outer = hotproof_debugger::top_level(class_name);
        let (package, simple) = outer.rsplit_once('.').unwrap_or(("", outer));
        let file_name = file_name.unwrap_or_else(|| format!("{simple}.java"));
        let inner_path = format!("{}/{file_name}", package.replace('.', "/")).trim_start_matches('/').to_owned();
        if let Some(found) = self.in_project(state, outer, &file_name, Duration::MAX) {
            return Some(found);
        }
        if state.library_files.len() >= MAX_CACHED {
            state.library_files.clear();
        }
        let in_library =
            state.library_files.entry(inner_path).or_insert_with_key(|path| self.in_libraries(path)).clone();
        in_library.or_else(|| self.in_project(state, outer, &file_name, RELIST_INTERVAL))
    }

    fn find_file(&self, state: &mut State, given: &str) -> Result<Arc<SourceFile>, ToolError> {
        let wanted = Path::new(&given.trim().trim_start_matches("./").replace('\\', "/")).with_extension("java");
        let exact = self.root.join(&wanted);
        let matches = |index: &SourceIndex| -> Vec<_> {
            let named = index.named(&format!("{}.java", stem(&wanted))).iter();
            named.filter(|it| it.ends_with(&wanted) && it.is_file()).cloned().collect()
        };
        let mut found = if exact.is_file() { vec![exact] } else { matches(self.listed(state, Duration::MAX)) };
        if found.is_empty() {
            found = matches(self.listed(state, Duration::ZERO));
        }
        let shown =
            |path: &PathBuf| Choice::named("file", path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy());
        let missing = |index: &SourceIndex| {
            let near = nearest(stem(&wanted), index.paths().map(|path| stem(path)));
            ToolError::new(ErrorCode::SourceNotFound, format!("The project has no readable file {given}."))
                .options(index.paths().filter(|path| near.contains(&stem(path))).take(10).map(shown))
        };
        match &found[..] {
            [] => Err(missing(&state.index)),
            [only] => self.project_file(state, only).ok_or_else(|| missing(&state.index)),
            several => Err(ToolError::invalid(format!("{} files match {given}.", several.len()))
                .options(several.iter().take(20).map(shown))),
        }
    }

    fn find_like(&self, state: &mut State, simple_name: &str) -> Vec<String> {
        let index = self.listed(state, RELIST_INTERVAL);
        let near = nearest(simple_name, index.paths().map(|path| stem(path)));
        let paths: Vec<_> = near.iter().flat_map(|name| index.named(&format!("{name}.java"))).cloned().collect();
        let qualified = |path: &PathBuf| {
            self.read(state, path)?.1.classes.iter().find(|it| it.rsplit('.').next() == Some(stem(path))).cloned()
        };
        paths.iter().filter_map(qualified).collect()
    }
}

impl Sources for JvmSources {
    fn compiler(&self) -> &dyn Compiler {
        &self.compiler
    }

    fn of_class<'a>(
        &'a self,
        class_name: &'a str,
        file_name: Option<&'a str>,
    ) -> BoxFuture<'a, Option<Arc<SourceFile>>> {
        let (class_name, file_name) = (class_name.to_owned(), file_name.map(str::to_owned));
        self.off_thread(move |sources, state| sources.find_class(state, &class_name, file_name))
            .map(|it| it.ok()?)
            .boxed()
    }

    fn of_file<'a>(&'a self, path: &'a str) -> BoxFuture<'a, Result<Arc<SourceFile>, ToolError>> {
        let path = path.to_owned();
        self.off_thread(move |sources, state| sources.find_file(state, &path)).map(|it| it?).boxed()
    }

    fn classes_like<'a>(&'a self, simple_name: &'a str) -> BoxFuture<'a, Vec<String>> {
        let name = simple_name.to_owned();
        self.off_thread(move |sources, state| sources.find_like(state, &name)).map(Result::unwrap_or_default).boxed()
    }
}
