//! Text for the terminal. All of it passes through here, where a target's control characters become visible.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde_json::Value;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DOUBT: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

const LABEL_WIDTH: usize = 9;

pub type Span<'a> = (Style, &'a str);

#[derive(Default)]
pub struct Page {
    text: String,
    /// The label of the section that the last row was in.
    section: &'static str,
}

impl Page {
    pub fn of(style: Style, text: &str) -> Self {
        let mut page = Self::default();
        page.line(&[(style, text)]);
        page
    }

    /// The escapes are JSON's own, so the value reads back unchanged.
    pub fn json(value: &Value) -> Self {
        Self::lines(&format!("{value:#}"))
    }

    /// For text whose line breaks are all our own.
    pub fn lines(text: &str) -> Self {
        Self { text: text.lines().map(|line| visible(line) + "\n").collect(), ..Self::default() }
    }

    /// Lines after the first are indented, so that no text of a target can pass for a line of ours.
    pub fn line(&mut self, spans: &[Span]) {
        self.write(2, spans);
    }

    /// A row of the section `label`. The label stands in the margin of the first one.
    pub fn row(&mut self, label: &'static str, spans: &[Span]) {
        let opens = std::mem::replace(&mut self.section, label) != label;
        if opens {
            self.text.push('\n');
        }
        let margin = format!("{:LABEL_WIDTH$}", if opens { label } else { "" });
        self.write(LABEL_WIDTH + 2, &[&[(BOLD, margin.as_str())], spans].concat());
    }

    /// Rows in aligned columns.
    pub fn table<const N: usize>(&mut self, indent: usize, rows: &[(Style, [String; N])]) {
        let width = |column: usize| rows.iter().map(|(_, row)| visible(&row[column]).chars().count()).max();
        let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
        for (style, row) in rows {
            let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
            let text: String = cells.map(|(cell, width)| format!("{:width$}  ", visible(cell))).collect();
            self.line(&[(PLAIN, &" ".repeat(indent)), (*style, text.trim_end())]);
        }
    }

    fn write(&mut self, indent: usize, spans: &[Span]) {
        let line_break = format!("\n{:indent$}", "");
        for (style, text) in spans {
            let text = text.lines().map(visible).collect::<Vec<_>>().join(&line_break);
            self.text += &format!("{style}{text}{style:#}");
        }
        self.text.push('\n');
    }

    /// Colour reaches only a terminal, and not with `NO_COLOR`.
    pub fn print(&self) -> io::Result<()> {
        let mut stdout = anstream::stdout().lock();
        stdout.write_all(self.text.as_bytes()).and_then(|()| stdout.flush())
    }

    pub fn print_to_stderr(&self) {
        anstream::stderr().write_all(self.text.as_bytes()).ok();
    }
}

/// Escapes what would move the cursor, command the terminal or reorder the text around it.
fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && character != '\t') {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}
