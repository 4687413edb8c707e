//! Starting a run configuration with both channels connected.

mod configurations;
mod console;
mod control;
mod ports;
mod program;

use std::{path::PathBuf, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use hotproof_api::{
    Caller, ConnectionId, ErrorCode, ToolError,
    launch::{LaunchInput, Launched, ProgramState},
};
use hotproof_debugger::{Debugger, Listener};
use hotproof_project::{LaunchPlan, RunConfiguration, RunKind};

use crate::{
    Engine,
    agent::{self, Endpoint, messages::Spring},
    connection::{
        Connection,
        attach::{self, Local},
        debugger_error,
    },
    testing, work,
};
pub use configurations::{configurations, list, named, shown_module};
pub use control::{control, let_go, read_console, restart, stop};
use ports::Ports;
pub use program::{Program, Programs};

const AGENT_POLL: Duration = Duration::from_millis(10);
/// How long a program with no sign of readiness is watched for failing at once.
const FIRST_MOMENT: Duration = Duration::from_millis(250);

/// Work on a new JVM that is connected, and whose `main` has not begun.
pub type BeforeMain = Box<dyn FnOnce(Arc<Connection>) -> BoxFuture<'static, ()> + Send>;

/// A program that is built, and has not started.
struct Built {
    configuration: RunConfiguration,
    plan: LaunchPlan,
    ports: Ports,
    before_main: Option<BeforeMain>,
}

/// A JVM that waits at its start for its debugger.
pub struct Spawned {
    pub program: Arc<Program>,
    pub debugger: Debugger,
}

struct Started {
    connection: Arc<Connection>,
    program: Arc<Program>,
    state: ProgramState,
}

/// Where Hotproof keeps what it builds of this project.
pub fn work_dir(engine: &Engine) -> Result<PathBuf, ToolError> {
    work_dir_of(&engine.root, &engine.home)
}

pub fn work_dir_of(root: &std::path::Path, home: &std::path::Path) -> Result<PathBuf, ToolError> {
    let folder = home.join("projects").join(&work::sha256(root.as_os_str().as_encoded_bytes())[..16]);
    hotproof_api::backend::create_private_folder(&folder).map_err(|error| work::file_error(&folder, error))?;
    Ok(folder)
}

pub async fn execute(engine: &Engine, input: LaunchInput, caller: &Caller) -> Result<Launched, ToolError> {
    let all = configurations::with_tests(engine).await?;
    let configuration = configurations::choose(&all, Some(&input.configuration_name))?;
    let available_configuration_names = configurations::names(&all);
    if configuration.kind == RunKind::JUnit {
        if input.suspend == Some(true) {
            return Err(ToolError::invalid("A test has no main to suspend in. Set a breakpoint in it first."));
        }
        return Ok(Launched {
            available_configuration_names,
            ..testing::execute(engine, configuration, caller).await?
        });
    }
    let timeout = input.wait_millis.map_or(work::LONGEST_WAIT, |it| work::wait(Some(it)).min(work::LONGEST_WAIT));
    let built = build(engine, configuration, caller).await?;
    let started = run(engine, built, input.suspend == Some(true), timeout, caller).await?;
    Ok(Launched { available_configuration_names, ..started.describe() })
}

/// Builds and starts a program, and waits up to `timeout` for it to be ready.
pub async fn start(
    engine: &Engine,
    configuration: RunConfiguration,
    timeout: Duration,
    caller: &Caller,
) -> Result<(Arc<Connection>, Arc<Program>), ToolError> {
    let built = build(engine, configuration, caller).await?;
    match run(engine, built, false, timeout, caller).await? {
        Started { program, state: ProgramState::Ended, .. } => Err(program.early_end()),
        Started { connection, program, .. } => Ok((connection, program)),
    }
}

async fn build(engine: &Engine, configuration: RunConfiguration, caller: &Caller) -> Result<Built, ToolError> {
    if let Some(test) = configuration.test() {
        let message = format!("{} is a test, and no program to call into.", configuration.name);
        return Err(ToolError::invalid(message).hint(format!("Give run_and_invoke the test {test}.")));
    }
    let project = engine.project().await?;
    let plan = project.launch_plan(&configuration, &work_dir(engine)?, &|message| caller.progress(message)).await;
    let plan = plan.map_err(|error| ToolError::new(ErrorCode::LaunchFailed, error.to_string()))?;
    Ok(Built { ports: Ports::wanted(&project, &configuration), configuration, plan, before_main: None })
}

async fn run(
    engine: &Engine,
    mut built: Built,
    suspend: bool,
    timeout: Duration,
    caller: &Caller,
) -> Result<Started, ToolError> {
    let (engine, caller) = (engine.clone(), caller.clone());
    work::to_the_end(async move {
        caller.progress(&format!("Starting {}", built.configuration.name));
        let before_main = built.before_main.take();
        let Spawned { program, debugger } = spawn_built(&engine, built).await?;
        let connecting = async {
            // The agent must be connected before a breakpoint can stop the program: threads that start then are
            // suspended too.
            let _before_main = debugger.start_until(&program.configuration.main_class, work::DEFAULT_WAIT).await?;
            let connection = connect(&engine, &program, debugger, &caller).await?;
            if let Some(work) = before_main {
                work(connection.clone()).await;
            }
            if let Some(seat) = engine.debugging.of(&connection.id).filter(|_| suspend) {
                seat.desk.stop_once_in(&program.configuration.main_class, "main", caller.client).await?;
            }
            Ok(connection)
        };
        let connection = program.unless_it_ends(connecting).await?;
        let mut state = work::with_heartbeat(&caller, ready(&engine, &connection, &program, suspend, timeout)).await;
        if (state == ProgramState::Ended || !connection.is_active()) && program.ends_soon().await {
            state = ProgramState::Ended;
        }
        match program.exit() {
            Some(exit) if !exit.is_success => Err(program.early_end()),
            _ => Ok(Started { connection, program, state }),
        }
    })
    .await
}

/// Starts a JVM that needs no port of its own.
pub async fn spawn(engine: &Engine, configuration: RunConfiguration, plan: LaunchPlan) -> Result<Spawned, ToolError> {
    spawn_built(engine, Built { configuration, plan, ports: Ports::default(), before_main: None }).await
}

async fn spawn_built(engine: &Engine, built: Built) -> Result<Spawned, ToolError> {
    let Built { configuration, plan, ports, .. } = built;
    if let Some(folder) = configuration.working_dir.as_ref().filter(|folder| !folder.is_dir()) {
        let _ = std::fs::remove_dir_all(&plan.folder);
        let message = format!("{} is to run in {}, which is no folder.", configuration.name, folder.display());
        return Err(ToolError::new(ErrorCode::LaunchFailed, message));
    }
    let failed = |error| debugger_error(error, ErrorCode::LaunchFailed);
    let listener = Listener::bind().await.map_err(failed)?;
    let options = [listener.jvm_option(), agent::agent_option(&engine.home)?];
    let program = engine.programs.start(plan, configuration, ports, &options, &work_dir(engine)?)?;
    Endpoint::forget(program.pid, &engine.home);
    let debugger = program.unless_it_ends(async { listener.accept(work::DEFAULT_WAIT).await.map_err(failed) }).await?;
    Ok(Spawned { program, debugger })
}

/// Joins the debugger of a JVM that has been let past its start to its agent.
pub async fn connect(
    engine: &Engine,
    program: &Program,
    debugger: Debugger,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    let agent_listens = async {
        while Endpoint::of(program.pid, &engine.home).is_none() {
            tokio::time::sleep(AGENT_POLL).await;
        }
    };
    // If it never does, connecting loads it again and gives the reason.
    let _ = tokio::time::timeout(work::DEFAULT_WAIT, agent_listens).await;
    if let Some(seat) = engine.debugging.waiting(caller.client) {
        seat.desk.follow_sources().await;
    }
    let configuration = Some(program.configuration.name.clone());
    let target = Local { pid: program.pid, configuration, debugger: Some(debugger), ..Local::default() };
    let connection = attach::local(engine, target, work::DEFAULT_WAIT, caller).await?;
    program.connection.get_or_init(|| connection.id.clone());
    Ok(connection)
}

async fn ready(
    engine: &Engine,
    connection: &Connection,
    program: &Program,
    suspend: bool,
    timeout: Duration,
) -> ProgramState {
    let stopped = async { connection.debugger().ok()?.session.stopped().await.ok() };
    let is_ready = async {
        match (&program.configuration.ready_when, program.configuration.kind) {
            (Some(text), _) => program.console.shows(text).await,
            (None, RunKind::SpringBoot) => {}
            (None, _) => tokio::time::sleep(FIRST_MOMENT).await,
        }
        let waiting: fn(Spring) -> bool = match program.configuration.kind {
            RunKind::SpringBoot => |spring| spring != Spring::Ready,
            _ => |spring| spring == Spring::Starting,
        };
        connection.wait_for_spring(engine, timeout, waiting).await.then_some(())
    };
    tokio::select! {
        biased;
        () = program.ended() => ProgramState::Ended,
        Some(()) = stopped => ProgramState::Suspended,
        Some(()) = is_ready, if !suspend => ProgramState::Ready,
        () = tokio::time::sleep(timeout) => ProgramState::Starting,
    }
}

impl Program {
    /// Carries out a step of a launch. A program for which it fails is stopped.
    pub async fn unless_it_ends<T>(&self, step: impl Future<Output = Result<T, ToolError>>) -> Result<T, ToolError> {
        let outcome = tokio::select! {
            outcome = step => outcome,
            () = self.ended() => return Err(self.early_end()),
        };
        if outcome.is_err() {
            if self.ends_soon().await {
                return Err(self.early_end());
            }
            self.stop().await;
        }
        outcome
    }
}

impl Started {
    fn describe(&self) -> Launched {
        let (view, Program { configuration, ports, .. }) = (self.connection.describe(), &*self.program);
        let name = &configuration.name;
        let mut message = match (self.state, view.web_port) {
            (ProgramState::Suspended, _) => {
                format!("{name} is connected, and is stopped. jdwp_resume_until_event returns the stop.")
            }
            (ProgramState::Starting, _) => format!("{name} is connected, but is still starting."),
            (ProgramState::Ended, _) => format!("{name} ran to its end. read_program_console has what it printed."),
            (ProgramState::Ready, Some(port)) => {
                format!("{name} is running and connected, and serves HTTP on port {port}.")
            }
            (ProgramState::Ready, None) => format!("{name} is running and connected."),
        };
        let has_no_server = self.state == ProgramState::Ready && view.web_port.is_none();
        if let Some(port) = ports.displaced.filter(|_| !has_no_server) {
            message.push_str(&format!(" Its own port, {port}, is taken."));
        }
        message.extend(ports.free.map(|port| format!(" Its free port is {port}.")));
        let launched = launched(configuration, &self.program, view.connection_id, self.state, message);
        Launched { web_port: view.web_port.or(ports.free), ..launched }
    }
}

pub fn launched(
    configuration: &RunConfiguration,
    program: &Program,
    connection_id: ConnectionId,
    state: ProgramState,
    message: String,
) -> Launched {
    Launched {
        configuration_name: configuration.name.clone(),
        executor_id: "Debug".into(),
        auto_attach_enabled: true,
        requires_manual_attach: false,
        next_action: "LIST_DEBUG_TOOLS_CONNECTIONS".into(),
        expected_main_class_name: configuration.main_class.clone(),
        expected_module_name: shown_module(&configuration.module),
        message,
        available_configuration_names: Vec::new(),
        connection_id,
        pid: program.pid.to_string(),
        web_port: None,
        console_file: program.console.file.to_string_lossy().into_owned(),
        state,
        test: None,
    }
}
