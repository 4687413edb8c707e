//! What lives as long as one connection.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use hotproof_jdwp::commands::{Command, event_request};
use hotproof_jdwp::{Client, EventKind, JdwpError, Modifier, Pending, RequestId, SuspendPolicy};
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::sync::{Mutex, OnceCell, mpsc};

use crate::calls::JdkMethod;
use crate::classes::ClassIndex;
use crate::compiled::SnippetCache;
use crate::error::Result;
use crate::eval::EvalCache;
use crate::mirror::{ClassCache, DeathWatches, Handles, PinCounts, RunningCalls, TopFrames, budget};
use crate::probes::Probes;
use crate::suspension::{Delivery, Suspensions};

type Requests = Arc<parking_lot::Mutex<HashSet<(EventKind, RequestId)>>>;

pub struct Session {
    pub client: Arc<Client>,
    pub suspensions: Arc<Suspensions>,
    /// Until a desk takes them.
    pub deliveries: parking_lot::Mutex<Option<mpsc::Receiver<Delivery>>>,
    pub cache: ClassCache,
    pub handles: Handles,
    pub probes: Probes,
    pub pins: PinCounts,
    pub top_frames: TopFrames,
    pub running_calls: RunningCalls,
    pub death_watches: DeathWatches,
    pub evaluations: EvalCache,
    pub snippets: SnippetCache,
    pub classes: Mutex<ClassIndex>,
    pub jdk_methods: Mutex<HashMap<String, JdkMethod>>,
    pub big_endian: OnceCell<bool>,
    requests: Requests,
    runtime: Handle,
}

/// An event request. Dropping it clears it.
pub struct Request {
    pub id: RequestId,
    kind: EventKind,
    client: Arc<Client>,
    all: Requests,
}

impl Drop for Request {
    fn drop(&mut self) {
        if self.all.lock().remove(&(self.kind, self.id)) {
            self.client.send(event_request::Clear { kind: self.kind, request: self.id });
        }
    }
}

impl Session {
    pub async fn start(stream: TcpStream, timeout: Duration) -> std::result::Result<Session, JdwpError> {
        let (client, events) = Client::start(stream, timeout).await?;
        let client = Arc::new(client);
        let (suspensions, deliveries) = Suspensions::start(client.clone(), events);
        Ok(Session {
            client,
            suspensions,
            deliveries: Some(deliveries).into(),
            cache: ClassCache::default(),
            handles: Handles::default(),
            probes: Probes::default(),
            pins: PinCounts::default(),
            top_frames: TopFrames::default(),
            running_calls: RunningCalls::default(),
            death_watches: DeathWatches::default(),
            evaluations: EvalCache::default(),
            snippets: SnippetCache::default(),
            classes: Mutex::default(),
            jdk_methods: Mutex::default(),
            big_endian: OnceCell::new(),
            requests: Requests::default(),
            runtime: Handle::current(),
        })
    }

    pub fn send<C: Command>(&self, command: C) -> Pending<C::Reply> {
        match budget::allows_command(self.client.link()) {
            true => self.client.send(command),
            false => self.client.not_sent::<C>(budget::REASON),
        }
    }

    /// The request is cleared also when the caller gives up before the JVM has answered.
    pub async fn request(&self, kind: EventKind, policy: SuspendPolicy, modifiers: Vec<Modifier>) -> Result<Request> {
        let widens = policy == SuspendPolicy::All && kind != EventKind::VmDeath && self.has_virtual_threads();
        let policy = if widens { SuspendPolicy::EventThread } else { policy };
        let reply = self.send(event_request::Set { kind, policy, modifiers });
        let (client, all, suspensions) = (self.client.clone(), self.requests.clone(), self.suspensions.clone());
        let setting = tokio::spawn(async move {
            let id = reply.await?;
            all.lock().insert((kind, id));
            if widens {
                suspensions.update(|ledger| ledger.widen(id));
            }
            Ok(Request { id, kind, client, all })
        });
        setting.await.map_err(|_| crate::DebuggerError::detached())?
    }

    pub fn leave(&self) -> impl Future<Output = ()> + use<> {
        for (kind, request) in self.requests.lock().drain() {
            self.send(event_request::Clear { kind, request });
        }
        let suspensions = self.suspensions.clone();
        async move { suspensions.leave().await }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.runtime.spawn(self.leave());
    }
}
