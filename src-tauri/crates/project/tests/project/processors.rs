//! Annotation processors in the warm compiler, compared with a whole run of javac.

use crate::fixture::{Fixture, assert_same, classes_in, compiled_again, jar, jdk};

/// Gathers the fields of all marked classes into one constant, which its users copy.
const GATHERER: &str = r#"
import java.util.*; import javax.annotation.processing.*; import javax.lang.model.element.*;
@SupportedAnnotationTypes("a.Mark")
public class Gatherer extends AbstractProcessor {
    public boolean process(Set<? extends TypeElement> marks, RoundEnvironment round) {
        for (TypeElement mark : marks) {
            Set<String> fields = new TreeSet<>();
            for (Element type : round.getElementsAnnotatedWith(mark))
                for (Element member : processingEnv.getElementUtils().getAllMembers((TypeElement) type))
                    if (member.getKind().isField()) fields.add(type + "." + member);
            try (java.io.Writer out = processingEnv.getFiler().createSourceFile("a.All").openWriter()) {
                out.write("package a; class All { static final String S = \"" + fields + "\"; }");
            } catch (java.io.IOException failure) { throw new IllegalStateException(failure); }
        }
        return false;
    }
}"#;

#[tokio::test]
async fn a_processor_that_gathers_from_many_files_runs_when_one_can_affect_it_and_sees_them_all() {
    let processor = Fixture::with(&[("Gatherer.java", GATHERER)]);
    let classes = processor.javac(&jdk(17), &[]);
    std::fs::create_dir_all(classes.join("META-INF/services")).unwrap();
    std::fs::write(classes.join("META-INF/services/javax.annotation.processing.Processor"), "Gatherer").unwrap();
    let fixture = Fixture::with(&[
        ("a/Mark.java", "package a; @interface Mark {}"),
        ("a/Base.java", "package a; class Base { int id; }"),
        ("a/One.java", "package a; @Mark class One extends Base {}"),
        ("a/Two.java", "package a; @Mark class Two { int size; }"),
        ("a/User.java", "package a; class User { String s = All.S; }"),
        ("a/Other.java", "package a; class Other { int n; int f() { return 1; } }"),
    ]);
    let library = fixture.root.join("lib/gatherer.jar");
    jar(&classes, &library);
    let mut build = fixture.build(&[]);
    let first = fixture.refresh(&mut build).await;

    fixture.replace("a/Other.java", "return 1", "return 2");
    let mut before = fixture.refresh(&mut build).await;
    assert_eq!(compiled_again(&first, &before), ["a.Other"]);

    fixture.replace("a/Base.java", "id", "key");
    let after = fixture.refresh(&mut build).await;
    assert_eq!(compiled_again(&before, &after), ["a.All", "a.Base", "a.Mark", "a.One", "a.Two", "a.User"]);

    fixture.replace("a/Other.java", "class", "@Mark class");
    fixture.delete("a/Two.java");
    before = fixture.refresh(&mut build).await;
    let whole = fixture.javac(&jdk(17), &["-g", "-processorpath", library.to_str().unwrap()]);
    assert_same(&before, &classes_in(&whole), "after marks came and went");

    ["a/One.java", "a/Other.java"].into_iter().for_each(|file| fixture.delete(file));
    assert_eq!(fixture.errors(&mut build).await[0].file, fixture.root.join("a/User.java"));
}
