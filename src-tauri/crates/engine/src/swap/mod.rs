//! Reloading: every change to a class's bytes starts here.

mod caveats;
mod class_path;
mod edit;
mod ledger;
mod plan;
mod preview;
mod reload;
mod resources;
mod served;
mod structure;
mod survey;
mod target;
mod texts;
mod trail;
mod versions;

use std::sync::Arc;

use hotproof_api::{
    Caller, InvocationId, OperationId, ToolError,
    swap::{Operation, ReloadInput},
};

use crate::{
    Engine,
    agent::messages::{Counts, EndedRequest},
    connection::{Connection, attach},
    debug::stalls,
    work,
};
pub use edit::{Edit, Judgement};
pub use ledger::Ledger;
pub use preview::Preview;
pub use reload::rerun::{Rerun, beyond_a_swap, for_rerun, is_edit, not_compiled};
pub use reload::restarted::{Carried, finish as finish_restart};
pub use reload::revert::revert;
pub use survey::{Workbench, watch_restarts};
pub use target::class_path;
pub use target::{read_classes, read_held};

/// A reload that has ended.
pub struct Reload {
    pub operation: Operation,
    /// The edit that a call made now is judged on, as it stood before any later reload.
    pub judged: Option<Edit>,
}

/// Starts a reload, which runs to its end whether or not the returned future is awaited.
pub fn start(
    engine: &Engine,
    connection: &Arc<Connection>,
    compile_before_reload: Option<bool>,
    caller: &Caller,
) -> (OperationId, impl Future<Output = Result<Reload, ToolError>> + use<>) {
    let reloading = reload::Reloading::new(
        engine.clone(),
        connection.clone(),
        compile_before_reload != Some(false),
        caller.clone(),
    );
    let (id, engine, jvm) = (reloading.id(), engine.clone(), connection.id.clone());
    let (ended, named) = (work::to_the_end(async { Ok(reloading.run().await) }), id.clone());
    let watched = async move {
        tokio::select! {
            biased;
            reload = ended => reload,
            error = stalls::stalled(&engine, &jvm) => Err(error.detail("operationId", named)),
        }
    };
    (id, watched)
}

pub async fn reload_modified_files(
    engine: &Engine,
    input: ReloadInput,
    caller: &Caller,
) -> Result<Operation, ToolError> {
    let connection = engine.connections.choose_session(input.session_name.as_deref())?;
    let connection = attach::with_agent(engine, connection, caller).await?;
    let (id, ended) = start(engine, &connection, input.compile_before_reload, caller);
    match tokio::time::timeout(work::wait(input.wait_millis), ended).await {
        Ok(reload) => Ok(reload?.operation),
        Err(_) => engine.history.operation(&id),
    }
}

pub async fn operation(engine: &Engine, id: &OperationId) -> Result<Operation, ToolError> {
    let owner = engine.history.operation(id)?.connection_id;
    if let Some(connection) = engine.connections.find(|connection| connection.id == owner) {
        survey::notice_restart(engine, &connection).await;
        settle(engine, &connection, false).await;
    }
    engine.history.operation(id)
}

/// Adds what a call reached to the record of every edit.
pub async fn count_call(engine: &Engine, connection: &Connection, id: &InvocationId, counts: &Counts) {
    connection.ledger.lock().count(id, counts);
    settle(engine, connection, !counts.is_empty()).await;
}

/// The same for requests that others sent.
pub async fn count_requests(engine: &Engine, connection: &Connection, requests: &[EndedRequest]) {
    requests.iter().for_each(|request| connection.ledger.lock().count(&request.invocation_id, &request.counts));
    settle(engine, connection, requests.iter().any(|request| !request.counts.is_empty())).await;
}

/// Reads back the classes that have loaded since their swap, and passes on what has changed in the ledger.
async fn settle(engine: &Engine, connection: &Connection, changed: bool) {
    // A reload that is under way does all this when it ends.
    if let Ok(_workbench) = connection.workbench.try_lock()
        && (reload::read_back_newly_loaded(connection).await || changed)
    {
        target::store_journal(connection).await;
    }
    connection.ledger.lock().publish(&engine.history);
}
