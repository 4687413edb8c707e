//! Waiting for the next stop, and saying why none came.

use std::sync::Arc;
use std::time::Duration;

use hotproof_api::debug::{BindingState, BreakpointId, Stop, Suspend, WaitInput, WaitStatus, Waited};
use hotproof_api::scalar::DEFAULT_WAIT;
use hotproof_api::{ClientId, ToolError};
use hotproof_jdwp::ThreadId;

use super::dispatch::how_it_ended;
use super::stops::USUAL;
use super::{Client, Desk};
use crate::breakpoints::Spec;
use crate::error::{DebuggerError, Result};
use crate::session::Session;
use crate::suspension::Ledger;

const MAX_REASONS: usize = 10;

pub fn waited(status: WaitStatus, stop: Option<Stop>) -> Waited {
    Waited { status, stop, reasons: Vec::new() }
}

/// The breakpoint of a run to a line, which goes when its wait does.
struct Destination(Arc<Desk>, BreakpointId);

impl Drop for Destination {
    fn drop(&mut self) {
        let (desk, id) = (self.0.clone(), self.1);
        tokio::spawn(async move {
            let mut table = desk.table.lock().await;
            if table.entries.get(&id).is_some_and(|entry| entry.temporary) {
                table.withdraw(id);
            }
        });
    }
}

impl Desk {
    pub async fn resume_until_event(self: &Arc<Self>, input: WaitInput, client: Client) -> Result<Waited> {
        let session = match self.session() {
            Err(_) if self.history.attaches() > 0 => return Ok(waited(WaitStatus::VmGone, None)),
            session => session?,
        };
        let only = input.thread_id.map(|id| session.handles.thread(id)).transpose()?;
        if let Some(thread) = only {
            session.prepare_to_move(thread).await?;
        }
        let _destination = match (input.line_number, input.class_name) {
            (Some(line), class_name) => Some(self.set_destination(&session, class_name, line, client.id).await?),
            (None, Some(_)) => return Err(ToolError::invalid("className needs lineNumber, the line to run to.").into()),
            (None, None) => None,
        };
        let generation = session.suspensions.update(|ledger| {
            if ledger.oldest_unseen(client.id, only).is_none() {
                session.handles.drop_results();
                ledger.release_for_wait(client.id, only);
            }
            ledger.generation
        });
        let timeout = input.timeout_ms.filter(|millis| *millis > 0).map(|millis| Duration::from_millis(millis as u64));
        self.wait(&session, client.id, only, generation, timeout.unwrap_or(DEFAULT_WAIT)).await
    }

    async fn set_destination(
        self: &Arc<Self>,
        session: &Session,
        class_name: Option<String>,
        line: i32,
        client: ClientId,
    ) -> Result<Destination> {
        let current = session.suspensions.read(|ledger| ledger.current(client));
        let class_name = match (class_name, current.as_ref().and_then(|stop| stop.cause.location)) {
            (Some(name), _) => name,
            (None, Some(at)) => session.class(at.class).await?.name.clone(),
            (None, None) => {
                return Err(ToolError::invalid("With no stop in a class, lineNumber needs className.").into());
            }
        };
        let suspend = if current.is_none_or(|stop| stop.all_threads) { Suspend::All } else { Suspend::Thread };
        let (desk, spec) = (self.clone(), Spec::run_to(client, class_name, line, suspend)?);
        let setting = tokio::spawn(async move { Ok(Destination(desk.clone(), desk.set(spec).await?.breakpoint_id)) });
        setting.await.map_err(|_| DebuggerError::detached())?
    }

    pub(super) async fn wait(
        &self,
        session: &Arc<Session>,
        client: ClientId,
        only: Option<ThreadId>,
        generation: u64,
        timeout: Duration,
    ) -> Result<Waited> {
        let deadline = tokio::time::Instant::now() + timeout;
        let waiting = async {
            loop {
                let is_over =
                    |ledger: &Ledger| ledger.generation != generation || ledger.oldest_unseen(client, only).is_some();
                if tokio::time::timeout_at(deadline, session.suspensions.wait_until(is_over))
                    .await
                    .ok()
                    .transpose()?
                    .is_none()
                {
                    self.confirm().await?;
                    return Ok(Waited {
                        reasons: self.why_nothing_stopped(session, client).await,
                        ..waited(WaitStatus::StillWaiting, None)
                    });
                }
                let (now, unseen) = session.suspensions.read(|it| (it.generation, it.oldest_unseen(client, only)));
                if now != generation {
                    return Ok(waited(WaitStatus::NoEvent, None));
                }
                if let Some(held) = unseen
                    && let Some(stop) = self.present(session, &held, client, USUAL).await?
                {
                    return Ok(waited(WaitStatus::Stopped, Some(stop)));
                }
            }
        };
        match waiting.await {
            Err(DebuggerError::Closed { .. }) => {
                let table = self.table.lock().await;
                let hit = table.listed().filter(|(_, entry)| entry.hits > 0 && entry.spec.suspend == Suspend::None);
                let recorded = hit.take(MAX_REASONS).map(|(id, entry)| format!("#{id} recorded {} hits.", entry.hits));
                let reasons = [how_it_ended(session).to_owned()].into_iter().chain(recorded).collect();
                Ok(Waited { reasons, ..waited(WaitStatus::VmDeath, None) })
            }
            outcome => outcome,
        }
    }

    async fn why_nothing_stopped(&self, session: &Session, client: ClientId) -> Vec<String> {
        self.read_probes().await;
        let mut reasons = Vec::new();
        let (steps, stops, busy) =
            session.suspensions.update(|it| (it.give_up_on_steps(client), it.stops(), it.invoking_threads()));
        for (threads, what) in [(steps, "has not finished its step"), (busy, "is running an evaluation")] {
            for thread in threads {
                let doing = self.activity(session, thread).await;
                reasons.push(format!("Thread {} {what}. {doing}", session.handles.of_thread(thread)));
            }
        }
        reasons
            .extend(stops.iter().map(|stop| format!("Thread {} is still held in its stop.", stop.cause.thread_name)));
        let table = self.table.lock().await;
        let stopping = table
            .entries
            .iter()
            .filter(|(_, entry)| entry.spec.suspend != Suspend::None || entry.state().0 != BindingState::Bound);
        for (id, entry) in stopping {
            let why = match (entry.state(), entry.gate, entry.spec.hit_count) {
                ((BindingState::Failed, reason), ..) => format!("[FAILED: {}]", reason.unwrap_or_default()),
                ((BindingState::Pending, reason), ..) => format!("[PENDING] {}", reason.unwrap_or_default()),
                (_, Some(gate), _) if !gate.armed => format!("is WAITING for its trigger #{}.", gate.trigger),
                (_, _, Some(wanted)) if entry.hits < wanted => format!("has had {} of {wanted} hits.", entry.hits),
                _ if entry.binding.probing.is_spent => "has stopped once. The same call arms it again.".to_owned(),
                _ if entry.false_conditions > 0 => {
                    let slow = entry.binding.probing.slow_note(&entry.spec, entry.false_conditions).unwrap_or_default();
                    format!("had a false condition {} times. {slow}", entry.false_conditions).trim_end().to_owned()
                }
                _ if entry.hits > 0 => "was not reached again.".to_owned(),
                _ => "was not reached.".to_owned(),
            };
            let name = if entry.temporary { "The line".to_owned() } else { format!("#{id}") };
            reasons.push(format!("{name} {} {why}", entry.spec.describe_target()));
        }
        if reasons.is_empty() {
            let has_logpoints = !table.entries.is_empty();
            reasons.push(
                if has_logpoints {
                    "No breakpoint stops. jdwp_get_events shows what was recorded."
                } else {
                    "No breakpoints are set."
                }
                .to_owned(),
            );
        }
        if reasons.len() > MAX_REASONS {
            let more = reasons.drain(MAX_REASONS..).count();
            reasons.push(format!("jdwp_overview lists {more} more."));
        }
        reasons
    }
}
