//! Damaged class files, signatures and expressions.

use std::{fs, process::Command};

use hotproof_fuzz::{Fuzz, MIB, bounded, framed, jdk_tool};

use crate::{
    Class, bytecode, class, diff,
    syntax::{self, Outline},
    types::{ClassType, MethodType, Type},
};

const SOURCE: &str = "tests/seeds/Counters.java";

fn compiled_seeds() -> Vec<Vec<u8>> {
    let out = tempfile::tempdir().unwrap();
    let mut javac = Command::new(jdk_tool("javac"));
    javac.args(["-J-XX:TieredStopAtLevel=1", "-g", "-parameters", "-encoding", "UTF-8", SOURCE, "-d"]).arg(out.path());
    assert!(javac.status().unwrap().success());
    let files = fs::read_dir(out.path().join("dev/hotproof/boot")).unwrap();
    let mut seeds: Vec<_> = files.map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    seeds.sort();
    seeds
}

fn compare(old: &Class, new: &Class) {
    diff::moved_lines(old, new, &diff::changed_methods(Some(old), new));
    diff::changed_annotations(Some(old), new);
    diff::refusals(old, &new.seen_through_debugger(old), true);
}

#[test]
fn class_files_and_their_differences() {
    let seeds = compiled_seeds();
    let originals: Vec<_> = seeds.iter().map(|seed| (Class::parse(seed).unwrap(), seed)).collect();
    Fuzz { name: "class", rounds: 6_000, memory: 4 * MIB }.bytes(&seeds, |bytes| {
        let Ok(class) = Class::parse(bytes) else { return false };
        let _ = (class::literals(bytes), class::source_file(bytes), class.debug_info());
        diff::changed_methods(None, &class);
        for (original, file) in originals.iter().filter(|(original, _)| original.name == class.name) {
            compare(original, &class);
            compare(&class, original);
            let _ = (class::with_parameter_names(bytes, file), class::with_parameter_names(file, bytes));
        }
        true
    });
}

#[test]
fn raw_code() {
    let table = [&[170, 0, 0, 0][..], &[24u32, 1, 2, 24, 25].map(u32::to_be_bytes).concat(), &[172, 167, 255, 231]];
    let lookup = [&[171, 0, 0, 0][..], &[20u32, 1, 7, 21].map(u32::to_be_bytes).concat(), &[177, 200, 0, 0, 0, 0]];
    let probe = vec![17, 0, 1, 189, 0, 2, 196, 132, 1, 0, 0, 1, 17, 0, 9, 184, 0, 3, 177];
    Fuzz { name: "code", rounds: 10_000, memory: 4 * MIB }.bytes(&[table.concat(), lookup.concat(), probe], |code| {
        bytecode::after_probes(code, 0);
        bytecode::line_starts(code, &[(0, 1), (20, 2), (24, 1)], 1);
        !bytecode::returns(code).is_empty()
    });
}

#[test]
fn signatures() {
    let seeds = [
        "<T::Ljava/lang/Comparable<-TT;>;:La/I;>(J[[TT;La/Outer<TT;>.Inner<*+La/B;>;)La/L$B;^La/E;",
        "<K:Ljava/lang/Object;>Ljava/util/AbstractMap<TK;[[I>;Ljava/io/Serializable;",
        "[[Ljava/util/List<+[La/B$$Lambda.0x01;>;",
    ];
    Fuzz { name: "signature", rounds: 20_000, memory: 4 * MIB }.text(&seeds, |text| {
        let method = MethodType::parse(text).map(|method| [method.parameters, vec![method.result]].concat());
        let types = method.or(ClassType::parse(text).map(|class| class.supertypes)).unwrap_or_default();
        let shown = |it: &Type| it.descriptor() + &it.substitute(&|_| Some(Type::Null)).unwrap().to_string();
        !types.iter().chain(&Type::parse(text)).map(shown).collect::<String>().is_empty()
    });
}

#[test]
fn expressions() {
    let seeds = [
        "order.lines().get(i - 1).price >= 12.5e-1f && !done ? a[0][j++] : (long) -x >>> 2",
        r#"name + "a\t\u0041\177" + '\'' + 0x7fff_ffffL + 0b1 + 017 /* c */ // d"#,
        "Map<String, ? extends List<int[]>> m = new HashMap<>(), n; int[] a = {1, 2}, b[] = new int[2][]; m.size()",
        "{ if (o instanceof final java.util.List<?>) return Outer.this.x <<= 1; else { var y = int[].class; } }",
        "((a.B<C>) super.f(new String[][] {{null}}, (1 + (2 * (3))), -2147483648)).g",
    ];
    Fuzz { name: "expression", rounds: 8_000, memory: 32 * MIB }.text(&seeds, |text| {
        syntax::is_identifier(text);
        syntax::parse(text).map_err(|error| syntax::point_at(text, error.at)).is_ok()
    });
}

#[test]
fn imports() {
    let source = fs::read_to_string(SOURCE).unwrap();
    Fuzz { name: "imports", rounds: 1_000, memory: 4 * MIB }
        .text(&[&source[..600]], |text| !Outline::of(text).imports.is_empty());
}

/// A class `A` whose pool goes on with `constants` from index 6, and whose one member has `attribute`.
struct Crafted {
    constants: Vec<Vec<u8>>,
    descriptor: String,
    attribute: (&'static str, Vec<u8>),
    bootstraps: Vec<Vec<u8>>,
}

fn u2(number: usize) -> Vec<u8> {
    (number as u16).to_be_bytes().into()
}

fn utf8(text: &str) -> Vec<u8> {
    [vec![1], u2(text.len()), text.into()].concat()
}

fn attribute(name: usize, content: &[u8]) -> Vec<u8> {
    [u2(name), framed(content)].concat()
}

/// What a `Code` attribute holds before its own attributes.
fn code(instructions: &[u8]) -> Vec<u8> {
    [vec![0; 4], framed(instructions), u2(0)].concat()
}

impl Crafted {
    fn with(name: &'static str, content: Vec<u8>) -> Crafted {
        Crafted { constants: Vec::new(), descriptor: "()V".into(), attribute: (name, content), bootstraps: Vec::new() }
    }

    fn running(instructions: &[u8], constants: impl IntoIterator<Item = Vec<u8>>) -> Crafted {
        Crafted {
            constants: constants.into_iter().collect(),
            ..Crafted::with("Code", [code(instructions), u2(0)].concat())
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let own = [utf8("A"), vec![7, 0, 1], utf8(&self.descriptor), utf8(self.attribute.0), utf8("BootstrapMethods")];
        let pool = [u2(6 + self.constants.len()), own.concat(), self.constants.concat()].concat();
        let member = [vec![0, 1, 0, 8, 0, 1, 0, 3, 0, 1], attribute(4, &self.attribute.1)].concat();
        let members = if self.descriptor.starts_with('(') { [u2(0), member] } else { [member, u2(0)] };
        let bootstraps = attribute(5, &[u2(self.bootstraps.len()), self.bootstraps.concat()].concat());
        let head = vec![0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 61];
        [head, pool, vec![0, 0, 0, 2, 0, 0, 0, 0], members.concat(), u2(1), bootstraps].concat()
    }

    fn read(&self) -> Result<usize, String> {
        let bytes = self.bytes();
        let changes = |class: Class| diff::changed_methods(None, &class).len();
        bounded(256 * MIB, || Class::parse(&bytes).map(changes).map_err(|error| error.to_string()))
    }
}

fn nested_arrays(depth: usize) -> Crafted {
    Crafted::with("AnnotationDefault", [b"[\0\x01".repeat(depth), b"s\0\x01".into()].concat())
}

#[test]
fn a_class_that_nests_without_end_is_refused() {
    let inner = |levels: usize| {
        let wrap = |inner: Vec<u8>, _| [code(&[177]), u2(1), attribute(4, &inner)].concat();
        Crafted::with("Code", (0..levels).fold([code(&[177]), u2(0)].concat(), wrap))
    };
    let field = |dimensions| Crafted { descriptor: "[".repeat(dimensions) + "I", ..Crafted::with("Other", vec![]) };
    assert_eq!([nested_arrays(30).read(), inner(0).read(), field(255).read()], [Ok(0), Ok(1), Ok(0)]);
    let reserving = Crafted::with("AnnotationDefault", b"[\xff\xff".repeat(10_000));
    for class in [nested_arrays(100_000), reserving, inner(5_000), field(65_000)] {
        assert!(class.read().unwrap_err().ends_with("nests too deeply"));
    }
}

#[test]
fn constants_that_would_spell_out_to_gigabytes_are_refused() {
    let doubling = (0..60).map(|step| [vec![12], u2(7 + step), u2(7 + step)].concat()).chain([utf8("x")]);
    let quoting = (0..60).map(|step| [vec![8], u2(7 + step)].concat()).chain([utf8("\"")]);
    for class in [Crafted::running(&[18, 6, 177], doubling), Crafted::running(&[18, 6, 177], quoting)] {
        assert!(class.read().unwrap_err().ends_with("is of the wrong kind"));
    }
    let long = utf8(&"x".repeat(60_000));
    let repeated = Crafted::running(&[18, 7].repeat(30_000), [long.clone(), vec![7, 0, 6]]);
    let dynamic = (0..50).map(|step| [vec![17], u2(step), u2(7)].concat());
    let mut forking = Crafted::running(&[18, 8, 177], [long, vec![12, 0, 6, 0, 6]].into_iter().chain(dynamic));
    let arguments = |step: usize| if step < 49 { [u2(2), u2(9 + step), u2(9 + step)].concat() } else { u2(0) };
    forking.bootstraps = (0..50).map(|step| [u2(2), arguments(step)].concat()).collect();
    for class in [repeated, forking] {
        assert!(class.read().unwrap_err().ends_with("more than 128 MiB"));
    }
}

#[test]
fn code_that_leads_nowhere_is_refused() {
    let counters = [utf8("dev/hotproof/boot/Counters"), vec![7, 0, 6], utf8("hit"), vec![12, 0, 8, 0, 3]];
    let constants = counters.into_iter().chain([vec![10, 0, 7, 0, 9]]);
    let ends_in_a_counter = Crafted::running(&[3, 153, 0, 4, 177, 4, 184, 0, 10], constants);
    assert!(ends_in_a_counter.read().unwrap_err().ends_with("jumps past its end"));
    assert!(Crafted::running(&[0, 200, 0x7f, 0xff, 0xff, 0xff], []).read().is_err());
    let backwards_table = [&[170, 0, 0, 0][..], &[0u32, 1, 0].map(u32::to_be_bytes).concat(), &[177]].concat();
    assert_eq!(bytecode::returns(&backwards_table), []);
}

#[test]
fn a_signature_may_be_neither_endlessly_deep_nor_wide() {
    assert!(Type::parse(&("[".repeat(255) + "I")).is_some());
    assert_eq!(bounded(MIB, || Type::parse(&("[".repeat(65_000) + "I"))), None);
    let wide = Crafted { descriptor: format!("({})V", "J".repeat(40_000)), ..Crafted::running(&[177], []) };
    assert_eq!(wide.read(), Ok(1));
}

#[test]
fn a_short_text_cannot_stand_for_a_huge_tree() {
    let copies = format!("A<{}a> {}x;", "a,".repeat(4_900), "x,".repeat(4_900));
    assert!(bounded(32 * MIB, || syntax::parse(&copies)).unwrap_err().needs_compiler);
    for text in ["new int".to_owned() + &"[1]".repeat(256), format!("int{0} a{0};", "[]".repeat(128))] {
        assert!(syntax::parse(&text).unwrap_err().message.contains("255 dimensions"));
    }
    assert!(syntax::parse(&format!("(int{}) a", "[]".repeat(9_000))).is_err());
    assert_eq!(bounded(8 * MIB, || Outline::of(&"import a.b ".repeat(10_000)).imports.len()), 10_000);
}
