//! The window's watch mode: proving a saved call after each save.

use futures_util::{FutureExt, future::BoxFuture};
use hotproof_api::{
    Caller, ClientId, Event, ToolError,
    session::{ReplayInput, Replaying},
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::task::AbortHandle;

use super::saves::Saves;
use crate::{Engine, work};

#[derive(Default)]
pub struct Replay(Mutex<Option<Watch>>);

struct Watch {
    window: ClientId,
    task: AbortHandle,
    state: Replaying,
}

impl Replay {
    pub fn state(&self) -> Replaying {
        self.0.lock().as_ref().map(|watch| watch.state.clone()).unwrap_or_default()
    }
}

impl Engine {
    pub(crate) async fn set_replaying(&self, input: ReplayInput, window: ClientId) -> Result<Replaying, ToolError> {
        if input.saved_call.is_none() {
            self.stop_replaying(None);
            return Ok(Replaying::default());
        }
        let root = self.root.clone();
        let saves = work::blocking(move || Saves::watch(&root)).await??;
        let state = Replaying { saved_call: input.saved_call.clone(), problem: None };
        let mut watch = self.oversight.replay.0.lock();
        let task = tokio::spawn(self.clone().replay(saves, input, window)).abort_handle();
        if let Some(earlier) = watch.replace(Watch { window, task, state: state.clone() }) {
            earlier.task.abort();
        }
        let _ = self.events.send(Event::Replaying(state.clone()));
        Ok(state)
    }

    /// With `of`, only if that client started it.
    pub(super) fn stop_replaying(&self, of: Option<ClientId>) {
        let mut watch = self.oversight.replay.0.lock();
        if let Some(watch) = watch.take_if(|watch| of.is_none_or(|client| client == watch.window)) {
            watch.task.abort();
            let _ = self.events.send(Event::Replaying(Replaying::default()));
        }
    }

    /// Boxed, because it serves commands and a command starts it.
    fn replay(self, mut saves: Saves, input: ReplayInput, window: ClientId) -> BoxFuture<'static, ()> {
        let replaying = async move {
            loop {
                // A program that was restarted has another id.
                let jvm = input.connection_id.as_ref().filter(|id| self.connections.choose(Some(id)).is_ok());
                let proof = json!({"savedCall": input.saved_call, "connectionId": jvm});
                let (engine, caller) = (self.clone(), Caller::new(window, |_| ()));
                let reply = work::to_the_end(async move { Ok(engine.serve("run_and_invoke", proof, &caller).await) });
                let problem = reply.await.map_or_else(Some, |reply| reply.error.filter(|_| reply.output.is_none()));
                if let Some(watch) = self.oversight.replay.0.lock().as_mut() {
                    watch.state.problem = problem;
                    let _ = self.events.send(Event::Replaying(watch.state.clone()));
                }
                saves.next().await;
            }
        };
        replaying.boxed()
    }
}
