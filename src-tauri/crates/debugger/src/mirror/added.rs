//! Classes as they are written, where a swap has put added members into companion classes (`Orders$Hotproof_1`).

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::future::try_join_all;
use hotproof_java::types::Type;
use hotproof_jdwp::commands::{GenericMember, object, reference_type};
use hotproof_jdwp::{Location, ObjectId, Value};

use super::{ClassInfo, Field, Method, modifier};
use crate::agent_classes::LINKS;
use crate::error::{Result, unless_gone};
use crate::inspect;
use crate::session::Session;

const COMPANION: &str = "$Hotproof_";
const CONSTRUCTOR: &str = "new$";
/// After the name of an added instance field: the static field that has its values.
const VALUES: &str = "$values";
/// On a companion's static field that stands for an instance field. `final` marks such a method.
const STANDS_IN: u32 = 0x0080;
/// An object's place in a table follows from its identity hash, which JDWP does not give, so the table is searched.
const MAX_SEARCHED: usize = 8192;

/// The class that code was written in, given the class that it runs in.
pub fn written_in(class_name: &str) -> &str {
    class_name.rsplit_once(COMPANION).map_or(class_name, |(host, _)| host)
}

/// What the agent says of the classes whose members a swap has changed. Empty in most JVMs.
#[derive(Default)]
pub struct Directory {
    companions: Vec<String>,
    /// `CLASS NAME DESCRIPTOR` of each member that the JVM has and the source no longer.
    removed: HashSet<String>,
}

pub enum AddedValue {
    Known(Value),
    TooMany,
}

impl Directory {
    pub(super) async fn read(session: &Session) -> Result<Arc<Directory>> {
        let field = inspect::static_field(session, LINKS, "directory").await?;
        let text = inspect::text(session, field).await?.unwrap_or_default();
        let marked = |mark: char| text.lines().filter_map(move |line| line.strip_prefix(mark)).map(str::to_owned);
        Ok(Arc::new(Directory { companions: marked('+').collect(), removed: marked('-').collect() }))
    }

    pub fn is_removed<Id>(&self, class: &ClassInfo, member: &GenericMember<Id>) -> bool {
        !self.removed.is_empty()
            && self.removed.contains(&format!("{} {} {}", class.name, member.name, member.signature))
    }
}

impl ClassInfo {
    fn is_companion(&self) -> bool {
        self.name.contains(COMPANION)
    }

    /// Whether a method's first parameter is what its source calls `this`.
    pub(super) fn has_moved_receiver(&self, method: &Method) -> bool {
        self.is_companion() && method.modifiers & modifier::FINAL != 0
    }

    pub fn written_name<'a>(&self, method: &'a Method) -> &'a str {
        if self.is_companion() && method.name == CONSTRUCTOR { "<init>" } else { &method.name }
    }

    pub fn is_written_static(&self, field: &Field) -> bool {
        field.modifiers & modifier::STATIC != 0
            && !(self.is_companion() && field.modifiers & (STANDS_IN | modifier::SYNTHETIC) != 0)
    }

    /// One of its methods, as the source declares it.
    pub(super) fn as_written(&self, method: &Method) -> Method {
        let mut written = Method { name: self.written_name(method).to_owned(), ..method.clone() };
        if self.has_moved_receiver(method) {
            let receiver = format!("({}", crate::signature::of_class(written_in(&self.name)));
            written.modifiers &= !(modifier::STATIC | modifier::FINAL);
            written.signature = written.signature.replacen(&receiver, "(", 1);
            written.generic = written.generic.replacen(&receiver, "(", 1);
        }
        if let Some((parameters, _)) = written.signature.rsplit_once(')').filter(|_| written.name != method.name) {
            written.signature = format!("{parameters})V");
        }
        written
    }
}

impl Session {
    async fn beside(&self, class: &ClassInfo, name: &str) -> Result<Option<Arc<ClassInfo>>> {
        Ok(self.classes_of_type(&Type::class(name)).await?.into_iter().find(|it| it.loader == class.loader))
    }

    /// The class itself, unless it is a companion.
    pub async fn host_of(&self, class: Arc<ClassInfo>) -> Result<Arc<ClassInfo>> {
        if !class.is_companion() {
            return Ok(class);
        }
        Ok(self.beside(&class, written_in(&class.name)).await?.unwrap_or(class))
    }

    pub async fn companions(&self, class: &ClassInfo) -> Result<Vec<Arc<ClassInfo>>> {
        let directory = self.directory().await?;
        let names = directory.companions.iter().filter(|name| written_in(name) == class.name);
        let found: Vec<_> = names.map(|name| self.beside(class, name)).collect();
        Ok(try_join_all(found).await?.into_iter().flatten().collect())
    }

    /// A class with the members that its source has now. The id of one that is `ADDED` is good only for its companion,
    /// and a removed method is still there, as a synthetic one, for the frames that run it.
    pub async fn with_added(&self, class: Arc<ClassInfo>) -> Result<Arc<ClassInfo>> {
        let (directory, companions) = (self.directory().await?, self.companions(&class).await?);
        let removes = class.fields.iter().any(|it| directory.is_removed(&class, it))
            || class.methods.iter().any(|it| directory.is_removed(&class, it));
        if companions.is_empty() && !removes {
            return Ok(class);
        }
        let mut whole = ClassInfo { fields: Vec::new(), methods: Vec::new(), ..ClassInfo::clone(&class) };
        for part in [&class].into_iter().chain(&companions) {
            let added = if part.is_companion() { modifier::ADDED } else { 0 };
            for method in &part.methods {
                let hidden = if directory.is_removed(part, method) { modifier::SYNTHETIC } else { 0 };
                let written = part.as_written(method);
                whole.methods.push(Method { modifiers: written.modifiers | added | hidden, ..written });
            }
            for field in part.fields.iter().filter(|it| !directory.is_removed(part, it)) {
                let stands_in = part.is_companion() && field.modifiers & STANDS_IN != 0;
                let modifiers = if stands_in { field.modifiers & !modifier::STATIC } else { field.modifiers };
                if !part.is_companion() || field.modifiers & modifier::SYNTHETIC == 0 {
                    whole.fields.push(Field { modifiers: modifiers | added, ..field.clone() });
                }
            }
        }
        Ok(Arc::new(whole))
    }

    /// Whether a frame only passes a call on: to an override that a swap added, or from a method reference.
    pub async fn is_relay(&self, at: Location) -> Result<bool> {
        let (class, lines) = tokio::try_join!(self.class(at.class), self.lines(at.class, at.method))?;
        let is_bridge =
            |method: &Method| method.modifiers & modifier::SYNTHETIC != 0 && method.name.starts_with("bridge$");
        let is_before_code = lines.first().is_some_and(|first| (0..first.index).contains(&at.index));
        Ok(class.method(at.method).is_some_and(is_bridge) || is_before_code)
    }

    /// The companion that has an added field of `class`.
    pub async fn holder_of(&self, class: &ClassInfo, field: &Field) -> Result<Option<Arc<ClassInfo>>> {
        let holds = |companion: &Arc<ClassInfo>| companion.fields.iter().any(|it| it.id == field.id);
        Ok(self.companions(class).await?.into_iter().find(holds))
    }

    /// The agent's table of an added instance field. None until the program first uses a field of its companion.
    pub async fn values_of(&self, holder: &ClassInfo, field: &Field) -> Result<Option<ObjectId>> {
        let fields = holder.field(&format!("{}{VALUES}", field.name)).map(|it| it.id).into_iter().collect();
        Ok(self.send(reference_type::GetValues { class: holder.id, fields }).await?.pop().and_then(Value::object))
    }

    pub async fn added_value(&self, owner: ObjectId, holder: &ClassInfo, field: &Field) -> Result<AddedValue> {
        let table = match self.values_of(holder, field).await? {
            Some(values) => self.referent(values, "table").await?,
            None => None,
        };
        let slots = if let Some(table) = table { self.referent(table, "array").await? } else { None };
        let length = if let Some(slots) = slots { self.array_length(slots).await? } else { 0 };
        if length > MAX_SEARCHED {
            return Ok(AddedValue::TooMany);
        }
        let entries = if let Some(slots) = slots { self.elements(slots, 0, length).await? } else { Vec::new() };
        let read = async |entry| unless_gone(self.fields(entry, ["referent", "value"]).await);
        let entries: Vec<_> = entries.into_iter().filter_map(Value::object).map(read).collect();
        let entries = try_join_all(entries).await?;
        let own = entries.into_iter().flatten().find(|[referent, _]| referent.and_then(Value::object) == Some(owner));
        let value = match own.and_then(|[_, value]| value) {
            Some(value) => self.as_held_by(field, value).await?,
            // The field that stands in is never set, so it has the default value.
            None => {
                let default = reference_type::GetValues { class: holder.id, fields: vec![field.id] };
                self.send(default).await?.pop().unwrap_or(Value::Null)
            }
        };
        Ok(AddedValue::Known(value))
    }

    /// A table keeps primitives in boxes.
    pub async fn as_held_by(&self, field: &Field, value: Value) -> Result<Value> {
        let Some(boxed) = value.object().filter(|_| field.signature.len() == 1) else { return Ok(value) };
        let fields = self.class_of(boxed).await?.field("value").map(|it| it.id).into_iter().collect();
        Ok(self.send(object::GetValues { object: boxed, fields }).await?.pop().unwrap_or(value))
    }

    /// The instance fields that swaps added to an object's classes, by name.
    pub async fn added_values(&self, owner: ObjectId, lineage: &[Arc<ClassInfo>]) -> Result<Vec<(String, AddedValue)>> {
        let (directory, mut values) = (self.directory().await?, Vec::new());
        for class in lineage {
            for holder in self.companions(class).await? {
                let is_added = |it: &&Field| it.modifiers & STANDS_IN != 0 && !directory.is_removed(&holder, it);
                for field in holder.fields.iter().filter(is_added) {
                    values.push((field.name.clone(), self.added_value(owner, &holder, field).await?));
                }
            }
        }
        Ok(values)
    }
}
