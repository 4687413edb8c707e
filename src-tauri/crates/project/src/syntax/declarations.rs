//! What a source file declares, with names as they are written.

#[derive(Debug, Default)]
pub(crate) struct Declarations {
    pub imports: Vec<Import>,
    /// Top-level and member classes, each before those inside it.
    pub types: Vec<TypeDeclaration>,
}

#[derive(Debug)]
pub(crate) struct Import {
    pub name: String,
    pub is_static: bool,
    pub is_wildcard: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TypeKind {
    #[default]
    Class,
    Interface,
    Enum,
    Annotation,
}

#[derive(Debug, Default)]
pub(crate) struct TypeDeclaration {
    /// `Outer$Inner`.
    pub name: String,
    pub kind: TypeKind,
    pub is_abstract: bool,
    pub line: u32,
    pub annotations: Vec<Annotation>,
    pub type_parameters: Vec<TypeParameter>,
    /// The superclass first.
    pub supertypes: Vec<Type>,
    /// A record's components too.
    pub fields: Vec<Field>,
    /// An annotation's elements too.
    pub methods: Vec<Method>,
    pub enum_constants: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct TypeParameter {
    pub name: String,
    pub bound: Option<Type>,
}

/// A wildcard is read as its bound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Type {
    pub name: String,
    pub arguments: Vec<Type>,
    pub dimensions: usize,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: String,
    pub declared: Type,
    /// Neither static nor transient.
    pub is_state: bool,
    pub value: Option<Expression>,
}

#[derive(Debug, Default)]
pub(crate) struct Method {
    pub name: String,
    pub line: u32,
    pub annotations: Vec<Annotation>,
    pub type_parameters: Vec<TypeParameter>,
    pub parameters: Vec<(String, Type)>,
    pub returns: Type,
    pub has_body: bool,
    /// The first sentence of its Javadoc.
    pub summary: Option<String>,
    /// Of an annotation's element.
    pub default: Option<Expression>,
    /// Those of the `RouterFunction` that it builds.
    pub routes: Vec<Route>,
}

#[derive(Debug)]
pub(crate) struct Route {
    pub verb: String,
    /// Those of the enclosing `nest` and `path` calls, then its own.
    pub paths: Vec<Expression>,
    /// What stands before and after `::`; None for a lambda.
    pub handler: Option<(String, String)>,
    pub line: u32,
}

#[derive(Debug)]
pub(crate) struct Annotation {
    pub name: String,
    pub values: Vec<(String, Expression)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Text(String),
    Name(String),
    Sum(Vec<Expression>),
    List(Vec<Expression>),
    /// Anything else, as it is written.
    Other(String),
}

pub(crate) fn simple_name(name: &str) -> &str {
    name.rsplit(['.', '$']).next().unwrap_or(name)
}

impl Type {
    pub fn named(name: impl Into<String>) -> Type {
        Type { name: name.into(), ..Type::default() }
    }

    pub fn object() -> Type {
        Type::named("java.lang.Object")
    }

    /// As `Class.getTypeName` gives it.
    pub fn erased(&self) -> String {
        self.name.clone() + &"[]".repeat(self.dimensions)
    }

    pub fn argument(&self, index: usize) -> Type {
        self.arguments.get(index).cloned().unwrap_or_else(Type::object)
    }
}

impl Annotation {
    pub fn simple_name(&self) -> &str {
        simple_name(&self.name)
    }

    pub fn value(&self, name: &str) -> Option<&Expression> {
        self.values.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }
}

impl Expression {
    /// An annotation takes one value in place of an array of one.
    pub fn items(&self) -> &[Expression] {
        match self {
            Expression::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }
}
