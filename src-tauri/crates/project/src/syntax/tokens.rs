//! Splits Java text into words, quoted literals and single symbols, and drops comments and white space.

use std::{borrow::Cow, iter};

pub(super) fn is_word(token: &str) -> bool {
    token.starts_with(is_word_part)
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii()
}

pub(super) fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        loop {
            rest = rest.trim_ascii_start();
            let comment = if rest.starts_with("//") {
                rest.find(['\n', '\r'])
            } else if let Some(inside) = rest.strip_prefix("/*") {
                inside.find("*/").map(|end| end + 4)
            } else {
                break;
            };
            rest = &rest[comment.unwrap_or(rest.len())..];
        }
        let length = match rest.chars().next()? {
            '"' if rest.starts_with("\"\"\"") => quoted(rest, b"\"\"\""),
            '"' => quoted(rest, b"\""),
            '\'' => quoted(rest, b"'"),
            first if is_word_part(first) => rest.find(|c| !is_word_part(c)).unwrap_or(rest.len()),
            _ => 1,
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

fn quoted(text: &str, quote: &[u8]) -> usize {
    let bytes = text.as_bytes();
    let mut at = quote.len();
    while at < bytes.len() {
        if bytes[at..].starts_with(quote) {
            return at + quote.len();
        }
        if bytes[at] == b'\n' && quote.len() == 1 {
            return at;
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len()
}

/// Replaces `\u0041` with `A`, as javac does before it looks for tokens. Surrogates stay as they are written.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains("\\u") {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let digits = after.trim_start_matches('u');
        let code = digits.get(..4).filter(|_| after.starts_with('u')).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        if let Some(escaped) = code.and_then(char::from_u32) {
            plain.push(escaped);
            rest = &digits[4..];
        } else if let Some(after_pair) = after.strip_prefix('\\') {
            plain.push_str("\\\\");
            rest = after_pair;
        } else {
            plain.push('\\');
            rest = after;
        }
    }
    plain.push_str(rest);
    Cow::Owned(plain)
}
