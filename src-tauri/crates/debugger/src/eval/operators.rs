//! Operators, with the types that they give.

use hotproof_java::syntax::{Binary, Expr, Unary};
use hotproof_java::types::{OBJECT, Primitive, STRING, Type};
use hotproof_jdwp::Value;

use super::convert::constant_fits;
use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, if_typed, null_pointer, problem, thrown};
use super::numbers;
use super::objects::{MAX_TEXT_LENGTH, too_long};
use super::operand::{Data, Operand};
use super::places::Place;

const BOOLEAN: Type = Type::Primitive(Primitive::Boolean);

fn result(ty: Primitive, value: Option<Value>, constant: bool) -> Operand {
    let data = value.map_or(Data::Absent, Data::Value);
    Operand { ty: Type::Primitive(ty), data, constant: constant && value.is_some() }
}

/// The type of `?:` between two primitives or boxes.
fn common_primitive(a: &Operand, b: &Operand) -> Option<Primitive> {
    let (first, second) = a.ty.unboxed().zip(b.ty.unboxed())?;
    let takes = |narrow: Primitive, other: &Operand| {
        other.ty == Type::Primitive(Primitive::Int) && constant_fits(other, narrow)
    };
    match (first.min(second), first.max(second)) {
        _ if first == second || takes(first, b) => Some(first),
        _ if takes(second, a) => Some(second),
        (Primitive::Boolean, _) => None,
        (Primitive::Byte, Primitive::Short) => Some(Primitive::Short),
        (_, wider) => Some(wider.max(Primitive::Int)),
    }
}

impl Evaluator<'_> {
    pub async fn unary(&mut self, operator: Unary, value: &Expr) -> Eval<Operand> {
        let operand = self.operand(value).await?;
        let Some(ty) = operand.ty.unboxed().and_then(|it| numbers::unary_type(operator, it)) else {
            return Err(self.unfit(&[&operand], format!("This operator does not take {}.", operand.ty)));
        };
        let operand = self.unbox(operand).await?;
        Ok(result(ty, operand.value().map(|value| numbers::unary(operator, value, ty)), operand.constant))
    }

    /// The dry run refuses the literal `null`, so a null that gets further is one whose type could not be known.
    fn unfit(&self, operands: &[&Operand], message: String) -> Fault {
        if !self.dry && operands.iter().any(|it| it.ty == Type::Null) {
            null_pointer("unbox")
        } else {
            problem(message)
        }
    }

    pub async fn logical(&mut self, operator: Binary, left: &Expr, right: &Expr) -> Eval<Operand> {
        let left = self.condition(left).await?;
        let decides = left.value() == Some(Value::Boolean(operator == Binary::Or));
        if decides && !self.dry {
            let constant = left.constant && self.type_of(right).await?.is_some_and(|it| it.constant);
            return Ok(Operand { constant, ..left });
        }
        let right = self.condition(right).await?;
        let value = left.value().zip(right.value()).map(|(left, right)| if decides { left } else { right });
        Ok(result(Primitive::Boolean, value, left.constant && right.constant))
    }

    pub async fn binary(&mut self, operator: Binary, left: &Expr, right: &Expr) -> Eval<Operand> {
        match (if_typed(self.operand(left).await)?, if_typed(self.operand(right).await)?) {
            (Some(left), Some(right)) => Box::pin(self.combine(operator, left, right)).await,
            (Some(known), _) | (_, Some(known)) if operator == Binary::Add && known.ty.is_class(STRING) => {
                Ok(Operand::typed(known.ty))
            }
            _ => match numbers::binary_types(operator, Primitive::Int, Primitive::Int) {
                Some((_, Primitive::Boolean)) => Ok(Operand::typed(BOOLEAN)),
                _ => Err(Fault::Untyped),
            },
        }
    }

    async fn combine(&mut self, operator: Binary, left: Operand, right: Operand) -> Eval<Operand> {
        if operator == Binary::Add && (left.ty.is_class(STRING) || right.ty.is_class(STRING)) {
            return self.concatenate(&left, &right).await;
        }
        let primitives = left.ty.unboxed().zip(right.ty.unboxed());
        if matches!(operator, Binary::Equal | Binary::NotEqual) {
            let (a, b) = (left.ty.clone().boxed(), right.ty.clone().boxed());
            // javac boxes a primitive to compare it with an Object.
            let by_reference = match (left.ty.is_reference(), right.ty.is_reference()) {
                (true, true) => true,
                _ if primitives.is_some() => false,
                (true, false) => self.is_subtype(&b, &a).await?,
                _ => self.is_subtype(&a, &b).await?,
            };
            if by_reference && self.dry {
                return Ok(Operand::typed(BOOLEAN));
            }
            if by_reference {
                let (left, right) = (self.boxed(left).await?, self.boxed(right).await?);
                let same = self.same_object(&left, &right).await?;
                return Ok(Operand::plain(Value::Boolean(same == (operator == Binary::Equal))));
            }
        }
        let Some((within, ty)) = primitives.and_then(|(a, b)| numbers::binary_types(operator, a, b)) else {
            let message = format!("The operator {} does not take {} and {}.", operator.symbol(), left.ty, right.ty);
            return Err(self.unfit(&[&left, &right], message));
        };
        let (left, right) = (self.unbox(left).await?, self.unbox(right).await?);
        let value = left.value().zip(right.value()).and_then(|(a, b)| numbers::binary(operator, a, b, within));
        if value.is_none() && !self.dry {
            return Err(thrown("java.lang.ArithmeticException", "/ by zero"));
        }
        Ok(result(ty, value, left.constant && right.constant))
    }

    async fn concatenate(&mut self, left: &Operand, right: &Operand) -> Eval<Operand> {
        let (ty, constant) = (Type::class(STRING), left.constant && right.constant);
        if self.dry {
            return Ok(Operand { constant, ..Operand::typed(ty) });
        }
        let units = [self.text_of(left).await?, self.text_of(right).await?].concat();
        if units.len() > MAX_TEXT_LENGTH {
            return Err(too_long());
        }
        Ok(Operand { ty, data: if constant { Data::Literal(units) } else { Data::Text(units) }, constant })
    }

    pub async fn conditional(&mut self, condition: &Expr, yes: &Expr, no: &Expr) -> Eval<Operand> {
        let condition = self.condition(condition).await?;
        let holds = condition.value() == Some(Value::Boolean(true));
        let Some((a, b)) = self.type_of(yes).await?.zip(self.type_of(no).await?) else {
            return if self.dry { Err(Fault::Untyped) } else { self.mixed(holds, yes, no).await };
        };
        let (ty, constant) =
            (Box::pin(self.common_type(&a, &b)).await?, condition.constant && a.constant && b.constant);
        let chosen = match (self.dry, holds) {
            (true, _) if !constant => return Ok(Operand::typed(ty)),
            (true, true) => a,
            (true, false) => b,
            (false, _) => self.operand(if holds { yes } else { no }).await?,
        };
        let chosen = Box::pin(self.convert(chosen, &ty)).await?;
        Ok(Operand { constant: constant && chosen.constant, ..chosen })
    }

    /// `?:` with a branch that has no type before it runs. If that is the one taken, its value gives it one.
    async fn mixed(&mut self, holds: bool, yes: &Expr, no: &Expr) -> Eval<Operand> {
        let (taken, other) = if holds { (yes, no) } else { (no, yes) };
        let (chosen, other) = (self.operand(taken).await?, self.type_of(other).await?);
        match other.filter(|it| !it.ty.is_reference()).and_then(|other| common_primitive(&chosen, &other)) {
            Some(common) => Box::pin(self.convert(chosen, &Type::Primitive(common))).await,
            None => Ok(Operand { constant: false, ..chosen }),
        }
    }

    async fn common_type(&mut self, a: &Operand, b: &Operand) -> Eval<Type> {
        if a.ty == b.ty {
            return Ok(a.ty.clone());
        }
        if let Some(primitive) = common_primitive(a, b) {
            return Ok(Type::Primitive(primitive));
        }
        let (a, b) = (a.ty.clone().boxed(), b.ty.clone().boxed());
        match (self.is_subtype(&a, &b).await?, self.is_subtype(&b, &a).await?) {
            (true, true) => return Ok(super::generics::erased(&a.descriptor())),
            (true, false) => return Ok(b),
            (false, true) => return Ok(a),
            (false, false) => {}
        }
        // javac takes all their common supertypes at once. One must do here, and nearly every class has these.
        let trivial = [OBJECT, "java.io.Serializable", "java.lang.Comparable", "java.lang.Cloneable"];
        let others = self.views(&b).await?;
        let common = self.views(&a).await?.into_iter().find_map(|view| {
            let name = view.class.name.as_str();
            let other = others.iter().find(|it| it.class.name == name)?;
            let tells = !trivial.contains(&name) && !name.starts_with("java.lang.constant.");
            tells.then(|| if other.arguments == view.arguments { view.ty() } else { Type::class(name) })
        });
        Ok(common.unwrap_or_else(|| Type::class(OBJECT)))
    }

    pub async fn assign(&mut self, target: &Expr, operator: Option<Binary>, value: &Expr) -> Eval<Operand> {
        let Some(place) = if_typed(self.writable(target).await)? else {
            return self.operand(value).await.and(Err(Fault::Untyped));
        };
        let Some(operator) = operator else {
            let value = self.eval_as(value, place.holds()).await?;
            return Box::pin(self.write(&place, value)).await;
        };
        match (if_typed(self.read(&place).await)?, if_typed(self.operand(value).await)?) {
            (Some(old), Some(value)) => Box::pin(self.update(&place, old, operator, value)).await,
            _ => Err(Fault::Untyped),
        }
    }

    pub async fn increment(&mut self, target: &Expr, operator: Binary, postfix: bool) -> Eval<Operand> {
        let place = self.writable(target).await?;
        let old = self.read(&place).await?;
        let Some(primitive) = old.ty.unboxed().filter(|it| *it != Primitive::Boolean) else {
            return Err(self.unfit(&[&old], format!("Only a number can be counted up or down, not {}.", old.ty)));
        };
        let old = if self.dry { old } else { self.lasting(old).await? };
        let sum = Box::pin(self.combine(operator, old.clone(), Operand::plain(Value::Int(1)))).await?;
        let new = self.convert(super::convert::converted(&sum, primitive), &old.ty).await?;
        let new = Box::pin(self.write(&place, new)).await?;
        Ok(if postfix { old } else { new })
    }

    async fn update(&mut self, place: &Place, old: Operand, operator: Binary, value: Operand) -> Eval<Operand> {
        let ty = old.ty.clone();
        let combined = self.combine(operator, old, value).await?;
        let new = self.cast(combined, &ty).await?;
        self.write(place, new).await
    }
}
