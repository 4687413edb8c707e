// A Maven project of JPMS modules, with an automatic module and an annotation processor of its own.

import { afterAll, beforeAll, expect, test } from "vitest";

import { artifact, modulePom, Project, rootPom } from "./project.ts";

const MAIN = "app/src/main/java/app/Main.java";
const DESCRIPTOR = "app/src/main/java/module-info.java";
const SQUARE = "shapes/src/main/java/shapes/inner/Square.java";
const PROCESSOR = "stamper/src/main/java/stamper/Stamper.java";

const plugin = (name: string, configuration: string) =>
  `<build><plugins>${artifact("plugin", `org.apache.maven.plugins:${name}`, `<configuration>${configuration}</configuration>`)}</plugins></build>`;
const needs = (...all: string[]) =>
  `<dependencies>${all.map((it) => artifact("dependency", it)).join("")}</dependencies>`;
const modules = ["app", "shapes", "text", "stamper"].map((name) => `<module>${name}</module>`).join("");

const project = new Project({
  "pom.xml": rootPom(`<packaging>pom</packaging><modules>${modules}</modules>
    <properties><maven.compiler.release>17</maven.compiler.release></properties>`),
  "shapes/pom.xml": modulePom("shapes", needs("org.slf4j:slf4j-api:2.0.17")),
  "shapes/src/main/java/module-info.java":
    "module shapes { requires org.slf4j; exports shapes; provides shapes.Shape with shapes.inner.Square; }",
  "shapes/src/main/java/shapes/Shape.java":
    "package shapes; public sealed interface Shape permits shapes.inner.Square { String name(); }",
  [SQUARE]: `package shapes.inner;
    public final class Square implements shapes.Shape {
      public String name() { return "square " + org.slf4j.Logger.class.getModule().getName(); }
    }`,
  "text/pom.xml": modulePom(
    "text",
    plugin(
      "maven-jar-plugin:3.5.1",
      "<archive><manifestEntries><Automatic-Module-Name>t.words</Automatic-Module-Name></manifestEntries></archive>",
    ),
  ),
  "text/src/main/java/text/Words.java":
    'package text; public class Words { public static String join(String a, String b) { return a + ", " + b; } }',
  "stamper/pom.xml": modulePom("stamper"),
  "stamper/src/main/resources/META-INF/services/javax.annotation.processing.Processor": "stamper.Stamper",
  [PROCESSOR]: `package stamper;
    import javax.annotation.processing.*;
    @SupportedAnnotationTypes("java.lang.Deprecated")
    public class Stamper extends AbstractProcessor {
      public boolean process(java.util.Set<? extends javax.lang.model.element.TypeElement> found, RoundEnvironment round) {
        if (found.isEmpty()) return false;
        try (var out = processingEnv.getFiler().createSourceFile("app.Stamp").openWriter()) {
          out.write("package app; class Stamp { static String text() { return \\"stamped\\"; } }");
        } catch (java.io.IOException failure) { throw new IllegalStateException(failure); }
        return false;
      }
    }`,
  "app/pom.xml": modulePom(
    "app",
    needs("t:shapes:1", "t:text:1") +
      plugin(
        "maven-compiler-plugin:3.16.0",
        `<annotationProcessorPaths>${artifact("path", "t:stamper:1")}</annotationProcessorPaths>`,
      ),
  ),
  // The program has one of these and hides the next. The third is not a part of it.
  "app/src/main/resources/settings.properties": "of=app",
  "text/src/main/resources/settings.properties": "of=text",
  "stamper/src/main/resources/settings.properties": "of=stamper",
  [DESCRIPTOR]: "module app { requires shapes; requires t.words; uses shapes.Shape; }",
  "app/src/main/java/app/Old.java": "package app; @Deprecated class Old {}",
  [MAIN]: `package app;
    public class Main {
      public static void main(String[] args) throws Exception { Thread.sleep(Long.MAX_VALUE); }
      static String describe() {
        String shape = java.util.ServiceLoader.load(shapes.Shape.class).findFirst().orElseThrow().name();
        return text.Words.join(shape, Stamp.text() + " in " + Main.class.getModule());
      }
    }`,
});
const { workspace } = project;

beforeAll(async () => {
  await project.open();
  await project.launch("Main");
});
afterAll(() => project.dispose());

test("it runs on the module path, and edits in named and automatic modules are proven", async () => {
  const first = await project.prove("app.Main.describe");
  expect(first.seen, first.why).toMatchObject({
    verdict: "NO_CHANGES",
    result: "square org.slf4j, stamped in module app",
  });
  workspace.edit(SQUARE, '"square ', '"box ');
  workspace.edit("text/src/main/java/text/Words.java", '", "', '"; "');
  const swapped = ["shapes.inner.Square", "text.Words"];
  await project.expectProven("app.Main.describe", [], "box org.slf4j; stamped in module app", swapped);
});

test("an edit of the processor swaps what it generates", async () => {
  workspace.edit(PROCESSOR, "stamped", "sealed");
  workspace.write("stamper/src/main/resources/settings.properties", "of=another program");
  await project.expectProven("app.Main.describe", [], "box org.slf4j; sealed in module app", ["app.Stamp"]);
});

test("a package that is not exported is a compile error, and an edited descriptor is a caveat", async () => {
  workspace.edit(MAIN, "join(shape,", "join(new shapes.inner.Square().name(),");
  const { hotswap } = await project.prove("app.Main.describe");
  expect(hotswap.diagnostics).toMatchObject([{ file: MAIN, message: expect.stringContaining("not visible") }]);

  workspace.edit(MAIN, "new shapes.inner.Square().name(),", "shape.toUpperCase(),");
  workspace.edit(DESCRIPTOR, "requires shapes;", "requires shapes; requires java.sql;");
  const proof = await project.prove("app.Main.describe");
  expect(proof.verdict, proof.why).toBe("PARTLY_PROVEN");
  expect(proof.caveats).toEqual([{ kind: "NOT_BUILT", message: expect.stringContaining(DESCRIPTOR) }]);
});

test("code is not PROVEN against another version of a library than its build now names", async () => {
  const caveats = async () => (await project.prove("app.Main.describe")).caveats.map((it) => it.message);
  workspace.edit("shapes/pom.xml", "2.0.17", "2.0.16");
  workspace.edit(SQUARE, '"box ', '"cube ');
  expect(await caveats()).toEqual([expect.stringMatching(/^shapes.pom.xml was saved.*lacks slf4j-api-2.0.16.jar/)]);

  workspace.edit("shapes/pom.xml", "2.0.16", "2.0.17");
  await project.expectProven("app.Main.describe", [], "CUBE ORG.SLF4J; sealed in module app", []);
});
