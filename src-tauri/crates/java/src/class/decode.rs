//! Turning the parser's instructions into ours.

use std::io::Cursor;

use ristretto_classfile::{
    Constant,
    attributes::{Attribute, ExceptionTableEntry, Instruction as Raw},
};

use super::{
    ClassError,
    code::{Code, Handler, Instruction, Op, opcode},
    constants::Constants,
    counters,
};

pub(super) fn code(
    raw: &[Raw],
    exception_table: &[ExceptionTableEntry],
    attributes: &[Attribute],
    constants: &Constants,
) -> Result<Code, ClassError> {
    let mut line_starts = vec![0; raw.len()];
    let mut variables = Vec::new();
    for attribute in attributes {
        match attribute {
            Attribute::LineNumberTable { line_numbers, .. } => {
                line_numbers.iter().for_each(|entry| line_starts[usize::from(entry.start_pc)] = entry.line_number);
            }
            Attribute::LocalVariableTable { variables: table, .. } => variables.extend(table),
            _ => {}
        }
    }

    let mut code = Code { names_variables: !variables.is_empty(), ..Code::default() };
    let (mut line, mut offsets) = (0, vec![0]);
    for (index, instruction) in raw.iter().enumerate() {
        let op = op(instruction, index, constants)?;
        offsets.push(offsets[index] + size(instruction, &op, offsets[index])?);
        if line_starts[index] != 0 {
            line = u32::from(line_starts[index]);
        }
        code.instructions.push(Instruction { op, line, variable: None });
    }
    let own = counters::own_instructions(&code);
    for (index, instruction) in code.instructions.iter_mut().enumerate() {
        let Op::Local { slot, .. } = instruction.op else { continue };
        let live_at = |index: usize| {
            let range = |start: u16, length: u16| usize::from(start)..usize::from(start) + usize::from(length);
            let mut candidates = variables.iter().filter(|entry| entry.index == slot);
            candidates.find(|entry| range(entry.start_pc, entry.length).contains(&offsets[index]))
        };
        // A variable's range starts after the store that first gives it a value, and after that store's counter.
        let next = (index + 1..own.len()).find(|next| own[*next]).filter(|_| instruction.op.is_store());
        let entry = live_at(index).or_else(|| live_at(next?));
        instruction.variable = entry.map(|entry| constants.text(entry.name_index)).transpose()?;
    }
    for entry in exception_table {
        code.handlers.push(Handler {
            covers: entry.range_pc.start.into()..entry.range_pc.end.into(),
            target: entry.handler_pc.into(),
            catches: (entry.catch_type != 0).then(|| constants.class_name(entry.catch_type)).transpose()?,
        });
    }
    Ok(code)
}

/// The bytes that an instruction takes at `offset`. The table of local variables still counts in bytes.
fn size(raw: &Raw, op: &Op, offset: usize) -> Result<usize, ClassError> {
    let padded = 4 - offset % 4;
    Ok(match raw {
        Raw::Tableswitch(table) => padded + 12 + 4 * table.offsets.len(),
        Raw::Lookupswitch(table) => padded + 8 + 8 * table.pairs.len(),
        Raw::Goto_w(_) | Raw::Jsr_w(_) => 5,
        _ if matches!(op, Op::Jump { .. }) => 3,
        _ => {
            let mut bytes = Cursor::new(Vec::new());
            raw.to_bytes(&mut bytes)?;
            bytes.get_ref().len()
        }
    })
}

fn op(raw: &Raw, index: usize, constants: &Constants) -> Result<Op, ClassError> {
    use Raw::*;
    let code = raw.code();
    let local = |opcode: u8, slot: u16| Op::Local { opcode, slot, increment: 0 };
    let plain = |operand: String| Op::Plain { opcode: code, operand, bootstrap: Vec::new() };
    let constant = |opcode: u8, entry: u16| -> Result<Op, ClassError> {
        Ok(match constants.get(entry)? {
            Constant::Integer(value) => Op::Int(*value),
            _ => Op::Plain { opcode, operand: constants.text(entry)?, bootstrap: constants.bootstrap(entry)? },
        })
    };
    Ok(match raw {
        Iconst_m1 | Iconst_0 | Iconst_1 | Iconst_2 | Iconst_3 | Iconst_4 | Iconst_5 => Op::Int(i32::from(code) - 3),
        Bipush(value) => Op::Int((*value).into()),
        Sipush(value) => Op::Int((*value).into()),
        Ldc(entry) => constant(opcode::LDC, (*entry).into())?,
        Ldc_w(entry) | Ldc2_w(entry) => constant(opcode::LDC, *entry)?,
        Getstatic(entry)
        | Putstatic(entry)
        | Getfield(entry)
        | Putfield(entry)
        | Invokevirtual(entry)
        | Invokespecial(entry)
        | Invokestatic(entry)
        | Invokeinterface(entry, _)
        | Invokedynamic(entry)
        | New(entry)
        | Anewarray(entry)
        | Checkcast(entry)
        | Instanceof(entry) => constant(code, *entry)?,
        Multianewarray(entry, dimensions) => plain(format!("{} {dimensions}", constants.text(*entry)?)),
        Newarray(element) => plain(format!("{element:?}")),

        Iload(slot) | Lload(slot) | Fload(slot) | Dload(slot) | Aload(slot) | Istore(slot) | Lstore(slot)
        | Fstore(slot) | Dstore(slot) | Astore(slot) | Ret(slot) => local(code, (*slot).into()),
        Iload_w(slot) => local(opcode::ILOAD, *slot),
        Lload_w(slot) => local(opcode::ILOAD + 1, *slot),
        Fload_w(slot) => local(opcode::ILOAD + 2, *slot),
        Dload_w(slot) => local(opcode::ILOAD + 3, *slot),
        Aload_w(slot) => local(opcode::ALOAD, *slot),
        Istore_w(slot) => local(opcode::ISTORE, *slot),
        Lstore_w(slot) => local(opcode::ISTORE + 1, *slot),
        Fstore_w(slot) => local(opcode::ISTORE + 2, *slot),
        Dstore_w(slot) => local(opcode::ISTORE + 3, *slot),
        Astore_w(slot) => local(opcode::ASTORE, *slot),
        Ret_w(slot) => local(opcode::RET, *slot),
        Iinc(slot, by) => Op::Local { opcode: opcode::IINC, slot: (*slot).into(), increment: (*by).into() },
        Iinc_w(slot, by) => Op::Local { opcode: opcode::IINC, slot: *slot, increment: *by },
        // `iload_0` to `aload_3`, and `istore_0` to `astore_3`: four slots for each of five types.
        _ if (26..=45).contains(&code) => local(opcode::ILOAD + (code - 26) / 4, u16::from((code - 26) % 4)),
        _ if (59..=78).contains(&code) => local(opcode::ISTORE + (code - 59) / 4, u16::from((code - 59) % 4)),

        Ifeq(to) | Ifne(to) | Iflt(to) | Ifge(to) | Ifgt(to) | Ifle(to) | If_icmpeq(to) | If_icmpne(to)
        | If_icmplt(to) | If_icmpge(to) | If_icmpgt(to) | If_icmple(to) | If_acmpeq(to) | If_acmpne(to)
        | Ifnull(to) | Ifnonnull(to) | Goto(to) | Jsr(to) => Op::Jump { opcode: code, target: (*to).into() },
        Goto_w(to) => Op::Jump { opcode: opcode::GOTO, target: *to as usize },
        Jsr_w(to) => Op::Jump { opcode: opcode::JSR, target: *to as usize },
        Tableswitch(table) => switch(index, (table.low..=table.high).zip(table.offsets.iter().copied()), table.default),
        Lookupswitch(table) => switch(index, table.pairs.iter().map(|(key, to)| (*key, *to)), table.default),
        _ => plain(String::new()),
    })
}

/// The parser gives a switch's targets relative to the switch.
fn switch(index: usize, cases: impl Iterator<Item = (i32, i32)>, default: i32) -> Op {
    let target = |distance: i32| index.wrapping_add_signed(distance as isize);
    let mut cases: Vec<_> = cases.filter(|(_, to)| *to != default).map(|(key, to)| (key, target(to))).collect();
    cases.sort_unstable();
    Op::Switch { cases, default: target(default) }
}
