//! The parser's place in the tokens, and the names of types.

use super::{
    Expr, Kind, MAX_DEPTH, SyntaxError, TypeName,
    tokens::{self, Token},
};
use crate::types::{MAX_DIMENSIONS, OBJECT, Primitive};

pub(super) type Parsed<T> = Result<T, SyntaxError>;

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    pub position: usize,
    end: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Parsed<Self> {
        let tokens = tokens::read(text)?;
        check_brackets(&tokens, text.len())?;
        let mut previous = "";
        for token in &tokens {
            let what = match token.text {
                "->" => "A lambda or a switch",
                "::" => "A method reference",
                "for" | "while" | "do" => "A loop",
                "switch" | "try" | "throw" | "synchronized" | "assert" => "This statement",
                "class" | "interface" | "enum" if previous != "." => "A class declaration",
                "<" if previous == "." => "A call with type arguments",
                "new" | "super" if previous == "." => "A qualified new or super",
                text if text.starts_with(tokens::TEXT_BLOCK) => "A text block",
                _ => "",
            };
            if !what.is_empty() {
                return Err(SyntaxError::beyond(token.at, what));
            }
            previous = token.text;
        }
        Ok(Self { tokens, position: 0, end: text.len(), nesting: 0 })
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens.get(self.position + distance).copied().unwrap_or(Token { text: "", at: self.end })
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += 1;
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expected(&self, what: &str) -> SyntaxError {
        let Token { text, at } = self.peek();
        let found = if text.is_empty() { "but it ends here".into() } else { format!("not `{text}`") };
        SyntaxError::new(at, format!("Expected {what}, {found}"))
    }

    pub fn name(&mut self) -> Parsed<String> {
        if self.peek().is_name() { Ok(self.take().text.to_owned()) } else { Err(self.expected("a name")) }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= MAX_DEPTH {
            return Err(too_deep(self.peek().at));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Takes what `parse` reads, or nothing when it finds something else.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let parsed = parse(self);
        if parsed.is_none() {
            self.position = start;
        }
        parsed
    }

    pub fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.peek().text != end {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(end).map(|()| items)
    }

    pub fn type_name(&mut self) -> Parsed<TypeName> {
        let at = self.peek().at;
        let is_keyword = Primitive::named(self.peek().text).is_some() || self.peek().text == "void";
        let mut name = if is_keyword { self.take().text.to_owned() } else { self.name()? };
        while self.peek().text == "." && self.ahead(1).is_name() {
            name.push_str(self.take().text);
            name.push_str(self.take().text);
        }
        let arguments = self.eat("<").then(|| self.list(">", |it| it.nested(Self::type_argument))).transpose()?;
        Ok(TypeName { name, arguments, dimensions: self.dimensions(0)?, at })
    }

    /// `earlier`, and one for each `[]` that comes next.
    pub fn dimensions(&mut self, earlier: usize) -> Parsed<usize> {
        let at = self.peek().at;
        let more = std::iter::from_fn(|| self.attempt(|it| (it.eat("[") && it.eat("]")).then_some(()))).count();
        if earlier + more > MAX_DIMENSIONS {
            return Err(SyntaxError::new(at, format!("An array has at most {MAX_DIMENSIONS} dimensions")));
        }
        Ok(earlier + more)
    }

    fn type_argument(&mut self) -> Parsed<TypeName> {
        let at = self.peek().at;
        if !self.eat("?") || self.eat("extends") {
            return self.type_name();
        }
        if self.eat("super") {
            self.type_name()?;
        }
        Ok(TypeName { name: OBJECT.into(), arguments: None, dimensions: 0, at })
    }
}

pub(super) fn node(at: usize, kind: Kind) -> Parsed<Expr> {
    let depth = 1 + kind.children().iter().map(|child| child.depth).max().unwrap_or(0);
    if depth > MAX_DEPTH { Err(too_deep(at)) } else { Ok(Expr { kind: Box::new(kind), at, depth }) }
}

/// This much is checked also of a text that goes to the compiler.
fn check_brackets(tokens: &[Token], end: usize) -> Parsed<()> {
    let mut closers = Vec::new();
    for token in tokens {
        match token.text {
            "(" | "[" | "{" if closers.len() >= MAX_DEPTH => return Err(too_deep(token.at)),
            "(" => closers.push(")"),
            "[" => closers.push("]"),
            "{" => closers.push("}"),
            ")" | "]" | "}" => match closers.pop() {
                Some(wanted) if wanted == token.text => {}
                Some(wanted) => {
                    return Err(SyntaxError::new(token.at, format!("Expected `{wanted}`, not `{}`", token.text)));
                }
                None => return Err(SyntaxError::new(token.at, format!("This `{}` closes nothing", token.text))),
            },
            _ => {}
        }
    }
    closers.pop().map_or(Ok(()), |wanted| Err(SyntaxError::new(end, format!("Expected `{wanted}`, but it ends here"))))
}

fn too_deep(at: usize) -> SyntaxError {
    SyntaxError::new(at, format!("It nests more than {MAX_DEPTH} levels deep, which is the limit"))
}
