//! Conversions between types: boxing, assignment, casts and `instanceof`.

use hotproof_java::syntax::{Expr, TypeName};
use hotproof_java::types::{Primitive, STRING, Type};
use hotproof_jdwp::Value;

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, bad_cast, if_typed, null_pointer, problem};
use super::invoke::Dispatch;
use super::numbers;
use super::operand::{Data, Operand};

/// A primitive operand as another primitive.
pub fn converted(operand: &Operand, to: Primitive) -> Operand {
    let data = operand.value().map_or(Data::Absent, |value| Data::Value(numbers::cast(value, to)));
    Operand { ty: Type::Primitive(to), data, constant: operand.constant }
}

pub fn constant_fits(operand: &Operand, to: Primitive) -> bool {
    operand.constant && operand.value().is_some_and(|value| numbers::fits(value, to))
}

impl Evaluator<'_> {
    /// Leaves what is no box as it is.
    pub async fn unbox(&mut self, operand: Operand) -> Eval<Operand> {
        let (Type::Class(..), Some(primitive)) = (&operand.ty, operand.ty.unboxed()) else { return Ok(operand) };
        if self.dry {
            return Ok(Operand::typed(Type::Primitive(primitive)));
        }
        let object = operand.object().ok_or_else(|| null_pointer(&format!("unbox a {}", operand.ty)))?;
        let class = self.session.class_of(object).await?;
        let field = class.field("value").filter(|_| class.name == primitive.box_name());
        let field = field.ok_or_else(|| bad_cast(&class.name, primitive.box_name()))?;
        Ok(Operand::plain(crate::inspect::read_field(self.session, object, field.id).await?))
    }

    /// Leaves a reference as it is.
    pub async fn boxed(&mut self, operand: Operand) -> Eval<Operand> {
        let Type::Primitive(primitive) = operand.ty else { return Ok(operand) };
        let ty = Type::class(primitive.box_name());
        let Some(value) = operand.value().filter(|_| !self.dry) else { return Ok(Operand::typed(ty)) };
        self.require_thread(&format!("Making a {ty}"))?;
        let signature = format!("({}){}", operand.ty.descriptor(), ty.descriptor());
        let method = (primitive.box_name(), "valueOf", signature.as_str());
        Ok(Operand::new(ty, self.create(method, Dispatch::Static, vec![value]).await?))
    }

    /// Whether a method that takes `to` takes `from`, with boxing and unboxing.
    pub async fn converts(&mut self, from: &Type, to: &Type) -> Eval<bool> {
        match to {
            Type::Primitive(to) => Ok(from.unboxed().is_some_and(|from| from.widens_to(*to))),
            _ => self.is_subtype(&from.clone().boxed(), to).await,
        }
    }

    /// Carries out a conversion that is known to be allowed.
    pub async fn convert(&mut self, operand: Operand, to: &Type) -> Eval<Operand> {
        match to {
            Type::Primitive(to) => Ok(converted(&self.unbox(operand).await?, *to)),
            _ => Ok(self.boxed(operand).await?.seen_as(to.clone())),
        }
    }

    /// Assignment conversion.
    pub async fn assignable(&mut self, mut operand: Operand, to: &Type) -> Eval<Operand> {
        let narrows = |it: &Primitive| (*it < Primitive::Int || !to.is_reference()) && constant_fits(&operand, *it);
        if let Some(narrow) = to.unboxed().filter(narrows) {
            operand = converted(&operand, narrow);
        }
        if self.converts(&operand.ty, to).await? {
            return self.convert(operand, to).await;
        }
        // The literal has been refused in the dry run, so this null is of a type that could not be known.
        if operand.is_null() && operand.ty == Type::Null && !self.dry {
            return Err(null_pointer(&format!("unbox to {to}")));
        }
        Err(problem(format!("A value of type {to} is needed here, not {}.", operand.ty)))
    }

    pub async fn cast(&mut self, operand: Operand, to: &Type) -> Eval<Operand> {
        let impossible = problem(format!("A value of type {} cannot be cast to {to}.", operand.ty));
        match (&operand.ty, to) {
            (Type::Primitive(from), Type::Primitive(to)) => {
                let is_possible = (*from == Primitive::Boolean) == (*to == Primitive::Boolean);
                if is_possible { Ok(converted(&operand, *to)) } else { Err(impossible) }
            }
            (from, _) if !from.is_reference() || (from.unboxed().is_some() && !to.is_reference()) => {
                if self.converts(from, to).await? { self.convert(operand, to).await } else { Err(impossible) }
            }
            (from, Type::Primitive(_)) => {
                let boxed = to.clone().boxed();
                if *from != Type::Null && !self.is_subtype(&boxed, from).await? {
                    return Err(impossible);
                }
                let checked = self.checked(operand, &boxed).await?;
                self.unbox(checked).await
            }
            (_, Type::Void) => Err(impossible),
            _ => self.checked(operand, to).await,
        }
    }

    async fn checked(&mut self, operand: Operand, to: &Type) -> Eval<Operand> {
        if let Some(value) = operand.value() {
            let loader = self.loader().await?;
            self.require_instance(value, to, loader).await?;
        } else if !self.dry && !self.is_subtype(&Type::class(STRING), to).await? {
            return Err(bad_cast(STRING, to));
        }
        Ok(operand.seen_as(to.clone()))
    }

    pub async fn cast_expression(&mut self, target: &TypeName, value: &Expr) -> Eval<Operand> {
        let to = self.resolve_type(target).await?;
        match if_typed(self.operand(value).await)? {
            Some(operand) => Box::pin(self.cast(operand, &to)).await,
            None => Ok(Operand::typed(to)),
        }
    }

    pub async fn instance_test(&mut self, value: &Expr, class: &TypeName) -> Eval<Operand> {
        let (operand, wanted) = (if_typed(self.operand(value).await)?, self.resolve_type(class).await?);
        if !wanted.is_reference() || operand.as_ref().is_some_and(|it| !it.ty.is_reference()) {
            return Err(problem("instanceof takes an object and a class, not a primitive."));
        }
        if self.dry {
            return Ok(Operand::typed(Type::Primitive(Primitive::Boolean)));
        }
        let (operand, loader) = (operand.ok_or(Fault::Untyped)?, self.loader().await?);
        let holds = match operand.object() {
            Some(object) => self.is_instance(object, &wanted, loader).await?,
            None => !operand.is_null() && self.is_subtype(&Type::class(STRING), &wanted).await?,
        };
        Ok(Operand::plain(Value::Boolean(holds)))
    }
}
