//! What a window works with: the state of every desk as it changes, the person's kept breakpoints, and source files.

pub mod files;
mod kept;
mod placing;

use std::{
    collections::VecDeque,
    sync::{Arc, Once},
    time::Duration,
};

use futures_util::{FutureExt, future::select_all};
use hotproof_api::{
    ClientId, Event, ToolError,
    backend::ClientKind,
    debug::{DeskState, FileStamp, KeepInput, Workbench},
};
use hotproof_debugger::Desk;
use parking_lot::Mutex;
use tokio::time::sleep;

use super::{Seat, sources::JvmSources};
use crate::{Engine, work};
use kept::Kept;

/// A stop is sent at once. Hit counts, which can change thousands of times a second, wait for this.
const INTERVAL: Duration = Duration::from_millis(250);
/// Lets a step that has just begun land, so that the window goes from one stop straight to the next.
const SETTLING: Duration = Duration::from_millis(10);
const MAX_FOLLOWED_FILES: usize = 64;

pub struct Bench {
    watching: Once,
    /// Read when the first window asks.
    kept: Mutex<Option<Kept>>,
    placements: placing::Placements,
    /// The files that editors have read, newest last.
    followed: Mutex<VecDeque<String>>,
    /// What was sent last. Held while the next is made, so that an older state never follows a newer.
    sent: tokio::sync::Mutex<Workbench>,
}

impl Default for Bench {
    fn default() -> Self {
        let (kept, placements, followed, sent) = Default::default();
        Self { watching: Once::new(), kept, placements, followed, sent }
    }
}

impl Bench {
    fn follow(&self, file: &str) {
        let mut followed = self.followed.lock();
        followed.retain(|known| known != file);
        followed.push_back(file.to_owned());
        if followed.len() > MAX_FOLLOWED_FILES {
            followed.pop_front();
        }
    }
}

impl Engine {
    fn bench(&self) -> &Bench {
        &self.debugging.1
    }

    fn seats(&self) -> Vec<Seat> {
        let mut seats = self.debugging.0.lock().all.clone();
        // Their own order is that of last use.
        seats.sort_by(|left, right| left.connection.cmp(&right.connection));
        seats
    }

    /// The window in whose name the kept breakpoints are set.
    fn window(&self) -> Option<ClientId> {
        self.debugging.0.lock().clients.iter().copied().find(|client| client.kind == ClientKind::Window)
    }

    fn with_kept<T>(&self, use_it: impl FnOnce(&mut Kept) -> T) -> T {
        use_it(self.bench().kept.lock().get_or_insert_with(|| Kept::read(&self.home, &self.root)))
    }

    pub(crate) async fn watch_workbench(&self) -> Workbench {
        self.bench().watching.call_once(|| drop(tokio::spawn(self.clone().keep_windows_told())));
        self.announce_workbench().await
    }

    async fn keep_windows_told(self) {
        loop {
            if self.window().is_none() {
                sleep(INTERVAL).await;
                continue;
            }
            self.announce_workbench().await;
            self.place_in_background();
            let sent = self.bench().sent.lock().await.desks.clone();
            let seats = self.seats();
            let changes = seats.iter().zip(&sent).map(|(seat, sent)| seat.desk.stops_change(&sent.stops).boxed());
            select_all(changes.chain([sleep(INTERVAL).boxed()])).await;
            sleep(SETTLING).await;
        }
    }

    /// Sends the state if it has changed, and returns it.
    async fn announce_workbench(&self) -> Workbench {
        let mut sent = self.bench().sent.lock().await;
        let engine = self.clone();
        let stamps = work::blocking(move || engine.look_at_files()).await.unwrap_or_default();
        let desks = self.seats().iter().map(|seat| self.desk_state(seat, &sent)).collect();
        let now = self.with_kept(|kept| Workbench { revision: sent.revision, desks, stamps, ..kept.view() });
        if now != *sent {
            *sent = Workbench { revision: now.revision + 1, ..now };
            let _ = self.events.send(Event::Workbench(Box::new(sent.clone())));
        }
        sent.clone()
    }

    fn look_at_files(&self) -> Vec<FileStamp> {
        self.with_kept(|kept| kept.follow_edits(&self.root));
        let mut followed = Vec::from(self.bench().followed.lock().clone());
        followed.sort();
        followed.into_iter().map(|file| FileStamp { stamp: files::stamp(&self.root, &file), file }).collect()
    }

    fn desk_state(&self, seat: &Seat, sent: &Workbench) -> DeskState {
        let connection_id = seat.connection.clone();
        let state = DeskState { connection_id, ..seat.desk.state() };
        let table = self.bench().placements.while_settled(&seat.desk, || seat.desk.table_now());
        let before = || {
            let before = sent.desks.iter().find(|it| it.connection_id == seat.connection).cloned().unwrap_or_default();
            ((before.breakpoints, before.watchers), before.placements)
        };
        let ((breakpoints, watchers), placements) = table.unwrap_or_else(before);
        DeskState { breakpoints, watchers, placements, ..state }
    }

    /// A breakpoint that could bind in no JVM is refused, and then nothing changes.
    pub(crate) async fn keep(&self, input: KeepInput, client: ClientId) -> Result<Workbench, ToolError> {
        let trial: Arc<Desk> = Desk::new(JvmSources::new(self, Vec::new(), None, None));
        for breakpoint in input.put.iter().flatten().filter(|it| it.enabled) {
            let tried = trial.set_kept(breakpoint, client).await?;
            trial.clear_breakpoint(tried.breakpoint_id).await?;
        }
        let engine = self.clone();
        work::to_the_end(async move {
            let keeper = engine.clone();
            work::blocking(move || keeper.with_kept(|kept| kept.change(input, &keeper.root))).await??;
            engine.place_everywhere().await;
            Ok(engine.announce_workbench().await)
        })
        .await
    }
}
