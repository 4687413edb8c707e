// Edits of one method, `Object run(int x)`, written as «old¦new», with the verdict for each value of x.

export interface BranchCase {
  body: string;
  proven?: number[];
  partly?: number[];
  notReached?: number[];
}

export const BRANCH_CASES: Record<string, BranchCase> = {
  "a constant in one branch": {
    body: `if (x > 0) {
             return «10¦20»;
           }
           return 0;`,
    proven: [1],
    notReached: [0],
  },
  "one arm of a conditional on one line": {
    body: `return x > 0 ? «"a"¦"b"» : "c";`,
    proven: [1],
    notReached: [0],
  },
  "both arms of a conditional, in the same way": {
    body: `return x > 0 ? id(«1¦2») : id(«1¦2»);`,
    partly: [1, 0],
  },
  "the text of a concatenation alone": {
    body: `if (x > 0) return «"total "¦"sum "» + x;
           return "total " + x;`,
    proven: [1],
    notReached: [0],
  },
  "a comparison": {
    body: `if (x «>¦>=» 10) return "many";
           return "few";`,
    proven: [0, 10],
  },
  "a second condition": {
    body: `if (x > 0«¦ && x < 9») {
             note(1);
           }
           return x;`,
    proven: [1, 9],
    notReached: [0],
  },
  "a second condition that is removed": {
    body: `if (x > 0« && x % 2 > 0¦») {
             note(1);
           }
           return x;`,
    proven: [2],
    notReached: [0],
  },
  "a new guard": {
    body: `«¦if (x < 0) throw new IllegalArgumentException("negative");
           »return x;`,
    proven: [-1],
    partly: [1],
  },
  "a new comparison used as a value": {
    body: `return «true¦x > 3»;`,
    proven: [0, 4],
  },
  "a statement added at the end of a branch": {
    body: `if (x > 0) {
             note(1);«¦
             note(2);»
           }
           note(2);
           return x;`,
    proven: [1],
    notReached: [0],
  },
  "a statement deleted from the end of a branch": {
    body: `if (x > 0) {
             note(1);«
             note(2);¦»
           }
           return x;`,
    proven: [1],
    notReached: [0],
  },
  "the only statement of a branch, deleted": {
    body: `if (x > 0) {«
             note(1);¦»
           }
           return x;`,
    proven: [1],
    notReached: [0],
  },
  "the first statement, deleted": {
    body: `«note(1);
           ¦»return x;`,
    proven: [0],
  },
  "a deletion in a branch beside an edit after it": {
    body: `if (x > 0) {
             note(1);«
             note(2);¦»
           }
           return «"a"¦"b"»;`,
    proven: [1],
    partly: [0],
  },
  "a closing brace that moves": {
    body: `if (x > 0) {
             note(1);
           «  note(2);
           }¦}
           note(2);»
           return x;`,
    proven: [0],
    notReached: [1],
  },
  "break in place of continue": {
    body: `for (int i = 0; i < 3; i++) {
             if (i == x) «continue¦break»;
             note(i);
           }
           return x;`,
    proven: [1],
    notReached: [7],
  },
  "a new continue": {
    body: `for (int i = 0; i < 3; i++) {«¦
             if (i == x) continue;»
             note(i);
           }
           return x;`,
    proven: [1],
    partly: [7],
  },
  "the body of a loop": {
    body: `int sum = 0;
           while (x-- > 0) sum += «2¦3»;
           return sum;`,
    proven: [2],
    notReached: [0],
  },
  "another variable": {
    body: `int a = x + 1;
           int b = x + 2;
           if (x > 0) return «a¦b»;
           return a + b;`,
    proven: [1],
    notReached: [0],
  },
  "a new variable that moves the others": {
    body: `«¦int first = id(x);
           »String later = "v" + x;
           if (x > 5) return later.trim();
           return later;`,
    proven: [0, 6],
  },
  "a renamed variable beside an edit": {
    body: `int «a¦count» = x + «1¦2»;
           if (x > 5) return «a¦count» * 2;
           return «a¦count»;`,
    proven: [0, 6],
  },
  "reformatting beside an edit": {
    body: `if (x > 5) return«¦
             » id(x)«¦
             » + 1;
           return «1¦2»;`,
    proven: [0],
    notReached: [6],
  },
  "a forgotten break": {
    body: `switch (x) {
             case 1:
               note(1);«¦
               break;»
             case 2:
               note(2);
           }
           return x;`,
    proven: [1],
    notReached: [2, 3],
  },
  "a new case that repeats its neighbour": {
    body: `switch (x) {
             case 1: return "a";«¦
             case 2: return "a";»
             case 3: return "c";
             default: return "d";
           }`,
    proven: [2],
    notReached: [1, 3, 4],
  },
  "a label added to a case": {
    body: `return switch (x) {
             case 1«¦, 5» -> "a";
             default -> "d";
           };`,
    proven: [5],
    notReached: [1, 2],
  },
  "a case that is removed": {
    body: `return switch (x) {
             case 1 -> "a";«
             case 2 -> "b";¦»
             default -> "d";
           };`,
    proven: [2],
    notReached: [1, 3],
  },
  "a new case in the middle of a switch on strings": {
    body: `switch ("k" + x) {
             case "k1": return "one";«¦
             case "k2": return "two";»
             case "k3": return "three";
             default: return "other";
           }`,
    proven: [2],
    notReached: [1, 3, 4],
  },
  "a new catch": {
    body: `«¦try {»
             return 10 / x;
           «¦} catch (ArithmeticException e) {
             return -1;
           }»`,
    proven: [0],
    notReached: [1],
  },
  "the type that is caught, alone": {
    body: `try {
             return 10 / x;
           } catch («IllegalStateException¦ArithmeticException» e) {
             return -1;
           }`,
    proven: [0],
    notReached: [1],
  },
  "a finally block with three ways into it": {
    body: `try {
             if (x > 5) return "big";
             return 10 / x;
           } finally {
             note(«1¦2»);
           }`,
    proven: [6, 1, 0],
  },
  "a finally block on the line of its try": {
    body: `try { return 10 / x; } finally { note(«1¦2»); }`,
    proven: [1, 0],
  },
  "two parts of one line of a finally block": {
    body: `try {
             note(x);
           } finally {
             for (int i = id(«0¦1»); i < x; i += «1¦2») {
               note(i);
             }
           }
           return x;`,
    proven: [2],
    partly: [0],
  },
  "the last statement of a finally block, deleted": {
    body: `try {
             if (x > 5) return "big";
             note(10 / x);
           } finally {
             note(1);«
             note(2);¦»
           }
           return x;`,
    proven: [6, 1, 0],
  },
  "a new finally block": {
    body: `«¦try {»
             note(x);
           «¦} finally {
             note(9);
           }»
           return x;`,
    proven: [1],
  },
  "a new synchronized block": {
    body: `«¦synchronized (Main.class) {»
             note(x);
           «¦}»
           return x;`,
    proven: [1],
  },
  "a new try with a resource": {
    body: `«¦try (java.io.StringReader in = new java.io.StringReader("a")) {
             note(in.read());
           }»
           return x;`,
    proven: [1],
  },
  "a line that an exception cuts short": {
    body: `return «id(x)¦id(10 / x) + id(7)»;`,
    proven: [1],
    partly: [0],
  },
  "the body of a lambda": {
    body: `java.util.function.IntSupplier later = () -> «1¦2»;
           return x > 0 ? later.getAsInt() : 0;`,
    proven: [1],
    notReached: [0],
  },
  "a method of an anonymous class": {
    body: `Object made = new Object() {
             @Override public String toString() { return «"a"¦"b"»; }
           };
           return x > 0 ? made.toString() : made;`,
    proven: [1],
    // Rendering the result calls toString, and does not count.
    notReached: [0],
  },
  "zero and minus zero": {
    body: `return x > 0 ? «0.0¦-0.0» : 1.0;`,
    proven: [1],
    notReached: [0],
  },
  "one lone surrogate for another": {
    body: `return x > 0 ? (int) «"\\uD800"¦"\\uD801"».charAt(0) : 0;`,
    proven: [1],
    notReached: [0],
  },
};

export function versionOf(name: string, body: string, which: 0 | 1): string {
  const chosen = body.replace(/«([^¦]*)¦([^»]*)»/g, (_, ...versions) => versions[which]);
  return `public class ${name} {
    static int id(int value) { return value; }
    static void note(int value) {}
    static Object run(int x) throws Exception {
      ${chosen}
    }
  }`;
}
