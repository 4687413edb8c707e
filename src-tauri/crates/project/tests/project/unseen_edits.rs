//! Edits that try to pass unseen, of files and folders that are old enough for their stamps to be trusted.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command, time::Duration};

use hotproof_project::{Build, BuildOutput, Staging};

use crate::fixture::{Fixture, holds, jdk, pom, run};

/// Longer than a stamp is distrusted for.
const AGE: Duration = Duration::from_millis(2100);

fn class(package: &str, text: &str) -> String {
    format!("package {package}; class A {{ String s = \"{text}\"; }}")
}

/// Each package has a folder of its own, so that one edit gives away no other.
fn with_packages(packages: &[&str]) -> Fixture {
    let fixture = Fixture::with(&[]);
    packages.iter().for_each(|package| fixture.write(&format!("{package}/A.java"), class(package, "one")));
    fixture
}

async fn built_when_old(fixture: &Fixture) -> Build {
    tokio::time::sleep(AGE).await;
    let mut build = fixture.build(&[]);
    fixture.refresh(&mut build).await;
    build
}

fn keeping_time_of(path: &Path, change: impl FnOnce()) {
    let saved = fs::metadata(path).unwrap().modified().unwrap();
    change();
    fs::File::open(path).unwrap().set_modified(saved).unwrap();
}

#[tokio::test]
async fn an_edit_is_seen_however_it_is_saved() {
    let packages = ["inplace", "renamed", "moved", "hard", "soft", "retargeted"];
    let fixture = with_packages(&packages);
    let file = |package: &str| fixture.root.join(package).join("A.java");
    let outside = |name: &str| fixture.work.join(name);
    for package in ["soft", "retargeted"] {
        fs::rename(file(package), outside(package)).unwrap();
    }
    symlink(outside("soft"), file("soft")).unwrap();
    symlink(outside("retargeted"), outside("link")).unwrap();
    symlink(outside("link"), file("retargeted")).unwrap();
    fs::write(outside("other"), class("retargeted", "two")).unwrap();
    fs::write(outside("draft"), class("renamed", "two")).unwrap();
    fs::create_dir(outside("folder")).unwrap();
    fs::write(outside("folder/A.java"), class("moved", "two")).unwrap();
    let mut build = built_when_old(&fixture).await;

    keeping_time_of(&file("inplace"), || fixture.replace("inplace/A.java", "one", "two"));
    keeping_time_of(&file("renamed"), || fs::rename(outside("draft"), file("renamed")).unwrap());
    fs::rename(fixture.root.join("moved"), outside("former")).unwrap();
    fs::rename(outside("folder"), fixture.root.join("moved")).unwrap();
    fs::hard_link(file("hard"), outside("hard")).unwrap();
    for package in ["hard", "soft"] {
        keeping_time_of(&file(package), || fs::write(outside(package), class(package, "two")).unwrap());
    }
    fs::remove_file(outside("link")).unwrap();
    symlink(outside("other"), outside("link")).unwrap();
    let classes = fixture.refresh(&mut build).await;
    assert_eq!(
        packages.map(|package| (package, holds(&classes, &format!("{package}.A"), "two"))),
        packages.map(|it| (it, true))
    );
}

#[tokio::test]
async fn every_save_is_seen_however_soon_it_follows_a_read() {
    let fixture = with_packages(&["p000"]);
    tokio::time::sleep(AGE).await;
    let project = fixture.project();
    for number in 0..500 {
        let package = format!("p{number:03}");
        assert_eq!(project.sources().unwrap()[0].primary_class, format!("{package}.A"));
        fixture.replace("p000/A.java", &package, &format!("p{:03}", number + 1));
    }
}

#[tokio::test]
async fn files_that_come_and_go_are_seen_although_their_folders_keep_their_times() {
    let fixture = with_packages(&["grows", "shrinks", "nests"]);
    let mut build = built_when_old(&fixture).await;
    keeping_time_of(&fixture.root.join("grows"), || fixture.write("grows/B.java", "package grows; class B {}"));
    keeping_time_of(&fixture.root.join("shrinks"), || fixture.delete("shrinks/A.java"));
    keeping_time_of(&fixture.root.join("nests"), || fixture.write("nests/deep/A.java", class("nests.deep", "one")));
    let classes = fixture.refresh(&mut build).await;
    assert_eq!(Vec::from_iter(classes.keys()), ["grows.A", "grows.B", "nests.A", "nests.deep.A"]);
}

#[tokio::test]
async fn a_switch_of_branch_is_seen_there_and_back() {
    let fixture = with_packages(&["edited", "kept", "removed"]);
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        run(git.args(arguments.split(' ')).current_dir(&fixture.root));
    };
    ["init -b one", "add .", "commit -m one", "switch -c two"].into_iter().for_each(git);
    fixture.replace("edited/A.java", "one", "two");
    fixture.delete("removed/A.java");
    fixture.write("added/A.java", class("added", "two"));
    ["add .", "commit -m two"].into_iter().for_each(git);
    let mut build = built_when_old(&fixture).await;
    for (branch, names) in [("one", ["edited.A", "kept.A", "removed.A"]), ("two", ["added.A", "edited.A", "kept.A"])] {
        git(&format!("switch {branch}"));
        let classes = fixture.refresh(&mut build).await;
        assert_eq!(Vec::from_iter(classes.keys()), names);
        assert!(holds(&classes, "edited.A", branch));
    }
}

#[tokio::test]
async fn a_resource_that_keeps_its_size_and_time_and_a_new_encoding_are_seen() {
    let resource = "src/main/resources/a.txt";
    let declaring = |encoding: &str| {
        pom(
            "a",
            &format!(
                "<properties><project.build.sourceEncoding>{encoding}</project.build.sourceEncoding></properties>"
            ),
        )
    };
    let fixture = Fixture::with(&[(resource, "one"), ("pom.xml", &declaring("UTF-8"))]);
    fixture.write("src/main/java/a/A.java", class("a", "é"));
    let mut build = built_when_old(&fixture).await;
    let digest = || fixture.project().resources().unwrap().remove(0).sha256;
    let before = digest();
    keeping_time_of(&fixture.root.join(resource), || fixture.write(resource, "two"));
    assert_ne!(digest(), before);
    fixture.write("pom.xml", declaring("ISO-8859-1"));
    assert!(holds(&*fixture.refresh(&mut build).await, "a.A", "Ã©"));
}

#[tokio::test]
async fn a_class_file_and_a_staged_resource_that_keep_their_size_and_time_are_seen() {
    let fixture = with_packages(&["a"]);
    fixture.write("a/a.txt", "one");
    let (project, folder) = (fixture.project(), fixture.javac(&jdk(17), &[]));
    let mut build = Build::of_module(&project, project.name(), &fixture.work).unwrap();
    fixture.refresh(&mut build).await;
    tokio::time::sleep(AGE).await;
    let (mut output, mut staging) = (BuildOutput::default(), Staging::new(&fixture.work.join("staged")));
    for text in ["one", "two"] {
        let staged = staging.update(&build, &project).await.unwrap().class_path.remove(0);
        assert_eq!(fs::read_to_string(staged.join("a/a.txt")).unwrap(), text);
        assert!(holds(&output.all(&project, &[folder.display().to_string()]).unwrap().classes, "a.A", text));

        keeping_time_of(&fixture.root.join("a/a.txt"), || fixture.write("a/a.txt", "two"));
        let file = folder.join("a/A.class");
        let mut bytes = fs::read(&file).unwrap();
        if let Some(at) = bytes.windows(3).position(|run| run == b"one") {
            bytes[at..at + 3].copy_from_slice(b"two");
        }
        keeping_time_of(&file, || fs::write(&file, bytes).unwrap());
    }
}
