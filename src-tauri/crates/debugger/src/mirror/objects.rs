//! Fields, arrays and strings, and keeping an object from being collected.

use std::collections::HashMap;
use std::sync::Arc;

use hotproof_jdwp::commands::{array, object, thread};
use hotproof_jdwp::{Client, ObjectId, ThreadId, Value};
use parking_lot::Mutex;

use super::modifier;
use crate::error::{DebuggerError, Result, unless_gone};
use crate::inspect;
use crate::session::Session;

const MAX_NAME_LENGTH: usize = 200;

/// How many pins each object has. Some JVMs count them and some do not, so it is told of the first and the last alone.
pub type PinCounts = Arc<Mutex<HashMap<ObjectId, usize>>>;

/// Keeps an object alive until it is dropped.
pub struct Pin {
    client: Arc<Client>,
    counts: PinCounts,
    pub object: ObjectId,
}

impl Drop for Pin {
    fn drop(&mut self) {
        let mut counts = self.counts.lock();
        match counts.remove(&self.object) {
            Some(count @ 2..) => drop(counts.insert(self.object, count - 1)),
            _ => drop(self.client.send(object::EnableCollection { object: self.object })),
        }
    }
}

impl Session {
    /// `None` when it has been collected already.
    pub async fn pin(&self, object: ObjectId) -> Result<Option<Pin>> {
        let is_there = {
            let mut counts = self.pins.lock();
            let count = counts.entry(object).or_default();
            *count += 1;
            if *count == 1 {
                self.send(object::DisableCollection { object });
            }
            self.send(object::ReferenceType { object })
        };
        let pin = Pin { client: self.client.clone(), counts: self.pins.clone(), object };
        Ok(unless_gone(is_there.await)?.map(|_| pin))
    }

    /// Instance fields by name, declared or inherited, in one round trip. The nearest declaration counts.
    pub async fn fields<const N: usize>(&self, object: ObjectId, names: [&str; N]) -> Result<[Option<Value>; N]> {
        let lineage = self.lineage(self.class_of(object).await?.id).await?;
        let own = || lineage.iter().flat_map(|class| &class.fields).filter(|it| it.modifiers & modifier::STATIC == 0);
        let ids = names.map(|name| own().find(|field| field.name == name).map(|field| field.id));
        let fields = ids.iter().flatten().copied().collect();
        let mut values = self.send(object::GetValues { object, fields }).await?.into_iter();
        Ok(ids.map(|id| id.and_then(|_| values.next())))
    }

    /// The object in a field; `None` when it is null, or there is no such field.
    pub async fn referent(&self, object: ObjectId, name: &str) -> Result<Option<ObjectId>> {
        let [value] = self.fields(object, [name]).await?;
        Ok(value.and_then(Value::object))
    }

    /// The object at the end of a chain of fields, unless one on the way is null, missing or collected.
    pub async fn follow(&self, mut object: Option<ObjectId>, fields: &[&str]) -> Result<Option<ObjectId>> {
        for name in fields {
            let Some(holder) = object else { break };
            object = unless_gone(self.referent(holder, name).await)?.flatten();
        }
        Ok(object)
    }

    pub async fn array_length(&self, array: ObjectId) -> Result<usize> {
        Ok(self.send(array::Length { array }).await? as usize)
    }

    /// The range must lie within the array.
    pub async fn elements(&self, array: ObjectId, start: usize, length: usize) -> Result<Vec<Value>> {
        if length == 0 {
            return Ok(Vec::new());
        }
        Ok(self.send(array::GetValues { array, start: start as i32, length: length as i32 }).await?.0)
    }

    /// Up to `limit` UTF-16 units from `start` of a String or a StringBuilder, and how many it has in all. They are read
    /// from its array, which is exact, and safe for a string too large for one packet.
    pub async fn text(&self, string: ObjectId, start: usize, limit: usize) -> Result<(Vec<u16>, usize)> {
        let [array, coder, count] = self.fields(string, ["value", "coder", "count"]).await?;
        let array = array.and_then(Value::object);
        let array = array.ok_or_else(|| DebuggerError::Unexpected("a string has no array".to_owned()))?;
        let width = if coder == Some(Value::Byte(1)) { 2 } else { 1 };
        let capacity = self.array_length(array).await? / width;
        let total = if let Some(Value::Int(count)) = count { capacity.min(count as usize) } else { capacity };
        let elements = self.elements(array, start * width, total.saturating_sub(start).min(limit) * width).await?;
        let is_big_endian = width == 2 && *self.big_endian.get_or_try_init(|| self.read_byte_order()).await?;
        let unit = |parts: &[Value]| match *parts {
            [Value::Char(unit)] => unit,
            [Value::Byte(only)] => u16::from(only as u8),
            [Value::Byte(a), Value::Byte(b)] if is_big_endian => u16::from_be_bytes([a as u8, b as u8]),
            [Value::Byte(a), Value::Byte(b)] => u16::from_le_bytes([a as u8, b as u8]),
            _ => 0xfffd,
        };
        Ok((elements.chunks(width).map(unit).collect(), total))
    }

    async fn read_byte_order(&self) -> Result<bool> {
        Ok(inspect::static_field(self, "java.lang.StringUTF16", "HI_BYTE_SHIFT").await? == Some(Value::Int(8)))
    }

    /// Cut to a sane length, and with nothing in it that would break a line.
    pub async fn thread_name(&self, thread: ThreadId) -> Result<String> {
        let name: String = self.send(thread::Name { thread }).await?.chars().take(MAX_NAME_LENGTH).collect();
        Ok(if name.is_empty() { "(unnamed)".to_owned() } else { hotproof_java::print::one_line(&name) })
    }
}
