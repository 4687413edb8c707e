//! Java expressions and blocks, as people type them into a debugger.

mod expressions;
mod literals;
mod outline;
mod parser;
mod statements;
mod tokens;
mod tree;

pub use outline::{Import, Outline};
pub use tree::*;

pub const MAX_LENGTH: usize = 20_000;
pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// A byte offset into the text.
    pub at: usize,
    pub message: String,
    /// It may be good Java, of a kind that the tree has no form for.
    pub needs_compiler: bool,
}

impl SyntaxError {
    fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), needs_compiler: false }
    }

    fn beyond(at: usize, what: &str) -> Self {
        Self { at, message: what.into(), needs_compiler: true }
    }
}

/// Reads an expression, or statements with or without their braces. A last expression is returned.
pub fn parse(text: &str) -> Result<Vec<Statement>, SyntaxError> {
    if text.len() > MAX_LENGTH {
        return Err(SyntaxError::new(0, format!("It has {} bytes, and the limit is {MAX_LENGTH}", text.len())));
    }
    parser::Parser::new(text)?.program()
}

pub fn is_identifier(text: &str) -> bool {
    let tokens = tokens::read(text).unwrap_or_default();
    matches!(tokens[..], [only] if only.text == text && only.is_name())
}

/// The line of `text` that holds the offset, cut to a window around it, over a caret.
pub fn point_at(text: &str, at: usize) -> String {
    const WINDOW: usize = 60;
    let (before, after) = text.split_at_checked(at).unwrap_or((text, ""));
    let before: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
    let before = &before[before.len().saturating_sub(WINDOW)..];
    let after = after.lines().next().unwrap_or_default().chars().take(WINDOW);
    let line: String = before.iter().copied().chain(after).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("{line}\n{}^", " ".repeat(before.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(text: &str) -> String {
        let error = parse(text).unwrap_err();
        format!("{}{}", error.at, if error.needs_compiler { " compiler".into() } else { format!(" {error}") })
    }

    #[test]
    fn an_error_has_its_place() {
        assert_eq!(problem("a + * b"), "4 Expected an expression, not `*`");
        assert_eq!(problem("f(1, 2"), "6 Expected `)`, but it ends here");
        assert_eq!(problem("\"open"), "0 This literal is not closed");
        assert_eq!(problem("1 + 2147483648"), "4 2147483648 is too large for an int");
        assert_eq!(problem("a b c"), "4 Expected `;`, not `c`");
        assert_eq!(problem("list.forEach(x -> f(x))"), "15 compiler");
        assert_eq!(problem("o instanceof String s"), "20 compiler");
    }

    #[test]
    fn what_is_too_deep_is_refused_whatever_makes_it_so() {
        let deep = MAX_DEPTH + 1;
        for text in
            ["(".repeat(5000), "!".repeat(5000), "{".repeat(5000), "1+".repeat(deep) + "1", "a.".repeat(deep) + "a"]
        {
            let parsed = std::thread::Builder::new().stack_size(16 << 20).spawn(move || problem(&text));
            assert!(parsed.unwrap().join().unwrap().contains("nests more than 200"));
        }
    }
}
