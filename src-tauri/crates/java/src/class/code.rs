//! A method's instructions. Places are instruction indices, and each instruction has one form however it was encoded.

pub mod opcode {
    pub const LDC: u8 = 18;
    pub const ILOAD: u8 = 21;
    pub const ALOAD: u8 = 25;
    pub const ISTORE: u8 = 54;
    pub const ASTORE: u8 = 58;
    pub const POP: u8 = 87;
    pub const POP2: u8 = 88;
    pub const IINC: u8 = 132;
    pub const GOTO: u8 = 167;
    pub const JSR: u8 = 168;
    pub const RET: u8 = 169;
    pub const IRETURN: u8 = 172;
    pub const RETURN: u8 = 177;
    pub const GETSTATIC: u8 = 178;
    pub const PUTSTATIC: u8 = 179;
    pub const PUTFIELD: u8 = 181;
    pub const INVOKEVIRTUAL: u8 = 182;
    pub const INVOKESTATIC: u8 = 184;
    pub const INVOKEDYNAMIC: u8 = 186;
    pub const NEW: u8 = 187;
    pub const ANEWARRAY: u8 = 189;
    pub const ATHROW: u8 = 191;
    pub const CHECKCAST: u8 = 192;
    pub const MONITOREXIT: u8 = 195;
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    pub names_variables: bool,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    /// 0 when unknown.
    pub line: u32,
    /// The source name of the local variable that it uses.
    pub variable: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Op {
    /// Pushes this int.
    Int(i32),
    /// A load, store or increment; `opcode` is that of the one-byte-index form.
    Local {
        opcode: u8,
        slot: u16,
        increment: i16,
    },
    Jump {
        opcode: u8,
        target: usize,
    },
    /// `cases` is sorted and leaves out keys that go to `default`.
    Switch {
        cases: Vec<(i32, usize)>,
        default: usize,
    },
    /// `bootstrap` is the method and arguments of a dynamic call or constant.
    Plain {
        opcode: u8,
        operand: String,
        bootstrap: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    pub covers: std::ops::Range<usize>,
    pub target: usize,
    /// None for `finally` and `synchronized`.
    pub catches: Option<String>,
}

impl Code {
    /// Whether both do the same, whatever their line numbers and variable names.
    pub fn runs_as(&self, other: &Code) -> bool {
        self.handlers == other.handlers && self.ops().eq(other.ops())
    }

    /// Whether every jump and handler leads to an instruction.
    pub fn stays_within(&self) -> bool {
        let exists = |target: &usize| *target < self.instructions.len();
        let leads_on = |op: &Op| match op {
            Op::Jump { target, .. } => exists(target),
            Op::Switch { cases, default } => exists(default) && cases.iter().all(|(_, target)| exists(target)),
            _ => true,
        };
        self.ops().all(leads_on) && self.handlers.iter().all(|handler| exists(&handler.target))
    }

    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.instructions.iter().map(|instruction| &instruction.op)
    }

    pub fn op(&self, index: usize) -> Option<&Op> {
        self.instructions.get(index).map(|instruction| &instruction.op)
    }
}

impl Op {
    pub fn opcode(&self) -> Option<u8> {
        match self {
            Op::Local { opcode, .. } | Op::Jump { opcode, .. } | Op::Plain { opcode, .. } => Some(*opcode),
            Op::Int(_) | Op::Switch { .. } => None,
        }
    }

    /// Its operand, if it is a `wanted` instruction.
    pub fn operand_of(&self, wanted: u8) -> Option<&str> {
        match self {
            Op::Plain { opcode, operand, .. } if *opcode == wanted => Some(operand),
            _ => None,
        }
    }

    pub fn is_store(&self) -> bool {
        matches!(self.opcode(), Some(opcode::ISTORE..=opcode::ASTORE))
    }

    pub fn is_goto(&self) -> bool {
        self.opcode() == Some(opcode::GOTO)
    }

    pub fn leaves_method(&self) -> bool {
        matches!(self.opcode(), Some(opcode::IRETURN..=opcode::RETURN | opcode::ATHROW | opcode::RET))
    }

    /// Whether the next instruction, and no other, follows it.
    pub fn runs_straight_on(&self) -> bool {
        !matches!(self, Op::Jump { .. } | Op::Switch { .. }) && !self.leaves_method()
    }

    pub fn retarget(&mut self, moved: impl Fn(usize) -> usize) {
        match self {
            Op::Jump { target, .. } => *target = moved(*target),
            Op::Switch { cases, default } => {
                cases.iter_mut().for_each(|(_, target)| *target = moved(*target));
                *default = moved(*default);
            }
            _ => {}
        }
    }
}
