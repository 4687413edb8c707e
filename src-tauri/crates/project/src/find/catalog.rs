//! The classes of a project's sources, with Java's rules for names, inheritance and constants.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use super::library;
use crate::{
    layout::Source,
    syntax::declarations::{Annotation, Declarations, Expression, Method, Type, TypeDeclaration, TypeParameter},
};

/// Sources that do not compile can inherit from, or be defined by, themselves.
const MAX_SUPERTYPES: usize = 200;
const MAX_STEPS: usize = 1000;
const MAX_PARSED: usize = 100_000;

type Parsed = HashMap<PathBuf, (u64, Arc<Declarations>)>;
/// Each file's declarations, with a hash of the content that gave them.
static PARSED: LazyLock<Mutex<Parsed>> = LazyLock::new(Mutex::default);

pub(super) struct Catalog {
    files: Vec<File>,
    /// By binary name: a file, and a type in it.
    types: BTreeMap<String, (usize, usize)>,
}

pub(super) struct File {
    pub source: Arc<Source>,
    pub declared: Arc<Declarations>,
}

#[derive(Clone, Copy)]
pub(super) struct Class<'a> {
    pub file: &'a File,
    pub declared: &'a TypeDeclaration,
}

/// What each type variable stands for.
pub(super) type Variables = HashMap<String, Type>;

/// A method as a class has it, with the declarations that it overrides after its own.
pub(super) struct Member<'a> {
    pub parameters: Vec<(String, Type)>,
    pub declarations: Vec<(Class<'a>, &'a Method)>,
}

impl Class<'_> {
    pub fn name(&self) -> String {
        self.file.source.qualify(&self.declared.name)
    }
}

impl<'a> Member<'a> {
    pub fn method(&self) -> &'a Method {
        self.declarations[0].1
    }

    pub fn path(&self) -> PathBuf {
        self.declarations[0].0.file.source.path.clone()
    }

    pub fn parameter_types(&self) -> Vec<String> {
        self.parameters.iter().map(|(_, declared)| declared.erased()).collect()
    }

    /// Each with the class in which it is written.
    pub fn annotations(&self) -> impl Iterator<Item = (Class<'a>, &'a Annotation)> {
        self.declarations.iter().flat_map(|(owner, method)| method.annotations.iter().map(move |it| (*owner, it)))
    }
}

fn parse(source: &Source) -> Arc<Declarations> {
    let mut hasher = DefaultHasher::new();
    (&source.bytes, &source.encoding).hash(&mut hasher);
    let (hash, mut parsed) = (hasher.finish(), PARSED.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some((_, known)) = parsed.get(&source.path).filter(|known| known.0 == hash) {
        return known.clone();
    }
    if parsed.len() >= MAX_PARSED {
        parsed.clear();
    }
    let declared = Arc::new(Declarations::of(&source.text()));
    parsed.insert(source.path.clone(), (hash, declared.clone()));
    declared
}

impl Catalog {
    pub fn new(sources: Vec<Arc<Source>>) -> Catalog {
        let files: Vec<File> = sources.into_iter().map(|source| File { declared: parse(&source), source }).collect();
        let mut types = BTreeMap::new();
        for (at, file) in files.iter().enumerate() {
            for (index, declared) in file.declared.types.iter().enumerate() {
                types.entry(file.source.qualify(&declared.name)).or_insert((at, index));
            }
        }
        Catalog { files, types }
    }

    pub fn classes(&self) -> impl Iterator<Item = Class<'_>> {
        self.files.iter().flat_map(|file| file.declared.types.iter().map(move |declared| Class { file, declared }))
    }

    /// Takes a nested class as `a.Outer.Inner` too.
    pub fn class(&self, name: &str) -> Option<Class<'_>> {
        let mut binary = name.to_owned();
        loop {
            if let Some(&(file, index)) = self.types.get(&binary) {
                let file = &self.files[file];
                return Some(Class { file, declared: &file.declared.types[index] });
            }
            let dot = binary.rfind('.')?;
            binary.replace_range(dot..=dot, "$");
        }
    }

    /// The class itself, and those around it.
    fn enclosing<'a>(&'a self, class: Class<'a>) -> impl Iterator<Item = Class<'a>> {
        std::iter::successors(Some(class), |inner| self.class(inner.name().rsplit_once('$')?.0))
    }

    /// The binary name of a type that is written in `scope`; as it is written, where that cannot be known.
    pub fn qualify(&self, scope: Class, written: &str) -> String {
        let (first, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
        let own = |name: String| self.class(&name).map(|class| class.name());
        let imports = || scope.file.declared.imports.iter();
        let imported = || {
            let import = imports().find(|it| !it.is_wildcard && it.name.rsplit('.').next() == Some(first))?;
            Some(own(import.name.clone()).unwrap_or_else(|| import.name.clone()))
        };
        let packages = || imports().filter(|it| it.is_wildcard).map(|it| it.name.as_str());
        let head = (self.enclosing(scope).find_map(|outer| own(format!("{}${first}", outer.name()))))
            .or_else(imported)
            .or_else(|| own(scope.file.source.qualify(first)))
            .or_else(|| packages().find_map(|package| own(format!("{package}.{first}"))))
            .or_else(|| library::find(packages(), first));
        match head {
            Some(head) => head + &rest.replace('.', "$"),
            None => own(written.to_owned()).unwrap_or_else(|| written.to_owned()),
        }
    }

    pub fn find(&self, scope: Class, written: &str) -> Option<Class<'_>> {
        self.class(&self.qualify(scope, written))
    }

    pub fn resolve(&self, scope: Class, written: &Type, variables: &Variables) -> Type {
        if let Some(value) = variables.get(&written.name) {
            return Type { dimensions: value.dimensions + written.dimensions, ..value.clone() };
        }
        let arguments = written.arguments.iter().map(|it| self.resolve(scope, it, variables)).collect();
        Type { name: self.qualify(scope, &written.name), arguments, dimensions: written.dimensions }
    }

    /// A variable with no argument stands for its bound.
    fn bind(&self, scope: Class, parameters: &[TypeParameter], arguments: &[Type], variables: &mut Variables) {
        for (index, parameter) in parameters.iter().enumerate() {
            let raw = |bound: &Type| self.resolve(scope, &Type::named(&bound.name), variables);
            let given = arguments.get(index).filter(|it| **it != Type::object()).cloned();
            let value = given.or_else(|| parameter.bound.as_ref().map(raw)).unwrap_or_else(Type::object);
            variables.insert(parameter.name.clone(), value);
        }
    }

    /// The class and those of its supertypes that have sources, nearest first.
    pub fn hierarchy<'a>(&'a self, class: Class<'a>, arguments: &[Type]) -> Vec<(Class<'a>, Variables)> {
        let bound = |class: Class<'a>, arguments: &[Type]| {
            let mut variables = Variables::new();
            self.bind(class, &class.declared.type_parameters, arguments, &mut variables);
            (class, variables)
        };
        let (mut found, mut next) = (vec![bound(class, arguments)], 0);
        while let Some((class, variables)) = found.get(next).filter(|_| next < MAX_SUPERTYPES).cloned() {
            for supertype in class.declared.supertypes.iter().map(|it| self.resolve(class, it, &variables)) {
                let is_new = |it: &Class| found.iter().all(|known| !std::ptr::eq(known.0.declared, it.declared));
                let parent = self.class(&supertype.name).filter(is_new);
                found.extend(parent.map(|parent| bound(parent, &supertype.arguments)));
            }
            next += 1;
        }
        found
    }

    /// Its own and inherited methods.
    pub fn members<'a>(&'a self, class: Class<'a>) -> Vec<Member<'a>> {
        let mut members: Vec<Member> = Vec::new();
        for (owner, variables) in self.hierarchy(class, &[]) {
            for method in &owner.declared.methods {
                let mut variables = variables.clone();
                self.bind(owner, &method.type_parameters, &[], &mut variables);
                let resolve =
                    |(name, written): &(String, Type)| (name.clone(), self.resolve(owner, written, &variables));
                let parameters = method.parameters.iter().map(resolve).collect();
                let member = Member { parameters, declarations: vec![(owner, method)] };
                let overrides = |it: &&mut Member| {
                    it.method().name == method.name && it.parameter_types() == member.parameter_types()
                };
                match members.iter_mut().find(overrides) {
                    Some(known) => known.declarations.push((owner, method)),
                    None => members.push(member),
                }
            }
        }
        members
    }

    /// Those of the class and of its supertypes, each with the class in which it is written.
    pub fn annotations<'a>(&'a self, class: Class<'a>) -> impl Iterator<Item = (Class<'a>, &'a Annotation)> {
        let owners = self.hierarchy(class, &[]).into_iter().map(|(owner, _)| owner);
        owners.flat_map(|owner| owner.declared.annotations.iter().map(move |it| (owner, it)))
    }

    /// Whether an annotation is one of a library's `names`, or is one of the project's that is composed of one.
    pub fn is_annotation(&self, scope: Class, annotation: &Annotation, names: &[&str]) -> bool {
        let mut waiting = vec![(scope, annotation)];
        for _ in 0..MAX_STEPS {
            let Some((scope, annotation)) = waiting.pop() else { break };
            match self.find(scope, &annotation.name) {
                Some(own) => waiting.extend(own.declared.annotations.iter().map(|it| (own, it))),
                None if names.contains(&annotation.simple_name()) => return true,
                None => {}
            }
        }
        false
    }

    /// The value of a constant expression. A part that cannot be known stands as `{NAME}`, and is added to `unknown`.
    pub fn text(&self, scope: Class, expression: &Expression, unknown: &mut Vec<String>) -> String {
        let (mut text, mut waiting, mut steps) = (String::new(), vec![(scope, expression)], 0);
        while let Some((scope, expression)) = waiting.pop() {
            match expression {
                Expression::Text(part) => text.push_str(part),
                Expression::Sum(parts) | Expression::List(parts) => {
                    waiting.extend(parts.iter().rev().map(|part| (scope, part)));
                }
                Expression::Name(name) | Expression::Other(name) => {
                    steps += 1;
                    match self.constant(scope, name).filter(|_| steps < MAX_STEPS) {
                        Some(value) => waiting.push(value),
                        None => {
                            text.push_str(&format!("{{{name}}}"));
                            unknown.push(name.clone());
                        }
                    }
                }
            }
        }
        text
    }

    fn constant<'a>(&'a self, scope: Class<'a>, written: &str) -> Option<(Class<'a>, &'a Expression)> {
        let field = |class: Class<'a>, name: &str| {
            self.hierarchy(class, &[]).into_iter().find_map(|(owner, _)| {
                Some((owner, owner.declared.fields.iter().find(|field| field.name == name)?.value.as_ref()?))
            })
        };
        if let Some((owner, name)) = written.rsplit_once('.') {
            return field(self.find(scope, owner)?, name);
        }
        let imported = scope.file.declared.imports.iter().filter(|it| it.is_static).filter_map(|import| {
            let owner = import.name.strip_suffix(written).and_then(|owner| owner.strip_suffix('.'));
            self.class(if import.is_wildcard { &import.name } else { owner? })
        });
        self.enclosing(scope).chain(imported).find_map(|class| field(class, written))
    }
}
