//! Java's types, and the signatures in which a JVM writes them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

/// Each with its keyword, signature and box, in the order of `Primitive`.
const PRIMITIVES: [(Primitive, &str, u8, &str); 8] = [
    (Primitive::Boolean, "boolean", b'Z', "java.lang.Boolean"),
    (Primitive::Byte, "byte", b'B', "java.lang.Byte"),
    (Primitive::Short, "short", b'S', "java.lang.Short"),
    (Primitive::Char, "char", b'C', "java.lang.Character"),
    (Primitive::Int, "int", b'I', "java.lang.Integer"),
    (Primitive::Long, "long", b'J', "java.lang.Long"),
    (Primitive::Float, "float", b'F', "java.lang.Float"),
    (Primitive::Double, "double", b'D', "java.lang.Double"),
];

/// The JVM's limit for an array type.
pub const MAX_DIMENSIONS: usize = 255;
/// How deep a signature may nest.
const MAX_DEPTH: usize = MAX_DIMENSIONS + 64;

pub const OBJECT: &str = "java.lang.Object";
pub const STRING: &str = "java.lang.String";

impl Primitive {
    pub fn named(keyword: &str) -> Option<Primitive> {
        PRIMITIVES.iter().find(|row| row.1 == keyword).map(|row| row.0)
    }

    pub fn boxed_in(class_name: &str) -> Option<Primitive> {
        PRIMITIVES.iter().find(|row| row.3 == class_name).map(|row| row.0)
    }

    pub fn keyword(self) -> &'static str {
        PRIMITIVES[self as usize].1
    }

    pub fn tag(self) -> u8 {
        PRIMITIVES[self as usize].2
    }

    pub fn box_name(self) -> &'static str {
        PRIMITIVES[self as usize].3
    }

    pub fn is_integral(self) -> bool {
        (Primitive::Byte..=Primitive::Long).contains(&self)
    }

    /// Whether `other` is this type, or a widening of it.
    pub fn widens_to(self, other: Primitive) -> bool {
        self == other || (self != Primitive::Boolean && other != Primitive::Char && self < other)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Primitive(Primitive),
    /// The type of `null`.
    Null,
    /// A binary name, with the type arguments of its innermost class.
    Class(String, Vec<Type>),
    Array(Box<Type>),
    Variable(String),
    /// `?` is `? extends Object`.
    Extends(Box<Type>),
    Super(Box<Type>),
}

impl Type {
    pub fn class(name: &str) -> Type {
        Type::Class(name.to_owned(), Vec::new())
    }

    /// Reads a descriptor or a generic signature.
    pub fn parse(signature: &str) -> Option<Type> {
        Signature(signature, 0).next_type()
    }

    pub fn is_class(&self, wanted: &str) -> bool {
        matches!(self, Type::Class(name, _) if name == wanted)
    }

    pub fn is_reference(&self) -> bool {
        !matches!(self, Type::Void | Type::Primitive(_))
    }

    /// The primitive that it is, or that it boxes.
    pub fn unboxed(&self) -> Option<Primitive> {
        match self {
            Type::Primitive(primitive) => Some(*primitive),
            Type::Class(name, _) => Primitive::boxed_in(name),
            _ => None,
        }
    }

    pub fn boxed(self) -> Type {
        if let Type::Primitive(primitive) = self { Type::class(primitive.box_name()) } else { self }
    }

    /// A type variable stands as `Object`, since its bound is not known here.
    pub fn descriptor(&self) -> String {
        match self {
            Type::Void => "V".into(),
            Type::Primitive(primitive) => char::from(primitive.tag()).into(),
            Type::Class(name, _) => format!("L{};", name.replace('.', "/")),
            Type::Array(element) => format!("[{}", element.descriptor()),
            Type::Extends(bound) => bound.descriptor(),
            Type::Null | Type::Variable(_) | Type::Super(_) => "Ljava/lang/Object;".into(),
        }
    }

    /// Puts types in place of its variables. None when `lookup` does not know one.
    pub fn substitute(&self, lookup: &impl Fn(&str) -> Option<Type>) -> Option<Type> {
        let inner = |inner: &Type| inner.substitute(lookup).map(Box::new);
        Some(match self {
            Type::Variable(name) => lookup(name)?,
            Type::Class(name, arguments) => {
                Type::Class(name.clone(), arguments.iter().map(|it| it.substitute(lookup)).collect::<Option<_>>()?)
            }
            Type::Array(element) => Type::Array(inner(element)?),
            Type::Extends(bound) => Type::Extends(inner(bound)?),
            Type::Super(bound) => Type::Super(inner(bound)?),
            other => other.clone(),
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => out.write_str("void"),
            Type::Primitive(primitive) => out.write_str(primitive.keyword()),
            Type::Null => out.write_str("null"),
            Type::Class(name, arguments) if arguments.is_empty() => out.write_str(name),
            Type::Class(name, arguments) => write!(out, "{name}<{}>", list(arguments)),
            Type::Array(element) => write!(out, "{element}[]"),
            Type::Variable(name) => out.write_str(name),
            Type::Extends(bound) if bound.is_class(OBJECT) => out.write_str("?"),
            Type::Extends(bound) => write!(out, "? extends {bound}"),
            Type::Super(bound) => write!(out, "? super {bound}"),
        }
    }
}

/// `int, java.lang.String`.
pub fn list(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeParameter {
    pub name: String,
    /// Never empty.
    pub bounds: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MethodType {
    pub variables: Vec<TypeParameter>,
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl MethodType {
    pub fn parse(signature: &str) -> Option<MethodType> {
        let mut rest = Signature(signature, 0);
        let variables = rest.type_parameters()?;
        rest.eat('(').then_some(())?;
        Some(MethodType { variables, parameters: rest.types_until(')')?, result: rest.next_type()? })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassType {
    pub variables: Vec<TypeParameter>,
    pub supertypes: Vec<Type>,
}

impl ClassType {
    pub fn parse(signature: &str) -> Option<ClassType> {
        let mut rest = Signature(signature, 0);
        let variables = rest.type_parameters()?;
        Some(ClassType { variables, supertypes: std::iter::from_fn(|| rest.next_type()).collect() })
    }
}

/// The unread part of a signature, and within how many types it stands.
struct Signature<'a>(&'a str, usize);

impl<'a> Signature<'a> {
    fn eat(&mut self, wanted: char) -> bool {
        self.0.strip_prefix(wanted).map(|rest| self.0 = rest).is_some()
    }

    fn take_until(&mut self, ends: &[char]) -> Option<&'a str> {
        let (taken, rest) = self.0.split_at(self.0.find(ends)?);
        self.0 = rest;
        Some(taken)
    }

    fn types_until(&mut self, end: char) -> Option<Vec<Type>> {
        let mut types = Vec::new();
        while !self.eat(end) {
            types.push(self.next_type()?);
        }
        Some(types)
    }

    fn next_type(&mut self) -> Option<Type> {
        self.1 += 1;
        let next = if self.1 <= MAX_DEPTH { self.tagged_type() } else { None };
        self.1 -= 1;
        next
    }

    fn tagged_type(&mut self) -> Option<Type> {
        let tag = self.0.chars().next()?;
        self.eat(tag);
        Some(match tag {
            'V' => Type::Void,
            '[' => Type::Array(Box::new(self.next_type()?)),
            '*' => Type::Extends(Box::new(Type::class(OBJECT))),
            '+' => Type::Extends(Box::new(self.next_type()?)),
            '-' => Type::Super(Box::new(self.next_type()?)),
            'T' => Type::Variable(self.take_until(&[';']).filter(|_| self.eat(';'))?.to_owned()),
            'L' => self.class()?,
            _ => Type::Primitive(PRIMITIVES.iter().find(|row| char::from(row.2) == tag)?.0),
        })
    }

    /// A dot after type arguments leads to an inner class. Any other is part of a hidden class's name.
    fn class(&mut self) -> Option<Type> {
        let mut name = self.take_until(&[';', '<'])?.replace('/', ".");
        loop {
            let arguments = if self.eat('<') { self.types_until('>')? } else { Vec::new() };
            if !self.eat('.') {
                return self.eat(';').then_some(Type::Class(name, arguments));
            }
            name = format!("{name}${}", self.take_until(&[';', '<', '.'])?);
        }
    }

    fn type_parameters(&mut self) -> Option<Vec<TypeParameter>> {
        let mut parameters = Vec::new();
        let has_any = self.eat('<');
        while has_any && !self.eat('>') {
            let (name, mut bounds) = (self.take_until(&[':'])?.to_owned(), Vec::new());
            while self.eat(':') {
                if !self.0.starts_with(':') {
                    bounds.push(self.next_type()?);
                }
            }
            parameters.push(TypeParameter { name, bounds });
        }
        Some(parameters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generic_method_signature_reads_as_its_source() {
        let signature = "<T::Ljava/lang/Comparable<-TT;>;:La/I;>(J[[TT;La/Outer<TT;>.Inner<*+La/B;>;)La/L$B;^La/E;";
        let method = MethodType::parse(signature).unwrap();
        assert_eq!(list(&method.variables[0].bounds), "java.lang.Comparable<? super T>, a.I");
        assert_eq!(list(&method.parameters), "long, T[][], a.Outer$Inner<?, ? extends a.B>");
        assert_eq!(method.result.descriptor(), "La/L$B;");
    }

    #[test]
    fn widening_skips_char_and_boolean() {
        use Primitive::*;
        let wider = |from: Primitive| PRIMITIVES.map(|row| row.0).into_iter().filter(move |to| from.widens_to(*to));
        assert!(wider(Byte).eq([Byte, Short, Int, Long, Float, Double]));
        assert!(wider(Char).eq([Char, Int, Long, Float, Double]));
        assert!(wider(Boolean).eq([Boolean]));
    }
}
