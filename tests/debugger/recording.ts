// How a program records what javac's code makes of each case, to compare an evaluation with. A case is an expression,
// or statements, an arrow and an expression.

import type { Sources } from "./rig.ts";

/** Between the results in what an entry method returns. */
export const SEPARATOR = "`";

export const overloads = (types: string, declare: (type: string) => string) => types.split(",").map(declare).join("\n");

export const SHOW = String.raw`import java.util.*;
  class Show {
    static final List<String> ALL = new ArrayList<>();
    static String all() { return String.join("${SEPARATOR}", ALL); }
    static void threw(Exception e) { ALL.add("threw " + e.getClass().getName()); }
    ${overloads(
      "boolean,byte,short,char,int,long,float,double,Integer,Number,String,Object",
      (type) => `static String of(${type} value) { return plain("${type}", value); }`,
    )}
    private static String plain(String type, Object value) {
      String text = type + " " + (value == null ? "" : value.getClass().getSimpleName());
      StringBuilder plain = new StringBuilder();
      for (char c : (text + Arrays.deepToString(new Object[] {value})).toCharArray()) {
        plain.append(c < ' ' || c > '~' || c == '"' || c == '\\' || c == '${SEPARATOR}' ? "#" + (int) c : "" + c);
      }
      return plain.toString();
    }
  }`;

function parts(text: string, arrow = "=> "): { statements: string; shown: string } {
  const [expression, statements = ""] = text.split(arrow).toReversed();
  return { statements, shown: `Show.of(${expression})` };
}

/** Gives the case's static type and its value, as one string. */
export function probe(text: string): string {
  const { statements, shown } = parts(text);
  return statements ? `{ ${statements} return ${shown}; }` : shown;
}

/** Statements that add each case's static type and value, or its exception, to what `Show.all()` gives. */
export function recorded(texts: string[], arrow?: string): string {
  const lines = texts.map((text) => {
    const { statements, shown } = parts(text, arrow);
    return `try { ${statements} Show.ALL.add(${shown}); } catch (RuntimeException e0) { Show.threw(e0); }`;
  });
  return lines.join("\n");
}

/** The stop comes first, so an evaluation finds no class loaded for it. */
export function computedAt(marker: string, texts: string[], arrow?: string): string {
  return `Show.ALL.clear(); // @${marker}\n${recorded(texts, arrow)}`;
}

/** A method that runs `body` in an anonymous class, whose superclass has a private field named as a parameter. */
export const inAnonymous = (body: string) => `void inAnonymous(int captured, String priority, List<String> list) {
  new Thread("unstarted") {
    int own = 6;
    @Override public void run() {
      ${body}
    }
  }.run();
}`;

/** To be compiled without debug information. */
export const bareProgram = (body: string, imports = ""): Sources => ({
  "app.Show": SHOW,
  "app.Bare": `${imports}
    class Bare {
      private static long shared = 8;
      private int field = 3;
      int twice(int n) { return 2 * n; }
      void look(long first, String second) {
        int inside = 1;
        ${body}
      }
      static String run() { new Bare().look(5, "two"); return Show.all(); }
    }`,
});
