//! Reading fields by name, where a field that is missing or of another type is an error to fall back from.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::try_join_all;
use hotproof_java::types::Type;
use hotproof_jdwp::commands::{object, reference_type};
use hotproof_jdwp::{JdwpError, ObjectId, Value};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::error::{DebuggerError, Result};
use crate::mirror::{ClassInfo, Field, modifier};
use crate::session::Session;

const MAX_COUNTER_CELLS: usize = 4096;

/// Serves one request.
pub struct Reader<'a> {
    pub session: &'a Session,
    immutables: OnceCell<Arc<ClassInfo>>,
    lengths: Mutex<HashMap<ObjectId, usize>>,
}

pub struct Object {
    pub id: ObjectId,
    /// Nearest first, and never empty.
    pub lineage: Vec<Arc<ClassInfo>>,
}

/// An object's fields as one of its classes sees them, so that a subclass's field of the same name does not mislead.
pub struct View {
    pub class: Arc<ClassInfo>,
    values: Vec<(String, Value)>,
}

pub fn unexpected(what: &str) -> DebuggerError {
    DebuggerError::Unexpected(format!("`{what}` is not laid out as in known JDKs"))
}

pub fn is_fatal(error: &DebuggerError) -> bool {
    matches!(error, DebuggerError::Closed { .. } | DebuggerError::Jdwp(JdwpError::Timeout { .. }))
}

/// `None` for any failure that leaves the connection usable.
pub fn tolerate<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if is_fatal(&error) => Err(error),
        other => Ok(other.ok()),
    }
}

pub fn integer(value: Value) -> Option<i64> {
    match value {
        Value::Byte(number) => Some(number.into()),
        Value::Short(number) => Some(number.into()),
        Value::Int(number) => Some(number.into()),
        Value::Long(number) => Some(number),
        _ => None,
    }
}

pub fn instance_fields(class: &ClassInfo) -> impl Iterator<Item = &Field> {
    class.fields.iter().filter(|field| field.modifiers & modifier::STATIC == 0)
}

impl Object {
    pub fn type_name(&self) -> &str {
        &self.lineage[0].name
    }

    pub fn is_array(&self) -> bool {
        self.lineage[0].signature.starts_with('[')
    }

    pub fn is_text(&self) -> bool {
        matches!(self.type_name(), "java.lang.String" | "java.lang.StringBuilder" | "java.lang.StringBuffer")
    }

    /// The nearest of its classes whose name `lookup` knows: its place in the lineage, and the answer.
    pub fn nearest<T>(&self, lookup: impl Fn(&str) -> Option<T>) -> Option<(usize, T)> {
        self.lineage.iter().enumerate().find_map(|(level, class)| Some((level, lookup(&class.name)?)))
    }
}

impl View {
    /// Takes alternatives, as in `root|this$0`, for a field whose name differs between JDKs.
    pub fn get(&self, names: &str) -> Result<Value> {
        let found = names.split('|').find_map(|name| self.values.iter().find(|(field, _)| field == name));
        found.map(|(_, value)| *value).ok_or_else(|| unexpected(names))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_ok()
    }

    pub fn is_set(&self, flag: &str) -> bool {
        matches!(self.get(flag), Ok(Value::Boolean(true)))
    }

    pub fn number(&self, name: &str) -> Result<i64> {
        integer(self.get(name)?).ok_or_else(|| unexpected(name))
    }

    pub fn count(&self, name: &str) -> Result<usize> {
        self.number(name)?.try_into().map_err(|_| unexpected(name))
    }

    pub fn link(&self, name: &str) -> Result<Option<ObjectId>> {
        Ok(self.get(name)?.object())
    }

    pub fn object(&self, name: &str) -> Result<ObjectId> {
        self.link(name)?.ok_or_else(|| unexpected(name))
    }
}

impl<'a> Reader<'a> {
    pub fn new(session: &'a Session) -> Self {
        Reader { session, immutables: OnceCell::new(), lengths: Mutex::default() }
    }

    pub async fn length(&self, array: ObjectId) -> Result<usize> {
        if let Some(known) = self.lengths.lock().get(&array) {
            return Ok(*known);
        }
        let length = self.session.array_length(array).await?;
        self.lengths.lock().insert(array, length);
        Ok(length)
    }

    pub async fn object(&self, id: ObjectId) -> Result<Object> {
        let class = self.session.class_of(id).await?;
        let lineage =
            if class.signature.starts_with('[') { vec![class] } else { self.session.lineage(class.id).await? };
        Ok(Object { id, lineage })
    }

    pub async fn view(&self, of: &Object, level: usize) -> Result<View> {
        let declared = of.lineage[level..].iter().flat_map(|class| instance_fields(class));
        let (names, fields): (Vec<_>, Vec<_>) = declared.map(|field| (field.name.clone(), field.id)).unzip();
        let values = self.session.send(object::GetValues { object: of.id, fields }).await?;
        Ok(View { class: of.lineage[level].clone(), values: names.into_iter().zip(values).collect() })
    }

    /// For an object of a class that only the JDK can extend.
    pub async fn open(&self, id: ObjectId) -> Result<View> {
        self.view(&self.object(id).await?, 0).await
    }

    pub async fn follow(&self, view: &View, name: &str) -> Result<View> {
        self.open(view.object(name)?).await
    }

    pub async fn constant(&self, class: &ClassInfo, name: &str) -> Result<Value> {
        let fields = vec![class.field(name).ok_or_else(|| unexpected(name))?.id];
        let mut values = self.session.send(reference_type::GetValues { class: class.id, fields }).await?;
        values.pop().ok_or_else(|| unexpected(name))
    }

    /// The class that holds the constants of `List.of`, `Set.of` and `Map.of`.
    pub async fn immutables(&self) -> Result<&ClassInfo> {
        let find = || async {
            let missing = || unexpected("ImmutableCollections");
            let wanted = Type::parse("Ljava/util/ImmutableCollections;").ok_or_else(missing)?;
            self.session.classes_of_type(&wanted).await?.pop().ok_or_else(missing)
        };
        Ok(self.immutables.get_or_try_init(find).await?)
    }

    /// The first elements of an array, at most `limit`.
    pub async fn first(&self, array: ObjectId, limit: usize) -> Result<Vec<Value>> {
        self.session.elements(array, 0, self.session.array_length(array).await?.min(limit)).await
    }

    /// A counter that threads spread over cells when they contend for it.
    pub async fn striped(&self, view: &View, base: &str, cells: &str) -> Result<i64> {
        let base = view.number(base)?;
        let Some(cells) = view.link(cells)? else { return Ok(base) };
        let cells: Vec<_> = self.first(cells, MAX_COUNTER_CELLS).await?.into_iter().filter_map(Value::object).collect();
        let cells = try_join_all(cells.into_iter().map(|cell| self.open(cell))).await?;
        cells.iter().try_fold(base, |sum, cell| Ok(sum.wrapping_add(cell.number("value")?)))
    }
}
