//! After any sequence of edits, a refresh gives what compiling everything gives, or fails when that fails.

use hotproof_project::{Build, CompileSettings, ProjectError};

use crate::fixture::{Fixture, assert_same, bytes_of, classes_in, jdk, settings};

/// A file's path, its text with a `#`, and what can stand there. `GONE` deletes the file.
type Choices = (&'static str, &'static str, &'static [&'static str]);
const GONE: &str = "gone";

/// Each file hides a dependency that its class files do not show, or show only through another class.
const FILES: &[Choices] = &[
    (
        "a/Limits.java",
        "public class Limits { public static # }",
        &["final int MAX = 1;", "final int MAX = 2;", "final int MAX = 70000;", "int MAX = 1;", GONE],
    ),
    (
        "a/Derived.java",
        "import static a.Limits.*; public interface Derived { int N = MAX + #; String S = \"n\" + N; }",
        &["10", "20"],
    ),
    ("b/Heir.java", "public class Heir implements a.Derived { # }", &["", "public static final int N = 5;"]),
    (
        "b/Cases.java",
        "class Cases { int f(int x) { switch (x) { case Heir.N: return #; default: return 0; } } }",
        &["1", "2", "\"text\""],
    ),
    (
        "a/Mark.java",
        "import java.lang.annotation.*; # public @interface Mark { String value(); }",
        &["@Retention(RetentionPolicy.RUNTIME)", "@Retention(RetentionPolicy.SOURCE)", "@Target(ElementType.TYPE_USE)"],
    ),
    ("b/Marked.java", "class Marked { @a.Mark(Heir.S) int #; }", &["one", "other"]),
    ("b/package-info.java", "#", &["", GONE]),
    (
        "a/Base.java",
        "public class Base { # }",
        &[
            "public Base(int size) {} public void take(Object o) {}",
            "public Base(int count) {} public void take(Object o) {}",
            "public Base(long size) {} public void take(Object o) {} public void take(int i) {}",
            "public Base(int size) {} public void take(Object... o) {}",
            "public Base(int size) {} public void take(Object o) throws Exception {}",
        ],
    ),
    ("a/Middle.java", "public class Middle extends Base { public Middle() { super(#); } }", &["1", "2"]),
    ("a/Factory.java", "public class Factory { public static # make() { return null; } }", &["Middle", "Base"]),
    ("b/Chained.java", "class Chained { void f() { a.Factory.make().take(#); } }", &["1", "\"s\""]),
    ("b/Anonymous.java", "class Anonymous { Object f() { return new a.Base(#) {}; } }", &["1", "2", GONE]),
    ("a/Hidden.java", "class Hidden { public void show(@Mark(\"p\") final int #) {} }", &["first", "second"]),
    ("a/Bridged.java", "public class Bridged extends Hidden { int f() { return #; } }", &["1", "2"]),
    ("b/Math.java", "class Math { static long abs(long x) { return #; } }", &[GONE, "x", GONE]),
    ("b/Shadowed.java", "import c.*; class Shadowed { long f() { return Math.abs(#); } }", &["1", "2"]),
    ("c/Only.java", "public class Only { # }", &["", "class Inner {}", GONE]),
    ("a/Color.java", "public enum Color { # }", &["RED, BLUE", "BLUE, RED { void f() {} }", "BLUE"]),
    (
        "b/Painter.java",
        "class Painter { int f(a.Color c) { switch (c) { case RED: return #; } return 0; } }",
        &["1", "2"],
    ),
    ("a/Action.java", "public interface Action { # }", &["int run(int x);", "long run(long x);", "Object run(int x);"]),
    ("a/Runner.java", "public class Runner { public static void run(Action #) {} }", &["action", "job"]),
    ("b/Lambda.java", "class Lambda { void f() { a.Runner.run(x -> #); } }", &["x", "Extra.K"]),
    (
        "b/Host.java",
        "class Host {} #",
        &["class Extra { static final int K = 1; }", "class Extra { static int K; }", ""],
    ),
    ("b/Guest.java", "class Guest {} #", &["", "class Extra { static final int K = 3; }", GONE]),
];

fn save(fixture: &Fixture, folder: &str, file: usize, choice: usize) {
    let (path, template, choices) = FILES[file];
    let annotation = if path.ends_with("package-info.java") { "@Deprecated " } else { "" };
    let text = format!("{annotation}package {};\n{}", &path[..1], template.replace('#', choices[choice]));
    fixture.write(&format!("{folder}/{path}"), text);
    if choices[choice] == GONE {
        fixture.delete(&format!("{folder}/{path}"));
    }
}

async fn edit_at_random(seed: u64, version: u16, release: u16, parameters: bool) {
    let fixture = Fixture::with(&[]);
    let mut state = vec![0; FILES.len()];
    (0..FILES.len()).for_each(|file| save(&fixture, "src", file, 0));
    let level = release.to_string();
    let options = ["-g", "--release", &level, if parameters { "-parameters" } else { "-nowarn" }];
    let stale = fixture.javac(&jdk(version), &options);
    let clean = CompileSettings { java_home: jdk(version), release, parameters, ..settings(&[]) };
    let class_path = vec![stale.display().to_string()];
    let mut incremental = Build::new(CompileSettings { class_path, ..clean.clone() }, &fixture.work);
    let mut whole = Build::new(clean, &fixture.work);
    assert_same(&*fixture.refresh(&mut incremental).await, &classes_in(&stale), "before any edit");

    let mut random = fastrand::Rng::with_seed(seed);
    let mut edits: Vec<_> =
        (0..FILES.len()).flat_map(|file| (1..FILES[file].2.len()).map(move |to| (file, to))).collect();
    random.shuffle(&mut edits);
    let (mut passed, mut failed) = (0, 0);
    for (step, edit) in edits.into_iter().enumerate() {
        let before = state.clone();
        let other = random.usize(..FILES.len());
        let second = (random.usize(..4) == 0).then(|| (other, random.usize(..FILES[other].2.len())));
        for (file, choice) in second.into_iter().chain([edit]) {
            state[file] = choice;
            save(&fixture, "src", file, choice);
        }
        // Every path of the copy is new, so all of it is compiled. That is much quicker than starting javac.
        let copy = Fixture::with(&[]);
        state.iter().enumerate().for_each(|(file, choice)| save(&copy, "src", file, *choice));
        let context = format!("seed {seed}, step {step}, from {before:?} to {state:?}");
        match (incremental.refresh(&fixture.project()).await, whole.refresh(&copy.project()).await) {
            (Ok(actual), Ok(expected)) => {
                assert_same(&actual, &bytes_of(&expected), &context);
                passed += 1;
            }
            (Err(ProjectError::Compile(_)), Err(ProjectError::Compile(_))) => {
                state = before;
                state.iter().enumerate().for_each(|(file, choice)| save(&fixture, "src", file, *choice));
                failed += 1;
            }
            (actual, expected) => panic!("{context}: {:?}, expected {:?}", actual.err(), expected.err()),
        }
    }
    assert!(passed > 15 && failed > 2, "{passed} steps compiled and {failed} did not");
    let expected = classes_in(&fixture.javac(&jdk(version), &options));
    assert_same(&*fixture.refresh(&mut incremental).await, &expected, "after the last edit");
}

#[tokio::test]
async fn on_jdk_17() {
    edit_at_random(17, 17, 17, false).await;
}

#[tokio::test]
async fn on_jdk_25_with_parameter_names() {
    edit_at_random(25, 25, 25, true).await;
}

#[tokio::test]
async fn for_a_java_8_target() {
    edit_at_random(8, 17, 8, true).await;
}
