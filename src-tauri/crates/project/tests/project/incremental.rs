//! What a refresh compiles, and what it survives.

use std::{fs, future::poll_fn, pin::pin, sync::Arc, task::Poll};

use hotproof_project::{Build, CompileSettings, ProjectError, compiler_homes};

use crate::fixture::{Fixture, assert_same, classes_in, compiled_again, holds, jdk, settings};

fn three_classes() -> Fixture {
    Fixture::with(&[
        ("Rates.java", "class Rates { static final String NAME = \"old\"; static int f() { return 1; } }"),
        ("User.java", "class User { String f() { return Rates.NAME; } }"),
        ("Other.java", "class Other { String f() { return \"one\"; } }"),
    ])
}

#[tokio::test]
async fn only_what_an_edit_can_affect_is_compiled() {
    let fixture = three_classes();
    let mut build = fixture.build(&[]);
    let first = fixture.refresh(&mut build).await;
    assert_eq!(first["User"].source, fixture.root.join("User.java"));
    fixture.replace("Other.java", "one", "one");
    assert!(Arc::ptr_eq(&first, &fixture.refresh(&mut build).await));

    fixture.replace("Rates.java", "return 1", "return 2");
    let second = fixture.refresh(&mut build).await;
    assert_eq!(compiled_again(&first, &second), ["Rates"]);

    fixture.replace("Rates.java", "old", "new");
    let third = fixture.refresh(&mut build).await;
    assert_eq!(compiled_again(&second, &third), ["Rates", "User"]);
    assert!(holds(&third, "User", "new"));

    fixture.delete("Other.java");
    assert_eq!(Vec::from_iter(fixture.refresh(&mut build).await.keys()), ["Rates", "User"]);
}

#[tokio::test]
async fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let fixture = three_classes();
    let mut build = fixture.build(&[]);
    fixture.refresh(&mut build).await;
    let file = fixture.root.join("Other.java");
    let saved = fs::metadata(&file).unwrap().modified().unwrap();
    fixture.replace("Other.java", "one", "two");
    fs::File::options().write(true).open(&file).unwrap().set_modified(saved).unwrap();
    assert!(holds(&*fixture.refresh(&mut build).await, "Other", "two"));
}

#[tokio::test]
async fn an_error_names_its_place_and_loses_no_other_edit() {
    let fixture = three_classes();
    let mut build = fixture.build(&[]);
    fixture.refresh(&mut build).await;
    fixture.replace("Rates.java", "old", "new");
    fixture.write("Other.java", "class Other {\r\n\tint f() {\r\n\t\treturn missing + new Integer(1);\r\n\t}\r\n}");
    for _ in 0..2 {
        let errors = fixture.errors(&mut build).await;
        let [error] = &errors[..] else { panic!("{errors:?}") };
        assert_eq!((&error.file, error.line, error.column), (&fixture.root.join("Other.java"), 3, 10));
        assert!(error.message.starts_with("cannot find symbol") && error.message.contains("missing"), "{error}");
    }
    fixture.replace("Other.java", "missing", "1");
    assert!(holds(&*fixture.refresh(&mut build).await, "User", "new"));
}

#[tokio::test]
async fn a_refresh_can_be_cancelled_at_any_point() {
    let fixture = three_classes();
    let (mut build, project) = (fixture.build(&[]), fixture.project());
    for polls in 1..6 {
        let text = format!("edit {polls}");
        fixture.write("Other.java", format!("class Other {{ String s = \"{text}\"; }}"));
        {
            let mut refresh = pin!(build.refresh(&project));
            let mut left = polls;
            poll_fn(|context| {
                left -= 1;
                if refresh.as_mut().poll(context).is_ready() || left == 0 { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
        }
        assert!(holds(&*fixture.refresh(&mut build).await, "Other", &text));
    }
    drop(build);
    assert_eq!(fs::read_dir(&fixture.work).unwrap().count(), 0);
}

#[cfg(unix)]
#[tokio::test]
async fn a_compiler_that_died_is_started_again_and_one_that_cannot_start_says_why() {
    use std::process::Command;

    use crate::fixture::{jar, run};

    let fixture = three_classes();
    let home = Fixture::with(&[("release", "JAVA_VERSION=\"17\""), ("bin/javac", "")]);
    let (pid, java) = (home.root.join("pid"), jdk(17).join("bin/java"));
    // A script that this process wrote cannot be run while a child of another test still holds it open.
    let install = |script: String| {
        home.write("draft", script);
        run(Command::new("install").args(["draft", "bin/java"]).current_dir(&home.root));
    };
    install(format!("#!/bin/sh\necho $$ > '{}'\nexec '{}' \"$@\"", pid.display(), java.display()));
    let kill = || run(Command::new("sh").args(["-c", "kill -KILL $(cat \"$0\")"]).arg(&pid));
    let library = Fixture::with(&[("Ending.java", "class Ending { static final String S = \"er\"; }")]);
    jar(&library.javac(&jdk(17), &[]), &library.root.join("app/lib/ending.jar"));
    jar(&library.root.join("app"), &library.root.join("app.jar"));
    let settings = settings(&[&library.root.join("app.jar!/lib/ending.jar")]);
    let mut build = Build::new(CompileSettings { java_home: home.root.clone(), ..settings }, &fixture.work);
    fixture.refresh(&mut build).await;
    fixture.replace("Other.java", "one", "two");
    fixture.refresh(&mut build).await;

    kill();
    library.delete("app.jar");
    fixture.replace("User.java", "Rates.NAME", "Rates.NAME + Ending.S");
    assert!(holds(&*fixture.refresh(&mut build).await, "User", "older"));

    kill();
    install("#!/bin/sh\necho 'no memory' >&2\nexit 3".into());
    fixture.replace("Other.java", "two", "six");
    let error = build.refresh(&fixture.project()).await.unwrap_err();
    assert!(matches!(&error, ProjectError::Compiler(words) if words.contains("no memory")), "{error}");
}

#[tokio::test]
async fn debug_and_preview_settings_give_the_bytes_that_javac_gives() {
    let plain = "class A { int f(int x) { int y = x; return y; } }";
    let preview = "class A { int f(Object o) { return switch (o) { case String s -> 1; default -> 0; }; } }";
    for (source, lines, variables, options) in [
        (plain, true, false, &[][..]),
        (plain, false, false, &["-g:none"]),
        (plain, false, true, &["-g:vars"]),
        (preview, true, true, &["-g", "--enable-preview", "--release", "17"]),
    ] {
        let fixture = Fixture::with(&[("A.java", source)]);
        let settings = CompileSettings { lines, variables, preview: source == preview, ..settings(&[]) };
        let classes = fixture.refresh(&mut Build::new(settings, &fixture.work)).await;
        assert_same(&classes, &classes_in(&fixture.javac(&jdk(17), options)), &options.join(" "));
    }
}

#[tokio::test]
async fn an_older_release_sees_its_own_library_unless_the_pom_gives_only_a_target() {
    let fixture = Fixture::with(&[("src/main/java/A.java", "class A { boolean b = \"\".isBlank(); }")]);
    let mut build = Build::new(CompileSettings { release: 8, ..settings(&[]) }, &fixture.work);
    assert!(fixture.errors(&mut build).await[0].message.contains("isBlank"));
    let properties = "<properties><maven.compiler.target>1.8</maven.compiler.target></properties>";
    fixture.write("pom.xml", crate::fixture::pom("a", properties));
    assert_eq!(fixture.refresh(&mut build).await["A"].bytes[7], 52);
}

#[tokio::test]
async fn only_a_jdk_that_can_compile_the_release_is_used() {
    let (old, new) = (dunce::canonicalize(jdk(17)).unwrap(), dunce::canonicalize(jdk(25)).unwrap());
    let homes = compiler_homes(Some(&new), 17);
    assert_eq!((&homes[0], homes.iter().filter(|home| **home == new).count()), (&new, 1));
    assert!(!compiler_homes(Some(&old), 25).contains(&old));
    assert!(!compiler_homes(Some(&new), 7).contains(&new));
    let runtime = Fixture::with(&[("release", "JAVA_VERSION=\"17\""), ("bin/java", ""), ("bin/java.exe", "")]);
    assert!(!compiler_homes(Some(&runtime.root), 17).contains(&runtime.root));

    let fixture = three_classes();
    let mut build = Build::new(CompileSettings { release: 25, ..settings(&[]) }, &fixture.work);
    assert!(matches!(build.refresh(&fixture.project()).await, Err(ProjectError::NoJdk(_))));
}
