//! Stopping and restarting a launched program, and reading its console.

use std::sync::Arc;

use hotproof_api::{
    Caller, Choice, ConnectionId, ErrorCode, ToolError,
    launch::{ConsoleInput, ControlInput, Controlled, Launched, ProgramAction, ProgramChoice, ProgramConsole},
};

use super::{BeforeMain, Program, configurations};
use crate::{Engine, connection::Connection, work};

const DEFAULT_LINES: u32 = 200;
const MAX_LINES: u32 = 2000;

/// Of those that match, the one that runs, or else the newest. A test's JVM is meant only where nothing else can be.
fn choose(engine: &Engine, choice: &ProgramChoice) -> Result<Arc<Program>, ToolError> {
    let mut all = engine.programs.all();
    all.retain(|program| !program.runs_tests() || program.connection.get().is_some());
    let matches = |program: &&Arc<Program>| {
        choice.connection_id.as_ref().is_none_or(|id| program.connection.get() == Some(id))
            && choice.configuration_name.as_ref().is_none_or(|name| *name == program.configuration.name)
    };
    let matching: Vec<_> = all.iter().filter(matches).collect();
    let running: Vec<_> = matching.iter().filter(|program| program.is_running() && !program.runs_tests()).collect();
    let (code, message) = match (&running[..], matching.last()) {
        (&[program], _) | (&[], Some(program)) => return Ok(Arc::clone(program)),
        ([], None) if all.is_empty() => (ErrorCode::NoConnection, "Hotproof has launched no program.".to_owned()),
        ([], None) => (ErrorCode::ConnectionNotFound, "Hotproof has launched no such program.".to_owned()),
        (several, _) => (
            ErrorCode::ConnectionAmbiguous,
            format!("{} launched programs run, so connectionId is needed.", several.len()),
        ),
    };
    let offer = |program: &Arc<Program>| Choice {
        id: program.connection.get().map(ToString::to_string).unwrap_or_default(),
        state: Some(if program.is_running() { "RUNNING" } else { "ENDED" }.into()),
        ..Choice::named("program", &program.configuration.name)
    };
    Err(ToolError::new(code, message)
        .hint("Only what execute_debug_tools_run_configuration started can be stopped, restarted or read.")
        .options(all.iter().rev().map(offer)))
}

/// Tells it to end, and takes the debugger away: a JVM whose threads are held cannot run its shutdown hooks.
async fn dismiss(engine: &Engine, program: &Program) -> Option<Arc<Connection>> {
    program.begin_to_stop();
    let id = program.connection.get()?;
    if let Some(seat) = engine.debugging.of(id) {
        seat.desk.detach().await;
    }
    engine.connections.by_id(id).ok()
}

/// Keeps the agent's channel open to the end, for what the program logs as it shuts down.
pub async fn stop(engine: &Engine, program: &Program) {
    let connection = dismiss(engine, program).await;
    program.ended().await;
    if let Some(connection) = connection {
        connection.close().await;
    }
}

/// Returns before the process has gone.
pub async fn let_go(engine: &Engine, program: &Program) {
    if let Some(connection) = dismiss(engine, program).await {
        connection.close().await;
    }
}

pub async fn control(engine: &Engine, input: ControlInput, caller: &Caller) -> Result<Controlled, ToolError> {
    let old = choose(engine, &input.program)?;
    let (engine, caller) = (engine.clone(), caller.clone());
    work::to_the_end(async move {
        let (name, was_running) = (old.configuration.name.clone(), old.is_running());
        let launched = match input.action {
            ProgramAction::Stop => {
                work::with_heartbeat(&caller, stop(&engine, &old)).await;
                None
            }
            ProgramAction::Restart => Some(restart(&engine, &old, input.suspend == Some(true), None, &caller).await?),
        };
        let message = match &launched {
            Some(launched) => launched.message.clone(),
            None if was_running => format!("{name} has stopped. Its breakpoints are kept for the next launch."),
            None => format!("{name} had ended already."),
        };
        let exit = old.exit().map(|exit| exit.description).unwrap_or_default();
        Ok(Controlled { configuration_name: name, message, exit, launched })
    })
    .await
}

/// Builds first, so that a compile error leaves the program running.
pub async fn restart(
    engine: &Engine,
    old: &Program,
    suspend: bool,
    before_main: Option<BeforeMain>,
    caller: &Caller,
) -> Result<Launched, ToolError> {
    if old.runs_tests() {
        return Err(ToolError::invalid("That JVM runs tests.").hint("run_and_invoke with freshJvm starts a new one."));
    }
    let all = configurations::with_tests(engine).await?;
    let mut built = super::build(engine, configurations::choose(&all, Some(&old.configuration.name))?, caller).await?;
    built.before_main = before_main;
    caller.progress(&format!("Stopping {}", old.configuration.name));
    work::with_heartbeat(caller, stop(engine, old)).await;
    if let Some(id) = old.connection.get() {
        engine.use_desk_of(id, caller).await;
    }
    let started = super::run(engine, built, suspend, work::LONGEST_WAIT, caller).await?;
    Ok(Launched { available_configuration_names: configurations::names(&all), ..started.describe() })
}

impl Engine {
    /// Makes a connection's desk, if it has one, the caller's current one. Its next JVM takes over one that is free.
    pub(crate) async fn use_desk_of(&self, id: &ConnectionId, caller: &Caller) {
        let _ = self.at_desk(Some(id.clone()), caller, async |_, _| Ok(())).await;
    }
}

pub async fn read_console(engine: &Engine, input: ConsoleInput, caller: &Caller) -> Result<ProgramConsole, ToolError> {
    let program = choose(engine, &input.program)?;
    let from = input.from_line.map(|line| line as usize);
    if let (Some(from), Some(millis)) = (from, input.wait_millis) {
        let news = async {
            tokio::select! {
                () = program.console.has_line(from) => {}
                () = program.ended() => {}
            }
        };
        let _ =
            work::with_heartbeat(caller, tokio::time::timeout(work::wait(Some(millis)).min(work::LONGEST_WAIT), news))
                .await;
    }
    let exit = program.exit().map(|exit| exit.description);
    let excerpt = program.console.excerpt(from, input.limit.unwrap_or(DEFAULT_LINES).clamp(1, MAX_LINES) as usize);
    Ok(ProgramConsole {
        configuration_name: program.configuration.name.clone(),
        connection_id: program.connection.get().cloned(),
        pid: program.pid.to_string(),
        exit,
        first_line: work::count(excerpt.first),
        next_line: work::count(excerpt.first + excerpt.lines.len()),
        lines: excerpt.lines,
        unfinished_line: excerpt.unfinished,
        console_file: program.console.file.to_string_lossy().into_owned(),
    })
}
