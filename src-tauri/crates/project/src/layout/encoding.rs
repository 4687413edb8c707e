//! Reads text well enough to find names in it. What javac compiles is decoded by Java itself, strictly.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, WINDOWS_1252};

/// The encoding of a file and the length of its byte order mark, which overrules what the build declares.
pub(crate) fn detect<'a>(bytes: &[u8], declared: Option<&'a str>) -> (&'a str, usize) {
    match Encoding::for_bom(bytes) {
        Some((encoding, length)) => (encoding.name(), length),
        None => (declared.unwrap_or(UTF_8.name()), 0),
    }
}

pub(crate) fn decode<'a>(bytes: &'a [u8], java_name: &str) -> Cow<'a, str> {
    named(java_name).decode_without_bom_handling(bytes).0
}

/// The text of a file that declares no encoding.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

pub(crate) fn named(java_name: &str) -> &'static Encoding {
    let label = java_name.to_ascii_lowercase();
    match label.as_str() {
        "utf-16" => UTF_16BE,
        "ms936" | "cp936" => encoding_rs::GBK,
        "ms949" | "cp949" => encoding_rs::EUC_KR,
        "ms950" | "cp950" => encoding_rs::BIG5,
        // This one gives every byte a character of its own, so no edit is lost.
        _ => Encoding::for_label_no_replacement(label.as_bytes()).unwrap_or(WINDOWS_1252),
    }
}
