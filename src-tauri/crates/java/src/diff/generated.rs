//! Code that the compiler wrote by itself. No call has to reach it for an edit to have run.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use super::flow::Flow;
use crate::class::{
    Class, Method, access,
    code::{Op, opcode},
};

pub(super) fn is_bridge(method: &Method) -> bool {
    method.access & access::BRIDGE != 0
}

/// Whether a method that did not exist before has no source of its own.
pub(super) fn is_whole_method(class: &Class, method: &Method) -> bool {
    let length = method.code.instructions.len();
    let name = method.name.as_str();
    let is_record = class.super_name == "java.lang.Record";
    let made_for_records = |op: &Op| match op {
        Op::Plain { bootstrap, .. } => {
            bootstrap.first().is_some_and(|it| it.contains("java/lang/runtime/ObjectMethods."))
        }
        _ => false,
    };
    (method.access & access::SYNTHETIC != 0 && !name.starts_with("lambda$"))
        || class.access & access::SYNTHETIC != 0
        || (name == "<init>" && length == 3)
        || (class.access & access::ENUM != 0 && matches!(name, "values" | "valueOf"))
        || (is_record && length == 3 && class.fields.iter().any(|field| field.name == name))
        || (is_record && method.code.ops().any(made_for_records))
}

pub(super) struct Generated {
    nodes: BTreeSet<usize>,
    /// For each node in a copy of a `finally` block, the same node in the last copy, which is its handler's.
    originals: HashMap<usize, usize>,
}

impl Generated {
    pub fn find(flow: &Flow, is_new: impl Fn(usize) -> bool) -> Self {
        let mut found = Self { nodes: BTreeSet::new(), originals: HashMap::new() };
        found.find_in_handlers(flow);
        for &node in &flow.nodes {
            // What a switch that covers every case throws when a case is added later.
            if matches!(
                flow.op(node).operand_of(opcode::NEW),
                Some("java/lang/MatchException" | "java/lang/IncompatibleClassChangeError")
            ) {
                found.nodes.extend(flow.nodes.iter().filter(|other| flow.blocks[**other] == flow.blocks[node]));
            }
            // A comparison used as a value is a branch to `true` or to `false`, and one call takes only one.
            if let (Some(yes), Some(no)) = (flow.next(node), flow.taken(node))
                && is_new(node)
                && (flow.op(yes), flow.op(no)) == (&Op::Int(1), &Op::Int(0))
                && flow.is_edge(yes + 1)
                && no == yes + 2
            {
                found.nodes.extend([yes, no]);
            }
        }
        found
    }

    pub fn contains(&self, node: usize) -> bool {
        self.nodes.contains(&node)
    }

    /// What stands for a node in all copies of its `finally` block; None outside of one.
    pub fn original(&self, node: usize) -> Option<usize> {
        let mut original = *self.originals.get(&node)?;
        // A block within a block is copied with it.
        while let Some(&later) = self.originals.get(&original).filter(|later| **later > original) {
            original = later;
        }
        Some(original)
    }

    fn find_in_handlers(&mut self, flow: &Flow) {
        if flow.code.handlers.is_empty() {
            return;
        }
        let ordinary = flow.reach([0], |_| true);
        let mut seen = BTreeSet::new();
        for handler in flow.code.handlers.iter().filter(|handler| seen.insert(handler.target)) {
            let body: Vec<usize> = flow.reach([handler.target], |_| true).difference(&ordinary).copied().collect();
            match handler.catches.as_deref() {
                None => self.add_finally(flow, handler.target, &body),
                Some("java.lang.Throwable") if only_closes_a_resource(flow, &body) => self.nodes.extend(body),
                Some(_) => {}
            }
        }
    }

    /// The handler of a `finally` or `synchronized` keeps the exception, runs a copy of the block and throws it again.
    fn add_finally(&mut self, flow: &Flow, start: usize, body: &[usize]) {
        let Op::Local { slot, .. } = flow.op(start) else { return };
        let reload = Op::Local { opcode: opcode::ALOAD, slot: *slot, increment: 0 };
        self.nodes.insert(start);
        let mut end = body.last().map_or(start, |last| last + 1);
        for &node in body {
            let next = flow.code.op(node + 1).and_then(Op::opcode);
            let throws_again = *flow.op(node) == reload && next == Some(opcode::ATHROW);
            if throws_again || next == Some(opcode::MONITOREXIT) {
                self.nodes.extend([node, node + 1]);
            }
            if throws_again {
                end = node;
            }
        }
        self.find_copies(flow, start, end);
    }

    /// javac copies the block onto every way out of its `try`, and leaves the copies unguarded.
    fn find_copies(&mut self, flow: &Flow, start: usize, end: usize) {
        let within = |range: Range<usize>| -> Vec<usize> {
            flow.nodes.iter().copied().filter(|node| range.contains(node)).collect()
        };
        let block = within(start + 1..end);
        let entries = || flow.code.handlers.iter().filter(|handler| handler.target == start);
        let Some(first) = entries().map(|handler| handler.covers.start).min().filter(|_| !block.is_empty()) else {
            return;
        };
        let mut unguarded = within(first..start);
        unguarded.retain(|node| !entries().any(|handler| handler.covers.contains(node)));
        let is_same = |(a, b): (&usize, &usize)| {
            flow.line(*a) == flow.line(*b)
                && match (flow.op(*a), flow.op(*b)) {
                    (Op::Local { opcode: a, .. }, Op::Local { opcode: b, .. })
                    | (Op::Jump { opcode: a, .. }, Op::Jump { opcode: b, .. }) => a == b,
                    (Op::Switch { .. }, Op::Switch { .. }) => true,
                    (a, b) => a == b,
                }
        };
        let copies = unguarded.windows(block.len()).filter(|copy| copy.iter().zip(&block).all(is_same));
        for (&node, &original) in copies.chain([&block[..]]).flat_map(|copy| copy.iter().zip(&block)) {
            self.originals.entry(node).and_modify(|known| *known = original.max(*known)).or_insert(original);
        }
    }
}

/// The two handlers of a try-with-resources: one closes and throws again, the other adds what `close` threw.
fn only_closes_a_resource(flow: &Flow, body: &[usize]) -> bool {
    let calls = body.iter().filter_map(|node| match flow.op(*node) {
        Op::Plain { opcode: opcode::INVOKEVIRTUAL..=opcode::INVOKEDYNAMIC, operand, .. } => Some((*node, operand)),
        _ => None,
    });
    let suppresses = |node: usize| {
        flow.code
            .op(node)
            .and_then(|op| op.operand_of(opcode::INVOKEVIRTUAL))
            .is_some_and(|it| it.contains(".addSuppressed:"))
    };
    match calls.collect::<Vec<_>>()[..] {
        [(call, name)] if name.ends_with(".close:()V") => flow.guards(call).any(|(_, start)| suppresses(start + 3)),
        [(call, _)] => suppresses(call) && flow.code.op(call + 2).and_then(Op::opcode) == Some(opcode::ATHROW),
        _ => false,
    }
}
