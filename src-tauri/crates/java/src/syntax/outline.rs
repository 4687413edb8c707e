//! The names that a source file brings into scope: its imports, and the classes that it declares.

use super::tokens;

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    pub imports: Vec<Import>,
    /// Simple names, of nested and local classes too.
    pub classes: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct Import {
    pub is_static: bool,
    /// A package or a class, with dots.
    pub from: String,
    /// `*` for an import on demand.
    pub name: String,
}

impl Outline {
    /// A file that is being edited gives what stands before its first unclosed literal or comment.
    pub fn of(source: &str) -> Outline {
        let (tokens, mut outline) = (tokens::scan(source).0, Outline::default());
        for (position, pair) in tokens.windows(2).enumerate() {
            match pair[0].text {
                "class" | "interface" | "enum" | "record" if pair[1].is_name() => {
                    outline.classes.push(pair[1].text.into())
                }
                "import" => {
                    let is_static = pair[1].text == "static";
                    let rest = tokens[position + 1 + usize::from(is_static)..].iter().map(|token| token.text);
                    let whole: String = rest.take_while(|text| !matches!(*text, ";" | "import")).collect();
                    let import =
                        |(from, name): (&str, &str)| Import { is_static, from: from.into(), name: name.into() };
                    outline.imports.extend(whole.rsplit_once('.').map(import));
                }
                _ => {}
            }
        }
        outline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_declare_nothing() {
        let source = r#"import a.b.*; // import c.D;
            import static e.F . g; class H { String s = """
                class I \""" "; """; Object o = J.class; record K() {} }"#;
        let outline = Outline::of(source);
        let imports: Vec<_> = outline.imports.iter().map(|it| (it.is_static, &*it.from, &*it.name)).collect();
        assert_eq!(imports, [(false, "a.b", "*"), (true, "e.F", "g")]);
        assert_eq!(outline.classes, ["H", "K"]);
    }
}
