//! The client against a mock JVM that misbehaves. The debugger crate runs every command against real ones.

use std::time::Duration;

use hotproof_jdwp::commands::{array, method, thread, vm};
use hotproof_jdwp::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::Receiver;

const PATIENCE: Duration = Duration::from_secs(60);
/// Suspends all; one VM_START event for request 0 in thread 7.
const VM_START: [u8; 14] = [2, 0, 0, 0, 1, 90, 0, 0, 0, 0, 0, 0, 0, 7];

/// Its ids are four bytes wide, unlike HotSpot's.
struct MockJvm(TcpStream);

impl MockJvm {
    async fn pair() -> (TcpStream, MockJvm) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        (client, MockJvm(listener.accept().await.unwrap().0))
    }

    async fn connected() -> (Client, Receiver<EventSet>, MockJvm) {
        let (stream, mut jvm) = MockJvm::pair().await;
        let (started, ()) = tokio::join!(Client::start(stream, PATIENCE), jvm.greet(4));
        let (client, events) = started.unwrap();
        (client, events, jvm)
    }

    async fn greet(&mut self, id_size: u8) {
        let mut handshake = [0; 14];
        self.0.read_exact(&mut handshake).await.unwrap();
        self.0.write_all(&handshake).await.unwrap();
        self.events(&VM_START).await;
        let (id, _) = self.command().await;
        self.reply(id, 0, &[0, 0, 0, id_size].repeat(5)).await;
    }

    /// The id, and all from the command set on.
    async fn command(&mut self) -> (u32, Vec<u8>) {
        let mut rest = vec![0; self.0.read_u32().await.unwrap() as usize - 8];
        let id = self.0.read_u32().await.unwrap();
        self.0.read_exact(&mut rest).await.unwrap();
        (id, rest.split_off(1))
    }

    async fn reply(&mut self, id: u32, error: u8, body: &[u8]) {
        self.packet(id, [0x80, 0, error], body).await;
    }

    async fn events(&mut self, body: &[u8]) {
        self.packet(1, [0, 64, 100], body).await;
    }

    async fn packet(&mut self, id: u32, kind: [u8; 3], body: &[u8]) {
        let length = 11 + body.len() as u32;
        self.0.write_all(&[&length.to_be_bytes()[..], &id.to_be_bytes(), &kind, body].concat()).await.unwrap();
    }
}

fn name_of(thread: u64) -> thread::Name {
    thread::Name { thread: ThreadId(thread) }
}

#[tokio::test]
async fn replies_out_of_order_reach_their_own_commands() {
    let (client, _events, mut jvm) = MockJvm::connected().await;
    let (first, second, third) = (client.send(name_of(1)), client.send(name_of(2)), client.send(name_of(3)));
    let commands = [jvm.command().await, jvm.command().await, jvm.command().await];
    assert_eq!(commands[1].1, [11, 1, 0, 0, 0, 2]);
    jvm.reply(commands[2].0, 10, &[]).await;
    jvm.reply(9999, 0, b"nobody asked").await;
    jvm.reply(commands[1].0, 0, b"\0\0\0\x01b").await;
    jvm.reply(commands[0].0, 0, b"\0\0\0\x01a").await;
    assert_eq!([first.await.unwrap(), second.await.unwrap()], ["a", "b"]);
    assert_eq!(third.await.unwrap_err().to_string(), "the JVM answered Name with INVALID_THREAD");
}

#[tokio::test]
async fn an_event_from_before_the_id_sizes_is_kept() {
    let (_client, mut events, _jvm) = MockJvm::connected().await;
    let started = Event { request: RequestId(0), thread: Some(ThreadId(7)), location: None, detail: Detail::VmStart };
    let start = EventSet { policy: SuspendPolicy::All, events: vec![started] };
    assert_eq!(events.recv().await, Some(start));
}

#[tokio::test]
async fn a_peer_that_is_no_jvm_fails_the_start() {
    let (stream, mut peer) = MockJvm::pair().await;
    peer.0.write_all(b"SSH-2").await.unwrap();
    assert_eq!(Client::start(stream, PATIENCE).await.err(), Some(JdwpError::NotJdwp { answer: "SSH-2".to_owned() }));

    let (stream, _) = MockJvm::pair().await;
    assert_eq!(Client::start(stream, PATIENCE).await.err(), Some(JdwpError::HandshakeClosed));

    let (stream, _silent) = MockJvm::pair().await;
    assert!(matches!(Client::start(stream, Duration::from_millis(20)).await, Err(JdwpError::Timeout { .. })));

    let (stream, mut peer) = MockJvm::pair().await;
    assert!(matches!(tokio::join!(Client::start(stream, PATIENCE), peer.greet(9)).0, Err(JdwpError::Malformed(_))));
}

#[tokio::test]
async fn a_broken_stream_fails_every_command_and_says_why() {
    let unknown_event = [&[0, 0, 0, 21, 0, 0, 0, 1, 0, 64, 100][..], &[2, 0, 0, 0, 1, 77, 0, 0, 0, 0]].concat();
    let cases: [(&[u8], &str); 4] = [
        (&[0xff; 4], "the limit is"),
        (&[0, 0, 0, 3], "a packet of 3 bytes"),
        (&[0, 0, 0, 30, 0, 0, 0, 1, 0x80, 0, 0, 1], "hung up"),
        (&unknown_event, "77 is no EventKind"),
    ];
    for (bytes, cause) in cases {
        let (client, mut events, mut jvm) = MockJvm::connected().await;
        let pending = [client.send(name_of(1)), client.send(name_of(2))];
        jvm.0.write_all(bytes).await.unwrap();
        jvm.0.shutdown().await.unwrap();
        client.closed().await;
        for reply in pending.into_iter().chain([client.send(name_of(3))]) {
            assert!(matches!(reply.await, Err(JdwpError::Closed { reason }) if reason.contains(cause)), "{cause}");
        }
        assert!(events.recv().await.is_some() && events.recv().await.is_none());
    }
}

#[tokio::test]
async fn a_malformed_or_late_reply_fails_only_its_command() {
    let (client, _events, mut jvm) = MockJvm::connected().await;
    let late = client.send_within(name_of(1), Duration::from_millis(20)).await;
    assert!(matches!(late, Err(JdwpError::Timeout { command: "Name", .. })));
    let (endless, cut) = (client.send(vm::AllThreads {}), client.send(name_of(2)));
    let shorts = client.send(array::GetValues { array: ObjectId(1), start: 0, length: 2 });
    for body in [&b"\0\0\0\0"[..], &[0xff; 4], b"\0\0\0\x09abc", b"S\0\0\0\x02\xff\xff\0\x02"] {
        let (id, _) = jvm.command().await;
        jvm.reply(id, 0, body).await;
    }
    assert!(matches!((endless.await, cut.await), (Err(JdwpError::Malformed(_)), Err(JdwpError::Malformed(_)))));
    assert_eq!(shorts.await, Ok(ArrayRegion(vec![Value::Short(-1), Value::Short(2)])));
}

#[tokio::test]
async fn commands_that_would_harm_never_leave() {
    let (client, _events, mut jvm) = MockJvm::connected().await;
    let (class, method) = (ClassId(1), MethodId::NULL);
    let refusals = [
        client.send(method::LineTable { class, method }).await.err(),
        client.send(method::VariableTable { class, method }).await.err(),
        client.send(method::Bytecodes { class, method }).await.err(),
        client.send(vm::CreateString { text: "x".repeat(MAX_PACKET_SIZE).as_str().into() }).await.err(),
    ];
    assert!(refusals.iter().all(|error| matches!(error, Some(JdwpError::NotSent { .. }))), "{refusals:?}");
    client.send(vm::Resume {});
    assert_eq!(jvm.command().await.1, [1, 9]);
}

#[tokio::test]
async fn events_that_nobody_takes_end_the_connection() {
    let (client, events, mut jvm) = MockJvm::connected().await;
    drop(events);
    jvm.events(&VM_START).await;
    tokio::time::timeout(PATIENCE, client.closed()).await.unwrap();
}

#[tokio::test]
async fn dropping_the_client_hangs_up() {
    let (client, _events, mut jvm) = MockJvm::connected().await;
    drop(client);
    assert_eq!(tokio::time::timeout(PATIENCE, jvm.0.read(&mut [0])).await.unwrap().unwrap(), 0);
}
