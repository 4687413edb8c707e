//! Which files belong to a project.

use std::fs;

use hotproof_project::{Project, ProjectError, RunKind};

use crate::fixture::{Fixture, pom};

fn classes(fixture: &Fixture) -> Vec<String> {
    fixture.project().sources().unwrap().into_iter().map(|source| source.primary_class).collect()
}

fn resources(fixture: &Fixture) -> Vec<String> {
    let resources = fixture.project().resources().unwrap().into_iter();
    resources.map(|resource| resource.name + if resource.filtered { " filtered" } else { "" }).collect()
}

fn refusal(fixture: &Fixture) -> String {
    Project::open(&fixture.root).and_then(|project| project.sources()).unwrap_err().to_string()
}

#[test]
fn a_plain_folder_has_sources_anywhere_but_in_hidden_folders_and_output() {
    let fixture = Fixture::with(&[
        ("code/a/A.java", "package a;"),
        ("code/a/build/B.java", "package a.build;"),
        ("code/a/build/rules.json", "{}"),
        ("code/a/package-info.java", "package a;"),
        ("code/module-info.java", "module m {}"),
        ("code/config/app.yml", "abc"),
        ("code/logo.png", ""),
        ("elsewhere/C.java", "package x.y;"),
        ("notes.txt", ""),
        ("out/a/A.java", "package a;"),
        ("out/config/app.yml", ""),
        (".idea/D.java", ""),
        ("code/a/._A.java", ""),
        ("src/test/java/ATest.java", ""),
    ]);
    assert_eq!(fixture.project().name(), "my project");
    assert_eq!(classes(&fixture), ["a.A", "a.build.B", "x.y.C"]);
    assert_eq!(resources(&fixture), ["a/build/rules.json", "config/app.yml"]);

    let file = fixture.root.join("code/config/app.yml");
    let saved = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000);
    fs::File::options().write(true).open(&file).unwrap().set_modified(saved).unwrap();
    let resource = fixture.project().resources().unwrap().remove(1);
    assert_eq!((resource.path, resource.modified_at), (file, 1_700_000_000_000));
    assert_eq!(resource.sha256, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

#[test]
fn a_pom_inherits_its_folders_and_properties_from_a_local_parent() {
    let parent = "<packaging>pom</packaging><properties><code>wrong</code></properties><build>\
        <sourceDirectory>${project.basedir}/${code}</sourceDirectory><resources>\
        <resource><directory>conf</directory><filtering>true</filtering><targetPath>META-INF</targetPath>\
        <excludes><exclude>local/</exclude></excludes></resource>\
        <resource><directory>${code}</directory><includes><include>**/*.xml</include></includes></resource>\
        </resources></build>";
    let child = "<parent><artifactId>base</artifactId><relativePath>base</relativePath></parent>\
        <name>Caf&eacute;</name><properties><code>java\\main</code></properties>";
    let fixture = Fixture::with(&[
        ("base/pom.xml", &pom("base", parent)),
        ("pom.xml", &format!("\u{feff}<?xml version=\"1.0\" encoding=\"UTF-8\"?>\r\n{}", pom("app", child))),
        ("java/main/a/A.java", "package a;"),
        ("java/main/a/Mapper.xml", "${id}"),
        ("src/main/java/Unused.java", ""),
        ("conf/build.properties", "version=${project.version}"),
        ("conf/mail.properties", "to=orders@localhost\nport=${port:25}"),
        ("conf/local/secret.properties", ""),
    ]);
    assert_eq!(fixture.project().name(), "app");
    assert_eq!(classes(&fixture), ["a.A"]);
    assert_eq!(resources(&fixture), ["META-INF/build.properties filtered", "META-INF/mail.properties", "a/Mapper.xml"]);
}

#[test]
fn the_boot_parent_filters_at_signs_in_application_files_alone() {
    let parent = "<parent><artifactId>spring-boot-starter-parent</artifactId><relativePath/></parent>";
    let fixture = Fixture::with(&[
        ("pom.xml", &pom("app", parent)),
        ("src/main/resources/application.yml", "version: @project.version@"),
        ("src/main/resources/config/application-dev.properties", "home=${user.home}"),
        ("src/main/resources/other.yml", "version: @project.version@"),
    ]);
    assert_eq!(resources(&fixture), ["application.yml filtered", "config/application-dev.properties", "other.yml"]);
}

#[test]
fn a_gradle_folder_is_read_by_convention_until_gradle_has_been_asked() {
    let fixture = Fixture::with(&[
        ("settings.gradle.kts", ""),
        ("build.gradle.kts", "dependencies { implementation(project(\":libs:core\")) }"),
        ("buildSrc/src/main/java/Plugin.java", ""),
        ("libs/core/src/main/java/B.java", ""),
        ("src/test/java/ATest.java", ""),
        ("src/main/java/A.java", "class A { public static void main(String[] a) {} }"),
        ("src/main/resources/logo.png", ""),
    ]);
    assert_eq!(
        (classes(&fixture), resources(&fixture)),
        (vec!["A".to_owned(), "B".to_owned()], vec!["logo.png".to_owned()])
    );
    let project = fixture.project();
    let modules = project.modules().iter().map(|it| format!("{} {:?}", it.name, it.compile.modules));
    assert_eq!(
        Vec::from_iter(modules),
        [r#"my project ["libs:core"]"#, r#"my project.test ["my project"]"#, "libs:core []"]
    );
}

#[test]
fn every_main_method_is_a_run_configuration() {
    let fixture = Fixture::with(&[
        ("a/Tool.java", "package a; class Tool { static public void main(final String... a) {} }"),
        ("b/Tool.java", "package b; class Tool { static class In { public static void main(String a[]) {} } }"),
        ("c/Tool.java", "package c; class Tool { public static void main(java.lang.String[] a) throws Exception {} }"),
        ("d/Web.java", "package d; @SpringBootApplication class Web { static void main(String[] a) {} }"),
        (
            "e/No.java",
            "class No { /* void main(String[] a) {} */ static void main(int[] a) {} void main(String a) {} }",
        ),
        ("f/Compact.java", "void main() {}"),
    ]);
    let found = fixture.project().run_configurations().unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|run| (run.name.as_str(), run.main_class.as_str(), run.kind))),
        [
            ("Web", "d.Web", RunKind::SpringBoot),
            ("Compact", "Compact", RunKind::Application),
            ("Tool.In", "b.Tool$In", RunKind::Application),
            ("a.Tool", "a.Tool", RunKind::Application),
            ("c.Tool", "c.Tool", RunKind::Application),
        ]
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_loops_end() {
    let outside = Fixture::with(&[("Shared.java", "")]);
    let fixture = Fixture::with(&[("src/A.java", "")]);
    let link = |target: &std::path::Path, name| std::os::unix::fs::symlink(target, fixture.root.join(name)).unwrap();
    link(&fixture.root, "src/loop");
    link(&fixture.root.join("src"), "alias");
    link(&fixture.root.join("Self.java"), "Self.java");
    link(&fixture.root.join("absent"), "Dangling.java");
    link(&outside.root, "shared");
    link(&outside.root, "shared again");
    assert_eq!(classes(&fixture), ["Shared", "A"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let own_parent = "<parent><artifactId>a</artifactId><relativePath>pom.xml</relativePath></parent>";
    for (path, content, words) in [
        ("pom.xml", "<?xml version=\"1.0\"\n?>\n<project>\n<build></project>".to_owned(), "at 4:"),
        ("pom.xml", "<html/>".to_owned(), "not <project>"),
        ("pom.xml", "<a>".repeat(100_000), "nest more than 100 deep"),
        ("pom.xml", pom("a", own_parent), "parents form a loop"),
        ("pom.xml", pom("a", "<modules><module>web</module></modules>"), "module web has no pom.xml"),
        ("Big.java", " ".repeat(9 << 20), "up to 8 MiB"),
        (&format!("{}A.java", "d/".repeat(70)), String::new(), "more than 64 deep"),
    ] {
        let message = refusal(&Fixture::with(&[(path, &content)]));
        assert!(message.contains(words), "{message}");
    }
    let fixture = Fixture::with(&[("A.java", "")]);
    assert!(matches!(Project::open(&fixture.root.join("A.java")), Err(ProjectError::NotAFolder(_))));
}

#[test]
fn properties_that_refer_to_each_other_end() {
    let body = "<properties><a>${b}${b}</a><b>${a}${a}</b></properties><build><directory>${a}</directory></build>";
    let fixture = Fixture::with(&[("pom.xml", &pom("a", body)), ("src/main/java/A.java", "")]);
    assert_eq!(classes(&fixture), ["A"]);
}
