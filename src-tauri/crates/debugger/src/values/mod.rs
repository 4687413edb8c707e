//! Values as people read them, made without running any code in the target.

mod layouts;
mod object;
mod pages;
mod render;
mod texts;
mod time;
mod walk;

use hotproof_api::debug::{Fields, Variable};
use hotproof_java::print::escaped;
use hotproof_jdwp::{ObjectId, Value};

use crate::error::Result;
use crate::session::Session;
use object::{Reader, tolerate};

/// How much of a value is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// One of many in a list.
    Brief,
    /// The one value that was asked for.
    Full,
}

impl Size {
    /// In characters.
    fn room(self) -> usize {
        match self {
            Size::Brief => 200,
            Size::Full => 4000,
        }
    }
}

/// Which part of an object to list.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
    /// Its own fields, also when it is a collection.
    pub raw: bool,
}

/// A value that cannot be read says so in its text. Only a lost connection is an error.
pub async fn show(session: &Session, name: &str, value: Value, size: Size) -> Result<Variable> {
    Reader::new(session).variable(name.to_owned(), value, size).await
}

/// For a string that is not in the target, and so has no id.
pub fn show_text(name: &str, units: &[u16], size: Size) -> Variable {
    let value = render::quoted(units, units.len(), size.room(), || None);
    Variable { name: name.to_owned(), value, object_id: None }
}

/// Fails with OBJECT_NOT_FOUND when the object has been collected.
pub async fn expand(session: &Session, object: ObjectId, page: Page) -> Result<Fields> {
    Reader::new(session).page(object, page).await
}

/// Whether `expected` is the value as it prints: a string also raw and without its quotes, and an object that has a
/// text of its own, such as a BigDecimal or a date, also as that text alone.
pub async fn prints_as(session: &Session, value: Value, expected: &str) -> Result<bool> {
    let reader = Reader::new(session);
    let shown = reader.render(value, Size::Full.room(), &[]).await?;
    if shown == expected {
        return Ok(true);
    }
    let Some(id) = value.object() else { return Ok(false) };
    let Some(object) = tolerate(reader.object(id).await)? else { return Ok(false) };
    if object.is_text() {
        let raw: Vec<_> = expected.encode_utf16().collect();
        let Some((units, total)) = tolerate(session.text(id, 0, raw.len()).await)? else { return Ok(false) };
        let literal = escaped(&units, Some('"'));
        return Ok(
            units.len() == total && (units == raw || literal == expected || format!("\"{literal}\"") == expected)
        );
    }
    let text = tolerate(reader.own_text(&object, Size::Full.room(), &[id]).await)?.flatten();
    Ok(text.is_some_and(|text| text == expected))
}
