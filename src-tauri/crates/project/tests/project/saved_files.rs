//! Sources as people really save them.

use crate::fixture::{Fixture, assert_same, bytes_of, holds, pom};

const FILE: &str = "src/main/java/a/Text.java";

fn source(text: &[u8]) -> Vec<u8> {
    [b"package a;\nclass Text {\n  static final String S = \"", text, b"\";\n}\n"].concat()
}

fn declare(fixture: &Fixture, encoding: &str) {
    let property = format!("<project.build.sourceEncoding>{encoding}</project.build.sourceEncoding>");
    fixture.write("pom.xml", pom("text", &format!("<properties>{property}</properties>")));
}

#[tokio::test]
async fn byte_order_marks_and_line_endings_change_nothing() {
    let text = String::from_utf8(source("café 价格".as_bytes())).unwrap();
    let fixture = Fixture::with(&[(FILE, &text)]);
    let mut build = fixture.build(&[]);
    let expected = fixture.refresh(&mut build).await;
    assert!(holds(&expected, "a.Text", "café 价格"));
    let marked = format!("\u{feff}{text}");
    for (form, declared, bytes) in [
        ("CRLF", "UTF-8", text.replace('\n', "\r\n").into_bytes()),
        ("CR", "UTF-8", text.replace('\n', "\r").into_bytes()),
        ("UTF-8", "GBK", marked.clone().into_bytes()),
        ("UTF-16LE", "UTF-8", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", "UTF-8", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ] {
        declare(&fixture, declared);
        fixture.write(FILE, bytes);
        assert_eq!(fixture.project().sources().unwrap()[0].primary_class, "a.Text", "{form}");
        assert_same(&*fixture.refresh(&mut build).await, &bytes_of(&expected), form);
    }
}

#[tokio::test]
async fn the_poms_encoding_decides_the_text_in_the_file_and_in_its_users() {
    let fixture = Fixture::with(&[("src/main/java/a/User.java", "package a; class User { String s = Text.S; }")]);
    let mut build = fixture.build(&[]);
    for (encoding, bytes, text) in [
        // The last byte is a backslash in ASCII.
        ("GBK", &b"\xBC\xDB\xB8\xF1\x81\x5C"[..], "价格乗"),
        ("windows-1252", b"caf\xE9 \x80", "café €"),
        ("ISO-8859-1", b"caf\xE9 \x80", "café \u{80}"),
        ("ISO-8859-15", b"\xA4", "€"),
        ("Cp850", b"\xA4", "ñ"),
        ("Cp437", b"\x9B", "¢"),
        ("Cp850", b"\x9B", "ø"),
    ] {
        declare(&fixture, encoding);
        fixture.write(FILE, source(bytes));
        let classes = fixture.refresh(&mut build).await;
        assert!(holds(&classes, "a.Text", text) && holds(&classes, "a.User", text), "{encoding}");
    }
}

#[tokio::test]
async fn bytes_that_do_not_fit_the_encoding_are_an_error() {
    let fixture = Fixture::with(&[]);
    let mut build = fixture.build(&[]);
    let unmarked = source(b"x").into_iter().flat_map(|byte| [byte, 0]).collect();
    for (encoding, bytes, place, words) in [
        ("UTF-8", source(b"caf\xE9"), (3, 31), "0xE9 is not valid UTF-8"),
        ("GBK", source(b"\xFF"), (3, 28), "0xFF is not valid GBK"),
        ("UTF-8", unmarked, (1, 1), "UTF-16 with no byte order mark"),
        ("UTF-9", source(b"x"), (1, 1), "no encoding named UTF-9"),
    ] {
        declare(&fixture, encoding);
        fixture.write(FILE, bytes);
        let error = &fixture.errors(&mut build).await[0];
        assert!((error.line, error.column) == place && error.message.contains(words), "{error}");
    }
}

#[tokio::test]
async fn names_need_not_be_ascii() {
    let library = Fixture::with(&[("Rate.java", "class Rate { static final String S = \"rate\"; }")]);
    let classes = library.root.join("déjà! 价格!");
    std::fs::rename(library.javac(&crate::fixture::jdk(17), &[]), &classes).unwrap();
    let fixture = Fixture::with(&[("100% #1/价格.java", "public class 价格 { String s = Rate.S; }")]);
    assert!(holds(&*fixture.refresh(&mut fixture.build(&[&classes.join(".")])).await, "价格", "价格.java"));
}
