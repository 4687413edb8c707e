//! The HTTP endpoints that the sources declare, for Spring MVC, WebFlux and JAX-RS.

use std::path::PathBuf;

use super::{
    catalog::{Catalog, Class, Member},
    spring_settings::Settings,
};
use crate::{
    Project, ProjectError, layout,
    syntax::declarations::{Annotation, Expression, Route, simple_name},
};

const VERBS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];
const CONTEXT_KEYS: [&str; 4] =
    ["server.servlet.context-path", "server.context-path", "spring.webflux.base-path", "quarkus.http.root-path"];
const JAX_RS_KEYS: [&str; 3] = ["spring.jersey.application-path", "quarkus.rest.path", "quarkus.resteasy.path"];
/// Of annotations that are composed of others, and of sub-resources.
const MAX_DEPTH: usize = 8;
const MAX_ENDPOINTS: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// None for one that takes any.
    pub verb: Option<String>,
    /// What the server puts before `path`.
    pub context_path: String,
    pub path: String,
    pub module: String,
    pub class_name: String,
    pub method_name: String,
    pub parameter_types: Vec<String>,
    pub comment: Option<String>,
    pub file: PathBuf,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct Endpoints {
    pub found: Vec<Endpoint>,
    /// The constants in paths whose values are not in the sources.
    pub unknown: Vec<String>,
}

#[derive(Clone, Default)]
struct Mapping {
    paths: Vec<String>,
    verbs: Vec<String>,
}

/// Joins with one slash, whichever the parts have.
pub fn join_paths(before: &str, after: &str) -> String {
    let path = match after {
        "" => before.to_owned(),
        _ => format!("{}/{}", before.trim_end_matches('/'), after.trim_start_matches('/')),
    };
    format!("/{}", path.trim_start_matches('/'))
}

impl Project {
    pub fn endpoints(&self) -> Result<Endpoints, ProjectError> {
        let catalog = Catalog::new(layout::read_sources(&self.layout)?);
        let modules: Vec<_> = self.layout.modules.iter().filter(|module| !module.is_test).collect();
        let settings: Vec<Settings> = modules.iter().map(|module| Settings::of(module, &[])).collect();
        let configured: Vec<&Settings> = settings.iter().filter(|it| !it.is_empty()).collect();
        let mut endpoints = Endpoints::default();
        for (module, own) in modules.iter().zip(&settings) {
            // A library's controllers are served by the application that uses it.
            let settings = if let [only] = configured[..] { only } else { own };
            let mut search = Search { catalog: &catalog, settings, module: &module.name, endpoints: &mut endpoints };
            let classes: Vec<Class> = catalog.classes().filter(|it| it.file.source.module == module.name).collect();
            let application_path = search.application_path(&classes);
            for class in classes.into_iter().filter(|class| !class.declared.is_abstract) {
                search.add_controller(class);
                search.add_routes(class);
                if let Some(path) = search.resource_path(catalog.annotations(class)) {
                    search.add_resource(class, &join_paths(&application_path, &path), &mut Vec::new());
                }
            }
        }
        endpoints.unknown.sort();
        endpoints.unknown.dedup();
        Ok(endpoints)
    }
}

struct Search<'a> {
    catalog: &'a Catalog,
    settings: &'a Settings,
    module: &'a str,
    endpoints: &'a mut Endpoints,
}

impl<'a> Search<'a> {
    fn text(&mut self, scope: Class, expression: &Expression) -> String {
        self.settings.expand(&self.catalog.text(scope, expression, &mut self.endpoints.unknown))
    }

    fn setting(&self, keys: &[&str]) -> String {
        keys.iter().find_map(|key| self.settings.get(key)).unwrap_or_default()
    }

    fn context_path(&self, servlet_path: &str) -> String {
        join_paths(&self.setting(&CONTEXT_KEYS), servlet_path).trim_end_matches('/').to_owned()
    }

    fn spring_context_path(&self) -> String {
        self.context_path(&self.setting(&["spring.mvc.servlet.path"]))
    }

    fn endpoint(&self, class: Class, member: &Member, context_path: String, path: String) -> Endpoint {
        let described = member.annotations().find_map(|(scope, annotation)| match annotation.simple_name() {
            "Operation" => Some((scope, annotation.value("summary")?)),
            "ApiOperation" => Some((scope, annotation.value("value")?)),
            _ => None,
        });
        let summary = member.declarations.iter().find_map(|(_, method)| method.summary.clone());
        Endpoint {
            verb: None,
            context_path,
            path,
            module: self.module.to_owned(),
            class_name: class.name(),
            method_name: member.method().name.clone(),
            parameter_types: member.parameter_types(),
            comment: described.map(|(scope, text)| self.catalog.text(scope, text, &mut Vec::new())).or(summary),
            file: member.path(),
            line: member.method().line,
        }
    }

    fn add_controller(&mut self, class: Class<'a>) {
        let catalog = self.catalog;
        if !catalog.annotations(class).any(|it| catalog.is_annotation(it.0, it.1, &["Controller", "RestController"])) {
            return;
        }
        let outer = catalog.annotations(class).find_map(|(scope, it)| self.mapping(scope, it, 0)).unwrap_or_default();
        let or_blank = |paths: &[String]| if paths.is_empty() { vec![String::new()] } else { paths.to_vec() };
        for member in catalog.members(class) {
            let Some(inner) = member.annotations().find_map(|(scope, it)| self.mapping(scope, it, 0)) else { continue };
            let mut verbs: Vec<_> = outer.verbs.iter().chain(&inner.verbs).cloned().map(Some).collect();
            verbs.dedup();
            verbs.extend(verbs.is_empty().then_some(None));
            for before in or_blank(&outer.paths) {
                for after in or_blank(&inner.paths) {
                    let endpoint =
                        self.endpoint(class, &member, self.spring_context_path(), join_paths(&before, &after));
                    self.endpoints
                        .found
                        .extend(verbs.iter().map(|it| Endpoint { verb: it.clone(), ..endpoint.clone() }));
                }
            }
        }
    }

    /// What one of Spring's mapping annotations says, or one that is composed of it.
    fn mapping(&mut self, scope: Class, annotation: &Annotation, depth: usize) -> Option<Mapping> {
        let Some(composed) = self.catalog.find(scope, &annotation.name) else {
            let name = annotation.simple_name();
            let verb = name.strip_suffix("Mapping").or_else(|| name.strip_suffix("Exchange"))?.to_uppercase();
            let verbs = match verb.as_str() {
                "REQUEST" | "HTTP" => Vec::new(),
                verb => vec![VERBS.iter().find(|it| **it == verb)?.to_string()],
            };
            let mut mapping = Mapping { paths: Vec::new(), verbs };
            annotation.values.iter().for_each(|(key, value)| self.set(&mut mapping, key, scope, value));
            return Some(mapping);
        };
        let mut inner = composed.declared.annotations.iter().filter(|_| depth < MAX_DEPTH);
        let mut mapping = inner.find_map(|it| self.mapping(composed, it, depth + 1))?;
        for element in &composed.declared.methods {
            let alias = element.annotations.iter().find(|it| it.simple_name() == "AliasFor");
            let key = match alias.and_then(|alias| alias.value("attribute").or(alias.value("value"))) {
                Some(Expression::Text(key)) => key,
                // Spring overrides an element of the same name, unless that is `value`.
                _ if alias.is_none() && element.name == "value" => continue,
                _ => &element.name,
            };
            let target = alias.and_then(|alias| alias.value("annotation"));
            if matches!(target, Some(Expression::Other(class)) if class.contains("Controller")) {
                continue;
            }
            let given = annotation.value(&element.name).map(|value| (scope, value));
            if let Some((scope, value)) = given.or(element.default.as_ref().map(|value| (composed, value))) {
                self.set(&mut mapping, key, scope, value);
            }
        }
        Some(mapping)
    }

    fn set(&mut self, mapping: &mut Mapping, key: &str, scope: Class, value: &Expression) {
        let verb = |item: &Expression| match item {
            Expression::Name(name) | Expression::Text(name) => Some(simple_name(name).to_owned()),
            _ => None,
        };
        match key {
            _ if value.items().is_empty() => {}
            "value" | "path" | "url" => mapping.paths = value.items().iter().map(|it| self.text(scope, it)).collect(),
            "method" => mapping.verbs = value.items().iter().filter_map(verb).collect(),
            _ => {}
        }
    }

    fn add_routes(&mut self, class: Class<'a>) {
        if class.declared.methods.iter().all(|method| method.routes.is_empty()) {
            return;
        }
        for member in self.catalog.members(class) {
            for route in &member.method().routes {
                let parts: Vec<String> = route.paths.iter().map(|part| self.text(class, part)).collect();
                let path = parts.iter().fold("/".to_owned(), |before, after| join_paths(&before, after));
                let endpoint = match self.handler(class, &member, route) {
                    Some((owner, handler)) => self.endpoint(owner, &handler, self.spring_context_path(), path),
                    None => {
                        Endpoint { line: route.line, ..self.endpoint(class, &member, self.spring_context_path(), path) }
                    }
                };
                let verb = Some(route.verb.clone()).filter(|verb| !verb.is_empty());
                self.endpoints.found.push(Endpoint { verb, ..endpoint });
            }
        }
    }

    /// The method that a route refers to, through `this`, a parameter, a field or a class.
    fn handler(&self, class: Class<'a>, builder: &Member, route: &Route) -> Option<(Class<'a>, Member<'a>)> {
        let (owner, name) = route.handler.as_ref()?;
        let owner = owner.trim_start_matches("this.");
        let parameter = builder.parameters.iter().find(|(name, _)| name == owner).map(|(_, it)| it.name.as_str());
        let field = class.declared.fields.iter().find(|it| it.name == owner).map(|it| it.declared.name.as_str());
        let owner =
            if owner == "this" { class } else { self.catalog.find(class, parameter.or(field).unwrap_or(owner))? };
        let is_it = |member: &Member| member.method().name == *name && member.parameters.len() == 1;
        Some((owner, self.catalog.members(owner).into_iter().find(is_it)?))
    }

    /// Other libraries have a `Path` and a `GET` too.
    fn is_jax_rs(&self, scope: Class, annotation: &Annotation, name: &str) -> bool {
        let qualified = self.catalog.qualify(scope, &annotation.name);
        let has_wildcard = || scope.file.declared.imports.iter().any(|it| it.name.ends_with(".ws.rs"));
        qualified.ends_with(&format!(".ws.rs.{name}")) || qualified == name && has_wildcard()
    }

    fn resource_path<'c>(
        &mut self,
        mut annotations: impl Iterator<Item = (Class<'c>, &'c Annotation)>,
    ) -> Option<String> {
        let (scope, path) = annotations.find(|(scope, it)| self.is_jax_rs(*scope, it, "Path"))?;
        Some(self.text(scope, path.value("value")?))
    }

    fn application_path(&mut self, classes: &[Class]) -> String {
        let mut annotations = classes.iter().flat_map(|class| class.declared.annotations.iter().map(|it| (*class, it)));
        let declared = annotations.find(|(scope, it)| self.is_jax_rs(*scope, it, "ApplicationPath"));
        let declared = declared.and_then(|(scope, it)| Some(self.text(scope, it.value("value")?)));
        let path = Some(self.setting(&JAX_RS_KEYS)).filter(|it| !it.is_empty()).or(declared).unwrap_or_default();
        path.trim_end_matches('*').to_owned()
    }

    fn resource_verb(&mut self, scope: Class, annotation: &Annotation) -> Option<String> {
        let Some(own) = self.catalog.find(scope, &annotation.name) else {
            return VERBS.iter().find(|verb| self.is_jax_rs(scope, annotation, verb)).map(|verb| verb.to_string());
        };
        match own.declared.annotations.iter().find(|it| self.is_jax_rs(own, it, "HttpMethod"))?.value("value")? {
            Expression::Name(name) if name.contains("HttpMethod.") => Some(simple_name(name).to_owned()),
            other => Some(self.text(own, other)),
        }
    }

    /// `open` are the resources whose locators lead here.
    fn add_resource(&mut self, class: Class<'a>, prefix: &str, open: &mut Vec<String>) {
        if open.contains(&class.name()) || open.len() >= MAX_DEPTH || self.endpoints.found.len() >= MAX_ENDPOINTS {
            return;
        }
        open.push(class.name());
        for member in self.catalog.members(class) {
            let own = self.resource_path(member.annotations());
            let path = join_paths(prefix, own.as_deref().unwrap_or_default());
            let verb = member.annotations().find_map(|(scope, it)| self.resource_verb(scope, it));
            let (owner, method) = member.declarations[0];
            let returned = method.returns.arguments.first().unwrap_or(&method.returns);
            if verb.is_some() {
                let endpoint = self.endpoint(class, &member, self.context_path(""), path);
                self.endpoints.found.push(Endpoint { verb, ..endpoint });
            } else if let Some(located) = own.and_then(|_| self.catalog.find(owner, &returned.name)) {
                self.add_resource(located, &path, open);
            }
        }
        open.pop();
    }
}
