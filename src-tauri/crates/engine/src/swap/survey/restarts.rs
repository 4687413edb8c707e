//! Following an application into a new class loader, as Spring Boot's devtools make at each restart.

use std::time::Duration;

use super::Workbench;
use crate::{
    Engine,
    connection::Connection,
    swap::{resources, target},
};

const POLL: Duration = Duration::from_secs(1);

impl Workbench {
    /// Asks the JVM for its loader. With a new one, what was swapped has gone.
    pub(in crate::swap) async fn follow_loader(&mut self, engine: &Engine, connection: &Connection) {
        connection.refresh(engine).await;
        if connection.status().is_ok_and(|status| connection.ledger.lock().follow_loader(&status.loader.identity)) {
            engine.history.lose(&connection.id);
            // The sources have not changed with it, so the compiler stays warm.
            *self = Workbench { compiler: self.compiler.take(), files: self.files.clone(), ..Workbench::default() };
            target::store_journal(connection).await;
        }
    }
}

/// Notices a restart, unless a reload is under way, which does so itself.
pub async fn notice_restart(engine: &Engine, connection: &Connection) {
    let may_restart = resources::may_restart(connection);
    if let Some(mut workbench) = connection.workbench.try_lock().ok().filter(|_| may_restart && connection.is_active())
    {
        workbench.follow_loader(engine, connection).await;
    }
}

/// Never ends.
pub async fn watch_restarts(engine: &Engine, connection: &Connection) {
    loop {
        tokio::time::sleep(POLL).await;
        notice_restart(engine, connection).await;
    }
}
