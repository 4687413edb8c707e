//! The tools of fast probes, and what they record.

mod hits;
mod placing;

use std::sync::Arc;

use hotproof_api::debug::{
    BindingState, Breakpoint, BreakpointId, BreakpointKind, EventType, FastBreakpointInput, FastLogpointInput, Probed,
    RestoreInput, Suspend,
};
use hotproof_api::{Choice, ToolError};

use super::{Client, Desk};
use crate::breakpoints::{Entry, Options, Spec};
use crate::error::Result;
use crate::probes::{self, Found, Leftover, Outcome, Probe, ProbeHost, Record};
use crate::session::Session;
pub(super) use hits::first_own_frame;

const OLD_FRAMES: &str = "Frames that are already running keep the old code: a thread that is inside the method now \
                          meets no probe or breakpoint there until it calls the method again.";

fn placed(breakpoint: Breakpoint) -> Probed {
    Probed { breakpoint_id: Some(breakpoint.breakpoint_id), breakpoint: Some(breakpoint), ..Probed::default() }
}

fn consent_required(briefing: String) -> Probed {
    Probed { consent_required: Some(briefing), ..Probed::default() }
}

fn briefing(spec: &Spec) -> String {
    let texts: Vec<_> = spec.condition_text().into_iter().chain(spec.probed_expression()).collect();
    format!(
        "This would rewrite the bytecode of {} in the running JVM, so that each pass of line {} runs `{}` on the \
         application's own threads, unsynchronised and with any side effects. It also starts one daemon thread there. \
         {OLD_FRAMES} Clearing the probe, a reset or a disconnect restores the class.",
        spec.class_name,
        spec.line().unwrap_or_default(),
        texts.join("` and `"),
    )
}

impl Desk {
    /// Call before `attach`.
    pub fn use_probe_host(&self, host: Arc<dyn ProbeHost>) {
        *self.probe_host.lock() = Some(host);
    }

    pub async fn set_fast_logpoint(&self, input: FastLogpointInput, client: Client) -> Result<Probed> {
        let is_approved = input.user_approved == Some(true);
        self.set_fast(Spec::fast_logpoint(client.id, input)?, is_approved).await
    }

    pub async fn set_fast_breakpoint(&self, input: FastBreakpointInput, client: Client) -> Result<Probed> {
        let is_approved = input.user_approved == Some(true);
        let (mut spec, options) = Spec::fast_breakpoint(client.id, input)?;
        spec.class_name = self.qualified(&spec.class_name).await;
        match self.arm_again(&spec).await? {
            Some(known) => Ok(placed(known)),
            None => self.set_fast((spec, options), is_approved).await,
        }
    }

    async fn set_fast(&self, (spec, options): (Spec, Options), is_approved: bool) -> Result<Probed> {
        if !is_approved {
            return Ok(consent_required(briefing(&spec)));
        }
        let mut view = self.set((spec, options)).await?;
        view.warnings.extend((view.state == BindingState::Bound).then(|| OLD_FRAMES.to_owned()));
        Ok(placed(view))
    }

    /// Rewrites nothing, and so needs no consent.
    async fn arm_again(&self, spec: &Spec) -> Result<Option<Breakpoint>> {
        let key = |it: &Spec| {
            (it.owner, it.describe_target(), it.condition_text().map(str::to_owned), it.fast.clone(), it.suspend)
        };
        let mut table = self.table.lock().await;
        let is_same = |entry: &Entry| key(&entry.spec) == key(spec) && entry.binding.probing.failure.is_none();
        let Some((id, entry)) = table.entries.iter_mut().find(|(_, entry)| is_same(entry)) else { return Ok(None) };
        if let Some(session) = self.attached()
            && let Some(probe) = session.probes.get(*id)
        {
            probe.switch(&session, true).await?;
        }
        entry.binding.probing.is_spent = false;
        Ok(Some(entry.view(*id)))
    }

    /// Puts a breakpoint that has just been bound into its classes, if it is to be a probe. A fast one that cannot go
    /// in is taken back.
    pub(super) async fn place_new(&self, id: BreakpointId) -> Result<Option<Breakpoint>> {
        self.sync_probes().await;
        let mut table = self.table.lock().await;
        let Some(entry) = table.entries.get(&id) else { return Ok(None) };
        let Some(error) = entry.binding.probing.failure.clone().filter(|_| entry.spec.fast.is_some()) else {
            return Ok(Some(entry.view(id)));
        };
        table.entries.remove(&id);
        drop(table);
        self.sync_probes().await;
        Err(error.into())
    }

    /// Moves what the probes have recorded into the history, and brings their counts up to date.
    /// A caller that gives up loses nothing.
    pub(super) async fn read_probes(&self) {
        let Some(session) = self.attached() else { return };
        let live = session.probes.live.lock().clone();
        for (id, probe) in live {
            // It can fail only for a JVM that has gone.
            let Ok((reading, progress)) = probe.read(&session).await else { continue };
            let mut table = self.table.lock().await;
            progress.commit();
            let Some(entry) = table.entries.get_mut(&id) else { continue };
            let add = |total: u32, more: u64| total.saturating_add(more.try_into().unwrap_or(u32::MAX));
            entry.false_conditions = add(entry.false_conditions, reading.false_conditions);
            (entry.binding.probing.errors, entry.binding.probing.is_spent) = (reading.errors, reading.is_spent);
            let hits = reading.records.iter().filter(|it| !matches!(it.outcome, Outcome::ConditionThrew(_))).count();
            entry.hits = add(entry.hits, hits as u64 + reading.dropped);
            reading.records.into_iter().for_each(|record| self.add_record(id, &entry.spec, record));
            if reading.dropped > 0 {
                let summary = format!(
                    "#{id} dropped {} records, as its ring was full. Read more often, or raise bufferSize.",
                    reading.dropped
                );
                self.history.add(EventType::FastLogpointDropped, summary, Some(id), None);
            }
        }
    }

    fn add_record(&self, id: BreakpointId, spec: &Spec, record: Record) {
        let expression = spec.probed_expression().unwrap_or_default();
        let (event_type, outcome) = match record.outcome {
            Outcome::Value(value) => (EventType::FastLogpoint, format!("{expression} = {value}")),
            Outcome::ExpressionThrew(thrown) => (EventType::LogpointError, format!("{expression} threw {thrown}")),
            Outcome::ConditionThrew(thrown) => (EventType::LogpointError, format!("its condition threw {thrown}")),
        };
        let summary = format!("#{id} at {} on thread {}: {outcome}", spec.describe_target(), record.thread);
        self.history.add_at(record.time, event_type, summary, Some(id), None);
    }

    pub(super) async fn find_leftovers(&self, session: &Session) -> Result<()> {
        for Found { object, about, classes } in probes::leftovers(session).await? {
            let logs = about.expression.is_some();
            let view = Breakpoint {
                breakpoint_id: self.table.lock().await.new_id(),
                kind: if logs { BreakpointKind::FastLogpoint } else { BreakpointKind::FastBreakpoint },
                target: format!("{}:{}", about.class_name, about.line),
                class_name: about.class_name,
                line: Some(about.line),
                state: BindingState::Recovered,
                reason: Some("An earlier session left it. It is inert; jdwp_restore_fast_logpoints removes it.".into()),
                locations: Vec::new(),
                source_line: None,
                suspend_policy: if logs { Suspend::None } else { Suspend::All },
                condition: about.condition,
                expression: about.expression,
                hit_count: None,
                hits: 0,
                false_conditions: 0,
                chain: None,
                owner: "an earlier session".into(),
                warnings: Vec::new(),
            };
            session.probes.leftovers.lock().push(Leftover { view, object, classes });
        }
        Ok(())
    }

    pub(super) fn leftovers(&self) -> Vec<Breakpoint> {
        let views = |session: Arc<Session>| session.probes.leftovers.lock().iter().map(|it| it.view.clone()).collect();
        self.attached().map(views).unwrap_or_default()
    }

    pub async fn restore_leftover(&self, input: RestoreInput) -> Result<Probed> {
        let session = self.session()?;
        let is_it = |leftover: &&Leftover| leftover.view.breakpoint_id == input.id;
        let found = session.probes.leftovers.lock().iter().find(is_it).map(|it| it.classes.clone());
        let Some(classes) = found else {
            let choice =
                |it: Breakpoint| Choice { id: it.breakpoint_id.to_string(), ..Choice::named("probe", it.target) };
            return Err(ToolError::invalid(format!("No probe {} is listed as RECOVERED.", input.id))
                .hint("jdwp_clear_breakpoint removes a probe of this session.")
                .options(self.leftovers().into_iter().map(choice))
                .into());
        };
        let restored: Vec<_> = classes.iter().map(|(_, name)| name.clone()).collect();
        if input.user_approved != Some(true) {
            return Ok(consent_required(format!(
                "This would rewrite the bytecode of {} in the running JVM, to take out all probes that earlier \
                 sessions left there. {OLD_FRAMES}",
                restored.join(" and ")
            )));
        }
        let mut woven = session.probes.woven.lock().await;
        for (class, _) in classes {
            let kept = woven.get(&class).cloned().unwrap_or_default();
            self.rewrite(&session, class, &kept, &[]).await?;
            woven.insert(class, kept);
        }
        Ok(Probed { restored, ..Probed::default() })
    }

    /// Call when classes have been given new code, which has none of the leftovers.
    async fn forget_leftovers(session: &Session, is_new: impl Fn(&(hotproof_jdwp::ClassId, String)) -> bool) {
        let is_gone = |leftover: &mut Leftover| {
            leftover.classes.retain(|class| !is_new(class));
            leftover.classes.is_empty()
        };
        let gone: Vec<_> = session.probes.leftovers.lock().extract_if(.., is_gone).collect();
        for leftover in gone {
            // It can fail only for a JVM that has gone.
            let _ = Probe::remove(session, &leftover.object).await;
        }
    }
}
