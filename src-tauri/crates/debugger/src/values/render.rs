//! One value on one line, within a given number of characters.

use futures_util::future::{BoxFuture, try_join_all};
use hotproof_api::debug::{ObjectRef, Variable};
use hotproof_java::print::{escaped, floating, one_line};
use hotproof_jdwp::commands::{object, string};
use hotproof_jdwp::{ObjectId, ObjectKind, Value};

use super::Size;
use super::object::{Object, Reader, instance_fields, is_fatal, tolerate};
use super::walk::{Contents, Item};
use crate::error::{Result, unless_gone};
use crate::mirror::{AddedValue, budget, modifier};

/// An object inside this many others shows no fields or elements.
const MAX_DEPTH: usize = 3;
const MIN_ROOM: usize = 40;
const MIN_PREVIEW_ROOM: usize = 16;
const MAX_TYPE_NAME: usize = 150;
const MAX_PREVIEW_ITEMS: usize = 100;
const PREVIEW_STEPS: usize = 1000;
const READ_TOGETHER: usize = 8;
const BOXES: [&str; 8] = ["Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"];

/// What stands before a value in a preview.
enum Label {
    None,
    Field(String),
    Key(Value),
}

fn width(text: &str) -> usize {
    text.chars().count()
}

pub fn cut(text: &str, room: usize) -> String {
    if width(text) <= room {
        text.to_owned()
    } else {
        text.chars().take(room.saturating_sub(1)).chain(['…']).collect()
    }
}

/// A string literal, from the first units of a string of `total`. One that does not fit says its length and id.
pub fn quoted(units: &[u16], total: usize, room: usize, id: impl FnOnce() -> Option<ObjectRef>) -> String {
    let literal = |units: &[u16]| escaped(units, Some('"'));
    if units.len() == total && total <= room && width(&literal(units)) <= room {
        return format!("\"{}\"", literal(units));
    }
    let note = format!("… (length {total}{})", id().map(|id| format!(", Object#{id}")).unwrap_or_default());
    let mut left = room.saturating_sub(width(&note) + 2).max(MIN_PREVIEW_ROOM);
    let mut text = String::new();
    for character in units.chunk_by(|high, low| is_pair(*high, *low)).map(literal) {
        let Some(rest) = left.checked_sub(width(&character)) else { break };
        left = rest;
        text += &character;
    }
    format!("\"{text}\"{note}")
}

pub fn is_pair(high: u16, low: u16) -> bool {
    (0xd800..0xdc00).contains(&high) && (0xdc00..0xe000).contains(&low)
}

impl Reader<'_> {
    pub async fn variable(&self, name: String, value: Value, size: Size) -> Result<Variable> {
        let object_id = value.object().map(|id| self.session.handles.of_object(id));
        Ok(Variable { name, value: self.render(value, size.room(), &[]).await?, object_id })
    }

    /// `within` holds the objects in whose previews this value stands, outermost first.
    pub fn render<'a>(&'a self, value: Value, room: usize, within: &'a [ObjectId]) -> BoxFuture<'a, Result<String>> {
        Box::pin(async move {
            Ok(match value {
                Value::Void => "void".to_owned(),
                Value::Null => "null".to_owned(),
                Value::Boolean(value) => value.to_string(),
                Value::Byte(value) => value.to_string(),
                Value::Short(value) => value.to_string(),
                Value::Int(value) => value.to_string(),
                Value::Long(value) => value.to_string(),
                Value::Float(value) => floating(value),
                Value::Double(value) => floating(value),
                Value::Char(unit) => format!("'{}'", escaped(&[unit], Some('\''))),
                Value::Object(kind, id) => {
                    let why = match unless_gone(self.render_object(kind, id, room, within).await) {
                        Ok(Some(text)) => return Ok(text),
                        Ok(None) => "collected".to_owned(),
                        Err(error) if is_fatal(&error) => return Err(error),
                        Err(error) if budget::is_spent(&error) => return Ok(self.unread(id, within).await),
                        Err(error) => format!("unreadable: {}", cut(&error.to_string(), room)),
                    };
                    format!("Object#{} ({why})", self.session.handles.of_object(id))
                }
            })
        })
    }

    /// As much as is known of an object without asking the JVM.
    async fn unread(&self, id: ObjectId, within: &[ObjectId]) -> String {
        let heading = async {
            let object = Object { id, lineage: vec![self.session.class_of(id).await?] };
            self.heading(&object, !within.is_empty()).await
        };
        heading.await.unwrap_or_else(|_| format!("Object#{}", self.session.handles.of_object(id))) + " …"
    }

    pub async fn string(&self, id: ObjectId, room: usize) -> Result<String> {
        let (units, total) = self.session.text(id, 0, room).await?;
        Ok(quoted(&units, total, room, || Some(self.session.handles.of_object(id))))
    }

    async fn render_object(&self, kind: ObjectKind, id: ObjectId, room: usize, within: &[ObjectId]) -> Result<String> {
        match kind {
            ObjectKind::String => self.session.note_string(id).await?,
            ObjectKind::Array => tokio::try_join!(self.session.class_of(id), self.length(id)).map(drop)?,
            _ => {}
        }
        let object = self.object(id).await?;
        match object.type_name().strip_prefix("java.lang.") {
            Some("String") => return self.string(id, room).await,
            Some(name) if BOXES.contains(&name) => {
                return self.render(self.view(&object, 0).await?.get("value")?, room, within).await;
            }
            _ => {}
        }
        if let Some((level, ())) = object.nearest(|class| (class == "java.lang.Enum").then_some(()))
            && let Some(name) = self.view(&object, level).await?.link("name")?
        {
            // A constant's name is short, so it is safe to ask for all of it, which saves two round trips.
            return Ok(cut(&one_line(&self.session.send(string::Text { string: name }).await?), room));
        }
        let heading = self.heading(&object, !within.is_empty()).await?;
        if within.contains(&id) || within.len() > MAX_DEPTH {
            return Ok(heading);
        }
        let room = room.saturating_sub(width(&heading) + 1);
        let within = [within, &[id]].concat();
        let preview = match tolerate(self.own_text(&object, room.max(MIN_ROOM), &within).await)?.flatten() {
            Some(text) => cut(&text, room.max(MIN_ROOM) + MIN_ROOM),
            None if within.len() > MAX_DEPTH || room < MIN_PREVIEW_ROOM => String::new(),
            None => self.preview(&object, room, &within).await?,
        };
        Ok(if preview.is_empty() { heading } else { format!("{heading} {preview}") })
    }

    /// Inside a preview, a type goes without its package.
    async fn heading(&self, object: &Object, is_nested: bool) -> Result<String> {
        let name = object.type_name();
        let qualified = name.split_once("$$Lambda").map_or(name, |(host, _)| host);
        let start = qualified.rfind('.').filter(|_| is_nested).map_or(0, |dot| dot + 1);
        let name = cut(&one_line(&name[start..]), MAX_TYPE_NAME);
        let id = self.session.handles.of_object(object.id);
        if !object.is_array() {
            return Ok(format!("Object#{id} ({name})"));
        }
        let length = self.length(object.id).await?;
        Ok(format!("Array#{id} ({})", name.replacen("[]", &format!("[{length}]"), 1)))
    }

    async fn preview(&self, object: &Object, room: usize, within: &[ObjectId]) -> Result<String> {
        if let Some(contents) = tolerate(self.contents(object).await)?.flatten() {
            let elements = match (self.first_elements(object, &contents, room, within).await, contents.size) {
                (Err(error), Some(size)) if budget::is_spent(&error) => Some(format!("size={size} …")),
                (elements, _) => tolerate(elements)?,
            };
            if let Some(text) = elements {
                return Ok(text);
            }
        }
        let directory = &self.session.directory().await?;
        let declared = (object.lineage.iter())
            .flat_map(|class| instance_fields(class).filter(move |field| !directory.is_removed(class, field)));
        let mut shown: Vec<_> = declared.filter(|field| field.modifiers & modifier::SYNTHETIC == 0).collect();
        let added = self.session.added_values(object.id, &object.lineage).await?;
        let count = shown.len() + added.len();
        shown.truncate(room / 8);
        let fields = shown.iter().map(|field| field.id).collect();
        let values = self.session.send(object::GetValues { object: object.id, fields }).await?;
        let mut parts: Vec<_> = shown.iter().map(|field| Label::Field(one_line(&field.name))).zip(values).collect();
        for (name, value) in added {
            parts.extend(if let AddedValue::Known(value) = value { Some((Label::Field(name), value)) } else { None });
        }
        if parts.is_empty() {
            return Ok(String::new());
        }
        Ok(format!("{{{}}}", self.list(&parts, count > parts.len(), room - 2, within).await?))
    }

    async fn first_elements(
        &self,
        of: &Object,
        contents: &Contents,
        room: usize,
        within: &[ObjectId],
    ) -> Result<String> {
        let stretch = self.stretch(contents, 0, (room / 8).min(MAX_PREVIEW_ITEMS), PREVIEW_STEPS).await?;
        let size = match stretch.total {
            _ if of.is_array() => String::new(),
            Some(total) => format!("size={total} "),
            None => format!("size>={} ", stretch.items.len() + usize::from(!stretch.gave_up)),
        };
        let is_map = match stretch.items.first() {
            Some(item) => item.key.is_some(),
            None => self.session.supertypes(of.lineage[0].id).await?.iter().any(|class| class.name == "java.util.Map"),
        };
        let label = |item: &Item| (item.key.map_or(Label::None, Label::Key), item.value);
        let parts: Vec<_> = stretch.items.iter().map(label).collect();
        let list = self.list(&parts, stretch.has_more, room.saturating_sub(size.len() + 2), within).await?;
        Ok(if is_map { format!("{size}{{{list}}}") } else { format!("{size}[{list}]") })
    }

    /// As many parts as fit, and an ellipsis for the rest.
    async fn list(&self, parts: &[(Label, Value)], has_more: bool, room: usize, within: &[ObjectId]) -> Result<String> {
        let share = (room / parts.len().clamp(1, 8)).max(room.min(2 * MIN_ROOM));
        let (mut texts, mut used) = (Vec::new(), 0);
        'filling: for batch in parts.chunks(READ_TOGETHER.min(room / MIN_ROOM + 1)) {
            let reads: Vec<_> = batch.iter().map(|(label, value)| self.part(label, *value, share, within)).collect();
            for text in try_join_all(reads).await? {
                used += width(&text) + 2;
                if used > room + 2 && (!texts.is_empty() || used > room + MIN_ROOM) {
                    break 'filling;
                }
                texts.push(text);
            }
        }
        if has_more || texts.len() < parts.len() {
            texts.push("…".to_owned());
        }
        Ok(texts.join(", "))
    }

    async fn part(&self, label: &Label, value: Value, room: usize, within: &[ObjectId]) -> Result<String> {
        let label = match label {
            Label::None => String::new(),
            Label::Field(name) => format!("{name}="),
            Label::Key(key) => self.render(*key, (room / 2).max(MIN_ROOM), within).await? + "=",
        };
        let value = self.render(value, room.saturating_sub(width(&label)).max(MIN_ROOM), within).await?;
        Ok(label + &value)
    }
}
