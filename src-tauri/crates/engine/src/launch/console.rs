//! What a launched program prints: its newest lines in memory, and more of them in a file.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use tokio::sync::watch;

use crate::work;

const MAX_FILE_BYTES: u64 = 16 << 20;
const KEPT_FILES: usize = 20;
const MAX_LINES: usize = 20_000;
const MAX_KEPT_BYTES: usize = 4 << 20;
/// A longer line is broken.
const MAX_LINE_BYTES: usize = 8192;
const MAX_REPLY_BYTES: usize = 64 << 10;

pub struct Console {
    pub file: PathBuf,
    text: watch::Sender<Text>,
}

#[derive(Default)]
struct Text {
    /// How many lines have been dropped from the front.
    first: usize,
    lines: VecDeque<String>,
    bytes: usize,
    unfinished: Vec<u8>,
}

pub struct Excerpt {
    pub first: usize,
    pub lines: Vec<String>,
    pub unfinished: Option<String>,
}

impl Text {
    fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let starts_character = byte & 0xC0 != 0x80;
            let length = self.unfinished.len();
            if byte == b'\n' || length >= MAX_LINE_BYTES + if starts_character { 0 } else { 3 } {
                self.end_line();
            }
            self.unfinished.extend((byte != b'\n').then_some(byte));
        }
    }

    fn end_line(&mut self) {
        let line = String::from_utf8_lossy(&std::mem::take(&mut self.unfinished)).trim_end_matches('\r').to_owned();
        self.bytes += line.len();
        self.lines.push_back(line);
        while self.lines.len() > MAX_LINES || self.bytes > MAX_KEPT_BYTES {
            self.bytes -= self.lines.pop_front().map_or(0, |line| line.len());
            self.first += 1;
        }
    }

    fn end(&self) -> usize {
        self.first + self.lines.len()
    }
}

impl Console {
    /// Makes a new file in `folder`, and removes the oldest.
    pub fn create(folder: &Path) -> io::Result<Console> {
        fs::create_dir_all(folder)?;
        let mut old: Vec<PathBuf> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
        old.sort();
        for file in old.iter().rev().skip(KEPT_FILES - 1) {
            let _ = fs::remove_file(file);
        }
        let file = folder.join(format!("{}.log", work::new_id(&hotproof_api::EpochMillis::now().0.to_string())));
        File::create(&file)?;
        Ok(Console { file, text: Default::default() })
    }

    /// Drains the pipe to its end whatever becomes of the file, since a full pipe would block the program.
    pub fn copy(&self, mut output: io::PipeReader) {
        let mut file = File::create(&self.file);
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = output.read(&mut buffer) {
            self.text.send_modify(|text| text.add(&buffer[..length]));
            let Ok(file) = &mut file else { continue };
            if file.stream_position().is_ok_and(|size| size > MAX_FILE_BYTES) {
                let _ = file.set_len(0).and_then(|()| file.rewind());
                let _ = writeln!(file, "[Earlier output was dropped: this file holds at most 16 MiB.]");
            }
            let _ = file.write_all(&buffer[..length]);
        }
        if !self.text.borrow().unfinished.is_empty() {
            self.text.send_modify(Text::end_line);
        }
    }

    /// The lines from `from` on, or else the newest.
    pub fn excerpt(&self, from: Option<usize>, limit: usize) -> Excerpt {
        let text = self.text.borrow();
        let mut bytes = 0;
        let fits = |line: &&String| {
            bytes += line.len();
            bytes <= MAX_REPLY_BYTES
        };
        let (first, count) = match from.map(|from| from.clamp(text.first, text.end())) {
            Some(from) => (from, text.lines.range(from - text.first..).take(limit).take_while(fits).count()),
            None => {
                let count = text.lines.iter().rev().take(limit).take_while(fits).count();
                (text.end() - count, count)
            }
        };
        let is_next = first + count == text.end() && !text.unfinished.is_empty();
        Excerpt {
            first,
            lines: text.lines.range(first - text.first..).take(count).cloned().collect(),
            unfinished: is_next.then(|| String::from_utf8_lossy(&text.unfinished).into_owned()),
        }
    }

    pub async fn has_line(&self, number: usize) {
        let _ = self.text.subscribe().wait_for(|text| text.end() > number).await;
    }

    pub async fn shows(&self, wanted: &str) {
        let mut searched = 0usize;
        let shows = |text: &Text| {
            let from = std::mem::replace(&mut searched, text.end()).saturating_sub(text.first);
            text.lines.range(from..).any(|line| line.contains(wanted))
                || String::from_utf8_lossy(&text.unfinished).contains(wanted)
        };
        let _ = self.text.subscribe().wait_for(shows).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_keep_their_numbers_when_old_ones_go_and_long_ones_break_between_characters() {
        let console = Console { file: PathBuf::new(), text: Default::default() };
        let printed = "x\r\n".repeat(MAX_LINES) + "a" + &"é".repeat(MAX_LINE_BYTES / 2 + 1) + "\nname? ";
        printed.as_bytes().chunks(7).for_each(|chunk| console.text.send_modify(|text| text.add(chunk)));
        let (oldest, newest) = (console.excerpt(Some(0), 1), console.excerpt(None, 1));
        assert_eq!((oldest.first, &oldest.lines[0][..], oldest.unfinished), (2, "x", None));
        assert_eq!((newest.first, &newest.lines[0][..]), (MAX_LINES + 1, "é"));
        assert_eq!(newest.unfinished.as_deref(), Some("name? "));
    }
}
