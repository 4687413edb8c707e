//! Compiling a file that is no part of the project against a running JVM's classes.

use std::{collections::BTreeMap, io, sync::Arc};

use super::{
    helper::COMPILE,
    wire::{Message, Replies},
    workshop::Workshop,
};
use crate::error::Result;

/// The classes by name, or javac's errors.
pub type FileOutcome = std::result::Result<BTreeMap<String, Vec<u8>>, Vec<String>>;

impl Workshop {
    /// `swapped` are the classes that the target has in place of its class path's, or beside them.
    pub async fn compile_file(
        &mut self,
        name: &str,
        text: &str,
        swapped: &BTreeMap<String, Arc<[u8]>>,
    ) -> Result<FileOutcome> {
        let mut request = Message::default();
        let options = ["-implicit:none", "-g"].map(String::from);
        request.texts(&[&options[..], &self.release_options()].concat());
        // Nothing is declared, generated or stale, and there are no libraries or processors.
        (0..8).for_each(|_| request.number(0));
        request.bytes("generated");
        // Nor are there modules, or classes to forget.
        (0..2).for_each(|_| request.number(0));
        request.number(swapped.len());
        for (class, bytes) in swapped {
            request.bytes(class);
            request.bytes(bytes);
        }
        request.number(1);
        [name, "UTF-8", text].into_iter().for_each(|part| request.bytes(part));
        self.exchange(COMPILE, request, |replies| Box::pin(read_outcome(replies))).await
    }
}

async fn read_outcome(replies: &mut Replies) -> io::Result<FileOutcome> {
    let (mut problems, mut classes) = (Vec::new(), BTreeMap::new());
    // The lists about processors and modules.
    for _ in 0..3 {
        replies.texts().await?;
    }
    for _ in 0..replies.number().await? {
        let (source, line, column) = (replies.number().await?, replies.number().await?, replies.number().await?);
        let message = replies.text().await?;
        problems.push(if source == 0 { format!("Line {line}, column {column}: {message}") } else { message });
    }
    for _ in 0..replies.number().await? {
        replies.number().await?;
        classes.insert(replies.text().await?, replies.bytes().await?);
    }
    Ok(if problems.is_empty() { Ok(classes) } else { Err(problems) })
}
