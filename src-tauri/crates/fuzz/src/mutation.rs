//! Small damage to a good input.

use std::ops::Range;

use fastrand::Rng;

/// How much one repetition may add.
const MAX_REPEATED: usize = 16 << 10;
const NUMBERS: [u32; 10] = [0, 1, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x7fff_ffff, u32::MAX];
const WORDS: [&str; 14] =
    ["", "0", "-1", "4294967295", "18446744073709551615", "1e999", "null", "\"", "'", "\\", "\\ud800", "\n", "é", "😀"];

pub fn mutant(seeds: &[&[u8]], random: &mut Rng) -> Vec<u8> {
    let mut bytes = seeds[random.usize(..seeds.len())].to_vec();
    // Formats with lengths in them are seldom read far once something has moved.
    let keeps_length = random.bool();
    for _ in 0..random.usize(1..=3) {
        let other = seeds[random.usize(..seeds.len())];
        let borrowed = &other[stretch(other, random)];
        if keeps_length { overwrite(&mut bytes, borrowed, random) } else { reshape(&mut bytes, borrowed, random) }
    }
    bytes
}

/// Short ones are the likeliest.
fn stretch(bytes: &[u8], random: &mut Rng) -> Range<usize> {
    let (start, longest) = (random.usize(..=bytes.len()), 1 << random.u32(..7));
    start..bytes.len().min(start + random.usize(1..=longest))
}

fn overwrite(bytes: &mut [u8], borrowed: &[u8], random: &mut Rng) {
    let at = stretch(bytes, random).start;
    let Some(&old) = bytes.get(at) else { return };
    let new = match random.u8(..5) {
        0 => vec![old ^ (1 << random.u8(..8))],
        1 => vec![old.wrapping_add_signed(random.i8(-4..=4))],
        2 => vec![random.u8(..)],
        3 => NUMBERS[random.usize(..NUMBERS.len())].to_be_bytes()[random.usize(..4)..].to_vec(),
        _ => borrowed.to_vec(),
    };
    bytes[at..].iter_mut().zip(new).for_each(|(byte, new)| *byte = new);
}

fn reshape(bytes: &mut Vec<u8>, borrowed: &[u8], random: &mut Rng) {
    let range = stretch(bytes, random);
    let (range, new) = match random.u8(..10) {
        0 => (range.start..bytes.len(), Vec::new()),
        1 | 2 => (range, Vec::new()),
        3 | 4 => (range.start..range.start, borrowed.to_vec()),
        5 => (range, borrowed.to_vec()),
        6 => {
            let most = (MAX_REPEATED >> random.u8(..12)) / range.len().max(1);
            (range.clone(), bytes[range].repeat(most.max(2)))
        }
        _ => (word_at(bytes, range.start), WORDS[random.usize(..WORDS.len())].into()),
    };
    bytes.splice(range, new);
}

fn word_at(bytes: &[u8], at: usize) -> Range<usize> {
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric();
    at - bytes[..at].iter().rev().take_while(in_word).count()..at + bytes[at..].iter().take_while(in_word).count()
}
