//! The target's class path holds an earlier build of the project, which must not stand in for its sources.

use std::{fs, path::PathBuf};

use crate::fixture::{Fixture, holds, jar, jdk, pom};

const USER: (&str, &str) = ("src/main/java/a/User.java", "package a; class User { String s = b.Gone.NAME; }");
const GONE: (&str, &str) =
    ("src/main/java/b/Gone.java", "package b; public class Gone { public static final String NAME = \"old\"; }");
const NEIGHBOUR: (&str, &str) = ("src/main/java/b/Neighbour.java", "package b; class Neighbour {}");

/// Builds a Maven project into `target/classes`, and then deletes `b.Gone`.
fn built_before_a_deletion(gone: (&str, &str)) -> (Fixture, PathBuf) {
    let fixture = Fixture::with(&[USER, gone, ("pom.xml", &pom("app", ""))]);
    let classes = fixture.root.join("target/classes");
    fs::create_dir_all(fixture.root.join("target")).unwrap();
    fs::rename(fixture.javac(&jdk(17), &[]), &classes).unwrap();
    (fixture, classes)
}

async fn assert_gone_is_missed(fixture: &Fixture, class_path: &std::path::Path) {
    let errors = fixture.errors(&mut fixture.build(&[class_path])).await;
    assert_eq!(errors[0].file, fixture.root.join(USER.0));
}

#[tokio::test]
async fn a_source_wins_over_its_old_class_and_a_renamed_class_is_missed() {
    let fixture = Fixture::with(&[USER, GONE]);
    let classes = fixture.javac(&jdk(17), &[]);
    fixture.replace(GONE.0, "old", "new");
    let mut build = fixture.build(&[&classes]);
    fixture.refresh(&mut build).await;
    fixture.replace(USER.0, "NAME", "NAME + \"er\"");
    assert!(holds(&*fixture.refresh(&mut build).await, "a.User", "newer"));

    fixture.delete(GONE.0);
    fixture.write("src/main/java/b/Renamed.java", GONE.1.replace("Gone", "Renamed"));
    assert!(fixture.errors(&mut build).await[0].message.contains("Gone"));
}

#[tokio::test]
async fn a_class_deleted_before_the_first_refresh_is_missed_in_a_folder_or_a_jar() {
    let fixture = Fixture::with(&[USER, GONE, NEIGHBOUR]);
    let (classes, packed) = (fixture.javac(&jdk(17), &[]), fixture.work.join("app.jar"));
    jar(&classes, &packed);
    fixture.delete(GONE.0);
    assert_gone_is_missed(&fixture, &classes).await;
    assert_gone_is_missed(&fixture, &packed).await;
}

#[tokio::test]
async fn a_deleted_package_is_missed_in_mavens_output_and_in_a_boot_jar() {
    let (fixture, classes) = built_before_a_deletion(GONE);
    fixture.delete(GONE.0);
    assert_gone_is_missed(&fixture, &classes).await;

    let content = Fixture::with(&[("BOOT-INF/classpath.idx", "")]);
    fs::rename(&classes, content.root.join("BOOT-INF/classes")).unwrap();
    jar(&content.root, &fixture.work.join("app.jar"));
    assert_gone_is_missed(&fixture, &fixture.work.join("app.jar!/BOOT-INF/classes")).await;
}

#[tokio::test]
async fn classes_that_were_generated_or_written_in_another_language_stay_visible() {
    let generated = ("target/generated-sources/annotations/b/Gone.java", GONE.1);
    let (fixture, classes) = built_before_a_deletion(generated);
    assert_eq!(Vec::from_iter(fixture.refresh(&mut fixture.build(&[&classes])).await.keys()), ["a.User"]);

    fixture.delete(generated.0);
    let class = classes.join("b/Gone.class");
    let mut bytes = fs::read(&class).unwrap();
    let at = bytes.windows(9).position(|run| run == b"Gone.java").unwrap();
    bytes[at..at + 9].copy_from_slice(b"Source.kt");
    fs::write(&class, bytes).unwrap();
    assert!(holds(&*fixture.refresh(&mut fixture.build(&[&classes])).await, "a.User", "old"));
}

#[tokio::test]
async fn a_library_stays_visible_when_one_class_is_overridden_and_is_read_again_when_rebuilt() {
    let library = Fixture::with(&[GONE, NEIGHBOUR, ("Third.java", "package b; class Third {}")]);
    let fixture = Fixture::with(&[USER, NEIGHBOUR, ("notes.jar", "not a jar")]);
    let packed = fixture.work.join("library.jar");
    jar(&library.javac(&jdk(17), &[]), &packed);
    let mut build = fixture.build(&[&fixture.root.join("notes.jar"), &fixture.root.join("absent"), &packed]);
    assert!(holds(&*fixture.refresh(&mut build).await, "a.User", "old"));

    library.replace(GONE.0, "old", "rebuilt");
    let rebuilt = fixture.work.join("rebuilt.jar");
    jar(&library.javac(&jdk(17), &[]), &rebuilt);
    fs::write(&packed, fs::read(rebuilt).unwrap()).unwrap();
    fixture.replace(USER.0, "NAME", "NAME + 1");
    assert!(holds(&*fixture.refresh(&mut build).await, "a.User", "rebuilt1"));
}
