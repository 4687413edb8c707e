//! The values on the compiler helper's pipe. Its `Main.java` lists the messages.

use std::{io, path::PathBuf};

use tokio::{
    io::{AsyncReadExt, BufReader},
    process::ChildStdout,
};

const MAX_VALUE_BYTES: u32 = 64 << 20;

#[derive(Default)]
pub(super) struct Message(pub Vec<u8>);

impl Message {
    pub fn number(&mut self, number: usize) {
        self.0.extend((number as u32).to_be_bytes());
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.number(bytes.as_ref().len());
        self.0.extend_from_slice(bytes.as_ref());
    }

    pub fn texts(&mut self, texts: &[impl AsRef<str>]) {
        self.number(texts.len());
        texts.iter().for_each(|text| self.bytes(text.as_ref()));
    }

    pub fn paths<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) {
        self.texts(&paths.map(|path| path.to_string_lossy()).collect::<Vec<_>>());
    }
}

pub(super) struct Replies(pub BufReader<ChildStdout>);

impl Replies {
    pub async fn number(&mut self) -> io::Result<u32> {
        self.0.read_u32().await
    }

    pub async fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let length = self.number().await?;
        if length > MAX_VALUE_BYTES {
            return Err(garbled());
        }
        let mut bytes = vec![0; length as usize];
        self.0.read_exact(&mut bytes).await?;
        Ok(bytes)
    }

    pub async fn text(&mut self) -> io::Result<String> {
        String::from_utf8(self.bytes().await?).map_err(|_| garbled())
    }

    pub async fn texts(&mut self) -> io::Result<Vec<String>> {
        let mut texts = Vec::new();
        for _ in 0..self.number().await? {
            texts.push(self.text().await?);
        }
        Ok(texts)
    }
}

pub(super) fn garbled() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its reply was garbled")
}
