//! Taking the agent's counters, tracing and fast probes out of code that was read from a JVM. Their shapes are in
//! docs/agent-protocol.md and docs/probes.md.

use super::code::{Code, opcode};

const COUNTERS: &str = "dev/hotproof/boot/Counters.";
const TRACER: &str = "dev/hotproof/boot/Tracer.";
const FAST_PROBE: &str = "dev/hotproof/boot/FastSite.hit:";

/// For each instruction, whether it is the method's own.
pub(super) fn own_instructions(code: &Code) -> Vec<bool> {
    let mut kept = vec![true; code.instructions.len()];
    for (index, op) in code.ops().enumerate() {
        if let Some(method) = op.operand_of(opcode::INVOKESTATIC).and_then(|operand| operand.strip_prefix(COUNTERS)) {
            let pushes = if method.starts_with("hit:") { 1 } else { 3 };
            kept[index.saturating_sub(pushes)..=index].fill(false);
        }
        if let Some(method) = op.operand_of(opcode::INVOKESTATIC).and_then(|operand| operand.strip_prefix(TRACER)) {
            // Only the debugger sees tracing, and it is shown no handlers.
            let (before, after) = if method.starts_with("fail:") { (2, 1) } else { (1, 0) };
            kept.iter_mut().take(index + after + 1).skip(index.saturating_sub(before)).for_each(|it| *it = false);
        }
        if op.operand_of(opcode::INVOKESTATIC).is_some_and(|operand| operand.starts_with(FAST_PROBE)) {
            let array = code.instructions[..index].iter().rposition(|it| it.op.operand_of(opcode::ANEWARRAY).is_some());
            kept[array.map_or(index, |array| array.saturating_sub(1))..=index].fill(false);
        }
    }
    kept
}

pub(super) fn remove(mut code: Code) -> Code {
    let kept = own_instructions(&code);
    // Where each place ends up: a removed instruction's place is that of the next one kept.
    let mut places = vec![0];
    places.extend(kept.iter().scan(0, |count, kept| {
        *count += usize::from(*kept);
        Some(*count)
    }));
    let mut kept = kept.into_iter();
    code.instructions.retain(|_| kept.next().unwrap_or(true));
    for instruction in &mut code.instructions {
        instruction.op.retarget(|target| places[target]);
    }
    for handler in &mut code.handlers {
        handler.covers = places[handler.covers.start]..places[handler.covers.end];
        handler.target = places[handler.target];
    }
    code
}
