//! Variables, fields and array elements: reading them and writing them.

use std::sync::Arc;

use hotproof_java::syntax::Expr;
use hotproof_java::types::{STRING, Type};
use hotproof_jdwp::commands::{array, class_type, object, reference_type};
use hotproof_jdwp::{ObjectId, Untagged, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, null_pointer, problem, thrown};
use super::generics::{self, View};
use super::numbers;
use super::operand::{Data, Operand};
use crate::inspect;
use crate::mirror::{ClassInfo, Field, Local, modifier};

pub struct Place {
    pub slot: Slot,
    /// None when only the value can tell.
    pub ty: Option<Type>,
    pub erased: Type,
}

/// In a dry run the objects are None. Otherwise None stands for null.
pub enum Slot {
    /// What is no variable, such as a mark or an array's length.
    Fixed(Operand),
    Declared(usize),
    Local(Local),
    Static(Arc<ClassInfo>, Field),
    Field(Option<ObjectId>, Arc<ClassInfo>, Field),
    /// A field that a swap added to this class. A static one has no object.
    Added(Option<ObjectId>, Arc<ClassInfo>, Field),
    Element(Option<ObjectId>, i32),
}

impl Place {
    pub fn new(slot: Slot, ty: Type) -> Place {
        Place { slot, erased: ty.clone(), ty: Some(ty) }
    }

    pub fn fixed(operand: Operand) -> Place {
        Place::new(Slot::Fixed(operand.clone()), operand.ty)
    }

    pub fn field(object: Option<ObjectId>, view: &View, field: &Field) -> Place {
        let (class, own) = (view.class.clone(), field.clone());
        Place {
            slot: match field.modifiers {
                flags if flags & modifier::ADDED != 0 => Slot::Added(object, class, own),
                flags if is_static(flags) => Slot::Static(class, own),
                _ => Slot::Field(object, class, own),
            },
            ty: generics::declared(&field.signature, &field.generic, || view.bindings()),
            erased: generics::erased(&field.signature),
        }
    }

    /// The type of what may be stored in it.
    pub fn holds(&self) -> &Type {
        self.ty.as_ref().unwrap_or(&self.erased)
    }

    pub fn require_writable(&self) -> Eval<()> {
        match &self.slot {
            Slot::Fixed(_) => Err(problem("Only a variable, a field or an array element can be assigned to.")),
            Slot::Static(class, field) if field.modifiers & modifier::FINAL != 0 => Err(problem(format!(
                "{}.{} is static final, and compiled code may have its value built in, so it cannot be set.",
                class.name, field.name
            ))),
            _ => Ok(()),
        }
    }
}

pub fn is_static(modifiers: u32) -> bool {
    modifiers & modifier::STATIC != 0
}

impl Evaluator<'_> {
    pub async fn writable(&mut self, target: &Expr) -> Eval<Place> {
        let place = self.place(target).await.and_then(|place| place.require_writable().map(|()| place));
        place.map_err(|fault| fault.at(target.at))
    }

    pub async fn read(&mut self, place: &Place) -> Eval<Operand> {
        let ty = || place.ty.clone().ok_or(Fault::Untyped);
        let value = match &place.slot {
            Slot::Fixed(operand) if self.dry && !operand.constant => return ty().map(Operand::typed),
            Slot::Fixed(operand) => return Ok(operand.clone()),
            Slot::Static(class, field) => return Box::pin(self.read_static(place, class, field)).await,
            _ if self.dry => return ty().map(Operand::typed),
            Slot::Declared(index) => {
                let variable = &self.declared[*index];
                if matches!(variable.data, Data::Absent) {
                    return Err(problem(format!("The variable {} has not been given a value.", variable.name)));
                }
                return Ok(Operand { ty: ty()?, data: variable.data.clone(), constant: false });
            }
            Slot::Local(local) => self.read_local(local).await?,
            Slot::Added(object, class, field) => Box::pin(self.read_added(*object, class, field)).await?,
            Slot::Field(object, _, field) => {
                let object = object.ok_or_else(|| null_pointer(&format!("read the field {}", field.name)))?;
                inspect::read_field(self.session, object, field.id).await?
            }
            Slot::Element(array, index) => {
                let array = self.within_bounds(*array, *index).await?;
                self.session.elements(array, *index as usize, 1).await?.pop().unwrap_or(Value::Null)
            }
        };
        self.with_type(place.ty.clone(), value).await
    }

    pub async fn with_type(&mut self, ty: Option<Type>, value: Value) -> Eval<Operand> {
        match ty {
            Some(ty) => Ok(Operand::new(ty, value)),
            None => self.as_it_is(value).await,
        }
    }

    pub async fn static_value(&self, class: &ClassInfo, field: &Field) -> Eval<Value> {
        let mut values =
            self.session.send(reference_type::GetValues { class: class.id, fields: vec![field.id] }).await?;
        Ok(values.pop().unwrap_or(Value::Null))
    }

    /// JDWP does not say which fields are constants, so any static final primitive or String counts as one. A true
    /// constant has its value before its class is initialised.
    async fn read_static(&mut self, place: &Place, class: &ClassInfo, field: &Field) -> Eval<Operand> {
        let is_simple = !place.erased.is_reference() || place.erased.is_class(STRING);
        let is_constant = is_simple && field.modifiers & modifier::FINAL != 0;
        if is_constant {
            let value = self.static_value(class, field).await?;
            let is_set = value.object().is_some() || numbers::whole(value) != 0;
            if is_set || self.is_initialized(class.id).await? {
                return Ok(Operand { constant: value != Value::Null, ..Operand::new(place.erased.clone(), value) });
            }
        }
        if self.dry {
            return place.ty.clone().map(Operand::typed).ok_or(Fault::Untyped);
        }
        self.initialize(class).await?;
        let value = self.static_value(class, field).await?;
        self.with_type(place.ty.clone(), value).await
    }

    async fn within_bounds(&self, array: Option<ObjectId>, index: i32) -> Eval<ObjectId> {
        let array = array.ok_or_else(|| null_pointer("use an array element"))?;
        let length = self.session.array_length(array).await?;
        if usize::try_from(index).is_ok_and(|index| index < length) {
            return Ok(array);
        }
        let description = format!("Index {index} out of bounds for length {length}");
        Err(thrown("java.lang.ArrayIndexOutOfBoundsException", &description))
    }

    /// Takes a value that has been converted to the place's type, and gives it back as stored.
    pub async fn write(&mut self, place: &Place, operand: Operand) -> Eval<Operand> {
        if self.dry {
            return Ok(Operand::typed(operand.ty));
        }
        if let Slot::Declared(index) = place.slot {
            let operand = self.lasting(operand).await?;
            self.declared[index].data = operand.data.clone();
            return Ok(operand);
        }
        let value = self.in_target(&operand).await?;
        match &place.slot {
            Slot::Fixed(_) | Slot::Declared(_) => place.require_writable()?,
            Slot::Local(local) => {
                let loader = self.loader().await?;
                self.require_storable(value, &place.erased, loader).await?;
                self.write_local(local, value).await?;
            }
            Slot::Static(class, field) => {
                self.initialize(class).await?;
                self.require_storable(value, &place.erased, class.loader).await?;
                let values = vec![(field.id, Untagged(value))];
                self.session.send(class_type::SetValues { class: class.id, values }).await?;
            }
            Slot::Added(object, class, field) => {
                self.require_storable(value, &place.erased, class.loader).await?;
                Box::pin(self.write_added(*object, class, field, value)).await?;
            }
            Slot::Field(object, class, field) => {
                let object = object.ok_or_else(|| null_pointer(&format!("set the field {}", field.name)))?;
                self.require_storable(value, &place.erased, class.loader).await?;
                self.session.send(object::SetValues { object, values: vec![(field.id, Untagged(value))] }).await?;
            }
            Slot::Element(array, index) => {
                let array = self.within_bounds(*array, *index).await?;
                self.store_elements(array, *index, &[value]).await?;
            }
        }
        Ok(Operand::new(operand.ty, value))
    }

    /// The last check before a value goes to the JVM, which takes its bytes for whatever the place holds.
    pub async fn require_storable(&mut self, value: Value, erased: &Type, loader: ObjectId) -> Eval<()> {
        let wanted = if let Type::Primitive(primitive) = erased { Some(*primitive) } else { None };
        if numbers::primitive_of(value) != wanted || value == Value::Void {
            return Err(problem(format!("A value of type {erased} is needed here.")));
        }
        Box::pin(self.require_instance(value, erased, loader)).await
    }

    /// The range must lie within the array.
    pub async fn store_elements(&mut self, array: ObjectId, start: i32, values: &[Value]) -> Eval<()> {
        let class = self.session.class_of(array).await?;
        let element = generics::erased(&class.signature[1..]);
        for value in values {
            match value.object() {
                None => self.require_storable(*value, &element, class.loader).await?,
                Some(object) if Box::pin(self.is_instance(object, &element, class.loader)).await? => {}
                Some(object) => {
                    return Err(thrown("java.lang.ArrayStoreException", &self.session.class_of(object).await?.name));
                }
            }
        }
        if !values.is_empty() {
            let values = values.iter().copied().map(Untagged).collect();
            self.session.send(array::SetValues { array, start, values }).await?;
        }
        Ok(())
    }
}
