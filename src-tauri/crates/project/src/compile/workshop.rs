//! A compiler helper for the debugger's needs, which are about a running JVM and not about the project's sources.

use std::{collections::BTreeMap, io, path::Path, sync::Arc, time::Duration};

use hotproof_java::snippet::{Order, Product, Rejection};
use tempfile::TempDir;

use super::{
    helper::Failure,
    standby::Standby,
    wire::{Message, Replies},
};
use crate::{
    ProjectError,
    error::Result,
    jdk::{Jdk, compiler_homes},
};

const SNIPPET: u32 = 0x4850_0003;
const OLDEST_RELEASE: u16 = 8;
const DEADLINE: Duration = Duration::from_secs(60);

/// Its JVM starts with a request, and ends when it is idle or this is dropped.
pub struct Workshop {
    jdk: Jdk,
    release: u16,
    class_path: Vec<String>,
    standby: Standby,
    work_dir: TempDir,
}

impl Workshop {
    /// Compiles for the target's release, or for the newest one before it that a JDK of this machine knows.
    pub fn new(java_home: Option<&Path>, release: u16, class_path: Vec<String>, work_dir: TempDir) -> Result<Workshop> {
        let with_jdk = |release| Some((Jdk::at(compiler_homes(java_home, release).first()?)?, release));
        let (jdk, release) = (OLDEST_RELEASE..=release).rev().find_map(with_jdk).ok_or_else(|| {
            ProjectError::NoJdk(format!("this expression needs a JDK that compiles for Java {release}"))
        })?;
        Ok(Workshop { jdk, release, class_path, work_dir, standby: Standby::default() })
    }

    pub fn class_path(&self) -> &[String] {
        &self.class_path
    }

    pub(super) fn release_options(&self) -> Vec<String> {
        if self.release == self.jdk.version { Vec::new() } else { vec!["--release".into(), self.release.to_string()] }
    }

    /// `swapped` are the classes that the target has in place of its class path's, or beside them.
    pub async fn snippet(
        &mut self,
        order: &Order,
        swapped: &BTreeMap<String, Arc<[u8]>>,
    ) -> Result<std::result::Result<Product, Rejection>> {
        let mut request = Message::default();
        request.texts(&self.release_options());
        request.number(swapped.len());
        for (name, bytes) in swapped {
            request.bytes(name);
            request.bytes(bytes);
        }
        for text in [&order.text, &order.class_name, &order.method_name, &order.method_descriptor] {
            request.bytes(text);
        }
        request.texts(&order.imports);
        request.texts(&order.other_classes);
        request.bytes(&order.wanted);
        request.number(order.variables.len());
        for (name, signatures) in &order.variables {
            request.bytes(name);
            request.texts(signatures);
        }
        self.exchange(SNIPPET, request, |replies| Box::pin(read_snippet(replies))).await
    }

    /// A helper that has died since its last request is started again. One that is given up halfway is ended.
    pub(super) async fn exchange<T>(&mut self, code: u32, request: Message, read: Reader<T>) -> Result<T> {
        loop {
            let (mut helper, may_be_dead) = match self.standby.take() {
                Some(helper) => (helper, true),
                None => (self.standby.start(&self.jdk, &self.class_path, self.work_dir.path())?, false),
            };
            match helper.exchange(code, Message(request.0.clone()), read, DEADLINE).await {
                Ok(reply) => {
                    self.standby.put(helper);
                    return Ok(reply);
                }
                Err(Failure::Ended(_)) if may_be_dead => {}
                Err(Failure::TimedOut) => {
                    let seconds = DEADLINE.as_secs();
                    return Err(ProjectError::Compiler(format!("it took over {seconds} seconds. Simplify the text.")));
                }
                Err(failure) => return Err(failure.into()),
            }
        }
    }
}

/// Reads a reply after its code.
pub(super) type Reader<T> = for<'a> fn(&'a mut Replies) -> Reading<'a, T>;
type Reading<'a, T> = std::pin::Pin<Box<dyn Future<Output = io::Result<T>> + Send + 'a>>;

async fn read_snippet(replies: &mut Replies) -> io::Result<std::result::Result<Product, Rejection>> {
    if replies.number().await? == 0 {
        let (at, message, unknown) = (replies.number().await? as usize, replies.text().await?, replies.text().await?);
        let known = replies.texts().await?;
        return Ok(Err(Rejection { at, message, unknown, known }));
    }
    let mut inputs = Vec::new();
    for _ in 0..replies.number().await? {
        inputs.push((replies.text().await?, replies.number().await? != 0));
    }
    Ok(Ok(Product { inputs, payload: replies.bytes().await?, loader: replies.bytes().await?.into() }))
}
