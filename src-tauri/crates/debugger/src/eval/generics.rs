//! Generic signatures: what the type variables of a member stand for, seen from where it is used.

use std::collections::HashMap;
use std::sync::Arc;

use hotproof_java::types::{ClassType, MethodType, OBJECT, Type, TypeParameter};

use crate::mirror::{ClassInfo, Method};

pub type Bindings = HashMap<String, Type>;

/// Stands for a type argument that the class files do not tell.
pub const UNKNOWN: Type = Type::Variable(String::new());

/// A class with its type arguments, as one of the supertypes of some type.
#[derive(Clone)]
pub struct View {
    pub class: Arc<ClassInfo>,
    pub arguments: Vec<Type>,
}

impl View {
    pub fn ty(&self) -> Type {
        Type::Class(self.class.name.clone(), self.arguments.clone())
    }

    pub fn bindings(&self) -> Bindings {
        class_type(&self.class).variables.into_iter().map(|it| it.name).zip(self.arguments.clone()).collect()
    }
}

fn class_type(class: &ClassInfo) -> ClassType {
    ClassType::parse(&class.generic).unwrap_or_default()
}

/// Carries the arguments of the first class up through the others, each of which must follow one of its subtypes.
pub fn views(supertypes: Vec<Arc<ClassInfo>>, arguments: &[Type]) -> Vec<View> {
    let mut found: HashMap<_, _> = supertypes.iter().take(1).map(|it| (it.name.clone(), arguments.to_vec())).collect();
    let view = |class: Arc<ClassInfo>| {
        let view = View { arguments: found.remove(&class.name).unwrap_or_default(), class };
        let bindings = view.bindings();
        for parent in class_type(&view.class).supertypes {
            if let Type::Class(name, arguments) = substitute(&parent, &bindings) {
                found.entry(name).or_insert(arguments);
            }
        }
        view
    };
    supertypes.into_iter().map(view).collect()
}

pub fn substitute(ty: &Type, bindings: &Bindings) -> Type {
    ty.substitute(&|name| Some(bindings.get(name).cloned().unwrap_or(UNKNOWN))).unwrap_or(UNKNOWN)
}

/// No type can express several bounds, so such a variable is left to the class of its value.
fn bound(variable: &TypeParameter, earlier: &Bindings) -> Type {
    if let [only] = &variable.bounds[..] { substitute(only, earlier) } else { UNKNOWN }
}

pub fn bounds(class: &ClassInfo, method: Option<&Method>) -> Bindings {
    let of_method = method.and_then(|it| MethodType::parse(&it.generic)).into_iter().flat_map(|it| it.variables);
    let mut bindings = Bindings::new();
    for variable in class_type(class).variables.into_iter().chain(of_method) {
        bindings.insert(variable.name.clone(), bound(&variable, &bindings));
    }
    bindings
}

/// The type of `this` in a class.
pub fn own_type(class: &ClassInfo) -> Type {
    let bindings = bounds(class, None);
    let arguments = class_type(class).variables.into_iter().map(|it| substitute(&Type::Variable(it.name), &bindings));
    Type::Class(class.name.clone(), arguments.collect())
}

pub fn erased(signature: &str) -> Type {
    Type::parse(signature).unwrap_or_else(|| Type::class(OBJECT))
}

/// The type of a value that is declared as `ty`. None when only the value itself can tell.
pub fn settle(ty: Type, erased: &Type) -> Option<Type> {
    match (ty, erased) {
        (Type::Variable(_), _) => None,
        (Type::Extends(bound), _) => settle(*bound, erased),
        (Type::Super(_), _) => Some(erased.clone()),
        (Type::Array(element), Type::Array(erased)) => Some(Type::Array(Box::new(settle(*element, erased)?))),
        (Type::Array(element), _) => Some(Type::Array(Box::new(settle(*element, &Type::class(OBJECT))?))),
        (ty, _) if ty.is_class(OBJECT) => Some(erased.clone()),
        (ty, _) => Some(ty),
    }
}

/// The type of a field or a local.
pub fn declared(signature: &str, generic: &str, bindings: impl FnOnce() -> Bindings) -> Option<Type> {
    match Type::parse(generic) {
        Some(generic) => settle(substitute(&generic, &bindings()), &erased(signature)),
        None => Some(erased(signature)),
    }
}
