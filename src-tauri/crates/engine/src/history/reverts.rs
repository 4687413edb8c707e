//! Taking back what the history says about edits that have been reverted.

use hotproof_api::{
    Event, OperationId,
    run::Run,
    swap::{Operation, Verdict},
};

use super::{History, Kind};
use crate::work;

impl History {
    /// Marks these operations, and the proofs of them. A proof's reason keeps what it found.
    pub async fn revert(&self, undone: &[OperationId], by: &OperationId) {
        let mark = |operation: &mut Operation| {
            if undone.contains(&operation.operation_id) && operation.reverted_by.is_none() {
                (operation.reverted_by, operation.verdict) = (Some(by.clone()), Some(Verdict::Reverted));
            }
        };
        for mut operation in self.operations() {
            mark(&mut operation);
            self.put(&operation);
        }
        let marked = |mut run: Run| {
            run.judged_operation_id.as_ref().filter(|id| undone.contains(id))?;
            run.verdict.replace(Verdict::Reverted).filter(|verdict| *verdict != Verdict::Reverted)?;
            run.reason = format!("{by} has reverted this edit. Until then: {}", run.reason);
            mark(&mut run.hotswap);
            Some(run)
        };
        self.runs().into_iter().filter_map(marked).for_each(|run| self.add_run(&run));
        let archive = self.archive.clone();
        let mut earlier: Vec<Run> = work::blocking(move || archive.all(Kind::Run)).await.unwrap_or_default();
        earlier.retain(|run| run.started_at < self.began_at);
        for run in earlier.into_iter().filter_map(marked) {
            self.archive.put(Kind::Run, &run.hotswap.operation_id.0, run.started_at, &run);
            let _ = self.events.send(Event::Run(Box::new(run)));
        }
    }
}
