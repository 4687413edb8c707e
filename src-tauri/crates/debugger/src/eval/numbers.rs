//! Java's arithmetic on primitive values.

use std::cmp::Ordering;

use hotproof_java::print;
use hotproof_java::syntax::{Binary, Unary};
use hotproof_java::types::Primitive;
use hotproof_jdwp::Value;

pub fn primitive_of(value: Value) -> Option<Primitive> {
    Some(match value {
        Value::Boolean(_) => Primitive::Boolean,
        Value::Byte(_) => Primitive::Byte,
        Value::Short(_) => Primitive::Short,
        Value::Char(_) => Primitive::Char,
        Value::Int(_) => Primitive::Int,
        Value::Long(_) => Primitive::Long,
        Value::Float(_) => Primitive::Float,
        Value::Double(_) => Primitive::Double,
        Value::Void | Value::Null | Value::Object(..) => return None,
    })
}

pub fn whole(value: Value) -> i64 {
    match value {
        Value::Boolean(it) => it.into(),
        Value::Byte(it) => it.into(),
        Value::Short(it) => it.into(),
        Value::Char(it) => it.into(),
        Value::Int(it) => it.into(),
        Value::Long(it) => it,
        Value::Float(it) => it as i64,
        Value::Double(it) => it as i64,
        Value::Void | Value::Null | Value::Object(..) => 0,
    }
}

fn fraction(value: Value) -> Option<f64> {
    match value {
        Value::Float(it) => Some(it.into()),
        Value::Double(it) => Some(it),
        _ => None,
    }
}

pub fn cast(value: Value, to: Primitive) -> Value {
    let (whole, fraction) = (whole(value), fraction(value));
    let int = fraction.map_or(whole as i32, |it| it as i32);
    match to {
        Primitive::Boolean => Value::Boolean(whole != 0),
        Primitive::Byte => Value::Byte(int as i8),
        Primitive::Short => Value::Short(int as i16),
        Primitive::Char => Value::Char(int as u16),
        Primitive::Int => Value::Int(int),
        Primitive::Long => Value::Long(whole),
        Primitive::Float => Value::Float(fraction.map_or(whole as f32, |it| it as f32)),
        Primitive::Double => Value::Double(fraction.unwrap_or(whole as f64)),
    }
}

/// Whether a constant may be narrowed to `to` without a cast.
pub fn fits(value: Value, to: Primitive) -> bool {
    let is_small = |it: Primitive| (Primitive::Byte..=Primitive::Int).contains(&it);
    primitive_of(value).is_some_and(is_small) && is_small(to) && whole(cast(value, to)) == whole(value)
}

pub fn unary_type(operator: Unary, operand: Primitive) -> Option<Primitive> {
    match operator {
        Unary::Not => (operand == Primitive::Boolean).then_some(operand),
        Unary::Complement => operand.is_integral().then_some(operand.max(Primitive::Int)),
        Unary::Plus | Unary::Minus => (operand != Primitive::Boolean).then_some(operand.max(Primitive::Int)),
    }
}

pub fn unary(operator: Unary, value: Value, result: Primitive) -> Value {
    let value = match operator {
        Unary::Plus => value,
        Unary::Not => Value::Boolean(whole(value) == 0),
        Unary::Complement => Value::Long(!whole(value)),
        Unary::Minus => fraction(value).map_or(Value::Long(whole(value).wrapping_neg()), |it| Value::Double(-it)),
    };
    cast(value, result)
}

/// The type in which an operator works, and that of its result. None when it does not take such operands.
pub fn binary_types(operator: Binary, left: Primitive, right: Primitive) -> Option<(Primitive, Primitive)> {
    use {Binary::*, Primitive::Boolean};
    if left == Boolean || right == Boolean {
        let is_logical = matches!(operator, Or | And | BitOr | BitXor | BitAnd | Equal | NotEqual);
        return (left == right && is_logical).then_some((Boolean, Boolean));
    }
    let (own, common) = (left.max(Primitive::Int), left.max(right).max(Primitive::Int));
    match operator {
        Or | And => None,
        BitOr | BitXor | BitAnd => common.is_integral().then_some((common, common)),
        ShiftLeft | ShiftRight | ShiftRightUnsigned => common.is_integral().then_some((own, own)),
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => Some((common, Boolean)),
        Add | Subtract | Multiply | Divide | Remainder => Some((common, common)),
    }
}

/// None for a whole number that is divided by zero. Floats are worked out as doubles, which have enough further bits
/// for the second rounding to change nothing.
pub fn binary(operator: Binary, left: Value, right: Value, within: Primitive) -> Option<Value> {
    use Binary::*;
    let (left, right) = (cast(left, within), cast(right, within));
    let (a, b, fractions) = (whole(left), whole(right), fraction(left).zip(fraction(right)));
    let order = fractions.map_or(Some(a.cmp(&b)), |(x, y)| x.partial_cmp(&y));
    let is = |test: fn(Ordering) -> bool| order.is_some_and(test);
    let distance = b & if within == Primitive::Long { 63 } else { 31 };
    let result = match (operator, fractions) {
        (Equal, _) => return Some(Value::Boolean(is(Ordering::is_eq))),
        (NotEqual, _) => return Some(Value::Boolean(!is(Ordering::is_eq))),
        (Less, _) => return Some(Value::Boolean(is(Ordering::is_lt))),
        (LessOrEqual, _) => return Some(Value::Boolean(is(Ordering::is_le))),
        (Greater, _) => return Some(Value::Boolean(is(Ordering::is_gt))),
        (GreaterOrEqual, _) => return Some(Value::Boolean(is(Ordering::is_ge))),
        (Add, Some((x, y))) => Value::Double(x + y),
        (Subtract, Some((x, y))) => Value::Double(x - y),
        (Multiply, Some((x, y))) => Value::Double(x * y),
        (Divide, Some((x, y))) => Value::Double(x / y),
        (Remainder, Some((x, y))) => Value::Double(x % y),
        (Divide | Remainder, None) if b == 0 => return None,
        (Add, None) => Value::Long(a.wrapping_add(b)),
        (Subtract, None) => Value::Long(a.wrapping_sub(b)),
        (Multiply, None) => Value::Long(a.wrapping_mul(b)),
        (Divide, None) => Value::Long(a.wrapping_div(b)),
        (Remainder, None) => Value::Long(a.wrapping_rem(b)),
        (Or | BitOr, _) => Value::Long(a | b),
        (And | BitAnd, _) => Value::Long(a & b),
        (BitXor, _) => Value::Long(a ^ b),
        (ShiftLeft, _) => Value::Long(a << distance),
        (ShiftRight, _) => Value::Long(a >> distance),
        (ShiftRightUnsigned, _) if within == Primitive::Long => Value::Long((a as u64 >> distance) as i64),
        (ShiftRightUnsigned, _) => Value::Long((a as u32 >> distance).into()),
    };
    Some(cast(result, within))
}

/// String conversion of a primitive or `null`.
pub fn text(value: Value) -> Vec<u16> {
    let text = match value {
        Value::Char(unit) => return vec![unit],
        Value::Null => "null".to_owned(),
        Value::Boolean(it) => it.to_string(),
        Value::Float(it) => print::floating(it),
        Value::Double(it) => print::floating(it),
        _ => whole(value).to_string(),
    };
    text.encode_utf16().collect()
}

/// A value as people write it when its type goes without saying: no suffix, and no quotes.
pub fn parse(text: &str, wanted: Primitive) -> Option<Value> {
    let word = text.trim();
    // Rust also reads `inf` and `nan`, which may be the names of variables, and turns too much into infinity.
    let is_named = matches!(word, "NaN" | "Infinity" | "-Infinity");
    match wanted {
        Primitive::Boolean => word.to_ascii_lowercase().parse().ok().map(Value::Boolean),
        Primitive::Byte => word.parse().ok().map(Value::Byte),
        Primitive::Short => word.parse().ok().map(Value::Short),
        Primitive::Int => word.parse().ok().map(Value::Int),
        Primitive::Long => word.parse().ok().map(Value::Long),
        Primitive::Float => word.parse().ok().filter(|it: &f32| is_named || it.is_finite()).map(Value::Float),
        Primitive::Double => word.parse().ok().filter(|it: &f64| is_named || it.is_finite()).map(Value::Double),
        Primitive::Char => <[u16; 1]>::try_from(Vec::from_iter(text.encode_utf16())).ok().map(|[it]| Value::Char(it)),
    }
}
