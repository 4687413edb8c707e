//! Setting the kept breakpoints at every desk, and taking them away again.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use hotproof_api::{
    ClientId,
    debug::{BreakpointId, DependencyInput, KeptBreakpoint, KeptTarget, Placement},
};
use hotproof_debugger::Desk;

use crate::Engine;

/// Held for as long as breakpoints are being set.
#[derive(Default)]
pub struct Placements(Arc<tokio::sync::Mutex<Vec<AtDesk>>>);

struct AtDesk {
    desk: Weak<Desk>,
    placed: BTreeMap<u32, Placed>,
}

struct Placed {
    breakpoint: KeptBreakpoint,
    owner: ClientId,
    outcome: Result<BreakpointId, String>,
    trigger: Option<BreakpointId>,
}

/// A line that has moved in its file is no change: the JVM has the old lines until a swap, and then the desk follows.
fn is_same(left: &KeptBreakpoint, right: &KeptBreakpoint) -> bool {
    let unplaced = |breakpoint: &KeptBreakpoint| {
        let mut breakpoint = breakpoint.clone();
        if let KeptTarget::Line { line, .. } = &mut breakpoint.target {
            *line = 0;
        }
        breakpoint
    };
    unplaced(left) == unplaced(right)
}

impl Placements {
    /// Reads a desk's table together with its placements, unless they are being changed.
    pub fn while_settled<T>(&self, desk: &Arc<Desk>, read: impl FnOnce() -> Option<T>) -> Option<(T, Vec<Placement>)> {
        let all = self.0.try_lock().ok()?;
        let placed = all.iter().filter(|it| it.desk.as_ptr() == Arc::as_ptr(desk)).flat_map(|it| &it.placed);
        let view = |(key, Placed { outcome, .. }): (&u32, &Placed)| Placement {
            key: *key,
            breakpoint_id: outcome.clone().ok(),
            problem: outcome.clone().err(),
        };
        Some((read()?, placed.map(view).collect()))
    }
}

fn at<'a>(all: &'a mut Vec<AtDesk>, desk: &Arc<Desk>) -> &'a mut BTreeMap<u32, Placed> {
    all.retain(|it| it.desk.strong_count() > 0);
    let index = all.iter().position(|it| it.desk.as_ptr() == Arc::as_ptr(desk)).unwrap_or_else(|| {
        all.push(AtDesk { desk: Arc::downgrade(desk), placed: BTreeMap::new() });
        all.len() - 1
    });
    &mut all[index].placed
}

/// Takes away those that are not to stay. One that another client has cleared is gone already.
async fn clear(desk: &Desk, placed: &mut BTreeMap<u32, Placed>, stays: impl Fn(&Placed) -> bool) {
    let going: Vec<_> = placed.extract_if(.., |_, it| !stays(it)).filter_map(|(_, it)| it.outcome.ok()).collect();
    for id in going {
        let _ = desk.clear_breakpoint(id).await;
    }
}

async fn place(desk: &Desk, placed: &mut BTreeMap<u32, Placed>, wanted: &[KeptBreakpoint], owner: ClientId) {
    clear(desk, placed, |it| it.owner == owner && wanted.iter().any(|kept| is_same(kept, &it.breakpoint))).await;
    for kept in wanted {
        if placed.contains_key(&kept.key) {
            continue;
        }
        let outcome = desk.set_kept(kept, owner).await.map(|it| it.breakpoint_id).map_err(|error| error.to_string());
        placed.insert(kept.key, Placed { breakpoint: kept.clone(), owner, outcome, trigger: None });
    }
    for kept in wanted {
        let trigger = kept.after.and_then(|key| placed.get(&key)?.outcome.clone().ok());
        if let Some(own) = placed.get_mut(&kept.key).filter(|own| own.trigger != trigger)
            && let (Ok(dependent_id), Some(trigger_id)) = (own.outcome.clone(), trigger)
        {
            own.trigger = trigger;
            let one_shot = Some(kept.one_shot);
            // It fails only when another client has cleared one of the two.
            let _ =
                desk.set_dependency(DependencyInput { dependent_id, trigger_id, one_shot, connection_id: None }).await;
        }
    }
}

impl Engine {
    /// None with no window, when nobody would be there to resume a stop.
    fn wanted(&self) -> Option<(Vec<KeptBreakpoint>, ClientId)> {
        let owner = self.window()?;
        let view = self.with_kept(|kept| kept.view());
        Some((view.kept.into_iter().filter(|it| it.enabled && !view.muted).collect(), owner))
    }

    async fn place_at_seats(&self, all: &mut Vec<AtDesk>) {
        let Some((wanted, owner)) = self.wanted() else { return };
        for seat in self.seats() {
            place(&seat.desk, at(all, &seat.desk), &wanted, owner).await;
        }
        self.take_back_from_a_window_that_left(all, owner).await;
    }

    /// Its leaving may have come before the last of them was set.
    async fn take_back_from_a_window_that_left(&self, all: &mut [AtDesk], owner: ClientId) {
        if self.window() != Some(owner) {
            for AtDesk { desk, placed } in all {
                if let Some(desk) = desk.upgrade() {
                    clear(&desk, placed, |_| false).await;
                }
            }
        }
    }

    pub(super) async fn place_everywhere(&self) {
        self.place_at_seats(&mut *self.bench().placements.0.lock().await).await;
    }

    /// For a window or a desk that is new.
    pub(super) fn place_in_background(&self) {
        if let Ok(mut all) = self.bench().placements.0.clone().try_lock_owned() {
            let engine = self.clone();
            tokio::spawn(async move { engine.place_at_seats(&mut all).await });
        }
    }

    /// For a desk that is about to get a JVM, so that they bind before its first line runs.
    pub(in crate::debug) async fn place_afresh(&self, desk: &Arc<Desk>) {
        let mut all = self.bench().placements.0.lock().await;
        clear(desk, at(&mut all, desk), |_| false).await;
        if let Some((wanted, owner)) = self.wanted() {
            place(desk, at(&mut all, desk), &wanted, owner).await;
            self.take_back_from_a_window_that_left(&mut all, owner).await;
        }
    }
}
