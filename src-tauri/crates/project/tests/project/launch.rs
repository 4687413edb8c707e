//! Programs that are built for launch, and run.

use hotproof_project::ProjectError;

use crate::fixture::{Fixture, files, jar, java, jdk, pom, run};

/// A class that prints an expression and its resource `app.txt`.
fn main_class(expression: &str) -> String {
    format!(
        "package app; public class Main {{ public static void main(String[] a) throws Exception {{\n\
         System.out.println({expression} + new String(Main.class.getResourceAsStream(\"/app.txt\").readAllBytes())); }} }}"
    )
}

#[tokio::test]
async fn each_launch_of_a_plain_folder_keeps_its_own_classes_and_resources() {
    let library = Fixture::with(&[("L.java", "package l; public class L { public static String s = \"lib \"; }")]);
    let fixture = Fixture::with(&[("src/app/Main.java", &main_class("l.L.s")), ("src/app.txt", "first")]);
    jar(&library.javac(&jdk(17), &[]), &fixture.root.join("lib/l.jar"));
    let before = files(&fixture.root);
    let first = fixture.plan("Main").await.unwrap();

    fixture.replace("src/app/Main.java", "l.L.s", "l.L.s.toUpperCase()");
    fixture.write("src/app.txt", "second");
    let second = fixture.plan("Main").await.unwrap();
    assert_eq!([run(&mut java(&first)), run(&mut java(&second))], ["lib first", "LIB second"]);
    assert_eq!(files(&fixture.root), before);

    fixture.replace("src/app/Main.java", "toUpperCase", "shout");
    assert!(matches!(fixture.plan("Main").await, Err(ProjectError::Compile(errors)) if errors[0].line == 2));
}

#[tokio::test]
async fn a_module_is_launched_and_refreshed_with_the_modules_it_needs_and_no_others() {
    let parent =
        "<parent><groupId>dev.hotproof.test</groupId><artifactId>all</artifactId><version>1.2</version></parent>";
    let all = "<packaging>pom</packaging><properties><maven.compiler.release>11</maven.compiler.release></properties>\
        <modules><module>app</module><module>core</module><module>other</module></modules>";
    let app = "<dependencies><dependency><groupId>dev.hotproof.test</groupId><artifactId>core</artifactId>\
        <version>1.2</version></dependency></dependencies><build><resources><resource>\
        <directory>src/main/resources</directory><filtering>true</filtering></resource></resources></build>";
    let core = "<dependencies><dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId>\
        <version>2.0.17</version><scope>provided</scope></dependency></dependencies>";
    let name = "package core; public class Name { public static String s = org.slf4j.Logger.ROOT_LOGGER_NAME; }";
    let fixture = Fixture::with(&[
        ("pom.xml", &pom("all", all)),
        ("app/pom.xml", &pom("app", &format!("{parent}{app}"))),
        ("app/src/main/java/app/Main.java", &main_class("core.Name.s")),
        ("app/src/main/resources/app.txt", " ${project.artifactId} @project.version@ ${unknown}"),
        ("core/pom.xml", &pom("core", &format!("{parent}{core}"))),
        ("core/src/main/java/core/Name.java", name),
        ("other/pom.xml", &pom("other", parent)),
        ("other/src/main/java/Other.java", "class Other extends absent.Library {}"),
    ]);
    let before = files(&fixture.root);
    let plan = fixture.plan("Main").await.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(run(&mut java(&plan)), "ROOT app 1.2 ${unknown}");
    assert!(plan.class_path.iter().all(|entry| entry.starts_with(&plan.folder)), "{plan:?}");
    assert_eq!((files(&fixture.root), &plan.working_dir), (before, &fixture.root.join("app")));

    fixture.replace("core/src/main/java/core/Name.java", "org.slf4j.Logger.ROOT_LOGGER_NAME", "null");
    let classes = fixture.refresh(&mut fixture.build(&[&plan.class_path[0]])).await;
    assert_eq!(Vec::from_iter(classes.keys()), ["app.Main", "core.Name"]);
}

#[tokio::test]
async fn mavens_own_errors_are_shown_and_a_release_beyond_the_jdk_is_refused() {
    let no_version =
        "<dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency></dependencies>";
    let fixture = Fixture::with(&[("pom.xml", &pom("app", no_version)), ("src/main/java/Main.java", &main_class("1"))]);
    let error = fixture.plan("Main").await.unwrap_err();
    assert!(matches!(&error, ProjectError::Build { reason, .. } if reason.contains("g:a:jar is missing")), "{error}");

    fixture
        .write("pom.xml", pom("app", "<properties><maven.compiler.release>99</maven.compiler.release></properties>"));
    assert!(fixture.plan("Main").await.unwrap_err().to_string().contains("needs a JDK for Java 99"));
}

#[cfg(unix)]
#[tokio::test]
async fn the_wrapper_runs_at_launch_alone_and_again_only_when_a_build_file_changes() {
    let fixture = Fixture::with(&[
        ("pom.xml", &pom("app", "")),
        ("mvnw", "echo ran >> runs\nexec mvn \"$@\""),
        ("runs", ""),
        ("src/main/java/Main.java", &main_class("1")),
    ]);
    let runs = || std::fs::read_to_string(fixture.root.join("runs")).unwrap().lines().count();
    fixture.project().run_configurations().unwrap();
    assert_eq!(runs(), 0);
    fixture.plan("Main").await.unwrap();
    fixture.plan("Main").await.unwrap();
    assert_eq!(runs(), 1);

    fixture.replace("pom.xml", "1.2", "1.3");
    fixture.write("mvnw", "echo 'cannot download Maven' >&2\nexit 1");
    assert!(fixture.plan("Main").await.unwrap_err().to_string().contains("cannot download Maven"));
}

#[test]
fn its_futures_can_move_between_threads() {
    fn is_send<T: Send>(value: T) -> T {
        value
    }
    let fixture = Fixture::with(&[("Main.java", &main_class("1"))]);
    let (project, mut build) = (fixture.project(), fixture.build(&[]));
    let configuration = project.run_configurations().unwrap().remove(0);
    drop(is_send(build.refresh(&project)));
    drop(is_send(project.launch_plan(&configuration, &fixture.work, &|_| {})));
    assert_eq!(files(&fixture.work), Vec::<std::path::PathBuf>::new(), "nothing runs before it is awaited");
}
