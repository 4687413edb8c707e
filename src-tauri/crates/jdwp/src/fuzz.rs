//! What a real JVM sends must be read to its last byte, and then with damage.

use std::process::Stdio;

use hotproof_fuzz::{Fuzz, MIB, jdk_tool};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command as Process;
use tokio::runtime::Builder;

use crate::commands::*;
use crate::packet::{self, MAX_PACKET_SIZE, Packet};
use crate::wire::{IdSizes, Reader, Writer};
use crate::*;

/// Longer replies only repeat themselves.
const MAX_SEED: usize = 2_000;

type Decoder = fn(&[u8], IdSizes) -> bool;

struct Recorder {
    stream: TcpStream,
    sizes: IdSizes,
    events: Vec<EventSet>,
    seeds: Vec<Vec<u8>>,
    decoders: Vec<Decoder>,
}

impl Recorder {
    /// A seed starts with the number of its decoder.
    fn record<T: Decode>(&mut self, body: &[u8]) -> T {
        let mut reader = Reader::new(body, self.sizes);
        let decoded = reader.read().unwrap();
        assert!(reader.read::<u8>().is_err(), "{} leaves bytes unread", std::any::type_name::<T>());
        if body.len() <= MAX_SEED {
            self.seeds.push([&[self.decoders.len() as u8], body].concat());
            self.decoders.push(|body, sizes| Reader::new(body, sizes).read::<T>().is_ok());
        }
        decoded
    }

    /// None for an event set.
    async fn reply(&mut self) -> Option<Result<Vec<u8>, ErrorCode>> {
        match packet::read(&mut self.stream).await.unwrap() {
            Packet::Reply { outcome, .. } => return Some(outcome),
            Packet::Events(body) => {
                let set = self.record(&body);
                self.events.push(set);
            }
            Packet::Other => panic!("HotSpot sends no other command"),
        }
        None
    }

    async fn ask<C: Command>(&mut self, command: C) -> C::Reply {
        let mut writer = Writer { bytes: Vec::new(), sizes: self.sizes };
        command.encode(&mut writer);
        self.stream.write_all(&packet::command(1, C::SET, C::NUMBER, &writer.bytes).unwrap()).await.unwrap();
        loop {
            if let Some(outcome) = self.reply().await {
                return self.record(&outcome.unwrap_or_else(|code| panic!("{} failed with {code}", C::NAME)));
            }
        }
    }

    async fn event(&mut self) -> Event {
        while self.events.is_empty() {
            self.reply().await;
        }
        self.events.remove(0).events.remove(0)
    }

    async fn run_to(&mut self, kind: EventKind, modifier: Modifier) -> Event {
        let modifiers = vec![modifier, Modifier::Count(1)];
        let request = self.ask(event_request::Set { kind, policy: SuspendPolicy::All, modifiers }).await;
        self.ask(vm::Resume {}).await;
        let event = self.event().await;
        assert_eq!(event.request, request, "{kind:?}");
        self.ask(event_request::Clear { kind, request }).await;
        event
    }

    /// Follows the launcher as it fails to find its main class.
    async fn every_event_and_reply(&mut self) {
        let thread = self.event().await.thread.unwrap();
        let on_thread = || Modifier::ThreadOnly(thread);
        self.run_to(EventKind::ClassPrepare, on_thread()).await;
        self.run_to(EventKind::MethodEntry, on_thread()).await;
        self.run_to(EventKind::MethodReturn, on_thread()).await;
        self.run_to(EventKind::Step, Modifier::Step(thread, StepSize::Line, StepDepth::Over)).await;
        self.run_to(EventKind::Exception, on_thread()).await;

        let class = self.ask(vm::ClassesBySignature { signature: "Ljava/util/ArrayList;".into() }).await[0].id;
        let size = self.ask(reference_type::Fields { class }).await.into_iter().find(|it| it.name == "size").unwrap();
        self.run_to(EventKind::FieldAccess, Modifier::FieldOnly(class, size.id)).await;
        let at = self.run_to(EventKind::FieldModification, Modifier::FieldOnly(class, size.id)).await.location.unwrap();
        self.run_to(EventKind::Breakpoint, Modifier::LocationOnly(Location { index: 0, ..at })).await;
        let method = at.method;
        self.ask(method::LineTable { class, method }).await;
        self.ask(method::VariableTable { class, method }).await;
        self.ask(method::VariableTableWithGeneric { class, method }).await;
        self.ask(method::Bytecodes { class, method }).await;
        self.ask(reference_type::FieldsWithGeneric { class }).await;
        self.ask(reference_type::SignatureWithGeneric { class }).await;
        self.ask(reference_type::Interfaces { class }).await;
        self.ask(reference_type::Instances { class, limit: 3 }).await;
        self.ask(vm::InstanceCounts { classes: vec![class] }).await;

        let frame = self.ask(thread::Frames { thread, start: 0, length: 2 }).await[0].id;
        let object = self.ask(stack_frame::ThisObject { thread, frame }).await.object().unwrap();
        self.ask(object::GetValues { object, fields: vec![size.id] }).await;
        self.ask(object::MonitorInfo { object }).await;
        self.ask(object::ReferenceType { object }).await;
        self.ask(thread::Status { thread }).await;
        self.ask(vm::Version {}).await;
        self.ask(vm::AllThreads {}).await;
        self.ask(vm::AllClasses {}).await;

        let class = self.ask(class_type::Superclass { class }).await;
        self.ask(reference_type::MethodsWithGeneric { class }).await;
        let class = self.ask(vm::ClassesBySignature { signature: "Ljava/lang/Object;".into() }).await[0].id;
        self.ask(reference_type::ClassFileVersion { class }).await;
        self.ask(reference_type::ConstantPool { class }).await;
        let methods = self.ask(reference_type::Methods { class }).await;
        let method = methods.iter().find(|it| it.name == "hashCode").unwrap().id;
        let (arguments, options) = (Vec::new(), INVOKE_SINGLE_THREADED);
        self.ask(object::InvokeMethod { object, thread, class, method, arguments, options }).await;
        let string = self.ask(vm::CreateString { text: Utf16(vec![0, 0xe9, 0xd83d, 0xde00, 0xd800]) }).await;
        self.ask(string::Text { string }).await;
        for signature in ["[J", "[C", "[Ljava/lang/String;"] {
            let class = self.ask(vm::ClassesBySignature { signature: signature.into() }).await[0].id;
            let array = self.ask(array_type::NewInstance { class, length: 3 }).await.object().unwrap();
            self.ask(array::GetValues { array, start: 0, length: 3 }).await;
        }
        self.ask(vm::Resume {}).await;
        assert_eq!(self.event().await.detail, Detail::VmDeath);
    }
}

async fn record() -> Recorder {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let option = format!("-agentlib:jdwp=transport=dt_socket,suspend=y,address={}", listener.local_addr().unwrap());
    let mut java = Process::new(jdk_tool("java"));
    let _jvm = java.args([&option, "NoSuchClass"]).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let mut stream = listener.accept().await.unwrap().0;
    packet::handshake(&mut stream).await.unwrap();
    let sizes = IdSizes { field: 8, method: 8, object: 8, class: 8, frame: 8 };
    let mut recorder = Recorder { stream, sizes, events: Vec::new(), seeds: Vec::new(), decoders: Vec::new() };
    recorder.every_event_and_reply().await;
    recorder
}

#[test]
fn packets_replies_and_events() {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let Recorder { seeds, decoders, sizes, .. } = runtime.block_on(record());
    let narrow = IdSizes { field: 1, method: 2, object: 1, class: 4, frame: 3 };
    Fuzz { name: "jdwp-body", rounds: 40_000, memory: 4 * MIB }.bytes(&seeds, |bytes| {
        let Some((number, body)) = bytes.split_first() else { return false };
        let decode = decoders[usize::from(*number) % decoders.len()];
        let _ = (decode(body, narrow), IdSizes::parse(body));
        decode(body, sizes)
    });
    let streams: Vec<_> = seeds.iter().map(|body| packet::command(1, 64, 100, body).unwrap().repeat(2)).collect();
    Fuzz { name: "jdwp-packet", rounds: 10_000, memory: MAX_PACKET_SIZE + MIB }.bytes(&streams, |mut stream| {
        runtime.block_on(async {
            while packet::read(&mut stream).await.is_ok() {
                if stream.is_empty() {
                    return true;
                }
            }
            false
        })
    });
}
