// The programs in which the compiler's cases are computed, each in the kind of frame that it is about.

import * as cases from "./compiled-cases.ts";
import { bareProgram, computedAt, inAnonymous, recorded, SHOW } from "./recording.ts";
import type { Sources } from "./rig.ts";

/** By the marker of the line at which to evaluate them. */
export const FRAMES = {
  static: { entry: "app.Plain.run", cases: cases.STATIC },
  instance: { entry: "app.Home.instance", cases: cases.INSTANCE },
  inner: { entry: "app.Home.inner", cases: cases.INNER },
  lambda: { entry: "app.Home.lambda", cases: cases.LAMBDA },
  anonymous: { entry: "app.Home.anonymous", cases: cases.ANONYMOUS },
  generic: { entry: "app.Box.run", cases: cases.GENERIC },
  bare: { entry: "app.Bare.run", cases: cases.BARE },
  record: { entry: "app.Point.run", cases: cases.RECORD },
  patterns: { entry: "app.Point.run", cases: cases.PATTERNS },
};

export type FrameName = keyof typeof FRAMES;

export const ARROW = "==> ";
const computed = (frame: FrameName) => computedAt(frame, FRAMES[frame].cases, ARROW);

const IMPORTS = `import static java.lang.Math.*;
  import static java.util.stream.Collectors.toList;
  import java.util.*;
  import java.util.function.*;
  import java.util.stream.*;`;

export const PROGRAM: Sources = {
  "app.Show": SHOW,
  "app.Shape": `abstract class Shape {
    final int size;
    Shape(int size) { this.size = size; }
    abstract int sides();
    String name() { return "shape"; }
    String describe() { return name() + sides(); }
  }`,
  "app.Plain": `${IMPORTS}
    class Plain {
      private static final int LIMIT = 100;
      private static int counter = 5;
      private enum Color { RED, GREEN }
      private static class Process { String mine() { return "nested"; } }
      private static class Secret {
        private final int code;
        private long wide;
        private Secret(int code) { this.code = code; }
        private int twice() { return 2 * code; }
        private int plus(int more) { return code + more; }
      }
      private static class Reset { static void all(Secret secret) { counter = 5; secret.wide = 0; } }
      private static class Oops extends RuntimeException {
        private final String why;
        Oops(String why) { this.why = why; }
      }
      interface Rule {
        boolean holds(Secret secret);
        default Rule negated() { return secret -> !holds(secret); }
      }
      private static int negate(int n) { return -n; }
      private static String toString(int n) { return "#" + n; }
      private static void fail() { throw new Oops("why"); }

      static String run() {
        int limit = 3, changing = 1;
        long big = 5000000000L;
        char letter = 'q';
        float part = 0.5f;
        boolean flag = true;
        String text = "t";
        int[] numbers = {1, 2, 3};
        List<String> words = Arrays.asList("one", "three", "eleven");
        Map<String, Integer> ages = Collections.singletonMap("ann", 30);
        Secret secret = new Secret(7);
        Color color = Color.GREEN;
        Show.ALL.clear(); // @static
        changing = 1; text = "t";
        ${recorded(cases.STATIC, ARROW)}
        return Show.all();
      }
    }`,
  "other.Guarded": `public class Guarded { protected String guarded() { return "guarded"; } }`,
  "app.Named": `interface Named { default String title() { return "default"; } }`,
  "app.Base": `class Base extends other.Guarded {
    String name = "base";
    String sound() { return "..."; }
    String tell(long value) { return "open"; }
    private String tell(int value) { return "private"; }
  }`,
  "app.Home": `${IMPORTS}
    class Home extends Base implements Named {
      private String name = "home";
      private int age = 9, shadow = 1;
      @Override String sound() { return "bark"; }
      @Override public String title() { return "own"; }
      @Override public String toString() { return "a home"; }
      private String hidden() { return "hidden"; }

      class Collar {
        private int size = 4, shadow = 2;
        String owner() { return name; }
        class Tag {
          int depth = 2;
          void look() {
            ${computed("inner")}
          }
        }
      }

      void look(long shadow, String prefix) {
        class Local {
          private final int own;
          Local(int own) { this.own = own; }
          long sum() { return own + shadow + age + prefix.length(); }
        }
        Local local = new Local(1);
        Object anonymous = new Object() { @Override public int hashCode() { return 8; } };
        ${computed("instance")}
      }

      <C extends CharSequence> void inLambda(int captured, List<String> list, C item) {
        IntConsumer body = parameter -> {
          ${computed("lambda")}
        };
        try {
          IntConsumer.class.getMethod("accept", int.class).invoke(body, 5);
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
      }

      ${inAnonymous(computed("anonymous"))}

      static String instance() { new Home().look(50, "pre"); return Show.all(); }
      static String inner() { new Home().new Collar().new Tag().look(); return Show.all(); }
      static String lambda() { new Home().inLambda(2, Arrays.asList("ab"), "item"); return Show.all(); }
      static String anonymous() { new Home().inAnonymous(3, "high", Arrays.asList("ab")); return Show.all(); }
    }`,
  "app.Box": `${IMPORTS}
    class Box<T extends CharSequence> {
      private T held;
      class Cell { T value = held; }
      <E extends Enum<E>, B extends Number & Comparable<B>> void look(List<E> items, B both, E[] row) {
        List<? extends List<? super E>> sinks = Arrays.asList(items);
        ${computed("generic")}
      }
      static String run() {
        Box<String> box = new Box<>();
        box.held = "held";
        box.look(Arrays.asList(Thread.State.values()), 3L, Thread.State.values());
        return Show.all();
      }
    }`,
};

export const record = (frame: "record" | "patterns"): Sources => ({
  "app.Point": `${IMPORTS}
    record Point(int x, int y) {
      private enum Mood { CALM, WILD }
      void look(Object any, Mood mood) {
        var unnamed = new Object() { int count = 2; int next() { return count + x; } };
        ${computed(frame)}
      }
      static String run() { new Point(1, 2).look(new Point(3, 4), Mood.WILD); return Show.all(); }
    }`,
});

export const BARE = bareProgram(computed("bare"), IMPORTS);

export const TILL: Sources = {
  "app.Vault": `class Vault {
    private static class Key { private Key() {} private int cut = 12; }
    private int code = 1234;
    private String peek(int digit) { return "digit " + digit; }
    String peek(String name) { return name; }
  }`,
  "app.Till": `import java.util.*;
    import java.util.function.*;
    class Till {
      static int calls;
      private String label = "old";
      static int bump() { return ++calls; }

      static String run() {
        calls = 0;
        int count = 1;
        String text = "hello";
        List<String> names = new ArrayList<>(Arrays.asList("ann", "bo"));
        Function<String, Integer> measure = String::length;
        Till till = new Till();
        return count + " " + text + " " + names + " " + measure.apply("four") + " " + till.label + " " + calls; // @till
      }

      static int loop() {
        int sum = 0;
        for (int round = 0; round < 5; round++) {
          List<Integer> pair = Arrays.asList(round, 10);
          sum += pair.get(0); // @round
        }
        return sum;
      }

      static String recover() {
        try {
          throw new IllegalStateException("outer", new Error("inner"));
        } catch (IllegalStateException e) {
          return "recovered";
        }
      }

      static String joined() { return new StringJoiner("+").add("a").toString(); }
    }`,
};
