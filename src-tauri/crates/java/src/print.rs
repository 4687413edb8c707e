//! Values as Java writes them.

use std::fmt::LowerExp;

/// As `Double.toString` and `Float.toString` since Java 19: the shortest digits that give the number back.
pub fn floating(number: impl LowerExp) -> String {
    let mut shortest = format!("{number:e}");
    match shortest.as_str() {
        "NaN" => return shortest,
        "inf" | "-inf" => return shortest.replace("inf", "Infinity"),
        // Java always writes two digits, and takes the closest two.
        _ if !shortest.contains('.') => shortest = format!("{number:.1e}"),
        _ => {}
    }
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((&shortest, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if !(-3..7).contains(&exponent) {
        return format!("{mantissa}E{exponent}");
    }
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let digits = mantissa.replace(['-', '.'], "");
    let point = exponent.max(0) as usize + 1;
    let digits = format!("{:0<point$}", "0".repeat((-exponent).max(0) as usize) + &digits);
    let (whole, fraction) = digits.split_at(point);
    format!("{sign}{whole}.{:0<1}", fraction.trim_end_matches('0'))
}

/// The decimal digits of a `BigInteger`'s magnitude, whose most significant word comes first.
pub fn magnitude(mut words: Vec<u32>) -> String {
    const GROUP: u64 = 1_000_000_000;
    let mut groups = Vec::new();
    while words.iter().any(|word| *word != 0) {
        let mut rest = 0;
        for word in &mut words {
            let part = (rest << 32) | u64::from(*word);
            (*word, rest) = ((part / GROUP) as u32, part % GROUP);
        }
        groups.push(rest);
    }
    let first = groups.pop().unwrap_or(0).to_string();
    groups.iter().rev().fold(first, |digits, group| digits + &format!("{group:09}"))
}

/// As `BigDecimal.toString`, for the digits of an unscaled value.
pub fn decimal(unscaled: &str, scale: i32) -> String {
    let digits = unscaled.trim_start_matches('-');
    let sign = &unscaled[..unscaled.len() - digits.len()];
    let exponent = digits.len() as i64 - 1 - i64::from(scale);
    if scale == 0 {
        unscaled.to_owned()
    } else if scale > 0 && exponent >= -6 {
        let padded = "0".repeat((-exponent).max(0) as usize) + digits;
        let (whole, fraction) = padded.split_at(padded.len() - scale as usize);
        format!("{sign}{whole}.{fraction}")
    } else {
        let (first, rest) = digits.split_at(1);
        format!("{sign}{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." })
    }
}

/// Text as it stands between `quote`s in a Java literal, on one line and with nothing invisible in it.
pub fn escaped(units: &[u16], quote: Option<char>) -> String {
    let mut text = String::with_capacity(units.len());
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok('\n') => text.push_str("\\n"),
            Ok('\r') => text.push_str("\\r"),
            Ok('\t') => text.push_str("\\t"),
            Ok(c) if Some(c) == quote || (c == '\\' && quote.is_some()) => text.extend(['\\', c]),
            Ok(c) if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{feff}') => {
                text.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            Ok(c) => text.push(c),
            Err(lone) => text.push_str(&format!("\\u{:04x}", lone.unpaired_surrogate())),
        }
    }
    text
}

/// Text from a program, such as a thread's name, made safe to put in one line of a reply.
pub fn one_line(text: &str) -> String {
    escaped(&text.encode_utf16().collect::<Vec<_>>(), None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floating_numbers_have_javas_digits() {
        let doubles =
            [3e-7, 0.001, 0.0123, 100.0, 9999999.5, 1e7, -0.0, 5e-324, f64::NAN, f64::NEG_INFINITY, 0.1 + 0.2];
        assert_eq!(
            doubles.map(floating).join(" "),
            "3.0E-7 0.001 0.0123 100.0 9999999.5 1.0E7 -0.0 4.9E-324 NaN -Infinity 0.30000000000000004"
        );
        assert_eq!([0.1f32, 1e-45, 16777216.0].map(floating), ["0.1", "1.4E-45", "1.6777216E7"]);
    }

    #[test]
    fn decimals_have_javas_notation() {
        let cases = [("1250", 2), ("-5", 3), ("0", 2), ("123", -2), ("1", 7), ("7", 0)];
        assert_eq!(cases.map(|(digits, scale)| decimal(digits, scale)).join(" "), "12.50 -0.005 0.00 1.23E+4 1E-7 7");
    }
}
