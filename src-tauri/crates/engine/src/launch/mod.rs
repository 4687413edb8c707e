//! Run configurations, and starting one with both channels connected.

mod program;

use std::{sync::Arc, time::Duration};

use hotproof_api::{
    Caller, Choice, ErrorCode, ToolError,
    launch::{Configuration, ConfigurationFilter, ConfigurationList, Launched},
};
use hotproof_debugger::Listener;
use hotproof_project::{RunConfiguration, RunKind};

use crate::{
    Engine,
    agent::{self, Endpoint, messages::Spring},
    connection::{
        Connection,
        attach::{self, Local},
        debugger_error,
    },
    work,
};
use program::Program;
pub use program::Programs;

const AGENT_POLL: Duration = Duration::from_millis(20);

pub async fn configurations(engine: &Engine) -> Result<Vec<RunConfiguration>, ToolError> {
    let project = engine.project().await?;
    let found = work::blocking(move || project.run_configurations()).await?;
    found.map_err(|error| ToolError::new(ErrorCode::NoProject, error.to_string()))
}

pub async fn list(engine: &Engine, filter: ConfigurationFilter) -> Result<ConfigurationList, ToolError> {
    let describe = |configuration: RunConfiguration| {
        let (type_name, display_name) = match configuration.kind {
            RunKind::SpringBoot => ("SpringBootApplicationConfigurationType", "Spring Boot"),
            RunKind::Application => ("Application", "Application"),
        };
        Configuration {
            name: configuration.name,
            type_name: type_name.into(),
            type_display_name: display_name.into(),
            main_class_name: configuration.main_class,
            module_name: configuration.module,
            file: None,
            test: None,
            arguments: Vec::new(),
            jvm_options: Vec::new(),
            environment: Default::default(),
            profiles: Vec::new(),
            working_directory: None,
        }
    };
    let wanted = |it: &Configuration| {
        filter.module_name.as_ref().is_none_or(|module| *module == it.module_name)
            && filter.type_display_name.as_ref().is_none_or(|kind| *kind == it.type_display_name)
            && filter.main_class_name_contains.as_ref().is_none_or(|text| it.main_class_name.contains(text))
    };
    let configurations: Vec<_> = configurations(engine).await?.into_iter().map(describe).filter(wanted).collect();
    Ok(ConfigurationList { count: work::count(configurations.len()), configurations, notes: Vec::new() })
}

/// The configuration with this name; the error for none offers the others.
pub async fn named(engine: &Engine, name: Option<&str>) -> Result<RunConfiguration, ToolError> {
    let mut all = configurations(engine).await?;
    if let Some(found) = all.iter().position(|configuration| Some(configuration.name.as_str()) == name) {
        return Ok(all.swap_remove(found));
    }
    let message = match name {
        Some(name) => format!("There is no run configuration named {name}."),
        None => "runConfigurationName is needed to start a program.".into(),
    };
    Err(ToolError::invalid(message).options(all.into_iter().map(|it| Choice::named("runConfiguration", it.name))))
}

pub async fn execute(engine: &Engine, name: String, caller: &Caller) -> Result<Launched, ToolError> {
    let configuration = named(engine, Some(&name)).await?;
    let available_configuration_names = configurations(engine).await?.into_iter().map(|it| it.name).collect();
    let (connection, program) = start(engine, configuration.clone(), work::LONGEST_WAIT, caller).await?;
    let view = connection.describe();
    let message = match (view.spring_ready, view.web_port) {
        _ if connection.debugger().is_ok_and(|debugger| debugger.session.has_stops()) => {
            format!("{name} is connected, and has hit a breakpoint. jdwp_resume_until_event returns the stop.")
        }
        (Some(false), _) => format!("{name} is connected, but Spring is still starting."),
        (_, Some(port)) => format!("{name} is running and connected, and serves HTTP on port {port}."),
        _ => format!("{name} is running and connected."),
    };
    Ok(Launched {
        configuration_name: name,
        executor_id: "Debug".into(),
        auto_attach_enabled: true,
        requires_manual_attach: false,
        next_action: "LIST_DEBUG_TOOLS_CONNECTIONS".into(),
        expected_main_class_name: configuration.main_class,
        expected_module_name: configuration.module,
        message,
        available_configuration_names,
        connection_id: view.connection_id,
        pid: program.pid.to_string(),
        web_port: view.web_port,
        console_file: program.console.to_string_lossy().into_owned(),
        state: hotproof_api::launch::ProgramState::Ready,
        test: None,
    })
}

/// Builds and starts a program, and waits up to `timeout` for a Spring application to be ready.
pub async fn start(
    engine: &Engine,
    configuration: RunConfiguration,
    timeout: Duration,
    caller: &Caller,
) -> Result<(Arc<Connection>, Arc<Program>), ToolError> {
    let project = engine.project().await?;
    let work_dir = engine.home.join("projects").join(&work::sha256(engine.root.as_os_str().as_encoded_bytes())[..16]);
    std::fs::create_dir_all(&work_dir).map_err(|error| work::file_error(&work_dir, error))?;
    let plan = project.launch_plan(&configuration, &work_dir, &|message| caller.progress(message)).await;
    let plan = plan.map_err(|error| ToolError::new(ErrorCode::LaunchFailed, error.to_string()))?;

    let (engine, caller) = (engine.clone(), caller.clone());
    work::to_the_end(async move {
        caller.progress(&format!("Starting {}", configuration.name));
        let listener = Listener::bind().await.map_err(|error| debugger_error(error, ErrorCode::LaunchFailed))?;
        let options = [listener.jvm_option(), agent::agent_option(&engine.home)?];
        let program = engine.programs.start(plan, &options, &work_dir)?;
        Endpoint::forget(program.pid, &engine.home);
        let connected = tokio::select! {
            connected = connect(&engine, &program, listener, &configuration, timeout, &caller) => connected,
            () = program.ended() => return Err(program.early_end(&configuration.name)),
        };
        match connected {
            Ok(connection) if connection.is_active() => Ok((connection, program)),
            _ if program.ends_soon().await => Err(program.early_end(&configuration.name)),
            Ok(connection) => Ok((connection, program)),
            Err(error) => {
                program.stop().await;
                Err(error)
            }
        }
    })
    .await
}

async fn connect(
    engine: &Engine,
    program: &Program,
    listener: Listener,
    configuration: &RunConfiguration,
    timeout: Duration,
    caller: &Caller,
) -> Result<Arc<Connection>, ToolError> {
    let debugger =
        listener.accept(work::DEFAULT_WAIT).await.map_err(|it| debugger_error(it, ErrorCode::LaunchFailed))?;
    // The agent must be connected before a breakpoint can stop the program: threads that start then are suspended too.
    let mut before_main = None;
    if engine.has_waiting_breakpoints(caller.client).await {
        before_main = Some(debugger.start_until(&configuration.main_class, work::DEFAULT_WAIT).await?);
    }
    debugger.start();
    let agent_listens = async {
        while Endpoint::of(program.pid, &engine.home).is_none() {
            tokio::time::sleep(AGENT_POLL).await;
        }
    };
    // If it never does, connecting loads it again and gives the reason.
    let _ = tokio::time::timeout(work::DEFAULT_WAIT, agent_listens).await;
    let target = Local {
        pid: program.pid,
        configuration: Some(configuration.name.clone()),
        debugger: Some(debugger),
        ..Local::default()
    };
    let connection = attach::local(engine, target, work::DEFAULT_WAIT, caller).await?;
    drop(before_main);
    if matches!(configuration.kind, RunKind::SpringBoot) {
        caller.progress("Waiting for Spring to be ready");
        let stopped = async { connection.debugger().ok()?.session.stopped().await.ok() };
        tokio::select! {
            _ = connection.wait_for_spring(engine, timeout, |spring| spring != Spring::Ready) => {}
            Some(()) = stopped => {}
        }
    }
    Ok(connection)
}
