//! A stopped thread's frames and the variables of its top one, in one round trip.
//!
//! Reading a variable needs the frame's id, which takes a round trip of its own. But HotSpot's ids are the frame's
//! depth under a count of the thread's resumes, so the next one can be guessed. The JVM refuses a wrong one.

use std::collections::HashMap;

use futures_util::future::OptionFuture;
use hotproof_jdwp::commands::{Frame, thread};
use hotproof_jdwp::{FrameId, Location, ThreadId};
use parking_lot::Mutex;

use super::FrameVariables;
use crate::error::Result;
use crate::session::Session;

pub const ONE_RESUME: u64 = 1 << 16;
const MAX_THREADS: usize = 2000;

#[derive(Debug)]
pub struct Glance {
    pub frames: Vec<Frame>,
    /// `None` for a thread with no frames.
    pub top: Option<FrameVariables>,
}

impl Glance {
    /// Frame ids do not count, since every invocation changes them.
    pub fn shows_as(&self, other: &Glance) -> bool {
        let place = |frame: &Frame| frame.location;
        self.top == other.top && self.frames.iter().map(place).eq(other.frames.iter().map(place))
    }
}

/// The id that each thread's top frame had last.
#[derive(Default)]
pub struct TopFrames(Mutex<HashMap<ThreadId, u64>>);

impl TopFrames {
    pub(super) fn note(&self, thread: ThreadId, id: FrameId) {
        let mut ids = self.0.lock();
        if ids.len() >= MAX_THREADS {
            ids.clear();
        }
        ids.insert(thread, id.0);
    }

    pub fn note_invocation(&self, thread: ThreadId) {
        self.0.lock().entry(thread).and_modify(|id| *id = id.wrapping_add(ONE_RESUME));
    }

    /// The likely top frame of a thread that has run once more, and is now at `location`.
    pub fn next(&self, thread: ThreadId, location: Location) -> Frame {
        Frame { id: FrameId(self.0.lock().get(&thread).map_or(0, |id| id.wrapping_add(ONE_RESUME))), location }
    }
}

impl Session {
    /// `guess` saves a round trip if it is the top frame. Its id may be wrong, but not its location if its id is right.
    pub async fn glance(&self, thread: ThreadId, guess: Option<Frame>) -> Result<Glance> {
        let frames = self.send(thread::Frames { thread, start: 0, length: -1 });
        let early = OptionFuture::from(guess.as_ref().map(|frame| self.frame_variables(thread, frame))).await;
        let frames = frames.await?;
        let Some(first) = frames.first() else { return Ok(Glance { frames, top: None }) };
        self.top_frames.note(thread, first.id);
        let top = match early {
            Some(Ok(variables)) if guess.as_ref() == Some(first) => variables,
            _ => self.frame_variables(thread, first).await?,
        };
        Ok(Glance { frames, top: Some(top) })
    }
}
