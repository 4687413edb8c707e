//! Method calls and `new`.

use std::sync::Arc;

use hotproof_java::syntax::{Expr, Kind, TypeName};
use hotproof_java::types::{OBJECT, Type};
use hotproof_jdwp::Value;

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, if_typed, missing, null_pointer, problem};
use super::generics::View;
use super::invoke::Dispatch;
use super::names::Meaning;
use super::operand::Operand;
use super::overloads::{Candidate, Phase, candidates};
use super::places::is_static;
use super::scope::is_inherited;
use crate::mirror::{ClassInfo, modifier};

/// What an instance method would be called on.
enum Receiver {
    Value(Operand),
    Super(Operand),
    /// The instance of a class around the code.
    Enclosing(Arc<ClassInfo>),
    None,
}

fn no_method(message: String, views: &[View], name: &str) -> Fault {
    missing(message, name, views.iter().flat_map(|view| &view.class.methods).map(|method| method.name.as_str()))
}

fn methods_of(owner: impl std::fmt::Display, views: &[View], name: &str) -> Eval<Vec<Candidate>> {
    let found = candidates(views, name);
    if found.is_empty() { Err(no_method(format!("{owner} has no method {name}."), views, name)) } else { Ok(found) }
}

fn is_overloaded(methods: &[Candidate], count: usize) -> bool {
    let takes =
        |it: &&Candidate| [Phase::Strict, Phase::Varargs].iter().any(|phase| it.expects(count, *phase).is_some());
    methods.iter().filter(takes).count() > 1
}

impl Evaluator<'_> {
    pub async fn method_call(&mut self, target: Option<&Expr>, name: &str, arguments: &[Expr]) -> Eval<Operand> {
        let found = match target {
            None => Box::pin(self.methods_in_scope(name)).await,
            Some(target) if *target.kind == Kind::Super => Box::pin(self.super_methods(name)).await,
            Some(target) => match self.meaning(target).await {
                Ok(meaning) => Box::pin(self.methods_after(target, meaning, name)).await,
                Err(fault) => Err(fault),
            },
        };
        let (found, operands) = (if_typed(found)?, if_typed(self.operands(arguments).await)?);
        let (receiver, methods) = found.ok_or(Fault::Untyped)?;
        self.guesses_overload |= operands.is_none() && is_overloaded(&methods, arguments.len());
        Box::pin(self.call_one_of(receiver, &methods, operands.ok_or(Fault::Untyped)?)).await
    }

    async fn super_methods(&mut self, name: &str) -> Eval<(Receiver, Vec<Candidate>)> {
        let parent = self.super_instance().await?;
        let views = self.receiver_views(&parent).await?;
        let methods = methods_of(&parent.ty, &views, name)?;
        Ok((Receiver::Super(parent), methods))
    }

    async fn methods_after(&mut self, target: &Expr, meaning: Meaning, name: &str) -> Eval<(Receiver, Vec<Candidate>)> {
        let mut receiver = match meaning {
            Meaning::Package(_) => return Err(self.unknown(target).await),
            Meaning::Class(class) => {
                return Ok((Receiver::None, methods_of(&class.name, &self.views_of(&class, &[]).await?, name)?));
            }
            Meaning::Place(place) => self.read(&place).await.map_err(|fault| fault.at(target.at))?,
        };
        if !receiver.ty.is_reference() {
            return Err(problem(format!("A value of type {} has no methods.", receiver.ty)));
        }
        let mut views = self.receiver_views(&receiver).await?;
        if !views.iter().any(|view| view.class.methods.iter().any(|it| it.name == name)) {
            if let Some(narrowed) = self.narrowed(&receiver, &views).await? {
                views = self.receiver_views(&narrowed).await?;
                receiver = narrowed;
            }
            if receiver.is_null() {
                return Err(null_pointer(&format!("call {name}")));
            }
        }
        let methods = methods_of(&receiver.ty, &views, name)?;
        Ok((Receiver::Value(receiver), methods))
    }

    /// First what javac would find, and then what only access modifiers or the class of `this` kept from it.
    async fn methods_in_scope(&mut self, name: &str) -> Eval<(Receiver, Vec<Candidate>)> {
        let (mut next, mut seen, mut uninherited) = (self.home().await?, Vec::new(), None);
        while let Some(class) = next {
            let views = self.own_views(&class).await?;
            let found = candidates(&views, name);
            if found.iter().any(|it| is_inherited(it.method.modifiers, &it.class, &class)) {
                return Ok((Receiver::Enclosing(class), found));
            }
            next = self.outer_class(&class).await?;
            uninherited = uninherited.or((!found.is_empty()).then_some((Receiver::Enclosing(class), found)));
            seen.extend(views);
        }
        let mut imported = Vec::new();
        for class in self.static_imports(name).await? {
            let views = self.views_of(&class, &[]).await?;
            imported.extend(candidates(&views, name).into_iter().filter(|it| is_static(it.method.modifiers)));
            seen.extend(views);
        }
        if !imported.is_empty() {
            return Ok((Receiver::None, imported));
        }
        if let Some(found) = uninherited {
            return Ok(found);
        }
        if let Some(this) = self.this_object().await? {
            let this = self.as_it_is(this.into()).await?;
            let found = candidates(&self.receiver_views(&this).await?, name);
            if !found.is_empty() {
                return Ok((Receiver::Value(this), found));
            }
        }
        Err(no_method(format!("There is no method {name} here."), &seen, name))
    }

    async fn call_one_of(
        &mut self,
        receiver: Receiver,
        methods: &[Candidate],
        arguments: Vec<Operand>,
    ) -> Eval<Operand> {
        let (chosen, phase) = self.choose(methods, &arguments).await?;
        let (name, is_super) = (&chosen.method.name, matches!(receiver, Receiver::Super(_)));
        let instance = match receiver {
            _ if chosen.has(modifier::STATIC) => None,
            _ if is_super && chosen.has(modifier::ABSTRACT) => {
                return Err(problem(format!("{} is abstract in the superclass.", chosen.describe())));
            }
            Receiver::Value(instance) | Receiver::Super(instance) => Some(instance),
            Receiver::Enclosing(class) => {
                Some(self.instance_of_enclosing(&class, &format!("The method {name}")).await?)
            }
            Receiver::None => {
                return Err(problem(format!("{} is not static, so it needs an instance.", chosen.describe())));
            }
        };
        let ty = match &instance {
            Some(array @ Operand { ty: Type::Array(_), .. }) if name == "clone" => Some(array.ty.clone()),
            _ => self.result_type(&chosen, phase, &arguments).await?,
        };
        if self.dry {
            return ty.map(Operand::typed).ok_or(Fault::Untyped);
        }
        if let Some(instance) = &instance {
            if instance.is_null() {
                return Err(null_pointer(&format!("call {name}")));
            }
            if let Some(value) = self.string_method(instance, name, &arguments).await? {
                return Ok(Operand::plain(value));
            }
        }
        self.require_thread(&format!("Calling {name}"))?;
        let object = match &instance {
            Some(instance) => self.in_target(instance).await?.object(),
            None => None,
        };
        let how = match object {
            None => Dispatch::Static,
            Some(object) if is_super || chosen.has(modifier::PRIVATE) => Dispatch::Exact(object),
            Some(object) => Dispatch::Virtual(object),
        };
        let value = Box::pin(self.run_method(&chosen, phase, how, arguments)).await?;
        self.with_type(ty, value).await
    }

    async fn run_method(
        &mut self,
        chosen: &Candidate,
        phase: Phase,
        how: Dispatch,
        given: Vec<Operand>,
    ) -> Eval<Value> {
        let class = &chosen.class;
        let fixed = chosen.parameters.len() - usize::from(phase == Phase::Varargs);
        let array = Self::varargs_type(chosen, &given[fixed..]).filter(|_| phase == Phase::Varargs);
        let (expected, mut values) = (chosen.expects(given.len(), phase).unwrap_or_default(), Vec::new());
        for (argument, ty) in given.into_iter().zip(&expected) {
            let argument = self.convert(argument, ty).await?;
            values.push(self.in_target(&argument).await?);
        }
        if let Some(array) = array {
            let rest = values.split_off(fixed);
            values.push(self.array_of(&array, &rest).await?);
        }
        for (value, erased) in values.iter().zip(&chosen.erased.parameters) {
            self.require_storable(*value, erased, class.loader).await?;
        }
        match how {
            Dispatch::Static | Dispatch::New => self.initialize(class).await?,
            Dispatch::Virtual(object) | Dispatch::Exact(object) => {
                self.require_instance(object.into(), &Type::class(&class.name), class.loader).await?;
            }
        }
        self.prepare_for_cancel().await?;
        if chosen.has(modifier::ADDED) {
            return Box::pin(self.call_added(class, &chosen.method, how, values)).await;
        }
        self.call(class, chosen.method.id, how, values).await
    }

    pub async fn construct(&mut self, written: &TypeName, arguments: &[Expr]) -> Eval<Operand> {
        let ty = self.resolve_type(written).await?;
        match if_typed(self.operands(arguments).await)? {
            Some(arguments) => Box::pin(self.instantiate(ty, arguments)).await,
            None => {
                let views = self.views(&ty).await?;
                let constructors = candidates(&views[..views.len().min(1)], "<init>");
                self.guesses_overload |= is_overloaded(&constructors, arguments.len());
                Ok(Operand::typed(ty))
            }
        }
    }

    async fn instantiate(&mut self, ty: Type, mut arguments: Vec<Operand>) -> Eval<Operand> {
        let views = self.views(&ty).await?;
        let is_enum = views.iter().any(|view| view.class.name == "java.lang.Enum");
        let is_concrete = |view: &&View| view.class.modifiers & (modifier::ABSTRACT | modifier::INTERFACE) == 0;
        let Some(view) = views.first().filter(is_concrete).filter(|_| !is_enum) else {
            return Err(problem(format!("new cannot make a {ty}: it takes a class that is not abstract and no enum.")));
        };
        let constructors = candidates(&views[..1], "<init>");
        if let Some(outer) = self.outer_argument(&view.class, &constructors).await? {
            arguments.insert(0, outer);
        }
        for name in view.class.fields.iter().filter_map(|it| it.name.strip_prefix("val$")).collect::<Vec<_>>() {
            let lacking = || problem(format!("{ty} captures the variable {name}, which cannot be seen here."));
            let place = self.variable(name).await?.ok_or_else(lacking)?;
            arguments.push(self.read(&place).await?);
        }
        let (chosen, phase) = self.choose(&constructors, &arguments).await?;
        if self.dry {
            return Ok(Operand::typed(ty));
        }
        self.require_thread(&format!("Making a {ty}"))?;
        Ok(Operand::new(ty, Box::pin(self.run_method(&chosen, phase, Dispatch::New, arguments)).await?))
    }

    /// An inner class is known by its constructors, since newer compilers drop the field of an unused outer instance.
    async fn outer_argument(&mut self, class: &ClassInfo, constructors: &[Candidate]) -> Eval<Option<Operand>> {
        let outer = class.name.rsplit_once('$').map_or(OBJECT, |(outer, _)| outer);
        let takes_outer = |it: &Candidate| it.erased.parameters.first().is_some_and(|first| first.is_class(outer));
        if outer == OBJECT || is_static(class.modifiers) || !constructors.iter().all(takes_outer) {
            return Ok(None);
        }
        let purpose = format!("The inner class {}", class.name);
        for around in self.enclosing().await? {
            if self.session.lineage(around.id).await?.iter().any(|it| it.name == outer) {
                return self.instance_of_enclosing(&around, &purpose).await.map(Some);
            }
        }
        Err(problem(format!("{purpose} needs an instance of {outer} around this code.")))
    }
}
