//! Pairing the instructions of a method's old and new code.
//!
//! Whole source lines are paired first, then basic blocks between them, and single instructions last. That keeps the
//! pairing close to the edit as its author sees it, since the same few instructions occur on almost every line.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    hash::Hash,
};

use similar::{Algorithm, DiffOp};

use super::flow::Flow;
use crate::class::code::Op;

#[derive(Debug, Default)]
pub(super) struct Alignment {
    forward: HashMap<usize, usize>,
    backward: HashMap<usize, usize>,
}

impl Alignment {
    pub fn new_of(&self, old: usize) -> Option<usize> {
        self.forward.get(&old).copied()
    }

    pub fn old_of(&self, new: usize) -> Option<usize> {
        self.backward.get(&new).copied()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Variable<'a> {
    Parameter(u16),
    /// Has this name before and after the edit.
    Named(&'a str),
    /// Added, removed or renamed by the edit.
    Renamed(&'a str),
    Unnamed(u16),
}

/// What two instructions must share to be paired. Where they jump is compared afterwards.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Key<'a> {
    Exact(&'a Op),
    /// The variable is left out where only its uses can tell which one it was.
    Local {
        opcode: u8,
        increment: i16,
        variable: Option<Variable<'a>>,
    },
    Jump(u8),
    Switch,
    CaseNumber(&'a str),
}

struct Side<'a> {
    flow: &'a Flow<'a>,
    shared_names: &'a HashSet<&'a str>,
    parameter_slots: u16,
}

impl<'a> Side<'a> {
    fn variable(&self, index: usize) -> Option<Variable<'a>> {
        let Op::Local { slot, .. } = self.flow.op(index) else { return None };
        Some(match self.flow.code.instructions[index].variable.as_deref() {
            _ if *slot < self.parameter_slots => Variable::Parameter(*slot),
            Some(name) if self.shared_names.contains(name) => Variable::Named(name),
            Some(name) => Variable::Renamed(name),
            None => Variable::Unnamed(*slot),
        })
    }

    fn key(&self, index: usize) -> Key<'a> {
        match self.flow.op(index) {
            Op::Local { opcode, increment, .. } => {
                let variable =
                    self.variable(index).filter(|it| matches!(it, Variable::Parameter(_) | Variable::Named(_)));
                Key::Local { opcode: *opcode, increment: *increment, variable }
            }
            Op::Jump { opcode, .. } => Key::Jump(*opcode),
            Op::Switch { .. } => Key::Switch,
            op => self.flow.case_numbers.get(&index).map_or(Key::Exact(op), |text| Key::CaseNumber(text)),
        }
    }

    fn keys(&self, nodes: &[usize]) -> Vec<Key<'a>> {
        nodes.iter().map(|node| self.key(*node)).collect()
    }
}

/// Two pairings: one that puts ambiguous changes as late as it can, where behaviour first differs, and one as early.
pub(super) fn candidates(old: &Flow, new: &Flow, parameter_slots: u16) -> Vec<Alignment> {
    fn names<'a>(flow: &Flow<'a>) -> HashSet<&'a str> {
        flow.code.instructions.iter().filter_map(|instruction| instruction.variable.as_deref()).collect()
    }
    let shared_names = &(&names(old) & &names(new));
    let old = Side { flow: old, shared_names, parameter_slots };
    let new = Side { flow: new, shared_names, parameter_slots };
    let reversed = |side: &Side| side.flow.nodes.iter().rev().copied().collect::<Vec<_>>();
    let pairings = [
        pair(&old, &old.flow.nodes, &new, &new.flow.nodes, &UNITS),
        pair(&old, &reversed(&old), &new, &reversed(&new), &UNITS),
    ];
    let alignment = |pairs: Vec<(usize, usize)>| {
        let pairs = with_consistent_variables(pairs, &old, &new);
        Alignment {
            backward: pairs.iter().map(|(old, new)| (*new, *old)).collect(),
            forward: pairs.into_iter().collect(),
        }
    };
    pairings.into_iter().map(alignment).collect()
}

/// What is paired as a whole, from the largest to the smallest.
#[derive(Clone, Copy)]
enum Unit {
    Line,
    Block,
    Instruction,
}

const UNITS: [Unit; 3] = [Unit::Line, Unit::Block, Unit::Instruction];

impl Unit {
    fn split<'n>(self, flow: &Flow, nodes: &'n [usize]) -> Vec<&'n [usize]> {
        let together = |a: &usize, b: &usize| match self {
            Unit::Line => flow.line(*a) == flow.line(*b) && a.abs_diff(*b) == 1,
            Unit::Block => flow.blocks[*a] == flow.blocks[*b],
            Unit::Instruction => false,
        };
        nodes.chunk_by(together).collect()
    }
}

fn pair(old: &Side, old_nodes: &[usize], new: &Side, new_nodes: &[usize], units: &[Unit]) -> Vec<(usize, usize)> {
    let Some((unit, smaller)) = units.split_first() else { return Vec::new() };
    let (old_parts, new_parts) = (unit.split(old.flow, old_nodes), unit.split(new.flow, new_nodes));
    let old_keys: Vec<_> = old_parts.iter().map(|part| old.keys(part)).collect();
    let new_keys: Vec<_> = new_parts.iter().map(|part| new.keys(part)).collect();

    let mut pairs = Vec::new();
    let (mut old_from, mut new_from) = (0, 0);
    for (old_part, new_part) in common(&old_keys, &new_keys).into_iter().chain([(old_parts.len(), new_parts.len())]) {
        let (old_gap, new_gap) = (old_parts[old_from..old_part].concat(), new_parts[new_from..new_part].concat());
        pairs.extend(pair(old, &old_gap, new, &new_gap, smaller));
        if let (Some(old_part), Some(new_part)) = (old_parts.get(old_part), new_parts.get(new_part)) {
            pairs.extend(old_part.iter().copied().zip(new_part.iter().copied()));
        }
        (old_from, new_from) = (old_part + 1, new_part + 1);
    }
    pairs
}

/// A longest common subsequence, as pairs of positions, that keeps all of a common start.
fn common<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let mut pairs: Vec<_> = (0..start).map(|position| (position, position)).collect();
    for op in similar::capture_diff_slices(Algorithm::Myers, &old[start..], &new[start..]) {
        if let DiffOp::Equal { old_index, new_index, len } = op {
            pairs.extend((start..start + len).map(|step| (old_index + step, new_index + step)));
        }
    }
    pairs
}

/// Decides which old variable became which new one, one to one, and unpairs the uses that disagree.
/// Stores decide first: a variable is what was put into it, however many of its reads the edit moved to another.
fn with_consistent_variables(mut pairs: Vec<(usize, usize)>, old: &Side, new: &Side) -> Vec<(usize, usize)> {
    let variables = |pair: &(usize, usize)| old.variable(pair.0).zip(new.variable(pair.1));
    let mut votes = BTreeMap::<(Variable, Variable), (usize, usize)>::new();
    for (pair, variables) in pairs.iter().filter_map(|pair| Some((pair, variables(pair)?))) {
        let (stores, uses) = votes.entry(variables).or_default();
        *stores += usize::from(old.flow.op(pair.0).is_store());
        *uses += 1;
    }
    let mut ranked: Vec<_> = votes.into_iter().collect();
    ranked.sort_by_key(|((before, after), votes)| Reverse((*votes, before == after)));
    let (mut became, mut taken) = (HashMap::new(), HashSet::new());
    for ((before, after), _) in ranked {
        if !became.contains_key(&before) && taken.insert(after.clone()) {
            became.insert(before, after);
        }
    }
    pairs.retain(|pair| variables(pair).is_none_or(|(before, after)| became.get(&before) == Some(&after)));
    pairs
}
