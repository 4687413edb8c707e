//! A connection to a JVM with any number of commands in flight.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncWriteExt, BufReader, BufWriter};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Sleep;

use crate::commands::Command;
use crate::error::{ErrorCode, JdwpError};
use crate::event::EventSet;
use crate::link::{Departure, Link};
use crate::packet::{self, Packet};
use crate::wire::{Decode, IdSizes, Reader, Writer};

/// Long enough for a JVM in a full collection.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_QUEUED_COMMANDS: usize = 1 << 20;
const MAX_QUEUED_EVENT_SETS: usize = 1 << 14;

type Outcome = Result<Vec<u8>, ErrorCode>;
type Waiting = HashMap<u32, (oneshot::Sender<Outcome>, Departure)>;

/// Dropping the client closes the connection, on which the JVM resumes its threads and forgets all requests.
pub struct Client {
    shared: Arc<Shared>,
    outgoing: mpsc::Sender<Vec<u8>>,
    sizes: IdSizes,
    next_id: AtomicU32,
}

struct Shared {
    waiting: Mutex<Waiting>,
    link: Link,
    /// Why the connection ended, once it has.
    end: watch::Sender<Option<String>>,
}

impl Client {
    /// Shakes hands over a connected socket, whichever side opened it. The channel ends with the connection.
    pub async fn start(
        mut stream: TcpStream,
        timeout: Duration,
    ) -> Result<(Client, mpsc::Receiver<EventSet>), JdwpError> {
        stream.set_nodelay(true).map_err(packet::lost)?;
        let greeted = tokio::time::timeout(timeout, greet(&mut stream)).await;
        let (sizes, early_events) = greeted.unwrap_or(Err(JdwpError::Timeout { command: "the handshake", timeout }))?;
        let shared = Arc::new(Shared { waiting: Mutex::default(), link: Link::new(), end: watch::Sender::new(None) });
        let (outgoing, queue) = mpsc::channel(MAX_QUEUED_COMMANDS);
        let (events, event_sets) = mpsc::channel(MAX_QUEUED_EVENT_SETS);
        for body in early_events {
            publish(&events, &body, sizes)?;
        }
        let (reading, writing) = stream.into_split();
        let connection = shared.clone();
        tokio::spawn(async move {
            let failure = tokio::select! {
                Err(error) = receive(reading, &connection, &events, sizes) => error,
                Err(error) = transmit(writing, queue) => packet::lost(error),
                () = connection.ended() => return,
            };
            connection.close(match failure {
                JdwpError::Closed { reason } => reason,
                other => other.to_string(),
            });
        });
        Ok((Client { shared, outgoing, sizes, next_id: AtomicU32::new(1) }, event_sets))
    }

    /// Queues the command at once, so commands reach the JVM in the order of these calls, awaited or not.
    pub fn send<C: Command>(&self, command: C) -> Pending<C::Reply> {
        self.send_within(command, REPLY_TIMEOUT)
    }

    pub fn send_within<C: Command>(&self, command: C, timeout: Duration) -> Pending<C::Reply> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.pending::<C>(id, self.enqueue(id, &command), timeout)
    }

    /// Stands in for the reply to a command that its caller holds back.
    pub fn not_sent<C: Command>(&self, reason: &'static str) -> Pending<C::Reply> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.pending::<C>(id, Err(JdwpError::NotSent { command: C::NAME, reason }), REPLY_TIMEOUT)
    }

    pub fn link(&self) -> &Link {
        &self.shared.link
    }

    /// Closes the socket and fails every command in flight.
    pub fn close(&self) {
        self.shared.close("the debugger detached".to_owned());
    }

    pub fn is_closed(&self) -> bool {
        self.shared.end.borrow().is_some()
    }

    pub async fn closed(&self) {
        self.shared.ended().await;
    }

    fn pending<C: Command>(
        &self,
        id: u32,
        reply: Result<oneshot::Receiver<Outcome>, JdwpError>,
        timeout: Duration,
    ) -> Pending<C::Reply> {
        let (shared, sizes) = (self.shared.clone(), self.sizes);
        Pending { id, command: C::NAME, reply, timeout, timer: None, shared, sizes, decoded: PhantomData }
    }

    fn enqueue<C: Command>(&self, id: u32, command: &C) -> Result<oneshot::Receiver<Outcome>, JdwpError> {
        let not_sent = |reason| JdwpError::NotSent { command: C::NAME, reason };
        if let Some(reason) = command.hazard() {
            return Err(not_sent(reason));
        }
        let mut writer = Writer { bytes: Vec::new(), sizes: self.sizes };
        command.encode(&mut writer);
        let bytes = packet::command(id, C::SET, C::NUMBER, &writer.bytes).ok_or(not_sent("it is over 64 MiB"))?;
        let (sender, receiver) = oneshot::channel();
        self.shared.waiting().insert(id, (sender, self.shared.link.depart()));
        // The lost command could be a resume, and hanging up is the one sure way to let the JVM go.
        if self.outgoing.try_send(bytes).is_err() {
            self.shared.close("the JVM stopped reading commands".to_owned());
        }
        if self.is_closed() { Err(self.shared.closed_error()) } else { Ok(receiver) }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.close();
    }
}

impl Shared {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self, reason: String) {
        self.end.send_modify(|end| *end = end.take().or(Some(reason)));
        self.waiting().clear();
    }

    async fn ended(&self) {
        let _ = self.end.subscribe().wait_for(Option::is_some).await;
    }

    fn closed_error(&self) -> JdwpError {
        JdwpError::Closed { reason: self.end.borrow().clone().unwrap_or_default() }
    }
}

/// A JVM that is just starting sends an event before anyone knows how wide its ids are.
async fn greet(stream: &mut TcpStream) -> Result<(IdSizes, Vec<Vec<u8>>), JdwpError> {
    const MAX_EARLY_EVENT_SETS: usize = 8;
    packet::handshake(stream).await?;
    stream.write_all(&packet::command(0, 1, 7, &[]).unwrap_or_default()).await.map_err(packet::lost)?;
    let mut early_events = Vec::new();
    while early_events.len() < MAX_EARLY_EVENT_SETS {
        match packet::read(stream).await? {
            Packet::Reply { outcome: Ok(body), .. } => return Ok((IdSizes::parse(&body)?, early_events)),
            Packet::Reply { outcome: Err(code), .. } => return Err(JdwpError::Vm { command: "IDSizes", code }),
            Packet::Events(body) => early_events.push(body),
            Packet::Other => {}
        }
    }
    Err(JdwpError::Malformed("events that nobody asked for".to_owned()))
}

async fn receive(
    stream: OwnedReadHalf,
    shared: &Shared,
    events: &mpsc::Sender<EventSet>,
    sizes: IdSizes,
) -> Result<(), JdwpError> {
    let mut stream = BufReader::with_capacity(64 << 10, stream);
    loop {
        match packet::read(&mut stream).await? {
            Packet::Reply { id, outcome } => {
                if let Some((waiter, departure)) = shared.waiting().remove(&id) {
                    shared.link.arrive(&departure);
                    drop(waiter.send(outcome));
                }
            }
            Packet::Events(body) => publish(events, &body, sizes)?,
            Packet::Other => {}
        }
    }
}

/// Waiting for room would hold up replies, and dropping a set would leave its threads suspended for ever.
/// So a set that cannot be delivered ends the connection.
fn publish(events: &mpsc::Sender<EventSet>, body: &[u8], sizes: IdSizes) -> Result<(), JdwpError> {
    let set = Reader::new(body, sizes).read()?;
    events.try_send(set).map_err(|_| JdwpError::Closed { reason: "the JVM's events were not taken".to_owned() })
}

async fn transmit(stream: OwnedWriteHalf, mut queue: mpsc::Receiver<Vec<u8>>) -> std::io::Result<()> {
    let mut stream = BufWriter::with_capacity(64 << 10, stream);
    while let Some(bytes) = queue.recv().await {
        stream.write_all(&bytes).await?;
        if queue.is_empty() {
            stream.flush().await?;
        }
    }
    Ok(())
}

/// The reply to a command that is already on its way. Dropping it forgets the reply, not the command.
/// Its timeout runs from the first poll.
pub struct Pending<T> {
    id: u32,
    command: &'static str,
    reply: Result<oneshot::Receiver<Outcome>, JdwpError>,
    timeout: Duration,
    timer: Option<Pin<Box<Sleep>>>,
    shared: Arc<Shared>,
    sizes: IdSizes,
    decoded: PhantomData<fn() -> T>,
}

impl<T: Decode> Future for Pending<T> {
    type Output = Result<T, JdwpError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.get_mut();
        let (command, timeout) = (this.command, this.timeout);
        let reply = this.reply.as_mut().map_err(|error| error.clone())?;
        match Pin::new(reply).poll(context) {
            Poll::Ready(Ok(Ok(body))) => Poll::Ready(Reader::new(&body, this.sizes).read()),
            Poll::Ready(Ok(Err(code))) => Poll::Ready(Err(JdwpError::Vm { command, code })),
            Poll::Ready(Err(_)) => Poll::Ready(Err(this.shared.closed_error())),
            Poll::Pending => {
                let timer = this.timer.get_or_insert_with(|| Box::pin(tokio::time::sleep(timeout)));
                timer.as_mut().poll(context).map(|()| Err(JdwpError::Timeout { command, timeout }))
            }
        }
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.shared.waiting().remove(&self.id);
    }
}
