//! A test stops at the caller's breakpoints, also at those that are set in another JVM.

use std::sync::{Arc, Weak};

use hotproof_api::{Caller, ConnectionId, ToolError, debug::BreakpointId};
use hotproof_debugger::Desk;

use crate::{Engine, connection::Connection, work::plural};

#[derive(Default)]
pub struct Desks {
    /// The caller's desk before the test, with its JVM's connection.
    earlier: Option<(Arc<Desk>, Option<ConnectionId>)>,
    copies: Option<(Weak<Desk>, Vec<BreakpointId>)>,
}

impl Desks {
    pub async fn note_current(&mut self, engine: &Engine, caller: &Caller) {
        let current = engine.at_desk(None, caller, async |desk, _| Ok(desk)).await.ok();
        self.earlier = current.map(|desk| {
            let mut ids = engine.connections.all().into_iter().map(|connection| connection.id.clone());
            let id = ids.rfind(|id| engine.debugging.of(id).is_some_and(|seat| Arc::ptr_eq(&seat.desk, &desk)));
            (desk, id)
        });
    }

    /// Makes the test's desk the caller's current one, and says what was copied to it.
    pub async fn prepare(
        &mut self,
        engine: &Engine,
        test: &Connection,
        caller: &Caller,
    ) -> Result<Option<String>, ToolError> {
        let Some(own) = engine.debugging.of(&test.id).map(|seat| seat.desk) else { return Ok(None) };
        engine.use_desk_of(&test.id, caller).await;
        self.earlier.take_if(|(desk, _)| Arc::ptr_eq(desk, &own));
        let earlier = self.copies.take().filter(|(desk, _)| desk.as_ptr() == Arc::as_ptr(&own)).unwrap_or_default().1;
        let copies = own.copy_breakpoints(self.earlier.as_ref().map(|(desk, _)| &**desk), earlier).await?;
        let copied = plural(copies.len(), "breakpoint", "breakpoints");
        let note = (!copies.is_empty()).then(|| format!("The test's JVM has a copy of {copied} of your other JVM."));
        self.copies = Some((Arc::downgrade(&own), copies));
        Ok(note)
    }

    /// The debugger's tools mean the caller's other JVM again.
    pub async fn restore(&mut self, engine: &Engine, caller: &Caller) {
        if let Some((_, Some(id))) = self.earlier.take() {
            engine.use_desk_of(&id, caller).await;
        }
    }
}
