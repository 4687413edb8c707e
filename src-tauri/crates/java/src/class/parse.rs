//! Reading a class file.

use std::collections::BTreeSet;

use ristretto_classfile::{ClassFile, Constant, attributes::Attribute};

use super::{Class, ClassError, Field, Method, access, constants::Constants, counters, decode, framing};

const PREVIEW_MINOR: u16 = 0xffff;
/// A class file's major version is its Java release plus this.
const MAJOR_OF_RELEASE_0: u16 = 44;

/// The parser refuses releases newer than itself, though the format only ever gains attributes.
pub(super) fn read_file(bytes: &[u8]) -> Result<ClassFile<'static>, ClassError> {
    framing::check(bytes)?;
    let mut bytes = bytes.to_vec();
    bytes.get_mut(4..8).ok_or(ClassError("it is too short".into()))?.copy_from_slice(&[0, 0, 0, 65]);
    Ok(ClassFile::from_bytes(&bytes)?)
}

/// Every name, text and number in a class's pool, with those that only its annotations and handlers use.
pub fn literals(bytes: &[u8]) -> Result<BTreeSet<String>, ClassError> {
    let file = read_file(bytes)?;
    let constants = Constants::of(&file);
    let is_literal = |index: &u16| {
        use Constant::{Double, Float, Integer, Long, Utf8};
        matches!(constants.get(*index), Ok(Utf8(_) | Integer(_) | Long(_) | Float(_) | Double(_)))
    };
    (1..=u16::try_from(file.constant_pool.len()).unwrap_or(u16::MAX))
        .filter(is_literal)
        .map(|it| constants.text(it))
        .collect()
}

/// The name of the file that a class was compiled from, if it records that.
pub fn source_file(bytes: &[u8]) -> Result<Option<String>, ClassError> {
    let file = read_file(bytes)?;
    let index = file.attributes.iter().find_map(|attribute| match attribute {
        Attribute::SourceFile { source_file_index, .. } => Some(*source_file_index),
        _ => None,
    });
    index.map(|index| Constants::of(&file).text(index)).transpose()
}

impl Class {
    /// Reads a class, leaving out any counters that Hotproof's agent has put into its code.
    pub fn parse(bytes: &[u8]) -> Result<Class, ClassError> {
        let Some(&[_, _, _, _, minor_high, minor_low, major_high, major_low]) = bytes.first_chunk() else {
            return Err(ClassError("it is too short".into()));
        };
        let file = read_file(bytes)?;
        let constants = Constants::of(&file);
        let names =
            |indices: &[u16]| indices.iter().map(|index| constants.class_name(*index)).collect::<Result<Vec<_>, _>>();

        let mut class = Class {
            name: constants.class_name(file.this_class)?,
            release: u16::from_be_bytes([major_high, major_low]).saturating_sub(MAJOR_OF_RELEASE_0),
            preview: u16::from_be_bytes([minor_high, minor_low]) == PREVIEW_MINOR,
            access: file.access_flags.bits() & !access::SUPER,
            super_name: if file.super_class == 0 { String::new() } else { constants.class_name(file.super_class)? },
            interfaces: names(&file.interfaces)?,
            annotations: constants.annotations(&file.attributes)?,
            fields: file.fields.iter().map(|field| read_field(field, &constants)).collect::<Result<_, _>>()?,
            methods: file.methods.iter().map(|method| read_method(method, &constants)).collect::<Result<_, _>>()?,
            nest_members: BTreeSet::new(),
            permitted_subclasses: BTreeSet::new(),
            references: BTreeSet::new(),
            constants: BTreeSet::new(),
        };
        class.methods.sort_by(|a, b| (&a.name, &a.descriptor).cmp(&(&b.name, &b.descriptor)));
        for attribute in &file.attributes {
            match attribute {
                Attribute::NestMembers { class_indexes, .. } => class.nest_members.extend(names(class_indexes)?),
                Attribute::PermittedSubclasses { class_indexes, .. } => {
                    class.permitted_subclasses.extend(names(class_indexes)?);
                }
                _ => {}
            }
        }
        // The second slot of a long or a double holds no constant.
        for index in 1..=u16::try_from(file.constant_pool.len()).unwrap_or(u16::MAX) {
            match constants.get(index) {
                Ok(Constant::Utf8(_) | Constant::NameAndType { .. }) | Err(_) => continue,
                Ok(Constant::Class(_)) => drop(class.references.insert(constants.class_name(index)?)),
                Ok(_) => {}
            }
            class.constants.insert(constants.text(index)?);
        }
        Ok(class)
    }
}

fn read_field(field: &ristretto_classfile::Field, constants: &Constants) -> Result<Field, ClassError> {
    Ok(Field {
        name: constants.text(field.name_index)?,
        descriptor: constants.text(field.descriptor_index)?,
        access: field.access_flags.bits(),
        annotations: constants.annotations(&field.attributes)?,
    })
}

fn read_method(method: &ristretto_classfile::Method, constants: &Constants) -> Result<Method, ClassError> {
    const COMPILER_MADE: u16 = 0x8000 | access::SYNTHETIC;
    let name = constants.text(method.name_index)?;
    let mut read = Method {
        // The JVM keeps no other flag of a static initialiser.
        access: if name == "<clinit>" { access::STATIC } else { method.access_flags.bits() },
        descriptor: constants.text(method.descriptor_index)?,
        annotations: constants.annotations(&method.attributes)?,
        names_parameters: false,
        code: Default::default(),
        name,
    };
    for attribute in &method.attributes {
        match attribute {
            Attribute::Code { code, exception_table, attributes, .. } => {
                read.code = counters::remove(decode::code(code, exception_table, attributes, constants)?);
                if !read.code.stays_within() {
                    return Err(ClassError(format!("{} jumps past its end", read.name)));
                }
            }
            Attribute::MethodParameters { parameters, .. } => {
                read.names_parameters = read.name != "valueOf"
                    && parameters.iter().any(|it| it.name_index != 0 && it.access_flags.bits() & COMPILER_MADE == 0);
            }
            _ => {}
        }
    }
    Ok(read)
}
