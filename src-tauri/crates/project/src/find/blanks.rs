//! A blank value for a type, as an entry of `argsJson`.

use serde_json::{Map, Value, json};

use super::{
    catalog::{Catalog, Class},
    library,
};
use crate::syntax::declarations::{Type, TypeKind, simple_name};

const MAX_DEPTH: usize = 5;
/// Objects in one argument. Entities that all refer to each other would otherwise give millions.
const MAX_OBJECTS: usize = 100;
const STEREOTYPES: [&str; 8] =
    ["Component", "Service", "Repository", "Controller", "RestController", "Configuration", "Mapper", "FeignClient"];
const LIBRARY_BEANS: [&str; 6] =
    ["JdbcTemplate", "JdbcClient", "DataSource", "EntityManager", "ApplicationContext", "Environment"];
const STAND_INS: [&str; 7] =
    ["Model", "ModelMap", "Errors", "BindingResult", "RedirectAttributes", "Pageable", "SessionStatus"];

/// Which fields of an object are filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    None,
    Own,
    Inherited,
}

pub(super) struct Blanks<'a> {
    catalog: &'a Catalog,
    expansion: Expansion,
    /// The classes that are being filled in.
    open: Vec<String>,
    objects: usize,
}

fn element(declared: &Type) -> Option<Type> {
    match declared.dimensions {
        0 => library::is_collection(&declared.name).then(|| declared.argument(0)),
        some => Some(Type { dimensions: some - 1, ..declared.clone() }),
    }
}

impl<'a> Blanks<'a> {
    pub fn argument(catalog: &'a Catalog, declared: &Type, expansion: Expansion) -> Value {
        let mut blanks = Blanks { catalog, expansion, open: Vec::new(), objects: 0 };
        let entry = |kind: &str, content: Value| json!({"type": kind, "content": content});
        let (item, is_array) = (element(declared).unwrap_or_else(|| declared.clone()), declared.dimensions > 0);
        let own = catalog.class(&declared.name).filter(|_| !is_array);
        if item.dimensions == 0 && blanks.constant(&item.name).is_some() {
            return entry("enum", blanks.value(declared));
        }
        if let Some(class) = own {
            return blanks.of_own_class(class, declared);
        }
        if matches!(item.name.as_str(), "java.io.File" | "java.nio.file.Path") || item.name.ends_with("MultipartFile") {
            return entry("file", if item == *declared { Value::Null } else { json!([]) });
        }
        match (simple_name(&declared.name), library::blank_scalar(&declared.name)) {
            _ if is_array => entry("json_entity", blanks.value(declared)),
            (_, Some(blank)) => entry("simple", blank),
            ("Class", _) => entry("class", declared.argument(0).name.into()),
            ("HttpServletRequest" | "ServletRequest", _) => json!({"type": "request"}),
            ("HttpServletResponse" | "ServletResponse", _) => json!({"type": "response"}),
            (name, _) if STAND_INS.contains(&name) => json!({"type": "unknown"}),
            (name, _) if LIBRARY_BEANS.contains(&name) => json!({"type": "bean"}),
            _ => match library::blank_lambda(&declared.name) {
                Some(lambda) => entry("lambda", lambda.into()),
                None => entry("json_entity", blanks.value(declared)),
            },
        }
    }

    fn of_own_class(&mut self, class: Class<'a>, declared: &Type) -> Value {
        let catalog = self.catalog;
        let extends = |it: &Class| catalog.hierarchy(*it, &[]).iter().any(|it| it.0.name() == declared.name);
        let is_built = |it: &Class| !it.declared.is_abstract && it.declared.kind == TypeKind::Class && extends(it);
        let built: Vec<Class> =
            if class.declared.is_abstract { catalog.classes().filter(is_built).collect() } else { vec![class] };
        if self.is_bean(class) || built.iter().any(|it| self.is_bean(*it)) {
            return json!({"type": "bean"});
        }
        let members = catalog.members(class);
        let without_body: Vec<_> = members.iter().filter(|member| !member.method().has_body).collect();
        let is_functional = class.declared.annotations.iter().any(|it| it.simple_name() == "FunctionalInterface");
        match (&without_body[..], built.first()) {
            ([only], _) if class.declared.kind == TypeKind::Interface && (is_functional || built.is_empty()) => {
                let names: Vec<&str> = only.parameters.iter().map(|(name, _)| name.as_str()).collect();
                let body = match only.method().returns.erased().as_str() {
                    "void" => "{}",
                    "boolean" => "true",
                    "byte" | "short" | "char" | "int" | "long" | "float" | "double" => "0",
                    _ => "null",
                };
                json!({"type": "lambda", "content": format!("({}) -> {body}", names.join(", "))})
            }
            (_, Some(first)) if class.declared.is_abstract => {
                let content = self.value(&Type::named(first.name()));
                json!({"type": "json_entity", "className": first.name(), "content": content})
            }
            _ => json!({"type": "json_entity", "content": self.value(declared)}),
        }
    }

    fn is_bean(&self, class: Class) -> bool {
        let is_repository = |class: Class| class.declared.supertypes.iter().any(|it| it.name.ends_with("Repository"));
        self.catalog.annotations(class).any(|(scope, it)| self.catalog.is_annotation(scope, it, &STEREOTYPES))
            || class.declared.kind == TypeKind::Interface && is_repository(class)
    }

    fn constant(&self, name: &str) -> Option<Value> {
        match self.catalog.class(name) {
            Some(own) => (own.declared.kind == TypeKind::Enum).then(|| json!(own.declared.enum_constants.first())),
            None => library::first_constant(name).map(Value::from),
        }
    }

    /// Null for what cannot be filled in.
    fn value(&mut self, declared: &Type) -> Value {
        let name = declared.name.as_str();
        if let Some(element) = element(declared) {
            return Some(self.value(&element)).into_iter().filter(|it| !it.is_null()).collect();
        }
        if library::is_map(name) {
            let (key, value) = (self.value(&declared.argument(0)), self.value(&declared.argument(1)));
            let key = match key {
                Value::String(text) if text.is_empty() => Some("key".to_owned()),
                Value::String(text) => Some(text),
                other => other.is_number().then(|| other.to_string()),
            };
            return Value::Object(key.filter(|_| !value.is_null()).map(|key| (key, value)).into_iter().collect());
        }
        match (self.constant(name), self.catalog.class(name)) {
            (Some(constant), _) => constant,
            (_, Some(class)) => self.object(class, declared),
            _ if name == "java.util.Optional" => self.value(&declared.argument(0)),
            _ => library::blank_scalar(name).unwrap_or_default(),
        }
    }

    fn object(&mut self, class: Class<'a>, declared: &Type) -> Value {
        let is_too_far = self.open.len() >= MAX_DEPTH || self.objects >= MAX_OBJECTS;
        if class.declared.is_abstract || is_too_far || self.open.contains(&declared.name) {
            return Value::Null;
        }
        let owners = match self.expansion {
            Expansion::None => 0,
            Expansion::Own => 1,
            Expansion::Inherited => usize::MAX,
        };
        self.open.push(declared.name.clone());
        self.objects += 1;
        let (catalog, mut fields) = (self.catalog, Map::new());
        for (owner, variables) in catalog.hierarchy(class, &declared.arguments).into_iter().take(owners) {
            for field in owner.declared.fields.iter().filter(|field| field.is_state) {
                if !fields.contains_key(&field.name) {
                    fields.insert(field.name.clone(), self.value(&catalog.resolve(owner, &field.declared, &variables)));
                }
            }
        }
        self.open.pop();
        fields.into()
    }
}
