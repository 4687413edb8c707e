//! Reads back all that JDWP shows of a class.

use std::collections::HashSet;

use futures_util::future::try_join_all;
use hotproof_jdwp::commands::{ClassWithStatus, Member, class_type, method, reference_type};
use hotproof_jdwp::{ClassId, ErrorCode, MethodId, TypeTag};

use super::class_file::{self, ClassParts, Code};
use super::index::copies;
use crate::calls::Runner;
use crate::error::{Result, unless, unless_gone};
use crate::mirror::modifier;
use crate::session::Session;

const CLASSES_IN_FLIGHT: usize = 16;
const NATIVE_OR_ABSTRACT: u32 = 0x0100 | 0x0400;

#[derive(Clone, Debug)]
pub struct LiveClass {
    /// Has no exception tables, stack maps, constant values, annotations or generic signatures. Its bootstrap methods,
    /// stack sizes and local counts are placeholders. Of several copies, this is an initialised one if there is any.
    pub class_file: Vec<u8>,
    /// Whether any copy is.
    pub initialized: bool,
    pub copies: usize,
}

pub async fn read(session: &Session, names: &[String]) -> Result<Vec<Option<LiveClass>>> {
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let found = linked_copies(session, &names).await?;
    let mut classes = Vec::with_capacity(names.len());
    for batch in found.chunks(CLASSES_IN_FLIGHT) {
        classes.extend(try_join_all(batch.iter().map(|copies| read_one_of(session, copies))).await?);
    }
    Ok(classes)
}

/// Links each class that has no prepared copy. That can load others of `names`, hence the rounds.
async fn linked_copies(session: &Session, names: &[&str]) -> Result<Vec<Vec<ClassWithStatus>>> {
    let mut tried = HashSet::new();
    loop {
        let found = copies(session, names).await?;
        let unreadable = found.iter().filter(|copies| !copies.iter().any(|copy| copy.status.is_prepared()));
        let unlinked: Vec<_> = unreadable.flatten().map(|copy| copy.id).filter(|&class| tried.insert(class)).collect();
        if unlinked.is_empty() {
            return Ok(found);
        }
        let runner = Runner::new(session);
        for class in unlinked {
            // A class that fails to link can run no code, so it stays unprepared and counts as not loaded.
            unless_gone(runner.link(class).await)?;
        }
    }
}

async fn read_one_of(session: &Session, copies: &[ClassWithStatus]) -> Result<Option<LiveClass>> {
    let prepared = copies.iter().filter(|copy| copy.status.is_prepared());
    let Some(copy) = prepared.max_by_key(|copy| (copy.status.is_initialized(), copy.id)) else { return Ok(None) };
    let Some(parts) = unless_gone(read_parts(session, copy.id, copy.tag).await)? else { return Ok(None) };
    let class_file = class_file::assemble(&parts)?;
    Ok(Some(LiveClass { class_file, initialized: copy.status.is_initialized(), copies: copies.len() }))
}

/// The `class_file` of one prepared copy.
pub async fn read_copy(session: &Session, class: ClassId) -> Result<Vec<u8>> {
    let is_interface = session.class(class).await?.modifiers & modifier::INTERFACE != 0;
    let tag = if is_interface { TypeTag::Interface } else { TypeTag::Class };
    class_file::assemble(&read_parts(session, class, tag).await?)
}

async fn read_parts(session: &Session, class: ClassId, tag: TypeTag) -> Result<ClassParts> {
    let signature_of = |class| session.send(reference_type::Signature { class });
    let signature = signature_of(class);
    let version = session.send(reference_type::ClassFileVersion { class });
    let pool = session.send(reference_type::ConstantPool { class });
    let modifiers = session.send(reference_type::Modifiers { class });
    let source_file = session.send(reference_type::SourceFile { class });
    let interfaces = session.send(reference_type::Interfaces { class });
    let fields = session.send(reference_type::Fields { class });
    let methods = session.send(reference_type::Methods { class }).await?;
    let codes = try_join_all(methods.iter().map(|method| read_code(session, class, method))).await?;
    let superclass = match tag {
        TypeTag::Interface => Some("Ljava/lang/Object;".to_owned()),
        _ => match session.send(class_type::Superclass { class }).await?.non_null() {
            Some(superclass) => Some(signature_of(superclass).await?),
            None => None,
        },
    };
    Ok(ClassParts {
        version: version.await?,
        pool: pool.await?,
        modifiers: modifiers.await?,
        signature: signature.await?,
        superclass,
        interfaces: try_join_all(interfaces.await?.into_iter().map(signature_of)).await?,
        fields: fields.await?,
        methods: methods.into_iter().zip(codes).collect(),
        source_file: unless(&[ErrorCode::ABSENT_INFORMATION], source_file.await)?,
    })
}

async fn read_code(session: &Session, class: ClassId, member: &Member<MethodId>) -> Result<Option<Code>> {
    if member.modifiers & NATIVE_OR_ABSTRACT != 0 {
        return Ok(None);
    }
    let method = member.id;
    let bytes = session.send(method::Bytecodes { class, method });
    let lines = session.send(method::LineTable { class, method });
    let variables = session.send(method::VariableTable { class, method });
    let absent = [ErrorCode::ABSENT_INFORMATION];
    Ok(Some(Code {
        bytes: bytes.await?,
        lines: unless(&absent, lines.await)?.map(|table| table.lines).unwrap_or_default(),
        variables: unless(&absent, variables.await)?.map(|table| table.variables).unwrap_or_default(),
    }))
}
