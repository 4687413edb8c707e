//! A class with every constant resolved, so that two copies compare equal however their constant pools are laid out.

pub(crate) mod code;
mod constants;
mod counters;
mod decode;
mod framing;
mod names;
mod parameters;
mod parse;

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use code::{Code, Op};
pub use parameters::with_parameter_names;
pub use parse::{literals, source_file};

pub(crate) mod access {
    pub const PRIVATE: u16 = 0x0002;
    pub const STATIC: u16 = 0x0008;
    pub const SUPER: u16 = 0x0020;
    pub const SYNCHRONIZED: u16 = 0x0020;
    pub const BRIDGE: u16 = 0x0040;
    pub const SYNTHETIC: u16 = 0x1000;
    pub const ENUM: u16 = 0x4000;
}

#[derive(Debug, thiserror::Error)]
#[error("not a readable class file: {0}")]
pub struct ClassError(String);

impl From<ristretto_classfile::Error> for ClassError {
    fn from(error: ristretto_classfile::Error) -> Self {
        Self(error.to_string())
    }
}

#[derive(Clone, Debug)]
pub struct Class {
    /// The binary name, with dots.
    pub name: String,
    /// The Java release that it was compiled for.
    pub release: u16,
    pub preview: bool,
    /// By name and descriptor.
    pub methods: Vec<Method>,
    /// The classes that its constant pool names.
    pub references: BTreeSet<String>,
    pub(crate) access: u16,
    pub(crate) super_name: String,
    pub(crate) interfaces: Vec<String>,
    /// In declared order, which the JVM holds a redefinition to.
    pub(crate) fields: Vec<Field>,
    pub(crate) nest_members: BTreeSet<String>,
    pub(crate) permitted_subclasses: BTreeSet<String>,
    /// Its run-time annotations, as text.
    pub(crate) annotations: String,
    constants: BTreeSet<String>,
}

/// The JVM keeps a field's constant value and generic type through a redefinition, so neither is held here.
/// A changed constant shows in the code that uses it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub name: String,
    pub descriptor: String,
    pub access: u16,
    pub annotations: String,
}

#[derive(Clone, Debug)]
pub struct Method {
    pub name: String,
    pub descriptor: String,
    pub(crate) access: u16,
    /// Its run-time annotations, those of its parameters, and its default value, as text.
    pub(crate) annotations: String,
    pub(crate) names_parameters: bool,
    pub(crate) code: Code,
}

/// What the compiler was asked to record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugInfo {
    pub lines: bool,
    pub variables: bool,
    pub parameters: bool,
}

impl Class {
    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.name == name && method.descriptor == descriptor)
    }

    pub fn simple_name(&self) -> &str {
        names::simple(&self.name)
    }

    pub fn debug_info(&self) -> DebugInfo {
        // A record's constructor and an enum's valueOf name their parameters without being asked.
        let ordinary = |method: &&Method| method.name != "<init>" || self.super_name != "java.lang.Record";
        DebugInfo {
            lines: self.methods.iter().any(|method| method.lines().1 != 0),
            variables: self.methods.iter().any(|method| method.code.names_variables),
            parameters: self.methods.iter().filter(ordinary).any(|method| method.names_parameters),
        }
    }

    /// Equal for two classes with the same members, code, line numbers and annotations.
    pub fn fingerprint(&self) -> String {
        let methods = self.methods.iter().map(|method| {
            let lines: Vec<u32> = method.code.instructions.iter().map(|instruction| instruction.line).collect();
            (&method.name, &method.descriptor, method.access, &method.annotations, method.fingerprint(), lines)
        });
        let outline = (self.access, &self.super_name, &self.interfaces, &self.fields, &self.annotations);
        let related = (&self.nest_members, &self.permitted_subclasses);
        digest(&format!("{outline:?}{related:?}{:?}", methods.collect::<Vec<_>>()))
    }

    /// Whether it has every string constant of `other`.
    pub fn has_texts_of(&self, other: &Class) -> bool {
        other.constants.iter().filter(|text| text.starts_with('"')).all(|text| self.constants.contains(text))
    }

    /// This class as a debugger would see it in a JVM that holds `live`.
    ///
    /// JDWP shows no exception tables, annotations, nests or bootstrap arguments. It does show the constant pool, so
    /// an argument that `live` lacks altogether, such as new text in `"total " + x`, stays visible as a difference.
    pub fn seen_through_debugger(&self, live: &Class) -> Class {
        let mut seen = self.clone();
        seen.annotations.clear();
        seen.nest_members.clear();
        seen.permitted_subclasses.clear();
        seen.fields.iter_mut().for_each(|field| field.annotations.clear());
        for method in &mut seen.methods {
            method.annotations.clear();
            method.code.handlers.clear();
            for instruction in &mut method.code.instructions {
                if let Op::Plain { bootstrap, .. } = &mut instruction.op {
                    bootstrap.retain(|argument| !live.constants.contains(argument));
                }
            }
        }
        seen
    }
}

impl Method {
    /// As in source, such as `quote(String, int)`.
    pub fn signature(&self, class: &Class) -> String {
        let name = match self.name.as_str() {
            "<clinit>" => return "the static initialiser".into(),
            "<init>" => class.simple_name(),
            name => name,
        };
        format!("{name}({})", names::parameters(&self.descriptor).join(", "))
    }

    /// Its first and last line; zeros without line numbers.
    pub fn lines(&self) -> (u32, u32) {
        let lines = || self.code.instructions.iter().map(|instruction| instruction.line).filter(|line| *line != 0);
        (lines().min().unwrap_or(0), lines().max().unwrap_or(0))
    }

    pub fn line_of(&self, instruction: usize) -> u32 {
        self.code.instructions.get(instruction).map_or(0, |instruction| instruction.line)
    }

    /// Equal for two methods with the same code, wherever it stands in the file.
    pub fn fingerprint(&self) -> String {
        let ops: Vec<&Op> = self.code.instructions.iter().map(|instruction| &instruction.op).collect();
        digest(&format!("{ops:?}{:?}", self.code.handlers))
    }

    /// The local slots that `this` and the parameters take.
    pub(crate) fn parameter_slots(&self) -> u16 {
        let width = |name: &String| if name == "long" || name == "double" { 2 } else { 1 };
        let this = u16::from(self.access & access::STATIC == 0);
        names::parameters(&self.descriptor).iter().map(width).fold(this, u16::saturating_add)
    }
}

impl Field {
    pub fn declaration(&self) -> String {
        format!("{} {}", names::field_type(&self.descriptor), self.name)
    }
}

pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
