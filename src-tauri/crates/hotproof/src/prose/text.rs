//! A reply's text. All of it passes through here, where a line stays one line and the whole stays within its cap.

use std::fmt::{self, Display};

const MAX_LINE_CHARS: usize = 8_000;
const MAX_BODY_BYTES: usize = 32_000;
/// For names and expressions, so that a long one cannot push the rest of its line past the cap.
const MAX_NAME_CHARS: usize = 500;

#[derive(Default)]
pub struct Text {
    body: String,
    left_out: usize,
    /// Next steps and notes. They come last, and are kept when the body is cut.
    ending: String,
}

impl Text {
    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = one_line(line.as_ref());
        if self.left_out > 0 || self.body.len() + line.len() > MAX_BODY_BYTES {
            self.left_out += 1;
        } else {
            self.body += &(line + "\n");
        }
    }

    /// Indented lines.
    pub fn items(&mut self, items: impl IntoIterator<Item = impl Display>) {
        items.into_iter().for_each(|item| self.line(format!("  {item}")));
    }

    /// Indented lines under a heading, which is left out with them when there are none.
    pub fn section(&mut self, heading: &str, items: impl IntoIterator<Item = impl Display>) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_some() {
            self.line(format!("{heading}:"));
            self.items(items);
        }
    }

    pub fn end_with(&mut self, line: impl AsRef<str>) {
        self.ending += &(one_line(line.as_ref()) + "\n");
    }

    pub fn notes(&mut self, notes: impl IntoIterator<Item = impl Display>) {
        notes.into_iter().for_each(|note| self.end_with(format!("Note: {note}")));
    }
}

impl Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cut = match self.left_out {
            0 => String::new(),
            lines => format!("… {} left out. Ask for less, or read the JSON reply.\n", counted(lines, "line")),
        };
        formatter.write_str(format!("{}{cut}{}", self.body, self.ending).trim_end_matches('\n'))
    }
}

pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

pub fn listed(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// `value` after `prefix`, or nothing.
pub fn optional(prefix: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!("{prefix}{value}")).unwrap_or_default()
}

pub fn name(text: &str) -> String {
    clipped(text, MAX_NAME_CHARS)
}

/// Java that a user wrote, with its lines joined.
pub fn code(text: &str) -> String {
    name(&listed(text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()), " "))
}

pub fn clipped(text: &str, max_chars: usize) -> String {
    text.char_indices().nth(max_chars).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// No text of a target may pass for a line of ours.
fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        let unprintable = character.is_control() || matches!(character, '\u{2028}' | '\u{2029}');
        match character {
            '\n' => line += "\\n",
            '\r' => line += "\\r",
            _ if unprintable && character != '\t' => line += &format!("\\u{:04x}", u32::from(character)),
            _ => line.push(character),
        }
    }
    clipped(&line, MAX_LINE_CHARS)
}
