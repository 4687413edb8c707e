//! Expressions, by precedence climbing.

use super::{
    Binary, Expr, Kind, SyntaxError, TypeName, Unary, literals,
    parser::{Parsed, Parser, node},
    tree::OPERATORS,
};
use crate::types::Primitive;

const RELATIONAL: u8 = 7;

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|it| {
            let target = it.conditional()?;
            let (at, (symbol, tokens)) = (it.peek().at, it.operator());
            let Some(compound) = symbol.strip_suffix('=') else { return Ok(target) };
            let operator = OPERATORS.iter().find(|row| row.1 == compound).map(|row| row.0);
            it.position += tokens;
            node(at, Kind::Assign { target, operator, value: it.expression()? })
        })
    }

    pub fn initializer(&mut self) -> Parsed<Expr> {
        if self.peek().text == "{" { self.elements(None) } else { self.expression() }
    }

    fn elements(&mut self, array: Option<TypeName>) -> Parsed<Expr> {
        let at = self.take().at;
        node(at, Kind::Elements { array, elements: self.nested(|it| it.list("}", Self::initializer))? })
    }

    /// The operator that comes next, and how many tokens it has.
    fn operator(&self) -> (String, usize) {
        let mut symbol = self.peek().text.to_owned();
        let mut tokens = 1;
        while matches!(symbol.as_str(), ">" | ">>" | ">>>")
            && matches!(self.ahead(tokens).text, ">" | "=")
            && self.ahead(tokens).at == self.peek().at + tokens
        {
            symbol.push_str(self.ahead(tokens).text);
            tokens += 1;
        }
        (symbol, tokens)
    }

    fn conditional(&mut self) -> Parsed<Expr> {
        let condition = self.binary(1)?;
        let at = self.peek().at;
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.expression()?;
        self.expect(":")?;
        node(at, Kind::Conditional(condition, yes, self.nested(Self::conditional)?))
    }

    fn binary(&mut self, loosest: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        loop {
            let (at, (symbol, tokens)) = (self.peek().at, self.operator());
            if loosest <= RELATIONAL && self.eat("instanceof") {
                self.eat("final");
                left = node(at, Kind::InstanceOf(left, self.type_name()?))?;
                if self.peek().is_name() || self.peek().text == "(" {
                    return Err(SyntaxError::beyond(self.peek().at, "A pattern"));
                }
                continue;
            }
            let Some(&(operator, _, binding)) = OPERATORS.iter().find(|row| row.1 == symbol && row.2 >= loosest) else {
                return Ok(left);
            };
            self.position += tokens;
            left = node(at, Kind::Binary(operator, left, self.binary(binding + 1)?))?;
        }
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let at = self.peek().at;
        if let Some(target) = self.attempt(Self::cast) {
            return node(at, Kind::Cast(target, self.nested(Self::unary)?));
        }
        if let Some(operator) = self.increment() {
            return node(at, Kind::Increment { target: self.nested(Self::unary)?, operator, postfix: false });
        }
        let operator = match self.peek().text {
            "+" => Unary::Plus,
            "-" => Unary::Minus,
            "~" => Unary::Complement,
            "!" => Unary::Not,
            _ => return self.postfix(),
        };
        self.take();
        let operand = if operator == Unary::Minus && self.peek().text.starts_with(|c: char| c.is_ascii_digit()) {
            node(at, Kind::Literal(literals::read(self.take(), true)?))?
        } else {
            self.nested(Self::unary)?
        };
        node(at, Kind::Unary(operator, operand))
    }

    fn increment(&mut self) -> Option<Binary> {
        if self.eat("++") { Some(Binary::Add) } else { self.eat("--").then_some(Binary::Subtract) }
    }

    /// `(a) - b` subtracts, unless `a` is a primitive type.
    fn cast(&mut self) -> Option<TypeName> {
        let target = self.eat("(").then(|| self.type_name().ok())??;
        let next = self.eat(")").then(|| self.peek())?;
        let starts_operand =
            next.is_literal() || (next.is_word() && next.text != "instanceof") || matches!(next.text, "(" | "!" | "~");
        (starts_operand || Primitive::named(&target.name).is_some()).then_some(target)
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let mut target = self.primary()?;
        loop {
            let at = self.peek().at;
            target = if self.eat(".") {
                self.member(Some(target))?
            } else if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                node(at, Kind::Index(target, index))?
            } else if let Some(operator) = self.increment() {
                node(at, Kind::Increment { target, operator, postfix: true })?
            } else {
                return Ok(target);
            };
        }
    }

    fn member(&mut self, target: Option<Expr>) -> Parsed<Expr> {
        let (at, name) = (self.peek().at, self.name()?);
        if self.eat("(") {
            return node(at, Kind::Call { target, name, arguments: self.list(")", Self::expression)? });
        }
        node(at, target.map_or(Kind::Name(name.clone()), |target| Kind::Select(target, name)))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let qualifier = self
            .attempt(|it| it.type_name().ok().filter(|_| it.eat(".") && matches!(it.peek().text, "class" | "this")));
        let kind = match qualifier {
            Some(class) if self.take().text == "class" => Kind::ClassLiteral(class),
            Some(class) => Kind::This(Some(class)),
            None if token.is_literal() => Kind::Literal(literals::read(self.take(), false)?),
            None if token.is_name() => return self.member(None),
            None if self.eat("this") => Kind::This(None),
            None if self.eat("super") => Kind::Super,
            None if self.eat("new") => return self.creation(token.at),
            None if self.eat("(") => {
                let inner = self.expression()?;
                return self.expect(")").map(|()| inner);
            }
            None => return Err(self.expected("an expression")),
        };
        node(token.at, kind)
    }

    fn creation(&mut self, at: usize) -> Parsed<Expr> {
        let mut class = self.type_name()?;
        if class.dimensions > 0 {
            return if self.peek().text == "{" { self.elements(Some(class)) } else { Err(self.expected("`{`")) };
        }
        let mut lengths = Vec::new();
        while self.ahead(1).text != "]" && self.eat("[") {
            lengths.push(self.expression()?);
            self.expect("]")?;
        }
        if !lengths.is_empty() {
            class.dimensions = self.dimensions(lengths.len())?;
            return node(at, Kind::NewArray { array: class, lengths });
        }
        self.expect("(")?;
        let arguments = self.list(")", Self::expression)?;
        if self.peek().text == "{" {
            return Err(SyntaxError::beyond(at, "An anonymous class"));
        }
        node(at, Kind::New { class, arguments })
    }
}
