//! Choosing among methods of one name as javac does, and the type that the chosen one gives.

use std::sync::Arc;

use hotproof_java::types::{self, MethodType, Type};

use super::evaluator::Evaluator;
use super::fault::{Eval, problem};
use super::generics::{self, Bindings, UNKNOWN, View};
use super::operand::Operand;
use super::places::is_static;
use super::scope::is_accessible;
use crate::mirror::{ClassInfo, Method, modifier};

const MAX_LISTED: usize = 12;

#[derive(Clone)]
pub struct Candidate {
    pub class: Arc<ClassInfo>,
    pub method: Method,
    pub erased: MethodType,
    /// As the receiver's type arguments make them.
    pub parameters: Vec<Type>,
    generic: MethodType,
    bindings: Bindings,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Strict,
    Boxing,
    Varargs,
}

impl Candidate {
    fn new(view: &View, method: &Method) -> Option<Candidate> {
        let erased = MethodType::parse(&method.signature)?;
        // A constructor's generic signature leaves out the parameters that javac adds.
        let generic = MethodType::parse(&method.generic).filter(|it| it.parameters.len() == erased.parameters.len());
        let (generic, mut bindings) = (generic.unwrap_or_else(|| erased.clone()), view.bindings());
        bindings.retain(|name, _| generic.variables.iter().all(|own| own.name != *name));
        let parameter = |(generic, erased): (&Type, &Type)| {
            generics::settle(generics::substitute(generic, &bindings), erased).unwrap_or_else(|| erased.clone())
        };
        let parameters = generic.parameters.iter().zip(&erased.parameters).map(parameter).collect();
        Some(Candidate { class: view.class.clone(), method: method.clone(), erased, parameters, generic, bindings })
    }

    pub fn has(&self, modifier: u32) -> bool {
        self.method.modifiers & modifier != 0
    }

    /// The type that each of `count` arguments must have. None when it does not take so many.
    pub fn expects(&self, count: usize, phase: Phase) -> Option<Vec<Type>> {
        spread(&self.parameters, count, phase).filter(|_| phase != Phase::Varargs || self.has(modifier::VARARGS))
    }

    fn overrides(&self, other: &Candidate) -> bool {
        let same = |a: &[Type], b: &[Type]| a.iter().map(Type::descriptor).eq(b.iter().map(Type::descriptor));
        self.class.id != other.class.id
            && (same(&self.erased.parameters, &other.erased.parameters) || same(&self.parameters, &other.parameters))
    }

    pub fn describe(&self) -> String {
        let name = if self.method.name == "<init>" { &self.class.name } else { &self.method.name };
        format!("{name}({})", types::list(&self.parameters))
    }
}

fn spread(parameters: &[Type], count: usize, phase: Phase) -> Option<Vec<Type>> {
    match parameters.split_last() {
        _ if phase != Phase::Varargs => (parameters.len() == count).then(|| parameters.to_vec()),
        Some((Type::Array(element), fixed)) if count >= fixed.len() => {
            Some(fixed.iter().chain(std::iter::repeat(&**element)).take(count).cloned().collect())
        }
        _ => None,
    }
}

/// The methods of this name that the first of `views` has, without those that are overridden.
pub fn candidates(views: &[View], name: &str) -> Vec<Candidate> {
    let mut found: Vec<Candidate> = Vec::new();
    for (position, view) in views.iter().enumerate() {
        let keeps_statics = position > 0 && view.class.modifiers & modifier::INTERFACE != 0;
        let is_written = |method: &Method| method.modifiers & (modifier::SYNTHETIC | modifier::BRIDGE) == 0;
        let named = view.class.methods.iter().filter(|it| it.name == name && is_written(it));
        for method in named.filter(|it| !(keeps_statics && is_static(it.modifiers))) {
            let candidate = Candidate::new(view, method).filter(|new| !found.iter().any(|it| it.overrides(new)));
            found.extend(candidate);
        }
    }
    found
}

fn listed(candidates: &[&Candidate]) -> String {
    let shown: Vec<_> = candidates.iter().take(MAX_LISTED).map(|it| it.describe()).collect();
    shown.join(", ") + if candidates.len() > MAX_LISTED { " and more" } else { "" }
}

impl Evaluator<'_> {
    /// A method that javac would not let this code call is taken only when no other fits.
    pub async fn choose(&mut self, all: &[Candidate], arguments: &[Operand]) -> Eval<(Candidate, Phase)> {
        let home = self.home().await?;
        let is_open =
            |it: &&Candidate| home.as_ref().is_none_or(|home| is_accessible(it.method.modifiers, &it.class, home));
        let (open, closed): (Vec<_>, Vec<_>) = all.iter().partition(is_open);
        let given: Vec<_> = arguments.iter().map(|it| it.ty.clone()).collect();
        for group in [open, closed] {
            for phase in [Phase::Strict, Phase::Boxing, Phase::Varargs] {
                let mut applicable = Vec::new();
                for &candidate in &group {
                    if let Some(expected) = candidate.expects(given.len(), phase)
                        && self.all_convert(&given, &expected, phase).await?
                    {
                        applicable.push(candidate);
                    }
                }
                if !applicable.is_empty() {
                    return Ok((self.most_specific(&applicable, given.len(), phase).await?, phase));
                }
            }
        }
        let all: Vec<_> = all.iter().collect();
        Err(problem(format!("The arguments ({}) fit none of: {}.", types::list(&given), listed(&all))))
    }

    async fn all_convert(&mut self, given: &[Type], expected: &[Type], phase: Phase) -> Eval<bool> {
        for (from, to) in given.iter().zip(expected) {
            if (phase == Phase::Strict && from.is_reference() != to.is_reference()) || !self.converts(from, to).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn most_specific(&mut self, applicable: &[&Candidate], count: usize, phase: Phase) -> Eval<Candidate> {
        let count = applicable.iter().map(|it| it.parameters.len()).fold(count, usize::max);
        'candidates: for candidate in applicable {
            let own = candidate.expects(count, phase).unwrap_or_default();
            for other in applicable {
                if !self.all_convert(&own, &other.expects(count, phase).unwrap_or_default(), Phase::Strict).await? {
                    continue 'candidates;
                }
            }
            return Ok((*candidate).clone());
        }
        Err(problem(format!("The call is ambiguous between {}.", listed(applicable))).hint("Cast an argument."))
    }

    /// The method's own type variables are inferred from the arguments, where those agree. None when only the result
    /// can tell.
    pub async fn result_type(&mut self, chosen: &Candidate, phase: Phase, arguments: &[Operand]) -> Eval<Option<Type>> {
        let mut inferred = Bindings::new();
        let declared = spread(&chosen.generic.parameters, arguments.len(), phase).unwrap_or_default();
        let mut pairs: Vec<_> = declared.into_iter().zip(arguments.iter().map(|it| it.ty.clone().boxed())).collect();
        while let Some(pair) = pairs.pop().filter(|_| !chosen.generic.variables.is_empty()) {
            match pair {
                (_, Type::Null) | (Type::Super(_), _) => {}
                (Type::Variable(name), given) if chosen.generic.variables.iter().any(|it| it.name == name) => {
                    let earlier = inferred.entry(name).or_insert_with(|| given.clone());
                    if *earlier != given {
                        *earlier = UNKNOWN;
                    }
                }
                (Type::Extends(declared), given) => pairs.push((*declared, given)),
                (Type::Array(declared), Type::Array(given)) => pairs.push((*declared, *given)),
                (Type::Class(name, declared), given) if !declared.is_empty() => {
                    let view = self.views(&given).await?.into_iter().find(|view| view.class.name == name);
                    let given = view.into_iter().flat_map(|view| view.arguments).chain(std::iter::repeat(UNKNOWN));
                    pairs.extend(declared.into_iter().zip(given));
                }
                _ => {}
            }
        }
        inferred.extend(chosen.bindings.clone());
        Ok(generics::settle(generics::substitute(&chosen.generic.result, &inferred), &chosen.erased.result))
    }

    /// The class of the array that a varargs call makes: `T...` takes that of its arguments, where they agree.
    pub fn varargs_type(chosen: &Candidate, rest: &[Operand]) -> Option<Type> {
        let is_own_variable = |name: &String| chosen.generic.variables.iter().any(|it| it.name == *name);
        let first = rest.first().map(|it| it.ty.clone().boxed()).filter(|it| *it != Type::Null);
        let agreed = first.filter(|first| rest.iter().all(|it| it.ty.clone().boxed() == *first));
        match (chosen.generic.parameters.last()?, agreed) {
            (Type::Array(element), Some(agreed)) if matches!(&**element, Type::Variable(it) if is_own_variable(it)) => {
                Some(Type::Array(Box::new(agreed)))
            }
            _ => chosen.parameters.last().cloned(),
        }
    }
}
