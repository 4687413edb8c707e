//! Finding, loading and initialising classes, and which types are subtypes of which.

use std::sync::Arc;

use hotproof_java::types::{OBJECT, STRING, Type};
use hotproof_jdwp::commands::{class_object, reference_type};
use hotproof_jdwp::{ClassId, ObjectId, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, bad_cast, problem};
use super::generics::{self, View};
use super::invoke::Dispatch;
use super::operand::Operand;
use crate::error::unless_gone;
use crate::mirror::{ClassInfo, modifier};

pub const CLASS: &str = "java.lang.Class";
const ARRAY_SUPERTYPES: [&str; 3] = [OBJECT, "java.lang.Cloneable", "java.io.Serializable"];
const MAX_LOADER_DEPTH: usize = 64;

enum Loaded {
    /// Defined by the loader or one of its parents.
    Visible(Arc<ClassInfo>),
    Elsewhere(Arc<ClassInfo>),
    Nowhere,
}

/// Takes the dimensions off that both have.
fn elements<'t>(mut from: &'t Type, mut to: &'t Type) -> (&'t Type, &'t Type) {
    while let (Type::Array(a), Type::Array(b)) = (from, to) {
        (from, to) = (a, b);
    }
    (from, to)
}

impl Evaluator<'_> {
    async fn loaded(&self, wanted: &Type, loader: ObjectId) -> Eval<Loaded> {
        let (cache, key) = (&self.session.evaluations.classes, (loader, wanted.descriptor()));
        if let Some(id) = cache.get(&key)
            && let Some(class) = unless_gone(self.session.class(id).await)?
        {
            return Ok(Loaded::Visible(class));
        }
        let (copies, mut next) = (self.session.classes_of_type(wanted).await?, loader);
        let Some(first) = copies.first() else { return Ok(Loaded::Nowhere) };
        for _ in 0..MAX_LOADER_DEPTH {
            if let Some(class) = copies.iter().find(|class| class.loader == next) {
                cache.put(key, class.id);
                return Ok(Loaded::Visible(class.clone()));
            }
            let Some(child) = next.non_null() else { break };
            next = self.session.referent(child, "parent").await?.unwrap_or(ObjectId::NULL);
        }
        Ok(Loaded::Elsewhere(first.clone()))
    }

    /// A class of the bootstrap loader, if it is loaded.
    pub async fn boot_class(&self, name: &str) -> Eval<Option<Arc<ClassInfo>>> {
        Ok(match self.loaded(&Type::class(name), ObjectId::NULL).await? {
            Loaded::Visible(class) => Some(class),
            _ => None,
        })
    }

    /// One of those that every JVM loads at its start.
    pub async fn core_class(&self, name: &str) -> Eval<Arc<ClassInfo>> {
        self.boot_class(name).await?.ok_or_else(|| problem(format!("The JVM has not loaded {name} yet.")))
    }

    /// What a loader means by a name, among the classes that are loaded. Any copy does when the loader sees none.
    pub async fn find(&mut self, wanted: &Type, loader: ObjectId) -> Eval<Option<Arc<ClassInfo>>> {
        Ok(match self.loaded(wanted, loader).await? {
            Loaded::Visible(class) => Some(class),
            Loaded::Elsewhere(other) => self.ask_loader(wanted, loader).await?.or(Some(other)),
            Loaded::Nowhere => None,
        })
    }

    /// Loads it if need be, and if the thread can. It is not initialised.
    pub async fn load(&mut self, wanted: &Type, loader: ObjectId) -> Eval<Option<Arc<ClassInfo>>> {
        match self.find(wanted, loader).await? {
            None => self.ask_loader(wanted, loader).await,
            found => Ok(found),
        }
    }

    async fn ask_loader(&mut self, wanted: &Type, loader: ObjectId) -> Eval<Option<Arc<ClassInfo>>> {
        if !self.can_invoke() {
            return Ok(None);
        }
        let name = if let Type::Class(name, _) = wanted { name.clone() } else { wanted.descriptor().replace('/', ".") };
        let object = match Box::pin(self.for_name(&name, false, loader)).await? {
            Ok(object) => object,
            Err(exception) => {
                let class = self.session.class_of(exception).await?;
                // The second is how a file system that ignores case answers for a name that is nearly right.
                let absent = ["java.lang.ClassNotFoundException", "java.lang.NoClassDefFoundError"];
                return if absent.contains(&class.name.as_str()) { Ok(None) } else { Err(self.threw(exception).await) };
            }
        };
        let id = self.session.send(class_object::ReflectedType { object }).await?.id;
        if matches!(wanted, Type::Class(..))
            && !self.session.send(reference_type::Status { class: id }).await?.is_prepared()
        {
            // JDWP shows no members until a class is linked, and reflection links it.
            let fields = (CLASS, "getFields", "()[Ljava/lang/reflect/Field;");
            match Box::pin(self.call_core(fields, Dispatch::Virtual(object), Vec::new())).await {
                Ok(_) | Err(Fault::Collected) => {}
                Err(fault) => return Err(fault),
            }
        }
        self.session.evaluations.classes.put((loader, wanted.descriptor()), id);
        Ok(Some(self.session.class(id).await?))
    }

    /// The class object, or what `Class.forName` threw.
    pub async fn for_name(&mut self, name: &str, init: bool, loader: ObjectId) -> Eval<Result<ObjectId, ObjectId>> {
        let signature = "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;";
        let (class, method) = self.core_method((CLASS, "forName", signature)).await?;
        let name = self.new_string(&Vec::from_iter(name.encode_utf16())).await?;
        let arguments = vec![name, Value::Boolean(init), loader.into()];
        if init {
            self.prepare_for_cancel().await?;
        }
        let outcome = self.attempt(&class, method, Dispatch::Static, arguments).await?;
        Ok(outcome.map(|value| value.object().unwrap_or(ObjectId::NULL)))
    }

    /// A class whose code the frame runs counts too, though its initialiser may not have ended.
    pub async fn is_initialized(&mut self, class: ClassId) -> Eval<bool> {
        let cache = &self.session.evaluations.initialized;
        if cache.get(&class).is_some() || self.home().await?.is_some_and(|home| home.id == class) {
            return Ok(true);
        }
        let done = self.session.send(reference_type::Status { class }).await?.is_initialized();
        if done {
            cache.put(class, ());
        }
        Ok(done)
    }

    /// JDWP reads and calls static members without running the class's initialiser.
    pub async fn initialize(&mut self, class: &ClassInfo) -> Eval<()> {
        if self.is_initialized(class.id).await? {
            return Ok(());
        }
        self.require_thread(&format!("Initialising {}", class.name))?;
        match Box::pin(self.for_name(&class.name, true, class.loader)).await? {
            Ok(_) => Ok(()),
            Err(exception) => Err(self.threw(exception).await),
        }
    }

    /// A type and its supertypes, nearest first. Empty for a primitive, and for a class that cannot be loaded.
    pub async fn views(&mut self, ty: &Type) -> Eval<Vec<View>> {
        let (class, arguments) = match ty {
            Type::Class(name, arguments) if self.known.contains_key(name) => {
                (self.known.get(name).cloned(), &arguments[..])
            }
            Type::Class(_, arguments) => {
                let loader = self.loader().await?;
                (Box::pin(self.load(ty, loader)).await?, &arguments[..])
            }
            Type::Array(_) => (self.boot_class(OBJECT).await?, &[][..]),
            _ => return Ok(Vec::new()),
        };
        let Some(class) = class else { return Ok(Vec::new()) };
        self.views_of(&class, arguments).await
    }

    pub async fn views_of(&mut self, class: &ClassInfo, arguments: &[Type]) -> Eval<Vec<View>> {
        let mut supertypes = self.session.supertypes(class.id).await?;
        if class.modifiers & modifier::INTERFACE != 0 {
            supertypes.push(self.core_class(OBJECT).await?);
        }
        self.known.extend(supertypes.iter().map(|class| (class.name.clone(), class.clone())));
        for class in &mut supertypes {
            *class = self.session.with_added(class.clone()).await?;
        }
        Ok(generics::views(supertypes, arguments))
    }

    /// The views of an operand's static type. They come from its object, where there is one, so that a member found
    /// in them is one that the object has.
    pub async fn receiver_views(&mut self, receiver: &Operand) -> Eval<Vec<View>> {
        let (Some(object), Type::Class(name, arguments)) = (receiver.object(), &receiver.ty) else {
            return self.views(&receiver.ty).await;
        };
        let actual = self.session.class_of(object).await?;
        match self.session.supertypes(actual.id).await?.into_iter().find(|class| class.name == *name) {
            Some(class) => self.views_of(&class, arguments).await,
            None if ARRAY_SUPERTYPES.contains(&name.as_str()) => self.views(&Type::class(OBJECT)).await,
            None => Err(bad_cast(&actual.name, name)),
        }
    }

    /// A value with its own class as its type.
    pub async fn as_it_is(&mut self, value: Value) -> Eval<Operand> {
        let Some(object) = value.object() else { return Ok(Operand::plain(value)) };
        let class = self.session.class_of(object).await?;
        self.known.insert(class.name.clone(), class.clone());
        Ok(Operand::new(generics::erased(&class.signature), value))
    }

    /// For a receiver whose static type lacks a member. None when its class can have no other members.
    pub async fn narrowed(&mut self, receiver: &Operand, views: &[View]) -> Eval<Option<Operand>> {
        let is_final = views.first().is_some_and(|view| view.class.modifiers & modifier::FINAL != 0);
        if is_final || !matches!(receiver.ty, Type::Class(..)) {
            return Ok(None);
        }
        match receiver.value() {
            _ if self.dry => Err(Fault::Untyped),
            Some(value) => self.as_it_is(value).await.map(Some),
            None => Ok(Some(receiver.clone().seen_as(Type::class(STRING)))),
        }
    }

    /// Type arguments are not compared.
    pub async fn is_subtype(&mut self, from: &Type, to: &Type) -> Eval<bool> {
        Ok(match elements(from, to) {
            (Type::Null, to) => to.is_reference(),
            (Type::Primitive(a), Type::Primitive(b)) => a == b,
            (Type::Array(_), Type::Class(name, _)) => ARRAY_SUPERTYPES.contains(&name.as_str()),
            (from @ Type::Class(a, _), Type::Class(b, _)) => {
                a == b || b == OBJECT || self.views(from).await?.iter().any(|view| view.class.name == *b)
            }
            _ => false,
        })
    }

    /// Whether an object is an instance of what `loader` means by `wanted`.
    pub async fn is_instance(&mut self, object: ObjectId, wanted: &Type, loader: ObjectId) -> Eval<bool> {
        if wanted.is_class(OBJECT) {
            return Ok(true);
        }
        let actual = self.session.class_of(object).await?;
        let actual_type = generics::erased(&actual.signature);
        let (from, to) = elements(&actual_type, wanted);
        let (Type::Class(own_name, _), Type::Class(name, _)) = (from, to) else {
            return self.is_subtype(from, to).await;
        };
        // An array class has the loader of its elements' class.
        let defining = if own_name == name || name == OBJECT {
            Some(if name == OBJECT { ObjectId::NULL } else { actual.loader })
        } else {
            let is_array = matches!(actual_type, Type::Array(_));
            let class = if is_array { Box::pin(self.load(from, actual.loader)).await? } else { Some(actual) };
            let Some(class) = class else { return Ok(false) };
            self.session.supertypes(class.id).await?.iter().find(|it| it.name == *name).map(|it| it.loader)
        };
        Ok(match defining {
            None => false,
            Some(defining) if defining == loader || name.starts_with("java.") || name == OBJECT => true,
            Some(defining) => Box::pin(self.load(to, loader)).await?.is_some_and(|class| class.loader == defining),
        })
    }

    /// JDWP checks no types, and an object in a place of another type can crash the JVM.
    pub async fn require_instance(&mut self, value: Value, wanted: &Type, loader: ObjectId) -> Eval<()> {
        let Some(object) = value.object() else { return Ok(()) };
        if self.is_instance(object, wanted, loader).await? {
            return Ok(());
        }
        let name = &self.session.class_of(object).await?.name;
        let is_namesake = generics::erased(&wanted.descriptor()).to_string() == *name;
        Err(bad_cast(name, format!("{wanted}{}", if is_namesake { " of another class loader" } else { "" })))
    }
}
