//! The values of literals.

use super::{Literal, SyntaxError, tokens::Token};

/// `negated` lets through the one value that only fits after a minus.
pub(super) fn read(token: Token, negated: bool) -> Result<Literal, SyntaxError> {
    let text = token.text;
    let invalid = |what: &str| SyntaxError::new(token.at, format!("{text} is {what}"));
    match text {
        "null" => Ok(Literal::Null),
        "true" | "false" => Ok(Literal::Boolean(text == "true")),
        _ if text.starts_with(['"', '\'']) => {
            let units = unescape(&text[1..text.len() - 1]).ok_or_else(|| invalid("not escaped as Java does it"))?;
            match units[..] {
                _ if text.starts_with('"') => Ok(Literal::Text(units)),
                [only] => Ok(Literal::Char(only)),
                _ => Err(invalid("not one character; a string takes double quotes")),
            }
        }
        _ if text.to_ascii_lowercase().starts_with("0x") && text.contains(['p', 'P']) => {
            Err(SyntaxError::beyond(token.at, "A hexadecimal floating-point literal"))
        }
        _ => number(&text.replace('_', "").to_ascii_lowercase(), negated).map_err(invalid),
    }
}

fn number(text: &str, negated: bool) -> Result<Literal, &'static str> {
    const MALFORMED: &str = "no number";
    if !text.starts_with("0x") && text.contains(['.', 'e', 'f', 'd']) {
        let (literal, is_finite) = match text.strip_suffix('f') {
            Some(digits) => digits.parse().map(|it: f32| (Literal::Float(it), it.is_finite())),
            None => text.trim_end_matches('d').parse().map(|it: f64| (Literal::Double(it), it.is_finite())),
        }
        .map_err(|_| MALFORMED)?;
        return if is_finite { Ok(literal) } else { Err("too large") };
    }
    let (digits, bits) = text.strip_suffix('l').map_or((text, 32), |digits| (digits, 64));
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', _, ..] => (digits, 8),
        _ => (digits, 10),
    };
    let value = u128::from_str_radix(digits, radix).map_err(|_| MALFORMED)?;
    let limit = if radix == 10 { (1 << (bits - 1)) + u128::from(negated) } else { 1 << bits };
    match bits {
        32 if value < limit => Ok(Literal::Int(value as i32)),
        32 => Err("too large for an int"),
        _ if value < limit => Ok(Literal::Long(value as i64)),
        _ => Err("too large for a long"),
    }
}

fn unescape(mut text: &str) -> Option<Vec<u16>> {
    let mut units = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        units.extend(plain.encode_utf16());
        let first = escape.chars().next()?;
        let (unit, rest) = match first {
            'u' => {
                let (digits, rest) = escape.trim_start_matches('u').split_at_checked(4)?;
                (u16::from_str_radix(digits, 16).ok()?, rest)
            }
            '0'..='7' => {
                let most = if first < '4' { 3 } else { 2 };
                let (digits, rest) = escape.split_at(escape.chars().take(most).take_while(|c| c.is_digit(8)).count());
                (u16::from_str_radix(digits, 8).ok()?, rest)
            }
            _ => (b"\n\t\x08\r\x0c \"'\\"["ntbrfs\"'\\".find(first)?].into(), &escape[1..]),
        };
        units.push(unit);
        text = rest;
    }
    units.extend(text.encode_utf16());
    Some(units)
}
