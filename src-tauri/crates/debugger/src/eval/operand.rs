//! A value together with the type that javac would give it.

use hotproof_java::syntax::Literal;
use hotproof_java::types::{STRING, Type};
use hotproof_jdwp::{ObjectId, ObjectKind, Value};

use super::numbers;

#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Type,
    pub data: Data,
    /// Whether it is a constant expression. Those have their data in a dry run too.
    pub constant: bool,
}

#[derive(Clone, Debug)]
pub enum Data {
    Absent,
    Value(Value),
    /// A string that is not in the target yet, and will be the interned one.
    Literal(Vec<u16>),
    /// A string that is not in the target yet, and will be a new object.
    Text(Vec<u16>),
}

impl Operand {
    pub fn typed(ty: Type) -> Operand {
        Operand { ty, data: Data::Absent, constant: false }
    }

    pub fn new(ty: Type, value: Value) -> Operand {
        Operand { ty, data: Data::Value(value), constant: false }
    }

    /// For a primitive, `null` or no value.
    pub fn plain(value: Value) -> Operand {
        let other = if value == Value::Void { Type::Void } else { Type::Null };
        Operand::new(numbers::primitive_of(value).map_or(other, Type::Primitive), value)
    }

    pub fn literal(literal: &Literal) -> Operand {
        let value = match *literal {
            Literal::Null => return Operand::plain(Value::Null),
            Literal::Text(ref units) => {
                return Operand { ty: Type::class(STRING), data: Data::Literal(units.clone()), constant: true };
            }
            Literal::Boolean(value) => Value::Boolean(value),
            Literal::Char(value) => Value::Char(value),
            Literal::Int(value) => Value::Int(value),
            Literal::Long(value) => Value::Long(value),
            Literal::Float(value) => Value::Float(value),
            Literal::Double(value) => Value::Double(value),
        };
        Operand { constant: true, ..Operand::plain(value) }
    }

    pub fn value(&self) -> Option<Value> {
        if let Data::Value(value) = self.data { Some(value) } else { None }
    }

    pub fn object(&self) -> Option<ObjectId> {
        self.value()?.object()
    }

    pub fn local_text(&self) -> Option<&[u16]> {
        if let Data::Literal(units) | Data::Text(units) = &self.data { Some(units) } else { None }
    }

    pub fn is_null(&self) -> bool {
        self.value() == Some(Value::Null)
    }

    /// Whatever its static type.
    pub fn holds_string(&self) -> bool {
        matches!(self.data, Data::Literal(_) | Data::Text(_) | Data::Value(Value::Object(ObjectKind::String, _)))
    }

    /// The same reference under another type.
    pub fn seen_as(self, ty: Type) -> Operand {
        Operand { constant: self.constant && ty == self.ty, ty, data: self.data }
    }
}
