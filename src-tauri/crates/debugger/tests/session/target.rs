//! The fixture program, with a debug port.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use hotproof_debugger::{Argument, Call, Debugger};

use crate::jvm::{self, PATIENCE, Program};

pub static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    jvm::compile(&["app/Main.java", "app/Varied.java", "app/Counter.java", "dev/hotproof/boot/Identity.java"])
});

pub struct Target {
    pub program: Program,
    /// Lines that came while one of the other kind was awaited.
    unread: Vec<String>,
}

impl Target {
    /// `arguments` end with what to run.
    pub fn launch(release: u16, arguments: &[&str]) -> Target {
        let exports = "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED";
        Target { program: Program::java(release, &CLASSES, &[&[exports], arguments].concat()), unread: Vec::new() }
    }

    pub fn listening(release: u16, settings: &str) -> Target {
        let agent = format!("-agentlib:jdwp=transport=dt_socket,server=y,{settings}");
        Target::launch(release, &[&agent, "-cp", ".", "app.Main"])
    }

    pub async fn attached(release: u16) -> (Target, Debugger) {
        let mut target = Target::listening(release, "suspend=n,address=127.0.0.1:0");
        let debugger = target.attach().await;
        target.order("ping").await;
        (target, debugger)
    }

    /// The JVM prints its port each time that it starts to listen.
    pub async fn port(&mut self) -> u16 {
        self.line_after("Listening for transport dt_socket at address: ").await.parse().unwrap()
    }

    pub async fn attach(&mut self) -> Debugger {
        Debugger::connect("127.0.0.1", self.port().await, PATIENCE).await.inspect(Debugger::start).unwrap()
    }

    pub async fn answer(&mut self) -> String {
        self.line_after("= ").await
    }

    pub async fn ask(&mut self, command: &str) -> String {
        self.program.tell(command).await;
        self.answer().await
    }

    pub async fn order(&mut self, command: &str) {
        assert_eq!(self.ask(command).await, "true", "{command}");
    }

    /// For a command that makes another thread answer too.
    pub async fn order_and_hear(&mut self, command: &str, other_answer: &str) {
        let mut answers = [self.ask(command).await, self.answer().await];
        answers.sort_by_key(|answer| answer != "true");
        assert_eq!(answers, ["true", other_answer]);
    }

    /// Passes only when every thread runs, and the clean-up threads are back at their own work.
    pub async fn assert_ticks(&mut self) {
        self.order("tick").await;
    }

    async fn line_after(&mut self, start: &str) -> String {
        loop {
            if let Some(found) = self.unread.iter().position(|line| line.starts_with(start)) {
                return self.unread.remove(found).split_off(start.len());
            }
            self.unread.push(self.program.line().await);
        }
    }
}

/// A compiled class with every `from` replaced by a text of the same length.
pub fn edited(name: &str, from: &str, to: &str) -> (String, Arc<[u8]>) {
    let mut bytes = compiled(name);
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(from.as_bytes())).collect();
    assert!(!places.is_empty(), "{name} holds no {from}");
    for at in places {
        bytes[at..at + from.len()].copy_from_slice(to.as_bytes());
    }
    (name.to_owned(), bytes.into())
}

pub fn compiled(name: &str) -> Vec<u8> {
    std::fs::read(CLASSES.join(name.replace('.', "/") + ".class")).unwrap()
}

/// `method` is qualified. `arguments` is a JSON array, or an object for arguments by name.
pub fn call(method: &str, arguments: serde_json::Value) -> Call {
    let (class_name, method_name) = method.rsplit_once('.').unwrap();
    let named = arguments.as_object().into_iter().flatten().map(|(name, content)| (Some(name.clone()), content));
    let placed = arguments.as_array().into_iter().flatten().map(|content| (None, content));
    let arguments = named.chain(placed).map(|(name, content)| Argument { name, content: content.clone() }).collect();
    Call { class_name: class_name.to_owned(), method_name: method_name.to_owned(), parameter_types: None, arguments }
}
