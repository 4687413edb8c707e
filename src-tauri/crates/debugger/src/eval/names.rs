//! What a name means: a variable, a field, a class or the start of a package.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use hotproof_java::syntax::{Expr, Kind};
use hotproof_java::types::{Primitive, Type};
use hotproof_jdwp::{ObjectId, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, bad_cast, if_typed, missing, null_pointer, problem};
use super::generics::{self, View};
use super::operand::Operand;
use super::places::{Place, Slot, is_static};
use super::scope::{is_inherited, looks_like_class};
use crate::error::unless_gone;
use crate::mirror::{ClassInfo, Field, Local};

const INT: Type = Type::Primitive(Primitive::Int);

pub enum Meaning {
    Place(Box<Place>),
    Class(Arc<ClassInfo>),
    /// Nothing, unless a class follows.
    Package(String),
}

impl From<Place> for Meaning {
    fn from(place: Place) -> Meaning {
        Meaning::Place(Box::new(place))
    }
}

fn fields(views: &[View]) -> impl Iterator<Item = (&View, &Field)> {
    views.iter().flat_map(|view| view.class.fields.iter().map(move |field| (view, field)))
}

/// A field that is inherited goes before a nearer one that is not.
fn field_in<'v>(views: &'v [View], name: &str) -> Option<(&'v View, &'v Field)> {
    inherited_field(views, name).or_else(|| fields(views).find(|(_, field)| field.name == name))
}

fn inherited_field<'v>(views: &'v [View], name: &str) -> Option<(&'v View, &'v Field)> {
    fields(views)
        .find(|(view, field)| field.name == name && is_inherited(field.modifiers, &view.class, &views[0].class))
}

fn no_field(ty: impl std::fmt::Display, views: &[View], name: &str) -> Fault {
    let fault = missing(format!("{ty} has no field {name}."), name, fields(views).map(|(_, it)| it.name.as_str()));
    let is_method = views.iter().any(|view| view.class.methods.iter().any(|it| it.name == name));
    if is_method { fault.hint(format!("It has a method of that name: write {name}().")) } else { fault }
}

impl Evaluator<'_> {
    pub async fn place(&mut self, expr: &Expr) -> Eval<Place> {
        match self.meaning(expr).await? {
            Meaning::Place(place) => Ok(*place),
            Meaning::Class(class) => Err(problem(format!("{} is a class, not a value.", class.name))
                .hint("Name one of its static members, or add .class.")),
            Meaning::Package(_) => Err(Box::pin(self.unknown(expr)).await),
        }
    }

    pub fn meaning<'e>(&'e mut self, expr: &'e Expr) -> BoxFuture<'e, Eval<Meaning>> {
        Box::pin(async move {
            let meaning = match &*expr.kind {
                Kind::Name(name) => Box::pin(self.simple_name(name)).await,
                Kind::Select(from, name) if *from.kind == Kind::Super => Box::pin(self.super_field(name)).await,
                Kind::Select(from, name) => match self.meaning(from).await {
                    Ok(from) => Box::pin(self.select(from, name)).await,
                    failed => failed,
                },
                Kind::Index(array, index) => Box::pin(self.element(array, index)).await.map(Meaning::from),
                _ => self.operand(expr).await.map(|operand| Place::fixed(operand).into()),
            };
            meaning.map_err(|fault| fault.at(expr.at))
        })
    }

    async fn simple_name(&mut self, name: &str) -> Eval<Meaning> {
        if let Some(place) = self.variable(name).await? {
            return Ok(place.into());
        }
        let class = if looks_like_class(name) { self.simple_class(name).await? } else { None };
        Ok(class.map_or_else(|| Meaning::Package(name.to_owned()), Meaning::Class))
    }

    pub async fn local(&mut self, name: &str) -> Eval<Option<Place>> {
        let Some(site) = self.site().await? else { return Ok(None) };
        Ok(site.locals.iter().rfind(|local| local.name == name).map(|local: &Local| Place {
            slot: Slot::Local(local.clone()),
            ty: generics::declared(&local.signature, &local.generic, || site.type_variables()),
            erased: generics::erased(&local.signature),
        }))
    }

    pub async fn variable(&mut self, name: &str) -> Eval<Option<Place>> {
        if let Some(index) = self.declared.iter().rposition(|it| it.name == name) {
            let ty = self.declared[index].ty.clone().ok_or(Fault::Untyped)?;
            return Ok(Some(Place::new(Slot::Declared(index), ty)));
        }
        if let Some(bound) = self.binding(name).await? {
            return Ok(Some(Place::fixed(bound)));
        }
        if let Some(local) = self.local(name).await? {
            return Ok(Some(local));
        }
        if name == "_this" {
            return Ok(Some(Place::fixed(Box::pin(self.qualified_this(None)).await?)));
        }
        Box::pin(self.field_in_scope(name)).await
    }

    async fn binding(&mut self, name: &str) -> Eval<Option<Operand>> {
        let Some(label) = name.strip_prefix('$') else { return Ok(None) };
        if let Some((_, text)) = self.context.texts.iter().find(|it| it.0 == name) {
            return Ok(Some(Operand::literal(&hotproof_java::syntax::Literal::Text(text.encode_utf16().collect()))));
        }
        if let Some(&(_, value)) = self.context.values.iter().find(|it| it.0 == name) {
            // Null here says nothing of the type that the binding has at other hits.
            return if value == Value::Null && self.dry {
                Err(Fault::Untyped)
            } else {
                self.as_it_is(value).await.map(Some)
            };
        }
        let Some(object) = self.session.handles.marks.lock().get(label).map(|mark| mark.object) else {
            return Ok(None);
        };
        let kind = self.session.send(hotproof_jdwp::commands::object::ReferenceType { object });
        if unless_gone(kind.await)?.is_none() {
            return Err(problem(format!("The object marked {name} has been garbage collected.")));
        }
        self.object_as_it_is(object).await.map(Some)
    }

    /// For an id that came without its kind.
    pub async fn object_as_it_is(&mut self, object: ObjectId) -> Eval<Operand> {
        let is_string = self.session.class_of(object).await?.name == hotproof_java::types::STRING;
        let kind = if is_string { hotproof_jdwp::ObjectKind::String } else { hotproof_jdwp::ObjectKind::Plain };
        self.as_it_is(Value::Object(kind, object)).await
    }

    /// First what javac would find, and then what only access modifiers or the class of `this` kept from it.
    async fn field_in_scope(&mut self, name: &str) -> Eval<Option<Place>> {
        let (captured, mut next, mut levels) = (format!("val${name}"), self.home().await?, Vec::new());
        while let Some(class) = next {
            let views = self.own_views(&class).await?;
            let found = inherited_field(&views, name).or_else(|| class.field(&captured).map(|it| (&views[0], it)));
            if let Some((view, field)) = found {
                return self.enclosing_field(&class, view, field).await.map(Some);
            }
            next = self.outer_class(&class).await?;
            levels.push(views);
        }
        for class in self.static_imports(name).await? {
            let views = self.views_of(&class, &[]).await?;
            if let Some((view, field)) = inherited_field(&views, name).filter(|it| is_static(it.1.modifiers)) {
                return Ok(Some(Place::field(None, view, field)));
            }
        }
        for views in &levels {
            if let Some((view, field)) = field_in(views, name) {
                return self.enclosing_field(&views[0].class, view, field).await.map(Some);
            }
        }
        let Some(this) = self.this_object().await? else { return Ok(None) };
        let views = self.views_of(&*self.session.class_of(this).await?, &[]).await?;
        Ok(field_in(&views, name).map(|(view, field)| Place::field(Some(this), view, field)))
    }

    pub async fn own_views(&mut self, class: &ClassInfo) -> Eval<Vec<View>> {
        let arguments = if let Type::Class(_, arguments) = generics::own_type(class) { arguments } else { Vec::new() };
        self.views_of(class, &arguments).await
    }

    async fn enclosing_field(&mut self, class: &ClassInfo, view: &View, field: &Field) -> Eval<Place> {
        if is_static(field.modifiers) {
            return Ok(Place::field(None, view, field));
        }
        let instance = self.instance_of_enclosing(class, &format!("The field {}", field.name)).await?;
        Ok(Place::field(instance.object(), view, field))
    }

    async fn super_field(&mut self, name: &str) -> Eval<Meaning> {
        let parent = self.super_instance().await?;
        let views = self.receiver_views(&parent).await?;
        let (view, field) = field_in(&views, name).ok_or_else(|| no_field(&parent.ty, &views, name))?;
        Ok(Place::field(parent.object(), view, field).into())
    }

    async fn select(&mut self, from: Meaning, name: &str) -> Eval<Meaning> {
        match from {
            Meaning::Place(place) => {
                let owner = self.read(&place).await?;
                self.member(owner, name).await.map(Meaning::from)
            }
            Meaning::Class(class) => {
                let views = self.views_of(&class, &[]).await?;
                match field_in(&views, name) {
                    Some((view, field)) if is_static(field.modifiers) => Ok(Place::field(None, view, field).into()),
                    Some(_) => Err(problem(format!("{}.{name} is not static, so it needs an instance.", class.name))),
                    None => {
                        let member = self.member_class(&class, name).await?;
                        member.map(Meaning::Class).ok_or_else(|| no_field(&class.name, &views, name))
                    }
                }
            }
            Meaning::Package(package) => {
                let whole = format!("{package}.{name}");
                let class = if looks_like_class(name) { self.binary_class(&whole).await? } else { None };
                Ok(class.map_or(Meaning::Package(whole), Meaning::Class))
            }
        }
    }

    pub async fn member(&mut self, mut owner: Operand, name: &str) -> Eval<Place> {
        if !owner.ty.is_reference() {
            return Err(problem(format!("A value of type {} has no fields.", owner.ty)));
        }
        let mut views = self.receiver_views(&owner).await?;
        if field_in(&views, name).is_none()
            && let Some(narrowed) = self.narrowed(&owner, &views).await?
        {
            views = self.receiver_views(&narrowed).await?;
            owner = narrowed;
        }
        if name == "length" && matches!(owner.ty, Type::Array(_)) {
            if self.dry {
                return Ok(Place::fixed(Operand::typed(INT)));
            }
            let array = self.array_in(&owner).await?.ok_or_else(|| null_pointer("read the length of an array"))?;
            return Ok(Place::fixed(Operand::plain(Value::Int(self.session.array_length(array).await? as i32))));
        }
        match field_in(&views, name) {
            Some((view, field)) if self.dry => Ok(Place::field(None, view, field)),
            Some((view, field)) => Ok(Place::field(self.in_target(&owner).await?.object(), view, field)),
            None if owner.is_null() => Err(null_pointer(&format!("read the field {name}"))),
            None => Err(no_field(&owner.ty, &views, name)),
        }
    }

    /// An unchecked cast can have put any object where an array is declared.
    async fn array_in(&mut self, operand: &Operand) -> Eval<Option<ObjectId>> {
        let Some(object) = operand.object() else { return Ok(None) };
        let class = self.session.class_of(object).await?;
        let fits = self.is_instance(object, &operand.ty, class.loader).await?;
        if fits { Ok(Some(object)) } else { Err(bad_cast(&class.name, &operand.ty)) }
    }

    async fn element(&mut self, array: &Expr, index: &Expr) -> Eval<Place> {
        let (array, index) = (if_typed(self.operand(array).await)?, self.eval_as(index, &INT).await?);
        let mut array = array.ok_or(Fault::Untyped)?;
        if array.ty.is_class(hotproof_java::types::OBJECT) {
            array = self.narrowed(&array, &[]).await?.unwrap_or(array);
        }
        let Type::Array(element) = array.ty.clone() else {
            let no_array = problem(format!("{} is not an array.", array.ty)).hint("A list or a map has get.");
            return Err(if array.is_null() && !self.dry { null_pointer("use an array element") } else { no_array });
        };
        let index = if let Some(Value::Int(index)) = index.value() { index } else { 0 };
        Ok(Place::new(Slot::Element(self.array_in(&array).await?, index), *element))
    }

    /// Why a name, or names with dots between them, mean nothing.
    pub async fn unknown(&mut self, expr: &Expr) -> Fault {
        let (whole, mut first) = (expr.dotted().unwrap_or_default(), expr);
        while let Kind::Select(from, _) = &*first.kind {
            first = from;
        }
        let name = whole.split('.').next().unwrap_or_default();
        let class = whole.split('.').position(looks_like_class).filter(|at| *at > 0 && !name.starts_with('$'));
        let fault = match class {
            Some(last) => self.no_class(&whole.split('.').take(last + 1).collect::<Vec<_>>().join(".")).await,
            None => self.no_variable(name).await.unwrap_or_else(|fault| fault),
        };
        fault.at(first.at)
    }

    pub async fn no_variable(&mut self, name: &str) -> Eval<Fault> {
        let mut known: Vec<_> = self.declared.iter().map(|it| it.name.clone()).collect();
        known.extend(self.context.values.iter().map(|it| it.0.to_owned()));
        known.extend(self.context.texts.iter().map(|it| it.0.to_owned()));
        known.extend(self.session.handles.marks.lock().keys().map(|label| format!("${label}")));
        if name.starts_with('$') {
            let fault =
                missing(format!("There is no mark or binding {name} here."), name, known.iter().map(String::as_str));
            return Ok(fault.hint("jdwp_mark_instance gives an object such a name."));
        }
        let site = self.site().await?;
        let locals: Vec<_> = site.iter().flat_map(|site| &site.locals).map(|local| local.name.clone()).collect();
        for class in self.enclosing().await? {
            let views = self.own_views(&class).await?;
            known.extend(fields(&views).map(|(_, field)| field.name.trim_start_matches("val$").to_owned()));
        }
        let mut message = format!("There is no variable or field {name} here.");
        if looks_like_class(name) {
            message = format!(
                "There is no variable, field or {}class {name} here.",
                if self.can_invoke() { "" } else { "loaded " }
            );
            let classes = self.context.sources.classes_like(name).await;
            if !classes.is_empty() {
                message += &format!(" The project has {}.", classes.join(", "));
            }
        }
        let hidden = site.as_ref().and_then(|site| site.hidden);
        message.extend(hidden.map(|why| format!(" {why}")));
        let fault = missing(message, name, known.iter().chain(&locals).map(String::as_str));
        Ok(if locals.is_empty() { fault } else { fault.hint(format!("The locals here are {}.", locals.join(", "))) })
    }
}
