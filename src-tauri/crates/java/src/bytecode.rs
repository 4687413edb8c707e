//! What a debugger needs of a method's raw code: where it returns, and where a line really starts.

use std::collections::BTreeSet;

use crate::class::code::opcode;

const SIPUSH: u8 = 17;
const LDC_W: u8 = 19;

/// Where a call to a fast probe goes in a class.
#[derive(Clone, Debug)]
pub struct ProbeSite {
    /// Its name and descriptor, with nothing between them.
    pub method: String,
    pub line: u32,
    /// Which of the line's entries in the method's line table, from 0. Unlike an offset, no probe or counter moves it.
    pub entry: usize,
    /// How many instructions after that: 1 for a handler that has no entry, and follows the jump that has.
    pub skip: usize,
    pub number: u32,
    /// Each is a slot after its type's first letter, such as `I2`, or empty for null.
    pub inputs: Vec<String>,
}

struct Step {
    offset: usize,
    opcode: u8,
    jumps: Vec<usize>,
}

impl Step {
    fn returns(&self) -> bool {
        (opcode::IRETURN..=opcode::RETURN).contains(&self.opcode)
    }

    fn falls_through(&self) -> bool {
        !self.returns() && !matches!(self.opcode, opcode::GOTO | opcode::ATHROW | 170 | 171 | 200)
    }
}

fn step_at(code: &[u8], offset: usize) -> Option<(Step, usize)> {
    let word = |at: usize| Some(i32::from_be_bytes(code.get(at..at + 4)?.try_into().ok()?));
    let target = |distance: i32| offset.wrapping_add_signed(distance as isize);
    let opcode = *code.get(offset)?;
    let (length, jumps) = match opcode {
        153..=168 | 198 | 199 => {
            (3, vec![target(i16::from_be_bytes(code.get(offset + 1..offset + 3)?.try_into().ok()?).into())])
        }
        200 | 201 => (5, vec![target(word(offset + 1)?)]),
        170 | 171 => {
            let table = (offset + 4) & !3;
            let (count, stride) = match opcode {
                170 => (usize::try_from(word(table + 8)?.checked_sub(word(table + 4)?)?).ok()? + 1, 4),
                _ => (usize::try_from(word(table + 4)?).ok()?, 8),
            };
            let entries = (0..count).map(|entry| table + 12 + entry * stride).chain([table]);
            let jumps = entries.map(|at| word(at).map(target)).collect::<Option<_>>()?;
            (table + 16 - stride + count * stride - offset, jumps)
        }
        196 => (if *code.get(offset + 1)? == opcode::IINC { 6 } else { 4 }, Vec::new()),
        185 | 186 => (5, Vec::new()),
        197 => (4, Vec::new()),
        17 | 19 | 20 | 132 | 178..=184 | 187 | 189 | 192 | 193 => (3, Vec::new()),
        16 | 18 | 21..=25 | 54..=58 | 169 | 188 => (2, Vec::new()),
        _ => (1, Vec::new()),
    };
    Some((Step { offset, opcode, jumps }, offset + length))
}

fn steps(code: &[u8]) -> Vec<Step> {
    std::iter::successors(step_at(code, 0), |(_, next)| step_at(code, *next)).map(|(step, _)| step).collect()
}

/// Whether each jump with a four-byte distance stays within the code.
pub(crate) fn has_sound_far_jumps(code: &[u8]) -> bool {
    let is_sound = |step: &Step| step.jumps.iter().all(|to| *to < code.len());
    !(code.contains(&200) || code.contains(&201)) || steps(code).iter().all(is_sound)
}

/// The offsets of the return instructions.
pub fn returns(code: &[u8]) -> Vec<usize> {
    steps(code).iter().filter(|step| step.returns()).map(|step| step.offset).collect()
}

/// The offset after the fast probes that start at `offset`, if any do.
///
/// A probe opens by pushing a small array length with `sipush`, which no compiler does. It ends with the first call that
/// follows a pushed number.
pub fn after_probes(code: &[u8], offset: usize) -> Option<usize> {
    let mut end = None;
    while let Some([SIPUSH, 0, ..=127, opcode::ANEWARRAY, ..]) = code.get(end.unwrap_or(offset)..) {
        let mut rest = std::iter::successors(step_at(code, end.unwrap_or(offset)), |(_, next)| step_at(code, *next));
        let is_number = |(step, next): &(Step, usize)| {
            matches!(step.opcode, SIPUSH..=LDC_W) && code.get(*next) == Some(&opcode::INVOKESTATIC)
        };
        end = Some(step_at(code, rest.find(is_number)?.1)?.1);
    }
    end
}

/// Where a breakpoint on `line` belongs. `table` is the method's line table, as offsets and lines.
///
/// A line has several entries when it is copied, as in a `finally`, or is the head of a `for`. It also has several when
/// a statement spans lines and comes back to its first; stopping there too would stop twice in one pass.
pub fn line_starts(code: &[u8], table: &[(usize, u32)], line: u32) -> Vec<usize> {
    let steps = steps(code);
    let entries: BTreeSet<usize> = table.iter().filter(|entry| entry.1 == line).map(|entry| entry.0).collect();
    let loops_back = |start: usize| {
        let end = table.iter().map(|entry| entry.0).filter(|offset| *offset > start).min().unwrap_or(code.len());
        let mut run = steps.iter().filter(|step| (start..end).contains(&step.offset));
        run.any(|step| step.jumps.iter().any(|to| *to < start))
    };
    let (mut starts, mut ahead) = (Vec::new(), BTreeSet::<usize>::new());
    let mut falls_in = false;
    for step in &steps {
        let continues_line = falls_in || ahead.contains(&step.offset);
        let starts_line = entries.contains(&step.offset) && (!continues_line || loops_back(step.offset));
        starts.extend(starts_line.then_some(step.offset));
        falls_in = (continues_line || starts_line) && step.falls_through();
        if continues_line || starts_line {
            ahead.extend(&step.jumps);
        }
    }
    starts
}
