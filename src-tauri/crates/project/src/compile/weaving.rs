//! The helper's request that puts fast probes into a class.

use std::io;

use hotproof_java::bytecode::ProbeSite;

use super::{
    wire::{Message, Replies},
    workshop::Workshop,
};
use crate::error::Result;

const WEAVE: u32 = 0x4850_0004;

impl Workshop {
    /// The class with these probes and no others, or why it cannot have them. `file` may supply parameters' names.
    pub async fn weave(
        &mut self,
        class: &[u8],
        file: Option<&[u8]>,
        sites: &[ProbeSite],
    ) -> Result<std::result::Result<Vec<u8>, String>> {
        let mut request = Message::default();
        request.bytes(class);
        request.bytes(file.unwrap_or_default());
        request.number(sites.len());
        for site in sites {
            request.bytes(&site.method);
            [site.line as usize, site.entry, site.skip, site.number as usize]
                .into_iter()
                .for_each(|it| request.number(it));
            request.texts(&site.inputs);
        }
        self.exchange(WEAVE, request, |replies| Box::pin(read_woven(replies))).await
    }
}

async fn read_woven(replies: &mut Replies) -> io::Result<std::result::Result<Vec<u8>, String>> {
    let (problem, bytes) = (replies.text().await?, replies.bytes().await?);
    Ok(if problem.is_empty() { Ok(bytes) } else { Err(problem) })
}
