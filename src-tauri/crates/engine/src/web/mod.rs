//! HTTP: requests to the target's web server, and those that others send it.

pub mod client;
mod request;
mod response;

use std::sync::Arc;

pub use request::Request;
pub use response::shown;

use crate::{Engine, connection::Connection, swap};

/// Adds what the requests of browsers and other clients reach to the record of every edit, until the agent has gone.
pub async fn count_other_requests(engine: Engine, connection: Arc<Connection>) {
    let Some(agent) = connection.agent() else { return };
    while let Some(requests) = agent.ended_requests().await {
        // A reload enters its counters in the ledger only after the JVM has begun to run them.
        drop(connection.workbench.lock().await);
        swap::count_requests(&engine, &connection, &requests).await;
    }
}
