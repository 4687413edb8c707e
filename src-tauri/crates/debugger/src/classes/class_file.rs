//! Puts a class file together from the parts that JDWP shows. It is for parsing and comparing, not for loading.

use std::collections::HashMap;
use std::sync::Arc;

use hotproof_jdwp::commands::{ClassVersion, Line, Member, Pool, Variable};
use hotproof_jdwp::{FieldId, MethodId, modified_utf8};

use crate::error::{DebuggerError, Result};
use crate::signature::internal_name;

const PUBLIC: u32 = 0x0001;
const PROTECTED: u32 = 0x0004;
const SUPER: u32 = 0x0020;
const INTERFACE: u32 = 0x0200;
const SYNTHETIC: u32 = 0x1000;
const JDWP_SYNTHETIC: u32 = 0xf000_0000;
const CLASS_FLAGS: u32 = 0x7631;
const FIELD_FLAGS: u32 = 0x50df;
const METHOD_FLAGS: u32 = 0x1dff;

const UTF8: u8 = 1;
const CLASS: u8 = 7;
const METHOD_REF: u8 = 10;
const NAME_AND_TYPE: u8 = 12;
const METHOD_HANDLE: u8 = 15;
const INVOKE_STATIC: u8 = 6;

pub struct ClassParts {
    pub version: ClassVersion,
    pub pool: Pool,
    pub modifiers: u32,
    pub signature: String,
    pub superclass: Option<String>,
    pub interfaces: Vec<String>,
    pub fields: Vec<Member<FieldId>>,
    pub methods: Vec<(Member<MethodId>, Option<Code>)>,
    pub source_file: Option<String>,
}

pub struct Code {
    pub bytes: Arc<[u8]>,
    pub lines: Vec<Line>,
    pub variables: Vec<Variable>,
}

pub fn assemble(parts: &ClassParts) -> Result<Vec<u8>> {
    let unreadable =
        |why| DebuggerError::Unexpected(format!("the constants of {} {why}", internal_name(&parts.signature)));
    let mut pool = Constants::index(&parts.pool).ok_or_else(|| unreadable("are malformed"))?;
    // For a nested class the JVM reports the modifiers of its declaration, of which a class file keeps less.
    let widened = if parts.modifiers & PROTECTED == 0 { 0 } else { PUBLIC };
    // Newer JVMs add ACC_SUPER to interfaces too.
    let kept = if parts.modifiers & INTERFACE == 0 { CLASS_FLAGS } else { CLASS_FLAGS & !SUPER };
    let body = [
        u2((parts.modifiers | widened) & kept),
        pool.class(&parts.signature),
        parts.superclass.as_ref().map_or(u2(0), |superclass| pool.class(superclass)),
        table(parts.interfaces.iter().map(|interface| pool.class(interface))),
        table(parts.fields.iter().map(|field| member(&mut pool, field, FIELD_FLAGS, None))),
        table(parts.methods.iter().map(|(method, code)| member(&mut pool, method, METHOD_FLAGS, code.as_ref()))),
        class_attributes(&mut pool, parts),
    ];
    if pool.count > u32::from(u16::MAX) {
        return Err(unreadable("are too many for a class file"));
    }
    let head = [vec![0xca, 0xfe, 0xba, 0xbe], u2(parts.version.minor), u2(parts.version.major), u2(pool.count)];
    Ok([head.concat(), pool.bytes, body.concat()].concat())
}

fn member<Id>(pool: &mut Constants, member: &Member<Id>, flags: u32, code: Option<&Code>) -> Vec<u8> {
    let synthetic = if member.modifiers & JDWP_SYNTHETIC == 0 { 0 } else { SYNTHETIC };
    let attributes = table(code.map(|code| code_attribute(pool, code)));
    [u2(member.modifiers & flags | synthetic), pool.text(&member.name), pool.text(&member.signature), attributes]
        .concat()
}

fn code_attribute(pool: &mut Constants, code: &Code) -> Vec<u8> {
    let mut attributes = Vec::new();
    if !code.lines.is_empty() {
        let lines = table(code.lines.iter().map(|line| [u2(line.index as u32), u2(line.number)].concat()));
        attributes.push(pool.attribute("LineNumberTable", &lines));
    }
    if !code.variables.is_empty() {
        let variables = table(code.variables.iter().map(|variable| {
            let (name, signature) = (pool.text(&variable.name), pool.text(&variable.signature));
            [u2(variable.start as u32), u2(variable.length), name, signature, u2(variable.slot)].concat()
        }));
        attributes.push(pool.attribute("LocalVariableTable", &variables));
    }
    let (unknown_size, no_handlers) = (u2(u16::MAX.into()), u2(0));
    let content = [unknown_size.repeat(2), with_length(&code.bytes), no_handlers, table(attributes)];
    pool.attribute("Code", &content.concat())
}

fn class_attributes(pool: &mut Constants, parts: &ClassParts) -> Vec<u8> {
    let mut attributes = Vec::new();
    if let Some(source_file) = &parts.source_file {
        let name = pool.text(source_file);
        attributes.push(pool.attribute("SourceFile", &name));
    }
    if pool.bootstrap_methods > 0 {
        let name_and_type = [vec![NAME_AND_TYPE], pool.text("unknown"), pool.text("()V")].concat();
        let method = [vec![METHOD_REF], pool.class("Ljava/lang/Object;"), pool.add(name_and_type)].concat();
        let handle = [vec![METHOD_HANDLE, INVOKE_STATIC], pool.add(method)].concat();
        let placeholder = [pool.add(handle), u2(0)].concat();
        let methods = table(std::iter::repeat_n(placeholder, pool.bootstrap_methods));
        attributes.push(pool.attribute("BootstrapMethods", &methods));
    }
    table(attributes)
}

/// The JVM's pool, whose indices the bytecode uses, and the entries that we append to it.
struct Constants {
    bytes: Vec<u8>,
    count: u32,
    indices: HashMap<Vec<u8>, u32>,
    /// How many the dynamic entries refer to.
    bootstrap_methods: usize,
}

impl Constants {
    fn index(pool: &Pool) -> Option<Constants> {
        let (mut indices, mut bootstrap_methods) = (HashMap::new(), 0);
        let (mut rest, mut index) = (&pool.bytes[..], 1);
        while index < pool.count {
            let operand = usize::from(u16::from_be_bytes(*rest.get(1..)?.first_chunk()?));
            let (length, slots) = match rest[0] {
                UTF8 => (3 + operand, 1),
                CLASS | 8 | 16 | 19 | 20 => (3, 1),
                METHOD_HANDLE => (4, 1),
                3 | 4 | 9..=NAME_AND_TYPE => (5, 1),
                5 | 6 => (9, 2),
                17 | 18 => {
                    bootstrap_methods = bootstrap_methods.max(operand + 1);
                    (5, 1)
                }
                _ => return None,
            };
            indices.insert(rest.split_off(..length)?.to_vec(), index);
            index += slots;
        }
        let bytes = pool.bytes[..pool.bytes.len() - rest.len()].to_vec();
        Some(Constants { bytes, count: pool.count, indices, bootstrap_methods })
    }

    fn add(&mut self, entry: Vec<u8>) -> Vec<u8> {
        u2(*self.indices.entry(entry).or_insert_with_key(|entry| {
            self.bytes.extend_from_slice(entry);
            self.count += 1;
            self.count - 1
        }))
    }

    fn text(&mut self, text: &str) -> Vec<u8> {
        let bytes = modified_utf8::encode(text);
        self.add([vec![UTF8], u2(bytes.len() as u32), bytes].concat())
    }

    fn class(&mut self, signature: &str) -> Vec<u8> {
        let name = self.text(internal_name(signature));
        self.add([vec![CLASS], name].concat())
    }

    fn attribute(&mut self, name: &str, content: &[u8]) -> Vec<u8> {
        [self.text(name), with_length(content)].concat()
    }
}

/// Everything written this way came from a class file, where it fitted.
fn u2(value: u32) -> Vec<u8> {
    (value as u16).to_be_bytes().to_vec()
}

fn with_length(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn table(items: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let items: Vec<_> = items.into_iter().collect();
    [u2(items.len() as u32), items.concat()].concat()
}
