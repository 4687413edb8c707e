//! A file's text together with all that is needed to write it back as it was: encoding, byte order mark and line ends.

use std::collections::{HashMap, VecDeque};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::layout::encoding;

const MARK: char = '\u{feff}';

#[derive(Clone, Copy, PartialEq)]
enum Codec {
    /// Every byte is a character, so it can hold any file. encoding_rs would take windows-1252 for it.
    Latin1,
    Other(&'static Encoding),
}

impl Codec {
    fn named(java_name: &str) -> Codec {
        let plain = java_name.to_ascii_lowercase().replace(['-', '_'], "");
        if matches!(&*plain, "iso88591" | "88591" | "latin1") {
            Codec::Latin1
        } else {
            Codec::Other(encoding::named(java_name))
        }
    }

    fn decode(self, bytes: &[u8]) -> String {
        match self {
            Codec::Latin1 => encoding_rs::mem::decode_latin1(bytes).into_owned(),
            Codec::Other(encoding) => encoding.decode_without_bom_handling(bytes).0.into_owned(),
        }
    }

    fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Codec::Latin1 => text.chars().map(|character| u8::try_from(character).ok()).collect(),
            Codec::Other(it) if it == UTF_16BE => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Codec::Other(it) if it == UTF_16LE => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Codec::Other(encoding) => {
                let (bytes, _, lossy) = encoding.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}

pub struct Text {
    codec: Codec,
    has_mark: bool,
    /// Each line with its end, which is empty for the last.
    lines: Vec<(String, &'static str)>,
}

fn split(mut text: &str) -> Vec<(String, &'static str)> {
    let mut lines = Vec::new();
    while let Some(at) = text.find(['\r', '\n']) {
        let end = ["\r\n", "\r"].into_iter().find(|end| text[at..].starts_with(end)).unwrap_or("\n");
        lines.push((text[..at].to_owned(), end));
        text = &text[at + end.len()..];
    }
    lines.push((text.to_owned(), ""));
    lines
}

impl Text {
    /// None for a binary file. Bytes that would not come back from the expected encoding are taken as Latin-1.
    pub fn decode(bytes: &[u8], declared: Option<&str>) -> Option<Text> {
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| Codec::Other(encoding));
        let mut codec = marked.or(declared.map(Codec::named)).unwrap_or(Codec::Other(UTF_8));
        let mut text = codec.decode(bytes);
        if codec.encode(&text).as_deref() != Some(bytes) {
            if bytes.contains(&0) {
                return None;
            }
            (codec, text) = (Codec::Latin1, Codec::Latin1.decode(bytes));
        }
        let body = text.strip_prefix(MARK);
        Some(Text { codec, has_mark: body.is_some(), lines: split(body.unwrap_or(&text)) })
    }

    pub fn for_editing(&self) -> String {
        self.lines.iter().map(|(line, _)| line.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Lines that were there keep their ends, and new ones get the file's commonest.
    pub fn edited(&self, text: &str) -> Text {
        let (usual, mut lines) = (self.line_end(), split(text));
        let mut known: HashMap<&str, VecDeque<&'static str>> = HashMap::new();
        for (line, end) in self.lines.iter().filter(|(_, end)| !end.is_empty()) {
            known.entry(line).or_default().push_back(end);
        }
        let mut after_return = false;
        for (line, end) in lines.iter_mut().filter(|(_, end)| !end.is_empty()) {
            *end = known.get_mut(line.as_str()).and_then(VecDeque::pop_front).unwrap_or(usual);
            // The two would be read as one line end.
            if after_return && line.is_empty() && *end == "\n" {
                *end = "\r";
            }
            after_return = *end == "\r";
        }
        Text { lines, ..*self }
    }

    /// Fails with a character that the encoding does not have.
    pub fn encode(&self) -> Result<Vec<u8>, char> {
        let mut text = String::from_iter(self.has_mark.then_some(MARK));
        text.extend(self.lines.iter().flat_map(|(line, end)| [line.as_str(), end]));
        let is_missing = |character: &char| self.codec.encode(&character.to_string()).is_none();
        self.codec.encode(&text).ok_or_else(|| text.chars().find(is_missing).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub fn encoding(&self) -> String {
        let name = match self.codec {
            Codec::Latin1 => "ISO-8859-1",
            Codec::Other(encoding) => encoding.name(),
        };
        if self.has_mark { format!("{name} with BOM") } else { name.to_owned() }
    }

    fn line_end(&self) -> &'static str {
        let count = |wanted: &&str| self.lines.iter().filter(|(_, end)| end == wanted).count();
        ["\r", "\r\n", "\n"].into_iter().max_by_key(count).unwrap_or("\n")
    }

    pub fn line_end_name(&self) -> &'static str {
        match self.line_end() {
            "\r\n" => "CRLF",
            "\r" => "CR",
            _ => "LF",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(bytes: &[u8], declared: Option<&str>, (shown, edited): (&str, &str), saved: &[u8]) {
        let text = Text::decode(bytes, declared).unwrap();
        assert_eq!(text.for_editing(), shown);
        assert_eq!(text.edited(shown).encode().unwrap(), bytes);
        assert_eq!(text.edited(edited).encode().unwrap(), saved);
    }

    #[test]
    fn an_edit_leaves_the_encoding_the_mark_and_the_line_ends() {
        check(b"", None, ("", "a\n"), b"a\n");
        check(b"\xef\xbb\xbfa\r\nb", None, ("a\nb", "a\n\u{e9}\nb"), b"\xef\xbb\xbfa\r\n\xc3\xa9\r\nb");
        check(b"a\r\nb\nc\r\n", None, ("a\nb\nc\n", "new\nb\nc\n"), b"new\r\nb\nc\r\n");
        check(b"a\rb\n\n", None, ("a\nb\n\n", "a\n\n"), b"a\r\r");
        check(b"\xff\xfea\0\n\0", None, ("a\n", "\u{1f600}\n"), b"\xff\xfe\x3d\xd8\x00\xde\n\0");
        check(b"\xd6\xd0\n", Some("GBK"), ("\u{4e2d}\n", "\u{4e2d}a\n"), b"\xd6\xd0a\n");
        check(b"caf\xe9\x80", None, ("caf\u{e9}\u{80}", "Caf\u{e9}\u{80}"), b"Caf\xe9\x80");
    }

    #[test]
    fn a_binary_file_is_not_text() {
        assert!(Text::decode(b"\xca\xfe\xba\xbe\0\0\0\x34", None).is_none());
    }
}
