//! Evaluations whose client has gone. One that never ends would keep its thread from the program for good.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use hotproof_api::ClientId;
use hotproof_jdwp::ThreadId;
use parking_lot::Mutex;

use super::Desk;
use crate::eval;

/// How long such an evaluation has to end by itself.
const GRACE: Duration = Duration::from_secs(2);

type Asker = (ThreadId, Option<ClientId>);

/// For whom each thread is evaluating.
#[derive(Clone, Default)]
pub struct Askers(Arc<Mutex<Vec<Asker>>>);

struct Asked(Askers, Asker);

impl Drop for Asked {
    fn drop(&mut self) {
        let mut all = self.0.0.lock();
        if let Some(index) = all.iter().position(|entry| *entry == self.1) {
            all.swap_remove(index);
        }
    }
}

impl Askers {
    /// Lists `work` as this client's for as long as it lasts.
    pub fn during<F: Future>(
        &self,
        thread: ThreadId,
        client: Option<ClientId>,
        work: F,
    ) -> impl Future<Output = F::Output> + use<F> {
        self.0.lock().push((thread, client));
        let asked = Asked(self.clone(), (thread, client));
        async move {
            let _asked = asked;
            work.await
        }
    }

    fn threads(&self, client: Option<ClientId>) -> Vec<ThreadId> {
        self.0.lock().iter().filter(|(_, asker)| client.is_none() || *asker == client).map(|entry| entry.0).collect()
    }
}

impl Desk {
    /// Cancels those of one client, or of all, unless they end soon.
    pub async fn end_evaluations(&self, client: Option<ClientId>) {
        let Some(session) = &self.attached() else { return };
        let end = |thread: ThreadId| async move {
            let free = session.suspensions.wait_until(|ledger| !ledger.is_leased(thread));
            if tokio::time::timeout(GRACE, free).await.is_err() && self.askers.threads(client).contains(&thread) {
                let _ = eval::cancel(session, thread).await;
            }
        };
        join_all(self.askers.threads(client).into_iter().map(end)).await;
    }
}
