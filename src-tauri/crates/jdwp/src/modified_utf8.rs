//! The JVM's form of UTF-8: NUL takes two bytes, and a character beyond U+FFFF is two encoded surrogates.

pub fn encode(text: &str) -> Vec<u8> {
    encode_units(text.encode_utf16())
}

pub(crate) fn encode_units(units: impl Iterator<Item = u16>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for unit in units {
        let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
        match unit {
            0x01..=0x7f => bytes.push(unit as u8),
            0x00 | 0x80..=0x7ff => bytes.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
        }
    }
    bytes
}

/// Takes standard UTF-8 too, because JDWP agents send a mixture. A lone surrogate, which no Rust string can hold,
/// becomes the six characters of its Java escape, and a byte that is neither becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut units = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    while !rest.is_empty() {
        let (point, length) = first_code_point(rest).unwrap_or((0xfffd, 1));
        match char::from_u32(point) {
            Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => units.push(u16::try_from(point).unwrap_or(0xfffd)),
        }
        rest = &rest[length..];
    }
    let mut text = String::with_capacity(bytes.len());
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(character) => text.push(character),
            Err(lone) => text.push_str(&format!("\\u{:04x}", lone.unpaired_surrogate())),
        }
    }
    text
}

fn first_code_point(bytes: &[u8]) -> Option<(u32, usize)> {
    let (mask, length) = match bytes.first()? {
        0x00..=0x7f => (0x7f, 1),
        0xc0..=0xdf => (0x1f, 2),
        0xe0..=0xef => (0x0f, 3),
        0xf0..=0xf7 => (0x07, 4),
        _ => return None,
    };
    let append = |point: u32, byte: &u8| (byte & 0xc0 == 0x80).then(|| point << 6 | u32::from(byte & 0x3f));
    Some((bytes.get(1..length)?.iter().try_fold(u32::from(bytes[0] & mask), append)?, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nul_and_emoji_take_the_jvms_form_and_come_back() {
        assert_eq!(encode("\0😀"), [0xc0, 0x80, 0xed, 0xa0, 0xbd, 0xed, 0xb8, 0x80]);
        assert_eq!(decode(&encode("aé€\0😀")), "aé€\0😀");
    }

    #[test]
    fn what_is_no_character_stays_visible() {
        assert_eq!(decode(&["😀".as_bytes(), &[0xed, 0xa0, 0x80, b'x', 0xe2]].concat()), "😀\\ud800x\u{fffd}");
    }
}
