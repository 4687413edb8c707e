//! The classes that names stand for in the frame's source file, and who may see which members.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use hotproof_java::syntax::{Outline, TypeName};
use hotproof_java::types::{Primitive, Type};
use hotproof_jdwp::commands::reference_type;
use hotproof_jdwp::{ClassId, ObjectKind, Value};

use super::cache::Bounded;
use super::classes::CLASS;
use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, problem};
use super::generics::UNKNOWN;
use super::operand::Operand;
use crate::error::unless_gone;
use crate::mirror::{ClassInfo, modifier};

const PUBLIC: u32 = 0x0001;
const PROTECTED: u32 = 0x0004;
/// javac numbers the local classes of one name within a class from 1.
const MAX_LOCAL_NAMESAKES: usize = 3;
/// Looked in last, as the compiler does, since people expect `List.of(1)` to work in any file.
const UNIMPORTED: [&str; 5] = ["java.util", "java.util.stream", "java.util.function", "java.math", "java.time"];

pub struct FileScope {
    /// A swap replaces this, and may have changed the imports.
    class: Arc<ClassInfo>,
    outline: Outline,
    resolved: Bounded<String, ClassId>,
}

pub fn looks_like_class(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_lowercase() || c == '$')
}

fn package(class: &ClassInfo) -> &str {
    class.name.rsplit_once('.').map_or("", |(package, _)| package)
}

pub fn is_inherited(modifiers: u32, owner: &ClassInfo, heir: &ClassInfo) -> bool {
    let in_package = modifiers & modifier::PRIVATE == 0 && package(owner) == package(heir);
    owner.id == heir.id || modifiers & (PUBLIC | PROTECTED) != 0 || in_package
}

/// Whether javac would let code in `user` use a member. Protected ones count as open to all.
pub fn is_accessible(modifiers: u32, owner: &ClassInfo, user: &ClassInfo) -> bool {
    is_inherited(modifiers, owner, user) || owner.name.split('$').next() == user.name.split('$').next()
}

impl Evaluator<'_> {
    async fn file_scope(&mut self) -> Eval<Option<Arc<FileScope>>> {
        let Some(class) = self.home().await? else { return Ok(None) };
        let scopes = &self.session.evaluations.scopes;
        if let Some(scope) = scopes.get(&class.id).filter(|scope| Arc::ptr_eq(&scope.class, &class)) {
            return Ok(Some(scope));
        }
        let source = self.context.sources.of_class(&class.name, class.source_file.as_deref()).await;
        let outline = source.map(|source| Outline::of(&source.text)).unwrap_or_default();
        let scope = Arc::new(FileScope { class: class.clone(), outline, resolved: Bounded::default() });
        scopes.put(class.id, scope.clone());
        Ok(Some(scope))
    }

    /// The classes from which the file may import a static member of this name.
    pub async fn static_imports(&mut self, name: &str) -> Eval<Vec<Arc<ClassInfo>>> {
        let (Some(scope), mut classes) = (self.file_scope().await?, Vec::new()) else { return Ok(Vec::new()) };
        for wanted in [name, "*"] {
            for import in scope.outline.imports.iter().filter(|it| it.is_static && it.name == wanted) {
                classes.extend(self.canonical_class(&import.from).await?);
            }
        }
        Ok(classes)
    }

    pub async fn binary_class(&mut self, name: &str) -> Eval<Option<Arc<ClassInfo>>> {
        let loader = self.loader().await?;
        Box::pin(self.load(&Type::class(name), loader)).await
    }

    /// `a.b.Outer.Inner`, where the first part with a capital is taken for the top-level class.
    async fn canonical_class(&mut self, name: &str) -> Eval<Option<Arc<ClassInfo>>> {
        self.binary_class(&binary_name(name)).await
    }

    pub async fn member_class(&mut self, outer: &ClassInfo, name: &str) -> Eval<Option<Arc<ClassInfo>>> {
        let supertypes = self.session.supertypes(outer.id).await?;
        let member = |owner: &ClassInfo| Type::class(&format!("{}${name}", owner.name));
        for owner in &supertypes {
            if let Some(class) = Box::pin(self.find(&member(owner), owner.loader)).await? {
                return Ok(Some(class));
            }
        }
        for owner in supertypes.iter().filter(|_| looks_like_class(name)) {
            if let Some(class) = Box::pin(self.load(&member(owner), owner.loader)).await? {
                return Ok(Some(class));
            }
        }
        Ok(None)
    }

    pub async fn simple_class(&mut self, name: &str) -> Eval<Option<Arc<ClassInfo>>> {
        let scope = self.file_scope().await?;
        if let Some(id) = scope.as_ref().and_then(|scope| scope.resolved.get(&name.to_owned()))
            && let Some(class) = unless_gone(self.session.class(id).await)?
        {
            return Ok(Some(class));
        }
        let (candidates, loader) = (Box::pin(self.candidates(name, scope.as_deref())).await?, self.loader().await?);
        let mut found = None;
        // Asking a loader for what it lacks is slow and throws, so guesses are first looked for among loaded classes.
        let first = candidates.iter().map(|(name, is_likely)| (name, *is_likely));
        let guesses = candidates.iter().filter(|it| !it.1 && looks_like_class(name)).map(|it| (&it.0, true));
        for (name, load) in first.chain(guesses).collect::<Vec<_>>() {
            found = if load {
                self.binary_class(name).await?
            } else {
                Box::pin(self.find(&Type::class(name), loader)).await?
            };
            if found.is_some() {
                break;
            }
        }
        for package in UNIMPORTED.iter().filter(|_| looks_like_class(name)) {
            if found.is_none() && self.can_invoke() {
                found = self.binary_class(&format!("{package}.{name}")).await?;
            }
        }
        // A thread that cannot load may have passed over the class that is meant.
        if let (Some(scope), Some(class), true) = (scope, &found, self.can_invoke()) {
            scope.resolved.put(name.to_owned(), class.id);
        }
        Ok(found)
    }

    /// The binary names that a simple name may stand for, in javac's order, each with whether the sources declare it.
    async fn candidates(&mut self, name: &str, scope: Option<&FileScope>) -> Eval<Vec<(String, bool)>> {
        let in_java_lang = (format!("java.lang.{name}"), false);
        let Some(FileScope { class: home, outline, .. }) = scope else {
            return Ok(vec![(name.to_owned(), false), in_java_lang]);
        };
        let (mut all, in_file) = (Vec::new(), outline.classes.iter().any(|it| it == name));
        let own = if package(home).is_empty() { name.to_owned() } else { format!("{}.{name}", package(home)) };
        let in_project = self.context.sources.classes_like(name).await.contains(&own);
        for class in self.enclosing().await? {
            if class.name.rsplit(['.', '$']).next().map(|it| it.trim_start_matches(char::is_numeric)) == Some(name) {
                all.push((class.name.clone(), true));
            }
            for owner in self.session.supertypes(class.id).await?.iter().filter(|it| it.name != "java.lang.Object") {
                all.push((format!("{}${name}", owner.name), in_file && !in_project && owner.id == class.id));
            }
            let numbers = (1..=MAX_LOCAL_NAMESAKES).filter(|_| in_file);
            all.extend(numbers.map(|number| (format!("{}${number}{name}", class.name), false)));
        }
        let imported = |wanted: &str| {
            let imports = outline.imports.iter().filter(|it| it.name == wanted);
            imports.map(|it| (binary_name(&format!("{}.{name}", it.from)), wanted != "*")).collect::<Vec<_>>()
        };
        all.extend(imported(name));
        all.push((own, in_project));
        all.push(in_java_lang);
        all.extend(imported("*"));
        Ok(all)
    }

    pub async fn no_class(&mut self, name: &str) -> Fault {
        let simple = name.rsplit('.').next().unwrap_or(name);
        let mut message = format!("There is no {}class {name} here.", if self.can_invoke() { "" } else { "loaded " });
        let similar = self.context.sources.classes_like(simple).await;
        if !similar.is_empty() {
            message += &format!(" Did you mean {}?", similar.join(", "));
        }
        problem(message).hint("A class that the source file does not import needs its package.")
    }

    pub async fn resolve_class(&mut self, name: &str) -> Eval<Arc<ClassInfo>> {
        let (first, members) = name.split_once('.').unwrap_or((name, ""));
        let mut found =
            if members.is_empty() || looks_like_class(first) { self.simple_class(first).await? } else { None };
        for member in members.split_terminator('.') {
            let Some(outer) = found else { break };
            found = self.member_class(&outer, member).await?;
        }
        if found.is_none() && !members.is_empty() {
            found = self.canonical_class(name).await?;
        }
        let Some(class) = found else { return Err(self.no_class(name).await) };
        self.known.insert(class.name.clone(), class.clone());
        Ok(class)
    }

    pub fn resolve_type<'e>(&'e mut self, written: &'e TypeName) -> BoxFuture<'e, Eval<Type>> {
        Box::pin(async move {
            let element = if let Some(primitive) = Primitive::named(&written.name) {
                Type::Primitive(primitive)
            } else if written.name == "void" {
                return Err(problem("No value has the type void.").at(written.at));
            } else if let Some(bound) = self.site().await?.and_then(|site| site.type_variables().remove(&written.name))
            {
                if bound == UNKNOWN { Type::class(hotproof_java::types::OBJECT) } else { bound }
            } else {
                let class = self.resolve_class(&written.name).await.map_err(|fault| fault.at(written.at))?;
                let mut arguments = Vec::new();
                for argument in written.arguments.iter().flatten() {
                    arguments.push(self.resolve_type(argument).await?);
                }
                Type::Class(class.name.clone(), arguments)
            };
            Ok((0..written.dimensions).fold(element, |element, _| Type::Array(Box::new(element))))
        })
    }

    pub async fn class_literal(&mut self, written: &TypeName) -> Eval<Operand> {
        let is_void = written.name == "void" && written.dimensions == 0;
        let named = if is_void { Type::Void } else { self.resolve_type(written).await? };
        let boxed = if is_void { Type::class("java.lang.Void") } else { named.clone().boxed() };
        let ty = Type::Class(CLASS.to_owned(), vec![boxed.clone()]);
        if self.dry {
            return Ok(Operand::typed(ty));
        }
        let class = self.class_of_type(&boxed).await?;
        if let Some(field) = class.field("TYPE").filter(|_| !named.is_reference()) {
            self.initialize(&class).await?;
            return Ok(Operand::new(ty, self.static_value(&class, field).await?));
        }
        let object = self.session.send(reference_type::ClassObject { class: class.id }).await?;
        Ok(Operand::new(ty, Value::Object(ObjectKind::Class, object)))
    }

    /// The class or array class that a type means in this frame.
    pub async fn class_of_type(&mut self, ty: &Type) -> Eval<Arc<ClassInfo>> {
        let mut element = ty;
        while let Type::Array(inner) = element {
            element = inner;
        }
        let loader = match self.views(element).await?.first() {
            Some(view) => view.class.loader,
            None => self.loader().await?,
        };
        match Box::pin(self.load(ty, loader)).await? {
            Some(class) => Ok(class),
            None => self.require_thread(&format!("Loading {ty}")).and(Err(problem(format!("{ty} cannot be loaded.")))),
        }
    }
}

fn binary_name(canonical: &str) -> String {
    let mut in_class = false;
    let part = |part: &str| {
        let separator = if in_class { '$' } else { '.' };
        in_class |= looks_like_class(part);
        format!("{separator}{part}")
    };
    canonical.split('.').map(part).collect::<String>()[1..].to_owned()
}
