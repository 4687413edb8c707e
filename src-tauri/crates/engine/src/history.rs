//! The newest reloads and runs, kept for `get_hotswap_operation` and for a window that opens later.

use std::collections::VecDeque;

use hotproof_api::{Choice, ConnectionId, ErrorCode, Event, OperationId, ToolError, run::Run, swap::Operation};
use parking_lot::Mutex;
use tokio::sync::broadcast;

const MAX_OPERATIONS: usize = 500;
const MAX_RUNS: usize = 50;

pub struct History {
    operations: Mutex<VecDeque<Operation>>,
    runs: Mutex<VecDeque<Run>>,
    events: broadcast::Sender<Event>,
}

impl History {
    pub fn new(events: broadcast::Sender<Event>) -> Self {
        Self { operations: Mutex::default(), runs: Mutex::default(), events }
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
        let _ = self.events.send(Event::Operation(Box::new(operation.clone())));
    }

    pub fn add_run(&self, run: &Run) {
        let mut runs = self.runs.lock();
        if runs.len() == MAX_RUNS {
            runs.pop_front();
        }
        runs.push_back(run.clone());
        let _ = self.events.send(Event::Run(Box::new(run.clone())));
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
        self.runs.lock().iter().cloned().collect()
    }
}
