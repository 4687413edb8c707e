//! How control passes through a method.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::class::code::{Code, Op, opcode};

/// What a switch is told apart by. A switch on strings numbers its cases in order, so there it is the string.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Number(i32),
    Text(String),
}

/// Each case of a switch, with its key and its node.
pub(super) type Cases = BTreeMap<Label, (i32, usize)>;

/// A method's instructions as a graph.
///
/// A `goto` that only ends a run of instructions is an edge, not a node: the compiler adds and drops those as the
/// code around them changes. One that stands alone is a `break` or `continue` that someone wrote, and is a node.
pub(super) struct Flow<'a> {
    pub code: &'a Code,
    pub nodes: Vec<usize>,
    /// The basic block of each instruction.
    pub blocks: Vec<usize>,
    /// For each instruction that pushes the number of a string's case, that string.
    pub case_numbers: HashMap<usize, &'a str>,
    /// For each switch on such numbers, the strings they stand for.
    case_texts: HashMap<usize, HashMap<i32, &'a str>>,
}

impl<'a> Flow<'a> {
    pub fn new(code: &'a Code) -> Self {
        let (case_numbers, case_texts) = Default::default();
        let mut flow = Self { code, nodes: Vec::new(), blocks: Vec::new(), case_numbers, case_texts };
        flow.nodes = (0..code.instructions.len()).filter(|index| !flow.is_edge(*index)).collect();

        let mut starts: BTreeSet<usize> = code.handlers.iter().map(|handler| handler.target).collect();
        for (index, _) in code.ops().enumerate().filter(|(_, op)| !op.runs_straight_on()) {
            starts.insert(index + 1);
            starts.extend(flow.successors(index));
        }
        let mut block = 0;
        for index in 0..code.instructions.len() {
            block += usize::from(starts.contains(&index));
            flow.blocks.push(block);
        }
        flow.find_string_switches();
        flow
    }

    pub fn op(&self, index: usize) -> &'a Op {
        &self.code.instructions[index].op
    }

    pub fn line(&self, index: usize) -> u32 {
        self.code.instructions[index].line
    }

    pub fn is_edge(&self, index: usize) -> bool {
        index > 0 && self.code.op(index).is_some_and(Op::is_goto) && self.op(index - 1).runs_straight_on()
    }

    pub fn starts_block(&self, index: usize) -> bool {
        index == 0 || self.blocks[index] != self.blocks[index - 1]
    }

    /// The node that runs first when control reaches `index`.
    pub fn land(&self, mut index: usize) -> usize {
        for _ in 0..self.code.instructions.len() {
            match self.code.op(index) {
                Some(Op::Jump { target, .. }) if self.is_edge(index) => index = *target,
                _ => break,
            }
        }
        index
    }

    /// The node that follows when `index` does not jump, or is a `goto`.
    pub fn next(&self, index: usize) -> Option<usize> {
        match self.op(index) {
            op @ Op::Jump { target, .. } if op.is_goto() => Some(self.land(*target)),
            Op::Switch { .. } => None,
            op => (!op.leaves_method() && index + 1 < self.code.instructions.len()).then(|| self.land(index + 1)),
        }
    }

    /// Where a conditional jump goes.
    pub fn taken(&self, index: usize) -> Option<usize> {
        match self.op(index) {
            op @ Op::Jump { target, .. } if !op.is_goto() => Some(self.land(*target)),
            _ => None,
        }
    }

    /// A switch's cases, and its default node.
    pub fn cases(&self, index: usize) -> Option<(Cases, usize)> {
        let Op::Switch { cases, default } = self.op(index) else { return None };
        let label = |key: i32| match self.case_texts.get(&index).and_then(|texts| texts.get(&key)) {
            Some(text) => Label::Text((*text).to_owned()),
            None => Label::Number(key),
        };
        Some((cases.iter().map(|(key, to)| (label(*key), (*key, self.land(*to)))).collect(), self.land(*default)))
    }

    pub fn successors(&self, index: usize) -> Vec<usize> {
        match self.op(index) {
            Op::Switch { cases, default } => {
                cases.iter().map(|(_, to)| to).chain([default]).map(|to| self.land(*to)).collect()
            }
            _ => self.next(index).into_iter().chain(self.taken(index)).collect(),
        }
    }

    /// `starts`, and every node that control can get to from them while it leaves only nodes that are `passable`.
    pub fn reach(&self, starts: impl IntoIterator<Item = usize>, passable: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let mut waiting: Vec<usize> = starts.into_iter().collect();
        let mut reached = BTreeSet::new();
        while let Some(node) = waiting.pop() {
            if reached.insert(node) && passable(node) {
                waiting.extend(self.successors(node));
            }
        }
        reached
    }

    /// The handlers that guard a node, as what they catch and where they start.
    pub fn guards(&self, index: usize) -> impl Iterator<Item = (Option<&'a str>, usize)> {
        let guarding = self.code.handlers.iter().filter(move |handler| handler.covers.contains(&index));
        guarding.map(|handler| (handler.catches.as_deref(), handler.target))
    }

    /// javac writes each case as `if (s.equals("text")) temporary = number`, and then switches on the temporary.
    fn find_string_switches(&mut self) {
        let mut numbered = HashMap::<u16, HashMap<i32, &str>>::new();
        for (index, window) in (0..self.code.instructions.len()).map(|index| (index, &self.code.instructions[index..]))
        {
            let ops: Vec<&Op> = window.iter().take(5).map(|instruction| &instruction.op).collect();
            match ops[..] {
                [text, equals, Op::Jump { .. }, Op::Int(number), Op::Local { opcode: opcode::ISTORE, slot, .. }]
                    if window[4].variable.is_none()
                        && equals
                            .operand_of(opcode::INVOKEVIRTUAL)
                            .is_some_and(|it| it.starts_with("java/lang/String.equals:"))
                        && self.is_followed_by_switch_on(index + 5, *slot) =>
                {
                    if let Some(text) = text.operand_of(opcode::LDC) {
                        self.case_numbers.insert(index + 3, text);
                        numbered.entry(*slot).or_default().insert(*number, text);
                    }
                }
                [Op::Local { opcode: opcode::ILOAD, slot, .. }, Op::Switch { .. }, ..] => {
                    self.case_texts.extend(numbered.remove(slot).map(|texts| (index + 1, texts)));
                }
                _ => {}
            }
        }
    }

    fn is_followed_by_switch_on(&self, index: usize, slot: u16) -> bool {
        let load = self.land(index);
        self.code.op(load) == Some(&Op::Local { opcode: opcode::ILOAD, slot, increment: 0 })
            && matches!(self.code.op(load + 1), Some(Op::Switch { .. }))
    }
}
