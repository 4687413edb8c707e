//! `allowRestart`: starting a launched program anew when a swap cannot put all of the edit into effect.

use futures_util::FutureExt;
use hotproof_api::{
    Caller, ErrorCode, ToolError,
    launch::ProgramState,
    run::{Restart, Run},
    swap::{Outstanding, StepStatus},
};

use super::Reloaded;
use crate::{
    Engine, launch,
    swap::{self, Carried},
    work::{self, Stopwatch},
};

/// What a run has to say about a restart.
pub struct Report {
    restart: Restart,
    /// Earlier changes that no call had reached in the JVM that has gone.
    unreached: Vec<Outstanding>,
}

impl Report {
    pub fn add_to(self, run: &mut Run) {
        if self.restart.restarted {
            run.reason = format!("The program was restarted. {}", run.reason);
        }
        run.outstanding.extend(self.unreached);
        run.restart = Some(self.restart);
    }
}

/// Why the swap was not enough, if a restart would be.
fn cause(Reloaded { connection, reload, .. }: &Reloaded) -> Option<String> {
    match &reload.operation.error {
        Some(error) => matches!(error.code, ErrorCode::HotswapClassStructureChanged | ErrorCode::HotswapFailed)
            .then(|| error.message.replace(", so nothing was swapped", "")),
        None => connection.ledger.lock().caveat_for_restart().map(|caveat| caveat.message.clone()),
    }
}

/// Leaves `reloaded` as it is unless the program is restarted.
pub async fn if_needed(engine: &Engine, reloaded: &mut Reloaded, caller: &Caller) -> Result<Option<Report>, ToolError> {
    let Some(cause) = cause(reloaded) else { return Ok(None) };
    let (old, mut clock) = (reloaded.connection.clone(), Stopwatch::start());
    let declined = |message: String| {
        let restart = Restart { restarted: false, message, previous_connection_id: None };
        Ok(Some(Report { restart, unreached: Vec::new() }))
    };
    let Some(program) = engine.programs.behind(&old.id) else {
        return declined(format!("Hotproof did not launch {}, so it was not restarted.", old.session_name()));
    };
    let name = program.configuration.name.clone();
    let carried = match Carried::from(engine, &old, &reloaded.reload, caller).await {
        Ok(carried) => carried,
        Err(error) => return declined(format!("{name} was not restarted. {}", error.message)),
    };
    let judged = reloaded.reload.judged.as_ref().filter(|_| reloaded.reload.operation.success);
    let mut unreached = old.ledger.lock().outstanding(judged.map(|edit| edit.id()));
    unreached.iter_mut().for_each(|earlier| earlier.caveats.clear());
    unreached.retain(|earlier| !earlier.changed_methods.is_empty() || !earlier.changed_resources.is_empty());

    let restarting = work::to_the_end({
        let (engine, caller, program) = (engine.clone(), caller.clone(), program.clone());
        async move {
            let (counter, counted_for) = (engine.clone(), caller.clone());
            let count = Box::new(move |connection| carried.count_in(counter, connection, counted_for).boxed());
            let launched = launch::restart(&engine, &program, false, Some(count), &caller).await?;
            let ended = || ToolError::new(ErrorCode::LaunchFailed, &launched.message);
            let connection = engine.connections.choose(Some(&launched.connection_id)).map_err(|_| ended())?;
            Ok((swap::finish_restart(&engine, &connection, &caller).await?, connection, launched))
        }
    });
    let (reload, connection, launched) = match restarting.await {
        Ok(restarted) => restarted,
        Err(error) if program.is_running() => return declined(format!("{name} was not restarted. {}", error.message)),
        Err(error) => {
            let message = format!("{name} was stopped for a restart, and nothing was called. {}", error.message);
            return Err(ToolError { message, ..error });
        }
    };
    connection.defaults.lock().headers = old.defaults.lock().headers.clone();
    if launched.state != ProgramState::Ready {
        let code =
            if launched.state == ProgramState::Suspended { ErrorCode::TargetSuspended } else { ErrorCode::Timeout };
        return Err(ToolError::new(
            code,
            format!("{name} was restarted, and nothing was called. {}", launched.message),
        )
        .hint("Make the same call again once it runs. The edit is still counted.")
        .detail("connectionId", &connection.id));
    }
    let message = format!("{name} was restarted, and what it held in memory has gone. The cause: {cause}");
    reloaded.steps.push(clock.step("restart", StepStatus::Success, &message));
    (reloaded.connection, reloaded.reload) = (connection, reload);
    let restart = Restart { restarted: true, message, previous_connection_id: Some(old.id.clone()) };
    Ok(Some(Report { restart, unreached }))
}
