//! Single reads of classes, fields and strings by name, for the debugger's own needs.
//!
//! Unlike `mirror`, which describes a class whole, they work on one that is not prepared, and never ask for its loader,
//! which on JDK 17 keeps that loader alive.

use hotproof_jdwp::commands::{ClassWithStatus, class_type, object, reference_type, string, vm};
use hotproof_jdwp::{ClassId, FieldId, ObjectId, ObjectKind, Value};

use crate::error::{DebuggerError, Result};
use crate::session::Session;
use crate::signature;

/// For a class of which there is one copy, such as the JDK's.
pub async fn prepared_class(session: &Session, name: &str) -> Result<Option<ClassWithStatus>> {
    Ok(session.send(vm::ClassesBySignature { signature: signature::of_class(name) }).await?.into_iter().next())
}

/// A class and its superclasses, nearest first.
pub async fn lineage(session: &Session, class: ClassId) -> Result<Vec<ClassId>> {
    const MAX_DEPTH: usize = 1000;
    let mut classes = Vec::new();
    let mut next = Some(class);
    while let Some(class) = next.filter(|_| classes.len() < MAX_DEPTH) {
        classes.push(class);
        next = session.send(class_type::Superclass { class }).await?.non_null();
    }
    Ok(classes)
}

pub async fn class_of(session: &Session, object: ObjectId) -> Result<ClassId> {
    Ok(session.send(object::ReferenceType { object }).await?.id)
}

pub async fn class_name(session: &Session, class: ClassId) -> Result<String> {
    Ok(signature::type_name(&session.send(reference_type::Signature { class }).await?))
}

pub async fn declared_field(session: &Session, class: ClassId, name: &str) -> Result<Option<FieldId>> {
    let fields = session.send(reference_type::Fields { class }).await?;
    Ok(fields.iter().find(|field| field.name == name).map(|field| field.id))
}

/// `None` when the class is not prepared or has no such field.
pub async fn static_field(session: &Session, class_name: &str, name: &str) -> Result<Option<Value>> {
    let Some(class) = prepared_class(session, class_name).await? else { return Ok(None) };
    let Some(field) = declared_field(session, class.id, name).await? else { return Ok(None) };
    Ok(session.send(reference_type::GetValues { class: class.id, fields: vec![field] }).await?.pop())
}

/// The first of `names` that the object's class declares or inherits.
pub async fn field(session: &Session, object: ObjectId, names: &[&str]) -> Result<Option<Value>> {
    let mut next = Some(class_of(session, object).await?);
    while let Some(class) = next {
        let superclass = session.send(class_type::Superclass { class });
        let fields = session.send(reference_type::Fields { class }).await?;
        if let Some(field) = fields.iter().find(|field| names.contains(&field.name.as_str())) {
            return Ok(Some(read_field(session, object, field.id).await?));
        }
        next = superclass.await?.non_null();
    }
    Ok(None)
}

pub async fn read_field(session: &Session, object: ObjectId, field: FieldId) -> Result<Value> {
    let mut values = session.send(object::GetValues { object, fields: vec![field] }).await?;
    values.pop().ok_or_else(|| DebuggerError::Unexpected("it sent no value for a field".to_owned()))
}

/// The field of a thread that holds its context class loader.
pub async fn context_loader_field(session: &Session) -> Result<FieldId> {
    let missing = || DebuggerError::Unexpected("Thread.contextClassLoader is missing".to_owned());
    let class = prepared_class(session, "java.lang.Thread").await?.ok_or_else(missing)?;
    declared_field(session, class.id, "contextClassLoader").await?.ok_or_else(missing)
}

pub async fn system_loader(session: &Session) -> Result<Option<ObjectId>> {
    Ok(static_field(session, "java.lang.ClassLoader", "scl").await?.and_then(Value::object))
}

/// `None` for a value that is no string.
pub async fn text(session: &Session, value: Option<Value>) -> Result<Option<String>> {
    match value {
        Some(Value::Object(ObjectKind::String, string)) => Ok(Some(session.send(string::Text { string }).await?)),
        _ => Ok(None),
    }
}
