//! The newest reloads, runs and calls, kept for `get_hotswap_operation` and for a window that opens later.

mod archive;
mod calls;
mod file;
mod reverts;
pub mod secrets;
pub mod sources;

use std::{
    collections::{HashSet, VecDeque},
    path::{Path, PathBuf},
    sync::Arc,
};

use hotproof_api::{
    Choice, ConnectionId, EpochMillis, ErrorCode, Event, OperationId, ToolError,
    run::Run,
    session::PastCall,
    swap::{Operation, OperationStatus},
};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::broadcast;

use archive::Archive;
pub use archive::Kind;

const MAX_OPERATIONS: usize = 500;
const MAX_OUTCOMES: usize = 200;
/// Of runs, and again of calls. A snapshot holds them all, and must fit one frame.
const MAX_OUTCOME_BYTES: usize = 8 << 20;

/// Where the histories of all projects are: in the user's data folder, unless `HOTPROOF_HOME` has chosen a home.
pub fn folder(home: &Path) -> PathBuf {
    let is_chosen = std::env::var_os("HOTPROOF_HOME").is_some_and(|value| !value.is_empty());
    let data = dirs::data_local_dir().filter(|_| !is_chosen);
    data.map_or_else(|| home.into(), |data| data.join("hotproof")).join("history")
}

pub struct History {
    pub began_at: EpochMillis,
    pub archive: Arc<Archive>,
    pub snapshots: sources::Snapshots,
    operations: Mutex<VecDeque<Operation>>,
    runs: Mutex<Newest<Run>>,
    calls: Mutex<Newest<PastCall>>,
    events: broadcast::Sender<Event>,
}

/// Records by id, oldest first, each with its size.
struct Newest<T>(VecDeque<(String, usize, T)>);

impl<T: Clone + Serialize> Newest<T> {
    fn put(&mut self, id: &str, record: &T) {
        let entry = (id.to_owned(), serde_json::to_vec(record).map_or(0, |json| json.len()), record.clone());
        match self.0.iter_mut().rfind(|known| known.0 == id) {
            Some(known) => *known = entry,
            None => self.0.push_back(entry),
        }
        while self.0.len() > MAX_OUTCOMES || self.0.iter().map(|known| known.1).sum::<usize>() > MAX_OUTCOME_BYTES {
            self.0.pop_front();
        }
    }

    fn all(&self) -> Vec<T> {
        self.0.iter().map(|known| known.2.clone()).collect()
    }
}

/// What earlier backends of this project left, oldest first.
#[derive(Default)]
pub struct Earlier {
    pub operations: Vec<Operation>,
    pub runs: Vec<Run>,
    pub calls: Vec<PastCall>,
    pub problem: Option<String>,
}

impl History {
    pub fn new(root: &Path, folder: &Path, events: broadcast::Sender<Event>) -> Self {
        Self {
            began_at: EpochMillis::now(),
            archive: Archive::new(root, folder),
            snapshots: Default::default(),
            operations: Mutex::default(),
            runs: Mutex::new(Newest(VecDeque::new())),
            calls: Mutex::new(Newest(VecDeque::new())),
            events,
        }
    }

    /// Adds an operation or replaces its record, and tells the clients if that changed anything.
    pub fn put(&self, operation: &Operation) {
        let mut operations = self.operations.lock();
        match operations.iter_mut().rfind(|known| known.operation_id == operation.operation_id) {
            Some(known) if known == operation => return,
            Some(known) => *known = operation.clone(),
            None => operations.push_back(operation.clone()),
        }
        if operations.len() > MAX_OPERATIONS {
            operations.pop_front();
        }
        if !matches!(operation.status, OperationStatus::Compiling | OperationStatus::Reloading) {
            self.archive.put(Kind::Operation, &operation.operation_id.0, operation.started_at, operation);
        }
        let _ = self.events.send(Event::Operation(Box::new(operation.clone())));
    }

    /// Adds a run, or replaces it once its call has ended.
    pub fn add_run(&self, run: &Run) {
        let (mut runs, id) = (self.runs.lock(), &run.hotswap.operation_id.0);
        runs.put(id, run);
        self.archive.put(Kind::Run, id, run.started_at, run);
        let _ = self.events.send(Event::Run(Box::new(run.clone())));
    }

    fn add_call(&self, call: &PastCall) {
        let mut calls = self.calls.lock();
        calls.put(&call.id, call);
        self.archive.put(Kind::Call, &call.id, call.started_at, call);
        let _ = self.events.send(Event::Call(Box::new(call.clone())));
    }

    /// Marks what was swapped through a connection as gone.
    pub fn lose(&self, connection: &ConnectionId) {
        let swapped = |operation: &Operation| operation.connection_id == *connection && operation.verdict.is_some();
        for operation in self.operations().into_iter().filter(|operation| operation.success && swapped(operation)) {
            self.put(&Operation { lost: true, ..operation });
        }
    }

    pub fn operation(&self, id: &OperationId) -> Result<Operation, ToolError> {
        let operations = self.operations.lock();
        operations.iter().rfind(|operation| operation.operation_id == *id).cloned().ok_or_else(|| {
            let recent = operations.iter().rev().take(10).map(|operation| Choice {
                hint: Some(operation.message.clone()),
                ..Choice::named("operation", operation.operation_id.to_string())
            });
            ToolError::new(ErrorCode::HotswapOperationNotFound, format!("There is no operation {id}."))
                .hint(format!("The newest {MAX_OPERATIONS} are kept. Those of an earlier session return when their JVM is attached."))
                .options(recent)
        })
    }

    pub fn operations(&self) -> Vec<Operation> {
        self.operations.lock().iter().cloned().collect()
    }

    pub fn runs(&self) -> Vec<Run> {
        self.runs.lock().all()
    }

    pub fn calls(&self) -> Vec<PastCall> {
        self.calls.lock().all()
    }

    /// Reads the file, so it blocks.
    pub fn earlier(&self) -> Earlier {
        let live: HashSet<OperationId> = self.operations().into_iter().map(|it| it.operation_id).collect();
        let mut earlier = Earlier {
            operations: self.stored(Kind::Operation, |it: &Operation| !live.contains(&it.operation_id)),
            runs: self.stored(Kind::Run, |run: &Run| run.started_at < self.began_at),
            calls: self.stored(Kind::Call, |call: &PastCall| call.started_at < self.began_at),
            problem: self.archive.problem(),
        };
        let of_runs = earlier.runs.iter_mut().flat_map(|run| &mut run.invoke_result);
        let unseen = ToolError::new(ErrorCode::ConnectionInactive, "Its session ended before the call did.");
        for call in of_runs.chain(earlier.calls.iter_mut().flat_map(|call| &mut call.invocation)) {
            if calls::is_unended(call) {
                calls::give_up(call, &unseen);
            }
        }
        earlier
    }

    fn stored<T: DeserializeOwned>(&self, kind: Kind, wanted: impl Fn(&T) -> bool) -> Vec<T> {
        self.archive.all(kind).into_iter().filter(wanted).collect()
    }
}
