//! The frame that an expression runs in: its locals, `this`, and the classes and instances around it.

use std::sync::Arc;

use hotproof_java::syntax::TypeName;
use hotproof_java::types::Type;
use hotproof_jdwp::commands::{Frame, stack_frame};
use hotproof_jdwp::{Location, ObjectId, ThreadId, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, problem};
use super::generics::{self, Bindings};
use super::operand::Operand;
use crate::inspect;
use crate::mirror::{ClassInfo, Field, Local, modifier};

pub struct Site {
    pub location: Location,
    pub class: Arc<ClassInfo>,
    pub locals: Vec<Local>,
    /// Why there may be locals that cannot be seen.
    pub hidden: Option<&'static str>,
}

impl Site {
    /// The type variables of the method and its class, each standing for its bound.
    pub fn type_variables(&self) -> Bindings {
        generics::bounds(&self.class, self.class.method(self.location.method))
    }

    /// The class file gives only raw types to a lambda's parameters and to captured variables.
    pub fn has_declared_types(&self) -> bool {
        self.class.method(self.location.method).is_some_and(|method| !method.name.starts_with("lambda$"))
            && !self.class.fields.iter().any(|field| field.name.starts_with("val$"))
    }

    fn is_static(&self) -> bool {
        self.class.method(self.location.method).is_some_and(|method| method.modifiers & modifier::STATIC != 0)
    }
}

/// The field in which javac keeps an inner class's outer instance.
fn outer_field(class: &ClassInfo) -> Option<&Field> {
    class.fields.iter().find(|field| field.name.starts_with("this$"))
}

impl Evaluator<'_> {
    /// None when there is no frame.
    pub async fn site(&mut self) -> Eval<Option<Arc<Site>>> {
        if self.site.is_none()
            && let Some((lease, index)) = &self.context.frame
        {
            self.open(self.session.frame(lease.thread(), *index).await?).await?;
        }
        Ok(self.site.clone())
    }

    pub(super) async fn open(&mut self, Frame { id, location }: Frame) -> Eval<()> {
        let (class, (locals, hidden)) =
            (self.session.class(location.class).await?, self.session.locals(location).await?);
        let own = self.session.host_of(class).await?;
        let class = self.session.with_added(own.clone()).await?;
        self.known.insert(own.name.clone(), own);
        self.site = Some(Arc::new(Site { location, class, locals, hidden }));
        self.frame_id = Some(id);
        Ok(())
    }

    pub async fn home(&mut self) -> Eval<Option<Arc<ClassInfo>>> {
        Ok(self.site().await?.map(|site| site.class.clone()))
    }

    pub async fn loader(&mut self) -> Eval<ObjectId> {
        Ok(self.home().await?.map_or(ObjectId::NULL, |class| class.loader))
    }

    pub async fn frame(&mut self) -> Eval<(ThreadId, Frame)> {
        let (Some(site), Some((lease, index))) = (self.site().await?, &self.context.frame) else {
            return Err(problem("This needs a frame, and no thread is stopped.").hint("Stop one at a breakpoint."));
        };
        let id = match self.frame_id {
            Some(id) => id,
            None => self.session.frame(lease.thread(), *index).await?.id,
        };
        self.frame_id = Some(id);
        Ok((lease.thread(), Frame { id, location: site.location }))
    }

    pub async fn read_local(&mut self, local: &Local) -> Eval<Value> {
        if let Some(value) = self.slots.get(&local.slot) {
            return Ok(*value);
        }
        let (thread, frame) = self.frame().await?;
        let value = self.session.read_locals(thread, &frame, std::slice::from_ref(local)).await?.pop();
        Ok(*self.slots.entry(local.slot).or_insert(value.unwrap_or(Value::Null)))
    }

    pub async fn write_local(&mut self, local: &Local, value: Value) -> Eval<()> {
        let (thread, frame) = self.frame().await?;
        self.session
            .send(stack_frame::SetValues { thread, frame: frame.id, values: vec![(local.slot, value)] })
            .await?;
        self.slots.insert(local.slot, value);
        Ok(())
    }

    pub async fn this_object(&mut self) -> Eval<Option<ObjectId>> {
        if self.this.is_none() && self.site().await?.is_some_and(|site| !site.is_static()) {
            let (thread, frame) = self.frame().await?;
            self.this = Some(self.session.this(thread, &frame).await?);
        }
        Ok(self.this.and_then(Value::object))
    }

    /// The class in whose source this one stands.
    pub async fn outer_class(&mut self, class: &ClassInfo) -> Eval<Option<Arc<ClassInfo>>> {
        let mut name = class.name.as_str();
        while let Some((outer, _)) = name.rsplit_once('$') {
            if let Some(outer) = self.load(&Type::class(outer), class.loader).await? {
                return Ok(Some(outer));
            }
            name = outer;
        }
        Ok(None)
    }

    /// The frame's class, and then those around it.
    pub async fn enclosing(&mut self) -> Eval<Vec<Arc<ClassInfo>>> {
        let (mut classes, mut next) = (Vec::new(), self.home().await?);
        while let Some(class) = next {
            next = self.outer_class(&class).await?;
            classes.push(class);
        }
        Ok(classes)
    }

    /// `Outer.this`, for the frame's class or one around it. `purpose` names what needs it.
    pub async fn instance_of_enclosing(&mut self, wanted: &ClassInfo, purpose: &str) -> Eval<Operand> {
        let lacking = |why: &str| problem(format!("{purpose} needs an instance of {}, but {why}.", wanted.name));
        let Some(mut class) = self.home().await? else { return Err(lacking("no thread is stopped")) };
        let mut object = self.this_object().await?.ok_or_else(|| {
            lacking("this frame has none").hint("A static method has no this, nor has a lambda that does not use it.")
        })?;
        while class.id != wanted.id {
            let unkept = || lacking(&format!("{} keeps none", class.name));
            let field = outer_field(&class).ok_or_else(unkept)?;
            object = inspect::read_field(self.session, object, field.id).await?.object().ok_or_else(unkept)?;
            let lineage = self.session.lineage(self.session.class_of(object).await?.id).await?;
            class = lineage.into_iter().find(|it| it.signature == field.signature).ok_or_else(unkept)?;
        }
        self.known.insert(class.name.clone(), class);
        let ty = generics::own_type(wanted);
        Ok(if self.dry { Operand::typed(ty) } else { Operand::new(ty, object.into()) })
    }

    pub async fn qualified_this(&mut self, class: Option<&TypeName>) -> Eval<Operand> {
        let wanted = match class {
            Some(class) => self.resolve_class(&class.name).await?,
            None => self.home().await?.ok_or_else(|| problem("There is no this, because no thread is stopped."))?,
        };
        if class.is_some() && !self.enclosing().await?.iter().any(|it| it.id == wanted.id) {
            return Err(problem(format!("{} is not a class around this code.", wanted.name)));
        }
        self.instance_of_enclosing(&wanted, "this").await
    }

    /// `this`, with the type of its superclass.
    pub async fn super_instance(&mut self) -> Eval<Operand> {
        let this = self.qualified_this(None).await?;
        let parent =
            self.views(&this.ty).await?.into_iter().nth(1).ok_or_else(|| problem("There is no superclass."))?;
        Ok(this.seen_as(parent.ty()))
    }
}
