//! Keeping the probes in the JVM's classes in line with the table.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use hotproof_api::ToolError;
use hotproof_api::debug::{BreakpointId, EventType};
use hotproof_jdwp::commands::vm;
use hotproof_jdwp::{ClassId, Location, MethodId};

use crate::breakpoints::{Entry, Spec};
use crate::desk::{Desk, MovedLines, threads};
use crate::error::{DebuggerError, Result, unless_gone};
use crate::probes::{self, Description, Fast, Mode, Placed, Probe, ProbeHost, Runtime};
use crate::session::Session;
use crate::suspension::{Delivery, Scope};

/// A thread that waits for its probes may hold a lock that compiling them needs.
const LONGEST_HOLD: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// For all the code that placing one site runs in the target, and for a cold compiler.
const PLACING_TIMEOUT: Duration = Duration::from_secs(60);

type Woven = HashMap<ClassId, Vec<Placed>>;

/// The places of a breakpoint that are to get its probe, and have none.
fn unplaced(entry: &Entry) -> Vec<Location> {
    let (spec, probing) = (&entry.spec, &entry.binding.probing);
    let could_be_fast = spec.fast.is_some() || (spec.line().is_some() && spec.condition.is_some());
    let places = entry.binding.sites.iter().filter_map(|site| site.location());
    places.filter(|at| could_be_fast && probing.failure.is_none() && !probing.classes.contains(&at.class)).collect()
}

impl Desk {
    fn probe_host(&self) -> Result<Arc<dyn ProbeHost>> {
        Ok(self.probe_host.lock().clone().ok_or_else(|| ToolError::internal("This desk cannot rewrite classes."))?)
    }

    async fn wanted_probes(&self) -> Vec<(BreakpointId, Spec, Vec<Location>)> {
        let (mut table, mut wanted, mut setting) = (self.table.lock().await, Vec::new(), None);
        let Ok(host) = self.probe_host() else { return wanted };
        for (id, entry) in &mut table.entries {
            let places = unplaced(entry);
            if places.is_empty() {
                continue;
            }
            let allowed = match entry.spec.fast {
                Some(_) => Ok(true),
                None => setting.get_or_insert_with(|| host.makes_conditions_fast()).clone(),
            };
            match allowed {
                Ok(true) => wanted.push((*id, entry.spec.clone(), places)),
                Ok(false) => {}
                Err(error) => entry.binding.probing.failure = Some(error),
            }
        }
        wanted
    }

    /// Puts in the probes that are missing, and takes out those whose breakpoints have gone.
    pub(in crate::desk) async fn sync_probes(&self) {
        let Some(session) = self.attached() else { return };
        // A swap holds the lock for long, and most breakpoints have no reason to wait for it.
        if !session.probes.live.lock().is_empty() || !self.wanted_probes().await.is_empty() {
            self.sync(&session, &mut *session.probes.woven.lock().await).await;
        }
    }

    async fn sync(&self, session: &Arc<Session>, woven: &mut Woven) {
        let listed: BTreeSet<_> = self.table.lock().await.entries.keys().copied().collect();
        let mut gone = session.probes.live.lock().clone();
        gone.retain(|id, _| !listed.contains(id));
        for probe in gone.values() {
            // It can fail only for a JVM that has gone.
            let _ = probe.switch(session, false).await;
        }
        let mut changes: BTreeMap<ClassId, Vec<Placed>> = BTreeMap::new();
        for (id, spec, places) in self.wanted_probes().await {
            match self.compile_probe(session, id, &spec, &places).await {
                Ok(sites) => {
                    places.iter().zip(sites).for_each(|(at, it)| changes.entry(at.class).or_default().push(it))
                }
                Err(error) => self.probe_failed(id, error.into()).await,
            }
        }
        for (class, _) in woven.iter().filter(|(_, all)| all.iter().any(|it| gone.contains_key(&it.breakpoint))) {
            changes.entry(*class).or_default();
        }
        for (class, added) in changes {
            let before = woven.remove(&class).unwrap_or_default();
            let after = self.change_class(session, class, before, added, |it| gone.contains_key(&it.breakpoint)).await;
            woven.extend(Some((class, after)).filter(|(_, after)| !after.is_empty()));
        }
        for (id, probe) in gone.iter().filter(|(id, _)| !woven.values().flatten().any(|it| it.breakpoint == **id)) {
            session.probes.live.lock().remove(id);
            let _ = Probe::remove(session, &probe.object).await;
        }
    }

    async fn compile_probe(
        &self,
        session: &Arc<Session>,
        id: BreakpointId,
        spec: &Spec,
        places: &[Location],
    ) -> Result<Vec<Placed>> {
        let (mode, capacity) = match spec.fast {
            Some(Fast::Logpoint { capacity }) => (Mode::Logs, capacity),
            Some(Fast::Breakpoint { stop_once: true, .. }) => (Mode::StopsOnce, 0),
            Some(Fast::Breakpoint { .. }) => (Mode::Stops, 0),
            None => (Mode::Filters, 0),
        };
        let compiling = async {
            Runtime::of(session, &*self.probe_host()?).await?;
            let probe = match session.probes.get(id) {
                Some(probe) => probe,
                None => {
                    let about = Description {
                        class_name: spec.class_name.clone(),
                        line: spec.line().unwrap_or_default(),
                        condition: spec.condition_text().map(str::to_owned),
                        expression: spec.expression.as_ref().map(|program| program.text.clone()),
                    };
                    Probe::create(session, id, mode, capacity, about).await?
                }
            };
            session.probes.live.lock().insert(id, probe.clone());
            let mut sites = Vec::new();
            for at in places {
                sites.push(Box::pin(probes::place(session, &*self.sources(), (id, spec, &probe), *at)).await?);
            }
            Ok(sites)
        };
        let late = || {
            let message = format!("The probe was not ready after {PLACING_TIMEOUT:?}.");
            ToolError::new(hotproof_api::ErrorCode::Timeout, message)
                .hint("A held thread may own a lock that it needs.")
        };
        tokio::time::timeout(PLACING_TIMEOUT, compiling).await.map_err(|_| late())?
    }

    async fn probe_failed(&self, id: BreakpointId, error: ToolError) {
        if let Some(entry) = self.table.lock().await.entries.get_mut(&id) {
            if entry.spec.fast.is_some() {
                self.history.add(
                    EventType::FastProbeError,
                    format!("#{id} has failed. {}", error.message),
                    Some(id),
                    None,
                );
            }
            entry.binding.probing.failure = Some(error);
        }
    }

    /// Gives the probes that the class has afterwards.
    async fn change_class(
        &self,
        session: &Session,
        class: ClassId,
        before: Vec<Placed>,
        mut added: Vec<Placed>,
        is_gone: impl Fn(&Placed) -> bool,
    ) -> Vec<Placed> {
        loop {
            let (removed, kept): (Vec<_>, Vec<_>) = before.iter().cloned().partition(&is_gone);
            if removed.is_empty() && added.is_empty() {
                return before;
            }
            // A frame whose method changes loses its breakpoints and its locals. Only a probe that was asked for may
            // do that, so one that stands in for an ordinary condition waits, switched off, for a later chance to go.
            let is_asked_for = |it: &Placed| it.mode != Mode::Filters;
            let is_forced =
                if added.is_empty() { removed.iter().any(is_asked_for) } else { added.iter().all(is_asked_for) };
            let changed = added.iter().chain(&removed).filter(|_| !is_forced);
            let guarded: Vec<_> = changed.filter(|it| !is_asked_for(it)).map(|it| it.method).collect();
            let after = [kept, added.clone()].concat();
            let error: ToolError = match unless_gone(self.rewrite(session, class, &after, &guarded).await) {
                Ok(Some(())) => return after,
                Ok(None) => return Vec::new(),
                Err(error) => error.into(),
            };
            if added.is_empty() {
                if guarded.is_empty() && !session.client.is_closed() {
                    let summary = format!("A cleared probe is switched off, but stays in its class. {}", error.message);
                    self.history.note(EventType::FastProbeError, summary);
                }
                return before;
            }
            for failed in added.extract_if(.., |it| guarded.is_empty() || !is_asked_for(it)).collect::<Vec<_>>() {
                self.probe_failed(failed.breakpoint, error.clone()).await;
            }
        }
    }

    /// Gives a class these probes and no others, unless a thread is in one of the `guarded` methods.
    pub(super) async fn rewrite(
        &self,
        session: &Session,
        class: ClassId,
        probes: &[Placed],
        guarded: &[MethodId],
    ) -> Result<()> {
        // Looked at twice, to spare a program that lives in the method both the work and the pause.
        refuse_if_running(session, class, guarded).await?;
        let sites: Vec<_> = probes.iter().map(|placed| placed.site.clone()).collect();
        let bytes = probes::rewritten(session, &*self.probe_host()?, class, &sites).await?;
        let name = session.class(class).await?.name.clone();
        let redefining = async {
            let _pause = (!guarded.is_empty()).then(|| session.suspensions.pause(Scope::All));
            refuse_if_running(session, class, guarded).await?;
            session.send(vm::RedefineClasses { classes: vec![(class, bytes)] }).await.map_err(|error| {
                match DebuggerError::from(error) {
                    DebuggerError::Jdwp(error) => {
                        ToolError::invalid(format!("The JVM refused the rewritten {name}: {error}.")).into()
                    }
                    other => other,
                }
            })?;
            let mut table = self.table.lock().await;
            for placed in probes {
                table.entries.entry(placed.breakpoint).and_modify(|it| it.binding.probing.classes.extend([class]));
            }
            Result::Ok(())
        };
        self.rebinding(&MovedLines::from([(name.clone(), BTreeMap::new())]), redefining, |_| false).await?;
        Self::forget_leftovers(session, |(own, _)| *own == class).await;
        Ok(())
    }

    /// Runs a swap of the classes in `moved`, whose new code has no probes, and puts those back on their moved lines.
    /// `took` says from the swap's outcome whether the JVM changed.
    pub async fn through_swap<T>(
        &self,
        moved: &MovedLines,
        swap: impl Future<Output = T>,
        took: impl Fn(&T) -> bool,
    ) -> T {
        let Some(session) = self.attached() else { return self.rebinding(moved, swap, took).await };
        let mut woven = session.probes.woven.lock().await;
        let mut swapped = Vec::new();
        for class in woven.keys() {
            swapped.extend(session.class(*class).await.is_ok_and(|it| moved.contains_key(&it.name)).then_some(*class));
        }
        let pause = (!swapped.is_empty()).then(|| session.suspensions.pause(Scope::All));
        let work = async {
            let swapping = async {
                let outcome = swap.await;
                if took(&outcome) {
                    for entry in self.table.lock().await.entries.values_mut() {
                        entry.binding.probing.classes.retain(|class| !swapped.contains(class));
                        entry.binding.probing.failure = None;
                    }
                }
                outcome
            };
            let outcome = self.rebinding(moved, swapping, &took).await;
            if took(&outcome) {
                woven.retain(|class, _| !swapped.contains(class));
                Self::forget_leftovers(&session, |(_, name)| moved.contains_key(name)).await;
                self.sync(&session, &mut woven).await;
            }
            outcome
        };
        let mut work = Box::pin(work);
        match tokio::time::timeout(LONGEST_PAUSE, &mut work).await {
            Ok(outcome) => outcome,
            Err(_) => {
                drop(pause);
                work.await
            }
        }
    }

    /// Keeps the thread that has loaded a class until the class has its probes.
    pub(in crate::desk) async fn probe_loaded_class(self: &Arc<Self>, session: &Session, delivery: &Delivery) {
        if self.wanted_probes().await.is_empty() {
            return;
        }
        // One of our own threads may be doing the very work that placing has to wait for.
        let is_ours = |thread: &_| delivery.nested || session.suspensions.read(|it| it.kept_running.contains(thread));
        let thread = delivery.set.thread().filter(|thread| !is_ours(thread));
        // Redefining waits until no event set is held, so a pause takes over.
        let pause = thread.map(|thread| session.suspensions.pause(Scope::Thread(thread)));
        session.suspensions.update(|ledger| ledger.release(delivery.hold.id));
        let desk = self.clone();
        let placing = tokio::spawn(async move { desk.sync_probes().await });
        if pause.is_some() {
            let _ = tokio::time::timeout(LONGEST_HOLD, placing).await;
        }
    }

    /// Restores every class, for a session that is about to end. The breakpoints stay in the table.
    pub async fn remove_probes(&self) {
        let Some(session) = self.attached().filter(|it| !it.probes.live.lock().is_empty()) else { return };
        self.read_probes().await;
        let mut woven = session.probes.woven.lock().await;
        let live = std::mem::take(&mut *session.probes.live.lock());
        for probe in live.values() {
            let _ = probe.switch(&session, false).await;
        }
        // What cannot be restored stays known to the target, for a later session to list.
        let mut stuck = BTreeSet::new();
        for (class, placed) in std::mem::take(&mut *woven) {
            if unless_gone(self.rewrite(&session, class, &[], &[]).await).is_err() {
                stuck.extend(placed.iter().map(|it| it.breakpoint));
            }
        }
        for (_, probe) in live.iter().filter(|(id, _)| !stuck.contains(id)) {
            let _ = Probe::remove(&session, &probe.object).await;
        }
    }
}

async fn refuse_if_running(session: &Session, class: ClassId, methods: &[MethodId]) -> Result<()> {
    if methods.is_empty() {
        return Ok(());
    }
    let all = threads::all(session, true).await?;
    let stacks: Vec<_> = all.iter().map(|(thread, _)| session.suspensions.glimpse(*thread)).collect();
    let stacks = try_join_all(stacks).await?;
    if stacks.iter().flatten().any(|it| it.location.class == class && methods.contains(&it.location.method)) {
        return Err(ToolError::invalid("A thread is inside the method, and would miss its hits.").into());
    }
    Ok(())
}
