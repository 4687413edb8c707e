//! Describing a stop, and presenting it to a client.

use std::sync::Arc;

use futures_util::future::OptionFuture;
use hotproof_api::debug::{ContextInput, CurrentThread, Resumed, Stop, StopCause, StopSummary, ThreadRef};
use hotproof_api::{ClientId, ErrorCode, InvocationId, ToolError};
use hotproof_jdwp::ThreadId;

use super::{Client, Desk, count, inspection, threads};
use crate::error::{DebuggerError, Result};
use crate::mirror::{Glance, budget};
use crate::session::Session;
use crate::sources::ECHOED_LENGTH;
use crate::suspension::HeldStop;
use crate::values::{self, Page};

const FRAMES_AT_A_STOP: usize = 5;
const MAX_THIS_FIELDS: usize = 30;
const MAX_UNSEEN_LISTED: usize = 20;
const HURRIED: &str = "The link is slow, so some previews are cut short. jdwp_get_locals waits for all of them.";

/// How much of a stop is described.
#[derive(Clone, Copy)]
pub struct Depth {
    frames: usize,
    with_fields: bool,
    /// Its previews are cut short on a slow link.
    is_hurried: bool,
}

pub const USUAL: Depth = Depth { frames: FRAMES_AT_A_STOP, with_fields: false, is_hurried: true };

fn no_stop() -> ToolError {
    ToolError::new(ErrorCode::NoStop, "No thread is stopped.")
        .hint("jdwp_resume_until_event waits for a stop. Other threads need their threadId, from jdwp_get_threads.")
}

async fn summary(session: &Session, stop: &HeldStop) -> Result<StopSummary> {
    let at = match stop.cause.location {
        Some(location) => Some(session.place(location).await?),
        None => None,
    };
    Ok(StopSummary {
        thread_id: session.handles.of_thread(stop.thread),
        thread_name: stop.cause.thread_name.clone(),
        cause: stop.cause.kind,
        breakpoint_id: stop.cause.breakpoint,
        all_threads: stop.all_threads,
        at,
    })
}

impl Desk {
    pub(super) fn chosen_thread(&self, session: &Session, id: Option<ThreadRef>, client: ClientId) -> Result<ThreadId> {
        match id {
            Some(id) => Ok(session.handles.thread(id)?),
            None => Ok(self.stop_in_view(session, client)?.thread),
        }
    }

    fn stop_in_view(&self, session: &Session, client: ClientId) -> Result<HeldStop> {
        session.suspensions.read(|ledger| ledger.current(client)).ok_or_else(|| self.unless_ended(no_stop()))
    }

    /// Counts as seen only once its description is complete, so a caller that gives up loses nothing.
    /// `None` when another client has released it meanwhile.
    pub(super) async fn present(
        &self,
        session: &Arc<Session>,
        held: &HeldStop,
        client: ClientId,
        depth: Depth,
    ) -> Result<Option<Stop>> {
        let mut stop = Stop {
            summary: summary(session, held).await?,
            source_line: None,
            details: Vec::new(),
            catch_site: None,
            frames: Vec::new(),
            frame_count: 0,
            locals: Vec::new(),
            this_fields: Vec::new(),
            marks: Vec::new(),
            notes: held.cause.notes.clone(),
            invocation_id: held.cause.invocation.clone().map(InvocationId),
            unseen_stops: 0,
        };
        if held.cause.kind != StopCause::VmStart {
            match self.describe(session, held, depth, &mut stop).await {
                Err(closed @ DebuggerError::Closed { .. }) => return Err(closed),
                Err(error) => stop.notes.push(error.to_string()),
                Ok(()) => {}
            }
        }
        let unseen = session.suspensions.update(|it| it.present(held.id, client).then(|| it.unseen(client).len()));
        Ok(unseen.map(|unseen| Stop { unseen_stops: count(unseen), ..stop }))
    }

    async fn describe(&self, session: &Arc<Session>, held: &HeldStop, depth: Depth, stop: &mut Stop) -> Result<()> {
        let (thread, cause) = (held.thread, &held.cause);
        stop.details = inspection::show_all(session, &cause.values).await?;
        if let Some(catch) = cause.catch {
            stop.catch_site = Some(session.place(catch).await?);
        }
        let _lease = self.lease(session, thread).await?;
        // What was read as it stopped is shown while it is read again, and nearly always still holds.
        let (earlier, mut early) = (cause.glance.as_deref(), stop.clone());
        let (now, shown) = tokio::join!(
            session.glance(thread, earlier.and_then(|it| it.frames.first().cloned())),
            OptionFuture::from(earlier.map(|it| Box::pin(self.show_frames(session, it, depth, &mut early)))),
        );
        let now = now?;
        if matches!(shown, Some(Ok(()))) && earlier.is_some_and(|it| it.shows_as(&now)) {
            *stop = early;
            return Ok(());
        }
        Box::pin(self.show_frames(session, &now, depth, stop)).await
    }

    async fn show_frames(&self, session: &Session, glance: &Glance, depth: Depth, stop: &mut Stop) -> Result<()> {
        let (all, Some(top), Some(variables)) = (&glance.frames, glance.frames.first(), &glance.top) else {
            return Ok(());
        };
        let locals = async {
            let shown = inspection::show_all(session, &variables.named);
            let (locals, is_short) = if depth.is_hurried {
                budget::within(session.client.link(), shown).await
            } else {
                (shown.await, false)
            };
            Ok((locals?, is_short))
        };
        let (frames, (locals, is_short), source, marks) = tokio::try_join!(
            threads::top_frames(session, all, depth.frames),
            locals,
            self.source_at(session, top.location),
            self.marks(),
        )?;
        let line = frames.first().and_then(|frame| frame.at.line);
        stop.source_line = source.as_ref().and_then(|source| source.excerpt(line?, ECHOED_LENGTH));
        stop.notes
            .extend(variables.hidden.map(str::to_owned).into_iter().chain(source.and_then(|source| source.warning())));
        stop.notes.extend(is_short.then(|| HURRIED.to_owned()));
        (stop.frames, stop.frame_count, stop.locals, stop.marks) = (frames, count(all.len()), locals, marks);
        if let Some(this) = variables.this.object().filter(|_| depth.with_fields) {
            let fields = values::expand(session, this, Page { offset: 0, limit: MAX_THIS_FIELDS, raw: true }).await?;
            stop.notes
                .extend(fields.next_offset.map(|_| "this has more fields; jdwp_get_fields shows them.".to_owned()));
            stop.this_fields = fields.entries;
        }
        Ok(())
    }

    pub async fn current_stop(&self, input: ContextInput, client: Client) -> Result<Stop> {
        let session = self.session()?;
        let frames = input.max_frames.filter(|most| *most > 0).map_or(FRAMES_AT_A_STOP, |most| most.min(500) as usize);
        let depth = Depth { frames, with_fields: input.include_this_fields != Some(false), is_hurried: false };
        let held = self.stop_in_view(&session, client.id)?;
        self.present(&session, &held, client.id, depth).await?.ok_or_else(|| self.unless_ended(no_stop()))
    }

    /// The stop at VM start, where the JVM waits there.
    pub async fn present_start(&self, client: ClientId) -> Result<Option<Stop>> {
        let session = self.session()?;
        match session.suspensions.read(|ledger| ledger.stops()).iter().find(|it| it.cause.kind == StopCause::VmStart) {
            Some(held) => self.present(&session, held, client, USUAL).await,
            None => Ok(None),
        }
    }

    pub async fn current_thread(&self, client: Client) -> Result<CurrentThread> {
        let session = self.session()?;
        let Some(held) = session.suspensions.read(|ledger| ledger.current(client.id)) else {
            return Ok(CurrentThread { stop: None, unseen_stops: 0 });
        };
        let summary = summary(&session, &held).await?;
        let (is_held, unseen) =
            session.suspensions.update(|it| (it.present(held.id, client.id), it.unseen(client.id).len()));
        Ok(CurrentThread { stop: is_held.then_some(summary), unseen_stops: count(unseen) })
    }

    pub async fn resume(&self, client: Client) -> Result<Resumed> {
        let session = self.session()?;
        session.handles.drop_results();
        let ((stops, holds), held) = session.suspensions.update(|it| (it.resume(client.id), it.unseen(client.id)));
        let mut unseen = Vec::new();
        for stop in held.iter().take(MAX_UNSEEN_LISTED) {
            unseen.push(summary(&session, stop).await?);
        }
        Ok(Resumed { stops: count(stops), holds: count(holds), unseen })
    }

    /// Waits until a stop holds a call: one of a thread that works for it, or one of all threads. `id` is None for a
    /// call made without the agent, which is known by its thread's name.
    pub async fn stop_of_call(&self, id: Option<&InvocationId>, client: ClientId) -> Result<Stop> {
        let session = self.session()?;
        let is_own = |stop: &HeldStop| match id {
            Some(id) => stop.cause.invocation.as_ref() == Some(&id.0),
            None => stop.cause.thread_name == "hotproof-call",
        };
        loop {
            let mut found = None;
            let holds_it = |ledger: &crate::suspension::Ledger| {
                let stops = ledger.stops().into_iter().filter(|stop| ledger.is_standing(stop));
                found = stops.filter(|stop| is_own(stop) || stop.all_threads).min_by_key(|stop| !is_own(stop));
                found.is_some()
            };
            session.suspensions.wait_until(holds_it).await?;
            if let Some(held) = found
                && let Some(stop) = self.present(&session, &held, client, USUAL).await?
            {
                return Ok(stop);
            }
        }
    }
}
