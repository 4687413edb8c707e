//! Reading a condition's variables in one round trip, where a thread hits the same place again and again.
//!
//! As for a [glance](crate::mirror::Glance), the frame's id is guessed, here once the ids have risen evenly.

use std::sync::Arc;

use hotproof_jdwp::commands::Frame;
use hotproof_jdwp::{FrameId, Location, ThreadId};

use super::evaluator::Evaluator;
use super::fault::Eval;
use crate::mirror::{Local, ONE_RESUME};

/// What a thread's last condition was tested on.
pub(super) struct Forecast {
    frame: Frame,
    /// How far the frame's id was from the one before.
    stride: u64,
    is_steady: bool,
    locals: Vec<Local>,
    reads_this: bool,
}

impl Evaluator<'_> {
    /// Opens the top frame of a thread that its event has just stopped `at` a place.
    pub(super) async fn read_ahead(&mut self, thread: ThreadId, at: Location) -> Eval<Frame> {
        let last = self.session.evaluations.forecasts.get(&thread);
        if let Some(last) = last.filter(|it| it.is_steady && it.frame.location == at && !it.locals.is_empty())
            && self.session.locals(at).await.is_ok_and(|(now, _)| last.locals.iter().all(|it| now.contains(it)))
        {
            let frame = Frame { id: FrameId(last.frame.id.0.wrapping_add(last.stride)), location: at };
            let this = async { if last.reads_this { self.session.this(thread, &frame).await.ok() } else { None } };
            let (values, this) = tokio::join!(self.session.read_locals(thread, &frame, &last.locals), this);
            if let Ok(values) = values {
                self.slots.extend(last.locals.iter().map(|local| local.slot).zip(values));
                self.this = this;
                self.open(frame).await?;
            }
        }
        Ok(self.frame().await?.1)
    }

    /// `frame` is what `read_ahead` gave.
    pub(super) fn note_reads(&self, thread: ThreadId, frame: Frame) {
        let forecasts = &self.session.evaluations.forecasts;
        let last = forecasts.get(&thread);
        let stride = last.as_ref().map_or(0, |last| frame.id.0.wrapping_sub(last.frame.id.0));
        let is_steady = stride > 0 && stride.is_multiple_of(ONE_RESUME) && last.is_some_and(|it| it.stride == stride);
        let locals = self.site.iter().flat_map(|site| &site.locals).filter(|it| self.slots.contains_key(&it.slot));
        let (locals, reads_this) = (locals.cloned().collect(), self.this.is_some());
        forecasts.put(thread, Arc::new(Forecast { frame, stride, is_steady, locals, reads_this }));
    }
}
