//! Blocks, declarations, `if` and `return`.

use super::{
    Statement, SyntaxError, TypeName,
    parser::{Parsed, Parser},
};

/// Each variable of a declaration gets a copy of its type.
const MAX_DECLARED: usize = 32;

impl Parser<'_> {
    pub fn program(&mut self) -> Parsed<Vec<Statement>> {
        if self.peek().text.is_empty() {
            return Err(self.expected("an expression"));
        }
        let mut statements = self.statements_until("")?;
        if let Some(Statement::Run(last)) = statements.last().cloned() {
            statements.pop();
            statements.push(Statement::Return(Some(last)));
        }
        Ok(statements)
    }

    fn statements_until(&mut self, end: &str) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.eat(end) {
            if self.peek().text.is_empty() {
                return Err(self.expected("`}`"));
            }
            statements.extend(self.statement()?);
        }
        Ok(statements)
    }

    /// One declaration of several variables gives several.
    fn statement(&mut self) -> Parsed<Vec<Statement>> {
        if self.eat(";") {
            return Ok(Vec::new());
        }
        if self.eat("{") {
            return Ok(vec![Statement::Block(self.nested(|it| it.statements_until("}"))?)]);
        }
        if self.eat("if") {
            self.expect("(")?;
            let condition = self.expression()?;
            self.expect(")")?;
            let then = self.nested(Self::statement)?;
            let otherwise = if self.eat("else") { self.nested(Self::statement)? } else { Vec::new() };
            return Ok(vec![Statement::If { condition, then, otherwise }]);
        }
        let declared = self.attempt(|it| {
            it.eat("final");
            it.type_name().ok().filter(|_| it.peek().is_name())
        });
        let statements = match declared {
            Some(declared) => self.declarations(declared)?,
            None if self.eat("return") => {
                vec![Statement::Return((self.peek().text != ";").then(|| self.expression()).transpose()?)]
            }
            None => match self.expression()? {
                last if self.peek().text == "}" && self.ahead(1).text.is_empty() => vec![Statement::Return(Some(last))],
                other => vec![Statement::Run(other)],
            },
        };
        if !matches!(self.peek().text, "" | "}") {
            self.expect(";")?;
        }
        Ok(statements)
    }

    fn declarations(&mut self, common: TypeName) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while statements.is_empty() || self.eat(",") {
            let (at, name) = (self.peek().at, self.name()?);
            if statements.len() == MAX_DECLARED {
                return Err(SyntaxError::beyond(at, "A declaration of so many variables"));
            }
            let declared = TypeName { dimensions: self.dimensions(common.dimensions)?, ..common.clone() };
            let value = self.eat("=").then(|| self.initializer()).transpose()?;
            statements.push(Statement::Declare {
                declared: Some(declared).filter(|it| it.name != "var"),
                name,
                value,
                at,
            });
        }
        Ok(statements)
    }
}
