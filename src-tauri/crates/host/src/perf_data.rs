//! Reads the counters that a HotSpot JVM publishes in its `hsperfdata` file.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
/// The JVM's own limit for `-XX:PerfDataMemorySize`.
const MAX_FILE_SIZE: u64 = 2 << 20;

#[derive(Debug, Default)]
pub struct PerfData {
    /// The JVM sets this at the very end of its start-up.
    pub started: bool,
    texts: HashMap<String, String>,
    numbers: HashMap<String, u64>,
}

impl PerfData {
    pub fn read(file: &Path) -> Option<PerfData> {
        let mut bytes = Vec::new();
        std::fs::File::open(file).ok()?.take(MAX_FILE_SIZE).read_to_end(&mut bytes).ok()?;
        PerfData::parse(&bytes)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts.get(name).map(String::as_str).filter(|text| !text.is_empty())
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.numbers.get(name).copied()
    }

    /// The JVM writes while we read, so a torn entry ends the list and spoils nothing before it.
    fn parse(bytes: &[u8]) -> Option<PerfData> {
        if !bytes.starts_with(&MAGIC) {
            return None;
        }
        let mut data = PerfData { started: *bytes.get(7)? != 0, ..PerfData::default() };
        let mut offset = size_at(bytes, 24)?;
        for _ in 0..size_at(bytes, 28)? {
            let Some(length) = bytes.get(offset..).and_then(|rest| data.add_entry(rest)) else { break };
            offset += length;
        }
        Some(data)
    }

    fn add_entry(&mut self, rest: &[u8]) -> Option<usize> {
        let entry = rest.get(..size_at(rest, 0)?)?;
        let name = text_in(entry.get(size_at(entry, 4)?..)?);
        let content = entry.get(size_at(entry, 16)?..)?;
        match entry.get(12)? {
            b'B' => drop(self.texts.insert(name, text_in(content.get(..size_at(entry, 8)?)?))),
            b'J' => drop(self.numbers.insert(name, u64::from_ne_bytes(*content.first_chunk()?))),
            _ => {}
        }
        Some(entry.len())
    }
}

/// The JVM runs on this machine, so its byte order is ours.
fn size_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

fn text_in(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use hotproof_fuzz::{Fuzz, MIB};

    use super::*;

    fn file_with_one_text() -> Vec<u8> {
        let words = |values: &[u32]| values.iter().flat_map(|value| value.to_ne_bytes()).collect::<Vec<_>>();
        let prologue = [&MAGIC[..], &[1, 2, 0, 1], &[0; 16], &words(&[32, u32::MAX])].concat();
        [&prologue[..], &words(&[28, 20, 4]), b"B\0\0\0", &words(&[24]), b"key\0", b"ok\0\0"].concat()
    }

    #[test]
    fn a_wrong_entry_count_keeps_the_entries_that_are_there() {
        assert_eq!(PerfData::parse(&file_with_one_text()).unwrap().text("key"), Some("ok"));
    }

    #[test]
    fn a_truncated_file_yields_no_value() {
        let file = file_with_one_text();
        for length in 0..file.len() {
            assert!(PerfData::parse(&file[..length]).is_none_or(|data| data.text("key").is_none()));
        }
    }

    #[test]
    fn fuzz_a_real_jvms_file() {
        let folder = tempfile::tempdir().unwrap();
        let mut java = std::process::Command::new(hotproof_fuzz::jdk_tool("java"));
        java.current_dir(&folder).args(["-XX:+PerfDataSaveToFile", "-XX:PerfDataSaveFile=saved", "-version"]);
        assert!(java.output().unwrap().status.success());
        let mut real = std::fs::read(folder.path().join("saved")).unwrap();
        real.truncate(2_000);
        Fuzz { name: "hsperfdata", rounds: 5_000, memory: MIB }.bytes(&[real, file_with_one_text()], |bytes| {
            PerfData::parse(bytes).is_some_and(|data| !data.numbers.is_empty() || !data.texts.is_empty())
        });
    }
}
