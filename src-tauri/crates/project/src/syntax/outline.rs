//! What a source file shows to other files, and which names it uses.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use super::tokens::{is_word, tokens, unescape};

/// The hash of an identifier. Two that collide only make a file compile once more.
pub(crate) type Name = u64;

pub(crate) fn name(word: &str) -> Name {
    hash(word)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// The simple names of the top-level classes.
    pub top_level: Vec<String>,
    /// The top-level and member classes.
    pub classes: HashSet<Name>,
    /// A hash of the header: all but the bodies of methods and initialisers, and the imports that only they need.
    pub shape: u64,
    pub header_names: HashSet<Name>,
    /// Every identifier in the file.
    pub names: HashSet<Name>,
    /// What its classes extend, anonymous ones too.
    pub bases: HashSet<Name>,
    /// The classes with a `main` method, as `Outer$Inner`.
    pub main_classes: Vec<String>,
}

/// The declared package, or nothing for the unnamed one.
pub(crate) fn package_of(text: &str) -> String {
    let text = unescape(text);
    let mut tokens = tokens(&text);
    let mut previous = "";
    while let Some(token) = tokens.next() {
        if token == "package" {
            return tokens.take_while(|part| *part == "." || is_word(part)).collect();
        }
        if previous != "." && matches!(token, "import" | "class" | "interface" | "enum") {
            break;
        }
        previous = token;
    }
    String::new()
}

impl Outline {
    /// `stem` names the class of a compact source file, whose methods stand outside any class.
    pub fn of(text: &str, stem: &str) -> Outline {
        let text = unescape(text);
        let tokens: Vec<&str> = tokens(&text).collect();
        let mut outline = Outline { names: names(&tokens).collect(), bases: bases(&tokens), ..Outline::default() };
        let (mut header, mut imports, mut enclosing) = (Vec::new(), Vec::new(), Vec::new());
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let declaration;
            (declaration, rest) = rest.split_at(declaration_length(rest));
            match declaration {
                ["import", .., last, ";"] => {
                    imports.push((declaration, *last));
                    continue;
                }
                [.., "}"] => drop(enclosing.pop()),
                [.., "{"] => match class_name(declaration) {
                    Some(class) => {
                        outline.classes.insert(name(class));
                        outline.top_level.extend(enclosing.is_empty().then(|| class.to_owned()));
                        enclosing.push(class);
                    }
                    None => {
                        if is_main(declaration) {
                            outline.add_main(&enclosing, stem);
                        }
                        rest = after_closing(rest, "{", "}");
                    }
                },
                _ => {}
            }
            header.extend_from_slice(declaration);
        }
        let used: HashSet<&str> = header.iter().copied().collect();
        let needed =
            imports.into_iter().filter(|(import, last)| import[1] == "module" || *last == "*" || used.contains(last));
        header.extend(needed.flat_map(|(import, _)| import));
        outline.shape = hash(&header);
        outline.header_names = names(&header).collect();
        outline
    }

    fn add_main(&mut self, enclosing: &[&str], stem: &str) {
        let class = if enclosing.is_empty() { stem.to_owned() } else { enclosing.join("$") };
        if !self.main_classes.contains(&class) {
            self.top_level.extend(enclosing.is_empty().then(|| class.clone()));
            self.main_classes.push(class);
        }
    }
}

fn names(tokens: &[&str]) -> impl Iterator<Item = Name> {
    tokens.iter().filter(|token| is_word(token)).map(|word| name(word))
}

/// The tokens outside parentheses, with their positions. An opening parenthesis counts as outside.
fn outside_parentheses<'a>(tokens: &[&'a str]) -> impl Iterator<Item = (usize, &'a str)> {
    let mut depth = 0usize;
    tokens.iter().copied().enumerate().filter(move |(_, token)| {
        let outside = depth == 0;
        depth = (depth + usize::from(*token == "(")).saturating_sub(usize::from(*token == ")"));
        outside
    })
}

fn declaration_length(tokens: &[&str]) -> usize {
    outside_parentheses(tokens)
        .find(|(_, token)| matches!(*token, ";" | "{" | "}"))
        .map_or(tokens.len(), |end| end.0 + 1)
}

/// What follows the `close` that matches an `open` which came just before `tokens`.
fn after_closing<'a, 'b>(tokens: &'a [&'b str], open: &str, close: &str) -> &'a [&'b str] {
    let mut depth = 1;
    let end = tokens.iter().position(|token| {
        depth += i32::from(*token == open) - i32::from(*token == close);
        depth == 0
    });
    end.map_or(&[], |end| &tokens[end + 1..])
}

fn class_name<'a>(declaration: &[&'a str]) -> Option<&'a str> {
    outside_parentheses(declaration).find_map(|(at, _)| match declaration[at..] {
        _ if at > 0 && declaration[at - 1] == "." => None,
        ["class" | "interface" | "enum", class, ..] | ["record", class, "(" | "<", ..] if is_word(class) => Some(class),
        _ => None,
    })
}

fn is_main(declaration: &[&str]) -> bool {
    let Some(at) = declaration.windows(3).position(|run| run == ["void", "main", "("]) else { return false };
    let list = &declaration[at + 3..];
    let parameters = &list[..(list.len() - after_closing(list, "(", ")").len()).saturating_sub(1)];
    let is_array = parameters.contains(&"[") || parameters.windows(2).any(|run| run == [".", "."]);
    let takes_strings = is_array && parameters.contains(&"String") && !parameters.contains(&",");
    !declaration.contains(&"private") && (takes_strings || parameters.is_empty())
}

fn bases(tokens: &[&str]) -> HashSet<Name> {
    let mut bases = HashSet::new();
    for (at, token) in tokens.iter().enumerate() {
        let rest = &tokens[at + 1..];
        let is_base = match *token {
            "extends" => at > 0 && tokens[at - 1] != "?",
            "new" => is_anonymous(rest),
            _ => false,
        };
        if is_base {
            let in_name = |part: &&&str| matches!(**part, "." | "@") || is_word(part) && **part != "implements";
            bases.extend(names(&rest[..rest.iter().take_while(in_name).count()]));
        }
    }
    bases
}

fn is_anonymous(after_new: &[&str]) -> bool {
    after_new
        .iter()
        .position(|token| matches!(*token, "(" | ";" | "{"))
        .is_some_and(|at| after_new[at] == "(" && after_closing(&after_new[at + 1..], "(", ")").starts_with(&["{"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same_shape(one: &str, other: &str) -> bool {
        Outline::of(one, "A").shape == Outline::of(other, "A").shape
    }

    #[test]
    fn bodies_comments_and_their_imports_are_no_part_of_the_shape() {
        let before = "class A { static final int N = 1; int f() { return 1; } }";
        for after in [
            "import java.util.List; class A { static final int N = 1; int f() { return List.of().size(); } }",
            "/** { */ class A { // }\r static final int N = 1;\n int f() { return '}' + \"\\\"}\".length(); } }",
            "class A { static final int N = 1; int f() { return \"\"\"\n \"}\\\"\"\" \"\"\".length(); } }",
            "class \\u0041 { static final int N = 1; int f() { class Local {} return \"\\\\u0022}\".length(); } }",
        ] {
            assert!(same_shape(before, after), "{after}");
        }
    }

    #[test]
    fn everything_that_another_file_can_see_is_part_of_the_shape() {
        for (template, before, after) in [
            ("class A { void f() {} interface B { String S = \"#\"; } }", "a b", "a  b"),
            ("class A { record R<T>(T t) { static final int N = #; } }", "1", "2"),
            ("enum A { X { void f() {} }, Y; static final char C = '#'; }", "{", "}"),
            ("import #.B; class A { B b; }", "p", "q"),
            ("import static #.B.*; class A { static final int N = M; }", "p", "q"),
            ("import module java.#; class A { List l; }", "base", "desktop"),
            ("@Target({#}) @interface A {}", "TYPE", "TYPE_USE"),
            ("class A { // \\u000a static final int N = #; }", "1", "2"),
            ("class A { Object o = A.class, p = new Object() {}; static final int N = #; }", "1", "2"),
        ] {
            assert!(!same_shape(&template.replace('#', before), &template.replace('#', after)), "{template}");
        }
    }

    #[test]
    fn the_package_is_found_after_comments_and_annotations() {
        assert_eq!(package_of("/* package no; */ @A(x = B.class) package a . /**/ b;"), "a.b");
        assert_eq!(package_of("class A { String s = \"package no;\"; }"), "");
    }

    #[test]
    fn any_text_has_an_outline() {
        let pieces = ["\"", "\"\"\"", "'", "\\", "\\u", "00e9", "é", "/*", "//", "\n", "{", "}", "(", ")", ";", "."];
        let words = [" class ", " import ", " new ", " extends ", " void main(", " record ", " A "];
        let all = [&pieces[..], &words[..]].concat();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..14)).map(|_| all[random.usize(..all.len())]).collect();
            let outline = Outline::of(&text, "A");
            assert!(outline.header_names.is_subset(&outline.names), "{text}");
        }
    }
}
