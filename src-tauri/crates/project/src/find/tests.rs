//! The JUnit tests that the sources declare.

use std::path::PathBuf;

use super::catalog::{Catalog, Class, Member};
use crate::{
    Project, ProjectError,
    layout::{self, Tool},
};

const TEST_ANNOTATIONS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestClass {
    /// The binary name.
    pub name: String,
    /// The source set that it is in.
    pub module: String,
    pub file: PathBuf,
    pub line: u32,
    /// Inherited ones too. A class that only holds nested tests, or is a suite, has none.
    pub methods: Vec<TestMethod>,
    /// False where it may inherit tests from a library.
    pub has_all_sources: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestMethod {
    pub name: String,
    pub display_name: Option<String>,
    pub file: PathBuf,
    pub line: u32,
}

impl Project {
    /// In the order of their names, so a nested class follows its outer one.
    pub fn tests(&self) -> Result<Vec<TestClass>, ProjectError> {
        let is_plain = self.layout.tool == Tool::None;
        let modules: Vec<_> = self.modules().iter().filter(|module| module.is_test || is_plain).collect();
        let catalog = Catalog::new(layout::read_sources_of(&self.layout, &modules)?);
        let describe = |class: Class| TestClass {
            name: class.name(),
            module: class.file.source.module.clone(),
            file: class.file.source.path.clone(),
            line: class.declared.line,
            methods: test_methods(&catalog, class),
            has_all_sources: has_all_sources(&catalog, class),
        };
        let is_marked = |class: &Class| {
            catalog.annotations(*class).any(|it| catalog.is_annotation(it.0, it.1, &["RunWith", "Suite", "Nested"]))
        };
        let mut found = Vec::new();
        for class in catalog.classes().filter(|class| !class.declared.is_abstract) {
            let inside = format!("{}$", class.declared.name);
            let mut nested = class.file.declared.types.iter().filter(|it| it.name.starts_with(&inside));
            let described = describe(class);
            if !described.methods.is_empty()
                || is_marked(&class)
                || nested.any(|declared| is_marked(&Class { declared, ..class }))
            {
                found.push(described);
            }
        }
        found.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(found)
    }
}

fn has_all_sources(catalog: &Catalog, class: Class) -> bool {
    let is_whole = |owner: Class| owner.declared.supertypes.iter().all(|it| catalog.find(owner, &it.name).is_some());
    catalog.hierarchy(class, &[]).into_iter().all(|(owner, _)| is_whole(owner))
}

fn test_methods(catalog: &Catalog, class: Class) -> Vec<TestMethod> {
    let hierarchy = catalog.hierarchy(class, &[]);
    let mut supertypes =
        hierarchy.iter().flat_map(|(owner, _)| owner.declared.supertypes.iter().map(|it| (*owner, it)));
    let is_junit3 = supertypes.any(|(owner, it)| catalog.qualify(owner, &it.name) == "junit.framework.TestCase");
    let is_test = |member: &Member| {
        let is_testng = |scope, name| catalog.qualify(scope, name).starts_with("org.testng.");
        member
            .annotations()
            .any(|it| catalog.is_annotation(it.0, it.1, &TEST_ANNOTATIONS) && !is_testng(it.0, &it.1.name))
            || is_junit3 && member.method().name.starts_with("test") && member.parameters.is_empty()
    };
    let describe = |member: Member| {
        let named = member.annotations().find(|(_, it)| it.simple_name() == "DisplayName");
        TestMethod {
            name: member.method().name.clone(),
            display_name: named.and_then(|(scope, it)| Some(catalog.text(scope, it.value("value")?, &mut Vec::new()))),
            file: member.path(),
            line: member.method().line,
        }
    };
    catalog.members(class).into_iter().filter(is_test).map(describe).collect()
}
