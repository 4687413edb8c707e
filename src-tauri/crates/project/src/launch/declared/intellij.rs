//! IntelliJ's run configurations, in `.run`, `.idea/runConfigurations` and `.idea/workspace.xml`.

use roxmltree::{Document, Node};

use super::{Entries, Entry, words};
use crate::{RunConfiguration, RunKind};

pub(super) fn read(text: &str) -> Entries {
    let document = Document::parse(text).map_err(|error| error.to_string())?;
    let is_template = |node: &Node| node.attribute("default") == Some("true");
    let nodes = document.descendants().filter(|node| node.has_tag_name("configuration") && !is_template(node));
    Ok(nodes.filter_map(entry).collect())
}

fn option<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let found = node.children().find(|it| it.has_tag_name("option") && it.attribute("name") == Some(name))?;
    found.attribute("value").filter(|value| !value.is_empty())
}

/// None for one that runs something else than a Java class, such as a Maven goal or a package of tests.
fn entry(node: Node) -> Option<Entry> {
    let kind = match (node.attribute("type")?, option(node, "TEST_OBJECT")) {
        ("Application", _) => RunKind::Application,
        ("SpringBootApplicationConfigurationType", _) => RunKind::SpringBoot,
        ("JUnit", None | Some("class" | "method")) => RunKind::JUnit,
        _ => return None,
    };
    let text = |name| option(node, name).map(str::to_owned);
    let split = |name| words::split(option(node, name).unwrap_or_default(), &['"']);
    let tagged = |tag| node.descendants().filter(move |it: &Node| it.has_tag_name(tag));
    let variable = |it: Node| Some((it.attribute("name")?.to_owned(), it.attribute("value")?.to_owned()));
    let overridden = tagged("param").filter(|it| option(*it, "enabled") != Some("false"));
    let overridden =
        overridden.filter_map(|it| Some(format!("-D{}={}", option(it, "name")?, option(it, "value").unwrap_or(""))));
    let files = tagged("option").filter(|it| it.attribute("name") == Some("envFilePaths")).flat_map(|it| it.children());
    let folder = text("WORKING_DIRECTORY").or_else(|| (kind != RunKind::JUnit).then(|| "$PROJECT_DIR$".into()));
    let run = RunConfiguration {
        name: node.attribute("name").unwrap_or_default().to_owned(),
        kind,
        main_class: text("SPRING_BOOT_MAIN_CLASS").or_else(|| text("MAIN_CLASS_NAME")).unwrap_or_default(),
        test_method: text("METHOD_NAME").filter(|_| option(node, "TEST_OBJECT") == Some("method")),
        module: tagged("module").find_map(|it| it.attribute("name")).unwrap_or_default().to_owned(),
        arguments: split("PROGRAM_PARAMETERS"),
        jvm_options: split("VM_PARAMETERS").into_iter().chain(overridden).collect(),
        environment: tagged("env").filter_map(variable).collect(),
        profiles: words::list(option(node, "ACTIVE_PROFILES").unwrap_or_default()),
        working_dir: folder.map(Into::into),
        ..RunConfiguration::default()
    };
    Some(Entry { run, environment_files: files.filter_map(|it| Some(it.attribute("value")?.to_owned())).collect() })
}
