//! Moves bytes between a stream and the two rings of the target's `Tunnel`.
//!
//! It only reads and writes fields and arrays. So it raises no event, suspends no thread and needs none: no stop can
//! hold it up, and a link that is cut at any moment leaves nothing held.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hotproof_jdwp::commands::{array, object};
use hotproof_jdwp::{Client, FieldId, ObjectId, Pending, Untagged, Value};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

use crate::error::{DebuggerError, Result};
use crate::mirror::Pin;
use crate::session::Session;
use crate::suspension::Ledger;

const STREAM_BUFFER: usize = 256 << 10;
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
const PULSE: Duration = Duration::from_secs(1);

struct Ring {
    array: Pin,
    capacity: usize,
    /// How many bytes our side has put in, or taken out.
    position: i64,
    /// The field that tells the agent so.
    published: FieldId,
}

impl Ring {
    /// Where the next bytes are, and how many of `wanted` come before the array's end.
    fn span(&self, wanted: usize) -> (i32, usize) {
        let start = self.position as usize % self.capacity;
        (start as i32, wanted.min(self.capacity - start))
    }
}

struct Pump {
    client: Arc<Client>,
    tunnel: Pin,
    inbox: Ring,
    outbox: Ring,
    consumed: FieldId,
    produced: FieldId,
    pulse: FieldId,
    closed: FieldId,
    /// Writes that are on their way. The next look at the tunnel follows them, so they cost no round trip.
    unconfirmed: Vec<Pending<()>>,
}

fn malformed() -> DebuggerError {
    DebuggerError::Unexpected("its agent's tunnel is of another version".to_owned())
}

pub(super) async fn start(session: &Session, tunnel: ObjectId) -> Result<DuplexStream> {
    let tunnel = session.pin(tunnel).await?.ok_or_else(malformed)?;
    let class = session.class_of(tunnel.object).await?;
    let field = |name| class.field(name).map(|field| field.id).ok_or_else(malformed);
    let [inbox, outbox] = session.fields(tunnel.object, ["inbox", "outbox"]).await?;
    let mut pump = Pump {
        client: session.client.clone(),
        tunnel,
        inbox: ring(session, inbox, field("delivered")?).await?,
        outbox: ring(session, outbox, field("collected")?).await?,
        consumed: field("consumed")?,
        produced: field("produced")?,
        pulse: field("pulse")?,
        closed: field("closed")?,
        unconfirmed: Vec::new(),
    };
    let (theirs, ours) = tokio::io::duplex(STREAM_BUFFER);
    let suspensions = session.suspensions.clone();
    tokio::spawn(async move {
        let failed = tokio::select! {
            ended = pump.run(ours) => ended.is_err(),
            _ = suspensions.wait_until(Ledger::is_leaving) => false,
        };
        pump.set(pump.closed, Value::Boolean(true));
        // A link that has stalled would hold up an orderly detach too.
        if failed {
            pump.client.close();
        }
    });
    Ok(theirs)
}

async fn ring(session: &Session, array: Option<Value>, published: FieldId) -> Result<Ring> {
    let array = session.pin(array.and_then(Value::object).ok_or_else(malformed)?).await?.ok_or_else(malformed)?;
    let capacity = Some(session.array_length(array.object).await?).filter(|it| *it > 0).ok_or_else(malformed)?;
    Ok(Ring { array, capacity, position: 0, published })
}

impl Pump {
    /// Ends well when either side has closed. It looks most often just after a request, when an answer is due.
    async fn run(&mut self, mut stream: DuplexStream) -> Result<()> {
        let began = Instant::now();
        let (mut sent_at, mut pulsed_at) = (began, began);
        let mut buffer = vec![0; STREAM_BUFFER];
        loop {
            if pulsed_at.elapsed() >= PULSE {
                pulsed_at = Instant::now();
                self.set(self.pulse, Value::Long(began.elapsed().as_millis() as i64));
            }
            let (closed, waiting, room) = self.look().await?;
            let pause = match waiting {
                0 if closed => return Ok(()),
                0 => (sent_at.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
                _ if stream.write_all(&self.collect(waiting).await?).await.is_err() => return Ok(()),
                _ => Duration::ZERO,
            };
            let (start, room) = self.inbox.span(room.min(buffer.len()));
            tokio::select! {
                biased;
                read = stream.read(&mut buffer[..room]), if room > 0 => match read {
                    Ok(count @ 1..) => {
                        self.deliver(start, &buffer[..count]);
                        sent_at = Instant::now();
                    }
                    _ => return Ok(()),
                },
                () = tokio::time::sleep(pause) => {}
            }
        }
    }

    /// Whether the tunnel is closed, how many bytes wait in the outbox, and how many fit in the inbox.
    async fn look(&mut self) -> Result<(bool, usize, usize)> {
        // `closed` is read first, so that nothing which was written before it is missed.
        let fields = vec![self.closed, self.produced, self.consumed];
        let values = self.client.send(object::GetValues { object: self.tunnel.object, fields });
        for write in std::mem::take(&mut self.unconfirmed) {
            write.await?;
        }
        let [Value::Boolean(closed), Value::Long(produced), Value::Long(consumed)] = values.await?[..] else {
            return Err(malformed());
        };
        let filled = |ring: &Ring, count: i64| usize::try_from(count).ok().filter(|count| *count <= ring.capacity);
        let waiting = filled(&self.outbox, produced.wrapping_sub(self.outbox.position)).ok_or_else(malformed)?;
        let unread = filled(&self.inbox, self.inbox.position.wrapping_sub(consumed)).ok_or_else(malformed)?;
        Ok((closed, waiting, self.inbox.capacity - unread))
    }

    async fn collect(&mut self, waiting: usize) -> Result<Vec<u8>> {
        let (start, length) = self.outbox.span(waiting);
        let region =
            self.client.send(array::GetValues { array: self.outbox.array.object, start, length: length as i32 });
        // The JVM carries out commands in order, so the room can be given back before the bytes have arrived.
        self.outbox.position += length as i64;
        self.set(self.outbox.published, Value::Long(self.outbox.position));
        let byte = |value| if let Value::Byte(byte) = value { Ok(byte as u8) } else { Err(malformed()) };
        region.await?.0.into_iter().map(byte).collect()
    }

    fn deliver(&mut self, start: i32, bytes: &[u8]) {
        let values = bytes.iter().map(|byte| Untagged(Value::Byte(*byte as i8))).collect();
        self.unconfirmed.push(self.client.send(array::SetValues { array: self.inbox.array.object, start, values }));
        self.inbox.position += bytes.len() as i64;
        self.set(self.inbox.published, Value::Long(self.inbox.position));
    }

    fn set(&mut self, field: FieldId, value: Value) {
        let values = vec![(field, Untagged(value))];
        self.unconfirmed.push(self.client.send(object::SetValues { object: self.tunnel.object, values }));
    }
}
