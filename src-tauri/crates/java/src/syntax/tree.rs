//! The parsed form. Whether a name is a variable, a class or a package is left to whoever knows the scope.

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// The type is None for `var`.
    Declare {
        declared: Option<TypeName>,
        name: String,
        value: Option<Expr>,
        at: usize,
    },
    Run(Expr),
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Block(Vec<Statement>),
    Return(Option<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: Box<Kind>,
    /// The byte offset that an error about it points at.
    pub at: usize,
    pub(super) depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Literal(Literal),
    Name(String),
    /// `this`, or `Outer.this`.
    This(Option<TypeName>),
    /// Only as what a field or method is selected from.
    Super,
    Select(Expr, String),
    Call {
        target: Option<Expr>,
        name: String,
        arguments: Vec<Expr>,
    },
    Index(Expr, Expr),
    New {
        class: TypeName,
        arguments: Vec<Expr>,
    },
    /// `new int[2][]`; the type is that of the whole array.
    NewArray {
        array: TypeName,
        lengths: Vec<Expr>,
    },
    /// `new int[] {1}`, or with no type the `{1}` in a declaration or in another of these.
    Elements {
        array: Option<TypeName>,
        elements: Vec<Expr>,
    },
    ClassLiteral(TypeName),
    Cast(TypeName, Expr),
    InstanceOf(Expr, TypeName),
    Unary(Unary, Expr),
    Increment {
        target: Expr,
        operator: Binary,
        postfix: bool,
    },
    Binary(Binary, Expr, Expr),
    Conditional(Expr, Expr, Expr),
    Assign {
        target: Expr,
        operator: Option<Binary>,
        value: Expr,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Boolean(bool),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Text(Vec<u16>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeName {
    /// With dots, as written.
    pub name: String,
    /// A wildcard stands as its upper bound. `<>` is `Some` and empty.
    pub arguments: Option<Vec<TypeName>>,
    pub dimensions: usize,
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// Each operator's symbol and how tightly it binds, in the order of `Binary`.
pub(super) const OPERATORS: [(Binary, &str, u8); 19] = {
    use Binary::*;
    [
        (Or, "||", 1),
        (And, "&&", 2),
        (BitOr, "|", 3),
        (BitXor, "^", 4),
        (BitAnd, "&", 5),
        (Equal, "==", 6),
        (NotEqual, "!=", 6),
        (Less, "<", 7),
        (LessOrEqual, "<=", 7),
        (Greater, ">", 7),
        (GreaterOrEqual, ">=", 7),
        (ShiftLeft, "<<", 8),
        (ShiftRight, ">>", 8),
        (ShiftRightUnsigned, ">>>", 8),
        (Add, "+", 9),
        (Subtract, "-", 9),
        (Multiply, "*", 10),
        (Divide, "/", 10),
        (Remainder, "%", 10),
    ]
};

impl Binary {
    pub fn symbol(self) -> &'static str {
        OPERATORS[self as usize].1
    }
}

impl Kind {
    pub(super) fn children(&self) -> Vec<&Expr> {
        match self {
            Kind::Literal(_) | Kind::Name(_) | Kind::This(_) | Kind::Super | Kind::ClassLiteral(_) => Vec::new(),
            Kind::Select(only, _) | Kind::Cast(_, only) | Kind::InstanceOf(only, _) | Kind::Unary(_, only) => {
                vec![only]
            }
            Kind::Increment { target, .. } => vec![target],
            Kind::Call { target, arguments, .. } => target.iter().chain(arguments).collect(),
            Kind::New { arguments: all, .. }
            | Kind::NewArray { lengths: all, .. }
            | Kind::Elements { elements: all, .. } => all.iter().collect(),
            Kind::Index(a, b) | Kind::Binary(_, a, b) | Kind::Assign { target: a, value: b, .. } => vec![a, b],
            Kind::Conditional(a, b, c) => vec![a, b, c],
        }
    }
}

impl Expr {
    /// `a.b.C`, where it is only names and dots.
    pub fn dotted(&self) -> Option<String> {
        match &*self.kind {
            Kind::Name(name) => Some(name.clone()),
            Kind::Select(from, name) => Some(format!("{}.{name}", from.dotted()?)),
            _ => None,
        }
    }
}
