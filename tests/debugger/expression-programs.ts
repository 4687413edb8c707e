// The programs in which the expression cases are computed, each in the kind of frame that it is about.

import * as cases from "./expression-cases.ts";
import { bareProgram, computedAt, inAnonymous, overloads, SHOW } from "./recording.ts";
import type { Sources } from "./rig.ts";

/** By the marker of the line at which to evaluate them. */
export const FRAMES = {
  static: { entry: "app.Statics.run", cases: cases.STATIC },
  numbers: { entry: "app.Statics.numbers", cases: cases.NUMBERS },
  random: { entry: "app.Statics.random", cases: cases.randomCases(20, 200) },
  instance: { entry: "app.Kennel.instance", cases: cases.INSTANCE },
  lambda: { entry: "app.Kennel.lambda", cases: cases.LAMBDA },
  inner: { entry: "app.Kennel.inner", cases: cases.INNER },
  anonymous: { entry: "app.Kennel.anonymous", cases: cases.ANONYMOUS },
  generic: { entry: "app.Holder.run", cases: cases.GENERIC },
  record: { entry: "app.Point.run", cases: cases.RECORD },
  bare: { entry: "app.Bare.run", cases: cases.BARE },
};

export type FrameName = keyof typeof FRAMES;

const computed = (frame: FrameName) => computedAt(frame, FRAMES[frame].cases);

const PICKS = `${overloads(
  "int,long,double,Integer,Number,CharSequence,Animal,Dog,Object,int...,long...",
  (type) => `static String pick(${type} value) { return "${type}"; }`,
)}
  static String pick(String first, Object... rest) { return "rest " + rest.length; }`;

const NUMBERS = `byte b = -7; short s = 300; char c = 'b'; int i = 7; long l = 123456789012L;
  float f = 1.1f; double d = 2.75; boolean z = true; Integer boxed = 1000; Long wide = 5L;
  Integer other = 1000, none = null; Object object = 42; String text = "hello";`;

export const PROGRAM: Sources = {
  "app.Show": SHOW,
  "app.Picks": `class Picks { ${PICKS} }`,
  "app.Greeter": `interface Greeter {
    String PREFIX = "dear ";
    default String greet() { return PREFIX + "friend"; }
    static String polite() { return "please"; }
  }`,
  "app.Animal": `class Animal implements Greeter {
    String name = "animal";
    static String kind() { return "any"; }
    String sound() { return "..."; }
    Animal self() { return this; }
    String tell(long value) { return "open"; }
    private String tell(int value) { return "private"; }
  }`,
  "app.Dog": `class Dog extends Animal {
    String name = "dog";
    int age = 3;
    static String kind() { return "canine"; }
    @Override String sound() { return "woof"; }
    @Override Dog self() { return this; }
  }`,
  "app.Package": `class Package { int own = 4; }`,
  "app.Statics": `import static app.Picks.pick;
    import static java.lang.Math.*;
    import static java.util.concurrent.TimeUnit.SECONDS;
    import java.math.BigDecimal;
    import java.util.*;
    import java.util.AbstractMap.SimpleEntry;
    import java.util.concurrent.atomic.*;

    class Statics {
      static final int LIMIT = 100;
      static final String GREETING = "hi";
      enum Color { RED, GREEN { @Override public String toString() { return "green"; } } }
      static class Nameless { @Override public String toString() { return null; } }
      static class Unused {}
      static class Process { static String mine() { return "nested"; } }
      static class Lazy {
        static int value = Integer.parseInt("12");
        static int twice(int n) { return n * value; }
      }
      private static int secret(int n) { return -n; }
      static int count(Object... all) { return all == null ? -1 : all.length; }
      @SafeVarargs static <T> T[] pack(T... all) { return all; }
      static int fail() { throw new IllegalStateException("no"); }

      static String run() {
        ${NUMBERS}
        String copy = new String(text), missing = null;
        char[] letters = {'x', 'y'};
        int[] numbers = {1, 2, 3};
        int[][] grid = {{1, 2}, {3}, null};
        Animal pet = new Dog();
        List<String> words = new ArrayList<>(Arrays.asList("one", "three"));
        List<?> anything = words;
        List<? extends Number> measures = Arrays.asList(1, 2);
        Map<String, Integer> ages = Collections.singletonMap("ann", 30);
        ${computed("static")}
        return Show.all();
      }

      static String numbers() {
        ${NUMBERS}
        ${computed("numbers")}
        return Show.all();
      }

      static String random() {
        ${NUMBERS}
        ${computed("random")}
        return Show.all();
      }
    }`,
  "app.Kennel": `import java.util.*;
    class Kennel extends Animal {
      private String name = "kennel";
      private int age = 9, shadow = 1;
      @Override String sound() { return "bark"; }
      @Override public String greet() { return "hello"; }
      private String hidden() { return "hidden"; }
      static class Tag {}

      class Collar {
        int size = 4, shadow = 2;
        String owner() { return name; }
        class Tag {
          int depth = 2;
          void look() {
            ${computed("inner")}
          }
        }
      }

      void look(long shadow) {
        class Local {
          final int own;
          Local(int own) { this.own = own; }
          long sum() { return own + shadow + age; }
        }
        ${computed("instance")}
      }

      void inLambda(int captured, List<String> list) {
        java.util.function.IntConsumer body = parameter -> {
          ${computed("lambda")}
        };
        body.accept(5);
      }

      ${inAnonymous(computed("anonymous"))}

      static String instance() { new Kennel().look(50); return Show.all(); }
      static String inner() { new Kennel().new Collar().new Tag().look(); return Show.all(); }
      static String lambda() { new Kennel().inLambda(2, Arrays.asList("ab")); return Show.all(); }
      static String anonymous() { new Kennel().inAnonymous(3, "high", Arrays.asList("ab")); return Show.all(); }
    }`,
  "app.Holder": `import java.util.*;
    class Holder<T extends CharSequence> extends Picks {
      T held;
      T get() { return held; }
      <N extends Number, A, B extends Number & Comparable<B>> void look(N item, List<N> items, A any, B both, N[] row) {
        Map<String, List<N>> nested = Collections.singletonMap("k", items);
        ${computed("generic")}
      }
      static String run() {
        Holder<String> holder = new Holder<>();
        holder.held = "held";
        holder.look(1, Arrays.asList(2), "any", 3L, new Integer[] {4});
        return Show.all();
      }
    }`,
};

export const RECORD: Sources = {
  "app.Point": `import java.util.List;
    record Point(int x, int y) {
      static final Point ORIGIN = new Point(0, 0);
      void look() {
        ${computed("record")}
      }
      static String run() { new Point(1, 2).look(); return Show.all(); }
    }`,
};

export const BARE = bareProgram(computed("bare"));

/** For what javac has no answer to: errors, effects, and threads that cannot call. */
export const DESK: Sources = {
  "app.Vault": `class Vault {
    private static int opened = 2;
    private final String code = "1234";
    private Vault() {}
    private int peek(int n) { return n + 1; }
  }`,
  "app.Twins": `import java.net.*;
    public class Twins {
      static String origin = "parent";
      static Twins kept;
      public static String look(Object foreign) {
        return origin; // @twin
      }
      static String take(Twins twin) { return "taken"; }
      static String run() throws Exception {
        URL[] path = {Twins.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
          Class<?> twin = loader.loadClass("app.Twins");
          java.lang.reflect.Field field = twin.getDeclaredField("origin");
          field.setAccessible(true);
          field.set(null, "child");
          return (String) twin.getMethod("look", Object.class).invoke(null, new Twins());
        }
      }
    }`,
  "app.Desk": `import java.util.*;
    class Desk {
      static final int LIMIT = 3;
      static int calls;
      static final Object LOCK = new Object();
      long total = 1;
      Double ratio = 0.5;
      String label = "old";
      Thread.State state = Thread.State.NEW;
      static class Rude { @Override public String toString() { throw new IllegalStateException("not now"); } }
      static class Broken { static int value = Integer.parseInt("x"); }
      static class Untouched {
        static final int CONSTANT = 5;
        static int value = ++calls;
      }
      static int bump() { return ++calls; }
      static void nothing() {}
      static void spin(int round) { System.out.println("busy " + round); while (true) Thread.yield(); }
      static void nap(int round) throws Exception { System.out.println("busy " + round); Thread.sleep(1L << 40); }
      static String both(Integer a, Object b) { return "first"; }
      static String both(Object a, Integer b) { return "second"; }

      static String run() {
        calls = 0;
        int count = 1;
        long big = 2;
        float part = 3;
        char letter = 'x';
        Short small = 4;
        String text = "hello";
        int[] numbers = {1, 2};
        Desk desk = new Desk();
        Object vague = new ArrayList<>(Arrays.asList("a", "b")), rude = new Rude();
        List<Long> longs = new ArrayList<>();
        calls += 0; // @desk
        if (Thread.interrupted()) return "interrupted";
        return count + " " + big + " " + part + " " + letter + " " + small + " " + text + " " + numbers[1] + " "
            + desk.total + " " + desk.ratio + " " + desk.label + " " + calls;
      }

      static int blocked() {
        int count = 41;
        String text = "hello";
        Integer boxed = 7;
        Desk desk = new Desk();
        synchronized (LOCK) {
          return count;
        }
      }

      static String block() throws InterruptedException {
        Thread waiter = new Thread(Desk::blocked, "waiter");
        synchronized (LOCK) {
          waiter.start();
          while (waiter.getState() != Thread.State.BLOCKED) Thread.yield();
          calls = 0; // @blocking
        }
        waiter.join();
        return "joined";
      }
    }`,
};
