//! The compiler helper: a JVM that keeps javac warm.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs, io, mem,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use itertools::{EitherOrBoth, Itertools};
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, Command},
    time::{error::Elapsed, timeout},
};

use super::{
    Classes, CompiledClass,
    wire::{Message, Replies, garbled},
    workshop::Reader,
};
use crate::{
    Diagnostic, ProjectError,
    error::{At, Result},
    jdk::Jdk,
    layout::{ClassPath, Source},
    process::background,
};

const JAR: &[u8] = include_bytes!(env!("HOTPROOF_COMPILER_JAR"));
const FIND: u32 = 0x4850_0001;
pub(super) const COMPILE: u32 = 0x4850_0002;
const DEADLINE: Duration = Duration::from_secs(600);
const LAST_WORDS_DEADLINE: Duration = Duration::from_secs(5);
const LAST_WORDS_BYTES: u64 = 2000;
const JVM_OPTIONS: [&str; 9] = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    // Standard output carries the replies alone.
    "-Xlog:disable",
    "-XX:+DisplayVMOutputToStderr",
    // This keeps it out of lists of JVMs to attach to.
    "-XX:-UsePerfData",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Xms64m",
    "-Xss16m",
    "-Duser.language=en",
];

pub(super) struct Job<'a> {
    pub options: &'a [String],
    pub generated: Vec<String>,
    pub class_folders: Vec<PathBuf>,
    /// They come after the target's class path.
    pub libraries: Vec<PathBuf>,
    pub processor_path: Vec<PathBuf>,
    pub processor_names: &'a [String],
    pub processor_revision: String,
    pub generated_folder: &'a Path,
    /// The project's modules that a `module-info.java` may require, each with its place on disk.
    pub modules: Vec<(String, PathBuf)>,
    /// The classes of the sources that are not in this job, in name order.
    pub classes: Vec<(&'a String, &'a CompiledClass)>,
    pub sources: Vec<&'a Source>,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub classes: Classes,
    /// The annotations at which the processors may write files, as `a.B`, `a.*` or `*`.
    pub triggers: Vec<String>,
    pub module_path: ClassPath,
}

/// Why an exchange broke off. The helper is of no use afterwards.
pub(super) enum Failure {
    Ended(String),
    TimedOut,
}

impl From<Failure> for ProjectError {
    fn from(failure: Failure) -> ProjectError {
        ProjectError::Compiler(match failure {
            Failure::Ended(words) => format!("its JVM ended. Try again, or set JAVA_HOME to another JDK.\n{words}"),
            Failure::TimedOut => format!("it took over {} seconds. Open a smaller module.", DEADLINE.as_secs()),
        })
    }
}

pub(super) struct Helper {
    child: Child,
    requests: ChildStdin,
    replies: Replies,
    /// What goes before the first request.
    opening: Message,
    /// The project classes that the JVM holds.
    held: BTreeMap<String, Arc<[u8]>>,
    /// The top-level classes that it knows to have sources.
    declared: BTreeSet<String>,
    scratch: Arc<TempDir>,
}

impl Helper {
    pub fn start(jdk: &Jdk, class_path: &[String], scratch: Arc<TempDir>) -> Result<Helper> {
        let (jar, log) = (scratch.path().join("hotproof-compiler.jar"), error_log(&scratch));
        fs::write(&jar, JAR).at(&jar)?;
        let mut child = Command::from(background(jdk.java()))
            .args(JVM_OPTIONS)
            .args(["-cp", "hotproof-compiler.jar", "dev.hotproof.compiler.Main"])
            .current_dir(scratch.path())
            // These are meant for the user's programs, and may start an agent or open a port.
            .env_remove("JAVA_TOOL_OPTIONS")
            .env_remove("JDK_JAVA_OPTIONS")
            .env_remove("_JAVA_OPTIONS")
            // MCP clients start us with no locale, in which Java on Linux cannot open a path that is not ASCII.
            .env("LC_ALL", "C.UTF-8")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(&log).at(&log)?)
            .kill_on_drop(true)
            .spawn()
            .at(&jdk.java())?;
        let requests = child.stdin.take().expect("standard input is piped");
        let replies = Replies(BufReader::new(child.stdout.take().expect("standard output is piped")));
        let mut opening = Message::default();
        opening.bytes(&*scratch.path().to_string_lossy());
        opening.texts(class_path);
        Ok(Helper { child, requests, replies, opening, held: BTreeMap::new(), declared: BTreeSet::new(), scratch })
    }

    /// Those of the top-level classes that are on the class path.
    pub async fn find(&mut self, classes: &[String]) -> std::result::Result<HashSet<String>, Failure> {
        let mut request = Message::default();
        request.texts(classes);
        let exchange = async {
            self.send(FIND, request).await?;
            Ok(self.replies.texts().await?.into_iter().collect())
        };
        let outcome = timeout(DEADLINE, exchange).await;
        self.explain(outcome).await
    }

    /// The inner result is javac's verdict on the sources.
    pub async fn compile(
        &mut self,
        job: &Job<'_>,
        declared: &BTreeSet<String>,
    ) -> std::result::Result<Result<Outcome>, Failure> {
        let request = self.compile_request(job, declared);
        let exchange = async {
            self.send(COMPILE, request).await?;
            self.read_compiled(job).await
        };
        let outcome = timeout(DEADLINE, exchange).await;
        self.explain(outcome).await
    }

    pub async fn exchange<T>(
        &mut self,
        code: u32,
        request: Message,
        read: Reader<T>,
        deadline: Duration,
    ) -> std::result::Result<T, Failure> {
        let exchange = async {
            self.send(code, request).await?;
            read(&mut self.replies).await
        };
        let outcome = timeout(deadline, exchange).await;
        self.explain(outcome).await
    }

    fn compile_request(&mut self, job: &Job<'_>, declared: &BTreeSet<String>) -> Message {
        let mut request = Message::default();
        request.texts(job.options);
        self.update_declared(declared, &mut request);
        request.texts(&job.generated);
        request.paths(job.class_folders.iter());
        request.paths(job.libraries.iter());
        request.paths(job.processor_path.iter());
        request.texts(job.processor_names);
        request.bytes(&job.processor_revision);
        request.bytes(&*job.generated_folder.to_string_lossy());
        request.paths(job.modules.iter().map(|(_, place)| place));
        self.update_held(&job.classes, &mut request);
        request.number(job.sources.len());
        for source in &job.sources {
            request.bytes(&*source.path.to_string_lossy());
            request.bytes(&source.encoding);
            request.bytes(&source.bytes);
        }
        request
    }

    fn update_declared(&mut self, declared: &BTreeSet<String>, request: &mut Message) {
        let differing = self.declared.symmetric_difference(declared).cloned();
        let (new, gone): (Vec<_>, Vec<_>) = differing.partition(|name| declared.contains(name));
        request.texts(&gone);
        request.texts(&new);
        gone.iter().for_each(|name| drop(self.declared.take(name)));
        self.declared.extend(new);
    }

    fn update_held(&mut self, classes: &[(&String, &CompiledClass)], request: &mut Message) {
        let (mut gone, mut new) = (Vec::new(), Vec::new());
        for pair in self.held.iter().merge_join_by(classes, |(held, _), (name, _)| held.cmp(name)) {
            match pair {
                EitherOrBoth::Both((_, held), (_, class)) if Arc::ptr_eq(held, &class.bytes) => {}
                EitherOrBoth::Both(_, class) | EitherOrBoth::Right(class) => new.push(*class),
                EitherOrBoth::Left((name, _)) => gone.push(name.clone()),
            }
        }
        request.texts(&gone);
        gone.iter().for_each(|name| drop(self.held.remove(name)));
        request.number(new.len());
        for (name, class) in new {
            request.bytes(name);
            request.bytes(&class.bytes);
            self.held.insert(name.clone(), class.bytes.clone());
        }
    }

    /// Sends a request, and waits for the start of its reply.
    async fn send(&mut self, code: u32, request: Message) -> io::Result<()> {
        for part in [&mem::take(&mut self.opening).0[..], &code.to_be_bytes(), &request.0] {
            self.requests.write_all(part).await?;
        }
        self.requests.flush().await?;
        if self.replies.number().await? == code { Ok(()) } else { Err(garbled()) }
    }

    async fn read_compiled(&mut self, job: &Job<'_>) -> io::Result<Result<Outcome>> {
        let replies = &mut self.replies;
        let mut sources: Vec<PathBuf> = job.sources.iter().map(|source| source.path.clone()).collect();
        sources.extend(replies.texts().await?.into_iter().map(PathBuf::from));
        let path = |index: u32| sources.get(index as usize).cloned();
        let (triggers, mut module_path) = (replies.texts().await?, ClassPath::default());
        for entry in replies.texts().await?.into_iter().map(PathBuf::from) {
            match job.modules.iter().find(|(_, place)| *place == entry) {
                Some((name, _)) => module_path.modules.push(name.clone()),
                None => module_path.jars.push(entry),
            }
        }
        let (mut diagnostics, mut general) = (Vec::new(), Vec::new());
        for _ in 0..replies.number().await? {
            let (index, line, column) = (replies.number().await?, replies.number().await?, replies.number().await?);
            let message = replies.text().await?;
            match path(index) {
                Some(file) => diagnostics.push(Diagnostic { file, line, column, message }),
                None => general.push(message),
            }
        }
        let mut classes = Classes::new();
        for _ in 0..replies.number().await? {
            // A processor can write a class with no source.
            let source = path(replies.number().await?).unwrap_or_else(|| job.generated_folder.to_owned());
            classes.insert(replies.text().await?, CompiledClass { bytes: replies.bytes().await?.into(), source });
        }
        Ok(match (diagnostics.is_empty(), general.is_empty()) {
            (true, true) => Ok(Outcome { classes, triggers, module_path }),
            (true, false) => Err(ProjectError::Compiler(general.join("\n"))),
            (false, _) => Err(ProjectError::Compile(diagnostics)),
        })
    }

    async fn explain<T>(
        &mut self,
        outcome: std::result::Result<io::Result<T>, Elapsed>,
    ) -> std::result::Result<T, Failure> {
        let cause = match outcome.map_err(|_| Failure::TimedOut)? {
            Ok(value) => return Ok(value),
            Err(cause) => cause,
        };
        let status = timeout(LAST_WORDS_DEADLINE, self.child.wait()).await;
        let mut words = Vec::new();
        if let Ok(log) = tokio::fs::File::open(error_log(&self.scratch)).await {
            let _ = log.take(LAST_WORDS_BYTES).read_to_end(&mut words).await;
        }
        let ending = status.ok().and_then(io::Result::ok).map_or(cause.to_string(), |status| status.to_string());
        Err(Failure::Ended(format!("{ending}\n{}", String::from_utf8_lossy(&words)).trim_end().to_owned()))
    }
}

fn error_log(scratch: &TempDir) -> PathBuf {
    scratch.path().join("errors.log")
}
