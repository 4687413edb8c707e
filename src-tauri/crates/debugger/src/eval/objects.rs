//! Keeping objects alive, and moving strings into and out of the target.

use hotproof_java::types::{OBJECT, Primitive, STRING};
use hotproof_jdwp::commands::vm;
use hotproof_jdwp::{ObjectId, ObjectKind, Utf16, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, problem};
use super::invoke::Dispatch;
use super::numbers;
use super::operand::{Data, Operand};
use crate::mirror::ClassInfo;

/// How often an object is made again when it is collected before it can be pinned.
pub const MAX_TRIES: usize = 20;
pub const MAX_TEXT_LENGTH: usize = 1_000_000;
const MAX_CACHED_LITERAL: usize = 1000;
const TO_STRING: &str = "()Ljava/lang/String;";

pub fn too_long() -> Fault {
    problem(format!("The string has more than {MAX_TEXT_LENGTH} characters, which is the limit for +."))
        .hint("Take a substring, or use concat.")
}

impl Evaluator<'_> {
    /// Keeps an object until the evaluation ends.
    pub async fn hold(&mut self, value: Value) -> Eval<()> {
        let Some(object) = value.object().filter(|object| !self.pins.contains_key(object)) else { return Ok(()) };
        self.pins.insert(object, self.session.pin(object).await?.ok_or(Fault::Collected)?);
        Ok(())
    }

    /// False when it has been collected.
    pub async fn try_hold(&mut self, value: Value) -> Eval<bool> {
        match self.hold(value).await {
            Err(Fault::Collected) => Ok(false),
            other => other.map(|()| true),
        }
    }

    pub async fn new_string(&mut self, units: &[u16]) -> Eval<Value> {
        for _ in 0..MAX_TRIES {
            let id = self.session.send(vm::CreateString { text: Utf16(units.to_vec()) }).await?;
            if self.try_hold(id.into()).await? {
                return Ok(Value::Object(ObjectKind::String, id));
            }
        }
        Err(Fault::Collected)
    }

    /// None when that takes a call, and the thread cannot make one.
    async fn interned(&mut self, units: &Vec<u16>) -> Eval<Option<Value>> {
        let cache = &self.session.evaluations.literals;
        if let Some(id) = cache.get(units)
            && self.try_hold(id.into()).await?
        {
            return Ok(Some(Value::Object(ObjectKind::String, id)));
        }
        if !self.can_invoke() {
            return Ok(None);
        }
        let fresh = self.new_string(units).await?.object().ok_or(Fault::Collected)?;
        let interned = self.create((STRING, "intern", TO_STRING), Dispatch::Virtual(fresh), Vec::new()).await?;
        if let Some(id) = interned.object().filter(|_| units.len() <= MAX_CACHED_LITERAL) {
            cache.put(units.clone(), id);
        }
        Ok(Some(interned))
    }

    /// The operand as the target can take it.
    pub async fn in_target(&mut self, operand: &Operand) -> Eval<Value> {
        match &operand.data {
            Data::Absent => Err(Fault::Untyped),
            Data::Value(value) => Ok(*value),
            Data::Text(units) => self.new_string(units).await,
            Data::Literal(units) => match Box::pin(self.interned(units)).await? {
                Some(interned) => Ok(interned),
                None => self.new_string(units).await,
            },
        }
    }

    /// The operand in a form that can be used twice, and stays the same object.
    pub async fn lasting(&mut self, operand: Operand) -> Eval<Operand> {
        if matches!(operand.data, Data::Literal(_)) {
            return Ok(Operand { constant: false, ..operand });
        }
        let value = self.in_target(&operand).await?;
        self.hold(value).await?;
        Ok(Operand::new(operand.ty, value))
    }

    /// The start of a string, and its whole length.
    async fn content(&mut self, string: &Operand, limit: usize) -> Eval<(Vec<u16>, usize)> {
        match (string.local_text(), string.object()) {
            (Some(units), _) => Ok((units[..limit.min(units.len())].to_vec(), units.len())),
            (_, Some(object)) => Ok(self.session.text(object, 0, limit).await?),
            _ => Err(Fault::Untyped),
        }
    }

    /// None for two strings in the target that are too long to compare here.
    async fn same_content(&mut self, a: &Operand, b: &Operand) -> Eval<Option<bool>> {
        if !a.holds_string() || !b.holds_string() {
            return Ok(Some(false));
        }
        let limit = a.local_text().or(b.local_text()).map_or(MAX_TEXT_LENGTH, <[u16]>::len);
        let (a, b) = (self.content(a, limit).await?, self.content(b, limit).await?);
        Ok((a != b || a.1 <= limit).then_some(a == b))
    }

    /// `==` on references.
    pub async fn same_object(&mut self, a: &Operand, b: &Operand) -> Eval<bool> {
        match (&a.data, &b.data) {
            (Data::Literal(a), Data::Literal(b)) => Ok(a == b),
            (Data::Text(_), _) | (_, Data::Text(_)) => Ok(false),
            (Data::Literal(units), Data::Value(other)) | (Data::Value(other), Data::Literal(units)) => {
                if self.same_content(a, b).await? == Some(false) {
                    return Ok(false);
                }
                let interned = self.interned(units).await?;
                if interned.is_none() {
                    self.require_thread("Comparing an equal string to a literal with ==")
                        .map_err(|it| it.hint("Use equals."))?;
                }
                Ok(interned.and_then(Value::object) == other.object())
            }
            _ => Ok(a.object() == b.object()),
        }
    }

    /// The methods of String that conditions use most, which need no call.
    pub async fn string_method(&mut self, string: &Operand, name: &str, arguments: &[Operand]) -> Eval<Option<Value>> {
        Ok(match (name, arguments) {
            _ if !string.holds_string() => None,
            ("length", []) => Some(Value::Int(self.content(string, 0).await?.1 as i32)),
            ("isEmpty", []) => Some(Value::Boolean(self.content(string, 0).await?.1 == 0)),
            ("equals", [other]) => self.same_content(string, other).await?.map(Value::Boolean),
            _ => None,
        })
    }

    /// The name of the class whose `toString` an instance of this one runs.
    pub async fn to_string_owner(&self, class: &ClassInfo) -> Eval<String> {
        let declares =
            |class: &ClassInfo| class.methods.iter().any(|it| it.name == "toString" && it.signature == TO_STRING);
        let lineage = self.session.lineage(class.id).await?;
        Ok(lineage.iter().find(|class| declares(class)).map_or(OBJECT, |class| &class.name).to_owned())
    }

    pub async fn call_to_string(&mut self, object: ObjectId) -> Eval<Value> {
        self.require_thread("Calling toString")?;
        self.prepare_for_cancel().await?;
        self.call_core((OBJECT, "toString", TO_STRING), Dispatch::Virtual(object), Vec::new()).await
    }

    /// String conversion.
    pub async fn text_of(&mut self, operand: &Operand) -> Eval<Vec<u16>> {
        if let Some(units) = operand.local_text() {
            return Ok(units.to_vec());
        }
        let mut value = operand.value().ok_or(Fault::Untyped)?;
        if let Some(object) = value.object().filter(|_| !operand.holds_string()) {
            let class = self.session.class_of(object).await?;
            value = if Primitive::boxed_in(&class.name).is_some() {
                self.session.fields(object, ["value"]).await?[0].unwrap_or(Value::Null)
            } else if self.to_string_owner(&class).await? == "java.lang.Enum" {
                // By its declaration, since the enum may have a field `name` of its own.
                let base = self.core_class("java.lang.Enum").await?;
                let name = base.field("name").ok_or_else(|| problem("This JVM's enums have no field name."))?;
                crate::inspect::read_field(self.session, object, name.id).await?
            } else {
                Box::pin(self.call_to_string(object)).await?
            };
        }
        let Some(string) = value.object() else { return Ok(numbers::text(value)) };
        let (units, length) = self.session.text(string, 0, MAX_TEXT_LENGTH).await?;
        if length > MAX_TEXT_LENGTH { Err(too_long()) } else { Ok(units) }
    }
}
