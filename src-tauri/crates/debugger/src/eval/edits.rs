//! Setting a variable from the text that a tool was given, and making a frame return.

use hotproof_java::syntax::{self, Literal};
use hotproof_java::types::{MethodType, STRING, Type};
use hotproof_jdwp::{ObjectId, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, problem};
use super::operand::Operand;
use super::places::Place;
use super::{Program, generics, numbers};
use crate::error::DebuggerError;

impl Evaluator<'_> {
    /// Gives the old value and the new.
    pub async fn set_local(&mut self, name: &str, text: &str) -> Eval<(Value, Value)> {
        if let Some(place) = self.local(name).await? {
            return self.replace(&place, text).await;
        }
        Err(match self.variable(name).await? {
            Some(_) => problem(format!("{name} is not a local variable of this frame."))
                .hint("Set a field with jdwp_set_field, or evaluate an assignment."),
            None => self.no_variable(name).await?,
        })
    }

    pub async fn set_field(&mut self, object: ObjectId, name: &str, text: &str) -> Eval<(Value, Value)> {
        let owner = self.object_as_it_is(object).await?;
        let place = self.member(owner, name).await?;
        place.require_writable()?;
        self.replace(&place, text).await
    }

    async fn replace(&mut self, place: &Place, text: &str) -> Eval<(Value, Value)> {
        let old = self.read(place).await?;
        let old = self.lasting(old).await?;
        let new = Box::pin(self.value_from(text, place.holds())).await?;
        let new = Box::pin(self.write(place, new)).await?;
        Ok((self.in_target(&old).await?, self.in_target(&new).await?))
    }

    async fn value_from(&mut self, text: &str, wanted: &Type) -> Eval<Operand> {
        if let Some(value) = wanted.unboxed().and_then(|primitive| numbers::parse(text, primitive)) {
            return self.convert(Operand::plain(value), wanted).await;
        }
        if wanted.is_class(STRING) && !self.is_string_expression(text, wanted).await? {
            return Ok(Operand::literal(&Literal::Text(text.encode_utf16().collect())));
        }
        self.run_program(&Program::parse(text).map_err(DebuggerError::from)?, Some(wanted)).await
    }

    async fn is_string_expression(&mut self, text: &str, wanted: &Type) -> Eval<bool> {
        if text == "null" || text.starts_with(['$', '(']) {
            return Ok(true);
        }
        let statements = match text.contains('"').then(|| syntax::parse(text)) {
            Some(Ok(statements)) => statements,
            Some(Err(error)) if error.needs_compiler => return Box::pin(self.compiles(text, Some(wanted))).await,
            _ => return Ok(false),
        };
        match self.check(&statements, Some(wanted)).await {
            Err(Fault::Problem(_)) => Ok(false),
            checked => checked.map(|()| true),
        }
    }

    /// What the frame's method is to return.
    pub async fn return_value(&mut self, text: Option<&str>) -> Eval<Value> {
        let site = self.site().await?.ok_or_else(|| problem("No thread is stopped, so there is no method to end."))?;
        let method = site.class.method(site.location.method).ok_or_else(|| {
            problem("This frame runs code from before a swap, so its return type is not known.")
                .hint("jdwp_pop_frame enters the new code.")
        })?;
        let erased = MethodType::parse(&method.signature).map_or(Type::Void, |it| it.result);
        let generic =
            MethodType::parse(&method.generic).map(|it| generics::substitute(&it.result, &site.type_variables()));
        let wanted = generic.and_then(|it| generics::settle(it, &erased)).unwrap_or_else(|| erased.clone());
        let result = match (text, &wanted) {
            (None, Type::Void) => return Ok(Value::Void),
            (Some(_), Type::Void) => return Err(problem(format!("{} is void, so it returns no value.", method.name))),
            (None, _) => return Err(problem(format!("{} must return a value of type {wanted}.", method.name))),
            (Some(text), _) => {
                self.run_program(&Program::parse(text).map_err(DebuggerError::from)?, Some(&wanted)).await?
            }
        };
        let value = self.in_target(&result).await?;
        self.hold(value).await?;
        self.require_storable(value, &erased, site.class.loader).await?;
        Ok(value)
    }
}
