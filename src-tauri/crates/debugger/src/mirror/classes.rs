//! What is known of each class, asked for once and kept until a class is redefined.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use futures_util::future::try_join_all;
use hotproof_api::debug::Place;
use hotproof_java::types::{OBJECT, STRING, Type};
use hotproof_jdwp::commands::{GenericMember, GenericVariable, Line, class_type, method, reference_type, vm};
use hotproof_jdwp::{ClassId, ErrorCode, FieldId, Location, MethodId, ObjectId};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::{Directory, budget, written_in};
use crate::error::{DebuggerError, Result, unless};
use crate::session::Session;

const MAX_ENTRIES: usize = 20_000;
const NO_DEBUG_INFO: [ErrorCode; 2] = [ErrorCode::ABSENT_INFORMATION, ErrorCode::NATIVE_METHOD];

pub mod modifier {
    pub const PRIVATE: u32 = 0x0002;
    pub const STATIC: u32 = 0x0008;
    pub const FINAL: u32 = 0x0010;
    pub const BRIDGE: u32 = 0x0040;
    pub const VARARGS: u32 = 0x0080;
    pub const NATIVE: u32 = 0x0100;
    pub const INTERFACE: u32 = 0x0200;
    pub const ABSTRACT: u32 = 0x0400;
    /// Ours: a member that a swap added, whose id is one of a companion class.
    pub const ADDED: u32 = 0x0800_0000;
    pub const SYNTHETIC: u32 = 0xf000_1000;
}

pub type Field = GenericMember<FieldId>;
pub type Method = GenericMember<MethodId>;

#[derive(Clone, Debug)]
pub struct ClassInfo {
    pub id: ClassId,
    /// `a.b.Outer$Inner`, or `int[]`.
    pub name: String,
    pub signature: String,
    /// Empty when it has no generic signature.
    pub generic: String,
    pub modifiers: u32,
    /// Null for the bootstrap loader.
    pub loader: ObjectId,
    pub superclass: Option<ClassId>,
    pub interfaces: Vec<ClassId>,
    /// Those that it declares itself.
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    pub source_file: Option<String>,
}

impl ClassInfo {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn method(&self, id: MethodId) -> Option<&Method> {
        self.methods.iter().find(|method| method.id == id)
    }
}

/// Those who ask for one key at once share one answer.
struct Cache<K, V>(Mutex<HashMap<K, Arc<OnceCell<V>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    async fn get(&self, key: K, fetch: impl Future<Output = Result<V>>) -> Result<V> {
        let cell = {
            let mut cells = self.0.lock();
            if cells.len() > MAX_ENTRIES {
                cells.clear();
            }
            cells.entry(key).or_default().clone()
        };
        cell.get_or_try_init(|| fetch).await.cloned()
    }
}

#[derive(Default)]
pub struct ClassCache {
    classes: Cache<ClassId, Arc<ClassInfo>>,
    lines: Cache<(ClassId, MethodId), Arc<[Line]>>,
    variables: Cache<(ClassId, MethodId), Option<Arc<[GenericVariable]>>>,
    of_objects: Cache<ObjectId, ClassId>,
    directory: Cache<(), Arc<Directory>>,
    /// Those of the JDK's that have one copy.
    by_name: Cache<&'static str, ClassId>,
}

impl ClassCache {
    /// Call when any class has been redefined.
    pub fn forget(&self) {
        self.classes.0.lock().clear();
        self.lines.0.lock().clear();
        self.variables.0.lock().clear();
        self.directory.0.lock().clear();
    }
}

impl Session {
    /// Fails with CLASS_NOT_PREPARED for a class that is loaded but not linked.
    pub async fn class(&self, class: ClassId) -> Result<Arc<ClassInfo>> {
        let fetch = async {
            budget::note_new_class(self.client.link());
            let (superclass, source_file) =
                (self.send(class_type::Superclass { class }), self.send(reference_type::SourceFile { class }));
            let (signatures, modifiers, loader, interfaces, fields, methods) = tokio::try_join!(
                self.send(reference_type::SignatureWithGeneric { class }),
                self.send(reference_type::Modifiers { class }),
                self.send(reference_type::ClassLoader { class }),
                self.send(reference_type::Interfaces { class }),
                self.send(reference_type::FieldsWithGeneric { class }),
                self.send(reference_type::MethodsWithGeneric { class }),
            )?;
            Ok(Arc::new(ClassInfo {
                id: class,
                name: crate::signature::type_name(&signatures.signature),
                signature: signatures.signature,
                generic: signatures.generic,
                superclass: superclass.await?.non_null(),
                source_file: unless(&NO_DEBUG_INFO, source_file.await)?,
                modifiers,
                loader,
                interfaces,
                fields,
                methods,
            }))
        };
        self.cache.classes.get(class, Box::pin(fetch)).await
    }

    pub async fn directory(&self) -> Result<Arc<Directory>> {
        self.cache.directory.get((), Box::pin(Directory::read(self))).await
    }

    /// An object's class is remembered, so this can succeed for one that has been collected since.
    pub async fn class_of(&self, object: ObjectId) -> Result<Arc<ClassInfo>> {
        let fetch = async { Ok(self.send(hotproof_jdwp::commands::object::ReferenceType { object }).await?.id) };
        self.class(self.cache.of_objects.get(object, fetch).await?).await
    }

    async fn core_class_id(&self, name: &'static str) -> Result<ClassId> {
        let missing = || DebuggerError::Unexpected(format!("it has no {name}"));
        let fetch = async { Ok(crate::inspect::prepared_class(self, name).await?.ok_or_else(missing)?.id) };
        self.cache.by_name.get(name, Box::pin(fetch)).await
    }

    /// Saves asking for the class of an object that the JVM has tagged as a string.
    pub async fn note_string(&self, string: ObjectId) -> Result<()> {
        self.cache.of_objects.get(string, self.core_class_id(STRING)).await.map(drop)
    }

    /// Asks at once for what showing almost any value would ask for in turn.
    pub async fn prepare_for_values(&self) -> Result<()> {
        let core = async |name| self.class(self.core_class_id(name).await?).await;
        tokio::try_join!(core(OBJECT), core(STRING), self.directory()).map(drop)
    }

    /// A class and its superclasses, nearest first.
    pub async fn lineage(&self, class: ClassId) -> Result<Vec<Arc<ClassInfo>>> {
        let mut classes = vec![self.class(class).await?];
        while let Some(next) = classes.last().and_then(|class| class.superclass) {
            classes.push(self.class(next).await?);
        }
        Ok(classes)
    }

    /// Its lineage, and then every interface, each once.
    pub async fn supertypes(&self, class: ClassId) -> Result<Vec<Arc<ClassInfo>>> {
        let mut types = self.lineage(class).await?;
        let mut done = 0;
        while done < types.len() {
            let mut next: Vec<_> = types[done..].iter().flat_map(|class| class.interfaces.clone()).collect();
            let mut known: std::collections::HashSet<_> = types.iter().map(|class| class.id).collect();
            next.retain(|interface| known.insert(*interface));
            done = types.len();
            types.extend(try_join_all(next.into_iter().map(|interface| self.class(interface))).await?);
        }
        Ok(types)
    }

    /// The prepared copies of a class or array type, one for each loader that defines it. Not cached.
    pub async fn classes_of_type(&self, wanted: &Type) -> Result<Vec<Arc<ClassInfo>>> {
        let mut found = self.send(vm::ClassesBySignature { signature: wanted.descriptor() }).await?;
        if found.len() > 1 {
            found = crate::classes::keep_live(self, found, |class| class.id).await?;
        }
        try_join_all(found.into_iter().map(|class| self.class(class.id))).await
    }

    /// Sorted by index. Empty for a method that is native, abstract, obsolete or compiled without lines.
    pub async fn lines(&self, class: ClassId, method: MethodId) -> Result<Arc<[Line]>> {
        if method == MethodId::NULL {
            return Ok(Arc::default());
        }
        let fetch = async {
            let table = unless(&NO_DEBUG_INFO, self.send(method::LineTable { class, method }).await)?;
            let mut lines = table.map(|table| table.lines).unwrap_or_default();
            lines.sort_by_key(|line| line.index);
            Ok(lines.into())
        };
        self.cache.lines.get((class, method), fetch).await
    }

    /// `None` for a method that is native, obsolete or compiled without `-g`.
    pub async fn variables(&self, class: ClassId, method: MethodId) -> Result<Option<Arc<[GenericVariable]>>> {
        if method == MethodId::NULL {
            return Ok(None);
        }
        let fetch = async {
            let table = unless(&NO_DEBUG_INFO, self.send(method::VariableTableWithGeneric { class, method }).await)?;
            Ok(table.map(|table| table.variables.into()))
        };
        self.cache.variables.get((class, method), fetch).await
    }

    pub async fn place(&self, at: Location) -> Result<Place> {
        let (class, lines) = tokio::try_join!(self.class(at.class), self.lines(at.class, at.method))?;
        let line = lines.iter().rfind(|line| line.index <= at.index).or(lines.first());
        Ok(Place {
            class_name: written_in(&class.name).to_owned(),
            method_name: class.method(at.method).map(|method| class.written_name(method).to_owned()),
            line: line.map(|line| line.number),
        })
    }
}
