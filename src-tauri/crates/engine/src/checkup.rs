//! Checks of the JDK, a project and its JVMs. They need no backend, and neither attach to a JVM nor signal it.

use std::{env, io::Write, path::Path};

use hotproof_api::{ToolError, backend};
use hotproof_host::{DebugAgent, Examined};
use hotproof_project::{Jdk, Project, RunConfiguration, RunKind, compiler_homes, feature_release};
use serde::Serialize;

use crate::{connection::overview, launch, settings::Settings, work::plural};

const OLDEST_JAVA: u16 = 8;
const DEBUG_OPTION: &str = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
const GET_A_JDK: &str = "and set JAVA_HOME to it or put its bin folder on the PATH.";

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Health {
    Good,
    /// Some of Hotproof will not work, or something is unsafe.
    Warning,
    /// No edit can be proven.
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    pub subject: &'static str,
    pub health: Health,
    pub message: String,
    /// Null where nothing is wrong, or where the message says what to do.
    pub fix: Option<String>,
}

impl Finding {
    fn new(subject: &'static str, health: Health, message: impl ToString) -> Finding {
        Finding { subject, health, message: message.to_string(), fix: None }
    }

    fn fix(self, fix: impl Into<String>) -> Finding {
        Finding { fix: Some(fix.into()), ..self }
    }
}

pub struct Checkup<'a> {
    pub root: &'a Path,
    /// None for every JVM that runs the project.
    pub pid: Option<u32>,
    /// Whether Maven or Gradle may be run, and with them the project's code.
    pub runs_build: bool,
}

impl Checkup<'_> {
    pub async fn run(&self, progress: &(dyn Fn(&str) + Send + Sync)) -> Vec<Finding> {
        let mut found: Vec<_> = [Some(jdk()), java_home(), Some(own_folder())].into_iter().flatten().collect();
        let project = Project::open(self.root);
        match &project {
            Ok(project) => found.push(sources(project)),
            Err(error) => found.push(Finding::new("Project", Health::Problem, error)),
        }
        found.extend(
            Settings::read(self.root).err().map(|error| Finding::new("Project", Health::Warning, error.message)),
        );
        let project = project.ok();
        if let Some(command) = project.as_ref().and_then(Project::missing_build_command) {
            let message = format!("There is no `{command}` on the PATH, so Hotproof cannot launch programs or tests.");
            found.push(
                Finding::new("Build", Health::Warning, message).fix("Install it, or add its wrapper to the project."),
            );
        } else if let Some(project) = project.as_ref().filter(|_| self.runs_build) {
            found.extend(self.build(project, progress).await);
        }
        let configurations = project.and_then(|it| it.run_configurations().ok()).unwrap_or_default();
        let pids = self.pid.map_or_else(|| self.running(&configurations), |pid| vec![pid]);
        if pids.is_empty() {
            found.push(not_running(&configurations));
        }
        found.extend(pids.into_iter().flat_map(target));
        found
    }

    async fn build(&self, project: &Project, progress: &(dyn Fn(&str) + Send + Sync)) -> Vec<Finding> {
        let resolving = async {
            let resolved = project.resolve(&launch::work_dir_of(self.root, &backend::home()?)?, progress).await;
            resolved.map_err(|error| ToolError::invalid(error.to_string()))
        };
        let fix = "Mend the build until it works on its own. Until then, edits compile against the JVM's class path.";
        let warning = |message: String| Finding::new("Build", Health::Warning, message).fix(fix);
        let resolved = match resolving.await {
            Ok(resolved) => resolved,
            Err(error) => return vec![warning(error.message)],
        };
        let problems =
            resolved.modules().iter().filter_map(|it| Some(format!("{}: {}", it.name, it.problem.as_ref()?)));
        let mut found: Vec<_> = problems.map(warning).collect();
        if found.is_empty() {
            found.push(Finding::new("Build", Health::Good, "The libraries of every module were found."));
        }
        found
    }

    fn running(&self, configurations: &[RunConfiguration]) -> Vec<u32> {
        let mut jvms = hotproof_host::list_jvms();
        jvms.retain(|jvm| {
            configurations.iter().any(|it| it.main_class == jvm.main_class)
                || overview::runs_a_jar_under(jvm, self.root)
        });
        jvms.iter().map(|jvm| jvm.pid).collect()
    }
}

fn jdk() -> Finding {
    let compiler = compiler_homes(None, OLDEST_JAVA).first().and_then(|home| Jdk::at(home));
    let missing = match (compiler, Jdk::for_launch()) {
        (Some(Jdk { home, version }), _) => {
            return Finding::new("JDK", Health::Good, format!("JDK {version} is in {}.", home.display()));
        }
        (None, Some(Jdk { home, version })) => {
            format!("Java {version} in {} has no compiler that Hotproof can use.", home.display())
        }
        (None, None) => "There is no Java in JAVA_HOME or on the PATH.".into(),
    };
    Finding::new("JDK", Health::Problem, missing).fix(format!("Install a JDK, {OLDEST_JAVA} or later, {GET_A_JDK}"))
}

/// Hotproof passes over one that is wrong, but Maven and Gradle stop at it.
fn java_home() -> Option<Finding> {
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty() && Jdk::at(Path::new(home)).is_none())?;
    let wrong = Finding::new("JDK", Health::Warning, format!("JAVA_HOME is {}, which holds no Java.", home.display()));
    Some(wrong.fix("Set it to the folder that has a JDK's bin folder in it, or unset it."))
}

fn own_folder() -> Finding {
    let problem = |message: String| {
        Finding::new("Files", Health::Problem, message).fix("Set HOTPROOF_HOME to a folder that you can write to.")
    };
    let home = match backend::home() {
        Ok(home) => home,
        Err(error) => return problem(error.message),
    };
    match tempfile::tempfile_in(&home).and_then(|mut file| file.write_all(&[0; 1 << 16])) {
        Ok(()) => Finding::new("Files", Health::Good, format!("Hotproof keeps its files in {}.", home.display())),
        Err(error) => problem(format!("Nothing can be written in {}: {error}.", home.display())),
    }
}

fn sources(project: &Project) -> Finding {
    let root = project.root().display();
    match project.sources() {
        Ok(sources) if sources.is_empty() => Finding::new(
            "Project",
            Health::Problem,
            format!("There are no Java sources in {root}."),
        )
        .fix(
            "Name the project's folder with --project. Other languages are swapped by `hotproof verify --no-compile`.",
        ),
        Ok(sources) => {
            let files = plural(sources.len(), "source file", "source files");
            Finding::new("Project", Health::Good, format!("{} has {files}, in {root}.", project.name()))
        }
        Err(error) => Finding::new("Project", Health::Problem, error),
    }
}

fn not_running(configurations: &[RunConfiguration]) -> Finding {
    let start = match configurations.iter().find(|it| it.kind != RunKind::JUnit) {
        Some(program) => format!("Start the program, or give `hotproof verify` the option --start '{}'.", program.name),
        None => "Start the program.".into(),
    };
    Finding::new("JVM", Health::Warning, "No JVM on this machine runs this project.")
        .fix(format!("{start} --pid checks any JVM."))
}

fn target(pid: u32) -> Vec<Finding> {
    let Examined { jvm, debug_agent } = match hotproof_host::examine(pid) {
        Ok(examined) => examined,
        Err(error) => return vec![Finding::new("JVM", Health::Problem, error)],
    };
    let about = |health, what: &str| Finding::new("JVM", health, format!("{pid} ({}) {what}", jvm.main_class));
    let attachable = match jvm.java_version.as_deref().and_then(feature_release) {
        Some(version) if version < OLDEST_JAVA => about(Health::Problem, &format!("runs Java {version}."))
            .fix(format!("Run it on Java {OLDEST_JAVA} or later.")),
        Some(version) => about(Health::Good, &format!("runs Java {version}, and can be attached to.")),
        None => about(Health::Good, "can be attached to."),
    };
    let debugging = match debug_agent {
        DebugAgent::Listens { to_other_machines: false } => {
            about(Health::Good, "has a debug port, so breakpoints work.")
        }
        DebugAgent::Listens { to_other_machines: true } => about(
            Health::Warning,
            "has a debug port that is open to other machines. Whoever reaches it can run any code.",
        )
        .fix("Give the port as address=127.0.0.1:PORT."),
        DebugAgent::ConnectsOut => {
            about(Health::Warning, "belongs to the debugger that started it. Swaps and verdicts work.")
                .fix("If that is an IDE and you want Hotproof's breakpoints, start the program from Hotproof.")
        }
        DebugAgent::Absent => {
            about(Health::Warning, "has no debug port. Swaps and verdicts work, and breakpoints do not.")
                .fix(format!("Start it from Hotproof, or with {DEBUG_OPTION}"))
        }
    };
    vec![attachable, debugging]
}
