//! Making arrays.

use futures_util::future::BoxFuture;
use hotproof_java::syntax::{Expr, TypeName};
use hotproof_java::types::{Primitive, Type};
use hotproof_jdwp::commands::array_type;
use hotproof_jdwp::{ErrorCode, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, problem, thrown};
use super::numbers;
use super::objects::MAX_TRIES;
use super::operand::Operand;
use crate::error::unless;

/// Each takes its own round trips.
const MAX_INNER_ARRAYS: i64 = 10_000;

impl Evaluator<'_> {
    async fn new_array(&mut self, ty: &Type, length: i32) -> Eval<Value> {
        let class = Box::pin(self.class_of_type(ty)).await?.id;
        for _ in 0..MAX_TRIES {
            let made = self.session.send(array_type::NewInstance { class, length }).await;
            let Some(array) = unless(&[ErrorCode::OUT_OF_MEMORY], made)? else {
                return Err(thrown("java.lang.OutOfMemoryError", &format!("no room for {length} elements")));
            };
            if self.try_hold(array).await? {
                return Ok(array);
            }
        }
        Err(Fault::Collected)
    }

    pub async fn array_of(&mut self, ty: &Type, elements: &[Value]) -> Eval<Value> {
        let array = self.new_array(ty, elements.len() as i32).await?;
        self.store_elements(array.object().ok_or(Fault::Collected)?, 0, elements).await?;
        Ok(array)
    }

    pub async fn listed_array(&mut self, ty: &Type, elements: &[Expr]) -> Eval<Operand> {
        let Type::Array(element_type) = ty else { return Err(problem(format!("{ty} is not an array type."))) };
        let mut values = Vec::new();
        for element in elements {
            let element = self.eval_as(element, element_type).await?;
            if !self.dry {
                values.push(self.in_target(&element).await?);
            }
        }
        if self.dry {
            return Ok(Operand::typed(ty.clone()));
        }
        Ok(Operand::new(ty.clone(), Box::pin(self.array_of(ty, &values)).await?))
    }

    pub async fn sized_array(&mut self, written: &TypeName, lengths: &[Expr]) -> Eval<Operand> {
        let (ty, mut sizes) = (self.resolve_type(written).await?, Vec::new());
        for length in lengths {
            let length = self.eval_as(length, &Type::Primitive(Primitive::Int)).await?;
            sizes.push(length.value().map_or(0, numbers::whole) as i32);
        }
        if self.dry {
            return Ok(Operand::typed(ty));
        }
        if let Some(negative) = sizes.iter().find(|size| **size < 0) {
            return Err(thrown("java.lang.NegativeArraySizeException", &negative.to_string()));
        }
        let outer = &sizes[..sizes.len().saturating_sub(1)];
        let inner_arrays =
            outer.iter().rfold(0, |below: i64, size| below.saturating_add(1).saturating_mul((*size).into()));
        if inner_arrays > MAX_INNER_ARRAYS {
            return Err(problem(format!("This would make more than {MAX_INNER_ARRAYS} arrays, which is the limit.")));
        }
        let array = self.nested_arrays(&ty, &sizes).await?;
        Ok(Operand::new(ty, array))
    }

    fn nested_arrays<'e>(&'e mut self, ty: &'e Type, sizes: &'e [i32]) -> BoxFuture<'e, Eval<Value>> {
        Box::pin(async move {
            let (Type::Array(element), [length, inner @ ..]) = (ty, sizes) else { return Ok(Value::Null) };
            if inner.is_empty() {
                return self.new_array(ty, *length).await;
            }
            let mut rows = Vec::new();
            for _ in 0..*length {
                rows.push(self.nested_arrays(element, inner).await?);
            }
            self.array_of(ty, &rows).await
        })
    }
}
