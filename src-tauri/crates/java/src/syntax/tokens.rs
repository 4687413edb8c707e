//! Splitting an expression into words, literals and symbols.

use super::SyntaxError;

/// Longest first. `>` always stands alone, since it also closes type arguments.
const SYMBOLS: [&str; 19] =
    ["<<=", "->", "::", "++", "--", "&&", "||", "==", "!=", "<=", "<<", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="];
pub(super) const TEXT_BLOCK: &str = "\"\"\"";
const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
    enum extends false final finally float for goto if implements import instanceof int interface long native new null \
    package private protected public return short static strictfp super switch synchronized this throw throws \
    transient true try void volatile while";

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    /// Empty at the end.
    pub text: &'a str,
    pub at: usize,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| is_word_part(c) && !c.is_ascii_digit())
    }

    pub fn is_name(&self) -> bool {
        self.is_word() && !KEYWORDS.split(' ').any(|keyword| keyword == self.text)
    }

    pub fn is_literal(&self) -> bool {
        starts_number(self.text) || self.text.starts_with(['"', '\'']) || matches!(self.text, "true" | "false" | "null")
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn starts_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

pub(super) fn read(text: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let (tokens, error) = scan(text);
    error.map_or(Ok(tokens), Err)
}

/// The tokens up to the first error, and that error.
pub(super) fn scan(text: &str) -> (Vec<Token<'_>>, Option<SyntaxError>) {
    let mut tokens = Vec::new();
    let error = read_into(text, &mut tokens).err();
    (tokens, error)
}

fn read_into<'a>(text: &'a str, tokens: &mut Vec<Token<'a>>) -> Result<(), SyntaxError> {
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let unclosed = |what: &str| SyntaxError::new(at, format!("This {what} is not closed"));
        let (length, counts) = match first {
            _ if first.is_whitespace() || first == '\u{feff}' => (first.len_utf8(), false),
            _ if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), false),
            _ if rest.starts_with("/*") => (rest[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4, false),
            _ if rest.starts_with(TEXT_BLOCK) => {
                (quoted_length(rest, TEXT_BLOCK).ok_or_else(|| unclosed("text block"))?, true)
            }
            '"' | '\'' => (quoted_length(rest, &rest[..1]).ok_or_else(|| unclosed("literal"))?, true),
            _ if starts_number(rest) => (number_length(rest), true),
            _ if is_word_part(first) => (rest.find(|c| !is_word_part(c)).unwrap_or(rest.len()), true),
            _ => (SYMBOLS.iter().find(|it| rest.starts_with(**it)).map_or(first.len_utf8(), |it| it.len()), true),
        };
        tokens.extend(counts.then(|| Token { text: &rest[..length], at }));
        at += length;
    }
    Ok(())
}

fn quoted_length(text: &str, quote: &str) -> Option<usize> {
    let mut characters = text.char_indices().skip(quote.len());
    loop {
        match characters.next()? {
            (_, '\\') => drop(characters.next()),
            (at, _) if text[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => {}
        }
    }
}

fn number_length(text: &str) -> usize {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let exponent = if is_hex { ['p', 'P'] } else { ['e', 'E'] };
    let belongs = |(at, c): &(usize, char)| {
        c.is_ascii_alphanumeric()
            || matches!(c, '_' | '.')
            || (matches!(c, '+' | '-') && text[..*at].ends_with(exponent))
    };
    text.char_indices().find(|it| !belongs(it)).map_or(text.len(), |(at, _)| at)
}
