//! Maven's properties, and the placeholders that stand for them in poms and resources.

use std::{collections::HashMap, env, iter, ops::Range};

/// Bounds on one value, so that properties which refer to each other end.
const MAX_EXPANSIONS: usize = 200;
const MAX_VALUE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Delimiters {
    /// `${name}`
    pub dollar: bool,
    /// `@name@`
    pub at: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Properties(HashMap<String, String>);

impl Properties {
    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }

    pub(super) fn get(&self, name: &str) -> Option<String> {
        self.written(name).map(|value| self.expand(&value))
    }

    fn written(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned().or_else(|| env::var(name.strip_prefix("env.")?).ok())
    }

    /// Fills in `${name}`, and leaves unknown names as they are.
    pub(super) fn expand(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..MAX_EXPANSIONS {
            let known = placeholders(text.as_bytes(), Delimiters { dollar: true, at: false })
                .find_map(|(range, name)| Some((range, self.written(name)?)));
            match known {
                Some((range, value)) if text.len() < MAX_VALUE_BYTES => text.replace_range(range, &value),
                _ => break,
            }
        }
        text
    }

    pub(super) fn filter(&self, bytes: &[u8], delimiters: Delimiters) -> Vec<u8> {
        let (mut filtered, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for (range, name) in placeholders(bytes, delimiters) {
            if let Some(value) = self.get(name) {
                filtered.extend_from_slice(&bytes[copied..range.start]);
                filtered.extend_from_slice(value.as_bytes());
                copied = range.end;
            }
        }
        filtered.extend_from_slice(&bytes[copied..]);
        filtered
    }
}

pub(super) fn has_placeholder(bytes: &[u8], delimiters: Delimiters) -> bool {
    placeholders(bytes, delimiters).next().is_some()
}

fn placeholders(bytes: &[u8], delimiters: Delimiters) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut next = 0;
    iter::from_fn(move || {
        let (range, name) = (next..bytes.len()).find_map(|start| {
            let (first, closing) = match bytes[start..] {
                [b'$', b'{', ..] if delimiters.dollar => (start + 2, b'}'),
                [b'@', ..] if delimiters.at => (start + 1, b'@'),
                _ => return None,
            };
            let end = first + bytes[first..].iter().position(|c| !c.is_ascii_alphanumeric() && !b"._-".contains(c))?;
            let name = str::from_utf8(&bytes[first..end]).ok()?;
            (bytes[end] == closing && !name.is_empty()).then_some((start..end + 1, name))
        })?;
        next = range.end;
        Some((range, name))
    })
}
